"""How slang.ParameterBlock fills a shader's blocks."""

import re

import numpy as np
import pytest

import heddle
from support.slang_nodes import compute, run_node, run_with_warnings, write_node


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all, so that a shader is compiled once."""
    return tmp_path_factory.mktemp("blocks")


def echo(folder, name, declarations, numbers, values, inputs=""):
    """A node whose Out is the shader's expressions `numbers`, given the block's `values`."""
    stores = "".join(f"result[{index}] = double({text});\n" for index, text in enumerate(numbers))
    source = f"{declarations}\nRWStructuredBuffer<double> result;\n{compute(stores)}"
    body = (
        f"outputs.Out = slang.empty({{{len(numbers)}}}, slang.double)\n"
        f"return slang.compute{{grid = {{1, 1, 1}}, bind = {{slang.ParameterBlock({values}),\n"
        "slang.RWStructuredBuffer(outputs.Out)}}"
    )
    return write_node(folder, source, body, values=inputs, file=f"{name}.slang")


def block(members):
    return f"struct Fields {{ {members} }};\nParameterBlock<Fields> p;"


# ---- Dtypes ----

SCALARS = {  # the shader's type, and a number for each lane
    "bool": ("bool", [1, 0, 0, 1]),
    "char": ("int8_t", [-128, 127, -3, 4]),
    "uchar": ("uint8_t", [255, 0, 3, 128]),
    "short": ("int16_t", [-32768, 32767, -3, 4]),
    "ushort": ("uint16_t", [65535, 0, 3, 32768]),
    "int": ("int", [-(2**31), 2**31 - 1, -3, 4]),
    "uint": ("uint", [2**32 - 1, 0, 3, 2**31]),
    "half": ("half", [0.5, -65504, 3.25, 2**-10]),
    "float": ("float", [0.5, -(2.0**100), 3.25, 2**-100]),
    "double": ("double", [0.1, -1e300, 3.3, 1e-300]),
}


def every_dtype():
    """(dtype, the field's type, subscripts, numbers)"""
    for name, (scalar, numbers) in SCALARS.items():
        yield name, scalar, [""], numbers[:1]
        for lanes in (2, 3, 4):
            subscripts = [f"[{lane}]" for lane in range(lanes)]
            yield f"{name}{lanes}", f"vector<{scalar}, {lanes}>", subscripts, numbers[:lanes]
    yield "int64", "int64_t", [""], [-(2**40) - 1]
    yield "uint64", "uint64_t", [""], [2**50 + 1]
    for scalar in ("float", "double"):
        for side in (2, 3, 4):
            cells = [f"[{row}][{column}]" for row in range(side) for column in range(side)]
            name = f"{scalar}{side}x{side}"
            yield name, name, cells, [cell + 0.5 for cell in range(side * side)]
    for scalar in ("half", "float", "double"):
        yield f"quat{scalar[0]}", f"{scalar}4", [".x", ".y", ".z", ".w"], [0.5, -0.5, 0.25, 1]


@pytest.mark.parametrize("part", ["all", "by_value"])
def test_every_dtype_reaches_its_field(folder, device, part):
    dtypes = list(every_dtype())
    assert len(dtypes) == 51
    if part == "by_value":  # a small block takes another route
        chosen = {"bool3", "char2", "ushort3", "half", "half3", "int64", "double2", "float3x3"}
        dtypes = [entry for entry in dtypes if entry[0] in chosen]
    members = "".join(f"{kind} a_{name}; " for name, kind, _, _ in dtypes)
    cells = [f"p.a_{name}{cell}" for name, _, subscripts, _ in dtypes for cell in subscripts]
    values = ", ".join(f"slang.{name}({str(numbers)[1:-1]})" for name, _, _, numbers in dtypes)
    got = run_node(echo(folder, part, block(members), cells, values), device)["Out"]
    assert got.tolist() == [number for *_, numbers in dtypes for number in numbers]


def test_every_dtype_in_an_array_and_in_an_output(folder, device):
    source = "ByteAddressBuffer given; RWByteAddressBuffer result;\n"
    source += compute("result.Store(4 * id.x, given.Load(4 * id.x));")
    dtypes = [entry for entry in every_dtype() if not entry[0].startswith("bool")]
    size = 1152  # bytes, which every dtype divides
    cases = ", ".join(f"{name} = {{{str(numbers)[1:-1]}}}" for name, *_, numbers in dtypes)
    body = f"""local numbers, dtype = ({{{cases}}})[inputs.name.value], slang[inputs.name.value]
    local shape = {{{size} * 8 // (dtype.bits * dtype.lanes)}}
    local array = slang.full(shape, #numbers > 1 and numbers or numbers[1], dtype)
    outputs.Out = slang.empty(shape, dtype)
    return slang.compute{{grid = {{{size // 4}, 1, 1}}, bind = {{
        slang.RWByteAddressBuffer(outputs.Out), slang.ByteAddressBuffer(array)}}}}"""
    path = write_node(folder, source, body, values='token inputs:name = "int"', file="copy.slang")
    with heddle.Node(path, device, strict=True) as node:
        for name, *_, numbers in dtypes:
            got = node.run({"name": name})["Out"]
            assert got.nbytes == size and (got.reshape(-1, len(numbers)) == numbers).all(), name


def test_value_inputs_of_each_kind_reach_their_fields(folder, device):
    cases = [  # USD's type and value, the dtype, and a part of the field with its number
        ("uint", "4000000000", "uint", "", 4e9),
        ("half", "0.5", "half", "", 0.5),
        ("double", "0.1", "double", "", 0.1),
        ("int3", "(1, -2, 3)", "int3", ".y", -2),
        ("half2", "(1, 0.25)", "half2", ".y", 0.25),
        ("double4", "(1, 2, 3, 0.3)", "double4", ".w", 0.3),
        ("matrix2d", "((1, 0.2), (3, 4))", "double2x2", "[0][1]", 0.2),
        (
            "matrix4d",
            str(tuple(map(tuple, np.arange(16).reshape(4, 4).tolist()))),
            "float4x4",
            "[3][0]",
            12,
        ),
        ("quatd", "(0.1, 2, 3, 4)", "quatd", ".w", 0.1),
        ("quath", "(1, 2, 3, 4)", "quath", ".x", 2),
    ]
    kinds = {"quatd": "double4", "quath": "half4"}
    members = "".join(f"{kinds.get(case[2], case[2])} a_{case[0]}; " for case in cases)
    inputs = "\n".join(f"{usd} inputs:a_{usd} = {value}" for usd, value, *_ in cases)
    values = ", ".join(f"slang.{dtype}(inputs.a_{usd})" for usd, _, dtype, *_ in cases)
    cells = [f"p.a_{usd}{part}" for usd, _, _, part, _ in cases]
    got = run_node(echo(folder, "inputs", block(members), cells, values, inputs), device)["Out"]
    assert got.tolist() == [number for *_, number in cases]


# ---- Scalars and vectors: at 0, 16, 28, 32 and 48 ----

PLAIN = block("float gain; float3 tint; uint count; bool flag; float4 turn;")
PLAIN_CELLS = "p.gain p.tint.x p.tint.y p.tint.z p.count p.flag p.turn.x p.turn.w"
PLAIN_INPUTS = """float inputs:gain = 1.5
color3f inputs:tint = (2, 3, 4)
int inputs:count = 5
bool inputs:flag = true
quatf inputs:turn = (7, 6, 0, 0)
double inputs:wide = 1.5
float inputs:other = 1.5
float2 inputs:pair = (2, 3)
float[] inputs:list = [2, 3, 4]
float[] inputs:none = []
token inputs:word = "abc"
"""
PLAIN_VALUES = {
    "gain": "slang.float(1.5)",
    "tint": "slang.float3(2, 3, 4)",
    "count": "slang.uint(5)",
    "flag": "slang.bool(true)",
    "turn": "slang.float4(6, 0, 0, 7)",
}
PLAIN_RESULT = [1.5, 2, 3, 4, 5, 1, 6, 7]


def plain(folder, values):
    if isinstance(values, dict):
        values = ", ".join((PLAIN_VALUES | values).values())
    return echo(folder, "plain", PLAIN, PLAIN_CELLS.split(), values, PLAIN_INPUTS)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {name: f"inputs.{name}" for name in PLAIN_VALUES},
        {"gain": "slang.float(inputs.gain)", "turn": "slang.quatf(inputs.turn)"},
        {"gain": "inputs.wide", "tint": "slang.float3{2, 3, 4}", "count": "slang.int64(5)"},
        {"tint": "slang.array(inputs.list)", "flag": "slang.int(9)"},
        {
            "tint": "slang.array({2, 3, 4}, slang.float)",
            "gain": "slang.full({1}, 1.5, slang.float)",
        },
        {"gain": "slang.float(1.5, 0)", "tint": "slang.float3(2, 3, 4, 16)"},
        {"tint": "slang.float3(inputs.tint, 16)", "count": "slang.uint(5, {offset = 28})"},
        # An offset jumps, and what follows goes on from there.
        "slang.uint(5, 28), inputs.flag, inputs.turn, slang.float(1.5, 0), inputs.tint",
    ],
)
def test_ways_to_fill_fields(folder, device, values):
    assert run_node(plain(folder, values), device)["Out"].tolist() == PLAIN_RESULT


