"""A cache of rendered parts: after an edit every open page asks for the same cells, and the first renders them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import ref

from cachetools import cached

from ..bridge import SharedLRU, jobs
from ..links import visit

T = TypeVar("T")
_LARGEST_PART_CELLS = 6_000
_CACHED_CELLS = 60_000


def cached_render(fit: jobs.Fit, cells: int, *key: Hashable, caller: Callable[[], T]) -> T:
    """What `caller` makes of so many cells of the table and `fit`. The key names all else that it depends on."""
    if cells > _LARGEST_PART_CELLS:
        return caller()
    whole_key = (ref(visit().table), fit.running, fit.provisional is None, fit.estimates and fit.estimates.key, *key)
    part: T = _render(whole_key, cells, caller)[0]
    return part


@cached(SharedLRU(_CACHED_CELLS, lambda item: item[1]), key=lambda key, *_: key, condition=threading.Condition())
def _render(_key: Hashable, cells: int, caller: Callable[[], Any]) -> tuple[Any, int]:
    return caller(), cells
