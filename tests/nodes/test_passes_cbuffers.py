"""A shader's constants: HLSL's packing rules, names, and updates."""

import struct

import numpy as np
import pytest

import heddle


def echo(declarations, *values):
    """A shader that writes each of the expressions `values` to g_Out."""
    writes = " ".join(f"g_Out[{index}] = float({value});" for index, value in enumerate(values))
    return f"""{declarations}
    RWStructuredBuffer<float> g_Out;
    [numthreads(1, 1, 1)] void main() {{ {writes} }}"""


def pack(size, *members):
    """Each member is an offset, a format and its numbers. The gaps hold rubbish."""
    data = bytearray(b"\x7f" * size)
    for offset, form, *numbers in members:
        struct.pack_into("<" + form, data, offset, *numbers)
    return data


def cells(name, rows, columns):
    return [f"{name}[{row}][{column}]" for row in range(rows) for column in range(columns)]


VALUES = echo(
    """cbuffer Rules {
        float a; float2 b; float2 c; float3 d; int e; bool f; double g;
        float2x3 h; float i; row_major float2x3 j; uint k; float _pad0;
    };""",
    *["a", "b.x", "b.y", "c.x", "c.y", "d.x", "d.y", "d.z", "e", "f", "g"],
    *[*cells("h", 2, 3), "i", *cells("j", 2, 3), "k"],
)
VALUES_PACKED = pack(
    160,
    (0, "3f", 1, 2, 3),
    (16, "2f", 4, 5),  # at 12 it would straddle two registers
    (32, "3fi", 6, 7, 8, -9),
    (48, "I", 256),  # true
    (56, "d", 11),
    (64, "2f", 12, 15),  # a register for each column
    (80, "2f", 13, 16),
    (96, "3f", 14, 17, 18),
    (112, "3f", 19, 20, 21),  # and for each row
    (128, "3fI", 22, 23, 24, 25),
)
VALUES_NAMED = {
    **{"a": 1, "b": (2, 3), "c": [4, 5], "d": np.arange(6, 9), "e": -9, "f": True, "g": 11},
    **{"h": [[12, 13, 14], [15, 16, 17]], "i": 18, "j": np.arange(19.0, 25).reshape(2, 3), "k": 25},
}
VALUES_SEEN = [*range(1, 9), -9, 1, *range(11, 26)]

ARRAYS = echo(
    """struct Light { float3 color; float weights[2]; };
    struct Range { float low; int high; };
    cbuffer Arrays {
        float first; float scales[3]; float2 tail; Light lights[2]; float after;
        Range range; bool flags[2]; float2x2 turns[2];
    };""",
    *["first", "scales[0]", "scales[1]", "scales[2]", "tail.x", "tail.y"],
    *[
        f"lights[{light}].{member}"
        for light in range(2)
        for member in ("color.x", "color.y", "color.z", "weights[0]", "weights[1]")
    ],
    *["after", "range.low", "range.high", "flags[0]", "flags[1]"],
    *[*cells("turns[0]", 2, 2), *cells("turns[1]", 2, 2)],
)
ARRAYS_PACKED = pack(
    264,
    *[(0, "f", 1), (16, "f", 2), (32, "f", 3)],  # each element starts a register
    (48, "3f", 4, 5, 6),  # but the last is not padded
    *[(64, "3f", 7, 8, 9), (80, "f", 10), (96, "f", 11)],
    *[(112, "3f", 12, 13, 14), (128, "f", 15), (144, "2f", 16, 17)],
    (160, "fi", 18, 19),  # a struct starts a register
    *[(176, "I", 0), (192, "I", 2)],
    *[(208, "2f", 22, 24), (224, "2f", 23, 25), (240, "2f", 26, 28), (256, "2f", 27, 29)],
)
ARRAYS_NAMED = {
    **{"first": 1, "scales": [2, 3, 4], "tail": [5, 6], "after": 17, "flags": [False, True]},
    "lights": [
        {"color": [7, 8, 9], "weights": [10, 11]},
        {"color": [12, 13, 14], "weights": [15, 16]},
    ],
    "range": {"low": 18},
    "range.high": 19,
    "turns": np.arange(22, 30).reshape(2, 2, 2),
}
ARRAYS_SEEN = [*range(1, 20), 0, 1, *range(22, 30)]

