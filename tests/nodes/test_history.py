"""Earlier frames: a RenderVar whose sourceName ends in :-N."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, DISTANCE, product, shader, variable, write_scene

ENVS = 3
MASK = np.array([False, True, False])
FRAMES = np.random.default_rng(0).integers(1, 100, (300, ENVS, 3, 5, 1)).astype(np.float32)
SOURCE = """
extern "C" __global__ void kernel(const float *a, const float *b, float *out) {
    out[threadIdx.x] = a[threadIdx.x] + 2 * b[threadIdx.x];
}
"""
SCRIPT = """
local frame = 0
function kernel(inputs, outputs)
    frame = frame + 1
    local count = %s
    outputs.Out = cuda.empty({count}, cuda.float)
    return cuda.kernel{args = {cuda.array(inputs.A), cuda.array(inputs.B), cuda.array(outputs.Out)},
                       block = {count}, grid = {1}}
end
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("history")


def earlier(name, source, frames):
    return f'def RenderVar "{name}" {{\nuniform string sourceName = "{source}:-{frames}"\n}}\n'


def listing(name, *ages):
    """A product that lists the distance image, and as AgoN its earlier frames."""
    children = variable(DISTANCE) + "".join(earlier(f"Ago{age}", DISTANCE, age) for age in ages)
    return product(name, [DISTANCE, *(f"Ago{age}" for age in ages)], children, (5, 3))


def start(folder, device, products):
    return heddle.Runtime(write_scene(folder, products), ENVS, device=device, strict=True)


def with_node(folder, first, second, listed, children, count="15"):
    """A product whose Out is `first` plus twice `second`."""
    (folder / "kernel.cu").write_text(SOURCE)
    (folder / "kernel.cu.lua").write_text(SCRIPT % count)
    inputs = {"A": f"{first}.omni:rtx:aov", "B": f"{second}.omni:rtx:aov"}
    children += variable(DISTANCE) + variable("Out", "Node.outputs:Out")
    return product("P", [DISTANCE, *listed], children + shader("Node", inputs, ["Out"]), (5, 3))


def run(sim, *frames, **options):
    for frame in frames:
        sim.feed(f"/Render/P/{DISTANCE}", FRAMES[frame])
        sim.step(**options)


def shows(sim, name, wanted):
    seen = sim.tensor(name).numpy()
    return (seen.reshape(-1) == np.reshape(wanted, -1)).all()


def choose(inside, outside):
    return np.where(MASK[:, None, None, None], inside, outside)


def test_each_age_shows_its_frame_or_zeros(folder, device):
    ages = (1, 2, 9, 256)
    with start(folder, device, listing("P", *ages)) as sim:
        for frame in range(len(FRAMES)):
            run(sim, frame)
            for age in ages:
                assert shows(sim, f"Ago{age}", FRAMES[frame - age] if frame >= age else 0)


def test_an_age_past_the_limit_is_refused(folder, device):
    with pytest.raises(heddle.Error, match=r"/Render/P/Ago257.*at most 256"):
        start(folder, device, listing("P", 257))


def test_a_rendered_image_has_a_past(folder, device):
    products = product("P", [COLOR, "Before"], variable(COLOR) + earlier("Before", COLOR, 1))
    with start(folder, device, products) as sim:
        sim.step()
        first = sim.tensor(COLOR).numpy()
        sim.tensor("instance.transform").write(np.zeros((ENVS, 1, 3, 4), np.float32))
        sim.step()
        assert shows(sim, "Before", first) and not shows(sim, COLOR, first)


def test_a_frame_in_which_the_product_was_not_stepped_is_zeros(folder, device):
    with start(folder, device, listing("P", 1, 2) + listing("Q")) as sim:
        run(sim, 0, 1, 2)
        sim.step(products=["Q"])
        sim.step_physics(0.01)
        run(sim, 4)
        assert shows(sim, "Ago1", 0) and shows(sim, "Ago2", FRAMES[2])
        run(sim, 5)
        assert shows(sim, "Ago1", FRAMES[4]) and shows(sim, "Ago2", 0)


def test_a_masked_reset_forgets_the_past(folder, device):
    with start(folder, device, listing("P", 1, 3)) as sim:
        run(sim, 0, 1, 2, 3)
        sim.reset(MASK.tolist())
        sim.refresh(MASK)
        assert shows(sim, "Ago1", choose(0, FRAMES[2]))
        for frame in range(4, 9):
            run(sim, frame)
            for age in (1, 3):
                wanted = FRAMES[frame - age]
                assert shows(sim, f"Ago{age}", choose(wanted * (frame - age >= 4), wanted))


