"""Outputs that are partly written or overrun, and inputs that are written, are warned of."""

import ctypes
import re

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, node_scene, random_colors

WIDTH, HEIGHT = 40, 24

# One kernel, so that the cases with one block and one image size share a compilation.
SOURCE = """
extern "C" __global__ void kernel(float mode, int width, int height, uchar4 *in, float *out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const bool inside = x < width && y < height;
    if (mode == 0 && inside) out[y * width + x] = 0;
    if (mode == 1)
        for (int row = y; row < height; row += gridDim.y * blockDim.y)
            for (int column = x; column < width; column += gridDim.x * blockDim.x)
                out[row * width + column] = __int_as_float(column % 2);
    if (mode == 2 && inside && in[y * width + x].x > 127) out[y * width + x] = 5;
    if (mode == 3 && x < width && y < height + in[0].x) out[y * width + x] = 1;
    if (mode == 4 && inside) out[y * width + x] = in[y * width + x].y += y == 3;
    if (mode == 5 && x + y == 0)
        for (int index = 0; index < 7; index++) out[index] = 1;
}
"""


def script(mode, grid="{3, 2}", output="cuda.image(40, 24, cuda.float)", size="40, 24"):
    return f"""local frame = 0
    function kernel(inputs, outputs)
        frame = frame + 1
        local width, height = {size}
        outputs.Out = {output}
        return cuda.kernel{{block = {{16, 16}}, grid = {grid}, args = {{cuda.float({mode}),
            cuda.int(width), cuda.int(height), cuda.array(inputs.LdrColor),
            cuda.array(outputs.Out)}}}}
    end"""


@pytest.fixture
def start(device, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "checked-outputs"
    folder.mkdir(exist_ok=True)

    def open_runtime(launch, source=SOURCE, extra="", envs=3, outputs=("Out",), **settings):
        scene = node_scene(
            folder, source, launch, outputs=outputs, size=(WIDTH, HEIGHT), extra=extra
        )
        return heddle.Runtime(scene, envs, device=device, **settings)

    return open_runtime


def warnings_of(sim, steps=1):
    with sim:
        for _ in range(steps):
            sim.step()
            sim.sync()
        return sim.diagnostics()


BUFFER = "cuda.empty({24, 40}, cuda.float)"


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        (
            script(0, "{2, 1}"),
            r"/Render/Test/Node: .*kernel.cu.lua:6: the output Out \(40 x 24 pixels\) has 448 left "
            r"unwritten, from x = 32 on and from y = 16 on. The launch spans 32 x 16 threads; "
            r"make the grid \{3, 2\}. .*heddle:sparseOutputs = \[\"Out\"\]",
        ),
        (script(0, "{2, 3}"), r"has 192 left .* x = 32 to 39, y = 0 to 23.* look swapped"),
        (script(0, "{2, 3}", BUFFER), r"Out \(960 elements\) has 192 left .* element 32 to 959"),
        (script(5), r"has 953 left .* that is enough, so check the kernel's bounds"),
        (script(4), r"kernel.cu writes to its input LdrColor, within x = 0 to 39, y = 3 to 3"),
    ],
    ids=["small", "swapped", "buffer", "bounds", "input"],
)
def test_a_mistake_is_warned_of_after_the_first_step(start, launch, message):
    (warning,) = warnings_of(start(launch))
    assert re.search(message, warning), warning


def test_an_overrun_into_the_next_environment_is_warned_of(start):
    colors = np.zeros((3, HEIGHT, WIDTH, 4), np.uint8)
    colors[0, 0, 0, 0] = 1  # a row too many, in the first environment alone
    sim = start(script(3))
    sim.feed(COLOR, colors)
    (warning,) = warnings_of(sim)
    assert "kernel.cu writes past the end of the output Out (40 x 24 pixels)" in warning