PLACED = echo(
    """cbuffer Placed {
        float2 late : packoffset(c2.z); float early : packoffset(c0.y);
        int2 middle : packoffset(c1);
    };""",
    *["early", "middle.x", "middle.y", "late.x", "late.y"],
)
SEVERAL = echo(
    """struct Pair { float x; float y; };
    cbuffer First { float gain; float shift; };
    ConstantBuffer<Pair> pair;
    ConstantBuffer<Pair> twin;
    cbuffer Idle { float idle; };
    uniform float loose;
    ConstantBuffer<float2> bare;""",
    *["gain", "shift", "pair.x", "pair.y", "twin.x", "twin.y", "loose", "bare.x", "bare.y"],
)
SEVERAL_NAMED = {
    **{"First": struct.pack("<2f", 1, 2), "pair": {"x": 3, "y": 4}},
    **{"twin.x": 5, "twin.y": 6, "loose": 7, "bare": (8, 9)},
}
LARGEST = """
cbuffer Table { uint4 table[4096]; };
RWStructuredBuffer<uint4> g_Out;
[numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) { g_Out[id] += table[id]; }
"""


def start(sim, source, constants, count=32):
    bindings = {"g_Out": sim.buffer("out", count)}
    return sim.add_pass(source, language="hlsl", bindings=bindings, constants=constants)


def result(sim, task):
    task.run()
    return sim.tensor("out").numpy().tolist()


