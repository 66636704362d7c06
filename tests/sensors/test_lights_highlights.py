"""Specular reflection in the fast mode, against GGX in NumPy."""

import numpy as np
import pytest
from light_scenes import light, material, on_ball, radiance, sphere_grid, unit
from reference_scene import Plane, Shape, View, looking, pose

BOUND = "rel material:binding = </M>"
BALL = Shape("A", radius=1, extra=BOUND)
TOWARDS = unit(np.array([0.8, -0.5, 0.6]))


def ball_view():
    return View(looking((1, -6, 2)), size=(24, 24), aperture=(14, 14))


def ggx(normals, eyes, towards, roughness, head_on):
    """One bounce's BRDF times the cosine [..., channels], with Smith's correlated masking."""
    halfway, alpha2 = unit(eyes + towards), roughness**4
    facing, cosine, height = (
        (normals * v).sum(-1, keepdims=True) for v in (eyes, towards, halfway)
    )
    density = alpha2 / (np.pi * (1 + (alpha2 - 1) * height**2) ** 2)
    masking = 2 / sum(np.sqrt(1 + alpha2 * (1 / c**2 - 1)) for c in (facing, cosine))
    fresnel = head_on + (1 - head_on) * (1 - (eyes * halfway).sum(-1, keepdims=True)) ** 5
    return (cosine > 0) * density * masking * fresnel / (4 * facing)


def layer(normals, eyes, roughness, head_on):
    """What the further bounces multiply it by, and its albedo with them."""
    directions, angles = sphere_grid(48)
    facing = np.linspace(0.3, 1, 15)
    views = np.column_stack([np.sqrt(1 - facing**2), facing, 0 * facing])[:, None, None]
    lobes = ggx(np.array([0, 1, 0]), views, directions, roughness, np.array([*head_on, 1]))
    table = np.einsum("vrcx,rc->xv", lobes, angles)
    *albedo, single = (np.interp((normals * eyes).sum(-1), facing, row)[:, None] for row in table)
    gain = 1 + max(head_on) * (1 / single - 1)
    return gain, gain * np.hstack(albedo)


@pytest.mark.parametrize(
    ("metallic", "roughness", "clearcoat"),
    [(0, 0.35, 0), (0, 0.8, 0), (1, 0.35, 0), (1, 1, 0), (0, 0.7, 1)],
)
def test_a_highlight_is_ggx(tmp_path, device, metallic, roughness, clearcoat):
    color = (0.9, 0.4, 0.02)
    inputs = {"metallic": metallic, "roughness": roughness, "clearcoat": clearcoat}
    prims = [material("M", color, **inputs, clearcoatRoughness=0.35), BALL]
    sun = light("DistantLight", looking(TOWARDS), intensity=1000, angle=0)
    shown, normals, eyes = on_ball(ball_view())
    head_on = np.array(color if metallic else (0.04,) * 3)
    gain, albedo = layer(normals, eyes, roughness, head_on)
    specular = gain * ggx(normals, eyes, TOWARDS, roughness, head_on)
    cosine = np.maximum(normals @ TOWARDS, 0)[:, None]
    expected = specular + (1 - metallic) * (1 - albedo) * color * cosine / np.pi
    gain, coat_albedo = layer(normals, eyes, 0.35, (0.04,) * 3)
    coat = gain * ggx(normals, eyes, TOWARDS, 0.35, 0.04)
    expected += clearcoat * (coat - coat_albedo * expected)
    seen = radiance(tmp_path, device, ball_view(), [sun, *prims])[shown]
    np.testing.assert_allclose(seen, 1000 * expected, rtol=0.035, atol=0.01)


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
@pytest.mark.parametrize(("roughness", "clearcoat"), [(0, 0), (0.6, 1), (1, 0.5)])
def test_white_vanishes_under_a_plain_dome(tmp_path, device, metallic, roughness, clearcoat):
    white = material("M", (1, 1, 1), metallic=metallic, roughness=roughness, clearcoat=clearcoat)
    prims = [light("DomeLight", pose(), intensity=100), white, BALL]
    seen = radiance(tmp_path, device, ball_view(), prims)
    np.testing.assert_allclose(seen, 100, rtol=0.03 if metallic == 0.5 else 1e-4)