@pytest.mark.parametrize(
    "launch",
    [script(0), script(1, "{2, 1}"), script(5, output=BUFFER), script(0, output=BUFFER)],
    ids=["zeros", "strided-with-both-fills", "partly-used-buffer", "buffer"],
)
def test_a_correct_launch_is_quiet(start, launch):
    assert warnings_of(start(launch, strict=True), steps=2) == []


def test_a_strict_runtime_fails_at_the_first_read(start):
    with start(script(0, "{2, 1}"), strict=True) as sim:
        sim.step()
        with pytest.raises(heddle.Error, match="448 left unwritten"):
            sim.tensor("Out").numpy()


def test_a_grid_that_shrinks_later_is_found(start):
    launch = script(0, "{frame < 3 and 3 or 2, 2}")
    assert warnings_of(start(launch), steps=2) == []
    assert "has 192 left unwritten" in warnings_of(start(launch), steps=3)[0]


def test_a_sparse_output_is_quiet_and_zeroed(start):
    extra = 'uniform token[] heddle:sparseOutputs = ["Out"]'
    with start(script(2), extra=extra, strict=True) as sim:
        for seed in range(2):
            colors = random_colors(3, HEIGHT, WIDTH, seed)
            sim.feed(COLOR, colors)
            sim.step()
            np.testing.assert_array_equal(sim.tensor("Out").numpy(), 5 * (colors[..., :1] > 127))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ('token[] heddle:sparseOutputs = ["Oot"]', "names 'Oot', which is not an output.*: Out"),
        ("bool heddle:sparseOutputs = true", r"declare it as a token\[\]"),
    ],
)
def test_a_wrong_list_of_sparse_outputs_is_refused(start, extra, message):
    with pytest.raises(heddle.Error, match=r"scene.usda:\d+: /Render/Test/Node: .*" + message):
        start(script(0), extra=extra)


def test_the_rehearsal_changes_no_result(start):
    colors = random_colors(3, HEIGHT, WIDTH)
    with start(script(4)) as sim:
        sim.feed(COLOR, colors)
        sim.step()
        colors[:, 3, :, 1] += 1  # once
        np.testing.assert_array_equal(sim.tensor("Out").numpy(), colors[..., 1:2])


def test_the_scratch_memory_is_given_back(start):
    with start(script(0)) as sim:
        before = sim.memory_bytes
        sim.step()
        sim.sync()
        assert sim.memory_bytes == before


def test_an_output_that_is_not_passed_is_warned_of(start):
    launch = script(6).replace("cuda.array(outputs.Out)", "cuda.uint64(0)")
    (warning,) = warnings_of(start(launch))
    assert "kernel.cu.lua:6: the output Out is not in args, so nothing writes it" in warning


def test_a_kernel_that_prints_runs_once_and_has_its_grid_judged(start, capfd):
    source = """
    extern "C" __global__ void kernel(float, int width, int height, uchar4 *in, float *out) {
        const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
        if (x + y == 0) printf("hello\\n");
        if (x < width && y < height) out[y * width + x] = 1;
    }"""
    (warning,) = warnings_of(start(script(0, "{1, 1}"), source, envs=1))
    assert "Out (40 x 24 pixels) is left partly unwritten" in warning
    assert "spans 16 x 16 threads; make the grid {3, 2}" in warning
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out.count("hello") == 1


def test_memory_at_a_raw_address_is_written_once(start):
    source = """extern "C" __global__ void kernel(unsigned long long address, float *out) {
        *out = *reinterpret_cast<float *>(address) += 1;
    }"""
    launch = """function kernel(inputs, outputs)
        outputs.Out = cuda.empty({1}, cuda.float)
        return cuda.kernel{block = {1}, args = {cuda.uint64(ADDRESS), cuda.array(outputs.Out)}}
    end"""
    with start(script(0)) as holder:
        total = holder.buffer("total", shape=(1,), dtype="float32")
        with start(launch.replace("ADDRESS", str(total.address)), source, envs=1) as sim:
            sim.step()
            assert sim.tensor("Out").numpy().tolist() == [[1]]


