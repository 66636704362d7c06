"""What each kind of light gives a matte surface, against sums over its area."""

import numpy as np
import pytest
from light_scenes import (
    NO_SHADOWS,
    light,
    on_ball,
    on_floor,
    open_lit,
    radiance,
    read_radiance,
    sphere_grid,
    unit,
)
from pxr import UsdLux
from reference_scene import EXPOSURE, Mesh, Plane, Shape, View, cast, encode, looking, pose, render

import heddle

WHITE = (1, 1, 1)
FLOOR = Plane("Floor", color=WHITE, width=1e4, length=1e4)
SIZES = {
    "SphereLight": {"radius": 0.4},
    "RectLight": {"width": 1.2, "height": 0.5},
    "DiskLight": {"radius": 0.45},
}


def above(metre=1):
    return View(looking(np.array([0.5, -3, 6]) * metre), size=(16, 12))


def elements(kind, transform):
    """Points of a light's surface, and their outward areas."""
    linear, centre = transform[:, :3], transform[:, 3]
    if kind == "SphereLight":
        directions, angles = sphere_grid(48)
        radius = SIZES[kind]["radius"] * np.linalg.norm(linear[:, 0])
        areas = directions * angles[..., None] * radius**2
        return centre + radius * directions.reshape(-1, 3), areas.reshape(-1, 3)
    u, v = (np.mgrid[:64, :64].reshape(2, -1) + 0.5) / 64
    if kind == "RectLight":
        width, height = SIZES[kind].values()
        x, y, area = (u - 0.5) * width, (v - 0.5) * height, width * height
    else:
        spot = SIZES[kind]["radius"] * np.sqrt(u) * np.exp(2j * np.pi * v)
        x, y, area = spot.real, spot.imag, np.pi * SIZES[kind]["radius"] ** 2
    outward = np.cross(linear[:, 0], linear[:, 1]) * area / len(u)
    outward *= -np.sign(outward @ linear[:, 2])
    return centre + np.outer(x, linear[:, 0]) + np.outer(y, linear[:, 1]), outward + 0 * x[:, None]


def gathered(kind, transform, points, normals):
    """What white gives back of a radiance of 1."""
    sources, areas = elements(kind, transform)
    offsets = sources - points[:, None]
    leaving = np.maximum(-(offsets * areas).sum(-1), 0)
    arriving = np.maximum((offsets * np.reshape(normals, (-1, 1, 3))).sum(-1), 0)
    return (leaving * arriving / (offsets**2).sum(-1) ** 2).sum(-1) / np.pi


@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.parametrize(
    ("height", "metre", "normalize"), [(0.9, 1, False), (15, 100, True), (900, 1, False)]
)
def test_an_area_light_near_and_far(tmp_path, device, kind, height, metre, normalize):
    scale = {"SphereLight": (1.5, 1.5, 1.5), "RectLight": (-1.5, 0.8, 3), "DiskLight": (2, 2, -1)}
    turn = (0.3, -0.4, 0.7) if kind != "DiskLight" else (2.8, 0.3, 0.2)
    transform = pose(np.array([0.4, 0.3, height]) * metre, turn, np.array(scale[kind]) * metre)
    inputs = {"intensity": 500, "exposure": 2, "color": (1, 0.5, 0.25), "normalize": normalize}
    lamp = light(kind, transform, **inputs, **SIZES[kind])
    options = {"meters": 1 / metre, "up": "Y" if metre > 1 else "Z"}
    seen = radiance(tmp_path, device, above(metre), [lamp, FLOOR], **options)
    expected = 2000 * gathered(kind, transform, on_floor(above(metre)), (0, 0, 1))
    if normalize:
        expected /= np.linalg.norm(elements(kind, transform)[1], axis=-1).sum() / metre**2
    expected = np.outer(expected, inputs["color"])
    assert expected.max() > 0
    np.testing.assert_allclose(seen, expected, rtol=3e-3, atol=1e-6 * expected.max())


@pytest.mark.parametrize("kind", SIZES)
def test_a_large_light_wraps_around_a_ball(tmp_path, device, kind):
    transform = looking((3, -1, 1.2)) @ np.diag([3, 3, 3, 1])
    view = View(looking((0.3, -6, 0.5)), size=(16, 16), aperture=(14, 14))
    prims = [
        light(kind, transform, intensity=1000, **SIZES[kind]),
        Shape("A", color=WHITE, radius=1),
    ]
    shown, normals, _ = on_ball(view)
    expected = 1000 * gathered(kind, transform, normals, normals)
    seen = radiance(tmp_path, device, view, prims)[shown, 0]
    np.testing.assert_allclose(seen, expected, atol=0.03 * expected.max())
    is_behind = ((transform[:, 3] - normals) * normals).sum(-1) < 0
    assert seen[is_behind].sum() == pytest.approx(expected[is_behind].sum(), rel=0.5)