def test_what_is_missing_is_zero(folder, device):
    values = {"gain": "slang.int(0)", "tint": "slang.float3(inputs.pair)", "turn": "inputs.pair"}
    assert run_node(plain(folder, values), device)["Out"].tolist() == [0, 2, 3, 0, 5, 1, 2, 0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tint": "slang.float3(2, 3, 4, 4)"}, "value 2 .* 'tint', so the shader's .*offset = 16"),
        ({"tint": "slang.float3(inputs.tint, {strides = {4}})"}, "is not that of its field 'tint'"),
        (
            {"gain": "slang.float(inputs.count.value - 3.5)", "count": "slang.uint(5, 999)"},
            "value 3 .* 'count'",
        ),
    ],
)
def test_the_shaders_layout_wins_with_one_warning(folder, device, values, message):
    got, [warning] = run_with_warnings(plain(folder, values), device)
    assert got["Out"].tolist() == PLAIN_RESULT
    assert re.search(message, warning)


def test_a_wrong_order_warns_if_names_show_it(folder, device):
    values = {"count": "slang.uint(inputs.flag)", "flag": "slang.bool(inputs.count)"}
    got, warnings = run_with_warnings(plain(folder, values), device)
    assert got["Out"].tolist()[4:6] == [1, 1]
    assert "the input 'flag' fills the field 'count', and not 'flag'" in warnings[0]
    # Not for another name, nor for an input that is used twice.
    values = {"gain": "inputs.other", "count": "inputs.count", "flag": "slang.bool(inputs.count)"}
    assert run_node(plain(folder, values), device)["Out"].tolist() == PLAIN_RESULT


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("slang.float(1)", r"has 1 values, but .* 5 fields \(gain, tint, count, flag, turn\)"),
        ({"more": "slang.float(1)"}, "has 6 values"),
        ({"tint": "2"}, "value 2 of slang.ParameterBlock is 2; give a typed value"),
        ({"tint": "outputs.Out"}, "value 2 of slang.ParameterBlock is a descriptor"),
        ({"gain": "slang.int(1)"}, "value 1 .* is int, but its field 'gain' is float"),
        ({"gain": "slang.double(1)"}, "is double, but its field 'gain' is float"),
        ({"count": "slang.float(1)"}, "is float, but its field 'count' is uint"),
        ({"count": "slang.ushort(1)"}, "may not be narrower than its field"),
        ({"count": "slang.array(inputs.word)"}, "text in a block is deprecated"),
        (
            {"count": "slang.array('abcde')"},
            "has 5 characters, but its field 'count' has room for 4",
        ),
        ({"count": "slang.array({97}, slang.uchar)"}, "may not be narrower than its field"),
        ({"tint": "slang.float4(1)"}, "has 4 numbers, but its field 'tint' has room for 3"),
        ({"gain": "slang.float(inputs.tint)"}, "slang.float was given 3 values; give it 1"),
        ({"tint": "slang.float3(1, 2)"}, "slang.float3 was given 2 values; give it 3"),
        ({"tint": "slang.array(inputs.none)"}, "it is an empty array"),
        ({"tint": "slang.float4(1, {offset = 48})"}, "value 3 .* no free field follows 'turn'"),
        ({"gain": "slang.float(1, -4)"}, "the layout, an offset in bytes, is -4"),
        ({"gain": "slang.float(1, {ofset = 0})"}, "a layout has the key 'ofset'"),
        ({"gain": "slang.float(1, {strides = 4})"}, "strides is 4; give a list"),
        ({"gain": "slang.float(1, {order = 1})"}, "give slang.row_major or slang.column_major"),
        ({"gain": "heddle.env"}, "heddle.env, which the field 'gain' cannot take"),
        ({"gain": "heddle.random"}, "declare it as a uint, uint2 or uint4"),
    ],
)
def test_values_that_do_not_fit(folder, device, values, message):
    with pytest.raises(heddle.Error, match=rf"plain.slang.lua:3: .*{message}"):
        run_node(plain(folder, values), device)


