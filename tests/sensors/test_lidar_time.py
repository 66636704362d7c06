"""When a lidar's beams fire, and what resets, refreshes and snapshots do to its scans."""

import numpy as np
import pytest

from support.lidars import (
    NEXT_SCAN,
    RANGES,
    VALID,
    cloud_bits,
    counts,
    directions,
    drifting,
    lidar,
    param,
    points,
    scanning,
    small_beams,
    sphere,
    sphere_range,
)

AZIMUTHS, ELEVATIONS, SECONDS = small_beams()
RAYS = directions(AZIMUTHS, ELEVATIONS)
CENTER, RADIUS, VELOCITY = np.array([0.5, -0.7, 0.4]), 9, np.array([4.0, -3.0, 1.0])
ROOM = sphere("Room", CENTER, RADIUS)
MOVING_ROOM = drifting("Carrier", VELOCITY, ROOM)
TIMED = ["Coordinates", "TimeOffsetNs"]
RIDING = "/Carrier/Lidar"


def cast_at(seconds, dt):
    """The end of the step in which a beam fires."""
    return (np.floor(seconds / dt + 1e-6) + 1) * dt


def ranges_at(seconds, rays=RAYS):
    return sphere_range(rays, CENTER + np.multiply.outer(seconds, VELOCITY), RADIUS)


@pytest.mark.parametrize("keeps", [True, False])
@pytest.mark.parametrize("dt", [1 / 60, 0.03, 0.1, 0.13, 0.25])
def test_a_beam_is_cast_in_the_step_in_which_it_fires(tmp_path, device, dt, keeps):
    delays = [0, 700_000, 2_500_000]
    sensor = lidar(fireTimeNs=delays, maxReturns=1, includeInvalidPoints=keeps)
    offsets = np.minimum(SECONDS + np.tile(delays, 60) * 1e-9, 0.1 - 1e-9)
    with scanning(tmp_path, device, MOVING_ROOM, sensor, channels=TIMED, strict=False) as sim:
        assert ["longer than a tick" in warning for warning in sim.diagnostics()] == [True]
        sim.step_sensors()
        delivered = 0
        for step in range(round(0.5 / dt)):
            sim.step(dt)
            before, ended = (int(steps * dt * 10 + 1e-9) for steps in (step, step + 1))
            assert counts(sim) == [180 if ended > before else 0]
            if ended > before:
                delivered += 1
                start = (ended - 1) / 10
                wanted = ranges_at(cast_at(np.minimum(start + offsets, start + 0.0999), dt))
                np.testing.assert_allclose(points(sim)[:, 2], wanted, atol=1e-4)
                np.testing.assert_allclose(points(sim, "TimeOffsetNs"), offsets * 1e9, atol=1)
                assert param(sim, "timestampNs") == (ended - 1) * 10**8
                assert param(sim, "frameId") == delivered


@pytest.mark.parametrize(
    ("frame", "state"),
    [("SENSOR", "NONCOMPENSATED"), ("SENSOR", "COMPENSATED"), ("WORLD", "NONCOMPENSATED")],
)
def test_a_lidar_that_moves_and_turns(tmp_path, device, frame, state):
    settings = {"outputFrameOfReference": frame, "outputMotionCompensationState": state}
    sensor = lidar((0.5, 0, 0), elementsCoordsType="CARTESIAN", **settings)
    carrier = drifting("Carrier", VELOCITY, sensor, spin=(0, 0, 90))

    def origin(seconds):
        return np.multiply.outer(seconds, VELOCITY) + 0.5 * directions(90 * seconds, 0)

    def seen_at(seconds, vectors):
        flat = (vectors[:, 0] + 1j * vectors[:, 1]) * np.exp(-0.5j * np.pi * seconds)
        return np.stack([flat.real, flat.imag, vectors[:, 2]], -1)

    times = cast_at(0.1 + SECONDS, 0.02)
    rays = directions(AZIMUTHS + 90 * times, ELEVATIONS)
    arms = rays * sphere_range(rays, CENTER - origin(times), RADIUS)[:, None]
    relative = -VELOCITY - 0.5 * np.pi / 2 * directions(90 * times + 90, 0)
    if frame == "WORLD":
        wanted = arms + origin(times), relative
    elif state == "COMPENSATED":
        wanted = seen_at(0.2, arms + origin(times) - origin(0.2)), seen_at(0.2, relative)
    else:
        wanted = seen_at(times, arms), seen_at(times, relative)
    channels = ["Coordinates", "Velocity"]
    with scanning(tmp_path, device, ROOM, carrier, channels=channels, sensor=RIDING) as sim:
        for _ in range(10):
            sim.step(0.02)
        np.testing.assert_allclose(points(sim), wanted[0], atol=2e-4)
        np.testing.assert_allclose(points(sim, "Velocity"), wanted[1], atol=1e-4)
        np.testing.assert_allclose(param(sim, "frameStartPosM"), origin(0.12), atol=1e-5)
        np.testing.assert_allclose(param(sim, "frameEndPosM"), origin(0.2), atol=1e-5)


