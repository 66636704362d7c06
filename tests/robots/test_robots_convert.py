"""Finding, converting and caching models."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import heddle
from heddle.convert import scene_file

pytestmark = pytest.mark.usefixtures("converters")


def command(*arguments, **options):
    line = [sys.executable, "-m", "heddle.convert", *arguments]
    return subprocess.run(line, capture_output=True, text=True, **options)


def refusal(path, **options):
    with pytest.raises(heddle.Error) as caught:
        scene_file(path, **options)
    return str(caught.value)


def body_count(scene):
    return heddle.Runtime(scene, device="cpu").tensor("rigid.masses").shape[1]


def test_what_is_no_model_comes_back_unchanged(tmp_path):
    (tmp_path / "scene").write_text("#usda 1.0\n")
    for name in (
        "a.usda",
        "b.usdz[c.usdc]",
        "file:/a.urdf",
        tmp_path / "scene",
        tmp_path,
        "no.xml",
    ):
        assert scene_file(name) == str(name)


def test_the_cache_follows_every_file_that_is_named(crane):
    first = Path(scene_file(crane))
    written = first.stat().st_mtime_ns
    assert scene_file(crane) == str(first) and first.stat().st_mtime_ns == written
    assert first.is_relative_to(os.environ["HEDDLE_CACHE_DIR"])
    mesh = crane.with_name("wedge.obj")  # named by an included file
    mesh.write_text(mesh.read_text().replace("0.06", "0.07"))
    assert scene_file(crane) != str(first)


def test_the_content_tells_the_language(crane, arm):
    arm.write_bytes(b"\xef\xbb\xbf" + arm.read_bytes().replace(b"\n", b"\r\n"))
    assert body_count(scene_file(arm.rename(arm.with_name("arm $(x).xml")))) == 7
    assert body_count(scene_file(crane.rename(crane.with_suffix(".urdf")))) == 8


def test_simultaneous_commands_write_what_stands_alone(arm, tmp_path):
    cache = {**os.environ, "HEDDLE_CACHE_DIR": str(tmp_path / "cache")}
    line = [sys.executable, "-m", "heddle.convert", arm, "-o"]
    runs = [subprocess.Popen([*line, tmp_path / name], env=cache) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(list((tmp_path / "cache/models").iterdir())) == 1
    assert command(arm, cwd=tmp_path / "a", env=cache).stdout == "arm.usda\n"

    (tmp_path / "arm.usda").write_text("#usda 1.0\n")
    assert "arm.usda exists" in command(arm, cwd=tmp_path, env=cache).stderr
    assert (tmp_path / "arm.usda").read_text() == "#usda 1.0\n"
    for folder in (arm.parent, tmp_path / "cache"):
        shutil.rmtree(folder)
    assert body_count((tmp_path / "b").rename(tmp_path / "moved") / "arm.usda") == 7


def test_a_cache_that_cannot_be_made_costs_only_time(arm, monkeypatch):
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(arm / "cache"))
    assert body_count(scene_file(arm)) == 7


@pytest.mark.parametrize(
    ("urdf", "package", "variable"),
    [
        ("src/parts/urdf", "src/parts", None),
        ("src/robot/urdf", "src/parts", None),
        ("parts-main/urdf", "parts-main", None),
        ("robot", "ros/group/parts", "ROS_PACKAGE_PATH"),
        ("robot", "ros/share/parts", "AMENT_PREFIX_PATH"),
        ("robot", "anywhere", "option"),
    ],
)
def test_ros_packages_are_found(arm, tmp_path, monkeypatch, urdf, package, variable):
    path = tmp_path / urdf / "arm.urdf"
    path.parent.mkdir(parents=True)
    path.write_text(arm.read_text().replace("beam.obj", "package://parts/meshes/beam.obj"))
    shutil.copytree(arm.parent, tmp_path / package / "meshes")
    if variable:
        assert "arm.urdf:" in refusal(path) and "--package NAME=DIR" in refusal(path)
        monkeypatch.setenv(variable, str(tmp_path / "ros"))
    packages = {"parts": tmp_path / package} if variable == "option" else None
    sim = heddle.Runtime(scene_file(path, packages=packages), device="cpu")
    assert sim.tensor("collider.offsets").shape[1] == 7


def test_a_stray_point_does_not_cost_the_mesh_and_a_bad_one_is_told(arm):
    mesh = arm.with_name("beam.obj")
    mesh.write_text(mesh.read_text() + "v 9 9 9\n")
    assert heddle.Runtime(scene_file(arm), device="cpu").tensor("collider.offsets").shape[1] == 7
    mesh.write_text("nothing\n")
    assert "beam.obj" in "".join(heddle.Runtime(scene_file(arm), device="cpu").diagnostics())
    assert "warning: arm.urdf: " in command(arm, "--stiffness", "0", cwd=arm.parent).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<robot name="r">\n<link></robot>', "model:2: this is not valid XML"),
        ("<sdf/>", "neither URDF nor MJCF"),
        ('<robot name="r"><xacro:include filename="a"/></robot>', "xacro model > robot.urdf"),
        ('<robot name="../r"/>', "take the / out"),
        ('<robot name="r">\n<mesh filename="gone.stl"/></robot>', ":2: the mesh gone.stl was not"),
        ('<robot name="r"><joint name="j" type="odd"/></robot>', "cannot be converted: .*odd"),
        ('<mujoco><asset><mesh file="gone.stl"/></asset></mujoco>', "gone.stl"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, text, words):
    (tmp_path / "model").write_text(text)
    with pytest.raises(heddle.Error, match=words):
        scene_file(tmp_path / "model")


def test_bad_options_are_refused(arm, crane):
    assert "not negative" in refusal(arm, stiffness=-1)
    assert "only for URDF" in refusal(crane, floating=True)
    assert "not a URDF file" in refusal(scene_file(crane), stiffness=100)
    assert command(arm, "--package", "parts").returncode == 2


def test_a_limp_robot_is_told_with_the_cure(arm, crane, caplog):
    scene_file(crane)
    scene_file(arm, stiffness=0)
    assert not caplog.messages
    heddle.Stage(arm)
    (message,) = caplog.messages
    assert "limp" in message and "stiffness=" in message
    assert "give --stiffness" in command(arm, cwd=arm.parent).stderr
    assert "limp" not in command(arm, "--stiffness", "0", cwd=arm.parent).stderr


def test_a_missing_converter_gives_the_cure(arm, tmp_path, monkeypatch):
    monkeypatch.setenv("HEDDLE_CONVERTER_PYTHON", str(tmp_path / "bare/bin/python"))
    assert "set HEDDLE_CONVERTER_PYTHON" in refusal(arm)
    venv.create(tmp_path / "bare", symlinks=True)
    assert "pip install 'heddle-sim[convert]'" in refusal(arm)
