"""The files of sensors' outputs that are not colours, feeding those, and faults in a scene."""

import json

import numpy as np
import pytest
from PIL import Image

import heddle
from support.scenes import COLOR, WORLD, product, variable, write_scene

STUDIO = heddle.example("studio").parent


def saved(folder, stem):
    stem = folder / "out" / stem
    return np.load(f"{stem}.npy")[0], np.asarray(Image.open(f"{stem}.png"))[..., :3]


def test_normals_and_classes_can_be_read_from_their_pictures(command, tmp_path, device):
    command("demo", "studio", "--device", device, "--envs=1", "--size=64x36", "--format=png,npy")
    normals, colors = saved(tmp_path, "Studio/NormalSD.0000")
    np.testing.assert_allclose(colors, 127.5 * (normals[..., :3] + 1), atol=0.51)
    classes, colors = saved(tmp_path, "Studio/SemanticSegmentation.0000")
    legend = json.loads((tmp_path / "out/Studio/SemanticIdMap.labels.json").read_text())
    assert [row["label"] for row in legend[:3]] == ["BACKGROUND", "UNLABELLED", "class: ball"]
    assert len(np.unique(classes)) == len(legend) - 1
    palette = np.array([list(bytes.fromhex(row["color"][1:])) for row in legend])
    np.testing.assert_array_equal(colors, palette[classes[..., 0]])


def test_motion_is_drawn_as_a_hue(command, tmp_path):
    slide = """double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 24: (-30, 0, 0)}
        uniform token[] xformOpOrder = ["xformOp:translate"]
        color3f[]"""
    render = product("View", ["TargetMotionSD"], variable("TargetMotionSD"), (40, 30))
    scene = write_scene(tmp_path, render, WORLD.replace("color3f[]", slide))
    command("run", scene, "--device=cpu", "--frames=2", "--format=png,npy")
    motion, colors = saved(tmp_path, "View/TargetMotionSD.0001")
    is_ball = motion[..., 3] == 1
    assert (colors[~is_ball] == 255).all()
    assert is_ball.any() and (colors[is_ball, 0] == 255).all() and (colors[is_ball, 1:] < 40).all()


def test_a_composite_is_saved_and_fed_by_its_fields(command, tmp_path, device):
    arguments = ("demo", "lidar", "--device", device, "--envs=2")
    arguments += ("--set=/World/Rover/Lidar.omni:sensor:Core:rotPatternFiringResDeg=10",)
    command(*arguments)
    folder = tmp_path / "out/Scan"
    assert np.load(folder / "PointCloud.params.maxPoints.0000.npy").tolist() == [36 * 128] * 2
    assert np.load(folder / "Heights.0000.npy").any(axis=(1, 2)).all()

    np.save(tmp_path / "counts.npy", [[0], [2000]])
    command(*arguments, "--feed=PointCloud.Counts=counts.npy")
    assert np.load(folder / "Heights.0000.npy").any(axis=(1, 2)).tolist() == [False, True]
    np.save(tmp_path / "counts.npy", [1, 2, 3])
    message = command(*arguments, "--feed=PointCloud.Counts=counts.npy", status=1).stderr
    assert "has the shape [3]" in message and "takes [2, 1]" in message


@pytest.mark.parametrize("share", [None, 0, 0.5], ids=["missing", "empty", "cut short"])
def test_a_bad_texture_names_its_shader_and_the_scene_is_drawn(command, tmp_path, device, share):
    if share is not None:
        whole = (STUDIO / "tiles.png").read_bytes()
        (tmp_path / "bad.png").write_bytes(whole[: int(share * len(whole))])
    arguments = ("demo", "studio", "--device", device, "--size=16x9")
    arguments += ("--set=/Looks/Tiles/Picture.inputs:file=bad.png",)
    message = command(*arguments).stderr
    assert "/Looks/Tiles/Picture" in message and "bad.png" in message
    assert (tmp_path / f"out/Studio/{COLOR}.0000.png").exists()
    command(*arguments, "--strict", status=1)


TRIANGLE = ("points=0,0,0,1,0,0,0,1,0", "faceVertexCounts=3", "faceVertexIndices=0,1,2")


@pytest.mark.parametrize(
    ("prim", "settings"),
    [
        ("/World/GoldRing", (*TRIANGLE, "faceVertexIndices=0,1,3")),
        ("/World/GoldRing", (*TRIANGLE, "faceVertexIndices=0,1,-1")),
        ("/World/GoldRing", (*TRIANGLE, "faceVertexIndices=0,1")),
        ("/World/GoldRing", (*TRIANGLE, "points=0,0,0,1,0,0,0,nan,0")),
        ("/World/Camera", ("horizontalAperture=0",)),
        ("/World/Camera", ("focalLength=0",)),
        ("/Render/Studio", ("resolution=0,36",)),
    ],
)
def test_a_fault_names_its_prim_and_attribute(command, prim, settings):
    flags = [f"--set={prim}.{setting}" for setting in settings]
    message = command("demo", "studio", "--device=cpu", *flags, status=1).stderr
    assert prim in message and settings[-1].split("=")[0] in message
