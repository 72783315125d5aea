"""`functools.cached_property`, without its lock.

Before Python 3.12 one lock serves all instances, so one thread's work on a huge table holds up every small one.
"""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance, owner=None):
            return self if instance is None else instance.__dict__.setdefault(self.attrname, self.func(instance))
