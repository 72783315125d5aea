"""Made-up large tables as (rows, columns, values): ratings, and four kinds that are not ratings."""

import numpy as np


def ratings(height, width, count, seed=0):
    """One to five stars. A few users and items hold most of them, and users choose items to their taste."""
    random = np.random.default_rng(seed)
    strength = 0.45 * np.arange(1, 41) ** -0.4
    users, items = (random.standard_normal((n, 40), np.float32) * strength.astype(np.float32) for n in (height, width))
    rows, columns = _cells(random, height, width, count, lambda i, j: 4 * (users[i, :4] * items[j, :4]).sum(1))
    liking = 3.6 + random.normal(0, 0.4, height)[rows] + random.normal(0, 0.45, width)[columns]
    liking += _products(users, items, rows, columns)
    liking += random.normal(0, 0.8, len(rows)) * random.lognormal(0, 0.2, height)[rows]
    return rows, columns, liking.round().clip(1, 5)


def pay(height, width, count, seed=0):
    """Amounts with heavy tails, some columns noisier than others, and a slipped decimal point in one of 2,000."""
    random = np.random.default_rng(seed)
    rows, columns = _cells(random, height, width, count)
    logs = random.normal(0, 0.2, height)[rows] * random.lognormal(0, 0.3, width)[columns]
    logs += random.normal(11, 0.4, width)[columns]
    logs += _products(
        *(random.normal(0, 0.25, (n, 6)) / np.arange(1, 7) ** 0.5 for n in (height, width)), rows, columns
    )
    logs += 0.07 * random.standard_t(4, len(rows)) * random.lognormal(0, 0.4, width)[columns]
    return rows, columns, np.exp(logs).round(-1) * np.where(random.random(len(rows)) < 0.0005, 10, 1)


def panel(height, width, count, seed=0):
    """Series that grow, share booms, and wander, each at its own pace. The columns are steps in time."""
    random = np.random.default_rng(seed)
    steps = random.normal(0.01, 0.01, (height, 1)) + random.normal(0.5, 0.5, (height, 3)) @ random.normal(
        0, 0.015, (3, width)
    )
    steps += 0.02 * random.standard_t(4, (height, width)) * random.lognormal(0, 0.5, (height, 1))
    logs = random.normal(7, 1.2, (height, 1)) + steps.cumsum(1) + random.normal(0, 0.01, (height, width))
    rows, columns = _cells(random, height, width, count)
    return rows, columns, np.exp(logs[rows, columns])


def measures(height, width, count, seed=0):
    """Related quantities, each column in a unit of its own; half of them are skewed."""
    random = np.random.default_rng(seed)
    rows, columns = _cells(random, height, width, count)
    z = _products(*(random.normal(0, 0.8, (n, 8)) / np.arange(1, 9) ** 0.5 for n in (height, width)), rows, columns)
    z += 0.3 * random.standard_t(6, len(rows)) * random.lognormal(0, 0.3, width)[columns]
    values = np.where(columns % 2, np.exp(0.4 * z), z + 4)
    return rows, columns, values * random.lognormal(0, 3, width)[columns]


def counts(height, width, count, seed=0):
    """Events, about half of them 0 and a few in the thousands."""
    random = np.random.default_rng(seed)
    rows, columns = _cells(random, height, width, count)
    logs = random.normal(0, 1.2, height)[rows] + random.normal(-0.3, 1.4, width)[columns]
    logs += _products(*(random.normal(0, 0.6, (n, 4)) for n in (height, width)), rows, columns)
    return rows, columns, 1.0 * random.poisson(np.exp(logs + random.normal(0, 0.2, len(rows))))


def _cells(random, height, width, count, appeal=None):
    """`count` distinct cells. Lines are drawn unevenly, and a cell is kept more often the higher its `appeal`."""
    uneven = 1 if count < 0.1 * height * width else 0.2
    shares = [np.cumsum(random.lognormal(0, uneven * spread, n)) for n, spread in ((height, 0.9), (width, 1.2))]
    keys = np.empty(0, np.int64)
    while len(keys) < count:
        rows, columns = (np.searchsorted(share, random.random(count // 2 + 1) * share[-1]) for share in shares)
        kept = appeal(rows, columns) > random.logistic(-1, 1, len(rows)) if appeal else slice(None)
        keys = np.sort(np.append(keys, (rows * width + columns)[kept]))
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return np.divmod(random.permutation(keys)[:count], width)


def _products(left, right, rows, columns):
    chunks = np.array_split(np.arange(len(rows)), len(rows) // 50_000 + 1)
    return np.concatenate([np.einsum("ij,ij->i", left[rows[some]], right[columns[some]]) for some in chunks])
