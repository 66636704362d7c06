"""Each form of value, array and launch that a script can write, as the bytes that a kernel gets."""

import logging

import numpy as np
import pytest

import heddle
from support.probe import NODE, open_probe, probe_scene, step

ROOM = 136  # bytes; more than any case, so that no count is compiled in
BYTES = """
extern "C" __global__ void kernel(const void *data, int count, unsigned char *out) {
    for (int i = 0; i < count; i++) out[i] = ((const unsigned char *)data)[i];
}"""


def launch(output, arguments, geometry="block = {1}, grid = {1}", before=""):
    return f"""function kernel(inputs, outputs, params)
        {before}
        outputs.Out = {output}
        return cuda.kernel{{args = {{{arguments}, cuda.array(outputs.Out)}}, {geometry}}}
    end"""


def run(folder, device, source, script, inputs="", strict=True):
    """Out of the last environment, in the second frame."""
    scene = probe_scene(folder, script, inputs, source=source)
    with heddle.Runtime(scene, 3, device=device, strict=strict) as sim:
        sim.step()
        sim.step()
        return sim.tensor("Out").numpy()[-1]


def check_bytes(folder, device, array, expected, inputs="", before="", strict=True):
    output = f"cuda.zeros({{{ROOM}}}, cuda.uchar)"
    script = launch(output, f"{array}, cuda.int({expected.nbytes})", before=before)
    seen = run(folder, device, BYTES, script, inputs, strict)
    assert seen[: expected.nbytes].tobytes() == expected.tobytes()


def rows(size):
    return str(tuple(map(tuple, np.arange(size * size).reshape(size, size).tolist())))


@pytest.mark.parametrize(
    ("declaration", "dtype", "numbers", "kind"),
    [
        ("half3 inputs:x = (1, 2, 0.1)", "", [1, 2, 0.1], "f2"),
        ("int4 inputs:x = (1, -2, 3, 4)", "", [1, -2, 3, 4], "i4"),
        ("point3d inputs:x = (1, 2, 0.1)", "", [1, 2, 0.1], "f8"),
        ("quatd inputs:x = (4, 1, 2, 3)", "", [1, 2, 3, 4], "f8"),
        (f"matrix3d inputs:x = {rows(3)}", "", range(9), "f8"),
        (f"matrix4d inputs:x = {rows(4)}", "", range(16), "f8"),
        (f"matrix2d[] inputs:x = [{rows(2)}, {rows(2)}]", "", [*range(4)] * 2, "f8"),
        ("uint64[] inputs:x = [18446744073709551615, 1]", "", [2**64 - 1, 1], "u8"),
        ("bool[] inputs:x = [true, false, true]", "", [1, 0, 1], "u1"),
        ('token inputs:x = "ab"', "", [97, 98, 0], "u1"),
        ("float[] inputs:x = [1, 2, 3, 4]", "float2", [1, 2, 3, 4], "f4"),
        ("uchar[] inputs:x = [0, 0, 128, 63]", "float", [1], "f4"),
        ("double[] inputs:x = [0.1, -2.9]", "float", [0.1, -2.9], "f4"),
        ("double[] inputs:x = [0.1, -2.9]", "int", [0, -2], "i4"),
    ],
)
def test_an_input_by_pointer(device, tmp_path, declaration, dtype, numbers, kind):
    array = f"cuda.array(inputs.x, cuda.{dtype})" if dtype else "cuda.array(inputs.x)"
    check_bytes(tmp_path, device, array, np.array(numbers, kind), declaration)


@pytest.mark.parametrize(
    ("array", "numbers", "kind"),
    [
        ("cuda.array({{1, 2, 3}, {4, 5, 0.1}}, cuda.half3)", [1, 2, 3, 4, 5, 0.1], "f2"),
        ("cuda.array({1.9, -1.9}, cuda.int)", [1, -1], "i4"),
        ("cuda.zeros({2}, cuda.float2)", [0] * 4, "f4"),
        ("cuda.ones({2, 2}, cuda.half3)", [1] * 12, "f2"),
        ("cuda.full({2}, 0x7EDCBA9876543211, cuda.int64)", [0x7EDCBA9876543211] * 2, "i8"),
    ],
)
def test_an_array_of_the_scripts_own(device, tmp_path, array, numbers, kind):
    check_bytes(tmp_path, device, array, np.array(numbers, kind))


