"""Paths, URIs and resolvers, and files as people save them."""

import os
import shutil
import subprocess
import sys

import pytest

import heddle
from support.packages import LFS_POINTER, write_files, zipped

PART = '#usda 1.0\n(defaultPrim = "P")\ndef "P" {\ndouble size = 7.5\nasset skin = @skin.png@\n}'


def referring(*assets):
    prims = (f'def "P{index}" (references = @{path}@) {{}}' for index, path in enumerate(assets))
    return "#usda 1.0\n" + "\n".join(prims)


def test_every_spelling_of_a_file_is_one_layer(tmp_path):
    part = write_files(tmp_path, {"pièces 100%/part.usda": PART})
    (tmp_path / "link").symlink_to(part.parent)
    part.with_name("latest.usda").symlink_to(part.name)
    spellings = [
        "pièces 100%/part.usda",
        ".\\pièces 100%\\part.usda",
        "./absent/..//pièces 100%/part.usda",
        part,
        part.as_uri(),
        part.as_uri().replace("file://", "FILE://localhost"),
        part.as_uri().replace("file://", "file:"),
        "link/part.usda",
        "link/latest.usda",
    ]
    scene = write_files(tmp_path, {"my scène.usda": referring(*spellings)})
    stage = heddle.Stage(scene.as_uri())
    assert [stage.get(f"/P{index}.size") for index in range(len(spellings))] == [7.5] * 9
    assert stage.layers() == [str(scene), str(part)]


def test_paths_are_relative_to_a_link_and_not_to_its_target(tmp_path):
    middle = '#usda 1.0\n(defaultPrim = "M")\ndef "M" (references = @../part.usda@) {}'
    files = {
        "scene.usda": referring("a/real/middle.usda", "b/link/middle.usda"),
        "a/real/middle.usda": middle,
        "a/part.usda": PART,
        "b/part.usda": PART.replace("7.5", "2"),
    }
    scene = write_files(tmp_path, files)
    (tmp_path / "b/link").symlink_to(tmp_path / "a/real")
    stage = heddle.Stage(scene)
    assert (stage.get("/P0.size"), stage.get("/P1.size")) == (7.5, 2)


def test_a_stage_outlives_a_change_of_folder(tmp_path, monkeypatch):
    scene = '#usda 1.0\ndef "A" (variantSets = "v") {\nvariantSet "v" = {\n'
    scene += '"on" (references = @part.usda@) {}\n}\n}'
    write_files(tmp_path / "here", {"scene.usda": scene, "part.usda": PART})
    monkeypatch.chdir(tmp_path / "here")
    stage = heddle.Stage("scene.usda")
    monkeypatch.chdir(tmp_path)
    stage.select_variant("/A", "v", "on")
    assert stage.get("/A.skin") == str(tmp_path / "here/skin.png")
    heddle.Runtime(stage, device="cpu").close()


@pytest.mark.parametrize(
    ("asset", "problem"),
    [
        ("parts/été.usda", r"parts/été\.usda does not exist, but .*/Parts/Été\.USDA does"),
        ("pointer.usdc", r"pointer\.usdc is a Git LFS pointer.*run `git lfs pull`"),
        ("pointer.usdc[a.usda]", "is a Git LFS pointer"),
        ("broken.usda", "a symbolic link to a file that does not exist"),
        ("C:\\Users\\me\\part.usda", "is a Windows path"),
        ("d:/part.usda", "is a Windows path"),
        ("\\\\server\\share\\part.usda", "is a Windows path"),
        ("file:///C:/part.usda", "is a Windows path"),
        ("file://server/part.usda", "on another machine"),
        ("https://example.invalid/part.usda", r"no resolver.*heddle\.HttpResolver\(\)"),
        ("arm.urdf", r"is URDF, not USD; run `python -m heddle\.convert .*arm\.urdf`"),
        ("hand.xml", "is MJCF, not USD"),
        ("huge.usda", "over the limit of 2 GiB"),
    ],
)
def test_a_path_that_cannot_be_used_gets_the_cure(tmp_path, asset, problem):
    files = {
        "scene.usda": referring(asset),
        "Parts/Été.USDA": PART,
        "pointer.usdc": LFS_POINTER,
        "arm.urdf": '\ufeff<?xml version="1.0"?>\n<robot name="arm"/>',
        "hand.xml": "<!-- A hand -->\n<mujoco/>",
        "huge.usda": "#usda 1.0",
    }
    scene = write_files(tmp_path, files)
    os.truncate(tmp_path / "huge.usda", 2**31)
    (tmp_path / "broken.usda").symlink_to("absent.usda")
    with pytest.raises(heddle.Error, match=rf"scene\.usda:2: .*{problem}"):
        heddle.Stage(scene, strict=True)