def test_history_stands_still_in_a_refresh(folder, device):
    products = with_node(folder, DISTANCE, "Before", ["Out"], earlier("Before", DISTANCE, 1))
    with start(folder, device, products) as sim:
        run(sim, 0, 1)
        sim.feed(DISTANCE, FRAMES[9])
        sim.refresh(MASK)
        assert shows(sim, "Out", choose(FRAMES[9], FRAMES[1]) + 2 * FRAMES[0])
        run(sim, 2)
        assert shows(sim, "Out", FRAMES[2] + 2 * FRAMES[1])


@pytest.mark.parametrize("mask", [None, MASK], ids=["all", "masked"])
def test_a_snapshot_holds_the_past(folder, device, mask):
    def mix(restored, other):
        return FRAMES[restored] if mask is None else choose(FRAMES[restored], FRAMES[other])

    with start(folder, device, listing("P", 1, 3)) as sim:
        run(sim, 0, 1, 2)
        with sim.snapshot() as saved:
            run(sim, 3, 4, 5, 6)
            sim.restore(saved, mask)
        assert shows(sim, "Ago1", mix(1, 5))
        run(sim, 7)
        assert shows(sim, "Ago1", mix(2, 6)) and shows(sim, "Ago3", mix(0, 4))


def test_a_nodes_output_has_a_past_which_a_new_shape_zeroes(folder, device):
    before = earlier("Before", "Out", 2)
    count = "frame < 5 and 15 or 7"
    products = with_node(folder, DISTANCE, DISTANCE, ["Out", "Before"], before, count)
    with start(folder, device, products) as sim:
        for frame in range(8):
            run(sim, frame)
            wanted = 3 * FRAMES[frame - 2].reshape(ENVS, -1)[:, : 15 if frame < 4 else 7]
            assert shows(sim, "Before", wanted * (frame in (2, 3, 6, 7)))


def test_a_node_may_read_its_own_earlier_output(folder, device):
    products = with_node(folder, DISTANCE, "Before", ["Out"], earlier("Before", "Out", 1))
    with start(folder, device, products) as sim:
        wanted = 0
        for frame in range(5):
            run(sim, frame)
            sim.refresh()
            wanted = FRAMES[frame] + 2 * wanted
            assert shows(sim, "Out", wanted)


def test_a_snapshot_holds_a_loop_whose_shape_has_changed_since(folder, device):
    count = "frame == 2 and 7 or 15"
    scene = with_node(folder, DISTANCE, "Last", ["Out"], earlier("Last", "Out", 1), count)
    with start(folder, device, scene) as sim:
        run(sim, 0)
        with sim.snapshot() as saved:
            run(sim, 1)
            sim.restore(saved)
        run(sim, 2)
        assert (sim.tensor("Out").numpy() == (FRAMES[2] + 2 * FRAMES[0]).reshape(ENVS, 15)).all()


def test_an_output_that_is_not_listed_has_a_past(folder, device):
    products = with_node(folder, DISTANCE, DISTANCE, ["Before"], earlier("Before", "Out", 1))
    with start(folder, device, products) as sim:
        run(sim, 0, 1, 2)
        assert shows(sim, "Before", 3 * FRAMES[1])


def test_a_deeper_reader_takes_nothing_from_the_others(folder, device):
    with start(folder, device, listing("P", 1, 2)) as sim:
        run(sim, 0, 1, 2, 3, 4)
        sim.set("/Render/P/Ago1.sourceName", f"{DISTANCE}:-4")
        for frame, is_held in ((5, False), (6, False), (7, True), (8, True)):
            run(sim, frame)
            assert shows(sim, "Ago2", FRAMES[frame - 2])
            assert shows(sim, "Ago1", FRAMES[frame - 4] * is_held)


def test_the_frames_are_freed_with_their_last_reader(folder, device):
    with start(folder, device, listing("P", 200)) as sim:
        run(sim, 0, 1)
        held = sim.memory_bytes
        sim.set("/Render/P/Ago200.sourceName", "DistanceToImagePlaneSD")
        run(sim, 2)
        assert sim.memory_bytes <= held - 200 * FRAMES[0].nbytes
        sim.set("/Render/P/Ago200.sourceName", f"{DISTANCE}:-1")
        for frame in (3, 4):
            run(sim, frame)
            assert shows(sim, "Ago200", FRAMES[3] * (frame == 4))


def test_readers_of_one_image_share_its_frames(folder, device):
    def measure(*ages):
        return heddle.inspect(write_scene(folder, listing("P", *ages)), device=device).memory_bytes

    assert measure(7, 8) - measure(8) == FRAMES[0, 0].nbytes


def test_history_advances_in_a_captured_step(folder, gpu):
    torch = pytest.importorskip("torch")
    with start(folder, gpu, listing("P", 2)) as sim:
        run(sim, 0)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
        for frame in range(1, 6):
            sim.feed(DISTANCE, FRAMES[frame])
            graph.replay()
            assert shows(sim, "Ago2", FRAMES[frame - 2] if frame >= 2 else 0)