@pytest.mark.parametrize("text", ["slang.array(inputs.word)", "slang.array(inputs.word.value)"])
def test_a_token_is_packed_into_words_with_a_warning(folder, device, text):
    cells = [f"p.key[{lane}]" for lane in range(4)]
    path = echo(folder, "random", block("uint4 key;"), cells, text, PLAIN_INPUTS)
    with heddle.Node(path, device) as node:
        for word in ("sixteen_letters_", "bgra.x", ""):
            words = node.run({"word": word})["Out"].astype("<u4")
            assert words.tobytes() == word.encode().ljust(16, b"\0")
        [warning] = node.diagnostics()
    assert "'key' gets 4 characters in each word" in warning


def test_values_follow_edits_and_environments(folder, device):
    values = {name: f"inputs.{name}" for name in PLAIN_VALUES} | {"count": "heddle.env"}
    with heddle.Node(plain(folder, values), device, envs=2, strict=True) as node:
        assert node.run({"gain": 8})["Out"][:, [0, 4]].tolist() == [[8, 0], [8, 1]]
        own = {"gain": np.float32([3, 4]), "flag": np.array([False, True])}
        assert node.run(own)["Out"][:, [0, 5]].tolist() == [[3, 0], [4, 1]]


def test_random_words_differ_by_environment_frame_and_seed(folder, device):
    cells = [f"p.key[{lane}]" for lane in range(4)]
    path = echo(folder, "random", block("uint4 key;"), cells, "heddle.random")
    with heddle.Node(path, device, envs=2, strict=True) as node:
        frames = [node.run()["Out"], node.run()["Out"]]
    np.testing.assert_array_equal(run_node(path, device, envs=2)["Out"], frames[0])
    frames.append(run_node(path, device, envs=2, seed=1)["Out"])
    assert len(np.unique(frames)) == 24


