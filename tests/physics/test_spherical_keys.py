"""joint.ball and joint.spherical, against the bodies' poses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support.bodies import rotation_matrix
from support.joint_keys import (
    LOOP,
    NONE,
    ORIENTATION,
    POSITION,
    WORLD,
    anchors_of,
    edit,
    frame_of,
    generic,
    quaternion,
    records,
    store,
    tilted,
)
from support.worlds import GRAVITY

BALL, SPHERICAL = "joint.ball", "joint.spherical"
ENVS = 3
CONE = ["float physics:coneAngle0Limit = 60", "float physics:coneAngle1Limit = 80"]
AXES = ("rotX", "rotY", "rotZ")
DRIVEN = {
    "lines": [
        f"float drive:{axis}:physics:{name} = {value}"
        for axis, target in zip(AXES, (10, 20, -30), strict=True)
        for name, value in {"stiffness": 4, "damping": 0.2, "targetPosition": target}.items()
    ],
    "schemas": [f"PhysicsDriveAPI:{axis}" for axis in AXES],
}
NAMES = ["Plain", "Backwards", "Coned", "Hinges", "Looped", "Driven"]
PLAIN, BACKWARDS, CONED, HINGES, LOOPED, SPRUNG = range(6)


@pytest.fixture
def sim(world):
    return world(
        *tilted("Spherical", "Plain"),
        *tilted("Spherical", "Backwards", reverse=True, axis="Z", parent="Plain"),
        *tilted("Spherical", "Coned", axis="Y", lines=CONE),
        *tilted("", "Hinges", reverse=True, **generic(rotX=(-50, 70), rotY=(-60, 60), rotZ=None)),
        *tilted("Spherical", "Looped", axis="Y", lines=[LOOP]),
        *tilted("Spherical", "Driven", axis="Z", **DRIVEN),
        *tilted("", "Universal", **generic(rotX=None, rotY=None)),
        envs=ENVS,
    )


def turns(sim):
    """[envs, joints, 3, 3]: frame B in frame A, from the elements and the bodies' poses."""
    found = []
    for record in records(sim, SPHERICAL).ravel():
        assert_allclose(*anchors_of(sim, record), atol=3e-3)
        first, second = (
            frame_of(sim, slot)[1] @ rotation_matrix(rotation)
            for slot, rotation in zip(record["bodies"], record["rotations"], strict=True)
        )
        found.append(first.T @ second)
    return np.reshape(found, (ENVS, -1, 3, 3))


def test_balls_are_the_spherical_joints_with_no_limit_or_drive(sim):
    assert sim.tensor(SPHERICAL).labels == tuple(f"/{name}Joint" for name in NAMES)
    assert sim.tensor(BALL).labels == ("/PlainJoint", "/BackwardsJoint", "/LoopedJoint")
    assert (sim.tensor(BALL).shape[2], sim.tensor(SPHERICAL).shape[2]) == (12, 36)
    assert "joint.hinge" not in sim.tensors()
    sim.run(0.3, dt=0.005)
    for env, found in enumerate(records(sim, BALL)):
        plain, back, looped = (
            sim.tensor("rigid.positions").slot(f"/{name}", env)
            for name in ("Plain", "Backwards", "Looped")
        )
        assert_array_equal(found["bodies"], [(WORLD, plain), (back, plain), (WORLD, looped)])
        assert_array_equal(found["enabled"], 1)
        for record in found:
            assert_allclose(*anchors_of(sim, record), atol=1e-3)


def test_authored_limits_and_drives_show_about_the_twist_axis(sim):
    found = records(sim, SPHERICAL)[1]
    assert_array_equal(found["mode"], [NONE] * 5 + [ORIENTATION])
    assert_allclose(found["swings"][CONED], (1, *np.radians([80, 60]), 0), rtol=1e-6)
    assert_allclose(found["twist"][CONED], (-np.pi, np.pi, 0, 0), rtol=1e-6)
    assert_allclose(found["swings"][HINGES], (1, np.radians(60), np.pi, 0), rtol=1e-6)
    assert_allclose(found["twist"][HINGES], np.radians([-50, 70, 0, 0]), rtol=1e-6)
    assert not found["swings"][PLAIN].any()
    assert_allclose(found["compliance"], [0] * 5 + [np.radians(1 / 4)], rtol=1e-6)
    assert_allclose(found["orientation"][:5], [(0, 0, 0, 1)] * 5)
    assert_allclose(found["orientation"][SPRUNG], quaternion(np.radians([-30, 10, 20])), atol=1e-6)
    frame = rotation_matrix(quaternion((0.4, -0.7, 0.5)))
    for record, axis in zip(found, (0, 2, 1, 0, 1, 2), strict=True):
        assert_allclose(rotation_matrix(record["rotations"][0])[:, 0], frame[:, axis], atol=1e-6)


