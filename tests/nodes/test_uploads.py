"""Arrays that launch scripts make: when they are copied, and who shares them."""

import logging

import numpy as np
import pytest

import heddle
from support.scenes import node_scene

ENVS = 3
MASK = np.array([False, True, False])
SOURCE = """
extern "C" __global__ void kernel(%s, int count, unsigned long long *out) {
    unsigned long long sum = 0;
    for (int index = 0; index < count; index++) sum += values[index] * (index + 1ULL);
    out[0] = sum;
    %s;
}
"""
READS = SOURCE % ("const unsigned *values", "out[1] = (unsigned long long)values")
SCRIPT = """
local frame = 0
local function ramp(count, first)
    local list = {}
    for index = 1, count do list[index] = first + index end
    return cuda.array(list, cuda.uint), count
end
function kernel(inputs, outputs)
    frame = frame + 1
    local array, count = (function() return %s end)()
    outputs.Out = cuda.empty({2}, cuda.int64)
    return cuda.kernel{args = {array, cuda.int(count), cuda.array(outputs.Out)},
                       block = {1}, grid = {1}}
end
"""
SIZES = pytest.mark.parametrize("count", [5, 960, 961, 5001])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("uploads")


def start(folder, device, array, source=READS, **options):
    scene = node_scene(folder, source, SCRIPT % array, inputs=[])
    return heddle.Runtime(scene, ENVS, device=device, strict=True, **options)


def ramp_sum(count, first):
    return sum((first + index) * index for index in range(1, count + 1))


def sums(sim):
    sim.step()
    return sim.tensor("Out").numpy()[:, 0].tolist()


def count_uploads(caplog):
    return sum(" uploads " in message for message in caplog.messages)