CASES = {
    "values as bytes": (VALUES, bytes(VALUES_PACKED), VALUES_SEEN),
    "values without the padding": (VALUES, VALUES_PACKED[:144], VALUES_SEEN),
    "values as a list of bytes": (VALUES, list(VALUES_PACKED), VALUES_SEEN),
    "values as an array": (VALUES, np.frombuffer(VALUES_PACKED, np.uint32), VALUES_SEEN),
    "values by name": (VALUES, VALUES_NAMED, VALUES_SEEN),
    "values by block and name": (VALUES, {"Rules": VALUES_NAMED}, VALUES_SEEN),
    "arrays as bytes": (ARRAYS, ARRAYS_PACKED, ARRAYS_SEEN),
    "arrays by name": (ARRAYS, ARRAYS_NAMED, ARRAYS_SEEN),
    "packoffset": (PLACED, pack(48, (4, "f", 1), (16, "2i", 2, 3), (40, "2f", 4, 5)), range(1, 6)),
    "several blocks": (SEVERAL, SEVERAL_NAMED, range(1, 10)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_shader_sees_its_constants(sim, case):
    source, constants, seen = CASES[case]
    assert result(sim, start(sim, source, constants, len(seen))) == list(seen)


def test_short_bytes_zero_the_tail_and_a_dict_keeps_the_rest(sim):
    task = start(sim, VALUES, VALUES_PACKED, 25)
    task.set_constants({"h[1]": [0, -1, -2], "j[0][2]": -3, "f": False})
    changed = {9: 0, 14: 0, 15: -1, 16: -2, 20: -3}
    assert result(sim, task) == [changed.get(place, old) for place, old in enumerate(VALUES_SEEN)]
    task.set_constants(VALUES_PACKED[:8])
    assert result(sim, task) == [1, 2] + [0] * 23


def test_a_part_of_an_array_changes_alone(sim):
    task = start(sim, ARRAYS, ARRAYS_PACKED, 29)
    task.set_constants({"lights[1].weights[0]": -1, "Arrays.scales[2]": -2})
    task.set_constants({"lights.color": [[-3, -4, -5], [-6, -7, -8]]})
    changed = {14: -1, 3: -2, 6: -3, 7: -4, 8: -5, 11: -6, 12: -7, 13: -8}
    assert result(sim, task) == [changed.get(place, old) for place, old in enumerate(ARRAYS_SEEN)]


@pytest.mark.parametrize(
    ("case", "update", "message"),
    [
        ("values by name", bytes(161), "have 161 bytes, but there is room for 160 in Rules"),
        ("values by name", b"", "have no bytes"),
        ("values by name", [1.0, 2.0, 3.0, 4.0], "give a dict by name, or packed bytes"),
        ("values by name", [1, 2, 3], "give a dict by name, or packed bytes"),
        ("values by name", {"a": 0, "z": 1}, "'z' is not .* may name: a, b, c"),
        ("values by name", {"g_Out": 1}, "belongs in bindings"),
        ("values by name", {"a": 0, "k": -1}, "-1 does not fit 'k'"),
        ("values by name", {"e": 0.5}, "0.5 does not fit 'e'"),
        ("values by name", {"d": [1, 2]}, r"given 2 number\(s\); give it 3"),
        ("values by name", {"h": np.zeros((3, 2))}, r"rows of 2 numbers; give it as \[2\]\[3\]"),
        ("values by name", {"Rules": [1, 2]}, "'Rules' is a cbuffer, but was given numbers"),
        ("arrays by name", {"scales[3]": 0}, "beyond its array, which has 3"),
        ("arrays by name", {"scales[-1]": 0}, "is not a constant's name"),
        ("arrays by name", {"first[0]": 0}, "has 1 subscript"),
        ("arrays by name", {"lights.weights[1]": [0, 0]}, "give each array one, or none"),
        ("arrays by name", {"range": {"low": 0}, "range.low": 0}, "'range.low' is given twice"),
        ("several blocks", bytes(8), "several cbuffers; .* First, pair, twin"),
        ("several blocks", {"x": 0}, "several blocks have a 'x'; name one of: pair.x, twin.x"),
    ],
)
def test_a_wrong_update_is_refused_and_changes_nothing(sim, case, update, message):
    source, constants, seen = CASES[case]
    task = start(sim, source, constants, len(seen))
    with pytest.raises(heddle.Error, match=message):
        task.set_constants(update)
    assert result(sim, task) == list(seen)


@pytest.mark.parametrize(
    ("source", "constants", "message"),
    [
        (PLACED, None, "add to constants: late, early, middle$"),
        (PLACED, b"", "add to constants: late, early, middle$"),
        (PLACED, {"early": 1}, "add to constants: late, middle$"),
        (PLACED, bytes(64), "have 64 bytes, but there is room for 48 in Placed"),
        (echo("", "1"), bytes(16), "the shader has no cbuffer"),
    ],
    ids=["none", "empty", "some", "oversize", "no cbuffer"],
)
def test_missing_or_surplus_constants_are_refused(sim, source, constants, message):
    with pytest.raises(heddle.Error, match=message):
        start(sim, source, constants)


def test_an_update_needs_a_cbuffer(sim):
    with pytest.raises(heddle.Error, match=r"main in <source>: .* the shader has no cbuffer"):
        start(sim, echo("", "1"), None).set_constants(bytes(16))


def accumulate(sim, table):
    out = sim.buffer("out", (4096, 4), "uint32")
    return sim.add_pass(
        LARGEST,
        language="hlsl",
        bindings={"g_Out": out},
        constants=table,
        over=out,
        stage="after_physics",
    )


def test_each_launch_sees_the_largest_block_as_it_was_when_queued(sim):
    tables = np.random.default_rng(0).integers(0, 1000, (4, 4096, 4), np.uint32)
    tables[1] = tables[0]
    tables[1, 2000] = 5
    task = accumulate(sim, tables[0])
    sim.step()
    task.set_constants({"table[2000]": [5, 5, 5, 5]})
    sim.step()
    task.set_constants({"table": tables[2]})
    task.run()
    task.set_constants(tables[3])
    sim.step()
    sim.step()
    assert (sim.tensor("out").numpy() == tables.sum(0) + tables[3]).all()


def test_a_captured_graph_keeps_its_block_and_later_steps_their_own(camera_scene, gpu):
    torch = pytest.importorskip("torch")
    with heddle.Runtime(camera_scene, device=gpu) as sim:
        task = accumulate(sim, np.ones((4096, 4), np.uint32))
        sim.step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
        task.set_constants(np.full((4096, 4), 100, np.uint32))
        for _ in range(2):
            sim.step()
            graph.replay()
        assert (sim.tensor("out").numpy() == 203).all()


def test_a_block_is_readable_under_check_bounds(camera_scene):
    with heddle.Runtime(camera_scene, device="cpu", check_bounds=True, strict=True) as sim:
        task = start(sim, ARRAYS, ARRAYS_NAMED, 29)
        task.set_constants({"first": -1})
        assert result(sim, task) == [-1, *ARRAYS_SEEN[1:]]
