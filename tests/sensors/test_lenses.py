"""Fisheyes and calibrated lenses, against closed forms."""

import numpy as np
import pytest

import heddle
from support.randomised import assert_same, render, render_authored, write_world
from support.scenes import product, variable

WIDTH, HEIGHT = 40, 30
IMAGES = ("DistanceToCameraSD", "DistanceToImagePlaneSD", "HdrColor")
CENTER, RADIUS = np.array([110.0, -70, 160]), 400.0  # of a sphere around the camera, in cm
EYE, TILT = np.array([20.0, 30, -10]), np.radians(25)
FTHETA = "omni:lensdistortion:ftheta:"
OPENCV = "omni:lensdistortion:opencvFisheye:"
PINHOLE = "omni:lensdistortion:opencvPinhole:"


def inside_sphere(folder, lens, schema="", sphere=True):
    shape = f"""def Sphere "Room" {{
        double radius = {RADIUS}
        double3 xformOp:translate = {tuple(CENTER.tolist())}
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }}"""
    path = folder / "room.usda"
    path.write_text(f"""#usda 1.0
def Xform "World" {{
    def Camera "Camera" ({f'prepend apiSchemas = ["{schema}"]' if schema else ""}) {{
        double3 xformOp:translate = {tuple(EYE.tolist())}
        float xformOp:rotateX = 25
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
        {lens}
    }}
    {shape if sphere else ""}
    def DomeLight "Sky" {{
        float inputs:intensity = 800
    }}
}}
{product("Test", IMAGES, "".join(map(variable, IMAGES)), (WIDTH, HEIGHT))}""")
    return path


def look(path, device):
    with heddle.Runtime(path, device=device, strict=True) as sim:
        return [image[0].squeeze() for image in render(sim, IMAGES)]


def offsets(cx, cy, zoom=1):
    """Of each pixel's centre from the principal point, right and up, in calibrated pixels."""
    x, y = np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5)
    return x * zoom - cx, cy - y * zoom


def assert_sees_sphere(images, u, v, angle, widest):
    radius = np.hypot(u, v)
    x, y, z = np.sin(angle) * u / radius, np.sin(angle) * v / radius, -np.cos(angle)
    cosine, sine = np.cos(TILT), np.sin(TILT)
    along = np.stack([x, y * cosine - z * sine, y * sine + z * cosine], -1) @ (CENTER - EYE)
    meters = (along + np.sqrt(along**2 + RADIUS**2 - np.sum((CENTER - EYE) ** 2))) / 100
    inside, outside = angle < widest - 1e-4, ~(angle < widest + 1e-4)
    assert inside.sum() > 200
    np.testing.assert_allclose(images[0][inside], meters[inside], rtol=2e-5)
    np.testing.assert_allclose(images[1][inside], (meters * np.cos(angle))[inside], atol=1e-4)
    assert np.isposinf(images[0][outside]).all()
    return outside


def solve(terms, radius, widest):
    """Inverts the model of Kannala and Brandt by a table. Past the rim it is NaN."""
    angles = np.linspace(0, widest, 200_001)
    radii = angles * np.polyval([*terms[::-1], 1], angles**2)
    return np.interp(radius, radii, angles, right=np.nan)


@pytest.mark.parametrize(
    ("fov", "terms"), [(220, (0, 0, 0, 0)), (200, (-0.04, 0.006, -1e-3, 2e-4))]
)
def test_an_equidistant_lens_sees_behind_itself(tmp_path, device, fov, terms):
    lens = f"""token heddle:lens = "fisheye"
        float heddle:maxFov = {fov}
        float4 heddle:distortion = {terms}
        float focalLength = 4
        float horizontalAperture = 20
        float verticalAperture = 15
        float horizontalApertureOffset = 0.6"""
    images = look(inside_sphere(tmp_path, lens), device)
    u, v = offsets(WIDTH / 2 - 1.2, HEIGHT / 2)
    angle = solve(terms, np.hypot(u, v) / 8, np.radians(fov / 2))
    assert assert_sees_sphere(images, u, v, angle, np.radians(fov / 2)).sum() > 100
    assert images[1].min() < 0


def test_opencv_fisheye_is_scaled_from_its_calibration(tmp_path, device):
    terms = (0.03, -0.004, 0.0005, -2e-5)
    numbers = {"fx": 130, "fy": 115, "cx": 190, "cy": 161} | {
        f"k{n + 1}": k for n, k in enumerate(terms)
    }
    lens = f"int2 {OPENCV}imageSize = (400, 300)\n"
    lens += "".join(f"float {OPENCV}{name} = {value}\n" for name, value in numbers.items())
    images = look(inside_sphere(tmp_path, lens, "OmniLensDistortionOpenCvFisheyeAPI"), device)
    u, v = offsets(190, 161, zoom=10)
    u, v = u / 130, v / 115
    assert_sees_sphere(images, u, v, solve(terms, np.hypot(u, v), 2.5), 2.5)


@pytest.mark.parametrize("spelling", ["schema", "older"])
def test_ftheta_gives_the_angle_from_the_radius(tmp_path, device, spelling):
    terms = (0, 0.0052, 1e-6, -2e-9, 3e-12)
    if spelling == "schema":
        lens = 'token omni:lensdistortion:model = "ftheta"\n'
        lens += f"float2 {FTHETA}opticalCenter = (412, 287)\n"
        names = [
            FTHETA + name
            for name in ["nominalWidth", "nominalHeight", "maxFov", "k0", "k1", "k2", "k3", "k4"]
        ]
    else:
        lens = 'token cameraProjectionType = "fisheyePolynomial"\n'
        lens += "float fthetaCx = 412\nfloat fthetaCy = 287\n"
        names = [
            "ftheta" + name
            for name in ["Width", "Height", "MaxFov", "PolyA", "PolyB", "PolyC", "PolyD", "PolyE"]
        ]
    lens += "".join(
        f"float {n} = {v}\n" for n, v in zip(names, (800, 600, 190, *terms), strict=True)
    )
    images = look(inside_sphere(tmp_path, lens), device)
    u, v = offsets(412, 287, zoom=20)
    angle = np.polyval(terms[::-1], np.hypot(u, v))
    assert assert_sees_sphere(images, u, v, angle, np.radians(95)).sum() > 100


