"""LdrColor, against the documented model of light."""

from pathlib import Path

import numpy as np
import pytest
from reference_scene import (
    Mesh,
    Plane,
    Shape,
    View,
    cast,
    dome,
    encode,
    globe,
    looking,
    open_scene,
    pose,
    read_images,
    render,
    sun,
)

import heddle

TOWARDS_SUN = np.array([-2, -1, 2]) / 3
NO_SHADOWS = "bool inputs:shadow:enable = false"
DOME_BOUNCE = 0.3


def expected_colors(view, solids, dome_light=0, shadows=True, clearance=1e-6):
    """Under `sun(TOWARDS_SUN)` and a dome that casts no shadows."""
    origins, directions = view.rays()
    t, ids, normals = cast(solids, origins, directions, view.clipping[0])
    hits = ids > 0
    points = origins[hits] + t[hits, None] * directions[hits] + clearance * normals[hits]
    sunlight = 2500 / np.pi * np.maximum(normals[hits] @ TOWARDS_SUN, 0)
    if shadows:
        sunlight *= cast(solids, points, TOWARDS_SUN + 0 * points, 0)[1] == 0
    albedo = np.array([solid.color for solid in solids])[ids[hits] - 2]
    light = np.full((len(ids), 3), float(dome_light))
    light[hits] = albedo * (dome_light + sunlight[:, None])
    return encode(light)


def wrong_pixels(images, expected):
    assert (images["color"][:, 3] == 255).all()
    return (np.abs(images["color"][:, :3] - expected).max(-1) > 1).sum()


def still_life(unit):
    def at(x, y, z):
        return pose(np.array([x, y, z]) * unit, (0.4, 0.2, -0.6), np.array([0.5, -0.4, 0.6]) * unit)

    points, faces = globe(5, 7)
    return [
        Plane("Floor", color=(0.5, 0.5, 0.5), width=1e4 * unit, length=1e4 * unit),
        Shape("Ball", at(-1, -1, 0.5), (0.8, 0.1, 0.1)),
        Shape("Box", at(0, -0.5, 0.6), (0.1, 0.8, 0.1), kind="Cube"),
        Shape("Pill", at(1, 0, 0.7), (0.1, 0.1, 0.8), kind="Capsule", axis="X"),
        Shape("Drum", at(-1.3, 0.5, 0.6), (0.8, 0.8, 0.1), kind="Cylinder", axis="Y"),
        Shape("Hat", at(0, 1, 0.6), (0.1, 0.8, 0.8), kind="Cone"),
        Mesh("Gem", at(0.8, -1.3, 0.5), (0.8, 0.1, 0.8), points=points, faces=faces),
    ]


@pytest.mark.parametrize("shadows", [True, False])
@pytest.mark.parametrize("unit", [1, 100])
def test_sunlight_and_shadows_on_every_shape(tmp_path, device, unit, shadows):
    view = View(looking(np.array([2.3, -4.1, 3]) * unit), size=(72, 54))
    lights = [dome(300, NO_SHADOWS), sun(TOWARDS_SUN, 2500, "" if shadows else NO_SHADOWS)]
    images = render(tmp_path, device, [view, *lights, *still_life(unit)], meters=1 / unit)
    assert wrong_pixels(images, expected_colors(view, still_life(unit), 300, shadows)) <= 3


@pytest.mark.parametrize("kind", ["Plane", "Mesh", "Cube", "two Planes"])
@pytest.mark.parametrize("turn", [(0, 0, 0), (0.2, -0.1, 0.7)], ids=["level", "tilted"])
@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (100, 0), (1, 3000), (0.001, 0)])
def test_a_huge_floor_never_shadows_itself(tmp_path, device, kind, turn, unit, shift):
    center = np.full(3, shift)
    transform = pose(center, turn, np.array([1e5, 1e5, 1]) * unit)
    plane = Plane("A", transform)
    floors = {
        "Plane": [plane],
        "Mesh": [
            Mesh("A", pose(center), points=plane.points @ transform[:, :3].T, faces=plane.faces)
        ],
        "Cube": [Shape("A", transform, kind="Cube")],
        "two Planes": [plane, Plane("B", transform, width=2)],
    }[kind]
    view = View(looking(center + np.array([9, -7, 6]) * unit, center), clipping=(0, 1e9))
    view.focal_length = 15
    images = render(tmp_path, device, [view, dome(), sun(TOWARDS_SUN), *floors])
    light = 800 + 2500 / np.pi * pose(turn=turn)[:, 2] @ TOWARDS_SUN
    floor = images["color"][images["ids"] > 0, :3]
    assert len(floor) > 500
    assert np.abs(floor - encode(np.multiply(plane.color, light))).max() <= 1


