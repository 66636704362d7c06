"""An IMU against closed forms and MuJoCo."""

import numpy as np
import pytest

import heddle
from support.bodies import rotation_matrix
from support.lidars import turned
from support.worlds import GRAVITY, body, box, floor, joint, placed, prim, write_world

OUTPUTS = ("LinearAcceleration", "AngularVelocity", "Orientation")
AT, TURN = np.array([0.3, -0.2, 0.1]), (25, -40, 70)
MOUNT = turned(TURN)
UP = np.array([0, 0, GRAVITY])


def imu(*lines, at=AT):
    return prim("IsaacImuSensor", "Imu", [], [*placed(at, TURN), *lines])


def product(sensor="/Body/Imu", outputs=OUTPUTS):
    variables = [prim("RenderVar", name, [], [f'string sourceName = "{name}"']) for name in outputs]
    listed = ", ".join(f"<{name}>" for name in outputs)
    lines = [f"rel camera = <{sensor}>", f"rel orderedVars = [{listed}]"]
    return prim("RenderProduct", "Readings", [], lines + variables)


def sensing(folder, device, *prims, **options):
    path = write_world(folder, *prims, product())
    return heddle.Runtime(path, device=device, **{"strict": True} | options)


def readings(sim, env=0):
    return [sim.tensor(name).numpy()[env] for name in OUTPUTS]


def test_falling_and_resting(tmp_path, device):
    crate = box("Body", (0, 0, 0.3), (0.5, 0.4, 0.2), (0, 0, 30), [imu()])
    stance = turned((0, 0, 30))
    with sensing(tmp_path, device, floor(), crate) as sim:
        sim.step()
        np.testing.assert_allclose(readings(sim)[0], 0, atol=1e-3)
        for _ in range(60):
            sim.step()
        force, spin, orientation = readings(sim)
        np.testing.assert_allclose(force, UP @ rotation_matrix(orientation), atol=0.02)
        np.testing.assert_allclose(spin, 0, atol=1e-3)
        # The body's scale shears the mount, of which the X axis keeps its direction.
        forward = stance @ (MOUNT[:, 0] * (0.5, 0.4, 0.2))
        found = rotation_matrix(orientation)[:, 0]
        np.testing.assert_allclose(found, forward / np.linalg.norm(forward), atol=2e-3)


@pytest.mark.parametrize(("units", "up"), [(1, "Z"), (0.01, "Y")])
@pytest.mark.parametrize("substeps", [1, 4])
def test_an_off_centre_spin(tmp_path, device, units, up, substeps):
    center, spin = np.array([0.1, 0.2, -0.3]), np.array([2.0, -3.0, 1.5])
    lines = [
        f"point3f physics:centerOfMass = {tuple((center / units).tolist())}",
        f"vector3f physics:angularVelocity = {tuple(np.degrees(spin).tolist())}",
        imu(at=AT / units),
    ]
    path = tmp_path / "scene.usda"
    text = prim("PhysicsScene", "Physics") + body("Body", (1, 2, 3), lines=lines) + product()
    path.write_text(f'#usda 1.0\n(\nmetersPerUnit = {units}\nupAxis = "{up}"\n)\n{text}')
    centripetal = MOUNT.T @ (np.cross(spin, np.cross(spin, AT - center)))
    with heddle.Runtime(path, device=device, strict=True) as sim:
        sim.step_sensors()  # nothing has moved yet, so it reads as if it were held
        held = MOUNT.T @ (np.eye(3)["XYZ".index(up)] * 9.81)
        np.testing.assert_allclose(readings(sim)[0], centripetal + held, atol=1e-3)
        for _ in range(10):
            sim.step(0.01, substeps)
        force, rate, orientation = readings(sim)
    np.testing.assert_allclose(force, centripetal, atol=2e-3)
    np.testing.assert_allclose(rate, spin @ MOUNT, atol=1e-4)
    half = 0.05 * np.linalg.norm(spin)
    spun = rotation_matrix(np.append(0.05 * spin * np.sin(half) / half, np.cos(half)))
    np.testing.assert_allclose(rotation_matrix(orientation), spun @ MOUNT, atol=1e-4)


