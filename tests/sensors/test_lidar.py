"""What a lidar measures in a scene that stands still."""

import numpy as np
import pytest

import heddle
from support.bodies import rotation_matrix
from support.lidars import (
    CLOUD,
    RANGES,
    VALID,
    cloud_bits,
    counts,
    directions,
    lidar,
    param,
    points,
    scan_product,
    scanning,
    small_beams,
    sphere,
    sphere_range,
    turned,
)
from support.worlds import placed, prim, write_world

CENTER, RADIUS = np.array([1.5, -0.7, 0.4]), 6
ROOM = sphere("Room", CENTER, RADIUS)
BALL = sphere("Ball", (3, 1, 0), 1.2)
CARTESIAN = {"elementsCoordsType": "CARTESIAN"}
AZIMUTHS, ELEVATIONS, _ = small_beams()
RAYS = directions(AZIMUTHS, ELEVATIONS)
# The columns are a lidar's forward, left and up, in its prim.
PRIM_AXES = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])


def assert_same_angles(found, wanted):
    assert np.abs((found - wanted + 180) % 360 - 180).max() < 1e-3


def test_defaults_and_layouts(tmp_path):
    channels = {
        **dict.fromkeys(["EmitterId", "ChannelId", "TickId", "MaterialId"], ("uint32", ())),
        **dict.fromkeys(["EchoId", "TickState"], ("uint8", ())),
        **dict.fromkeys(["HitNormal", "Velocity"], ("float32", (3,))),
        "Intensity": ("float32", ()),
        "TimeOffsetNs": ("int32", ()),
        "ObjectId": ("uint32", (4,)),
    }
    sensor = lidar(rotPatternFiringResDeg=30.0, elevationDeg=None, rangeAccuracyM=None)
    with scanning(tmp_path, "cpu", ROOM, sensor, channels=[*channels, "Coordinates"]) as sim:
        sim.step(0.1)
        size = 12 * 128 * 2
        for name, (dtype, lanes) in (channels | {"Flags": ("uint8", ())}).items():
            found = sim.tensor(f"{CLOUD}.{name}").numpy()
            assert (found.dtype, found.shape) == (dtype, (1, size, *lanes))
        assert sim.tensor(f"{CLOUD}.Coordinates").shape == (1, 3, size)
        assert counts(sim) == [size // 2]
        first = points(sim)[:3]
        np.testing.assert_allclose(first[:, :2], [[-3, -15], [-3, -14.19], [-3, -13.39]], atol=1e-5)
        assert points(sim, "ChannelId")[:3].tolist() == [1, 2, 3]
        wanted = {"maxPoints": size, "modality": 1, "coordsType": 1, "compactionType": 2}
        wanted |= {"frameOfReference": 0, "motionCompensationState": 0, "frameId": 0}
        wanted |= {"timestampNs": 0, "frameEndTimeStampNs": 10**8}
        assert {name: param(sim, name) for name in wanted} == wanted
        assert param(sim, "frameOfReference").dtype == np.uint16


@pytest.mark.parametrize(("units", "up"), [(1, "Z"), (0.01, "Y")])
@pytest.mark.parametrize("frame", ["SENSOR", "WORLD", "CUSTOM"])
def test_a_tilted_lidar_in_each_frame(tmp_path, device, units, up, frame):
    at, turn, mounting = (
        np.array([0.3, 0.9, -1.1]),
        (25, -40, 70),
        [1.0, 2.0, 0.5, 10.0, -20.0, 75.0],
    )
    custom = {"customFrameOfReferenceTrafo": mounting if frame == "CUSTOM" else None}
    sensor = lidar(
        at / units, turn, (2, 3, 0.5), outputFrameOfReference=frame, **custom, **CARTESIAN
    )
    text = sphere("Room", CENTER / units, RADIUS / units) + sensor
    text += scan_product(["Coordinates", "HitNormal"])
    path = tmp_path / "scene.usda"
    path.write_text(f'#usda 1.0\n(\nmetersPerUnit = {units}\nupAxis = "{up}"\n)\n{text}')
    axes = turned(turn) @ PRIM_AXES
    local = RAYS * sphere_range(RAYS @ axes.T, CENTER - at, RADIUS)[:, None]
    world = local @ axes.T + at
    mounted = local @ turned(mounting[3:]).T + mounting[:3]
    with heddle.Runtime(path, device=device, strict=True) as sim:
        sim.step(0.1)
        wanted = {"SENSOR": local, "WORLD": world, "CUSTOM": mounted}[frame]
        np.testing.assert_allclose(points(sim), wanted, atol=3e-5)
        to_world = param(sim, "modelToAppTransform")
        assert to_world[3].tolist() == [0, 0, 0, 1]
        np.testing.assert_allclose(wanted @ to_world[:3, :3].T + to_world[:3, 3], world, atol=3e-5)
        normals = points(sim, "HitNormal") @ to_world[:3, :3].T
        np.testing.assert_allclose(normals, (CENTER - world) / RADIUS, atol=1e-5)
        np.testing.assert_allclose(param(sim, "frameEndPosM"), at, atol=1e-6)
        stance = rotation_matrix(param(sim, "frameEndOrientation"))
        np.testing.assert_allclose(stance, axes, atol=1e-6)


@pytest.mark.parametrize("frame", ["SENSOR", "WORLD"])
def test_spherical_coordinates_of_a_lidar_that_turns_left(tmp_path, device, frame):
    offsets = [1.0, -2.0, 170.0]
    sensor = lidar(
        rotationDirection="CCW",
        startAzimuthOffsetDeg=40.0,
        azimuthDeg=offsets,
        outputFrameOfReference=frame,
    )
    with scanning(tmp_path, device, ROOM, sensor) as sim:
        sim.step(0.1)
        azimuth, elevation, distance = points(sim).T
    wanted = 40 - AZIMUTHS + np.tile(offsets, 60)
    assert_same_angles(azimuth, wanted)
    assert np.abs(azimuth).max() <= 180.001
    np.testing.assert_allclose(elevation, ELEVATIONS, atol=1e-4)
    rays = directions(wanted, ELEVATIONS)
    np.testing.assert_allclose(distance, sphere_range(rays, CENTER, RADIUS), atol=1e-5)


def test_ranges_on_a_mesh_match_mujoco(tmp_path, device):
    mujoco = pytest.importorskip("mujoco")
    around, across = np.meshgrid(*[np.arange(n) * 2 * np.pi / n for n in (24, 12)], indexing="ij")
    ring = 2 + (0.7 + 0.1 * np.sin(5 * around)) * np.cos(across)
    corners = np.stack([ring * np.cos(around), ring * np.sin(around), np.sin(across)], -1)
    corners = np.float32(corners.reshape(-1, 3))
    grid = np.arange(24 * 12).reshape(24, 12)
    right, above = np.roll(grid, -1, 0), np.roll(grid, -1, 1)
    faces = np.stack([grid, right, above, right, np.roll(right, -1, 1), above], -1).ravel()
    at, turn, size = (0.4, -0.3, 0.2), (20, -25, 40), (1.5, 1, 0.6)
    lines = [
        f"point3f[] points = {[tuple(corner) for corner in corners.tolist()]}",
        f"int[] faceVertexIndices = {faces.tolist()}",
        f"int[] faceVertexCounts = {[3] * (faces.size // 3)}",
        'uniform token subdivisionScheme = "none"',
    ]
    elevations = np.linspace(-40, 40, 9).tolist()
    parts = prim("Mesh", "Ring", [], lines + placed(at, turn, size))
    with scanning(tmp_path, device, parts, lidar(elevationDeg=elevations, **RANGES)) as sim:
        sim.step(0.1)
        found = points(sim)
    world = corners * size @ turned(turn).T + at
    vertices, indices = (" ".join(map(str, each.ravel())) for each in (world, faces))
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><asset><mesh name="m" vertex="{vertices}" face="{indices}"/></asset>'
        '<worldbody><geom type="mesh" mesh="m"/></worldbody></mujoco>'
    )
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    rays = directions(np.repeat(-6.0 * np.arange(60), 9), np.tile(elevations, 60))
    hit = np.zeros(1, np.int32)
    wanted = [mujoco.mj_ray(model, data, np.zeros(3), ray, None, 1, -1, hit) for ray in rays]
    assert 100 < np.count_nonzero(found[:, 2]) < 500
    np.testing.assert_allclose(found[:, 2], np.maximum(wanted, 0), atol=1e-4)