def test_integers_wrap_into_unsigned_types(device, tmp_path, caplog):
    array = "cuda.array({-1, 257}, cuda.uchar)"
    check_bytes(tmp_path, device, array, np.array([255, 1], "u1"), strict=False)
    assert len(caplog.messages) == 1 and "wraps" in caplog.text


@pytest.mark.parametrize(
    ("edit", "numbers"),
    [("list[1], list[2], list[4] = 7, true, 9", [7, 1, 3]), ("list[3] = nil", [1, 2, 0])],
)
def test_edits_reach_the_kernel_at_the_inputs_length(device, tmp_path, edit, numbers):
    before = f"local list = inputs.x.value\n{edit}\nassert(inputs.x.sourceShape[1] == 3)"
    inputs = "float[] inputs:x = [1, 2, 3]"
    check_bytes(tmp_path, device, "cuda.array(inputs.x)", np.array(numbers, "f4"), inputs, before)


def test_the_third_parameter_holds_the_values(device, tmp_path):
    inputs = "int2 params:x = (5, 6)"
    check_bytes(tmp_path, device, "cuda.array(params.x)", np.array([5, 6], "i4"), inputs)


def test_a_files_bytes_suit_any_pointer(device, tmp_path):
    source = (
        'extern "C" __global__ void kernel(const float *table, float *out) { *out = table[1]; }'
    )
    np.array([1, 2.5], "f4").tofile(tmp_path / "table.bin")
    script = launch("cuda.empty({1}, cuda.float)", "cuda.array(inputs.table, cuda.uchar)")
    assert run(tmp_path, device, source, script, "asset inputs:table = @table.bin@") == [2.5]


def test_every_dtype_goes_by_value(device, tmp_path):
    """Each from an input of its type where USD has one, and each lane with a number of its own."""
    lanes = {"half": "f2", "float": "f4", "int": "i4", "uint": "u4", "double": "f8"}
    kinds = [(lane, count, lanes[lane]) for lane in lanes for count in (1, 2, 3, 4)]
    kinds += [("bool", 1, "?"), ("uchar", 1, "u1"), ("uchar", 4, "u1")]
    kinds += [("int64", 1, "i8"), ("uint64", 1, "u8")]
    spelt = {"uint": "unsigned", "uchar": "unsigned char", "int64": "long long"}
    spelt |= {"uint64": "unsigned long long", "half3": "halves<3>", "half4": "halves<4>"}
    parameters, arguments, inputs, expected = [], [], [], b""
    for place, (lane, count, kind) in enumerate(kinds):
        name = lane + str(count).strip("1")
        numbers = [1 if lane == "bool" else 4 * place + each + 1 for each in range(count)]
        numbers[0] += 2**60 if lane.endswith("64") else 0
        text = ", ".join(map(str, numbers))
        parameters.append(f"{spelt.get(name, name)} v{place}")
        if count == 1 or not lane.startswith("u"):
            inputs.append(f"{name} inputs:v{place} = " + (f"({text})" if count > 1 else text))
            text = f"inputs.v{place}"
        arguments.append(f"cuda.{name}({text})")
        expected += np.array(numbers, kind).tobytes()
    source = f"""#include <cuda_fp16.h>
    template <int count> struct halves {{ half lanes[count]; }};
    template <class T> __device__ void put(unsigned char *&out, const T &value) {{
        memcpy(out, &value, sizeof value);
        out += sizeof value;
    }}
    extern "C" __global__ void kernel({", ".join(parameters)}, unsigned char *out) {{
        {"".join(f"put(out, v{place});" for place in range(len(kinds)))}
    }}"""
    script = launch(f"cuda.empty({{{len(expected)}}}, cuda.uchar)", ", ".join(arguments))
    assert run(tmp_path, device, source, script, "\n".join(inputs)).tobytes() == expected


