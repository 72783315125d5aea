"""Give a wholly empty step inside a sequence the parameters of the steps on either side."""

import numpy as np

from .support import LineSupport
from .surface import Side


def with_empty_steps(side: Side, lines: LineSupport) -> Side:
    empty = lines.empty_steps
    if lines.places is None or not empty.any():
        return side
    posts = np.flatnonzero(lines.count)
    posts, places = posts[np.argsort(lines.places[posts])], lines.places
    after = np.searchsorted(places[posts], places[empty])
    since, until = places[empty] - places[posts[after - 1]], places[posts[after]] - places[empty]
    effect, vectors, noise, doubt = arrays = [
        array.copy() for array in (side.effect, side.vectors, side.noise, side.doubt)
    ]
    for array in arrays:
        array[empty] = ((array[posts[after - 1]].T * until + array[posts[after]].T * since) / (since + until)).T
    # The steps that are there say how fast a random walk strays from the line between two of them.
    pace = np.mean(np.diff(effect[posts]) ** 2 / np.diff(places[posts]))
    doubt[empty] += pace * since * until / (since + until)
    return Side(effect, vectors, noise, doubt)