def test_a_double_pendulum_matches_mujoco(tmp_path, device):
    mujoco = pytest.importorskip("mujoco")
    inertial = '<inertial pos="0.4 0.1 0" mass="1" diaginertia="0.02 0.03 0.04"/>'
    model = mujoco.MjModel.from_xml_string(f"""<mujoco><compiler eulerseq="XYZ"/><worldbody>
        <body><joint axis="0 1 0"/>{inertial}<body pos="0.8 0 0"><joint axis="0 0 1"/>{inertial}
        <site name="s" pos="0.3 -0.2 0.1" euler="25 -40 70"/></body></body></worldbody>
        <sensor><accelerometer site="s"/><gyro site="s"/></sensor></mujoco>""")
    data = mujoco.MjData(model)
    center, inertia = "point3f physics:centerOfMass = (0.4, 0.1, 0)", (0.02, 0.03, 0.04)
    parts = [
        body("Upper", (0, 0, 0), 1, inertia, lines=[center]),
        body("Body", (0.8, 0, 0), 1, inertia, lines=[center, imu()]),
        joint("Revolute", "Shoulder", (None, "Upper"), axis="Y"),
        joint("Revolute", "Elbow", ("Upper", "Body"), ((0.8, 0, 0), (0, 0, 0)), axis="Z"),
    ]
    with sensing(tmp_path, device, *parts) as sim:
        for _ in range(12):
            sim.step(0.05, substeps=100)
            data.qpos = sim.tensor("dof.positions").numpy()[0]
            data.qvel = sim.tensor("dof.velocities").numpy()[0]
            mujoco.mj_forward(model, data)
            force, spin, _ = readings(sim)
            np.testing.assert_allclose(force, data.sensordata[:3], atol=0.15)
            np.testing.assert_allclose(spin, data.sensordata[3:], atol=1e-4)
        assert np.linalg.norm(force) > 10


def test_writes_and_resets_make_no_spike(tmp_path, device):
    with sensing(tmp_path, device, body("Body", (0, 0, 5), lines=[imu()]), envs=2) as sim:
        sim.step()
        sim.tensor("rigid.linear_velocities").write(np.float32([[[50, 0, 0, 0]]] * 2))
        for advance in (sim.step_sensors, sim.step):
            advance()
            np.testing.assert_allclose(readings(sim)[0], 0, atol=1e-3)
        second = np.array([False, True])
        sim.reset(second)
        sim.refresh(second)
        np.testing.assert_allclose(readings(sim, 0)[0], 0, atol=1e-3)
        np.testing.assert_allclose(readings(sim, 1)[0], UP @ MOUNT, atol=1e-5)


def test_averaged_readings_add_up_to_the_velocity_through_an_impact(tmp_path, device):
    crate = box("Body", (0, 0, 0.6), lines=[imu("bool heddle:averageSubsteps = true")])
    with sensing(tmp_path, device, floor(), crate) as sim:
        velocity, hardest = np.zeros(3), 0
        for _ in range(12):
            sim.step(0.02, substeps=8)
            acceleration = MOUNT @ readings(sim)[0] - UP
            velocity, hardest = velocity + 0.02 * acceleration, max(hardest, acceleration[2])
            true = sim.tensor("rigid.linear_velocities").numpy()[0, 0, :3]
            np.testing.assert_allclose(velocity, true, atol=5e-3)
        assert hardest > 20


def test_a_kinematic_body(tmp_path, device):
    keys = ", ".join(f"{code}: ({1.5 * (code / 24) ** 2}, 0, 0)" for code in range(9))
    lines = [
        "bool physics:kinematicEnabled = true",
        f"double3 xformOp:translate.timeSamples = {{{keys}}}",
        'uniform token[] xformOpOrder = ["xformOp:translate"]',
        prim("Cube", "Shape", ["PhysicsCollisionAPI"]),
    ]
    cart = prim("Xform", "Body", ["PhysicsRigidBodyAPI"], [*lines, imu()])
    with sensing(tmp_path, device, cart) as sim:
        for _ in range(4):
            sim.step(1 / 24, substeps=4)
        np.testing.assert_allclose(MOUNT @ readings(sim)[0], (3, 0, GRAVITY), atol=5e-3)


