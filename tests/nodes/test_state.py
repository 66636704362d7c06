"""self.memory and stateful outputs, through steps, resets, refreshes and snapshots."""

import numpy as np
import pytest

import heddle
from support.scenes import DISTANCE, node_scene, product, shader, variable, write_scene

ENVS = 3
MASK = np.array([False, True, False])
SOURCE = """
extern "C" __global__ void kernel(const float *in, float *total, float *kept, float *out) {
    int x = threadIdx.x;
    total[x] += in[x];
    atomicAdd(&kept[x], 2 * in[x]);
    out[x] = total[x];
}
"""
SCRIPT = f"""
local frame = 0
local function width(at) return 4 end
local function dtype(at) return cuda.float end
local function key(at) return "total" end
local function depth(at) return 1 end
local function make(at) return cuda.empty({{1, width(at)}}, dtype(at)) end
%s
function kernel(inputs, outputs)
    frame = frame + 1
    self.memory[key(frame)] = make(frame)
    outputs.Kept = cuda.empty({{4}}, cuda.float, cuda.stateful)
    outputs.Out = cuda.empty({{4}}, cuda.float)
    return cuda.kernel{{
        args = {{cuda.array(inputs.{DISTANCE}), cuda.array(self.memory[key(frame)]),
                 cuda.array(outputs.Kept), cuda.array(outputs.Out)}},
        block = {{4}}, grid = {{1, 1, depth(frame)}}}}
end
"""
FRAMES = np.random.default_rng(0).integers(1, 100, (8, ENVS, 4)).astype(np.float32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One path, so that the tests share compiled kernels."""
    return tmp_path_factory.mktemp("state")


def summing_scene(folder, changes=""):
    return node_scene(folder, SOURCE, SCRIPT % changes, [DISTANCE], ["Kept", "Out"], (4, 1))


def summing(folder, device, changes=""):
    """Out is the sum of the frames so far, from memory; Kept is twice that, and stateful."""
    return heddle.Runtime(summing_scene(folder, changes), ENVS, device=device, strict=True)


def feed(sim, frame):
    sim.feed(DISTANCE, FRAMES[frame].reshape(ENVS, 1, 4, 1))


def outputs(sim):
    return np.stack([sim.tensor("Out").numpy(), sim.tensor("Kept").numpy() / 2])


def run(sim, *frames):
    for frame in frames:
        feed(sim, frame)
        sim.step()
    return outputs(sim)


def test_memory_and_stateful_outputs_start_as_zeros_and_last(folder, device):
    with summing(folder, device) as sim:
        for frame in range(4):
            assert (run(sim, frame) == FRAMES[: frame + 1].sum(0)).all()


def test_a_masked_reset_clears_only_its_environments(folder, device):
    with summing(folder, device) as sim:
        run(sim, 0, 1)
        sim.reset(MASK)
        assert not sim.tensor("Kept").numpy()[MASK].any()
        assert (run(sim, 2) == np.where(MASK[:, None], FRAMES[2], FRAMES[:3].sum(0))).all()


@pytest.mark.parametrize(
    "change",
    [
        "width = function(at) return at < 3 and 4 or 6 end",
        "dtype = function(at) return at < 3 and cuda.float or cuda.float2 end",
        "local buffer = make; make = function(at)\n"
        "return at < 3 and buffer(at) or cuda.image(4, 1, cuda.float) end",
    ],
    ids=["size", "dtype", "backing"],
)
def test_a_changed_memory_is_made_anew(folder, device, change):
    with summing(folder, device, change) as sim:
        out, kept = run(sim, 0, 1, 2, 3)
        assert (out == FRAMES[2:4].sum(0)).all() and (kept == FRAMES[:4].sum(0)).all()


def test_a_launch_that_omits_a_memory_leaves_it_alone(folder, device):
    with summing(folder, device, "key = function(at) return 'n' .. at % 2 end") as sim:
        assert (run(sim, 0, 1, 2, 3)[0] == FRAMES[1] + FRAMES[3]).all()
        assert (run(sim, 4)[0] == FRAMES[0:5:2].sum(0)).all()


def test_a_failed_step_changes_no_state(folder, device):
    change = "dtype = function(at) return at == 3 and cuda.int4 or cuda.float end"
    with summing(folder, device, change) as sim:
        before, held = run(sim, 0, 1), sim.memory_bytes
        with pytest.raises(heddle.Error, match="total"):
            run(sim, 2)
        assert (outputs(sim) == before).all() and sim.memory_bytes == held
        assert (run(sim, 2) == FRAMES[:3].sum(0)).all()


@pytest.mark.parametrize(
    "change",
    [
        "outputs.Kept = cuda.empty({2^20, 2^20}, cuda.float, cuda.stateful)",
        "total = cuda.zeros({2^20, 2^20}, cuda.float)",
    ],
    ids=["output", "array"],
)
def test_memory_that_a_failed_step_wanted_is_not_asked_for_again(tmp_path, device, change):
    (tmp_path / "kernel.cu").write_text(SOURCE)
    (tmp_path / "kernel.cu.lua").write_text(f"""function kernel(inputs, outputs)
        self.memory.total = cuda.empty({{4}}, cuda.float)
        outputs.Kept, outputs.Out = cuda.empty({{4}}, cuda.float), cuda.empty({{4}}, cuda.float)
        local total = cuda.array(self.memory.total)
        if rtx.frameId > 0 then {change} end
        local args = {{cuda.array(inputs.In), total, cuda.array(outputs.Kept),
                      cuda.array(outputs.Out)}}
        return cuda.kernel{{args = args, block = {{4}}, grid = {{1}}}} end""")
    children = variable(DISTANCE) + variable("Out", "Node.outputs:Out")
    children += shader("Node", {"In": f"{DISTANCE}.omni:rtx:aov"}, ["Kept", "Out"])
    scene = write_scene(tmp_path, product("P", ["Out"], children, (4, 1)))
    with heddle.Runtime(scene, ENVS, device=device) as sim:
        sim.step()
        with pytest.raises(heddle.Error, match="memory"):
            sim.step()
        assert sim.buffer("later", shape=(2,), dtype="float32").numpy().tolist() == [0, 0]


def test_a_snapshot_holds_the_state(folder, device):
    with summing(folder, device) as sim:
        run(sim, 0, 1)
        with sim.snapshot() as saved:
            first = run(sim, 2, 3)
            sim.restore(saved)
            assert (run(sim, 2, 3) == first).all()
            sim.restore(saved, MASK)
            wanted = FRAMES[4] + np.where(MASK[:, None], FRAMES[:2].sum(0), FRAMES[:4].sum(0))
            assert (run(sim, 4) == wanted).all()


def test_a_snapshot_zeroes_later_memory_and_restores_an_earlier_shape(folder, device):
    later = "key = function(at) return at < 2 and 'a' or 'b' end"
    wider = "width = function(at) return at == 2 and 64 or 4 end"
    for change, wanted in ((later, FRAMES[2]), (wider, FRAMES[0] + FRAMES[2])):
        with summing(folder, device, change) as sim:
            run(sim, 0)
            with sim.snapshot() as saved:
                run(sim, 1)
                sim.restore(saved)
            assert (run(sim, 2)[0] == wanted).all()


@pytest.mark.parametrize("mask", [None, MASK], ids=["all", "masked"])
def test_a_refresh_changes_no_later_step(folder, device, mask):
    with summing(folder, device) as sim:
        before = run(sim, 0, 1)
        feed(sim, 7)
        sim.refresh(mask)
        sim.refresh(mask)
        out, kept = outputs(sim)
        chosen = np.ones(ENVS, bool) if mask is None else mask
        assert (kept == before[1]).all()
        assert (out == before[0] + FRAMES[7] * chosen[:, None]).all()
        assert (run(sim, 2) == FRAMES[:3].sum(0)).all()


def test_a_refresh_after_a_reset_shows_the_first_picture(folder, device):
    with summing(folder, device) as sim:
        feed(sim, 6)
        sim.refresh()
        assert (outputs(sim) == FRAMES[6]).all()
        before = run(sim, 0, 1)
        sim.reset(MASK)
        for frame in (6, 7):
            feed(sim, frame)
            sim.refresh(MASK)
            assert (outputs(sim) == np.where(MASK[:, None], FRAMES[frame], before)).all()
        assert (run(sim, 2) == np.where(MASK[:, None], FRAMES[2], FRAMES[:3].sum(0))).all()


def test_a_refresh_does_not_advance_a_script_that_counts_frames(folder, device):
    with summing(folder, device, "key = function(at) return 'n' .. at % 2 end") as sim:
        for frame in range(4):
            run(sim, frame)
            sim.refresh()
        assert (run(sim, 4)[0] == FRAMES[0:5:2].sum(0)).all()


def test_a_refresh_shows_a_new_value_and_its_plan_serves_the_next_step(folder, device):
    source = 'extern "C" __global__ void kernel(int a, int b, int *out) { *out = 100 * a + b; }'
    script = """local frame = 0
        function kernel(inputs, outputs)
            frame = frame + 1
            outputs.Out = cuda.empty({1}, cuda.int)
            return cuda.kernel{
                args = {cuda.int(inputs.gain), cuda.int(frame), cuda.array(outputs.Out)},
                block = {1}, grid = {1}}
        end"""
    scene = node_scene(folder, source, script, [], extra="int inputs:gain = 1")
    with heddle.Runtime(scene, device=device, strict=True) as sim:

        def show(*calls):
            return [call() or sim.tensor("Out").numpy().item() for call in calls]

        assert show(sim.refresh, sim.step, sim.refresh, sim.step) == [101, 101, 101, 102]
        sim.set("/Render/Test/Node.inputs:gain", 2)
        assert show(sim.refresh, sim.refresh, sim.step, sim.step) == [203, 203, 203, 204]


IMAGE_SOURCE = """
extern "C" __global__ void kernel(cudaTextureObject_t in, cudaSurfaceObject_t sum,
                                  cudaSurfaceObject_t out) {
    int x = threadIdx.x;
    float total = surf2Dread<float>(sum, 4 * x, 0) + tex2D<float>(in, x, 0);
    surf2Dwrite(total, sum, 4 * x, 0);
    surf2Dwrite(total, out, 4 * x, 0);
}
"""
IMAGE_SCRIPT = """
function kernel(inputs, outputs)
    self.stateful = inputs.stateful.value
    self.memory.sum = cuda.image(4, 1, cuda.float)
    outputs.Out = cuda.image(4, 1, cuda.float)
    local sum = self.stateful and outputs.Out or self.memory.sum
    return cuda.kernel{
        args = {cuda.TextureObject(inputs.In), cuda.SurfaceObject(sum),
                cuda.SurfaceObject(outputs.Out)},
        block = {4}, grid = {1}}
end
"""


def chain(folder, name, kinds):
    """A product whose Out sums the frames once for each of `kinds`: whether a node is stateful."""
    (folder / "kernel.cu").write_text(IMAGE_SOURCE)
    (folder / "kernel.cu.lua").write_text(IMAGE_SCRIPT)
    source, children = f"{DISTANCE}.omni:rtx:aov", variable(DISTANCE)
    for index, kind in enumerate(kinds):
        extra = f"bool inputs:stateful = {int(kind)}"
        children += shader(f"N{index}", {"In": source}, ["Out"], extra=extra)
        source = f"N{index}.outputs:Out"
    return product(name, [DISTANCE, "Out"], children + variable("Out", source), (4, 1))


@pytest.mark.parametrize("kinds", [(0, 0, 0), (1, 0, 1), (0, 1, 0), (1, 1, 1)])
def test_a_chain_keeps_its_state_through_random_episodes(folder, device, kinds):
    random = np.random.default_rng(1)
    scene = write_scene(folder, chain(folder, "P", kinds))
    sums = np.zeros((3, ENVS, 1, 4, 1), np.float32)
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        out = sim.tensor("Out")
        for frame in random.integers(0, len(FRAMES), 40):
            mask, image = random.random(ENVS) < 0.3, FRAMES[frame].reshape(ENVS, 1, 4, 1)
            sim.feed(DISTANCE, image)
            if random.random() < 0.5:
                before = out.numpy()
                sim.reset(mask)
                sim.refresh(mask)
                sums[:, mask] = 0
                assert (out.numpy() == np.where(mask[:, None, None, None], image, before)).all()
            else:
                sim.refresh(mask)
            sim.step()
            sums = np.cumsum(sums, 0) + image
            assert (out.numpy() == sums[-1]).all()


def test_a_shader_has_a_memory_for_each_product(folder, device):
    other = product("Q", [f"/Render/P/{DISTANCE}", "/Render/P/Out"], "", (4, 1))
    scene = write_scene(folder, chain(folder, "P", [0]) + other)
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        for name in "PQ":
            sim.feed(f"/Render/{name}/{DISTANCE}", FRAMES[0].reshape(ENVS, 1, 4, 1))
        for name in "PPQP":
            sim.step(products=[name])
        for name, steps in (("P", 3), ("Q", 1)):
            seen = sim.tensor(f"/Render/{name}/Out").numpy()
            assert (seen.reshape(ENVS, 4) == steps * FRAMES[0]).all()


def test_inspecting_counts_the_memory(folder, device):
    def measure(width):
        scene = summing_scene(folder, f"width = function(at) return {width} end")
        return heddle.inspect(scene, 1000, device=device).memory_bytes

    assert measure(2**30 + 4) - measure(4) == 1000 * 4 * 2**30


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ("width = function(at) return at == 2 and 8 or 4 end", "new memory"),
        ("key = function(at) return at == 2 and 'other' or 'total' end", "new memory"),
        ("depth = function(at) return at == 2 and 2 or 1 end", "its kernel compiled"),
    ],
    ids=["shape", "memory", "grid"],
)
def test_a_captured_step_that_would_wait_fails_and_spoils_nothing(gpu, folder, change, need):
    torch = pytest.importorskip("torch")
    with summing(folder, gpu, change) as sim:
        run(sim, 0)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            stream = torch.cuda.current_stream()
            with pytest.raises(heddle.Error, match=f"{need}.*once before capturing"):
                sim.step(stream=stream)
            sim.step(stream=stream)
        graph.replay()
        assert (run(sim, 1) == 2 * FRAMES[0] + FRAMES[1]).all()


def test_a_captured_episode_replays(gpu, folder):
    torch = pytest.importorskip("torch")
    with summing(folder, gpu) as sim:
        run(sim, 0)
        mask = torch.tensor(MASK, device=gpu)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            stream = torch.cuda.current_stream()
            sim.step(stream=stream)
            sim.reset(mask, stream=stream)
            sim.refresh(mask, stream=stream)
        for _ in range(3):
            graph.replay()
        assert (outputs(sim) == FRAMES[0] * np.where(MASK, 1, 4)[:, None]).all()
