"""Users' buffers and passes."""

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NoReturn, SupportsIndex, cast

import numpy as np
from numpy.typing import DTypeLike

from heddle import _core, _exchange
from heddle._error import Error
from heddle._tensor import _KINDS, Tensor

Path = str | os.PathLike[str]
Shape = SupportsIndex | Iterable[SupportsIndex]
Constants = bytes | bytearray | memoryview | Mapping[str, Any]
Stage = Literal["before_physics", "substep", "after_physics", "after_sensors"]

_STAGES = (None, "before_physics", "substep", "after_physics", "after_sensors")  # as in C
_CODES = {kind: code for code, kind in _KINDS.items()}
_BYTES = (bytes, bytearray, memoryview)


def _text(what: str, value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise Error(f"{what} is {value!r:.60}; give a string, with no zero byte")
    return value


def _path(what: str, value: object) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike) or b"\0" in os.fsencode(value):
        raise Error(f"{what} is {value!r:.60}; give a path")
    return os.fsencode(value)


def _whole_numbers(what: str, given: Any, lowest: int, highest: int) -> tuple[int, ...]:
    try:
        numbers = tuple(map(operator.index, given if np.iterable(given) else [given]))
        if all(lowest <= number <= highest for number in numbers):
            return numbers
    except TypeError:
        pass
    raise Error(f"{what} is {given!r}; use whole numbers from {lowest} to {highest:,}")


def _extent(what: str, given: Shape | None) -> tuple[int, ...]:
    if given is None:
        return (0, 0, 0)
    numbers = _whole_numbers(what, given, 1, 2**31 - 1)
    if not 1 <= len(numbers) <= 3:
        raise Error(f"{what} has {len(numbers)} numbers; give 1 to 3")
    return (*numbers, 1, 1)[:3]


def _number_type(dtype: np.dtype[Any]) -> tuple[int, int] | None:
    is_plain = dtype.kind in _CODES and dtype.isnative and dtype.itemsize <= 8
    return (_CODES[dtype.kind], 8 * dtype.itemsize) if is_plain else None


def _constant(name: str, value: Any) -> "_core.Constant":
    try:
        array = (
            np.frombuffer(bytes(value), np.uint8)
            if isinstance(value, _BYTES)
            else np.asarray(value)
        )
        if array.dtype == object and all(isinstance(item, int | float) for item in array.flat):
            array = array.astype(float)  # integers beyond 64 bits
        number_type = _number_type(array.dtype)
    except (TypeError, ValueError, OverflowError):
        number_type = None
    if number_type is None:
        raise Error(f"the constant {name!r} is {value!r:.60}; give numbers, or a struct's bytes")
    return _text("a constant's name", name), number_type, array.tobytes(), array.size


def _constants(given: Constants | None) -> "bytes | tuple[_core.Constant, ...]":
    if given is None or isinstance(given, Mapping):
        return tuple(_constant(name, value) for name, value in (given or {}).items())
    try:
        return memoryview(given).tobytes()
    except TypeError:
        raise Error(f"constants is {given!r:.60}; give a dict by name, or packed bytes") from None


