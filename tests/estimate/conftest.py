import numpy as np
import pytest

from core import complete


@pytest.fixture
def fill():
    """Complete a table written as `,A,B / a,1, / b,2,4`."""

    def fill(text, **settings):
        header, *body = (line.split(",") for line in text.split(" / "))
        values = [[float(cell or "nan") for cell in line[1:]] for line in body]
        return complete(values, [line[0] for line in body], header[1:], **settings)

    return fill


@pytest.fixture
def salaries():
    """Made-up pay by school and major: (truth, the same with gaps)."""

    def salaries(height=25, width=12, hidden=0.25, seed=0):
        random = np.random.default_rng(seed)
        logs = random.normal(0, 0.15, (height, 1)) + random.normal(0, 0.3, width)
        truth = np.round(50_000 * np.exp(logs + random.normal(0, 0.07, (height, width))), -2)
        return truth, np.where(random.random(truth.shape) < hidden, np.nan, truth)

    return salaries
