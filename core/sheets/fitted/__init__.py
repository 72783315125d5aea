"""A table with its estimates: the task to fit, the result, and what is read from the two."""
