import logging
import operator
import os
from collections.abc import Iterable
from typing import SupportsIndex

from heddle import _core, _exchange
from heddle._error import Error
from heddle._tensor import Tensor

_LOGGER = logging.getLogger("heddle")
_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING)  # by heddle_log_level


def _log(level: int, message: str) -> None:
    _LOGGER.log(_LEVELS[level], "%s", message)


def _whole_number(name: str, value: SupportsIndex, lowest: int, highest: int) -> int:
    if not isinstance(value, SupportsIndex) or not lowest <= operator.index(value) <= highest:
        raise Error(f"{name} is {value!r}; use a whole number from {lowest} to {highest:,}")
    return operator.index(value)


class Runtime:
    """A USD scene, loaded in `envs` isolated copies on one device.

    `device` is "auto", "cpu", "cuda", "cuda:N" or "cuda:GPU-<uuid>"; a named one never falls back.
    Work goes on `stream`, by default CUDA's legacy default stream, as PyTorch's does.
    `seed` and `first_env` key whatever is random in an environment.
    With `strict`, warnings are errors; otherwise they go to the logger "heddle".
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        envs: int = 1,
        *,
        device: str = "auto",
        seed: int = 0,
        first_env: int = 0,
        stream: object = None,
        strict: bool = False,
    ) -> None:
        self._envs = _whole_number("envs", envs, 1, _core.MAX_ENVS)
        self._stream = _exchange.LEGACY_STREAM if stream is None else stream
        self._session = _core.Session(
            os.fsencode(path),
            str(device),  # so that a torch.device works
            self._envs,
            _whole_number("first_env", first_env, 0, 2**63 - 1),
            _whole_number("seed", seed, 0, 2**64 - 1),
            _exchange.stream_handle(self._stream),
            strict,
            _log,
        )
        self._device, self._device_name, _ = self._session.describe()

    @property
    def envs(self) -> int:
        return self._envs

    @property
    def device(self) -> str:
        """The device in use, "cpu" or "cuda:N"."""
        return self._device

    @property
    def device_name(self) -> str:
        return self._device_name

    @property
    def memory_bytes(self) -> int:
        """The device memory that the runtime holds."""
        return self._session.describe()[2]

    def step(
        self,
        dt: float = 1 / 60,
        *,
        products: str | Iterable[str] | None = None,
        stream: object = None,
    ) -> None:
        """Queues one frame of `dt` seconds, without waiting for the GPU.

        `products` names the RenderProducts to compute, by default all of them.
        """
        if not dt > 0:
            raise Error(f"dt is {dt!r}; use a positive number of seconds")
        names = None
        if products is not None:
            names = (products,) if isinstance(products, str) else tuple(products)
        self._session.step(dt, names, _exchange.stream_handle(stream))

    def sync(self) -> None:
        """Waits for the queued work, and raises any fault in it."""
        self._session.sync()

    def tensor(self, name: str) -> Tensor:
        """The tensor with this full name, or with this last path element if only one has it."""
        return Tensor(self._session, name, self._stream)

    def tensors(self) -> dict[str, Tensor]:
        """Every tensor, by full name."""
        return {name: self.tensor(name) for name in self._session.tensor_names()}

    def feed(self, name: str, data: object, *, stream: object = None) -> None:
        """Copies a DLPack array over one of the renderer's images, until that is fed None."""
        self.tensor(name)._feed(data, stream)

    def diagnostics(self) -> list[str]:
        """The distinct warnings so far, oldest first."""
        return self._session.diagnostics()

    def close(self) -> None:
        """Waits for the queued work, and frees all but the memory that views still hold."""
        self._session.close()

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<heddle.Runtime with {self._envs} environment(s) on {self._device}>"
