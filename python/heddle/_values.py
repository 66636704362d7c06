"""USD's values, to and from Python's."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from heddle import _core
from heddle._error import Error

_NONE, _TEXT = 0, 7
_DTYPES = (None, "bool", "int32", "int64", "uint64", "float32", "float64")  # by heddle_scalar


def _own_dtype(element: str) -> str | None:
    """Where C holds the type's numbers in wider ones."""
    if element.startswith("half") or element.endswith(("2h", "3h", "4h", "uath")):
        return "float16"
    return {"uchar": "uint8", "uint": "uint32"}.get(element)


def has_extra_axis(shape: tuple[int, ...], type_name: str) -> bool:
    """Whether an array of this shape is a row of the type's values, and not just one."""
    element = type_name.removesuffix("[]")
    if element.startswith(("matrix", "frame")):
        is_flat = element == type_name and shape[1:] == (int(element[-2]) ** 2,)
        return is_flat or len(shape) > 2 + (element != type_name)
    is_tuple = element.startswith("quat") or element.rstrip("dfh")[-1:] in "234"
    return len(shape) > (is_tuple and not element.endswith("int64")) + (element != type_name)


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


def _plain(value: Any) -> Any:
    """Paths as text, and pxr's quaternions and assets as what they hold."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "GetImaginary"):
        return (value.GetReal(), *value.GetImaginary())
    if hasattr(value, "resolvedPath"):
        return value.resolvedPath or value.path
    return getattr(value, "pathString", value)


def _pack_numbers(given: Any, type_name: str | None) -> _core.Value:
    try:
        numbers = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise Error(f"the value is not a regular array of numbers on the host: {error}") from None
    if numbers.dtype.kind not in "biuf" or numbers.ndim > 3:
        raise Error(
            f"USD has no type for {given!r:.80}; pass numbers of up to 64 bits, text or paths"
        )
    wide = {"b": "bool", "i": "int64", "u": "uint64", "f": "float64"}[numbers.dtype.kind]
    dtype = "float32" if numbers.dtype == np.float32 else wide
    is_tuple = isinstance(given, tuple) and numbers.ndim == 1 and numbers.size > 0
    is_array = numbers.ndim > 0 and not is_tuple
    count = len(numbers) if is_array and numbers.size else int(not is_array)
    data = numbers.astype(dtype, copy=False).tobytes()
    return type_name, _DTYPES.index(dtype), data, numbers.size // max(count, 1), is_array, count


def pack(value: Any, type_name: str | None) -> _core.Value:
    if value is None:
        return type_name, _NONE, b"", 0, False, 0
    given = _plain(value)
    if isinstance(given, np.ndarray) and given.dtype.kind == "U":
        given = given.tolist()
    is_array = isinstance(given, list | tuple)
    first = _plain(given[0]) if is_array and given else given
    if not isinstance(first, str):
        return _pack_numbers(given, type_name)
    texts = tuple(map(_plain, given)) if is_array else (given,)
    if not all(isinstance(text, str) and "\0" not in text for text in texts):
        raise Error(f"USD has no type for {given!r:.80}; pass only text, without null characters")
    return type_name, _TEXT, texts, 1, is_array, len(texts)


def vector(name: str, value: Any, size: int = 3) -> bytes | None:
    """The bytes of `size` doubles."""
    if value is None:
        return None
    try:
        return np.asarray(_plain(value), np.float64).reshape(size).tobytes()
    except (ValueError, TypeError):
        raise Error(f"{name} is {value!r}; give {size} numbers") from None


def positive(name: str, value: float | None) -> float:
    """Zero stands for the default."""
    if value is None:
        return 0.0
    if not isinstance(value, int | float | np.number) or not float(value) > 0:
        raise Error(f"{name} is {value!r}; use a positive number")
    return float(value)
