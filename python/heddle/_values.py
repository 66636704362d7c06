"""USD's values, to and from Python's."""

from __future__ import annotations

from typing import Any

import numpy as np

from heddle import _core

_NONE, _TEXT = 0, 7
_DTYPES = (None, "bool", "int32", "int64", "uint64", "float32", "float64")  # by heddle_scalar


def _own_dtype(element: str) -> str | None:
    """Where C holds the type's numbers in wider ones."""
    if element.startswith("half") or element.endswith(("2h", "3h", "4h", "uath")):
        return "float16"
    return {"uchar": "uint8", "uint": "uint32"}.get(element)


def unpack(value: _core.Value) -> Any:
    type_name, scalar, data, components, is_array, count = value
    if scalar == _NONE:
        return None
    if not isinstance(data, bytes | bytearray):
        return data if is_array else data[0]
    element = (type_name or "").removesuffix("[]")
    shape: tuple[int, ...] = () if components == 1 else (components,)
    if element.lower().startswith(("matrix", "frame", "transform")):
        shape = (round(components**0.5),) * 2
    numbers = np.frombuffer(data, _DTYPES[scalar])
    if is_array:
        return numbers.reshape(count, *shape).astype(
            _own_dtype(element) or numbers.dtype, copy=False
        )
    plain = numbers.reshape(shape).tolist()
    return tuple(map(tuple, plain)) if len(shape) == 2 else tuple(plain) if shape else plain
