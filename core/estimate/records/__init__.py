"""The default method for *records*: lines with layers, counts, facts or repeats. Start at fit.py."""
