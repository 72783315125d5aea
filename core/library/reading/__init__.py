"""Read a caller's lists, arrays, frames and sparse matrices into observations, and remember their labels."""