def test_a_millimetre_casts_a_shadow_on_a_huge_floor(tmp_path, device):
    view = View(looking((0, -0.5, 2)), focal_length=12000)
    solids = [
        Mesh("Floor", points=Plane("", width=1e5, length=1e5).points, faces=[[0, 1, 2, 3]]),
        Shape("Grain", pose((0, 0, 0.0005)), kind="Cube", height=0.001),
    ]
    images = render(tmp_path, device, [view, sun(TOWARDS_SUN), *solids])
    assert (images["color"][images["ids"] == 2, 0] == 0).sum() > 20
    assert wrong_pixels(images, expected_colors(view, solids, clearance=1e-9)) <= 3


@pytest.mark.parametrize(("winding", "sense"), [(1, 1), (-1, 1), (1, -1)])
def test_smooth_normals_shade_without_facets_in_the_shadows_edge(tmp_path, device, winding, sense):
    points, faces = globe(10, 17)
    transform = pose(turn=(0.3, 0.5, 0), scale=(1.5, 1.2, -1.4))
    ball = Mesh("A", transform, points=points, faces=faces[:, ::winding], normals=sense * points)
    images = render(tmp_path, device, [View(), sun(TOWARDS_SUN), ball])
    origins, directions = View().rays()
    t, normals = ball.cast(origins, directions, 0)
    hits = np.isfinite(t)
    light = 2500 / np.pi * np.maximum(sense * normals[hits] @ TOWARDS_SUN, 0)
    assert np.abs(images["color"][hits, :3] - encode(np.outer(light, ball.color))).max() <= 1


def test_vertex_colors_are_interpolated(tmp_path, device):
    view = View(pose((0.5, 0.5, 3)), size=(8, 8), aperture=(10, 10), focal_length=None)
    points = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    colors = """color3f[] primvars:displayColor = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)] (
        interpolation = "vertex")"""
    quad = Mesh("A", color=None, extra=colors, points=points, faces=[[0, 1, 2, 3]])
    images = render(tmp_path, device, [view, dome(), quad])
    assert wrong_pixels(images, encode(800 * view.rays()[0] * (1, 1, 0))) == 0


@pytest.mark.parametrize("up", ["Y", "Z"])
def test_a_ball_hides_its_form_factor_of_the_dome(tmp_path, device, up):
    view = View(pose((0, 0, 0.1)), (9, 9), (50, 50), focal_length=None)
    view.product_extra = "int heddle:domeRays = 512"
    floor = Plane("Floor", width=100, length=100)
    ball = Shape("Ball", pose((0, 0, 1.2)), radius=1)
    images = render(tmp_path, device, [view, dome(), floor, ball], up=up)
    distance = np.linalg.norm(view.rays()[0] * (1, 1, 0) - (0, 0, 1.2), axis=-1)
    light = 800 * (1 - (1 - DOME_BOUNCE) * 1.2 / distance**3)
    assert np.abs(images["color"][:, :3] - encode(np.outer(light, floor.color))).max() <= 2


@pytest.mark.parametrize("kind", ["Sphere", "Cube", "Cone", "Mesh"])
def test_no_light_enters_a_closed_room(tmp_path, device, kind):
    points, faces = globe(6, 9)
    transform = pose(scale=(20, 20, 20))
    if kind == "Mesh":
        room = Mesh("Room", transform, points=points, faces=faces)
    else:
        room = Shape("Room", transform, kind=kind)
    view = View(product_extra="int heddle:domeRays = 4")
    images = render(tmp_path, device, [view, dome(), sun(TOWARDS_SUN), room])
    assert wrong_pixels(images, encode(np.multiply(room.color, 800 * DOME_BOUNCE))) == 0