def test_compaction_with_a_count_is_quiet(start):
    source = """extern "C" __global__ void kernel(const uchar4 *in, int *out) {
        if (in[threadIdx.x].x > 127) out[1 + atomicAdd(out, 1)] = threadIdx.x;
    }"""
    launch = """function kernel(inputs, outputs)
        outputs.Out = cuda.empty({128}, cuda.int)
        return cuda.kernel{block = {64}, grid = {1},
                           args = {cuda.array(inputs.LdrColor), cuda.array(outputs.Out)}}
    end"""
    colors = random_colors(3, HEIGHT, WIDTH)
    with start(launch, source, strict=True) as sim:
        sim.feed(COLOR, colors)
        sim.step()
        counts = (colors.reshape(3, -1, 4)[:, :64, 0] > 127).sum(axis=1)
        np.testing.assert_array_equal(sim.tensor("Out").numpy()[:, 0], counts)


def test_state_is_neither_warned_of_nor_advanced_by_the_rehearsal(start):
    source = """extern "C" __global__ void kernel(int *calls, float *trail, float *out) {
        const int frame = *calls;
        if (threadIdx.x == 0) trail[frame] += 1;
        out[threadIdx.x] = frame;
        __syncthreads();
        *calls = frame + 1;
    }"""
    launch = """function kernel(inputs, outputs)
        self.memory.calls = cuda.empty({1}, cuda.int)
        outputs.Trail = cuda.image(4, 4, cuda.float, cuda.stateful)
        outputs.Out = cuda.image(4, 1, cuda.float)
        return cuda.kernel{block = {4}, grid = {1}, args = {
            cuda.array(self.memory.calls), cuda.array(outputs.Trail), cuda.array(outputs.Out)}}
    end"""
    with start(launch, source, outputs=["Trail", "Out"], strict=True) as sim:
        for _ in range(3):
            sim.step()
        assert sim.tensor("Out").numpy().reshape(3, 4).tolist() == [[2] * 4] * 3
        assert sim.tensor("Trail").numpy().reshape(3, 16).tolist() == [[1] * 3 + [0] * 13] * 3


def test_a_device_variable_is_written_once(start):
    source = """__device__ float total;
    extern "C" __global__ void kernel(float *out) { *out = total += 1; }"""
    launch = """function kernel(inputs, outputs)
        outputs.Out = cuda.empty({1}, cuda.float)
        return cuda.kernel{block = {1}, args = {cuda.array(outputs.Out)}}
    end"""
    with start(launch, source, envs=1, strict=True) as sim:
        sim.step()
        assert sim.tensor("Out").numpy().tolist() == [[1]]


def test_a_captured_first_frame_is_not_rehearsed(gpu, tmp_path):
    torch = pytest.importorskip("torch")
    scene = node_scene(tmp_path, SOURCE, script(5), size=(WIDTH, HEIGHT))
    with heddle.Runtime(scene, 3, device=gpu) as sim:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
        graph.replay()
        torch.cuda.synchronize()
        sim.sync()
        assert sim.diagnostics() == [] and sim.tensor("Out").numpy().sum() == 3 * 7
        assert "has 953 left unwritten" in warnings_of(sim)[0]


def test_a_profile_does_not_count_a_rehearsal(start):
    with start(script(0)) as sim:
        assert [time.launches for time in sim.profile() if time.name.endswith("Node")] == [1]


def test_a_table_that_is_only_read_does_not_prevent_a_rehearsal(start):
    source = "__constant__ float table[2] = {1, 2};\n" + SOURCE.replace(
        "out[index] = 1;", "{ const float x_new = table[index % 2]; out[index] = x_new; }"
    )
    assert "has 953 left unwritten" in warnings_of(start(script(5), source))[0]


def test_diagnostics_has_the_warning_of_a_kernel_that_has_finished(tmp_path):
    with heddle.Runtime(node_scene(tmp_path, SOURCE, script(0, "{2, 2}")), device="cpu") as sim:
        sim.step()
        (warning,) = sim.diagnostics()
    assert "/Render/Test/Node" in warning and "unwritten" in warning