def test_a_packed_cloud_is_the_valid_points_in_order(tmp_path, device):
    """It spans two blocks of the prefix sums, and ends inside a group."""
    channels = ["Coordinates", "TickId", "EmitterId", "EchoId", "Intensity", "TimeOffsetNs"]
    settings = {"rotPatternFiringResDeg": 0.24, "rangeAccuracyM": 0.02, "divergenceHorDeg": 4.0}
    balls = BALL + sphere("Far", (7, 5, 0), 3) + sphere("Last", (2, 0.2, -0.7), 0.3)
    clouds = []
    for keeps in (True, False):
        sensor = lidar(includeInvalidPoints=keeps, **settings)
        with scanning(tmp_path, device, balls, sensor, channels=channels, envs=2) as sim:
            sim.step(0.1)
            clouds.append({name: points(sim, name, 1) for name in [*channels, "Flags"]})
    whole, packed = clouds
    places = np.stack([whole["TickId"], whole["EmitterId"], whole["EchoId"]], -1)
    assert np.array_equal(places, list(np.ndindex(1500, 3, 2)))
    valid = whole["Flags"] == VALID
    assert valid[:100].any() and valid[-100:].any() and packed["EchoId"].any()
    assert not whole["Coordinates"][~valid, 2].any()
    for name, values in packed.items():
        assert np.array_equal(values, whole[name][valid]), name