class _ClosedBuffer:
    """Takes the session's place, since another buffer may come to have the name."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, method: str) -> NoReturn:
        raise Error(f"the buffer {self._name} is closed; create another")


class Buffer(Tensor):
    """A tensor of your own, from `Runtime.buffer`. It lasts until it or its runtime is closed."""

    def close(self) -> None:
        """Frees the name, and all but the memory that views hold. Close its passes first."""
        if not isinstance(self._session, _ClosedBuffer):
            self._session.close_buffer(self._name)
            self._session = cast("_core.Session", _ClosedBuffer(self._name))

    def __enter__(self) -> "Buffer":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __repr__(self) -> str:
        try:
            return f"<heddle.Buffer {self._name} {self.dtype} {list(self.shape)}>"
        except Error:
            return f"<heddle.Buffer {self._name}, closed>"


class Pass:
    """A kernel of your own, from `Runtime.add_pass`. It lasts until it or its runtime is closed."""

    def __init__(self, session: _core.Session, handle: int, own_stream: object) -> None:
        self._session = session
        self._handle = handle
        self._own_stream = own_stream  # which must outlive the session

    def run(self, *, stream: object = None) -> None:
        """Queues the pass now, whatever its stage, without waiting for the GPU."""
        self._session.run_pass(self._handle, _exchange.stream_handle(stream))

    def set_constants(self, constants: Constants) -> None:
        """Changes value parameters for the next run. Those that a dict leaves out stay."""
        self._session.set_constants(self._handle, _constants(constants))

    def close(self) -> None:
        """Waits for the queued work, and takes the pass out of the frame."""
        self._session.close_pass(self._handle)

    def __enter__(self) -> "Pass":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


class PassMethods:
    """The part of `Runtime` that makes buffers and passes."""

    _session: _core.Session
    _stream: object

    def buffer(
        self, name: str, shape: Shape = (), dtype: DTypeLike = "float32", per_env: bool = False
    ) -> Buffer:
        """Adds a zeroed, writable tensor of this shape.

        `per_env` adds the environment as the first axis, and makes a reset zero it.
        """
        try:
            number_type = None if dtype is None else _number_type(np.dtype(dtype))
        except (TypeError, ValueError, SyntaxError):
            number_type = None
        if number_type is None:
            raise Error(f"dtype is {dtype!r}; use NumPy's bool, or one of its integers or floats")
        extents = _whole_numbers("shape", shape, 1, 2**63 - 1)
        self._session.create_buffer(_text("the name", name), extents, number_type, per_env)
        return Buffer(self._session, name, self._stream)

    def add_pass(
        self,
        source: str | None = None,
        *,
        path: Path | None = None,
        language: str | None = None,
        entry: str = "main",
        include_dirs: Path | Iterable[Path] = (),
        bindings: Mapping[str, str | Tensor] | None = None,
        constants: Constants | None = None,
        groups: Shape | None = None,
        over: str | Tensor | None = None,
        threads: Shape | None = None,
        shared_bytes: int = 0,
        stage: Stage | None = None,
    ) -> Pass:
        """Compiles a CUDA kernel that runs over whole tensors: by hand, or at `stage` of each step.

        `bindings` gives each pointer parameter a tensor, and `constants` the other parameters their
        values. The grid has `groups` blocks of `threads`, or as many as cover the tensor `over`.
        """
        if not isinstance(stage, str | None) or stage not in _STAGES:
            raise Error(f"stage is {stage!r}; use one of {_STAGES}")
        if not isinstance(bindings, Mapping | None):
            raise Error(f"bindings is {bindings!r:.60}; give a dict from parameter to tensor")
        if isinstance(include_dirs, str | os.PathLike) or not isinstance(include_dirs, Iterable):
            include_dirs = [include_dirs]
        handle = self._session.create_pass(
            None if source is None else _text("source", source),
            None if path is None else _path("path", path),
            None if language is None else _text("language", language),
            _text("entry", entry),
            tuple(_path("one of include_dirs", folder) for folder in include_dirs),
            tuple(
                (_text("a binding's parameter", name), self._name_of(tensor))
                for name, tensor in (bindings or {}).items()
            ),
            _constants(constants),
            _extent("groups", groups),
            None if over is None else self._name_of(over),
            _extent("threads", threads),
            _whole_numbers("shared_bytes", [shared_bytes], 0, 2**31 - 1)[0],
            _STAGES.index(stage),
        )
        return Pass(self._session, handle, self._stream)

    def _name_of(self, tensor: object) -> str:
        if isinstance(tensor, str):
            return _text("a tensor's name", tensor)
        if not isinstance(tensor, Tensor) or tensor._session is not self._session:
            raise Error(
                f"{tensor!r:.80} is not one of this runtime's open tensors; "
                "name one, or copy the data into a buffer"
            )
        return tensor.name