@pytest.mark.parametrize("metallic", [0, 1])
@pytest.mark.parametrize("roughness", [0.55, 1])
def test_white_gives_back_all_that_many_lights_bring(tmp_path, device, metallic, roughness):
    count = 400  # evenly over the sphere, so together they are a dome of 100
    heights = 1 - (2 * np.arange(count) + 1) / count
    around = np.sqrt(1 - heights**2) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * np.arange(count))
    inputs = {"intensity": 400 * np.pi / count, "angle": 0, "shadow_enable": False}
    suns = [
        light("DistantLight", looking(towards), name=f"Sun{index}", **inputs)
        for index, towards in enumerate(np.column_stack([around.real, around.imag, heights]))
    ]
    white = material("M", (1, 1, 1), metallic=metallic, roughness=roughness)
    seen = radiance(tmp_path, device, ball_view(), [*suns, white, BALL])[on_ball(ball_view())[0]]
    np.testing.assert_allclose(seen, 100, rtol=0.04)


@pytest.mark.parametrize("kind", ["SphereLight", "DiskLight", "RectLight"])
def test_a_mirror_shows_a_lamp_as_bright_and_large_as_it_is(tmp_path, device, kind):
    view = View(pose((0, 0, 1)), size=(48, 48), aperture=(20, 20))
    prims = [light(kind, pose((0, 0, 4)), intensity=5000), Plane("A", extra=BOUND)]
    mirror = material("M", (1, 1, 1), metallic=1, roughness=0)
    seen = radiance(tmp_path, device, view, [*prims, mirror])[:, 0]
    area = 1 if kind == "RectLight" else np.pi / 4
    pixel = (5 * 20 / 40 / 48) ** 2  # at the lamp's image
    assert seen.max() == pytest.approx(5000, rel=0.12)
    assert (seen > 2500).sum() * pixel == pytest.approx(area, rel=0.15)
    assert seen.sum() * pixel == pytest.approx(5000 * area, rel=0.05)


@pytest.mark.parametrize("roughness", [0.3, 0.5, 0.9])
def test_a_wide_light_gives_a_highlight_like_the_sum_over_it(tmp_path, device, roughness):
    sun = light("DistantLight", looking(TOWARDS), intensity=1000, angle=30)
    prims = [sun, material("M", (1, 1, 1), metallic=1, roughness=roughness), BALL]
    shown, normals, eyes = on_ball(ball_view())
    directions, angles = sphere_grid(64)
    within = directions @ TOWARDS > np.cos(np.radians(15))
    parts = ggx(normals[:, None], eyes[:, None], directions[within], roughness, 1)[..., 0]
    gain = layer(normals, eyes, roughness, (1, 1, 1))[0]
    expected = 1000 * gain[:, 0] * (parts @ angles[within]) / angles[within].sum()
    seen = radiance(tmp_path, device, ball_view(), prims)[shown, 0]
    assert seen.sum() == pytest.approx(expected.sum(), rel=0.1)
    assert np.abs(seen - expected).sum() < 0.3 * expected.sum()


@pytest.mark.parametrize("kind", ["DomeLight", "DistantLight"])
def test_the_diffuse_and_specular_factors_scale_their_parts(tmp_path, device, kind):
    def lit(color, **factors):
        prims = [
            light(kind, looking(TOWARDS), intensity=900, **factors),
            material("M", color),
            BALL,
        ]
        return radiance(tmp_path, device, ball_view(), prims)[on_ball(ball_view())[0]]

    whole, specular = lit((0.8, 0.5, 0.2)), lit((0, 0, 0))
    assert specular.max() > 20
    expected = 0.5 * (whole - specular) + 3 * specular
    np.testing.assert_allclose(lit((0.8, 0.5, 0.2), diffuse=0.5, specular=3), expected, 1e-4)


def test_a_mirror_shows_where_the_floor_hides_the_dome(tmp_path, device):
    prims = [
        light("DomeLight", pose(), intensity=100),
        material("M", (1, 1, 1), metallic=1, roughness=0),
    ]
    floor = Plane("Floor", pose((0, 0, -1)), width=1e5, length=1e5)
    shown, normals, eyes = on_ball(ball_view())
    rises = 2 * normals[:, 2] * (normals * eyes).sum(-1) > eyes[:, 2]
    seen = radiance(tmp_path, device, ball_view(), [*prims, BALL, floor], dome_rays=4)
    np.testing.assert_allclose(seen[shown, 0], np.where(rises, 100, 30), atol=2)
