"""The path-traced mode, against closed forms and sums over the lights' areas."""

import numpy as np
import OpenEXR
import pytest

import heddle
from support.scenes import product, variable, write_scene

EXPOSURE = 1.10267091 * 0.02 / 5**2
TRACED = 'token omni:rtx:rendermode = "PathTracing"\nbool omni:rtx:rt:fp32Target = true\n'
FAST = "bool omni:rtx:rt:fp32Target = true\n"


def prim(kind, name, *lines, at=(0, 0, 0), turn=(0, 0, 0), size=(1, 1, 1)):
    return (
        f'def {kind} "{name}" {{\n' + "\n".join(lines) + f"\ndouble3 xformOp:translate = {at}\n"
        f"double3 xformOp:rotateXYZ = {turn}\ndouble3 xformOp:scale = {size}\n"
        'token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]\n}\n'
    )


def light(kind, intensity, *inputs, name="Light", **place):
    lines = [f"float inputs:intensity = {intensity}", *inputs]
    return prim(f"{kind}Light", name, *lines, **place)


def matte(albedo):
    return f"color3f[] primvars:displayColor = [{(albedo,) * 3}]"


def material(color=(1, 1, 1), emission=0, **inputs):
    """For inside a prim."""
    numbers = "\n".join(f"float inputs:{name} = {value}" for name, value in inputs.items())
    return f"""rel material:binding = <Look>
    def Material "Look" {{
        token outputs:surface.connect = <Surface.outputs:surface>
        def Shader "Surface" {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = {color}
            color3f inputs:emissiveColor = {(emission,) * 3}
            token outputs:surface
            {numbers}
        }}
    }}"""


def floor(look=None):
    return prim("Plane", "Floor", "double width = 40\ndouble length = 40", look or matte(0.5))


def camera(width=4, height=0.1):
    """Looks down on a square this wide, by default from beneath all but the floor."""
    apertures = [f"float {side}Aperture = {10 * width}" for side in ("horizontal", "vertical")]
    lens = 'token projection = "orthographic"\nfloat2 clippingRange = (0.01, 100)'
    return prim("Camera", "Camera", lens, *apertures, at=(0, 0, height))


def points(side, width=4, finer=1):
    """Where that camera's pixels, or smaller ones, meet z = 0."""
    along = ((np.arange(side * finer) + 0.5) / (side * finer) - 0.5) * width
    return np.dstack([*np.meshgrid(along, -along), np.zeros((side * finer,) * 2)])


def pooled(values, finer):
    side = len(values) // finer
    return values.reshape(side, finer, side, finer).mean((1, 3))


def turned(degrees):
    """About x."""
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return np.array([[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]])


DOME = light("Dome", 1000, name="Sky")
NIGHT = light("Dome", 0, name="Sky")


@pytest.fixture
def start(tmp_path, device):
    def run(*prims, side=4, settings=TRACED, outputs=("HdrColor",), **options):
        children = settings + "\n" + "".join(variable(name) for name in outputs)
        world = 'def Xform "World" {\n' + "".join(prims) + "}"
        path = write_scene(tmp_path, product("Test", outputs, children, (side, side)), world)
        return heddle.Runtime(path, device=device, **options)

    return run


@pytest.fixture
def render(start):
    """The green light at each pixel, in the units of a dome's intensity."""

    def run(*prims, samples=256, bounces=8, extra="", **options):
        settings = (
            f"{TRACED}int heddle:samples = {samples}\nint heddle:bounces = {bounces}\n{extra}"
        )
        with start(*prims, **{"settings": settings} | options) as sim:
            sim.step()
            return sim.tensor("HdrColor").numpy()[0, ..., 1] / EXPOSURE

    return run


# ---- Energy ----


