"""Estimate a row from its own values, with no refit. `Model.fold_in` is the way in.

| Module       | Job                                                                  |
|--------------|----------------------------------------------------------------------|
| row_model.py | A small factor model of any one row, and conditioning it on values   |
| tables.py    | Learns that model from a completed table                             |
| factors.py   | Reads it off the factors of a sparse fit                             |
| edits.py     | Moves a fitted row's settled estimates by what has changed in it     |
| samples.py   | Puts the whole ensemble in a row model's place, for the imputer      |
| prepare.py   | The last step of a fit, which keeps what these need                  |
"""
