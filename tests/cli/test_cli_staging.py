"""What `run` adds to a scene that lacks a camera, a product or a light; --size and --mode."""

import numpy as np
import pytest
from PIL import Image

from support.bodies import body_scene
from support.scenes import COLOR, DISTANCE, WORLD, product, variable, write_scene

BALL = """def Sphere "Ball" {
    double radius = 40
    color3f[] primvars:displayColor = [(0.9, 0.1, 0.1)]
    double3 xformOp:translate = (500, -300, 70)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"""


COPIES = """over "Parts" {
    def Sphere "Ball" {
        color3f[] primvars:displayColor = [(0.9, 0.1, 0.1)]
    }
}
def PointInstancer "Copies" {
    rel prototypes = </Parts/Ball>
    int[] protoIndices = [0]
    point3f[] positions = [(0, 0, 0)]
}"""


def picture(folder, name="Camera"):
    return np.asarray(Image.open(folder / f"out/{name}/LdrColor.0000.png"))[..., :3].astype(int)


def is_red(pixels):
    return pixels[..., 0] > pixels[..., 2] + 30


def test_bare_shapes_are_framed_and_lit(command, tmp_path, device):
    scene = write_scene(tmp_path, "", BALL)
    said = command("run", scene, "--device", device, "--size=48x36", "--strict").stdout
    for added in ("/Camera was added", "/Render/Camera was added", "/Light/Sun were added"):
        assert added in said
    pixels = picture(tmp_path)
    ball = is_red(pixels)
    assert ball.shape == (36, 48) and ball[18, 24] and ball.mean() > 0.1
    assert not ball[[0, -1]].any() and not ball[:, [0, -1]].any()
    assert np.ptp(pixels[ball, 0]) > 20


def test_settings_reach_the_scene_before_it_is_framed_and_what_was_added(command, tmp_path):
    scene = write_scene(tmp_path, "", BALL)
    moved, small = "/Ball.xformOp:translate=-900,0,0", "/Render/Camera.resolution=20,15"
    command("run", scene, "--device=cpu", "--set", moved, "--set", small)
    assert picture(tmp_path).shape == (15, 20, 3) and is_red(picture(tmp_path))[7, 10]


def test_the_scenes_own_camera_and_light_are_used(command, tmp_path):
    said = command("run", write_scene(tmp_path, ""), "--device=cpu", "--envs=64").stdout
    assert "/Render/Camera was added for /World/Camera" in said and "no light" not in said
    assert picture(tmp_path).shape == (8 * 88, 8 * 120, 3)  # the aperture's shape


def test_a_product_without_a_camera_is_given_one(command, tmp_path):
    render = product("View", [COLOR], variable(COLOR), (24, 18))
    scene = write_scene(tmp_path, render.replace("rel camera = </World/Camera>", ""), BALL)
    assert "/Render/View names no camera" in command("run", scene, "--device=cpu").stdout
    assert is_red(picture(tmp_path, "View"))[9, 12]
    assert [folder.name for folder in (tmp_path / "out").iterdir()] == ["View"]
    assert "rel camera" in command("run", scene, "--as-is", status=1).stderr


def test_distances_need_no_light(command, tmp_path):
    render = product("View", [DISTANCE], variable(DISTANCE), (24, 18))
    scene = write_scene(tmp_path, render, WORLD.replace("DomeLight", "Scope"))
    assert "light" not in command("run", scene, "--device=cpu").stdout


@pytest.mark.parametrize(
    ("flag", "is_drawn"), [("--size=8x6", 1), ("--format=npy", 0), ("--as-is", 0)]
)
def test_bodies_get_a_picture_unless_only_arrays_are_wanted(command, tmp_path, flag, is_drawn):
    command("run", body_scene(tmp_path, None), "--device=cpu", flag)
    assert (tmp_path / "out/physics/rigid.positions.0000.npy").exists()
    assert any((tmp_path / "out").glob("*/LdrColor.0000.png")) == is_drawn


def test_the_path_traced_mode_smooths_edges(command, tmp_path, device):
    scene = write_scene(tmp_path, product("View", [COLOR], variable(COLOR)))
    shades = {}
    for mode in ("fast", "path"):
        command("run", scene, "--device", device, "--size=24x18", "--mode", mode)
        blues = picture(tmp_path, "View")[..., 2]
        shades[mode] = ((blues > blues[9, 12] + 15) & (blues < blues[0, 0] - 15)).sum()
    assert shades["fast"] == 0 and shades["path"] > 10


@pytest.mark.parametrize(
    "flag", ["--size=0x4", "--size=4", "--size=4x", "--size=4x16385", "--size=-4x4", "--mode=slow"]
)
def test_a_bad_size_or_mode_is_wrong_usage(command, flag):
    name, value = flag.split("=")
    assert f"{name} cannot be '{value}'" in command("demo", flag, status=2).stderr


@pytest.mark.parametrize("world", [WORLD, COPIES], ids=["ball", "copies"])
def test_overs_do_not_hide_the_shapes_or_the_product(command, tmp_path, world):
    scene = write_scene(tmp_path, "", world)
    scene.write_text(scene.read_text().replace('def Scope "Render"', 'over "Render"'))
    command("run", scene, "--device=cpu", "--size=16x12")
    assert is_red(picture(tmp_path))[6, 8]


def test_a_size_is_refused_where_no_camera_takes_it(command):
    assert "camera's RenderProduct" in command("demo", "lidar", "--size=8x8", status=1).stderr
