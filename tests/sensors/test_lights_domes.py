"""Textured domes: their orientation, and the light that they give."""

import numpy as np
import OpenEXR
import pytest
from light_scenes import (
    light,
    material,
    on_ball,
    open_lit,
    radiance,
    read_radiance,
    sphere_grid,
    unit,
)
from reference_scene import Shape, View, looking, pose

TURN = (0.4, -0.9, 0.5)
VIEW = {"transform": looking((1, -6, 2)), "size": (20, 20), "aperture": (14, 14)}
POLE_TO_Z = pose(turn=(np.pi / 2, 0, 0))[:, :3]


def paint(path, texels):
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(texels, np.float32)}).write(str(path))
    return f"asset inputs:texture:file = @{path.name}@"


@pytest.mark.parametrize(
    ("kind", "up", "line", "is_z"),
    [
        ("DomeLight", "Y", "", False),
        ("DomeLight", "Z", "", False),
        ("DomeLight_1", "Y", "", False),
        ("DomeLight_1", "Z", "", True),
        ("DomeLight_1", "Y", "token poleAxis = 'Z'", True),
        ("DomeLight_1", "Z", "token poleAxis = 'Y'", False),
    ],
)
def test_the_background_is_the_map_as_openexr_orients_it(tmp_path, device, kind, up, line, is_z):
    file = paint(tmp_path / "sky.exr", 1 + sphere_grid(256)[0])  # each texel tells its direction
    sky = light(kind, pose((5, 6, 7), TURN, (3, 3, 3)), file, line, intensity=100, color=(1, 2, 3))
    axes = pose(turn=TURN)[:, :3] @ (POLE_TO_Z if is_z else np.eye(3))
    for eye in [(1, 2, 0.5), (-1, -2, -0.5)]:
        view = View(looking(eye), size=(96, 72), focal_length=15)
        seen = radiance(tmp_path, device, view, [sky], up=up) / (100, 200, 300) - 1
        np.testing.assert_allclose(seen, unit(view.rays()[1]) @ axes, atol=0.02)


def sunny_sky(rows):
    directions, angles = sphere_grid(rows)
    sun = np.exp(60 * (directions @ unit(np.array([0.5, 0.7, -0.4])) - 1))
    texels = np.where(directions[..., 1:2] > 0, (0.3, 0.5, 1), (0.2, 0.1, 0.05))
    return texels + sun[..., None] * (60, 50, 30), directions, angles


@pytest.mark.parametrize("rows", [32, 150])
def test_a_matte_ball_gathers_the_map(tmp_path, device, rows):
    texels, directions, angles = sunny_sky(rows)
    sky = light("DomeLight", pose(turn=TURN), paint(tmp_path / "sky.exr", texels), intensity=100)
    plain = light("DomeLight", pose(), name="Plain", intensity=20)
    shown, normals, _ = on_ball(View(**VIEW))
    cosines = np.maximum(normals @ pose(turn=TURN)[:, :3] @ directions.reshape(-1, 3).T, 0)
    expected = 20 + 100 / np.pi * cosines @ (texels * angles[..., None]).reshape(-1, 3)
    seen = radiance(
        tmp_path, device, View(**VIEW), [sky, plain, Shape("A", color=(1, 1, 1), radius=1)]
    )
    np.testing.assert_allclose(seen[shown], expected, rtol=0.03)


def metal_ball(tmp_path, device, texels, roughness):
    sky = light("DomeLight", pose(turn=TURN), paint(tmp_path / "sky.exr", texels), intensity=100)
    prims = [sky, material("M", (1, 1, 1), metallic=1, roughness=roughness)]
    prims.append(Shape("A", radius=1, extra="rel material:binding = </M>"))
    shown, normals, eyes = on_ball(View(**VIEW))
    axes = pose(turn=TURN)[:, :3]
    return radiance(tmp_path, device, View(**VIEW), prims)[shown] / 100, normals @ axes, eyes @ axes


def test_a_mirror_shows_the_map(tmp_path, device):
    seen, normals, eyes = metal_ball(tmp_path, device, 1 + sphere_grid(64)[0], 0)
    mirrored = 2 * normals * (normals * eyes).sum(-1, keepdims=True) - eyes
    np.testing.assert_allclose(seen - 1, mirrored, atol=0.03)


@pytest.mark.parametrize("roughness", [0.25, 0.4, 0.7, 1])
def test_rough_metal_blurs_the_map_much_as_ggx_does(tmp_path, device, roughness):
    texels, directions, angles = sunny_sky(64)
    seen, normals, eyes = metal_ball(tmp_path, device, texels, roughness)
    directions, alpha2 = directions.reshape(-1, 3), roughness**4
    heights = (unit(directions + eyes[:, None]) * normals[:, None]).sum(-1)
    cosines = np.maximum(normals @ directions.T, 0)
    facing = (normals * eyes).sum(-1, keepdims=True)
    roots = [np.sqrt(alpha2 + (1 - alpha2) * cosine**2) for cosine in (facing, cosines)]
    weights = cosines * angles.ravel() / (cosines * roots[0] + facing * roots[1])
    weights /= (1 + (alpha2 - 1) * heights**2) ** 2
    expected = weights @ texels.reshape(-1, 3) / weights.sum(-1, keepdims=True)
    assert np.abs(seen - expected).mean() < 0.2 * expected.mean()


@pytest.mark.parametrize("contents", [None, b"\x76\x2f\x31\x01 and no more"])
def test_a_dome_without_its_texture_keeps_its_colour(tmp_path, device, contents):
    if contents:
        (tmp_path / "sky.exr").write_bytes(contents)
    sky = light("DomeLight", pose(), "asset inputs:texture:file = @sky.exr@", intensity=100)
    prims = [sky, Shape("A", color=(1, 1, 1))]
    with open_lit(tmp_path, device, View(**VIEW), prims, strict=False) as sim:
        np.testing.assert_allclose(read_radiance(sim), 100, rtol=1e-5)
        (warning,) = sim.diagnostics()
    assert "/Lamp" in warning and "sky.exr" in warning


def test_each_environment_chooses_its_domes_texture(tmp_path, device):
    colors = np.array([(1, 0.5, 0), (0, 2, 0.25), (1, 1, 1)])
    for name, color in zip("ab", colors, strict=False):
        file = paint(tmp_path / f"{name}.exr", np.ones((1, 2, 3)) * color)
    sky = light(
        "DomeLight", pose(), file, "asset[] heddle:files = [@a.exr@, @b.exr@, @@]", intensity=100
    )
    with open_lit(
        tmp_path, device, View(**VIEW), [sky, Shape("A", color=(1, 1, 1))], envs=3
    ) as sim:
        np.testing.assert_allclose(read_radiance(sim) - 100 * colors[1], 0, atol=0.05)
        sim.bind("/Lamp", attribute="heddle:file").write(np.int32([2, 0, 1]))
        np.testing.assert_allclose(read_radiance(sim) - 100 * colors[[2, 0, 1], None], 0, atol=0.05)