def test_opencv_pinhole_has_unequal_focal_lengths(tmp_path, device):
    lens = f"int2 {PINHOLE}imageSize = (80, 60)\n"
    lens += "".join(
        f"float {PINHOLE}{n} = {v}\n" for n, v in {"fx": 50, "fy": 62, "cx": 34, "cy": 32}.items()
    )
    images = look(inside_sphere(tmp_path, lens, "OmniLensDistortionOpenCvPinholeAPI"), device)
    u, v = offsets(34, 32, zoom=2)
    assert_sees_sphere(images, u / 50, v / 62, np.arctan(np.hypot(u / 50, v / 62)), 2)


def test_the_circle_ends_where_the_polynomial_turns_back(tmp_path, device):
    lens = """token heddle:lens = "fisheye"
        float4 heddle:distortion = (-0.12, 0, 0, 0)
        float focalLength = 6
        float horizontalAperture = 20
        float verticalAperture = 15"""
    images = look(inside_sphere(tmp_path, lens), device)
    u, v = offsets(WIDTH / 2, HEIGHT / 2)
    rim = np.sqrt(1 / 0.36)
    angle = solve((-0.12, 0, 0, 0), np.hypot(u, v) / 12, rim)
    assert assert_sees_sphere(images, u, v, angle, rim).sum() > 100


def test_outside_the_circle_is_black_and_not_the_dome(tmp_path, device):
    lens = 'token heddle:lens = "fisheye"\nfloat heddle:maxFov = 180\nfloat focalLength = 4'
    color = look(inside_sphere(tmp_path, lens, sphere=False), device)[2]
    assert (color[0, 0, :3] == 0).all()
    assert (color[HEIGHT // 2, WIDTH // 2, :3] > 0.5).all()


def test_a_fisheye_clips_along_its_rays(tmp_path, device):
    lens = 'token heddle:lens = "fisheye"\nfloat focalLength = 5\n'
    whole = look(inside_sphere(tmp_path, lens), device)[0]
    clipped = look(inside_sphere(tmp_path, lens + "float2 clippingRange = (230, 300)"), device)[0]
    assert whole.min() < 2.3 < 3 < whole.max()
    np.testing.assert_array_equal(clipped, np.where((whole >= 2.3) & (whole < 3), whole, np.inf))


@pytest.mark.parametrize(
    ("lens", "words"),
    [
        ('token cameraProjectionType = "fisheyeSpherical"', "lens model fisheyeSpherical"),
        ('token omni:lensdistortion:model = "radTanThinPrism"', "lens model radTanThinPrism"),
        (
            f'token omni:lensdistortion:model = "opencvPinhole"\nfloat {PINHOLE}p1 = 0.1',
            "distortion",
        ),
        ("float heddle:maxFov = 100", "do nothing without"),
    ],
)
def test_other_models_warn(tmp_path, lens, words):
    with pytest.raises(heddle.Error, match=f"/World/Camera: .*{words}"):
        look(inside_sphere(tmp_path, lens), "cpu")


def test_a_bad_calibration_names_its_place(tmp_path):
    lens = f'token omni:lensdistortion:model = "ftheta"\nfloat {FTHETA}k1 = 0'
    with pytest.raises(heddle.Error, match=r"/World/Camera.*k1 must be greater than 0"):
        look(inside_sphere(tmp_path, lens), "cpu")


def test_fisheye_terms_differ_between_environments(tmp_path, device):
    path = write_world(tmp_path, camera='token heddle:lens = "fisheye"')
    terms = np.array([[0, 0, 0, 0], [0.2, -0.02, 0, 0], [-0.3, 0, 0.01, 0]], np.float32)
    fields = np.array([50, 60, 360], np.float32)
    with heddle.Runtime(path, 3, device=device) as sim:
        sim.bind("/World/Camera", attribute="heddle:distortion").write(terms)
        sim.bind("/World/Camera", attribute="heddle:maxFov").write(fields)
        images = render(sim)
    for env in range(3):
        values = {
            "/World/Camera.heddle:distortion": (terms[env], "float4"),
            "/World/Camera.heddle:maxFov": (fields[env], "float"),
        }
        assert_same(images, env, render_authored(path, device, values))


def test_add_camera_makes_a_fisheye_as_wide_as_the_picture(tmp_path, device):
    stage = heddle.Stage(inside_sphere(tmp_path, ""))
    turn = (np.cos(TILT / 2), np.sin(TILT / 2), 0, 0)
    names = stage.add_camera(
        size=(WIDTH, HEIGHT),
        fov=240,
        outputs=IMAGES,
        position=EYE,
        orientation=turn,
        lens="fisheye",
    )
    with heddle.Runtime(stage, device=device, strict=True) as sim:
        images = [image[0].squeeze() for image in render(sim, names.values())]
    u, v = offsets(WIDTH / 2, HEIGHT / 2)
    assert_sees_sphere(images, u, v, np.hypot(u, v) * np.radians(240) / WIDTH, np.radians(120))
    with pytest.raises(heddle.Error, match="up to 360 with a fisheye"):
        stage.add_camera(fov=240)