@pytest.mark.parametrize("angle", [0, 40, 120, 180])
def test_a_distant_light_keeps_its_strength_at_any_angle(tmp_path, device, angle):
    towards = unit(np.array([3, -1, 1.2]))
    view = View(looking((0.3, -6, 0.5)), size=(16, 16), aperture=(14, 14))
    sun = light("DistantLight", looking(towards), intensity=1000 * np.pi, angle=angle)
    shown, normals, _ = on_ball(view)
    expected = np.maximum(normals @ towards, 0)
    if angle:
        directions, angles = sphere_grid(128)
        within = directions @ towards > np.cos(np.radians(angle / 2))
        expected = np.maximum(normals @ directions[within].T, 0) @ angles[within]
        expected /= directions[within] @ towards @ angles[within]
    seen = radiance(tmp_path, device, view, [sun, Shape("A", color=WHITE, radius=1)])
    np.testing.assert_allclose(seen[shown, 0] / 1000, expected, atol=0.02)


def point_light(place, points, strength):
    offsets = place - points
    return strength * offsets[:, 2] / np.linalg.norm(offsets, axis=-1) ** 3


@pytest.mark.parametrize(
    ("lines", "strength"),
    [
        (["bool treatAsPoint = true", "float radius = 2", "float intensity = 500"], 2000),
        (["bool normalize = true", "float radius = 0", "float intensity = 8000"], 2000 / np.pi),
    ],
)
def test_point_lights_in_the_old_spelling(tmp_path, device, lines, strength):
    seen = radiance(
        tmp_path, device, above(), [light("SphereLight", pose((1, 0, 1)), *lines), FLOOR]
    )
    np.testing.assert_allclose(
        seen[:, 1], point_light((1, 0, 1), on_floor(above()), strength), 1e-4
    )


@pytest.mark.parametrize(("softness", "focus"), [(0, 0), (0.6, 0), (0.2, 9)])
def test_a_spot_light(tmp_path, device, softness, focus):
    transform, tint = looking((1, -1, 2.5), (0, 0.4, 0)), np.array([0, 0.2, 0.5])
    shaping = {"cone_angle": 35, "cone_softness": softness, "focus": focus}
    shaping = {f"shaping_{key}": value for key, value in shaping.items()}
    spot = light(
        "SphereLight", transform, **shaping, shaping_focusTint=(0, 0.2, 0.5), intensity=4e3
    )
    points = on_floor(above())
    cosine = unit(transform[:, 3] - points) @ transform[:, 2]
    inside = np.clip((35 - np.degrees(np.arccos(cosine))) / max(35 * softness, 1e-9), 0, 1)
    assert 20 < (inside > 0).sum() < len(points) - 20
    expected = point_light(transform[:, 3], points, 1000) * inside**2 * (3 - 2 * inside)
    expected = expected[:, None] * (tint + np.outer(np.abs(cosine) ** focus, 1 - tint))
    np.testing.assert_allclose(
        radiance(tmp_path, device, above(), [spot, FLOOR]), expected, 1e-3, 1e-3
    )


def test_the_shaping_schema_alone_makes_a_cone_of_90_degrees(tmp_path, device):
    lamp = light("SphereLight", looking((0, 0, 1), (1, 0, 1)), intensity=4000)
    lamp = lamp.replace('"Lamp"', '"Lamp" (prepend apiSchemas = ["ShapingAPI"])')
    seen = radiance(tmp_path, device, above(), [lamp, FLOOR])
    np.testing.assert_array_equal(seen[:, 0] > 0, on_floor(above())[:, 0] > 0)


@pytest.mark.parametrize("kelvin", [2000, 3500, 6500, 10000])
def test_colour_temperatures_match_openusd(tmp_path, device, kelvin):
    sky = light(
        "DomeLight", pose(), intensity=100, enableColorTemperature=True, colorTemperature=kelvin
    )
    expected = np.divide(*map(UsdLux.BlackbodyTemperatureAsRgb, (kelvin, 6500)))
    expected /= expected @ (0.2126, 0.7152, 0.0722)
    seen = radiance(tmp_path, device, above(), [sky])[0] / 100
    np.testing.assert_allclose(seen, expected, atol=1e-5 if kelvin == 6500 else 0.03, rtol=0.01)


@pytest.mark.parametrize("kind", SIZES)
def test_only_what_lies_before_a_lamp_casts_a_shadow(tmp_path, device, kind):
    view, place = View(looking((0.5, -5, 1.5)), size=(40, 30)), np.array([0.8, 0.5, 2.5])
    blockers = [Shape("Box", pose((0, 0, 0.9), (0.3, 0.2, 0.5), (0.5, 0.5, 0.5)), kind="Cube")]
    ceiling = Plane("Ceiling", pose(place), width=2, length=2)
    fitting = Shape("Bulb", pose(place), radius=0.4) if kind == "SphereLight" else ceiling
    solids = [FLOOR, *blockers, fitting]

    def lit(*lines):
        lamp = light(kind, pose(place), *lines, intensity=9000, **SIZES[kind])
        return radiance(tmp_path, device, view, [lamp, *solids])[:, 0]

    is_floor = cast(solids, *view.rays(), 0.01)[1] == 2
    points = on_floor(view)[is_floor]
    is_open = cast(blockers, points, place - points, 0)[1] == 0
    assert (~is_open).sum() > 10
    assert (lit()[is_floor] != lit(NO_SHADOWS)[is_floor] * is_open).sum() <= 2