GEOMETRY = """
extern "C" __global__ void kernel(int unused, unsigned *out) {
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0) {
        out[0] = blockDim.x, out[1] = blockDim.y, out[2] = blockDim.z;
        out[3] = gridDim.x, out[4] = gridDim.y, out[5] = gridDim.z;
    }
}"""


@pytest.mark.parametrize(
    ("shape", "geometry", "inputs", "expected"),
    [
        ("600", "", "", [256, 1, 1, 3, 1, 1]),
        ("17, 33", "maxThreadsPerBlock = 256", "", [16, 16, 1, 3, 2, 1]),
        ("17, 33, 5", "", "", [16, 16, 1, 3, 2, 5]),
        ("17, 33, 1, 1, 1, 1, 1, 2", "grid = {4.0}", "", [16, 16, 1, 4, 1, 1]),
        ("17, 33", "", "int inputs:blockDimY = 8", [1, 8, 1, 33, 3, 1]),
        ("17, 33", "block = {16, 16}", "int inputs:blockDimY = 8", [16, 16, 1, 3, 2, 1]),
    ],
)
def test_geometry(device, tmp_path, shape, geometry, inputs, expected):
    script = launch(f"cuda.zeros({{{shape}}}, cuda.uint)", "cuda.int(0)", geometry)
    assert run(tmp_path, device, GEOMETRY, script, inputs).ravel()[:6].tolist() == expected


def test_static_runs_again_only_for_a_new_key(device, tmp_path):
    before = """local scaled = cuda.static(function(gain)
        runs = (runs or 0) + 1
        return {gain * 2}
    end, inputs.gain.value)"""
    with open_probe(tmp_path, device, "scaled, runs", "int inputs:gain = 1", 2, before) as sim:
        for gain, runs in [(1, 1), (1, 1), (3, 2), (3, 2), (1, 3)]:
            sim.set(f"{NODE}.inputs:gain", gain)
            assert step(sim) == [2 * gain, runs]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("while true do end", "instructions"),
        ("local text = ('x'):rep(11 << 20)", "memory"),
        ("for _ = 1, 70 do print(('x'):rep(1000)) end", "logged more"),
        ("cuda.static(function() while true do end end)", "instructions"),
        ("cuda.int(1 << 31)", "does not fit"),
        ("pcall(print)", "pcall"),
    ],
)
def test_a_stopped_script_publishes_nothing_until_a_value_mends_it(
    device, tmp_path, fault, message
):
    before = f"if inputs.x.value == 2 then {fault} end"
    with open_probe(tmp_path, device, "inputs.x.value", "int inputs:x = 1", 2, before) as sim:
        assert step(sim) == [1]
        sim.set(f"{NODE}.inputs:x", 2)
        for _ in range(2):
            with pytest.raises(heddle.Error, match=f"^{NODE}: .*{message}"):
                sim.step()
            assert sim.tensor("Out").numpy()[:, :2].tolist() == [[1, 1]] * 2
        sim.set(f"{NODE}.inputs:x", 3)
        assert step(sim) == [3]


def test_each_kind_of_log_line_has_its_level(device, tmp_path, caplog):
    before = """-- No io.open, os.time, require or load here.
        print("a", 1) info("b") warning(tostring(outputs.Out or cuda.empty({1}, cuda.int)))"""
    with (
        caplog.at_level(logging.DEBUG, "heddle"),
        open_probe(tmp_path, device, "assert(1)", before=before, strict=False) as sim,
    ):
        assert step(sim) == [1]
    lines = [(level, text) for _, level, text in caplog.record_tuples]
    for level, text in [(logging.DEBUG, "a 1"), (logging.INFO, "b")]:
        assert (level, f"{NODE}: {text}") in lines
    assert (logging.WARNING, f"{NODE}: SpgArgWrapper") in lines
