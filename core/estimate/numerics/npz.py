"""Nested dataclasses of arrays as bytes: an npz file keyed by field name, with all that is no array as JSON inside."""

import io
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_type_hints

import numpy as np


def to_bytes(instance: object) -> bytes:
    """Serialise a dataclass. No pickle is written."""
    leaves = dict(_leaves(instance))
    arrays: dict[str, Any] = {path: leaf for path, leaf in leaves.items() if isinstance(leaf, np.ndarray)}
    rest = {path: leaf for path, leaf in leaves.items() if path not in arrays}
    file = io.BytesIO()
    np.savez(file, json=np.frombuffer(json.dumps(rest).encode(), np.uint8), **arrays)
    return file.getvalue()


def from_bytes(data: bytes, kind: type) -> Any:
    """Rebuild what `to_bytes` stored, which must be of the class `kind` or of a direct subclass."""
    with np.load(io.BytesIO(data), allow_pickle=False) as file:
        leaves = dict(file)
    rest = json.loads(leaves.pop("json").tobytes())
    leaves |= {path: tuple(leaf) if isinstance(leaf, list) else leaf for path, leaf in rest.items()}
    return _rebuilt(kind, leaves, "")


def array_bytes(instance: object) -> int:
    """The memory that a dataclass's arrays take."""
    return sum(leaf.nbytes for _, leaf in _leaves(instance) if isinstance(leaf, np.ndarray))


def _leaves(instance: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    yield f"{prefix}class", type(instance).__name__
    for field in fields(instance):
        value = getattr(instance, field.name)
        if is_dataclass(value):
            yield from _leaves(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def _rebuilt(kind: Any, leaves: dict[str, Any], prefix: str) -> Any:
    kind = {each.__name__: each for each in (kind, *kind.__subclasses__())}[leaves[f"{prefix}class"]]
    hints = get_type_hints(kind)
    arguments = {}
    for name in (field.name for field in fields(kind)):
        if prefix + name in leaves:
            arguments[name] = leaves[prefix + name]
        else:
            inner = next(filter(is_dataclass, (hints[name], *get_args(hints[name]))))
            arguments[name] = _rebuilt(inner, leaves, f"{prefix}{name}.")
    return kind(**arguments)
