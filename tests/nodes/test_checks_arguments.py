"""Arguments that differ from the parameters run if a plain launch would, and are refused if not."""

import numpy as np
import pytest

import heddle
from support.scenes import node_scene

SOURCE = """extern "C" __global__ void kernel(bool flag, short small, int count, unsigned packed,
        float2 pair, cudaTextureObject_t unused, const bool *mask, int *largest, float *out) {
    atomicMax(largest, __float_as_int(pair.y));
    const float all[] = {1.0F * flag, 1.0F * small, 1.0F * count, 1.0F * packed, 1.0F * mask[1]};
    for (int index = 0; index < 5; index++) out[index] = all[index];
}"""
USUAL = [
    "cuda.int(1)",
    "cuda.int(-300)",
    "cuda.uint(7)",
    "cuda.uchar4(1, 2, 0, 0)",
    "cuda.float2(1, 2.5)",
    "cuda.uint64(0)",
    "cuda.array({0, 1}, cuda.uchar)",
    "cuda.array(outputs.Largest)",
    "cuda.array(outputs.Out)",
]


@pytest.fixture
def start(device, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "leeway"  # one folder, so few compilations
    folder.mkdir(exist_ok=True)

    def open_runtime(index, argument):
        arguments = ", ".join([*USUAL[:index], argument, *USUAL[index + 1 :]])
        script = f"""local frame = 0
        function kernel(inputs, outputs)
            frame = frame + 1
            outputs.Largest = cuda.empty({{1}}, cuda.float)
            outputs.Out = cuda.empty({{5}}, cuda.float)
            return cuda.kernel{{block = {{1}}, grid = {{1}}, args = {{{arguments}}}}}
        end"""
        scene = node_scene(folder, SOURCE, script, outputs=["Largest", "Out"])
        return heddle.Runtime(scene, 2, device=device)

    return open_runtime


@pytest.mark.parametrize(
    ("index", "argument", "warning"),
    [
        (0, "cuda.int(1)", None),
        (0, "cuda.uchar(1)", None),
        (2, "cuda.int64(7)", "args[3] is cuda.int64, but the kernel takes 'int count' there"),
        (4, "cuda.float3(1, 2.5, 9)", "gets only that much of it; pass cuda.float2(...)"),
        (9, "cuda.int(0)", "kernel.cu.lua:6: args has 10 entries, but the kernel takes 9"),
    ],
)
def test_what_a_plain_launch_gets_right_runs(start, index, argument, warning):
    with start(index, argument) as sim:
        for _ in range(2):
            sim.step()
            np.testing.assert_array_equal(sim.tensor("Out").numpy(), [[1, -300, 7, 513, 1]] * 2)
            np.testing.assert_array_equal(sim.tensor("Largest").numpy(), [[2.5]] * 2)
        assert [warning in text for text in sim.diagnostics()] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("index", "argument", "message"),
    [
        (0, "cuda.int(2)", r"args\[1\] is cuda.int, but the kernel takes 'bool flag'"),
        (1, "cuda.int(70000)", r"args\[2\] is cuda.int, .* pass cuda.short"),
        (2, "cuda.bool(true)", r"args\[3\] is cuda.bool, .* pass cuda.int"),
        (2, "cuda.float(7)", r"args\[3\] is cuda.float, .* pass cuda.int"),
        (4, "cuda.double2(1, 2)", r"args\[5\] is cuda.double2, .* pass cuda.float2"),
        (4, "cuda.float(1)", r"args\[5\] is cuda.float, .* pass cuda.float2"),
        (6, "cuda.array({0, 1}, cuda.int)", r"args\[7\] .*\(int\).*'const bool \*mask'"),
        (8, "cuda.array(outputs.Out, cuda.int)", r"args\[9\] .* pass a cuda.array of float"),
        (8, "cuda.ones({5}, cuda.double)", r"args\[9\] .*\(double\).*'float \*out'"),
    ],
)
def test_what_it_would_garble_is_refused(start, index, argument, message):
    with pytest.raises(heddle.Error, match=r"/Render/Test/Node: .*kernel.cu.lua:6: " + message):
        start(index, argument)


def test_a_value_that_stops_fitting_fails_its_frame(start):
    with start(1, "cuda.int(frame * 40000)") as sim:
        sim.step()
        with pytest.raises(heddle.Error, match=r"args\[2\] is cuda.int, but .* 'short small'"):
            sim.step()