def test_a_lamp_rides_on_its_body(tmp_path, device):
    seat = looking((0.3, 0, 0.2), (0.5, 0.2, -1))
    inputs = {"intensity": 9000, **SIZES["RectLight"]}
    body = f"""def Xform "Body" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
        float physics:mass = 1
        float3 physics:diagonalInertia = (1, 1, 1)
        point3f physics:centerOfMass = (0.2, 0.1, 0)
        {light("RectLight", seat, **inputs)}
    }}"""
    with open_lit(tmp_path, device, above(), [body, FLOOR], envs=2) as sim:
        rows = np.float32([[0, 0, 2, 0, 0, 0, 1], [-1, 0.5, 3, np.sin(0.2), 0, 0, np.cos(0.2)]])
        sim.bind("/Body", "rigid_body_pose").write(rows)
        seen = read_radiance(sim)
    for image, carrier in zip(
        seen, [pose((0, 0, 2)), pose((-1, 0.5, 3), (0.4, 0, 0))], strict=True
    ):
        transform = carrier @ np.vstack([seat, (0, 0, 0, 1)])
        expected = 9000 * gathered("RectLight", transform, on_floor(above()), (0, 0, 1))
        np.testing.assert_allclose(image[:, 0], expected, rtol=3e-3)


@pytest.mark.parametrize("kind", [*SIZES, "DomeLight"])
def test_an_animated_light_moves_and_goes_out(tmp_path, device, kind):
    lamp = f"""def {kind} "Lamp" {{
        float inputs:intensity = 9000
        double3 xformOp:translate.timeSamples = {{0: (0, 0, 1), 24: (2, 0, 3)}}
        token[] xformOpOrder = ["xformOp:translate"]
        token visibility.timeSamples = {{0: "inherited", 20: "invisible"}}
    }}"""
    still = radiance(
        tmp_path, device, above(), [light(kind, pose((1, 0, 2)), intensity=9000), FLOOR]
    )
    with open_lit(tmp_path, device, above(), [lamp, FLOOR]) as sim:
        sim.step(0.5)
        np.testing.assert_allclose(read_radiance(sim)[0], still, rtol=1e-4)
        sim.step(0.5)
        assert not read_radiance(sim).any()


@pytest.mark.parametrize(
    ("inputs", "gain"),
    [
        ({"intensity": 30}, 1000),
        ({"intensity": 400}, 1),
        ({"intensity": 300, "normalize": True}, 1000),
    ],
)
def test_area_lights_of_unit_strength_count_a_thousand_times(tmp_path, device, inputs, gain):
    seen = radiance(
        tmp_path, device, above(), [light("SphereLight", pose((0, 0, 2)), **inputs), FLOOR]
    )
    strength = gain * inputs["intensity"] * (1 / (4 * np.pi) if "normalize" in inputs else 0.25)
    np.testing.assert_allclose(
        seen[:, 0], point_light((0, 0, 2), on_floor(above()), strength), 1e-4
    )


def test_every_level_follows_the_tone_curve(tmp_path, device):
    view = View(pose((0.5, 0.5, 3)), size=(4096, 1), aperture=(10, 1), focal_length=None)
    ends = (0.02, 0.5, 9)
    colors = f"""color3f[] primvars:displayColor = [(0, 0, 0), {ends}, {ends}, (0, 0, 0)] (
        interpolation = "vertex")"""
    points = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    ramp = Mesh("A", color=None, extra=colors, points=points, faces=[[0, 1, 2, 3]])
    sky = light("DomeLight", pose(), NO_SHADOWS, intensity=1 / EXPOSURE)
    levels = render(tmp_path, device, [view, sky, ramp])["color"][:, :3]
    assert len(np.unique(levels)) == 256
    assert np.abs(levels - encode(view.rays()[0][:, :1] * ends / EXPOSURE)).max() < 0.6


@pytest.mark.parametrize(
    ("kind", "line", "message"),
    [
        ("SphereLight", "float inputs:radius = -1", "inputs:radius must not be negative"),
        ("RectLight", "float inputs:width = nan", "inputs:width must be finite"),
        ("DiskLight", "float inputs:radius = 0", "size of 0 gives no light"),
        ("DiskLight", "asset inputs:shaping:ies:file = @a.ies@", "ies:file is ignored"),
        ("CylinderLight", "", "prims of type CylinderLight are ignored"),
        ("DomeLight_1", "token poleAxis = 'X'", "use one of scene, Y, Z"),
        ("DomeLight", "asset[] heddle:files = [@a.png@]\nint heddle:file = 1", "below 1"),
        ("DomeLight", "int heddle:file = 1", "ignored without"),
    ],
)
def test_what_is_wrong_or_not_honoured_is_reported(tmp_path, kind, line, message):
    with pytest.raises(heddle.Error, match=f"/Lamp.*{message}"):
        open_lit(tmp_path, "cpu", above(), [light(kind, pose(), line)])