def test_a_matte_heap_vanishes_in_a_white_furnace(render):
    heap = [
        prim("Sphere", "Ball", matte(1), at=(-0.8, 0.3, 0.9), size=(1, 0.7, 1)),
        prim("Cube", "Box", matte(1), at=(1, -0.5, 0.6), turn=(20, 30, 10), size=(0.6, 0.9, 0.5)),
    ]
    image = render(DOME, camera(height=5), floor(matte(1)), *heap, side=8, bounces=64) / 1000
    assert image.mean() == pytest.approx(1, abs=0.002)
    np.testing.assert_allclose(image, 1, atol=0.02)


@pytest.mark.parametrize("roughness", [0, 0.2, 0.5, 1])
@pytest.mark.parametrize(
    "layers", [{}, {"metallic": 1}, {"metallic": 0.5}, {"clearcoat": 1}], ids=str
)
def test_a_shiny_ball_nearly_vanishes_in_a_white_furnace(render, layers, roughness):
    ball = prim("Sphere", "Ball", material(roughness=roughness, **layers))
    image = render(DOME, camera(2, 5), ball, side=8, samples=512) / 1000
    within = np.linalg.norm(points(8, 2), axis=-1) < 1
    assert 0.97 < image[within].mean() < 1.005
    assert 0.94 < image.min() <= image.max() < 1.03


@pytest.mark.parametrize("bounces", [0, 1, 2, 100])
def test_a_closed_glowing_box_sums_the_series_of_its_albedo(render, bounces):
    look = material((0.7, 0.7, 0.7), emission=0.5, ior=1)
    box = prim("Cube", "Box", look, turn=(10, 20, 30), size=(5, 4, 6))
    image = render(DOME, camera(), box, bounces=bounces)
    assert image.mean() == pytest.approx(500 * (1 - 0.7 ** (bounces + 1)) / 0.3, rel=0.005)


# ---- Lights ----

PLACE = (0.5, -0.3, 1.2)


def assert_converged(image, expected):
    np.testing.assert_allclose(image, expected, rtol=0.05)
    assert image.mean() == pytest.approx(expected.mean(), rel=0.005)


def under_sphere(at, radius, place=PLACE):
    """The form factor of a sphere that is above the horizon."""
    offset = np.subtract(place, at)
    return radius**2 * offset[..., 2] / np.linalg.norm(offset, axis=-1) ** 3


def under_polygon(at, corners):
    """Lambert's formula."""
    rays = corners - at[..., None, :]
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    normals = np.cross(rays, np.roll(rays, 1, -2))
    sines = np.linalg.norm(normals, axis=-1)
    angles = np.arctan2(sines, (rays * np.roll(rays, 1, -2)).sum(-1))
    return abs((angles * normals[..., 2] / sines).sum(-1)) / (2 * np.pi)


@pytest.mark.parametrize("radius", [0.001, 1])
def test_a_sphere_light(render, radius):
    lamp = light("Sphere", 1000 / radius**2, f"float inputs:radius = {radius}", at=PLACE)
    expected = 500 / radius**2 * pooled(under_sphere(points(4, finer=16), radius), 16)
    assert_converged(render(lamp, camera(), floor(), samples=1024), expected)


@pytest.mark.parametrize("kind", ["Rect", "Disk"])
def test_a_tilted_and_scaled_flat_light(render, kind):
    angles = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    outline = (
        np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])
        if kind == "Rect"
        else np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1)
    )
    corners = (outline * [1.5, 0.5, 0]) @ turned(20).T + PLACE
    lamp = light(kind, 1000, at=PLACE, turn=(20, 0, 0), size=(3, 1, 1))
    expected = 500 * pooled(under_polygon(points(4, finer=8), corners), 8)
    assert_converged(render(lamp, camera(), floor(), samples=1024), expected)


def test_more_lights_than_are_sampled_at_once_add_up(render):
    places = np.random.default_rng(0).uniform([-2, -2, 1], [2, 2, 3], (11, 3)).tolist()
    lamps = [
        light("Sphere", 1000 * (1 + index), name=f"Lamp{index}", at=tuple(place))
        for index, place in enumerate(places)
    ]
    at = points(4, finer=8)
    expected = sum(500 * (1 + k) * under_sphere(at, 0.5, place) for k, place in enumerate(places))
    np.testing.assert_allclose(render(*lamps, camera(), floor()), pooled(expected, 8), rtol=0.03)


