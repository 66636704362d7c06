"""examples/chain, and its picture from `inspect --dot`."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pytest

import heddle

CHAIN = "/Render/Chain"


def test_motion_is_coloured_from_the_table(command, tmp_path, device):
    run = ("demo", "chain", "--device", device, "--strict", "--format=png,npy", "--envs=2")
    small = f"--set={CHAIN}.resolution=50,37"
    assert "Previous: every frame is black" in command(*run, small).stdout
    command(*run, small, "--frames=3", f"--set={CHAIN}/Palette.inputs:full=200")
    color, previous, heat = (
        np.stack([np.load(tmp_path / f"out/Chain/{name}.000{frame}.npy") for frame in range(3)])
        for name in ("LdrColor", "Previous", "Heat")
    )
    assert not previous[0].any() and (previous[1:] == color[:-1]).all()
    change = np.abs(color.astype(int) - previous)[..., :3].max(-1, keepdims=True)
    change[0] = 0
    assert change[1].max() > 50
    wanted = np.clip(change * 765 // 200 - [0, 255, 510, 0], [0, 0, 48, 255], 255)
    np.testing.assert_array_equal(heat, wanted)


def test_every_form_says_how_a_node_is_launched(command):
    scene = heddle.example("chain")
    notes = {item.name: item.note for item in heddle.inspect(scene, 4).passes}
    assert notes[CHAIN] is None and notes[f"{CHAIN}/Motion"]
    report = json.loads(command("inspect", scene, "--envs=4", "--json").stdout)
    assert {item["name"]: item["note"] for item in report["passes"]} == notes
    note = notes[f"{CHAIN}/Motion"]
    assert f"launch {note}\n" in command("inspect", scene, "--envs=4").stdout
    assert note in command("inspect", scene, "--envs=4", "--dot").stdout.replace("\\n", " ")


@pytest.mark.skipif(not shutil.which("dot"), reason="no Graphviz")
def test_graphviz_draws_the_chain_inside_its_product(command):
    source = command("inspect", heddle.example("chain"), "--dot").stdout
    drawn = subprocess.run(["dot", "-Tjson"], input=source, capture_output=True, text=True)
    assert drawn.returncode == 0 and not drawn.stderr
    graph = json.loads(drawn.stdout)
    labels = [item["label"].split("\\n")[0] for item in graph["objects"]]
    edges = {(labels[edge["tail"]], labels[edge["head"]]) for edge in graph["edges"]}
    path = ["Chain", "LdrColor", "Motion", "Motion.outputs:Change", "Palette", "Heat"]
    assert {*itertools.pairwise(path), ("Previous", "Motion")} <= edges
    assert {*path} <= {labels[index] for index in graph["objects"][labels.index(CHAIN)]["nodes"]}