def test_the_velocity_of_a_spinning_target(tmp_path, device):
    target = drifting("Carrier", VELOCITY, ROOM, spin=(20, -50, 90))
    sensor = lidar(elementsCoordsType="CARTESIAN")
    with scanning(tmp_path, device, target, sensor, channels=["Coordinates", "Velocity"]) as sim:
        sim.step(0.1)
        wanted = VELOCITY + np.cross(np.radians([20, -50, 90]), points(sim) - 0.1 * VELOCITY)
        assert counts(sim) == [180]
        np.testing.assert_allclose(points(sim, "Velocity"), wanted, atol=1e-4)


@pytest.mark.parametrize("keeps", [True, False])
@pytest.mark.parametrize("dt", [0.03, 0.1, 0.13])
def test_partial_outputs(tmp_path, device, dt, keeps):
    sensor = lidar(partialOutputs=True, includeInvalidPoints=keeps)
    with scanning(tmp_path, device, MOVING_ROOM, sensor, channels=TIMED) as sim:
        sim.step_sensors()
        for step in range(1, 8):
            sim.step(dt)
            last = round(step * dt * 600)
            first = last - min(60, round(dt * 600))
            ticks = np.repeat(np.arange(first, last), 3)
            valid = points(sim, "Flags") & VALID != 0
            assert valid.tolist() == ([True, False] if keeps else [True]) * ticks.size
            rays = directions(-6.0 * ticks, np.resize(ELEVATIONS, ticks.size))
            np.testing.assert_allclose(points(sim)[valid, 2], ranges_at(step * dt, rays), atol=1e-4)
            times = points(sim, "TimeOffsetNs")[valid] + int(param(sim, "timestampNs"))
            np.testing.assert_allclose(times, ticks / 600 * 1e9, atol=2)
            is_next = points(sim, "Flags")[valid] & NEXT_SCAN != 0
            assert np.array_equal(is_next, ticks // 60 > first // 60)


def test_an_instant_lidar(tmp_path, device):
    sensor = lidar(instantLidar=True, **RANGES)
    with scanning(tmp_path, device, MOVING_ROOM, sensor, channels=TIMED) as sim:
        for step in range(1, 4):
            sim.step(0.04)
            np.testing.assert_allclose(points(sim)[:, 2], ranges_at(step * 0.04), atol=1e-4)
            assert not points(sim, "TimeOffsetNs").any()
            assert param(sim, "timestampNs") == step * 4 * 10**7


def test_a_solid_state_lidar_takes_its_states_in_turn(tmp_path, device):
    azimuths = [[-30.0, 0.0, 30.0], [-10.0, 10.0, 50.0]]
    sensor = lidar(
        scanType="SOLID_STATE",
        rotPatternFiringResDeg=None,
        azimuthDeg=azimuths[0],
        fireTimeNs=[0, 30_000_000, 90_000_000],
        channelId=[7, 3, 5],
        **{"emitterState:s002:azimuthDeg": azimuths[1]},
    )
    channels = ["Coordinates", "TickState", "ChannelId"]
    with scanning(tmp_path, device, MOVING_ROOM, sensor, channels=channels) as sim:
        for scan in range(3):
            for _ in range(4):
                sim.step(0.025)
            rays = directions(azimuths[scan % 2], ELEVATIONS[:3])
            wanted = ranges_at(scan / 10 + np.array([0.025, 0.05, 0.1]), rays)
            np.testing.assert_allclose(points(sim)[:, 2], wanted, atol=1e-4)
            assert points(sim, "TickState").tolist() == [scan % 2] * 3
            assert points(sim, "ChannelId").tolist() == [7, 3, 5]


def test_a_rotary_lidar_changes_state_by_ticks(tmp_path, device):
    second = {"emitterState:s002:elevationDeg": [1.0, 2.0, 3.0]}
    with scanning(tmp_path, device, ROOM, lidar(stateResolutionStep=7, **second)) as sim:
        sim.step(0.1)
        sim.step(0.1)
        is_second = np.repeat(np.arange(60, 120) // 7 % 2, 3)
        wanted = np.where(is_second, np.tile([1, 2, 3], 60), ELEVATIONS)
        np.testing.assert_allclose(points(sim)[:, 1], wanted, atol=1e-5)


def test_an_animated_lidar(tmp_path, device):
    rig = (
        'def Xform "Carrier" {\nuniform token[] xformOpOrder = ["xformOp:translate"]\n'
        f"double3 xformOp:translate.timeSamples = {{0: (0, 0, 0), 24: (-4, 3, -1)}}\n{lidar()}}}\n"
    )
    channels = ["Coordinates", "Velocity"]
    options = {"channels": channels, "sensor": RIDING, "strict": False}
    with scanning(tmp_path, device, ROOM, rig, **options) as sim:
        sim.step(0.05)
        sim.step(0.05)
        np.testing.assert_allclose(points(sim)[:, 2], ranges_at(cast_at(SECONDS, 0.05)), atol=1e-4)
        (warning,) = sim.diagnostics()
        assert "/Carrier/Lidar: a lidar's Velocity leaves out animation" in warning


@pytest.mark.parametrize("partial", [False, True])
def test_first_frames_are_whole_scans_of_the_present(tmp_path, device, partial):
    def assert_whole(seconds, env):
        np.testing.assert_allclose(points(sim, env=env)[:, 2], ranges_at(seconds), atol=1e-4)
        assert not points(sim, "TimeOffsetNs", env).any()

    sensor = lidar(partialOutputs=partial)
    with scanning(tmp_path, device, MOVING_ROOM, sensor, channels=TIMED, envs=2) as sim:
        sim.step(0.02)
        assert_whole(0.02, 0)
        sim.step(0.02)
        sim.reset(np.array([False, True]))
        sim.step(0.02)
        assert counts(sim) == [36 if partial else 0, 180]
        assert_whole(0.02, 1)
        sim.refresh()
        assert_whole(0.06, 0)
        sim.tensor("rigid.positions").write(np.float32([[[0, 0, 0, 1]]] * 2))
        sim.step_sensors()
        assert_whole(0, 0)


def test_beams_that_a_step_left_out_are_cast_in_the_next(tmp_path, device):
    with scanning(tmp_path, device, MOVING_ROOM, lidar()) as sim:
        sim.step(0.02)
        sim.step(0.02, products=[])
        sim.step_physics(0.02)
        sim.step_sensors()
        assert counts(sim) == [0]
        sim.step(0.04)
        times = np.select([SECONDS < 0.0199, SECONDS < 0.0599], [0.02, 0.06], 0.1)
        np.testing.assert_allclose(points(sim)[:, 2], ranges_at(times), atol=1e-4)


def test_the_clock_does_not_drift(tmp_path):
    sensor = lidar(rotPatternFiringResDeg=360.0, lines=["double2 omni:sensor:frameRate = (30, 1)"])
    with scanning(tmp_path, "cpu", ROOM, sensor) as sim:
        for step in range(1, 1401):
            sim.step(1 / 210)
            assert (counts(sim) == [3]) == (step % 7 == 0 or step == 1)


@pytest.mark.parametrize("settings", [{}, RANGES, {"partialOutputs": True}, {"instantLidar": True}])
def test_resets_refreshes_and_snapshots_keep_the_bits(tmp_path, device, settings):
    def run(steps, between=lambda: None):
        frames = []
        for _ in range(steps):
            sim.step_physics(0.03)
            between()
            sim.step_sensors()
            frames.append([cloud_bits(sim, env) for env in range(2)])
        return frames

    second = np.array([False, True])
    sensor = lidar(rangeAccuracyM=0.02, **settings)
    channels = [*TIMED, "Intensity", "Velocity"]
    with scanning(tmp_path, device, MOVING_ROOM, sensor, channels=channels, envs=2) as sim:
        early = run(2)
        with sim.snapshot() as saved:
            late = run(5)
            sim.restore(saved)
            assert run(5, sim.refresh) == late
            sim.restore(saved)
        sim.reset(second)
        mixed = run(5)
        assert [frame[0] for frame in mixed] == [frame[0] for frame in late]
        assert [frame[1] for frame in mixed] == [frame[1] for frame in (early + late)[:5]]
        sim.refresh(second)
        assert cloud_bits(sim, 0) == mixed[-1][0] and counts(sim)[1] == 180