def test_lights_add_up_and_exposure_scales_them(tmp_path, device):
    view = View(pose((0, 0, 1)), camera_extra="float exposure = -1\nfloat exposure:iso = 150")
    lights = [
        dome(100, "color3f inputs:color = (1, 0.5, 0)", "float inputs:exposure = 1"),
        sun(TOWARDS_SUN, 900),
        sun((0, 0, 1), 400, "color3f inputs:color = (0, 0, 1)", name="Second"),
        sun((0, 0, -1), 5000, name="Below"),
    ]
    floor = Plane("Floor")
    light = np.array([200, 100, 400 / np.pi]) + 600 / np.pi
    images = render(tmp_path, device, [view, *lights, floor])
    assert wrong_pixels(images, encode(0.75 * light * floor.color)) == 0


def test_an_emissive_material_glows(tmp_path, device):
    material = """def Material "Glow" {
        token outputs:surface.connect = <S.outputs:surface>
        def Shader "S" {
            token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = (0, 0.5, 0)
            color3f inputs:emissiveColor = (0.3, 0, 60)
            float inputs:ior = 1
            token outputs:surface
        }
    }"""
    floor = Plane("Floor", extra="rel material:binding = </Glow>")
    images = render(tmp_path, device, [View(pose((0, 0, 1))), dome(), material, floor])
    assert wrong_pixels(images, encode((300, 400, 60000))) == 0


def test_a_scene_without_lights_gets_a_dome_and_a_warning(tmp_path, device):
    ball = Shape("A")
    with open_scene(tmp_path, device, [View(), ball], strict=False) as sim:
        sim.step()
        images = read_images(sim)
        (warning,) = sim.diagnostics()
    assert "has no light" in warning
    albedo = np.where(images["ids"][0, :, None] > 0, ball.color, 1)
    assert wrong_pixels({"color": images["color"][0]}, encode(1000 * albedo)) == 0


def test_light_is_missed_only_where_it_would_show(tmp_path, device):
    for prims in ([View()], [View().usd(images=["depth"]), Shape("A")]):
        with open_scene(tmp_path, device, prims, strict=False) as sim:
            sim.step()
            assert not sim.diagnostics()
    with pytest.raises(heddle.Error, match="too dim"):
        render(tmp_path, device, [View(), dome(0.001), Shape("A")])


def test_the_example_world_is_well_exposed_and_shows_every_prim(tmp_path, device):
    world = Path(__file__).parents[2] / "examples/grayscale/world.usda"
    product = View(size=(96, 54), policy=None).usd().replace("</Camera>", "</World/Camera>")
    reference = f'def "World" (references = @{world}@) {{}}'
    with open_scene(tmp_path, device, [product, reference]) as sim:
        sim.step()
        images = read_images(sim)
        count = len(sim.tensor("instance.transform").labels)
    assert set(images["ids"][0]) == set(range(2, count + 2))
    brightest = images["color"][..., :3].max(-1)
    assert 140 < brightest.mean() < 220
    assert brightest.min() > 20 and brightest.max() < 255


def test_no_sunlight_leaks_where_walls_meet(tmp_path, device):
    corners = np.array([(x, y, z) for x in (-2, 2) for y in (0, 4) for z in (-2, 2)]) * 100
    sides = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]
    walls = [Mesh(f"Wall{index}", points=corners, faces=[side]) for index, side in enumerate(sides)]
    # The seams run through the centres of the pixels on the image's diagonals.
    view = View(pose((0, 200, 190)), size=(360, 360), focal_length=8)
    for towards in [(1, 2, 1), (-2, -1, 1), (-1, 2, -2)]:
        assert not render(tmp_path, device, [view, sun(towards), *walls])["color"][:, :3].any()


def test_a_large_image_dithers_the_dome_and_keeps_its_mean(tmp_path, device):
    view = View(looking((0, -0.01, 9)), size=(164, 140), focal_length=60)
    solids = [
        Plane("Floor", color=(0.5, 0.5, 0.5), width=50, length=50),
        Shape("A", pose((0, 0, 1))),
    ]

    def squares(rays):
        view.product_extra = f"int heddle:domeRays = {rays}"
        images = render(tmp_path, device, [view, dome(), *solids])
        assert (images["ids"] != cast(solids, *view.rays(), 1)[1]).sum() <= 2
        color = images["color"][:, 0]
        return color.reshape(35, 4, 41, 4).mean((1, 3))

    assert np.abs(squares(16) - squares(256)).max() < 3
