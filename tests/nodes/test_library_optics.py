"""LensDistortion, Blur, Mosaic and Demosaic."""

import numpy as np
import pytest

import heddle
from support import sensor_models as models
from support.scenes import COLOR, DISTANCE, WORLD, random_colors

HEIGHT, WIDTH = 45, 70
SOURCE = np.array([22, 20, 33.25, 23.5])
SEEN = np.array([52, 50, 36, 20.75])
GRID = models.pixel_grid(HEIGHT, WIDTH)


def node_fixture(name):
    @pytest.fixture(scope="module")
    def fixture(device):
        with heddle.Node(f"heddle:{name}", device, strict=True) as node:
            yield lambda image, **values: node.run({"Input": image, **values})["Output"]

    return fixture


distort, blur, mosaic, demosaic = map(
    node_fixture, ["LensDistortion", "Blur", "Mosaic", "Demosaic"]
)


def trace(distort, seen=SEEN, **lens):
    """Where each output pixel reads the input; NaN where it does not, or is clamped."""
    places = distort(GRID, inputIntrinsics=SOURCE, intrinsics=seen, fill=[np.nan] * 4, **lens)
    is_inside = ((places > 0) & (places < [WIDTH - 1, HEIGHT - 1])).all(-1, keepdims=True)
    return np.where(is_inside, places, np.nan)


@pytest.mark.parametrize(
    ("model", "lens"),
    [
        ("pinhole", {}),
        ("pinhole", models.PINHOLE),
        ("pinhole", {"k1": 0.4, "k2": -0.1}),
        ("pinhole", {"k1": 5.2, "k2": 3.1, "k3": 0.16, "k4": 5.5, "k5": 4.8, "k6": 0.85}),
        ("fisheye", {}),
        ("fisheye", models.FISHEYE),
    ],
)
def test_each_pixel_shows_the_ray_that_the_model_sends_there(distort, model, lens):
    rays = (trace(distort, model=model, **lens) - SOURCE[2:]) / SOURCE[:2]
    np.testing.assert_allclose(models.project(rays, SEEN, model, lens), GRID, atol=2e-3)


def test_beyond_a_fold_there_is_only_fill(distort):
    places = trace(distort, k1=-0.5)
    radius = np.linalg.norm((GRID - SEEN[2:]) / SEEN[:2], axis=-1)
    peak = (2 / 3) ** 1.5  # of r - r^3 / 2
    assert np.isnan(places[radius > peak + 1e-3]).all() and (radius > peak + 1e-3).sum() > 300
    assert np.isfinite(places[radius < peak - 0.02]).all()


def test_a_fisheye_sees_nothing_outside_the_pinhole_image(distort):
    wide = np.array([12, 12, 35, 22])
    angle = (GRID - wide[2:]) / wide[:2]
    size = np.maximum(np.linalg.norm(angle, axis=-1, keepdims=True), 1e-9)
    expected = angle / size * np.tan(size) * SOURCE[:2] + SOURCE[2:]
    is_seen = (size < np.pi / 2) & (expected > 0) & (expected < [WIDTH - 1, HEIGHT - 1])
    expected[~is_seen.all(-1)] = np.nan
    np.testing.assert_allclose(trace(distort, wide, model="fisheye"), expected, atol=2e-3)


def test_a_smaller_output_keeps_the_view(distort):
    places = distort(GRID, inputIntrinsics=SOURCE, size=(35, 15))
    np.testing.assert_allclose(places, GRID.reshape(15, 3, 35, 2, 2).mean((1, 3)), atol=1e-3)


def test_distances_and_labels_are_not_mixed(distort):
    settings = {"inputIntrinsics": SOURCE, "intrinsics": SEEN, **models.PINHOLE}
    columns, rows = np.moveaxis(distort(GRID, filter="nearest", **settings).astype(int), -1, 0)
    np.testing.assert_allclose(np.dstack([columns, rows]), distort(GRID, **settings), atol=0.501)
    random = np.random.default_rng(0)
    depth = random.choice(np.float32([1, 2, 5, np.inf]), (HEIGHT, WIDTH, 1))
    for image in (depth, random.integers(0, 2**32, depth.shape, np.uint32)):
        np.testing.assert_array_equal(distort(image, **settings), image[rows, columns])
    assert not np.isnan(distort(depth, filter="linear", **settings)).any()


