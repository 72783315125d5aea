"""The command behind the README's accuracy figure runs on its default tables."""

import numpy as np

from bench import accuracy
from bench.accuracy.tables import statsmodels_tables


def test_the_default_tables_are_read_with_their_labels():
    tables = statsmodels_tables()
    assert "nile" not in tables  # It has one column of values.
    assert (tables["elnino"].rows[0], tables["elnino"].columns[0]) == ("1950", "JAN")
    assert (tables["statecrime"].rows[0], tables["stackloss"].rows) == ("Alabama", None)
    assert all(len(table.values) <= 500 and not np.isnan(table.values).all(0).any() for table in tables.values())


def test_the_command_compares_methods(capsys):
    accuracy.main(["--only", "elnino", "--methods", "auto,svd"])
    assert "wins: 1 of 1" in capsys.readouterr().out
