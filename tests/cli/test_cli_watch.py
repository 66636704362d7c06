"""--watch. Each test waits for what the command says, never for a time."""

import numpy as np
import pytest

import heddle
from support.scenes import DISTANCE, node_scene, product, shader, variable, write_scene
from support.slang_nodes import compute, write_node

SOURCE = """#include "../include/offset.cuh"
extern "C" __global__ void kernel(const float *in, float *out, float term,
                                  const unsigned char *table) {
    *out = *in + 1000 + OFFSET + term + *table;
}"""
SCRIPT = f"""function kernel(inputs, outputs)
    outputs.Out = cuda.empty({{1}}, cuda.float)
    local args = {{cuda.array(inputs.{DISTANCE}), cuda.array(outputs.Out),
                  cuda.float(inputs.term.value + 10), cuda.array(inputs.table, cuda.uchar)}}
    return cuda.kernel{{args = args, block = {{1}}, grid = {{1}}}}
end"""
INPUTS = "float inputs:term = 1\nasset inputs:table = @table.bin@"
FILES = ["node/kernel.cu", "include/offset.cuh", "node/kernel.cu.lua", "node/layer.usda"]


def edit(path, old, new, by_rename=False):
    text = path.read_text()
    assert old in text
    if by_rename:
        path.rename(path.with_name(path.name + "~"))
    path.write_text(text.replace(old, new))


@pytest.fixture
def start(watch, tmp_path, device):
    """Starts watching a node whose output is 1111."""
    folder = tmp_path / "node"
    folder.mkdir()
    scene = node_scene(folder, SOURCE, SCRIPT, inputs=[DISTANCE], size=(1, 1), extra=INPUTS)
    scene.rename(folder / "layer.usda")
    (folder / "table.bin").write_bytes(b"\0")
    (tmp_path / "include").mkdir()
    (tmp_path / "include/offset.cuh").write_text("#define OFFSET 100\n")
    (tmp_path / "scene.usda").write_text("#usda 1.0\n(subLayers = [@node/layer.usda@])\n")
    np.save(tmp_path / "fed.npy", np.zeros((1, 1)))
    options = ("--device", device, "--format=npy", f"--feed={DISTANCE}=fed.npy")
    return lambda *more: watch("run", "scene.usda", "--watch", *options, *more)


def output(tmp_path, frame=0):
    return np.load(tmp_path / f"out/Test/Out.{frame:04}.npy").item()


def test_each_kind_of_edit_writes_the_frames_again(start, tmp_path):
    running = start("--frames=2")
    running.wait_for("Waiting for an edit")
    assert output(tmp_path) == 1111
    kernel, include, script, layer = (tmp_path / name for name in FILES)

    def replace_script():
        (tmp_path / "new").write_text(SCRIPT.replace("+ 10", "+ 20"))
        (tmp_path / "new").replace(script)

    for change, wanted in [
        (lambda: edit(kernel, "1000", "2000", by_rename=True), 2111),
        (lambda: edit(include, "100", "200"), 2211),
        (replace_script, 2221),
        (lambda: edit(layer, "term = 1", "term = 2", by_rename=True), 2222),
        (lambda: np.save(tmp_path / "fed.npy", np.full((1, 1), 0.5)), 2222.5),
        (lambda: (tmp_path / "node/table.bin").write_bytes(b"\3"), 2225.5),
    ]:
        change()
        running.wait_for("Waiting for an edit")
        assert output(tmp_path, 0) == output(tmp_path, 1) == wanted
    assert running.interrupt() == 0


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("is_at_start", [False, True], ids=["later", "at the start"])
def test_a_broken_file_waits_for_a_fix(start, tmp_path, name, is_at_start):
    path = tmp_path / name
    good = path.read_text()
    running = None if is_at_start else start()
    if running:
        running.wait_for("Waiting for an edit")
    path.write_text(good + "\nnot ( valid\n")
    running = running or start()
    said = running.wait_for("Waiting for a fix")
    assert said.count("heddle: error: ") == 1 and path.name in said
    assert not (tmp_path / "out").exists() if is_at_start else output(tmp_path) == 1111

    (tmp_path / "out/Test/Out.0000.npy").unlink(missing_ok=True)
    path.write_text(good)
    running.wait_for("Waiting for an edit")
    assert output(tmp_path) == 1111
    assert running.interrupt() == 0


