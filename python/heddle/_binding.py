import operator
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, SupportsIndex, TypeVar, overload

import numpy as np

from heddle import _core, _exchange
from heddle._error import Error
from heddle._tensor import _KINDS, Tensor

_Array = TypeVar("_Array")


def _strings(name: str, given: str | Iterable[str]) -> tuple[str, ...]:
    listed = (
        tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    )
    for entry in listed:
        if not isinstance(entry, str) or "\0" in entry:
            raise Error(f"{name} holds {entry!r}; give paths or patterns, as strings")
    return listed


class _OwnTensor(Tensor):
    """Keeps alive the binding that it belongs to."""

    def __init__(self, session: _core.Session, name: str, stream: object, handle: object) -> None:
        super().__init__(session, name, stream)
        self._handle = handle


class _Link:
    """One binding of the C interface."""

    def __init__(
        self,
        session: _core.Session,
        own_stream: object,
        prims: str | Iterable[str],
        kind: str,
        allow_empty: bool = False,
        filters: tuple[str, ...] = (),
        capacity: int = 0,
        is_attribute: bool = False,
    ) -> None:
        if not isinstance(kind, str) or "\0" in kind:
            what, example = (
                ("attribute", "inputs:radius") if is_attribute else ("type", "rigid_body_pose")
            )
            raise Error(f"the {what} is {kind!r}; give a name such as '{example}'")
        paths = _strings("prims", prims)
        pattern = prims if isinstance(prims, str) else None
        names = (None, kind) if is_attribute else (kind, None)
        self._handle, self.facts = session.bind(
            *names, pattern, paths, allow_empty, filters, capacity
        )
        self._session = session
        self._own_stream = own_stream
        self._own_handle = _exchange.stream_handle(own_stream)

    def _borrow(self, arrays: Sequence[object], handle: int) -> tuple[object, ...]:
        device, stream = self.facts["device"], handle or self._own_handle
        return tuple([None if a is None else _exchange.borrow(a, device, stream) for a in arrays])

    @cached_property
    def _tensors(self) -> tuple[Tensor, ...]:
        return tuple(
            _OwnTensor(self._session, name, self._own_stream, self._handle)
            for name in self.facts["tensor_names"]
        )

    def read(self, outputs: Sequence[Any] | None, stream: object) -> Sequence[Any]:
        handle = _exchange.stream_handle(stream)
        if outputs is None:
            self._session.read_binding(self._handle, (), handle)
            return self._tensors
        if len(outputs) == 0:
            raise Error("out is empty; give an array for each part, or None")
        self._session.read_binding(self._handle, self._borrow(outputs, handle), handle)
        return outputs

    def write(self, arrays: tuple[object, object, object], stream: object) -> None:
        handle = _exchange.stream_handle(stream)
        self._session.write_binding(self._handle, self._borrow(arrays, handle), handle)

    def for_each_env(self, listed: tuple[_Array, ...]) -> tuple[_Array, ...]:
        return listed * (self.facts["count"] // len(listed)) if listed else ()


class Binding:
    """One type of physics data, or one attribute, for a set of prims; `Runtime.bind` makes it.

    Rows are environment-major, and then in the order of the matches. With arrays on the GPU,
    `read` and `write` neither wait nor allocate.
    """

    def __init__(self, link: _Link) -> None:
        self._link = link
        self._facts = link.facts

    @property
    def type(self) -> str:
        return self._facts["type"]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._facts["shape"]

    @property
    def dtype(self) -> np.dtype[Any]:
        code, bits = self._facts["dtype"]
        return np.dtype(f"{_KINDS[code]}{bits // 8}")

    @property
    def count(self) -> int:
        """The number of rows."""
        return self._facts["count"]

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """The prim of each row."""
        return self._link.for_each_env(self._facts["paths"])

    @property
    def readable(self) -> bool:
        return self._facts["readable"]

    @property
    def writable(self) -> bool:
        return self._facts["writable"]

    @property
    def body_names(self) -> tuple[str, ...]:
        """An articulation's links, in the order of the columns; empty for rigid bodies."""
        return self._facts["body_names"]

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The joint above each link, but for a root that is free or fixed."""
        return self._facts["joint_names"]

    @property
    def dof_names(self) -> tuple[str, ...]:
        """Each dof's joint, with an axis such as ":rotX" if that joint has several."""
        return self._facts["dof_names"]

    @property
    def body_count(self) -> int:
        return len(self.body_names)

    @property
    def joint_count(self) -> int:
        return len(self.joint_names)

    @property
    def dof_count(self) -> int:
        return len(self.dof_names)

    @property
    def fixed_tendon_count(self) -> int:
        return self._facts["fixed_tendon_count"]

    @property
    def spatial_tendon_count(self) -> int:
        return self._facts["spatial_tendon_count"]

    @property
    def is_fixed_base(self) -> bool:
        return self._facts["is_fixed_base"]

    @overload
    def read(self, out: None = None, *, stream: object = None) -> Tensor: ...
    @overload
    def read(self, out: _Array, *, stream: object = None) -> _Array: ...
    def read(self, out: object = None, *, stream: object = None) -> object:
        """Fills and returns `out`, any contiguous DLPack array of the binding's shape and type.

        Without one, it fills the binding's own Tensor, which the next such read overwrites.
        """
        return self._link.read(None if out is None else (out,), stream)[0]

    def write(
        self, values: object, indices: object = None, mask: object = None, *, stream: object = None
    ) -> None:
        """Writes all rows of `values`, or those that `indices` or `mask` choose.

        A bad index or value changes nothing. If it lies on the GPU, a later call raises the error,
        and a binding of what sensors see still writes its good rows.
        """
        if isinstance(indices, list | tuple | range):
            indices = np.array(indices) if indices else np.empty(0, np.int32)
        if isinstance(mask, list | tuple):
            mask = np.array(mask)
        self._link.write((values, indices, mask), stream)

    def __repr__(self) -> str:
        return f"<heddle.Binding {self.type} {self.dtype} {list(self.shape)}>"


class ContactData(NamedTuple):
    """The contacts of sensor s with filter f are `counts[s, f]` rows from `starts[s, f]`."""

    forces: Any  # [capacity, 1] along the normal
    points: Any  # [capacity, 3]
    normals: Any  # [capacity, 3] the way that the sensor is pushed
    separations: Any  # [capacity, 1] negative where the shapes overlap
    counts: Any  # int32 [sensors, filters]
    starts: Any


class FrictionData(NamedTuple):
    """The friction on the sensor at each contact, in the rows of `ContactData`."""

    forces: Any  # [capacity, 3]
    points: Any
    counts: Any
    starts: Any


class ContactBinding:
    """The contacts of some bodies or colliders in the latest substep; see `Runtime.bind_contacts`.

    Like `Binding.read`, each read fills the arrays of `out`, or else Tensors of its own.
    """

    def __init__(
        self,
        session: _core.Session,
        own_stream: object,
        sensors: str | Iterable[str],
        filters: str | Iterable[str],
        capacity: int,
        allow_empty: bool,
    ) -> None:
        prims = sensors if isinstance(sensors, str) else _strings("sensors", sensors)
        patterns = _strings("filters", filters)
        self._filter_count = len(patterns)
        self._capacity = capacity

        def link(kind: str) -> _Link:
            return _Link(session, own_stream, prims, kind, allow_empty, patterns, capacity)

        self._net = link("contact_net_forces")
        self._matrix = link("contact_force_matrix") if patterns else None
        self._contacts = link("contact_data") if capacity else None
        self._frictions = link("contact_friction_data") if capacity else None

    @property
    def count(self) -> int:
        """The number of rows: sensors, in all environments."""
        return self._net.facts["count"]

    @property
    def filter_count(self) -> int:
        return self._filter_count

    @property
    def capacity(self) -> int:
        return self._capacity

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """The sensor of each row."""
        return self._net.for_each_env(self._net.facts["paths"])

    @cached_property
    def filter_paths(self) -> tuple[tuple[str, ...], ...]:
        """The prim of each row's each filter."""
        flat = self._matrix.facts["filter_paths"] if self._matrix else ()
        width, rows = self._filter_count, range(len(self._net.facts["paths"]))
        return self._net.for_each_env(tuple(flat[row * width : (row + 1) * width] for row in rows))

    @staticmethod
    def _require(link: _Link | None, what: str) -> _Link:
        if link is None:
            raise Error(f"this read needs {what}; give that to bind_contacts")
        return link

    def read_net_forces(self, out: object = None, *, stream: object = None) -> Any:
        """[sensors, 3]: the sum of the normal forces on each sensor."""
        return self._net.read(None if out is None else (out,), stream)[0]

    def read_force_matrix(self, out: object = None, *, stream: object = None) -> Any:
        """[sensors, filters, 3]: the same, from each filter alone."""
        link = self._require(self._matrix, "a list of filters")
        return link.read(None if out is None else (out,), stream)[0]

    def read_contact_data(
        self, out: Sequence[object] | None = None, *, stream: object = None
    ) -> ContactData:
        """Lists the contacts of each sensor with each filter."""
        link = self._require(self._contacts, "filters and a capacity")
        return ContactData(*link.read(out, stream))

    def read_friction_data(
        self, out: Sequence[object] | None = None, *, stream: object = None
    ) -> FrictionData:
        """Lists the friction at those contacts."""
        link = self._require(self._frictions, "filters and a capacity")
        return FrictionData(*link.read(out, stream))

    def __repr__(self) -> str:
        return f"<heddle.ContactBinding of {self.count} sensor(s), {self.filter_count} filter(s)>"


class BindingMethods:
    """The part of `Runtime` that makes bindings."""

    _session: _core.Session
    _stream: object

    def bind(
        self,
        prims: str | Iterable[str],
        type: str | None = None,
        *,
        attribute: str | None = None,
        allow_empty: bool = False,
    ) -> Binding:
        """Pairs a type, such as "rigid_body_pose", with the prims of a pattern or a list of paths.

        In place of a type, `attribute` names a node's value-input, such as "inputs:radius", or
        something that sensors see, such as "focalLength", "xformOp:translate" or "visibility".
        A pattern that matches nothing is an error, unless `allow_empty` is set.
        """
        if type is not None and attribute is None:
            return Binding(_Link(self._session, self._stream, prims, type, allow_empty))
        if type is not None or attribute is None:
            raise Error(
                "a binding takes a type, such as 'rigid_body_pose', or an attribute; give one"
            )
        link = _Link(self._session, self._stream, prims, attribute, allow_empty, is_attribute=True)
        return Binding(link)

    def bind_contacts(
        self,
        sensors: str | Iterable[str],
        filters: str | Iterable[str] = (),
        capacity: SupportsIndex = 0,
        *,
        allow_empty: bool = False,
    ) -> ContactBinding:
        """Reports the contacts of `sensors`, which are bodies or colliders.

        Each of `filters` is a pattern that matches one body or collider, or one for each sensor.
        `capacity` is the most contacts that a detailed read lists, over all environments.
        """
        if not isinstance(capacity, SupportsIndex) or not 0 <= operator.index(capacity) < 2**31:
            raise Error(f"capacity is {capacity!r}; use a whole number from 0 to {2**31 - 1:,}")
        return ContactBinding(
            self._session, self._stream, sensors, filters, operator.index(capacity), allow_empty
        )
