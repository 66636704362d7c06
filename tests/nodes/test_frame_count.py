"""What counts frames on the device: random streams, and nodes' state in a scene with bodies."""

import heddle
from support.bodies import WORLD
from support.scenes import node_scene, product, shader, variable, write_scene

ENVS = 3
RANDOM = """
extern "C" __global__ void kernel(heddle_random random, unsigned *out) {
    *out = heddle_bits(&random);
}
"""
SCRIPT = """
function kernel(inputs, outputs)
    self.memory.count = cuda.empty({1}, cuda.uint)
    outputs.Out = cuda.empty({1}, cuda.uint)
    return cuda.kernel{args = {%s, cuda.array(outputs.Out)}, block = {1}, grid = {1}}
end
"""


def draw(sim, steps=1):
    drawn = []
    for _ in range(steps):
        sim.step()
        drawn.append(sim.tensor("Out").numpy()[:, 0].tolist())
    return drawn


def test_only_rendered_frames_advance_a_random_stream(tmp_path, device):
    scene = node_scene(tmp_path, RANDOM, SCRIPT % "heddle.random", inputs=[])
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        wanted = draw(sim, 5)
    assert len({number for frame in wanted for number in frame}) == 5 * ENVS
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        assert draw(sim, 2) == wanted[:2]
        sim.refresh()
        assert sim.tensor("Out").numpy()[:, 0].tolist() == wanted[1]
        sim.step_physics(0.01)
        sim.reset()
        with sim.snapshot() as saved:
            assert draw(sim, 3) == wanted[2:]
            sim.restore(saved)
        assert draw(sim, 3) == wanted[2:]


def test_a_stream_that_a_reload_brings_has_the_numbers_of_its_frame(tmp_path, device):
    scene = node_scene(tmp_path, RANDOM, SCRIPT % "heddle.random", inputs=[])
    with heddle.Runtime(scene, ENVS, device=device) as sim:
        wanted = draw(sim, 4)
    constant = 'extern "C" __global__ void kernel(int value, unsigned *out) { *out = value; }'
    node_scene(tmp_path, constant, SCRIPT % "cuda.int(7)", inputs=[])
    with heddle.Runtime(scene, ENVS, device=device) as sim:
        draw(sim, 2)
        node_scene(tmp_path, RANDOM, SCRIPT % "heddle.random", inputs=[])
        assert sim.reload() and draw(sim, 2) == wanted[2:]


def test_a_reset_inside_the_frame_clears_memory_and_history(tmp_path, device):
    (tmp_path / "kernel.cu").write_text(
        'extern "C" __global__ void kernel(unsigned *count, unsigned *out) { *out = ++*count; }'
    )
    (tmp_path / "kernel.cu.lua").write_text(SCRIPT % "cuda.array(self.memory.count)")
    children = variable("Out", "Node.outputs:Out") + shader("Node", {}, ["Out"])
    children += 'def RenderVar "Before" {\nuniform string sourceName = "Out:-1"\n}\n'
    scene = write_scene(tmp_path, product("P", ["Out", "Before"], children), WORLD)
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        draw(sim, 2)
        sim.add_pass(
            source='extern "C" __global__ void main_(unsigned char *done) { done[1] = 1; }',
            language="cuda",
            bindings={"done": "reset.requested"},
            groups=(1, 1, 1),
        ).run()
        assert draw(sim) == [[3, 1, 3]]
        assert sim.tensor("Before").numpy()[:, 0].tolist() == [2, 0, 2]
        assert draw(sim) == [[4, 2, 4]]
