from collections.abc import Callable, Sequence
from typing import TypeAlias, TypedDict

VERSION: str
MAX_ENVS: int

Constant = tuple[str, tuple[int, int], bytes, int, int]  # name, dtype, data, count, columns
MAX_CONTACTS: int
MAX_SOLVER_ITERATIONS: int
MAX_SUBSTEPS: int

_Names: TypeAlias = tuple[str, ...] | None

class TensorDescription(TypedDict):
    name: str
    product: str | None
    shape: tuple[int, ...]
    dtype: tuple[int, int]  # DLPack's type code, and bits
    device: tuple[int, int]  # DLPack's device type, and ordinal
    address: int
    generation: int
    writable: bool
    feedable: bool
    is_image: bool
    labels: tuple[str, ...]

class BindingDescription(TypedDict):
    type: str
    count: int
    readable: bool
    writable: bool
    shape: tuple[int, ...]  # of the first array, like the dtype
    dtype: tuple[int, int]
    device: tuple[int, int]
    tensor_names: tuple[str, ...]
    paths: tuple[str, ...]  # of one environment, like the filters'
    filter_paths: tuple[str, ...]
    body_names: tuple[str, ...]
    joint_names: tuple[str, ...]
    dof_names: tuple[str, ...]
    fixed_tendon_count: int
    spatial_tendon_count: int
    is_fixed_base: bool

Bridge: TypeAlias = Callable[[str], tuple[bool, bytes, Exception | None]]
# The members of heddle_value: type, scalar, data, components, is_array, count.
Value: TypeAlias = tuple[str | None, int, bytes | bytearray | Sequence[str], int, bool, int]

# The members of heddle_outline_tensor, heddle_outline_pass and heddle_outline.
_OutlineTensor: TypeAlias = tuple[str, tuple[int, int], tuple[int, ...], int, bool, bool]
_OutlinePass: TypeAlias = tuple[str, str, tuple[int, ...], tuple[int, ...], str | None]
_Outline: TypeAlias = tuple[tuple[_OutlineTensor, ...], tuple[_OutlinePass, ...], int]

class StageDescription(TypedDict):
    meters_per_unit: float
    kilograms_per_unit: float
    up_axis: str
    start_time: float
    end_time: float
    time_codes_per_second: float
    default_prim: str | None
    layers: list[str]

class PrimDescription(TypedDict):
    type: str
    is_instance: bool
    schemas: list[str]
    properties: list[str]
    authored_count: int
    variant_sets: list[tuple[str, str, list[str]]]  # name, selection, variants

class Stage:
    def __new__(
        cls,
        path: bytes | None,
        text: str | None,
        folder: bytes | None,
        variants: tuple[str, ...],
        strict: bool,
        log: Callable[[int, str], None],
        resolver: Bridge | None,
        /,
    ) -> Stage: ...
    def close(self) -> None: ...
    def diagnostics(self) -> list[str]: ...
    def describe(self) -> StageDescription: ...
    def check(
        self, device: str, envs: int, schemas: tuple[str, ...], /
    ) -> list[tuple[str, str]]: ...
    def inspect(
        self, device: str, envs: int, schemas: tuple[str, ...], no_nodes: bool, /
    ) -> _Outline: ...
    def prims(self) -> list[str]: ...
    def describe_prim(self, path: str, /) -> PrimDescription: ...
    def get(self, path: str, time: float, /) -> Value: ...
    def targets(self, path: str, /) -> list[str]: ...
    def world_transform(self, path: str, time: float, /) -> bytearray: ...
    def select_variant(self, prim: str, set: str, selection: str, /) -> None: ...
    def define(self, *members: object) -> None: ...  # those of its descriptor, in order
    def set(self, path: str, time: float, value: Value, interpolation: str | None, /) -> None: ...
    def reference(self, path: str, asset: bytes | None, prim: str | None, /) -> None: ...
    def add_ground(self, *members: object) -> str: ...
    def add_light(self, *members: object) -> str: ...
    def add_camera(self, *members: object) -> str: ...
    def text(self) -> str: ...
    def save(self, path: bytes, copies: tuple[str, ...], /) -> None: ...