def test_a_small_emissive_ball_lights_the_floor_without_noise(render):
    ball = prim("Sphere", "Ball", material((0, 0, 0), 400, ior=1), at=PLACE, size=(0.05,) * 3)
    expected = 200_000 * pooled(under_sphere(points(4, finer=16), 0.05), 16)
    np.testing.assert_allclose(render(NIGHT, ball, camera(), floor()), expected, rtol=0.02)


def test_an_emissive_quad_lights_the_floor(render):
    corners = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) * 0.7
    faces = "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]"
    listed = f"point3f[] points = {[tuple(corner) for corner in corners.tolist()]}"
    quad = prim("Mesh", "Quad", faces, listed, material((0, 0, 0), 2, ior=1), at=PLACE)
    expected = 1000 * pooled(under_polygon(points(4, finer=8), corners + PLACE), 8)
    image = render(NIGHT, quad, camera(), floor(), samples=2048)
    np.testing.assert_allclose(image, expected, rtol=0.08)
    assert image.mean() == pytest.approx(expected.mean(), rel=0.01)


def test_the_penumbra_of_a_wide_sun(render):
    """The roof's edge cuts a chord from the sun's disk, as projected on the floor."""
    sun = light("Distant", 1000 * np.pi, "float inputs:angle = 40")
    roof = prim("Cube", "Roof", matte(0), at=(-20, 0, 3), size=(20, 20, 0.001))
    x = points(8, finer=16)[..., 0]
    chord = np.clip(x / np.hypot(x, 3) / np.sin(np.radians(20)), -1, 1)
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radii = np.sqrt((np.arange(200) + 0.5) / 200)[:, None] * np.sin(np.radians(20))
    slopes = np.sort((radii * np.cos(angles) / np.sqrt(1 - radii**2)).ravel())
    lit = np.searchsorted(slopes, x / 3) / slopes.size
    segment = 1 - (np.arccos(chord) - chord * np.sqrt(1 - chord**2)) / np.pi
    np.testing.assert_allclose(lit, segment, atol=0.015)
    image = render(sun, roof, camera(), floor(), side=8, samples=512) / 500
    np.testing.assert_allclose(image, pooled(lit, 16), atol=0.04)
    np.testing.assert_allclose(image.mean(0), pooled(lit, 16)[0], atol=0.012)


def test_the_sun_in_a_turned_dome_is_found(render, tmp_path):
    """A hit by chance would come once in some 20,000 paths."""
    sky = np.full((128, 256), 0.25, np.float32)
    sky[40, 100] = 10_000
    OpenEXR.File({}, {"Y": sky}).write(str(tmp_path / "sky.exr"))
    dome = light("Dome", 1000, "asset inputs:texture:file = @sky.exr@", turn=(40, 0, 0))
    polar, longitude = np.pi * 40.5 / 128, np.pi * (1 - 2 * 100.5 / 256)
    towards = np.sin(polar) * np.array([np.sin(longitude), 1 / np.tan(polar), np.cos(longitude)])
    extent = 2 * np.pi**2 / sky.size * np.sin(polar)
    expected = 500 * (0.25 + 10_000 * extent * (turned(40) @ towards)[2] / np.pi)
    image = render(dome, camera(), floor())
    assert image.mean() == pytest.approx(expected, rel=0.02)
    np.testing.assert_allclose(image, expected, rtol=0.15)


def test_a_mirror_shows_a_light_as_bright_as_it_is(render):
    lamp = light("Rect", 1000, at=(-5, 0, 2), size=(10, 10, 1))
    image = render(lamp, camera(), floor(material(metallic=1, roughness=0)), samples=64)
    np.testing.assert_allclose(image, np.tile([1000, 1000, 0, 0], (4, 1)), atol=25)