# ---- Arrays and matrices: at 0, 48, 80, 128 and 176 ----

NESTED = """struct Light { float3 color; float power; };
struct Fields {
    float weights[3]; float4 rows[2]; row_major float3x3 by_rows;
    column_major float3x3 by_columns; Light lights[2];
};
ConstantBuffer<Fields> p;"""
NESTED_CELLS = """p.weights[0] p.weights[2] p.rows[0].w p.rows[1].x p.by_rows[0][1] p.by_rows[2][0]
    p.by_columns[0][1] p.by_columns[2][0] p.lights[1].color.y p.lights[0].power
    p.lights[1].power"""
NESTED_INPUTS = """float[] inputs:weights = [1, 2, 3]
float4[] inputs:rows = [(0, 0, 0, 4), (5, 0, 0, 0)]
matrix3d inputs:turn = ((1, 2, 3), (4, 5, 6), (7, 8, 9))
float[] inputs:none = []
float inputs:scale = 1
"""
NESTED_VALUES = {
    "weights": "slang.array(inputs.weights)",
    "rows": "slang.array(inputs.rows)",
    "by_rows": "slang.float3x3(inputs.turn)",
    "by_columns": "slang.float3x3(inputs.turn)",
    "color": "slang.array({{0, 0, 0}, {0, 6, 0}}, slang.float3, 176)",
    "power": "slang.array({8, 9}, slang.float, {offset = 188, strides = {16}})",
}
NESTED_RESULT = [1, 3, 4, 5, 2, 7, 2, 7, 6, 8, 9]