@pytest.mark.parametrize(
    "policy",
    [
        "expandAperture",
        "cropAperture",
        "adjustApertureWidth",
        "adjustApertureHeight",
        "adjustPixelAspectRatio",
    ],
)
def test_the_input_intrinsics_are_the_cameras(tmp_path, device, policy):
    """The distance to a wall tells the ray that the camera really cast."""
    lens = "float focalLength = 14\nfloat horizontalApertureOffset = 1.5\n"
    world = WORLD.replace("double3 x", lens + "float verticalApertureOffset = -1\ndouble3 x")
    world += 'def Cube "Wall" {\ndouble size = 200\ndouble3 xformOp:translate = (0, 0, -95)\n'
    world += 'uniform token[] xformOpOrder = ["xformOp:translate"]\n}'
    seen = np.array([90, 90, 30, 20])
    inputs = f"float4 inputs:intrinsics = {tuple(seen.tolist())}\ntoken inputs:filter = 'linear'"
    extra = f"token aspectRatioConformPolicy = '{policy}'"
    nodes = {"LensDistortion": inputs}
    path = models.chain_scene(tmp_path, DISTANCE, nodes, (WIDTH, HEIGHT), extra, world=world)
    with heddle.Runtime(path, device=device, strict=True) as sim:
        sim.step()
        distance = sim.tensor("Out").numpy()[0, ..., 0]
    expected = 5 * np.sqrt(1 + (((GRID - seen[2:]) / seen[:2]) ** 2).sum(-1))
    np.testing.assert_allclose(distance, expected, atol=1e-3)


@pytest.mark.parametrize("sigma", [0.3, 1, 2.5, 13, 32])
def test_blur(blur, sigma):
    colors = random_colors(1, HEIGHT, WIDTH)[0]
    np.testing.assert_allclose(
        blur(colors, sigma=sigma), models.gaussian(colors, sigma), atol=0.501
    )


def test_blur_leaves_out_what_is_not_finite(blur):
    depth = np.random.default_rng(0).uniform(1, 5, (HEIGHT, WIDTH, 1)).astype(np.float32)
    depth[10:40, 20:60], depth[3, 3] = np.inf, np.nan
    is_finite = np.isfinite(depth)
    with np.errstate(invalid="ignore"):
        mean = models.gaussian(np.where(is_finite, depth, 0), 2) / models.gaussian(is_finite, 2)
    np.testing.assert_allclose(blur(depth, sigma=2), np.where(is_finite, mean, depth), rtol=1e-5)
    np.testing.assert_array_equal(blur(depth, sigma=0), depth)


def test_each_environment_has_its_own_blur(tmp_path, device):
    colors, sigmas = random_colors(3, HEIGHT, WIDTH), np.float32([0.5, 4, 1.5])
    with heddle.Node("heddle:Blur", device, envs=3, strict=True) as node:
        results = node.run({"Input": colors, "sigma": sigmas})["Output"]
    for result, image, sigma in zip(results, colors, sigmas, strict=True):
        np.testing.assert_allclose(result, models.gaussian(image, sigma), atol=0.501)


@pytest.mark.parametrize("pattern", models.PATTERNS)
def test_mosaic(mosaic, pattern):
    colors = random_colors(1, HEIGHT, WIDTH)[0]
    chosen = models.filters(pattern, HEIGHT, WIDTH)[..., None]
    gains = np.array([0.5, 1, 1.5])
    light = np.take_along_axis(models.from_srgb(colors[..., :3]) * gains, chosen, -1)
    for bits, black in [(10, 64), (16, 1000)]:
        raw = mosaic(colors, pattern=pattern, bitDepth=bits, blackLevel=black, gains=gains)
        white = 2**bits - 1
        assert raw.dtype == np.uint16
        np.testing.assert_allclose(
            raw, np.minimum(black + light * (white - black), white), 2e-6, 0.55
        )
    plain = mosaic(colors, pattern=pattern, bitDepth=8, blackLevel=0, srgb=False)
    np.testing.assert_array_equal(plain, np.take_along_axis(colors, chosen, -1))