# The members of heddle_node_input: name, a capsule, buffer_lanes, value.
NodeInput: TypeAlias = tuple[str, object, int, Value | None]
_NodeOutput: TypeAlias = tuple[tuple[int, int], tuple[int, ...], bytearray]  # dtype, shape, data

_Words = tuple[str, ...]

class Node:
    def __new__(cls, *members: object) -> Node: ...  # those of its descriptor
    def close(self) -> None: ...
    def describe(self) -> tuple[str, _Words, _Words, _Words, _Words]: ...
    def run(self, inputs: tuple[NodeInput, ...], /) -> tuple[_NodeOutput, ...]: ...
    def reset(self) -> None: ...
    def diagnostics(self) -> list[str]: ...

class Session:
    def __new__(
        cls,
        scene: bytes | Stage,
        device: str,
        envs: int,
        first_env: int,
        seed: int,
        stream: int,
        strict: bool,
        check_bounds: bool,
        log: Callable[[int, str], None],
        max_contacts: int,
        solver_iterations: int,
        variants: tuple[str, ...],
        resolver: Bridge | None,
        schemas: tuple[str, ...],
        no_nodes: bool,
        /,
    ) -> Session: ...
    def close(self) -> None: ...
    def describe(self) -> tuple[str, str, int]: ...  # device, its name, bytes held
    def step(
        self, dt: float, substeps: int = 0, products: _Names = None, stream: int = 0, /
    ) -> None: ...
    def step_physics(
        self, dt: float, substeps: int = 0, products: _Names = None, stream: int = 0, /
    ) -> None: ...
    def step_sensors(
        self, dt: float, substeps: int = 0, products: _Names = None, stream: int = 0, /
    ) -> None: ...
    def reset(self, mask: object, stream: int, /) -> None: ...
    def set_reset_state(self, mask: object, stream: int, /) -> None: ...
    def refresh(self, mask: object, stream: int, /) -> None: ...
    def snapshot(self, stream: int, /) -> object: ...
    def restore(self, mask: object, stream: int, snapshot: object, /) -> None: ...
    def profile(
        self, dt: float, substeps: int, products: _Names, stream: int, /
    ) -> list[tuple[str, float, int]]: ...
    def set(self, path: str, value: Value, /) -> None: ...
    def set_per_env(self, path: str, capsule: object, stream: int, /) -> None: ...
    def sync(self) -> None: ...
    def reload(self) -> bool: ...
    def diagnostics(self) -> list[str]: ...
    def bind(self, *members: object) -> tuple[object, BindingDescription]: ...
    def read_binding(self, binding: object, capsules: object, stream: int, /) -> None: ...
    def write_binding(self, binding: object, capsules: object, stream: int, /) -> None: ...
    def tensor_names(self) -> list[str]: ...
    def describe_tensor(self, name: str, with_labels: bool = False, /) -> TensorDescription: ...
    def export(self, name: str, consumer: int, versioned: bool, /) -> object: ...
    def read(self, name: str, address: int, size: int, stream: int, /) -> None: ...
    def write(self, name: str, capsule: object, stream: int, /) -> None: ...
    def feed(self, name: str, capsule: object, stream: int, /) -> None: ...
    def create_buffer(
        self, name: str, shape: tuple[int, ...], dtype: tuple[int, int], per_env: bool, /
    ) -> None: ...
    def close_buffer(self, name: str, /) -> None: ...
    def create_pass(self, *members: object) -> int: ...  # those of heddle_pass_desc, in order
    def run_pass(self, handle: int, stream: int, /) -> None: ...
    def set_constants(self, handle: int, values: bytes | tuple[Constant, ...], /) -> None: ...
    def close_pass(self, handle: int, /) -> None: ...

def survey() -> list[tuple[str, bool, str]]: ...
