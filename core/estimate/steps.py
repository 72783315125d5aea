"""Fill a wholly empty step inside a sequence from the steps on either side."""

import numpy as np

from .arrays import Flags, Floats, Indices, mean


def fill_steps(filled: Floats, places: Floats, present: Flags) -> Flags:
    """Interpolate the rows of `filled` (3, rows, columns: estimate, low, high) that are not `present`.

    `places` (rows,) is NaN off the sequence. Changes `filled` in place, and returns the rows that it filled.
    """
    posts = np.flatnonzero(present)
    posts = posts[np.argsort(places[posts])]
    inside: Flags = ~present & (places > places[posts[0]]) & (places < places[posts[-1]])
    if not inside.any():
        return inside
    after = np.searchsorted(places[posts], places[inside])
    line, looseness = _between(filled, places, posts[after - 1], np.flatnonzero(inside), posts[after])
    # How far the steps that are there lie from the line between their neighbours says how far this one may.
    check, check_looseness = _between(filled, places, posts[:-2], posts[1:-1], posts[2:])
    roughness = np.sqrt(mean((check[0] - filled[0, posts[1:-1]]) ** 2 / check_looseness))
    rise = np.abs(filled[0, posts[after]] - filled[0, posts[after - 1]])
    reach = np.hypot((1.7 + 4 / len(posts)) * roughness * np.sqrt(looseness), rise / len(posts))
    filled[:, inside] = [
        line[0],
        line[0] - np.hypot(line[0] - line[1], reach),
        line[0] + np.hypot(line[2] - line[0], reach),
    ]
    return inside


def _between(filled: Floats, places: Floats, before: Indices, at: Indices, after: Indices) -> tuple[Floats, Floats]:
    """The straight line from `before` to `after`, read at `at`, and a random walk's variance about it."""
    since, until = (places[at] - places[before])[:, None], (places[after] - places[at])[:, None]
    return (until * filled[:, before] + since * filled[:, after]) / (since + until), since * until / (since + until)