def test_mosaic_clips_linear_light(mosaic):
    light = np.float16([-1, 0, 0.5, 1, 7, np.inf, np.nan])[None, :, None].repeat(4, -1)
    assert mosaic(light, blackLevel=95).ravel().tolist() == [0, 95, 2095, 4095, 4095, 4095, 0]


@pytest.mark.parametrize("method", ["bilinear", "malvar"])
@pytest.mark.parametrize("pattern", models.PATTERNS)
def test_demosaic(demosaic, pattern, method):
    raw = np.random.default_rng(0).integers(0, 1024, (HEIGHT, WIDTH), np.uint16)
    gains = np.array([2, 1, 1.5])
    settings = {"pattern": pattern, "method": method, "bitDepth": 10, "gains": gains}
    light = np.maximum(getattr(models, method)(raw, pattern) - 64, 0) / (1023 - 64) * gains
    result = demosaic(raw, dtype="float4", **settings)
    np.testing.assert_allclose(result, np.dstack([light, np.ones_like(raw)]), atol=1e-5)
    np.testing.assert_allclose(demosaic(raw, **settings)[..., :3], models.to_srgb(light), atol=0.51)


def test_flat_colours_come_back_from_raw(tmp_path, device):
    colors = np.repeat(np.arange(256, dtype=np.uint8), 4).reshape(256, 1, 1, 4)
    colors = np.tile(colors ^ np.uint8([0, 255, 85, 0]) | np.uint8([0, 0, 0, 255]), (1, 4, 8, 1))
    depth = "int inputs:bitDepth = 14"
    path = models.chain_scene(tmp_path, COLOR, {"Mosaic": depth, "Demosaic": depth})
    with heddle.Runtime(path, 256, device=device, strict=True) as sim:
        sim.feed(COLOR, colors)
        sim.step()
        np.testing.assert_array_equal(sim.tensor("Out").numpy(), colors)


COLORS = random_colors(1, HEIGHT, WIDTH)[0]
RAW = COLORS[..., 0].astype(np.uint16)
KNOWN = {"inputIntrinsics": SOURCE}


@pytest.mark.parametrize(
    ("name", "image", "values", "message"),
    [
        ("Blur", COLORS, {"sigma": 33}, "sigma is 33; give 0 to 32"),
        ("Blur", COLORS, {"sigma": np.nan}, "sigma is -?nan; give 0 to 32"),
        ("Blur", RAW.astype(np.uint32), {}, "Input is uint; connect an image whose"),
        ("Mosaic", COLORS, {"pattern": "RGBG"}, '"RGBG"; use one of: RGGB, GRBG, GBRG, BGGR'),
        ("Mosaic", COLORS, {"bitDepth": 6}, "blackLevel is 64; give 0 to 62"),
        ("Mosaic", COLORS, {"gains": (1, -1, 1)}, "gains is -1; give at least 0"),
        ("Mosaic", RAW, {}, "Input has no colour"),
        ("Demosaic", COLORS, {}, "Input has several channels"),
        ("Demosaic", RAW[:2], {}, "at least 3x3"),
        (
            "LensDistortion",
            COLORS,
            KNOWN | {"model": "fisheye", "p1": 0.1},
            "fisheye model has no p1",
        ),
        ("LensDistortion", COLORS, KNOWN | {"intrinsics": (0, 0, 3, 3)}, "positive focal lengths"),
        ("LensDistortion", RAW.astype(np.uint32), KNOWN | {"filter": "linear"}, "holds labels"),
    ],
)
def test_refusals(device, name, image, values, message):
    node = heddle.Node(f"heddle:{name}", device)
    with node, pytest.raises(heddle.Error, match=f"/{name}: .*{message}"):
        node.run({"Input": image, **values})