def test_a_script_that_fails_in_a_later_frame(start, tmp_path):
    script = tmp_path / FILES[2]
    counting = SCRIPT.replace("\n", "\ncalls = calls + 1; assert(calls < 4, 'too late')\n", 1)
    script.write_text("local calls = 0\n" + counting)
    running = start("--frames=5")
    assert "too late" in running.wait_for("Waiting for a fix")
    script.write_text(SCRIPT)
    running.wait_for("Waiting for an edit")
    assert output(tmp_path, 4) == 1111


def test_a_bad_access_is_reported_once_and_waits_for_a_fix(start, tmp_path):
    running = start("--check-bounds", "--device=cpu")
    running.wait_for("Waiting for an edit")
    edit(tmp_path / FILES[0], "*out =", "out[1] =")
    assert "out of bounds" in running.wait_for("Waiting for a fix")
    (tmp_path / FILES[0]).write_text(SOURCE.replace("1000", "3000"))
    assert "error" not in running.wait_for("Waiting for an edit")
    assert output(tmp_path) == 3111


def test_a_long_run_takes_edits_between_frames(start, tmp_path):
    script = tmp_path / FILES[2]

    def announce(word):
        """A warning is given once, however many frames call for it."""
        script.write_text(SCRIPT.replace("\n", f"\nwarning('{word}' .. inputs.term.value)\n", 1))

    announce("first")
    running = start("--frames=1000000000")
    running.wait_for("first1")
    running.wait_until(lambda: (tmp_path / "out/Test/Out.0001.npy").exists())
    announce("second")
    running.wait_for("second1")
    script.write_text("not Lua")
    running.wait_for("heddle: error: ")
    count = len(list(tmp_path.glob("out/Test/Out.*.npy")))
    running.wait_until(lambda: (tmp_path / f"out/Test/Out.{count + 5:04}.npy").exists())
    announce("third")
    edit(tmp_path / FILES[3], "term = 1", "term = 2")
    running.wait_until(lambda: output(tmp_path) == 1112)
    assert running.interrupt() == 130
    assert not list(tmp_path.glob("out/Test/*.part"))


def test_frames_written_again_are_those_of_a_new_run(command, watch, tmp_path, device):
    source = """extern "C" __global__ void kernel(heddle_random random, float *sum, float *out) {
        *out = *sum += heddle_uniform(&random);
    }"""
    script = """function kernel(inputs, outputs)
        outputs.Out, self.memory.sum = cuda.empty({1}, cuda.float), cuda.empty({1}, cuda.float)
        local args = {heddle.random, cuda.array(self.memory.sum), cuda.array(outputs.Out)}
        return cuda.kernel{args = args, block = {1}, grid = {1}}
    end"""
    scene = node_scene(tmp_path, source, script, inputs=[])
    run = ("run", scene, "--device", device, "--format=npy", "--frames=3", "--seed")
    running = watch(*run, "7", "--watch")
    running.wait_for("Waiting for an edit")
    first = output(tmp_path, 2)
    for length in (2, 3):
        (tmp_path / "out/Test/Out.0002.npy").unlink()
        edited = script.replace("), cuda.empty({1}", f"), cuda.empty({{{length}}}")
        (tmp_path / "kernel.cu.lua").write_text(edited)
        running.wait_for("Waiting for an edit")
        assert output(tmp_path, 2) == first
    assert running.interrupt() == 0

    for seed in (7, 2**64 - 1):
        command(*run, seed)
        with heddle.Runtime(scene, device=device, seed=seed) as sim:
            for _ in range(3):
                sim.step()
            assert output(tmp_path, 2) == sim.tensor("Out").numpy().item()
        assert (output(tmp_path, 2) == first) == (seed == 7)


def test_an_edit_of_a_shaders_import(watch, tmp_path, device):
    source = "import Level; RWStructuredBuffer<float> result;\n" + compute("result[0] = level();")
    body = """outputs.Out = slang.empty({1}, slang.float)
    return slang.compute{bind = {slang.RWStructuredBuffer(outputs.Out)}}"""
    write_node(tmp_path, source, body)
    level = tmp_path / "Level.slang"
    level.write_text("public float level() { return 1; }")
    node = shader("Node", {}, ["Out"], "node.slang", "run")
    write_scene(tmp_path, product("Test", ["Out"], node + variable("Out", "Node.outputs:Out")))
    running = watch("run", "scene.usda", "--watch", "--device", device, "--format=npy")
    running.wait_for("Waiting for an edit")
    assert output(tmp_path) == 1
    edit(level, "1", "2")
    running.wait_for("Waiting for an edit")
    assert output(tmp_path) == 2
