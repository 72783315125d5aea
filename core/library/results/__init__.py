"""What the results of `complete`, `fit` and `pivot` share: frames, notebook tables, predictions and insights."""