def test_a_rigid_drive_takes_each_joint_to_its_orientation(sim):
    targets = [quaternion(turn) for turn in [(0.5, 0.3, -0.4), (-0.2, -0.6, 0.1), (0, 0.2, 0.7)]]
    targets[1] = -2 * targets[1]
    edit(sim, SPHERICAL, mode=ORIENTATION, compliance=0, orientation=np.array(targets)[:, None])
    sim.run(0.3)
    for found, target in zip(turns(sim), targets, strict=True):
        assert_allclose(found, [rotation_matrix(target)] * 6, atol=2e-3)
    edit(sim, SPHERICAL, mode=NONE)
    assert not sim["dof.stiffnesses"].any() and not sim["dof.dampings"].any()
    sim.run(0.3)
    assert (abs(turns(sim)[0] - rotation_matrix(targets[0])).max(axis=(1, 2)) > 0.1).sum() >= 5
    edit(sim, SPHERICAL, mode=ORIENTATION)
    assert_allclose(sim["dof.dampings"].max(), np.degrees(0.2), rtol=1e-6)


def test_a_ball_reaches_targets_near_half_a_turn(sim):
    for turn in [(1.7, -1.9, 1.5), (-1.7, 1.9, -1.5)]:
        edit(sim, SPHERICAL, slice(2), mode=ORIENTATION, orientation=quaternion(turn))
        sim.run(0.3)
        assert_allclose(turns(sim)[2, :2], [rotation_matrix(quaternion(turn))] * 2, atol=1e-3)


def test_a_compliant_drive_bears_the_torque_of_gravity(sim):
    compliances = np.array([0.002, 0.005, 0.01])
    target = quaternion((1, -2, 0.5))
    edit(sim, SPHERICAL, SPRUNG, compliance=compliances, orientation=target)
    sim.run(3)
    for record, turn, compliance in zip(
        records(sim, SPHERICAL)[:, SPRUNG], turns(sim)[:, SPRUNG], compliances, strict=True
    ):
        rotation = frame_of(sim, record["bodies"][1])[1]
        torque = np.cross(-rotation @ record["anchors"][1, :3], (0, 0, -2 * GRAVITY))
        sag = compliance * (rotation @ rotation_matrix(record["rotations"][1])).T @ torque
        assert_allclose(rotation_matrix(target) @ rotation_matrix(quaternion(sag)), turn, atol=5e-4)


def test_limits_bound_the_twist_and_each_swing(sim):
    sim["physics.gravity"] = (0, 0, 0)
    pulls = np.array([quaternion(turn) for turn in np.diag([0.8, -0.8, 0.8])])[:, None]
    limits = {"swings": (1, 0.3, 0.5, 0), "twist": (-0.1, 0.2, 0, 0)}
    edit(sim, SPHERICAL, mode=ORIENTATION, compliance=0.001, orientation=pulls, **limits)
    sim.run(2)
    for found, turn in zip(turns(sim), np.diag([0.2, -0.3, 0.5]), strict=True):
        assert_allclose(found, [rotation_matrix(quaternion(turn))] * 6, atol=5e-3)
    edit(sim, SPHERICAL, swings=(0, 0.3, 0.5, 0))
    sim.run(2)
    for found, pull in zip(turns(sim), pulls[:, 0], strict=True):
        assert_allclose(found, [rotation_matrix(pull)] * 6, atol=5e-3)


def test_targets_agree_with_the_dofs_and_are_reset(sim):
    first = sim.tensor("dof.position_targets").labels.index("/DrivenJoint:rotX")
    authored = records(sim, SPHERICAL)
    edit(sim, SPHERICAL, SPRUNG, orientation=quaternion((0.1, 0.2, 0.3)))
    assert_allclose(sim["dof.position_targets"][first : first + 3], (0.2, 0.3, 0.1), atol=1e-6)
    sim["dof.position_targets"] = 0.4
    found = records(sim, SPHERICAL)["orientation"][2]
    assert_allclose(found[PLAIN], quaternion([0.4] * 3), atol=1e-6)
    x, y, z = (rotation_matrix(quaternion(turn)) for turn in 0.4 * np.eye(3))
    assert_allclose(rotation_matrix(found[HINGES]), x @ y @ z, atol=1e-6)
    sim.reset()
    assert records(sim, SPHERICAL).tobytes() == authored.tobytes()


def test_both_keys_switch_the_same_loop(sim):
    edit(sim, BALL, 2, enabled=[0, 1, 1])
    assert_array_equal(records(sim, SPHERICAL)["enabled"][:, LOOPED], [0, 1, 1])
    sim.run(0.5)
    gaps = [np.linalg.norm(np.subtract(*anchors_of(sim, at))) for at in records(sim, BALL)[:, 2]]
    assert_allclose(gaps, (GRAVITY / 8 * (1 + 1 / 60), 0, 0), atol=3e-3)


def test_what_cannot_change_is_put_back_with_a_warning(sim):
    for key, name, value, reason in [
        (BALL, "anchors", 1, "bodies, anchors"),
        (BALL, "enabled", 0, "only a joint that closes a loop"),
        (SPHERICAL, "rotations", 0.5, "bodies, anchors"),
        (SPHERICAL, "mode", POSITION, "driveMode must be"),
        (SPHERICAL, "swings", (1, -1, 1, 0), "limits must be in order"),
        (SPHERICAL, "twist", (0, 0, 0, 1), "limits are hard"),
    ]:
        before = records(sim, key)
        values = before.copy()
        values[name][1, 0] = value
        with pytest.raises(heddle.Error, match=f"/PlainJoint in environment 1 .*: {reason}"):
            store(sim, key, values)
            sim.sync()
        assert records(sim, key).tobytes() == before.tobytes()
