"""Changing a runtime's scene between steps."""

from __future__ import annotations

from typing import Any

import numpy as np

from heddle import _core, _exchange, _values
from heddle._error import Error


def _is_on_gpu(value: object) -> bool:
    kinds = (_exchange.CUDA, _exchange.CUDA_MANAGED)
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in kinds


def _as_array(value: Any) -> Any:
    """Something to share through DLPack, or None unless the value is a regular array of numbers."""
    if isinstance(value, list | tuple | range):
        try:
            value = np.asarray(value)
        except (ValueError, TypeError, RuntimeError):
            return None
    if isinstance(value, np.ndarray):
        # NumPy shares neither read-only nor byte-swapped arrays with every consumer.
        is_numeric = value.dtype.kind in "biuf" and value.itemsize <= 8
        return value.astype(value.dtype.newbyteorder("="), order="C") if is_numeric else None
    return value if hasattr(value, "__dlpack__") else None


class SettingMethods:
    """The part of `Runtime` that sets attributes."""

    _session: _core.Session
    _stream: object
    _envs: int
    _dlpack_device: tuple[int, int]

    def set(
        self, path: str, value: object, *, type: str | None = None, stream: object = None
    ) -> None:
        """Sets a value-input, or what sensors see or scripts read, from the next frame on.

        `path` is such as "/Render/Demo/Blur.inputs:radius" or "/World/Box.omni:xform". An array
        with one more axis than the attribute's type gives each environment its own value; that
        axis comes first. Quaternions are x, y, z, w. `type` declares a new input, such as "float".
        """
        if not isinstance(path, str) or "\0" in path:
            raise Error(f"the path is {path!r}; give one such as '/Render/Demo/Blur.inputs:radius'")
        if hasattr(value, "GetImaginary"):
            value = (*value.GetImaginary(), value.GetReal())  # type: ignore[attr-defined]
        refusal = None
        try:
            if type is None and self._set_per_env(path, value, stream):
                return
        except Error as error:
            if error.status != "binding" or _is_on_gpu(value):
                raise
            refusal = str(error).removeprefix(f"{path}: ")
        try:
            self._session.set(path, _values.pack(value, type))
        except Error as error:
            if refusal is None or error.status != "argument":
                raise
            message = f"{error}. Nor is it a value for each environment: {refusal}"
            raise Error(message, error.status) from None

    def _set_per_env(self, path: str, value: object, stream: object) -> bool:
        """False if the value cannot be an array with a row for each environment."""
        shape = (len(value),) if isinstance(value, list | tuple | range) else ()
        if tuple(getattr(value, "shape", shape))[:1] != (self._envs,) and not _is_on_gpu(value):
            return False
        array = _as_array(value)
        if array is None:
            return False
        handle = _exchange.stream_handle(stream)
        consumer = handle or _exchange.stream_handle(self._stream)
        capsule = _exchange.borrow(array, self._dlpack_device, consumer)
        self._session.set_per_env(path, capsule, handle)
        return True