@SIZES
def test_only_changed_bytes_are_uploaded(folder, device, caplog, count):
    caplog.set_level(logging.DEBUG, "heddle")
    with start(folder, device, f"ramp({count}, frame // 3)") as sim:
        for frame in range(1, 9):
            assert sums(sim) == [ramp_sum(count, frame // 3)] * ENVS
            assert count_uploads(caplog) == 1 + frame // 3


@pytest.mark.parametrize(
    ("array", "wanted"),
    [
        ("cuda.static(ramp, 7, 2), 7", ramp_sum(7, 2)),
        ("cuda.full({1001}, 3, cuda.uint), 1001", 3 * 1001 * 501),
        ("cuda.ones({5}, cuda.uint3), 15", 120),
    ],
)
def test_an_array_is_shared_aligned_and_uploaded_once(folder, device, caplog, array, wanted):
    caplog.set_level(logging.DEBUG, "heddle")
    with start(folder, device, array) as sim:
        assert [sums(sim) for _ in range(3)] == [[wanted] * ENVS] * 3
        (address,) = set(sim.tensor("Out").numpy()[:, 1].tolist())
        assert address and address % 256 == 0 and count_uploads(caplog) == 1


def test_an_empty_array_is_a_null_pointer(folder, device):
    with start(folder, device, "ramp(frame % 2 * 4, 0)") as sim:
        for frame in range(1, 5):
            assert sums(sim) == [ramp_sum(frame % 2 * 4, 0)] * ENVS
            assert sim.tensor("Out").numpy()[:, 1].all() == frame % 2


def test_a_changing_length_seldom_allocates_and_never_compiles(folder, device, caplog):
    with start(folder, device, "ramp(frame * 37 % 2000, frame)") as sim:
        caplog.set_level(logging.DEBUG, "heddle")
        addresses = set()
        for frame in range(1, 200):
            assert sums(sim) == [ramp_sum(frame * 37 % 2000, frame)] * ENVS
            addresses.add((sim.tensor("Out").numpy()[0, 1], sim.memory_bytes))
        assert len(addresses) <= 7
        assert not [message for message in caplog.messages if "compiling" in message]


def test_an_upload_in_a_failed_step_is_made_again(folder, device):
    array = "ramp(2000, math.min(frame, 2)), 2000"
    script = SCRIPT.replace("block = {1}", "block = {1}, sharedMemSize = frame == 2 and 2^30 or 0")
    scene = node_scene(folder, READS, script % array, inputs=[])
    with heddle.Runtime(scene, ENVS, device=device) as sim:
        assert sums(sim) == [ramp_sum(2000, 1)] * ENVS
        with pytest.raises(heddle.Error, match="shared"):
            sim.step()
        assert sums(sim) == [ramp_sum(2000, 2)] * ENVS


@pytest.mark.parametrize(
    ("array", "first"),
    [("cuda.zeros({2}, cuda.uint), 2", 0), ("ramp(2, 4)", ramp_sum(2, 4))],
    ids=["fill", "list"],
)
def test_each_environment_writes_a_copy_of_its_own(folder, device, array, first):
    with start(folder, device, array, SOURCE % ("unsigned *values", "values[0]++")) as sim:
        assert sums(sim) == [first] * ENVS
        sim.refresh()
        with sim.snapshot() as saved:
            assert sums(sim) == [first + 1] * ENVS
            sim.reset(MASK)
            assert sums(sim) == [first + 2, first, first + 2]
            sim.restore(saved)
        assert sums(sim) == [first + 1] * ENVS


def test_new_bytes_replace_what_the_kernel_wrote(folder, device):
    source = SOURCE % ("unsigned *values", "values[0]++")
    with start(folder, device, "ramp(2, frame // 3)", source) as sim:
        wanted = [ramp_sum(2, 0), ramp_sum(2, 0) + 1, ramp_sum(2, 1), ramp_sum(2, 1) + 1]
        assert [sums(sim)[2] for _ in wanted] == wanted


def test_bytes_of_a_frame_that_is_undone_replace_nothing(folder, device):
    source = SOURCE % ("unsigned *values", "values[0]++")
    script = SCRIPT.replace("block = {1}", "block = {1}, sharedMemSize = frame == 2 and 2^30 or 0")
    array = "ramp(frame == 4 and 3 or 2, frame % 2 == 0 and 7 or 0)"
    scene = node_scene(folder, source, script % array, inputs=[])
    with heddle.Runtime(scene, ENVS, device=device) as sim:
        assert sums(sim) == [ramp_sum(2, 0)] * ENVS
        with pytest.raises(heddle.Error, match="shared"):
            sim.step()
        assert sums(sim) == [ramp_sum(2, 0) + 1] * ENVS
        with sim.snapshot() as saved:
            assert sums(sim) == [ramp_sum(3, 7)] * ENVS
            sim.restore(saved)
        assert sums(sim) == [ramp_sum(2, 0) + 2] * ENVS


def test_an_array_that_is_only_read_is_shared_without_const(folder, device):
    source = SOURCE % ("unsigned *values", "")
    with start(folder, device, "cuda.ones({2^18}, cuda.uint), 3", source) as sim:
        assert sums(sim) == [6] * ENVS and 2**20 <= sim.memory_bytes < 2**21


def test_a_filled_output_is_filled_before_each_launch(folder, device):
    source = 'extern "C" __global__ void kernel(int *out) { atomicAdd(out + 1, 5); }'
    script = """function kernel(inputs, outputs)
        outputs.Out = cuda.full({7}, 9, cuda.int3)
        return cuda.kernel{args = {cuda.array(outputs.Out)}, block = {2}, grid = {1}} end"""
    with heddle.Runtime(node_scene(folder, source, script, []), ENVS, device=device) as sim:
        sim.step()
        sim.step()
        assert sim.tensor("Out").numpy().reshape(ENVS, -1).tolist() == [[9, 19] + [9] * 19] * ENVS


def test_inspecting_counts_an_array_once(folder, device):
    def measure(count):
        array = f"cuda.zeros({{{count}}}, cuda.uint), 1"
        scene = node_scene(folder, READS, SCRIPT % array, inputs=[])
        return heddle.inspect(scene, 1000, device=device).memory_bytes

    assert measure(2**20 + 1) - measure(1) == 4 * 2**20


@SIZES
def test_the_host_may_run_far_ahead_of_the_gpu(folder, gpu, count):
    torch = pytest.importorskip("torch")
    with start(folder, gpu, f"ramp({count}, frame)") as sim:
        out = torch.from_dlpack(sim.tensor("Out"))
        seen = torch.zeros((50, ENVS, 2), dtype=torch.int64, device=gpu)
        torch.cuda._sleep(1_000_000_000)
        for frame in range(50):
            sim.step()
            seen[frame].copy_(out)
        assert seen[:, 0, 0].tolist() == [ramp_sum(count, frame) for frame in range(1, 51)]


@SIZES
@pytest.mark.parametrize("first", ["frame", "frame // 3"], ids=["changed", "unchanged"])
def test_a_captured_step_keeps_its_own_bytes(folder, gpu, count, first):
    torch = pytest.importorskip("torch")
    divisor = 1 if first == "frame" else 3
    with start(folder, gpu, f"ramp({count}, {first})") as sim:
        sim.step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
        for frame in range(3, 8):
            assert sums(sim) == [ramp_sum(count, frame // divisor)] * ENVS
            graph.replay()
            assert sim.tensor("Out").numpy()[0, 0] == ramp_sum(count, 2 // divisor)