@pytest.mark.parametrize(("start", "end"), [(30.0, 96.0), (300.0, 18.0), (-60.0, 18.0)])
def test_azimuth_limits(tmp_path, device, start, end):
    sensor = lidar(validStartAzimuthDeg=start, validEndAzimuthDeg=end)
    with scanning(tmp_path, device, ROOM, sensor) as sim:
        sim.step(0.1)
        assert_same_angles(
            points(sim)[:, 0], AZIMUTHS[(AZIMUTHS - start) % 360 <= (end - start) % 360]
        )


def test_near_far_and_resolution(tmp_path, device):
    sensor = lidar(nearRangeM=0.5, farRangeM=6.0, rangeResolutionM=0.25, **RANGES)
    with scanning(tmp_path, device, ROOM, sphere("Housing", (0, 0, 0), 0.4), sensor) as sim:
        sim.step(0.1)
        true = sphere_range(RAYS, CENTER, RADIUS)
        assert np.array_equal(points(sim, "Flags"), (true < 6) * VALID)
        assert np.array_equal(points(sim)[:, 2], (true < 6) * np.round(true * 4) / 4)


def test_intensity(tmp_path, device):
    room = sphere("Room", CENTER, RADIUS, ["color3f[] primvars:displayColor = [(0.9, 0.5, 0.2)]"])
    sensor = lidar(intensityScalePercent=255.0)
    with scanning(tmp_path, device, room, sensor, channels=["Intensity"]) as sim:
        sim.step(0.1)
        distance = sphere_range(RAYS, CENTER, RADIUS)
        cosine = np.sum(RAYS * (RAYS * distance[:, None] - CENTER), -1) / RADIUS
        albedo = np.dot([0.9, 0.5, 0.2], [0.2126, 0.7152, 0.0722])
        wanted = 2.55 * albedo * cosine / (1 + (distance / 10) ** 2)
        np.testing.assert_allclose(points(sim, "Intensity"), wanted, rtol=1e-3)


def wall(name, x, y=0, opacity=1):
    lines = ['uniform token axis = "X"', f"float heddle:lidarOpacity = {opacity}"]
    return prim("Plane", name, [], lines + placed((x, y, 0)))


ONE_BEAM = {"scanType": "SOLID_STATE", "rotPatternFiringResDeg": None, "elevationDeg": [0.0]}


def test_returns_from_behind_glass(tmp_path, device):
    walls = [wall("A", 2, 0, 0.5), wall("Close", 2.2, 0, 0.5), wall("B", 3, 0, 0.25), wall("C", 5)]
    sensor = lidar(maxReturns=4, **ONE_BEAM)
    channels = ["Coordinates", "EchoId", "Intensity"]
    with scanning(tmp_path, device, *walls, wall("Hidden", 7), sensor, channels=channels) as sim:
        sim.step(0.1)
        distance = points(sim)[:, 2]
        np.testing.assert_allclose(distance, [2, 3, 5], atol=1e-5)
        assert points(sim, "EchoId").tolist() == [0, 1, 2]
        shares = points(sim, "Intensity") * (1 + (distance / 10) ** 2)
        np.testing.assert_allclose(shares / shares[0] * 0.5, [0.5, 0.0625, 0.1875], rtol=1e-4)


