"""Nested dataclasses of arrays on disk: an npz file, with everything that is no array as JSON inside it."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_type_hints

import numpy as np


def to_bytes(whole: object) -> bytes:
    leaves = dict(_leaves(whole))
    arrays: dict[str, Any] = {path: leaf for path, leaf in leaves.items() if isinstance(leaf, np.ndarray)}
    rest = {path: leaf for path, leaf in leaves.items() if path not in arrays} | {"class": type(whole).__name__}
    file = io.BytesIO()
    np.savez(file, json=np.frombuffer(json.dumps(rest).encode(), np.uint8), **arrays)
    return file.getvalue()


def from_bytes(data: bytes, classes: Sequence[type]) -> Any:
    """Rebuild what was stored, which must be of one of `classes`."""
    with np.load(io.BytesIO(data), allow_pickle=False) as file:
        leaves = dict(file)
    rest = json.loads(leaves.pop("json").tobytes())
    leaves |= {path: tuple(leaf) if isinstance(leaf, list) else leaf for path, leaf in rest.items()}
    return _built({kind.__name__: kind for kind in classes}[rest["class"]], leaves, "")


def size(whole: object) -> int:
    """The arrays' memory, in numbers of eight bytes."""
    return sum(leaf.nbytes for _, leaf in _leaves(whole) if isinstance(leaf, np.ndarray)) // 8


def _leaves(whole: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(whole):
        part = getattr(whole, field.name)
        yield from _leaves(part, f"{prefix}{field.name}.") if is_dataclass(part) else [(prefix + field.name, part)]


def _built(kind: Any, leaves: dict[str, Any], prefix: str) -> Any:
    hints, parts = get_type_hints(kind), {}
    for name in (field.name for field in fields(kind)):
        if prefix + name in leaves:
            parts[name] = leaves[prefix + name]
        else:
            inner = next(filter(is_dataclass, (hints[name], *get_args(hints[name]))))
            parts[name] = _built(inner, leaves, f"{prefix}{name}.")
    return kind(**parts)
