"""Passes: their sources, grids, stages and lifetimes."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, DISTANCE, node_scene

SCALE = """
__global__ void main(const float *in, float *out, float gain, int heddle_count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < heddle_count) out[index] = gain * in[index];
}
"""
APPEND = "__global__ void append(int *log, int digit) { *log = *log * 10 + digit; }"
SHAPE = """
extern "C" __global__ void %s shape(unsigned *out) {
    atomicAdd(out, 1);
    atomicMax(out + 1, blockDim.x * 10000 + blockDim.y * 100 + blockDim.z);
    atomicMax(out + 2, blockIdx.x * 10000 + blockIdx.y * 100 + blockIdx.z);
}
"""


def append(sim, digit, stage=None):
    return sim.add_pass(
        APPEND, bindings={"log": "log"}, constants={"digit": digit}, threads=1, stage=stage
    )


def test_a_pass_by_hand_covers_a_tensor_and_follows_its_constants(sim):
    values = np.random.default_rng(0).normal(size=(3, 100)).astype(np.float32)
    source, out = sim.buffer("in", 100, per_env=True), sim.buffer("task.out", (301,))
    source.write(values)
    task = sim.add_pass(
        source=SCALE,
        language="cuda",
        entry="main",
        bindings={"in": source, "out": "task.out"},
        constants={"gain": 2},
        over=source,
    )
    sim.step()
    assert not out.numpy().any()
    task.run()
    assert out.numpy().tolist() == [*(2 * values.ravel()), 0]
    task.set_constants(np.float32(-0.5).tobytes())
    task.run()
    assert out.numpy().tolist() == [*(-0.5 * values.ravel()), 0]


def test_passes_run_by_stage_and_then_in_the_order_added(sim):
    log = sim.buffer("log", dtype="int32")
    stages = {5: "after_sensors", 3: "after_physics", 1: "before_physics", 4: "after_physics"}
    tasks = {digit: append(sim, digit, stage) for digit, stage in stages.items()}
    append(sim, 2, "before_physics")
    sim.step()
    assert log.numpy() == 12345
    tasks[3].close()
    tasks[5].set_constants({"digit": 9})
    log.write(np.zeros((), np.int32))
    sim.step()
    tasks[1].run()
    assert log.numpy() == 12491


def test_a_pass_after_sensors_sees_this_frame_even_if_no_product_is_asked_for(sim):
    source = """__global__ void red(const uchar4 *pixels, float *out, size_t heddle_count) {
        size_t pixel = blockIdx.x * blockDim.x + threadIdx.x;
        if (pixel < heddle_count) out[pixel] = pixels[pixel].x;
    }"""
    out = sim.buffer("red", (4, 8), per_env=True)
    sim.add_pass(source, bindings={"pixels": COLOR, "out": out}, over=COLOR, stage="after_sensors")
    sim.step(products=[])
    assert out.numpy().any()
    assert (out.numpy() == sim.tensor(COLOR).numpy()[..., 0]).all()


@pytest.mark.parametrize(
    ("attribute", "launch", "expected"),
    [
        ("", {}, [128, 1280101, 0]),
        ("", {"groups": (2, 3, 4), "threads": (5, 2, 3)}, [720, 50203, 10203]),
        ("__launch_bounds__(2 * WARP, 1)", {"groups": 2}, [128, 640101, 10000]),
        ("", {"over": COLOR, "threads": 20}, [100, 200101, 40000]),  # 96 pixels
    ],
)
def test_the_grid_is_exactly_the_one_asked_for(sim, attribute, launch, expected):
    out = sim.buffer("out", 3, "uint32")
    source = "#define WARP 32\n#define UNUSED __launch_bounds__(7)\n" + SHAPE % attribute
    sim.add_pass(source, bindings={"out": out}, **launch).run()
    assert out.numpy().tolist() == expected


def test_shared_memory_barriers_warps_and_device_variables_work(sim):
    source = """
    __device__ int runs;
    __global__ void other(int *out) {}
    __global__ void total(const int *in, int *out) {
        extern __shared__ int sums[];
        int sum = in[threadIdx.x];
        for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
        if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
        __syncthreads();
        if (threadIdx.x == 0) *out = (sums[0] + sums[1]) * ++runs;
    }"""
    sim.buffer("in", 64, "int32").write(np.arange(64, dtype=np.int32))
    out = sim.buffer("out", 1, "int32")
    launch = {"entry": "total", "bindings": {"in": "in", "out": out}, "threads": 64}
    with pytest.raises(heddle.Error, match="give its size as shared_bytes"):
        sim.add_pass(source, **launch)
    task = sim.add_pass(source, shared_bytes=8, **launch)
    task.run()
    task.run()
    assert out.numpy() == 2 * sum(range(64))


def test_includes_come_from_beside_the_file_and_then_from_include_dirs(sim, tmp_path):
    files = {
        "own/task.cu": '#include "a.h"\n#include <b.h>\n__global__ void f(int *o) { *o = A + B; }',
        "own/a.h": "#define A 1",
        "first/a.h": "#define A 2",
        "first/b.h": "#define B 10",
        "second/b.h": "#define B 20",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    out = sim.buffer("out", dtype="int32")

    def result(folders, **source):
        include_dirs = [tmp_path / folder for folder in folders]
        sim.add_pass(**source, include_dirs=include_dirs, bindings={"o": out}, threads=1).run()
        return out.numpy()

    assert result(["first", "second"], path=tmp_path / "own/task.cu") == 11
    assert result(["second", "first"], source=files["own/task.cu"]) == 22
    (tmp_path / "second/b.h").write_text("#define B 30")
    assert result(["second", "first"], source=files["own/task.cu"]) == 32


def test_a_compile_error_gives_the_file_and_line_every_time(sim, tmp_path):
    source = "__global__ void main() {\n\n    undeclared = 1;\n}"
    (tmp_path / "bad.cu").write_text(source)
    for given, place in 2 * [
        ({"source": source}, "<source>"),
        ({"path": tmp_path / "bad.cu"}, "bad.cu"),
    ]:
        with pytest.raises(heddle.Error, match=f"{place}:3:.*undeclared") as raised:
            sim.add_pass(**given)
        assert raised.value.status == "compile"
    sim.add_pass("__global__ void main() {}", stage="after_sensors")
    sim.step()


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"language": "metal"}, "argument", "'metal' is not a language"),
        ({"path": "task.cu"}, "argument", "both source and path"),
        ({"source": None}, "argument", "neither source nor path"),
        ({"source": None, "path": "absent.cu"}, "not_found", "absent.cu"),
        ({"source": b"text"}, "argument", "give a string"),
        ({"include_dirs": ["absent"]}, "not_found", "'absent' is not a folder"),
        ({"entry": "f(); //"}, "argument", "not a C identifier"),
        ({"entry": "other"}, "compile", r"no kernel named 'other' \(it has: shape\); set entry"),
        ({"stage": "physics"}, "argument", "use one of .*before_physics"),
        ({"groups": (1, 0)}, "argument", "groups is"),
        ({"groups": (1, 1, 1, 1)}, "argument", "give 1 to 3"),
        ({"groups": (1, 65536)}, "argument", "65536 along y"),
        ({"groups": 1, "over": "out"}, "argument", "keep one"),
        ({"over": "absent"}, "not_found", "over: there is no tensor 'absent'"),
        ({"over": "out", "threads": (2, 2)}, "argument", "along x alone"),
        ({"threads": (16, 8)}, "argument", "at most 64, as the kernel's __launch_bounds__"),
        ({"shared_bytes": 1 << 30}, "argument", "shared_bytes is"),
    ],
)
def test_a_wrong_description_is_refused_and_holds_nothing(sim, changes, status, message):
    out = sim.buffer("out", 3, "uint32")
    given = {"source": SHAPE % "__launch_bounds__(64)", "bindings": {"out": out}}
    with pytest.raises(heddle.Error, match=message) as raised:
        sim.add_pass(**{**given, "stage": "after_sensors", **changes})
    assert raised.value.status == status
    sim.step()
    assert not out.numpy().any()
    out.close()


def test_closed_passes_and_those_of_a_closed_runtime_raise(sim):
    log = sim.buffer("log", dtype="int32")
    with append(sim, 1) as closed:
        pass
    closed.close()
    orphan = append(sim, 2, "after_sensors")
    for call in (closed.run, lambda: closed.set_constants({"digit": 1})):
        with pytest.raises(heddle.Error, match="the pass is closed"):
            call()
    sim.close()
    for call in (orphan.run, lambda: orphan.set_constants({}), log.numpy, lambda: append(sim, 1)):
        with pytest.raises(heddle.Error, match="the runtime is closed"):
            call()
    orphan.close()
    log.close()


def test_a_pass_follows_a_node_output_that_changes_shape(tmp_path, device):
    script = """
    local calls = 0
    function kernel(inputs, outputs)
        calls = calls + 1
        outputs.Out = cuda.empty({4 * calls}, cuda.int)
        return cuda.kernel({args = {cuda.array(outputs.Out)}, block = {4 * calls}, grid = {1}})
    end"""
    node = "__global__ void kernel(int *out) { out[threadIdx.x] = blockDim.x; }"
    source = """__global__ void total(const int *in, int *sum, int heddle_count) {
        int index = blockIdx.x * blockDim.x + threadIdx.x;
        if (index < heddle_count) atomicAdd(sum, in[index]);
    }"""
    with heddle.Runtime(node_scene(tmp_path, node, script, [DISTANCE]), 2, device=device) as sim:
        sums = {
            stage: sim.buffer(stage, dtype="int32") for stage in ("before_physics", "after_sensors")
        }
        for stage, out in sums.items():
            sim.add_pass(
                source, bindings={"in": "Out", "sum": out}, over="Out", threads=4, stage=stage
            )
        for _ in range(3):
            sim.step()
        assert sums["before_physics"].numpy() == 2 * (4**2 + 8**2)  # each sees the frame before
        assert sums["after_sensors"].numpy() == 2 * (4**2 + 8**2 + 12**2)


def test_the_frame_counter_advances_in_a_captured_graph(camera_scene, gpu):
    torch = pytest.importorskip("torch")
    source = "__global__ void note(int *log, int heddle_frame) { *log = *log * 10 + heddle_frame; }"
    with heddle.Runtime(camera_scene, device=gpu) as sim:
        log = sim.buffer("log", dtype="int32")
        sim.add_pass(source, bindings={"log": log}, threads=1, stage="before_physics")
        sim.step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
        graph.replay()
        graph.replay()
        sim.step()
        assert log.numpy() == 1234


def test_a_pass_on_another_stream_is_ordered_with_the_runtime(camera_scene, gpu):
    torch = pytest.importorskip("torch")
    with heddle.Runtime(camera_scene, device=gpu) as sim:
        log = sim.buffer("log", 1, "int32")
        view, task, stream = torch.from_dlpack(log), append(sim, 2), torch.cuda.Stream()
        torch.cuda._sleep(50_000_000)
        view.fill_(1)
        task.run(stream=stream)
        assert view.item() == 12