@pytest.mark.parametrize(
    ("gap", "wanted"), [(0.4, [2 / np.cos(np.radians(1)), 5]), (4.0, [2.0003])]
)
def test_a_wide_beam_returns_from_an_edge_and_past_it(tmp_path, device, gap, wanted):
    sensor = lidar(divergenceHorDeg=2.0, minDistBetweenEchosM=gap, **ONE_BEAM)
    with scanning(tmp_path, device, wall("Edge", 2, 1.02), wall("Back", 5), sensor) as sim:
        sim.step(0.1)
        np.testing.assert_allclose(points(sim)[:, 2], wanted, atol=1e-5)


def fnv1a(text):
    value = 0x6C62272E07BB014262B821756295C58D
    for byte in text.encode():
        value = (value ^ byte) * (2**88 + 0x13B) % 2**128
    return [value >> 32 * word & 0xFFFFFFFF for word in range(4)]


def test_object_and_class_ids(tmp_path, device):
    lines = ["double radius = 1.2", *placed((3, 1, 0)), 'token[] semantics:labels:class = ["ball"]']
    ball = prim("Sphere", "Ball", ["SemanticsLabelsAPI:class"], lines)
    with scanning(
        tmp_path, device, ROOM, ball, lidar(), channels=["ObjectId", "MaterialId"]
    ) as sim:
        sim.step(0.1)
        on_ball = sphere_range(RAYS, (3, 1, 0), 1.2) > 0
        wanted = np.where(on_ball[:, None], fnv1a("/Ball"), fnv1a("/Room"))
        assert on_ball.any() and np.array_equal(points(sim, "ObjectId"), wanted)
        assert np.array_equal(points(sim, "MaterialId"), on_ball * 2)


def test_noise_is_gaussian_and_fresh(tmp_path, device):
    sensor = lidar(rotPatternFiringResDeg=0.5, rangeAccuracyM=0.05)
    errors = []
    with scanning(tmp_path, device, sphere("Room", (0, 0, 0), 5), sensor, envs=2) as sim:
        for advance in (lambda: sim.step(0.1),) * 2 + (sim.step_sensors,) * 2:
            advance()
            errors += [(points(sim, env=env)[:, 2] - 5) / 0.05 for env in range(2)]
    errors = np.array(errors)
    assert abs(errors.mean()) < 0.03 and abs(errors.std() - 1) < 0.02
    assert abs(np.mean(errors**4) - 3) < 0.25
    assert np.abs(np.corrcoef([*errors, np.roll(errors[0], 1)]) - np.eye(9)).max() < 0.09


def test_noise_follows_the_seed_and_the_environment_alone(tmp_path, device):
    def bits(env, *others, **options):
        parts = (ROOM, BALL, *others, lidar(rangeAccuracyM=0.05))
        with scanning(tmp_path, device, *parts, **options) as sim:
            sim.step(0.1)
            if others:
                assert not np.array_equal(points(sim), points(sim, cloud="/Second/Cloud"))
            return cloud_bits(sim, env)

    other = (
        lidar(name="Other", rangeAccuracyM=0.05),
        scan_product(["Coordinates"], "/Other", "Second"),
    )
    assert bits(2, envs=3) == bits(0, first_env=2) == bits(0, *other, first_env=2)
    assert bits(0) != bits(0, seed=1)


def test_a_lidar_without_a_place_sees_nothing(tmp_path, device):
    with scanning(tmp_path, device, ROOM, lidar(), envs=3) as sim:
        poses = sim.tensor("camera.transform").numpy()
        poses[0], poses[1, 0, 0, 3] = 0, np.nan
        sim.tensor("camera.transform").write(poses)
        sim.step(0.1)
        assert counts(sim) == [0, 0, 180]


def test_an_empty_scene(tmp_path, device):
    channels = ["Intensity", "ObjectId", "Velocity"]
    with scanning(tmp_path, device, lidar(**RANGES), channels=channels) as sim:
        sim.step()
        assert points(sim, "Flags").tolist() == [0] * 180


def test_older_names(tmp_path):
    older = {"scanRateBaseHz": 20, "reportRateBaseHz": 400, "skipDroppingInvalidPoints": True}
    with scanning(tmp_path, "cpu", lidar(rotPatternFiringResDeg=None, **older)) as sim:
        sim.step(0.05)
        assert (counts(sim), param(sim, "frameEndTimeStampNs")) == ([20 * 3 * 2], 5 * 10**7)


