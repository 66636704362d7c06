"""How the elements of a node's structured buffers are laid out: tightly, or as in Vulkan."""

import numpy as np
import pytest

import heddle
from support.slang_nodes import compute, run_node, run_with_warnings, write_node


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all, so that a shader is compiled once."""
    return tmp_path_factory.mktemp("elements")


def numbered(count):
    return "slang.array({" + ", ".join(map(str, range(count))) + "}, slang.float)"


# A Body has 36 bytes, or in Vulkan 48, with its members at 0, 16, 28 and 32.
ELEMENTS = """struct Body { float mass; float3 place; float spin; float2 pair[2]; };
StructuredBuffer<float3> points;
StructuredBuffer<Body> bodies;
RWStructuredBuffer<float3> moved;
RWStructuredBuffer<Body> kept;
RWStructuredBuffer<float> result;
""" + compute("""uint point_count, body_count, stride;
points.GetDimensions(point_count, stride);
bodies.GetDimensions(body_count, stride);
Body body = bodies[1];
float found[7] = {point_count, points[1].y, body_count, body.mass, body.place.z, body.pair[1].y,
    kept[1].place.z};
for (int index = 0; index < 7; index++) result[index] = found[index];
kept[1] = body;
for (int index = 0; index < 2; index++) moved[index] += points[index];""")
DEFAULTS = {
    "points": "slang.array({{0, 1, 2}, {3, 4, 5}}, slang.float3)",
    "bodies": numbered(18),
    "moved": "{2}, slang.float3",
    "kept": "self.memory.kept",
    "kept_form": "{2, 9}, slang.float",
}
DATA = {"Port": np.arange(24, dtype=np.float32).reshape(2, 12)}


def elements(folder, **changes):
    parts = DEFAULTS | changes
    (folder / "bodies.bin").write_bytes(np.arange(24, dtype=np.float32).tobytes())
    body = """outputs.Out = slang.empty({{7}}, slang.float)
    outputs.Moved = slang.empty({moved}, slang.stateful)
    {kept} = slang.empty({kept_form})
    return slang.compute{{grid = {{1, 1, 1}}, bind = {{slang.StructuredBuffer({points}),
        slang.StructuredBuffer({bodies}), slang.RWStructuredBuffer(outputs.Moved),
        slang.RWStructuredBuffer({kept}), slang.RWStructuredBuffer(outputs.Out)}}}}"""
    values = f"asset inputs:file = @bodies.bin@\nfloat[] inputs:list = {list(range(24))}"
    names = (["Port"], ["Out", "Moved"], values)
    return write_node(folder, ELEMENTS, body.format(**parts), *names, file="elements.slang")


def run_elements(folder, device, port=DATA["Port"], lanes=1, **changes):
    return run_node(elements(folder, **changes), device, {"Port": port}, {"Port": lanes})


@pytest.mark.parametrize(
    ("points", "shape", "lanes", "expected"),
    [
        ("slang.full({4}, {0, 1, 2}, slang.float3)", (8, 3), 1, [4, 1]),
        ("slang.full({3}, {0, 1, 2, 3}, slang.float4)", (8, 3), 1, [3, 1]),
        (numbered(9), (8, 3), 1, [3, 4]),
        (numbered(8), (8, 3), 1, [2, 5]),
        ("inputs.Port", (8, 3), 1, [8, 4]),
        ("inputs.Port", (8, 3), 3, [8, 4]),
        ("inputs.Port", (6, 4), 1, [6, 5]),
        ("inputs.Port", (6, 4), 4, [6, 5]),
        ("slang.array(inputs.Port, slang.float4)", (8, 3), 1, [6, 5]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_vectors_of_three_are_tight_or_padded(folder, device, points, shape, lanes, expected):
    got = run_elements(folder, device, DATA["Port"].reshape(shape), lanes, points=points)
    assert got["Out"][:2].tolist() == expected


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (numbered(18), [2, 9, 12, 17]),
        (numbered(24), [2, 12, 18, 23]),
        ("slang.array(inputs.file)", [2, 12, 18, 23]),
        ("slang.full({9}, {1, 2, 3, 4}, slang.float4)", [3, 1, 3, 4]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_structs_are_tight_or_padded(folder, device, bodies, expected):
    assert run_elements(folder, device, bodies=bodies)["Out"][2:6].tolist() == expected


def test_padded_outputs_memories_and_values_in_each_environment(folder, device):
    changes = {"moved": "{2}, slang.float4", "kept_form": "{2, 12}, slang.float"}
    path = elements(folder, bodies="inputs.list", **changes)
    inputs = {"Port": np.stack([DATA["Port"]] * 2)}
    with heddle.Node(path, device, envs=2, strict=True) as node:
        node.run(inputs, buffers={"Port": 1})
        inputs["list"] = np.arange(48, dtype=np.float32).reshape(2, 24) * 2
        got = node.run(inputs, buffers={"Port": 1})
    assert got["Out"][:, 3:].tolist() == [[24, 36, 46, 18], [72, 84, 94, 18]]
    assert got["Moved"].tolist() == [[[0, 2, 4, 0], [6, 8, 10, 0]]] * 2


def test_data_that_may_be_either_is_padded_with_a_warning(folder, device):
    path = elements(folder, points=numbered(12))
    got, [warning] = run_with_warnings(path, device, DATA, {"Port": 1})
    assert got["Out"][:2].tolist() == [3, 5]
    assert "may be padded to 16 bytes, as Vulkan has the shader's 'points', or tight at" in warning


def test_a_port_with_gaps_between_members_is_reported(folder, device):
    with pytest.raises(heddle.Error, match=r"'Port' has Vulkan's 48 bytes .* as the first 36"):
        run_elements(folder, device, bodies="inputs.Port")


def test_matrices_a_scalar_layout_and_specialisation_constants(folder, device):
    source = """struct Turns { row_major float2x2 by_rows; column_major float2x2 by_columns; };
    struct Fields { column_major float2x3 by_columns; row_major float3x2 by_rows; };
    ParameterBlock<Fields> fields;
    StructuredBuffer<Turns> turns;
    StructuredBuffer<float3x3> padded;
    StructuredBuffer<float3x3> tight;
    StructuredBuffer<float3, ScalarDataLayout> points;
    RWStructuredBuffer<float> result;
    [vk::constant_id(0)] const int whole = -3;
    [SpecializationConstant] const float real = 0.25;
    [vk::constant_id(4)] const bool flag = true;
    """ + compute("""float found[10] = {fields.by_columns[0][2], fields.by_rows[2][0],
        turns[0].by_rows[0][1], turns[0].by_columns[0][1], padded[1][1][2], tight[1][1][2],
        points[1].x, whole, real, flag};
    result[id.x] = found[id.x];""")
    buffers = ", ".join(f"slang.StructuredBuffer({numbered(count)})" for count in (8, 24, 18, 12))
    body = f"""outputs.Out = slang.empty({{10}}, slang.float)
    return slang.compute{{bind = {{slang.ParameterBlock({numbered(6)}, {numbered(6)}), {buffers},
        slang.RWStructuredBuffer(outputs.Out)}}}}"""
    got = run_node(write_node(folder, source, body, file="matrices.slang"), device)["Out"]
    assert got.tolist() == [2, 4, 1, 6, 18, 14, 3, -3, 0.25, 1]