@pytest.mark.parametrize(
    ("setting", "share"),
    [("bool inputs:shadow:enable = 0", 1), ("float inputs:diffuse = 0.5", 0.5)],
)
@pytest.mark.parametrize("kind", ["Dome", "Sphere"])
def test_a_light_without_shadows_or_with_less_diffuse(render, kind, setting, share):
    roof = prim("Cube", "Roof", matte(0), at=(0, 0, 0.3), size=(9, 9, 0.01)) if share == 1 else ""
    plain = render(light(kind, 1000, at=PLACE), camera(), floor(), samples=16)
    image = render(light(kind, 1000, setting, at=PLACE), roof, camera(), floor(), samples=16)
    np.testing.assert_allclose(image, share * plain, rtol=1e-4)


def test_both_modes_agree_where_light_is_direct(render):
    lights = [DOME, light("Distant", 2500, name="Sun", turn=(30, 20, 0))]
    lights += [light("Sphere", 1e5, "float inputs:radius = 0.1", at=(2, 1, 4))]
    scene = [
        *lights,
        camera(1, 5),
        prim("Sphere", "Ball", material((0.2, 0.5, 0.3), roughness=0.7)),
    ]
    np.testing.assert_allclose(render(*scene), render(*scene, settings=FAST), rtol=0.02)


def test_the_firefly_limit_spares_direct_light(render):
    box = prim("Cube", "Box", material((0.5, 0.5, 0.5), emission=8, ior=1), size=(5, 5, 5))
    extra = f"float heddle:fireflyLimit = {100 * EXPOSURE}"
    image = render(DOME, camera(), box, samples=4, bounces=3, extra=extra)
    np.testing.assert_allclose(image, 8000 + 4000 + 100 + 100, rtol=1e-4)


# ---- Pixels ----


def test_a_pixel_is_the_mean_over_its_square(render):
    card = prim("Cube", "Card", matte(0), turn=(0, 0, 25), size=(1.3, 0.8, 0.01))
    x, y, _ = points(12, finer=64).transpose(2, 0, 1)
    local = (x + 1j * y) * np.exp(-1j * np.radians(25))
    covered = pooled((abs(local.real) < 1.3) & (abs(local.imag) < 0.8), 64)
    image = render(DOME, camera(), card, side=12) / 1000
    np.testing.assert_allclose(image, 1 - covered, atol=0.025)  # random samples would miss by 0.08


SCENE = (DOME, light("Disk", 9000, at=(1, 1, 4)), camera(height=5), floor(), prim("Cone", "Cone"))


def test_an_environment_has_the_same_bits_in_any_batch_and_frame(start):
    def colors(steps=1, **options):
        with start(*SCENE, side=9, settings=TRACED + "int heddle:samples = 70", **options) as sim:
            for _ in range(steps):
                sim.step()
            return sim.tensor("HdrColor").numpy()

    batch = colors(envs=3, seed=5)
    np.testing.assert_array_equal(colors(2, envs=1, first_env=2, seed=5)[0], batch[2])
    assert (batch[0] != batch[1]).any()
    assert (colors(envs=1, seed=6)[0] != batch[0]).any()


def test_a_batch_of_more_pixels_than_a_launch_takes(start, device):
    """A picture of one pixel fills a warp, so 32,768 environments fill a launch."""
    settings = TRACED + f"int heddle:samples = {65 if device == 'cpu' else 1}"
    with start(*SCENE, side=1, settings=settings, envs=32770) as sim:
        sim.step()
        batch = sim.tensor("HdrColor").numpy()
    with start(*SCENE, side=1, settings=settings, envs=4, first_env=32766) as sim:
        sim.step()
        np.testing.assert_array_equal(sim.tensor("HdrColor").numpy(), batch[-4:])


def test_other_outputs_are_those_of_the_fast_mode(start):
    outputs, images = ["LdrColor", "DistanceToCameraSD", "NonStableInstanceSegmentation"], []
    for settings in (FAST, TRACED + "int heddle:samples = 4"):
        with start(*SCENE, side=9, settings=settings, outputs=outputs) as sim:
            sim.step()
            images.append([sim.tensor(name).numpy() for name in outputs])
    assert (images[0][0] != images[1][0]).any()
    assert (images[1][0][..., 3] == 255).all()
    np.testing.assert_equal(images[0][1:], images[1][1:])


