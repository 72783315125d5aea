"""Where values sit on the heatmap's colour scale."""

import numpy as np

from web.charts.colours import sequential


def coloured(values):
    return sequential(values, np.ones(values.shape, bool), "{:.0f}".format, "table")


def test_one_cell_far_above_the_rest_does_not_take_the_scale():
    values = np.linspace(100, 250, 120).reshape(30, 4)
    assert coloured(values).levels[-1, -2] < 1
    values[0, 0] = 800
    found = coloured(values)
    assert found.levels[0, 0] == 1
    assert np.ptp(found.levels[1:]) > 0.7
    assert found.ticks[1.0] == "250+"