@pytest.mark.parametrize(
    ("asset", "uri"),
    [
        ("part.usda", "store://host/a/b/part.usda"),
        ("..\\part.usda", "store://host/a/part.usda"),
        ("../../../../part.usda?v=../2", "store://host/part.usda?v=../2"),
        ("/part.usda", "store://host/part.usda"),
        ("//other/part.usda", "store://other/part.usda"),
        ("more://other/part.usda", "more://other/part.usda"),
    ],
)
def test_paths_are_joined_to_the_uri_that_names_them(asset, uri):
    root = "store://host/a/b/scene.usda?token=x/y"
    files = {root: referring(asset, asset), uri: PART}
    assert heddle.Stage(root, resolver=lambda uri: files.pop(uri).encode()).get("/P1.size") == 7.5


@pytest.mark.parametrize("pack", [str.encode, lambda text: zipped({"root.usda": text})])
def test_a_layer_from_a_uri_cannot_name_a_local_file(tmp_path, monkeypatch, pack):
    part = write_files(tmp_path, {"part.usda": PART, "part.usdz": zipped({"part.usda": PART})})
    monkeypatch.chdir(tmp_path)
    uri = part.as_uri()
    for asset in (part, part.name, uri, f"{uri[:-1]}z[part.usda]", f'`"{uri}"`', f'`"{part}"`'):
        # The resolver answers with a file that lies beside the other.
        files = {"store://host/scene": write_files(tmp_path, {"copy": pack(referring(asset))})}
        with pytest.raises(heddle.Error, match=r"may not name|could not give|does not exist"):
            heddle.Stage("store://host/scene", resolver=files.__getitem__, strict=True)


IN_ANOTHER_LOCALE = """
import locale, pathlib, sys
import heddle
from support.scenes import DISTANCE, array_script, node_scene

locale.setlocale(locale.LC_ALL, "tr_TR")
assert locale.localeconv()["decimal_point"] == ","
source = "__global__ void kernel(const float *in, float *out, float gain) { *out = gain + 0.25f; }"
script = array_script().replace(
    "cuda.array(outputs.Out)",
    'cuda.array(outputs.Out), cuda.float(tonumber(("%g"):format(inputs.gain.value + 0.5)))',
)
gain = "float inputs:gain = 1.125"
scene = node_scene(pathlib.Path(sys.argv[1]), source, script, [DISTANCE], extra=gain)
with heddle.Runtime(scene, device=sys.argv[2]) as sim:
    sim.step()
    assert sim.tensor("Out").numpy().item() == 1.875
with heddle.Runtime(heddle.example("cartpole"), device=sys.argv[2]) as sim:
    try:
        sim.step(dt=100.5)
    except heddle.Error as error:
        print(error)
"""


def test_the_hosts_locale_changes_nothing(tmp_path, device):
    making = ["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr_TR"]
    if not shutil.which("localedef") or subprocess.run(making, capture_output=True).returncode:
        pytest.skip("the Turkish locale cannot be made")
    result = subprocess.run(
        [sys.executable, "-c", IN_ANOTHER_LOCALE, tmp_path, device],
        env=os.environ | {"LOCPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "dt is 100.5;" in result.stdout, result.stderr