# ---- Settings ----


@pytest.mark.parametrize("name", ["limits:maxBounces", "maxBounces"])
def test_omniverse_spellings(render, name):
    settings = f"{TRACED}uint omni:rtx:pt:samplesPerPixel = 3\nuint omni:rtx:pt:{name} = 1"
    expected = render(*SCENE, samples=3, bounces=1)
    np.testing.assert_array_equal(render(*SCENE, settings=settings), expected)


@pytest.mark.parametrize(
    "setting", ["samples = 65537", "samples = 1.5", "bounces = -1", "fireflyLimit = nan"]
)
def test_a_bad_setting_names_its_product(start, setting):
    with pytest.raises(heddle.Error, match=f"/Render/Test.*heddle:{setting.split()[0]}"):
        start(*SCENE, settings=f"{TRACED}float heddle:{setting}")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("int heddle:samples = 4", "PathTracing"),
        (TRACED + "bool omni:rtx:pt:denoising:enabled = 1", "denoiser"),
    ],
)
def test_a_setting_without_effect_is_warned_of(start, settings, words):
    with pytest.raises(heddle.Error, match=f"/Render/Test.*{words}"):
        start(*SCENE, settings=settings, strict=True)


# ---- Leaks, in both modes ----

RIM = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
SIDES = "0, 1, 2, 3, 4, 5, 1, 0, 5, 6, 2, 1, 6, 7, 3, 2, 7, 4, 0, 3"


def slab(drop, scheme):
    """A floor 10 m wide, whose edge runs 2 cm outwards and `drop` down."""
    corners = [(x * half, y * half, z) for half, z in [(5, 0), (5.02, -drop)] for x, y in RIM]
    faces = f"int[] faceVertexCounts = {[4] * 5}\nint[] faceVertexIndices = [{SIDES}]"
    return prim("Mesh", "Floor", f"point3f[] points = {corners}", faces, scheme, matte(1))


@pytest.mark.parametrize("mode", [{}, {"settings": FAST + "int heddle:domeRays = 0"}], ids=len)
@pytest.mark.parametrize("drop", [0.01, 0.02, 0.2])
@pytest.mark.parametrize("scheme", ["", 'uniform token subdivisionScheme = "catmullClark"'])
def test_smooth_shading_lets_no_light_into_a_closed_room(render, mode, drop, scheme):
    room = prim("Cube", "Room", size=(6, 6, 0.3))
    sun = light("Distant", 3000, turn=(82, 0, 0))
    assert not render(sun, camera(9), room, slab(drop, scheme), side=8, samples=8, **mode).any()


def test_a_chamfer_leaves_a_wide_face_flat(render):
    sun = light("Distant", 3000, turn=(60, 0, 0))
    image = render(sun, camera(9), slab(0.02, ""), settings=FAST)
    np.testing.assert_allclose(image, 1500 / np.pi, rtol=0.02)


@pytest.mark.parametrize(("scale", "wanted"), [("", 5000), ("1", 5), ("100", 500)])
def test_an_intensity_scale_replaces_the_guess(render, scale, wanted):
    lights = prim(
        "Xform", "Lights", scale and f"float heddle:intensityScale = {scale}", light("Dome", 5)
    )
    np.testing.assert_allclose(render(lights, camera(), settings=FAST), wanted, rtol=1e-5)


def test_a_sun_at_the_pole_of_a_dome_has_its_own_power(render, tmp_path):
    texels = np.zeros((256, 512, 3), np.float32)
    texels[0] = 10_000
    OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGB": texels}).write(str(tmp_path / "s.exr"))
    dome = light("Dome", 500, "asset inputs:texture:file = @s.exr@", turn=(90, 0, 0))
    image = render(dome, camera(), floor(matte(1)), settings=FAST)
    np.testing.assert_allclose(image, 500 * 10_000 * np.sin(np.pi / 256) ** 2, rtol=0.02)
