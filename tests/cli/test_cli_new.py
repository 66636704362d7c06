"""heddle new."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pxr import Usd


def test_the_node_runs_and_passes_its_own_test(command, tmp_path, device):
    said = command("new", "Gain").stdout
    folder = tmp_path / "Gain"
    names = {"Gain.cu", "Gain.cu.lua", "Gain.usda", "scene.usda", "test_Gain.py", ".luarc.json"}
    assert {path.name for path in folder.iterdir()} == names <= set(said.split())
    assert "cd Gain\n  heddle run scene.usda" in said

    command("run", "Gain/scene.usda", "--device", device, "--format=png,npy", "--strict")
    color, result = (
        np.load(tmp_path / f"out/View/{name}.0000.npy") for name in ("LdrColor", "Result")
    )
    assert color[..., :3].std() > 10
    assert (result[..., :3] == np.minimum(color[..., :3] * 1.5, 255).astype(np.uint8)).all()
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, check=True, timeout=120)

    [library] = json.loads((folder / ".luarc.json").read_text())["workspace.library"]
    assert "cuda.kernel" in (Path(library) / "heddle.lua").read_text()
    stage = Usd.Stage.Open(str(folder / "scene.usda"))
    assert stage.GetAttributeAtPath("/Render/View/Gain.inputs:gain").Get() == 1.5


@pytest.mark.parametrize(
    "name", ["end", "int", "sin", "heddle", "Result", "edge-find", "NODE_FILE", "it's here/Blur/"]
)
def test_awkward_names_compile(command, name):
    [line] = (line for line in command("new", name).stdout.splitlines() if line.startswith("  cd"))
    assert shlex.split(line) == ["cd", name.rstrip("/")]
    assert "(nodes)" in command("inspect", f"{name}/scene.usda", "--strict").stdout


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ([], "heddle new Blur"),
        (["A", "B"], "one name"),
        (["--force"], "no option"),
        (["Scene"], "scene.usda is the scene"),
        *(([name], "start with a letter") for name in ("", ".", "3d", "a b", "a.cu", 'a"', "é")),
        (["a" * 65], "up to 64"),
    ],
)
def test_a_name_that_cannot_work(command, tmp_path, arguments, hint):
    assert hint in command("new", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(command, tmp_path):
    (tmp_path / "Blur").mkdir()
    (tmp_path / "Blur/scene.usda").write_text("mine")
    assert (
        "Blur/scene.usda exists, so nothing was written" in command("new", "Blur", status=1).stderr
    )
    assert [path.read_text() for path in (tmp_path / "Blur").iterdir()] == ["mine"]
    (tmp_path / "File").write_text("mine")
    assert "cannot write File/File.cu: Not a directory" in command("new", "File", status=1).stderr


def test_a_broken_installation_leaves_nothing(command, program, build_folder, tmp_path):
    prefix = tmp_path / 'a "b"'
    (prefix / "bin").mkdir(parents=True)
    shutil.copytree(build_folder / "share/heddle/templates", prefix / "share/heddle/templates")
    options = {
        "executable": shutil.copy(program, prefix / "bin"),
        "env": {"LD_LIBRARY_PATH": str(build_folder / "lib")},
    }
    command("new", "Whole", **options)
    settings = json.loads((tmp_path / "Whole/.luarc.json").read_text())
    assert settings["workspace.library"] == [str(prefix / "share/heddle/lua")]
    (prefix / "share/heddle/templates/scene.usda").unlink()
    assert "install Heddle again" in command("new", "Half", status=1, **options).stderr
    assert not (tmp_path / "Half").exists()


def test_a_slang_node_runs_and_a_compile_error_fails(command, tmp_path, device):
    said = command("new", "Gain", "--language", "slang").stdout
    assert {"Gain.slang", "Gain.slang.lua"} <= set(said.split())
    command("run", "Gain/scene.usda", "--device", device, "--format=npy", "--strict")
    color, result = (
        np.load(tmp_path / f"out/View/{name}.0000.npy") for name in ("LdrColor", "Result")
    )
    assert np.abs(result[..., :3] - np.minimum(color[..., :3] * 1.5, 255)).max() <= 0.5
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / "Gain", check=True, timeout=120
    )
    assert "heddle_shader" not in command("inspect", "Gain/scene.usda", "--strict").stdout

    source = tmp_path / "Gain/Gain.slang"
    source.write_text(source.read_text().replace("settings.gain", "settings.gian"))
    for action in ("run", "check"):
        failed = command(action, "Gain/scene.usda", status=1)
        assert "Gain.slang:20" in failed.stderr + failed.stdout
