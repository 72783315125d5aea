import pytest

from core.sheets.axis import locate


@pytest.mark.parametrize("repeats", [1, 10])
def test_ids_are_located_alike_among_few_and_many(repeats):
    assert locate([9, 5, -1, 6, 4, 10, 2**48] * repeats, [12, 5, 9]).tolist() == [2, 1, -1, -1, -1, -1, -1] * repeats