def test_warnings(tmp_path):
    parts = lidar(waveLengthNm=903.0, azimuthErrorStd=0.0), lidar(name="Idle")
    with scanning(tmp_path, "cpu", *parts, channels=["Range"], strict=False) as sim:
        first, second, third = sim.diagnostics()
        assert "/Lidar: omni:sensor:Core:waveLengthNm is ignored" in first
        assert '/Scan/Cloud: a PointCloud has no channel "Range"' in second
        assert "/Idle: a sensor measures nothing" in third
        given = {name for name in sim.tensors() if name.startswith(CLOUD) and ":" not in name}
        assert given == {f"{CLOUD}.Counts", f"{CLOUD}.Flags"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"numberOfEmitters": 4}, "elevationDeg has 3 entries"),
        ({"numberOfEmitters": 0}, "whole number from 1"),
        ({"maxReturns": 5}, "from 1 to 4"),
        ({"elevationDeg": [0.0, float("nan")]}, "entry 1 of .* is nan"),
        ({"fireTimeNs": [0, 0, 10**8]}, "after the scan ends"),
        ({"rotPatternFiringResDeg": 1e-9}, "over the limit"),
        ({"rotPatternFiringResDeg": 0.0}, "greater than 0"),
        ({"farRangeM": 0.1}, "more than nearRangeM"),
        ({"scanType": "FLASH"}, "use one of ROTARY"),
        ({"lines": ["double2 omni:sensor:frameRate = (10, 0)"]}, "scans a second"),
        ({"outputFrameOfReference": "CUSTOM", "customFrameOfReferenceTrafo": [1.0]}, "roll"),
        ({"size": (1, 0, 1)}, "singular"),
    ],
)
def test_bad_settings(tmp_path, settings, message):
    with pytest.raises(heddle.Error, match=f"/Lidar: .*{message}"):
        scanning(tmp_path, "cpu", lidar(**settings))


def test_bad_products(tmp_path):
    product = scan_product([])
    for text, message in [
        (product.replace("PointCloud", "LdrColor"), "it gives PointCloud"),
        (product.replace("</Lidar>", "[</Lidar>, </Eye>]"), "a RenderProduct of its own"),
        (product.replace("</Lidar>", "[</Eye>, </Lidar>]"), "not a Camera"),
    ]:
        with pytest.raises(heddle.Error, match=message):
            path = write_world(tmp_path, lidar(), prim("Camera", "Eye"), text)
            heddle.Runtime(path, device="cpu", strict=True)


def test_noise_range_and_pose_by_environment(tmp_path, device):
    with scanning(tmp_path, device, ROOM, lidar(**RANGES), envs=3) as sim:
        for name, values in {"farRangeM": [200, 6, 200], "rangeAccuracyM": [0, 0, 0.1]}.items():
            bound = sim.bind("/Lidar", attribute=f"omni:sensor:Core:{name}")
            bound.write(np.float32(values).reshape(bound.shape))
        sim.reset()
        sim.step(0.1)
        true = sphere_range(RAYS, CENTER, RADIUS)
        np.testing.assert_allclose(points(sim, env=0)[:, 2], true, atol=1e-5)
        np.testing.assert_allclose(points(sim, env=1)[:, 2], true * (true < 6), atol=1e-5)
        assert 0.08 < np.std(points(sim, env=2)[:, 2] - true) < 0.12
        sim.set("/Lidar.xformOp:translate", tuple(CENTER))
        sim.step(0.1)
        np.testing.assert_allclose(points(sim)[:, 2], RADIUS, atol=1e-5)
        with pytest.raises(heddle.Error, match="nearRangeM"):
            sim.bind("/Lidar", attribute="focalLength")


def test_a_surface_without_opacity_is_not_seen(tmp_path, device):
    glass = sphere("Glass", (0, 0, 0), 2, ["float heddle:lidarOpacity = 0"])
    with scanning(tmp_path, device, glass, sphere("Room", (0, 0, 0), 5), lidar(**RANGES)) as sim:
        sim.step()
        np.testing.assert_allclose(points(sim)[:, 2], 5, rtol=1e-5)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"rangeAcuracyM": 0.0}, "the nearest that counts is omni:sensor:Core:rangeAccuracyM"),
        ({"lines": ["float heddle:intensityRange = 3"]}, "no attribute of a lidar"),
        ({"fireTimeNs": [0, 0, 2_000_000]}, "longer than a tick"),
    ],
)
def test_a_setting_that_would_mislead_is_warned_of(tmp_path, settings, words):
    with pytest.raises(heddle.Error, match=f"/Lidar: .*{words}"):
        scanning(tmp_path, "cpu", lidar(**settings))