def test_noise_and_bias(tmp_path, device):
    errors = imu(
        "float heddle:accelerometer:noise = 0.2",
        "float3 heddle:accelerometer:bias = (1, -2, 3)",
        "float heddle:gyroscope:biasSpread = 0.05",
    )
    parts = body("Body", (0, 0, 0), lines=[errors])
    everyone = slice(None)
    with sensing(tmp_path, device, parts, envs=1000) as sim:
        sim.step()
        first = readings(sim, everyone)
        sim.refresh()
        sim.step()
        second = readings(sim, everyone)
        sim.reset()
        sim.step()
        assert np.array_equal(readings(sim, everyone)[0], first[0])
    np.testing.assert_allclose(first[0].mean(0), (1, -2, 3), atol=0.03)
    np.testing.assert_allclose(first[0].std(0), 0.2, rtol=0.1)
    np.testing.assert_allclose(first[1].std(0), 0.05, rtol=0.1)
    assert np.array_equal(first[1], second[1])
    assert (
        np.abs(np.corrcoef(np.hstack([first[0], second[0], first[1]]).T) - np.eye(9)).max() < 0.13
    )
    with sensing(tmp_path, device, parts, first_env=7) as sim:
        sim.step()
        sim.step()
        assert np.array_equal(readings(sim)[0], second[0][7])


def test_it_uploads_no_geometry(tmp_path):
    corners = np.random.default_rng(0).random((3000, 3)).round(3).tolist()
    lines = [
        f"point3f[] points = {[tuple(corner) for corner in corners]}",
        f"int[] faceVertexIndices = {list(range(3000))}",
        f"int[] faceVertexCounts = {[3] * 1000}",
        'uniform token subdivisionScheme = "none"',
    ]
    parts = body("Body", (0, 0, 0), lines=[imu()])
    with (
        sensing(tmp_path, "cpu", parts) as bare,
        sensing(tmp_path, "cpu", parts, prim("Mesh", "Rubble", [], lines)) as sim,
    ):
        assert sim.memory_bytes - bare.memory_bytes < 2000


def test_warnings_and_errors(tmp_path):
    lines = "int orientationFilterWidth = 3", "float sensorPeriod = 0.1", "float heddle:nois = 1"
    with sensing(
        tmp_path, "cpu", body("Body", (0, 0, 0), lines=[imu(*lines)]), strict=False
    ) as sim:
        assert [warning.split()[:2] for warning in sim.diagnostics()] == [
            ["/Body/Imu:", name]
            for name in ("sensorPeriod", "orientationFilterWidth", "heddle:nois")
        ]
    with pytest.raises(heddle.Error, match="/Body/Imu: the IMU is on no rigid body"):
        sensing(tmp_path, "cpu", prim("Xform", "Body", [], [imu()]))
    with pytest.raises(heddle.Error, match=r"/Body/Imu: .*noise must not be negative"):
        noisy = imu("float heddle:gyroscope:noise = -1")
        sensing(tmp_path, "cpu", body("Body", (0, 0, 0), lines=[noisy]))
    path = write_world(tmp_path, body("Body", (0, 0, 0), lines=[imu()]), product(outputs=["Heat"]))
    with pytest.raises(heddle.Error, match='an IMU does not give "Heat"'):
        heddle.Runtime(path, device="cpu", strict=True)


def test_bias_by_environment(tmp_path, device):
    biases = np.float32([[1, 2, 3], [-4, 5, -6]])
    with sensing(tmp_path, device, body("Body", (0, 0, 0), lines=[imu()]), envs=2) as sim:
        sim.bind("/Body/Imu", attribute="heddle:gyroscope:bias").write(biases)
        sim.step()
        np.testing.assert_allclose(readings(sim, slice(None))[1], biases, atol=1e-6)


def test_a_body_at_its_speed_limit_feels_its_weight(tmp_path, device):
    capped = body(
        "Body",
        (0, 0, 0),
        lines=["float physxRigidBody:maxLinearVelocity = 2", imu()],
        schemas=["PhysxRigidBodyAPI"],
    )
    with sensing(tmp_path, device, capped) as sim:
        for _ in range(30):
            sim.step()
        np.testing.assert_allclose(readings(sim)[0], UP @ MOUNT, atol=0.01)


def test_an_average_spans_the_steps_since_the_last_reading(tmp_path, device):
    """The readings add up to the change of velocity, which is none, plus gravity's share."""
    crate = box(
        "Body",
        (0, 0, 0.5),
        (0.4,) * 3,
        lines=[imu("bool heddle:averageSubsteps = true", at=(0, 0, 0))],
    )
    forces = []
    with sensing(tmp_path, device, floor(), crate) as sim:
        for _ in range(12):
            for _ in range(4):
                sim.step_physics()
            sim.step_sensors()
            forces.append(MOUNT @ readings(sim)[0])
    np.testing.assert_allclose(np.mean(forces, 0), UP, atol=0.05)
