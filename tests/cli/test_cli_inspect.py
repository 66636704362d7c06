"""heddle inspect, its Python twin, and --variant."""

import json
import os
import re

import numpy as np
import pytest

import heddle
from support.packages import write_files
from support.scenes import DISTANCE, array_script, node_scene

VARIANTS = """#usda 1.0
(
    defaultPrim = "World"
    metersPerUnit = 1
    upAxis = "Z"
)
def Xform "World" (
    variantSets = "height"
    variants = { string height = "low" }
) {
    def Sphere "Ball" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    variantSet "height" = {
        "low" {
            over "Ball" { double3 xformOp:translate = (0, 0, 1); }
        }
        "high" {
            over "Ball" { double3 xformOp:translate = (0, 0, 9); }
        }
    }
}
class "Shape" {
    def Cube "Part" {}
}
def "Copy" (instanceable = true; references = </Shape>) {}
"""


@pytest.fixture
def scene(tmp_path):
    return write_files(tmp_path, {"scene.usda": VARIANTS})


def test_the_text_shows_the_stage_and_the_frame(command, scene):
    shown = command("inspect", scene, "--envs", 3, "--variant", "/World:height=high").stdout
    for expected in (
        "metersPerUnit 1, kilogramsPerUnit 1, upAxis Z",
        f"Layers (1)\n  {scene}\n",
        "  /World  Xform  {height=high of ",
        "  /World/Ball  Sphere  [PhysicsRigidBodyAPI, PhysicsCollisionAPI]\n",
        "  /Copy  instance\n  /Copy/Part  Cube\n",
        "float32 [3, 1, 4]  48 bytes  writable\n",
        "uint32 [3, 1]  on demand\n",
        "  physics  (physics)\n    reads  ",
    ):
        assert expected in shown


@pytest.mark.parametrize("example", ["grayscale", "cartpole"])
def test_the_outline_is_what_a_runtime_then_has(command, example, device):
    scene = heddle.example(example)
    report = json.loads(command("inspect", scene, "--json", "--envs=3", "--device", device).stdout)
    outline = heddle.inspect(scene, 3, device=device)
    with heddle.Runtime(scene, 3, device=device) as sim:
        expected = [(name, item.dtype, item.shape) for name, item in sim.tensors().items()]
        assert report["memory_bytes"] == outline.memory_bytes
        assert outline.memory_bytes == pytest.approx(sim.memory_bytes, rel=0.01, abs=4096)
    listed = [item for item in report["tensors"] if not item["is_internal"]]
    assert [(item["name"], item["dtype"], tuple(item["shape"])) for item in listed] == expected
    assert [item[:3] for item in outline.tensors if not item.is_internal] == expected
    assert [item["path"] for item in report["prims"]] == heddle.Stage(scene).prims()
    assert [(item["name"], item["writes"]) for item in report["passes"]] == [
        (item.name, [tensor.name for tensor in item.writes]) for item in outline.passes
    ]
    assert report["error"] is None


def test_a_batch_too_large_for_the_machine_is_still_measured(command):
    shown = command("inspect", heddle.example(), "--json", "--envs", 2**24).stdout
    assert json.loads(shown)["memory_bytes"] > 2**24 * 640 * 360 * 4


def test_the_graph_joins_passes_through_tensors(command):
    graph = command("inspect", heddle.example(), "--dot").stdout
    names = dict(re.findall(r'(\w+) \[.*tooltip="([^"]*)', graph))
    edges = {(names[start], names[end]) for start, end in re.findall(r"(\w+) -> (\w+);", graph)}
    node = next(item for item in heddle.inspect(heddle.example()).passes if item.stage == "nodes")
    assert {
        ("/Render/Demo", "/Render/Demo/LdrColor"),
        ("/Render/Demo/LdrColor", node.name),
        (node.name, node.writes[0].name),
    } <= edges
    assert graph.startswith("digraph heddle {") and graph.endswith("}\n")


def test_no_code_of_a_kernel_is_even_loaded(command, tmp_path):
    source = """
        __attribute__((constructor)) static void on_load() { __builtin_trap(); }
        __global__ void kernel(const float *in, float *out) { __builtin_trap(); }"""
    scene = node_scene(tmp_path, source, array_script(), inputs=[DISTANCE])
    assert "/Render/Test/Node  (nodes)" in command("inspect", scene).stdout


def test_a_scene_that_cannot_run_still_shows_its_prims(command, tmp_path):
    scene = node_scene(tmp_path, "\nnonsense here;", array_script(), inputs=[DISTANCE])
    result = command("inspect", scene, status=1)
    assert "/World/Ball  Sphere" in result.stdout and "kernel.cu:2" in result.stderr
    report = json.loads(command("inspect", scene, "--json", status=1).stdout)
    assert report["prims"] and "kernel.cu:2" in report["error"] and "tensors" not in report
    absent = json.loads(command("inspect", "absent.usda", "--json", status=1).stdout)
    assert "does not exist" in absent["error"]


def test_odd_names_are_escaped(command, tmp_path):
    name = os.fsdecode(b'a "b" \x1b\n\xff \xc3\xa9.usda')
    scene = write_files(tmp_path, {name: '#usda 1.0\ndef "A" (apiSchemas = ["x\\\\\\"y"]) {}'})
    report = json.loads(command("inspect", scene, "--json").stdout)
    assert report["layers"] == [str(tmp_path / 'a "b" \x1b\n\ufffd é.usda')]
    assert report["prims"][0]["schemas"] == ['x\\"y']
    assert "\x1b" not in command("inspect", scene).stdout


def test_run_takes_variants(command, scene, tmp_path):
    command("run", scene, "--device=cpu", "--dt=1e-4", "--variant=/World:height=high")
    positions = np.load(tmp_path / "out/physics/rigid.positions.0000.npy")
    assert positions[0, 0, 2] == pytest.approx(9, abs=1e-3)
    for name in ("run", "inspect"):
        assert "low" in command(name, scene, "--variant", "/World:height=tall", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["inspect"],
        ["inspect", "scene.usda", "--json", "--dot"],
        ["inspect", "scene.usda", "--frames=2"],
        ["run", "scene.usda", "--json"],
        ["run", "scene.usda", "--variant", "World:height=low"],
        ["run", "scene.usda", "--variant", "/World:height"],
    ],
)
def test_wrong_usage(command, arguments):
    assert command(*arguments, status=2).stderr.startswith("heddle: error: ")