def nested(folder, values):
    joined = ", ".join((NESTED_VALUES | values).values())
    return echo(folder, "nested", NESTED, NESTED_CELLS.split(), joined, NESTED_INPUTS)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"weights": "inputs.weights", "rows": "inputs.rows", "by_rows": "inputs.turn"},
        {"weights": "slang.array(inputs.weights, {strides = {16}})"},
        {"weights": "slang.array(slang.array(inputs.weights), nil, 0)"},
        {"rows": "slang.array({0, 0, 0, 4, 5}, slang.float, {strides = {0}})"},
        {"by_rows": "slang.float3x3({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, {strides = {16, 4}})"},
        {"by_columns": "slang.float3x3(inputs.turn, {offset = 128, strides = {4, 16}})"},
        {"by_columns": "slang.array(inputs.turn, slang.float)"},
    ],
)
def test_arrays_matrices_and_arrays_of_structs(folder, device, values):
    assert run_node(nested(folder, values), device)["Out"].tolist() == NESTED_RESULT


def test_short_and_empty_arrays_leave_zeros(folder, device):
    values = {"weights": "inputs.none", "rows": "slang.array({{1, 1, 1}, {2, 2, 2}}, slang.float3)"}
    assert run_node(nested(folder, values), device)["Out"].tolist()[:4] == [0, 0, 0, 2]


def test_an_array_follows_edits_and_environments(folder, device):
    values = {"rows": "slang.full({2}, inputs.scale, slang.float4)"}
    with heddle.Node(nested(folder, values), device, envs=2, strict=True) as node:
        assert node.run()["Out"][0, :3].tolist() == [1, 3, 1]
        assert node.run({"weights": [4.0], "scale": 2})["Out"][1, :3].tolist() == [4, 0, 2]
        assert node.run({"scale": np.float32([5, 6])})["Out"][:, 1:3].tolist() == [[3, 5], [3, 6]]


@pytest.mark.parametrize(
    ("layout", "is_wrong"),
    [
        ("{offset = 128, order = slang.column_major, stride = 16}", False),
        ("{order = slang.column_major}", False),
        ("{stride = 16}", False),
        ("{order = slang.row_major, stride = 16}", True),
        ("{stride = 12}", True),
    ],
)
def test_the_older_layout_warns(folder, device, layout, is_wrong):
    values = {"by_columns": f"slang.float3x3(inputs.turn, {layout})"}
    got, warnings = run_with_warnings(nested(folder, values), device)
    assert got["Out"].tolist() == NESTED_RESULT
    assert "order and stride are deprecated" in warnings[0]
    assert ["{offset = 128, strides = {4, 16}}" in line for line in warnings[1:]] == [
        True
    ] * is_wrong


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"weights": "slang.zeros({4}, slang.float)"}, "has 4 numbers, .* room for 3"),
        ({"power": "slang.array({8, 9}, slang.float)"}, r"array of structs, .*dtype, 188\)"),
        ({"by_rows": "slang.float(1)"}, "is float3x3; give 9 numbers for each matrix"),
        ({"by_rows": "slang.float2x2(1, 2, 3, 4)"}, "its field 'by_rows' is float3x3"),
        ({"by_rows": "slang.float4x4(inputs.turn)"}, "was given 9 values; give it 16"),
        ({"by_rows": "slang.float3x3{{1}, {2}, {3}}"}, "row 1 of the matrix has another length"),
    ],
)
def test_arrays_that_do_not_fit(folder, device, values, message):
    with pytest.raises(heddle.Error, match=message):
        run_node(nested(folder, values), device)


@pytest.mark.parametrize("launch", ["bind = {%s, %s}", "slang.bind{%s, %s}"])
def test_loose_uniforms_are_one_block(folder, device, launch):
    source = "uniform float gain; uniform int2 shift; RWStructuredBuffer<float> result;\n"
    entries = (
        "slang.ParameterBlock(slang.float(1.5), slang.int2(2, -4))",
        "slang.RWStructuredBuffer(outputs.Out)",
    )
    body = (
        f"outputs.Out = slang.empty({{2}}, slang.float) return slang.compute{{{launch % entries}}}"
    )
    source += compute("result[id.x] = gain * shift[id.x];")
    path = write_node(folder, source, body, file="loose.slang")
    assert run_node(path, device)["Out"].tolist() == [3, -6]
