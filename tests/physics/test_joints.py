"""Drives, limits, friction, loops and tendons, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.bodies import rotation_matrix
from support.worlds import GRAVITY, body, joint

LOOP = "bool physics:excludeFromArticulation = 1"
ROBOT = ["PhysicsArticulationRootAPI"]


def slider(axis="Z", mass=2, **options):
    return [
        body("Cart", (0, 0, 0), mass),
        joint("Prismatic", "Rail", (None, "Cart"), axis=axis, **options),
    ]


def arm(kind="Revolute", axis="Y", **options):
    """It reaches along X, and gravity turns it about Y by a torque of GRAVITY / 2."""
    return [
        body("Arm", (0.5, 0, 0)),
        joint(kind, "Pivot", (None, "Arm"), ((0, 0, 0), (-0.5, 0, 0)), axis, **options),
    ]


@pytest.mark.parametrize("closes_loop", [False, True])
@pytest.mark.parametrize(
    ("kind", "sag"), [("force", 2 * GRAVITY / 400), ("acceleration", GRAVITY / 400)]
)
def test_a_drive_sags_by_its_stiffness(world, kind, sag, closes_loop):
    lines = [
        f'uniform token drive:linear:physics:type = "{kind}"',
        "float drive:linear:physics:stiffness = 400",
        "float drive:linear:physics:damping = 40",
        "float drive:linear:physics:targetPosition = 0.3",
    ]
    sim = world(*slider(lines=lines + [LOOP] * closes_loop, schemas=["PhysicsDriveAPI:linear"]))
    sim.run(3)
    assert_allclose(sim["rigid.positions"][0], (0, 0, 0.3 - sag), atol=1e-4)


def test_gains_may_be_huge_and_written_to_a_joint_without_a_drive(world):
    sim = world(*arm(), envs=2)
    sim["dof.stiffnesses"], sim["dof.position_targets"] = [[0], [1e10]], -0.4
    sim["dof.dampings"], sim["dof.velocity_targets"] = [[1e10], [0]], 0.7
    sim.run(1)
    assert_allclose(sim.tensor("dof.positions").numpy()[:, 0], (0.7, -0.4), atol=1e-5)


def test_a_drive_never_passes_its_greatest_force(world):
    sim = world(*slider())
    sim["dof.stiffnesses"], sim["dof.dampings"], sim["dof.max_forces"] = 1e7, 1e5, 30
    sim.run(0.5)
    assert abs(sim["dof.positions"][0]) < 1e-5
    sim["dof.forces"] = -100  # which the drive cannot see coming
    sim.step(0.01)
    assert_allclose(sim["dof.velocities"], 0.01 * ((30 - 100) / 2 - GRAVITY), rtol=1e-3)
    sim.run(0.99, dt=0.01)
    assert_allclose(sim["dof.velocities"], (30 - 100) / 2 - GRAVITY, rtol=1e-3)


def test_a_motor_settles_on_its_speed_and_effort_curve(world):
    sim = world(*slider())
    sim["dof.dampings"], sim["dof.velocity_targets"], sim["dof.max_forces"] = 1e4, 10, 100
    sim["dof.drive_models"] = (0.05, 3, 0)
    sim.run(3)
    assert_allclose(sim["dof.velocities"], 3 - 0.05 * 2 * GRAVITY, rtol=1e-3)


def test_top_speed_and_armature(world):
    sim = world(*slider(), envs=2)
    sim["dof.max_velocities"], sim["dof.armatures"] = [[1.5], [np.inf]], 6
    sim.run(1)
    assert_allclose(sim.tensor("dof.velocities").numpy()[:, 0], (-1.5, -GRAVITY / 4), rtol=1e-4)


def test_joint_friction_holds_slides_and_drags(world):
    sim = world(*slider(), envs=3)
    sim["dof.frictions"] = [[(20, 5, 0)], [(19, 5, 0)], [(0, 0, 40)]]
    sim.run(1, dt=0.001)
    speeds = sim.tensor("dof.velocities").numpy()[:, 0]
    assert_allclose(speeds, (0, 5 / 2 - GRAVITY, -2 * GRAVITY / 40), rtol=5e-3, atol=1e-6)


@pytest.mark.parametrize("closes_loop", [False, True])
def test_a_falling_arm_stops_at_its_limit(world, closes_loop):
    limits = ["float physics:lowerLimit = -10", "float physics:upperLimit = 40"]
    sim = world(*arm(lines=limits + [LOOP] * closes_loop))
    path = sim.record("rigid.positions", 2)[:, 0]
    angles = np.degrees(np.arctan2(-path[:, 2], path[:, 0]))
    assert angles.max() < 40.2
    assert_allclose(angles[-1], 40, atol=0.05)
    assert_allclose(np.linalg.norm(path, axis=1), 0.5, atol=1e-3)


@pytest.mark.parametrize("closes_loop", [False, True])
@pytest.mark.parametrize(("gravity", "degrees"), [((0, 0, -9), 50), ((0, 9, 0), 20)])
def test_a_ball_stays_in_its_cone(world, gravity, degrees, closes_loop):
    cone = ["float physics:coneAngle0Limit = 20", "float physics:coneAngle1Limit = 50"]
    sim = world(*arm("Spherical", "X", lines=cone + [LOOP] * closes_loop))
    sim["physics.gravity"] = gravity
    sim.run(1)
    assert_allclose(np.degrees(np.arccos(sim["rigid.positions"][0, 0] / 0.5)), degrees, atol=0.1)


def test_a_ball_follows_its_targets_as_far_as_its_limits(world):
    sim = world(*arm("Spherical", "X"), gravity=0)
    sim["dof.stiffnesses"], sim["dof.dampings"] = 200, 20
    sim["dof.position_targets"] = (0.5, -0.9, 0.7)
    sim.run(2)
    assert_allclose(sim["dof.positions"], (0.5, -0.9, 0.7), atol=1e-4)
    sim["dof.limits"] = (-0.6, 0.6)
    sim.run(2)
    assert_allclose(sim["dof.positions"], (0.5, -0.6, 0.6), atol=1e-3)


def test_a_rope_falls_slack_and_then_holds(world):
    limits = ["float physics:minDistance = 0.1", "float physics:maxDistance = 1"]
    rope = joint("Distance", "Rope", (None, "Weight"), lines=limits)
    sim = world(body("Weight", (0, 0, -0.2)), rope)
    sim.run(0.25)
    assert_allclose(sim["rigid.linear_velocities"][0, 2], -GRAVITY / 4, rtol=1e-5)
    sim.run(1)
    assert_allclose(sim["rigid.positions"][0], (0, 0, -1), atol=1e-4)


def test_a_parallelogram_swings_as_a_pendulum(world):
    """Its bar stays level, so the whole has the inertia and the weight of one pendulum."""
    top, bottom = (0, 0, 0.5), (0, 0, -0.5)
    sim = world(
        body("Left", (0, 0, -0.5)),
        body("Bar", (0.3, 0, -1), mass=2),
        body("Right", (0.6, 0, -0.5)),
        joint("Revolute", "A", (None, "Left"), ((0, 0, 0), top), "Y"),
        joint("Revolute", "B", ("Left", "Bar"), (bottom, (-0.3, 0, 0)), "Y"),
        joint("Revolute", "C", ("Bar", "Right"), ((0.3, 0, 0), bottom), "Y"),
        joint("Revolute", "D", (None, "Right"), ((0.6, 0, 0), top), "Y", [LOOP]),
    )
    sim["dof.positions"] = (0.1, -0.1, 0.1)
    angles = sim.record("dof.positions", 4, dt=0.005)
    rate = np.sqrt(GRAVITY * (2 * 0.5 + 2) / (2 * 0.26 + 2)) * (1 - 0.1**2 / 16)
    wanted = 0.1 * np.cos(rate * 0.005 * (np.arange(len(angles)) + 1.5))
    assert_allclose(angles, wanted[:, None] * (1, -1, 1), atol=3e-4)


def test_a_universal_joint_is_the_same_in_a_loop(world):
    locks = [f"limit:{axis}:physics" for axis in ("transX", "transY", "transZ", "rotX")]
    lines = [f"float {lock}:{end}" for lock in locks for end in ("low = 1", "high = -1")]
    schemas = [f"PhysicsLimitAPI:{lock.split(':')[1]}" for lock in locks]
    turns = []
    for extra in ([], [LOOP]):
        sim = world(*arm("", None, lines=lines + extra, schemas=schemas))
        sim["physics.gravity"] = (0, 3, -4)
        sim.step(0.5, substeps=1000)
        turns.append(rotation_matrix(sim["rigid.orientations"][0]))
    assert np.abs(turns[0] - np.eye(3)).max() > 0.5
    assert_allclose(turns[1], turns[0], atol=3e-3)


def test_a_fixed_tendon_shares_a_load_by_its_gearing(world):
    root = [
        "float[] physxTendon:cord:gearing = [1]",
        "float physxTendon:cord:stiffness = 500",
        "float physxTendon:cord:damping = 50",
        "float physxTendon:cord:restLength = 0.1",
    ]
    sim = world(
        body("Upper", (0, 0, 0), schemas=ROBOT),
        body("Lower", (0, 0, 0)),
        joint(
            "Prismatic",
            "A",
            (None, "Upper"),
            axis="Z",
            lines=root,
            schemas=["PhysxTendonAxisRootAPI:cord"],
        ),
        joint(
            "Prismatic",
            "B",
            ("Upper", "Lower"),
            axis="X",
            lines=["float[] physxTendon:cord:gearing = [2]"],
            schemas=["PhysxTendonAxisAPI:cord"],
        ),
    )
    sim["dof.stiffnesses"], sim["dof.dampings"] = (0, 300), (0, 30)
    sim.run(8)
    tension = 2 * GRAVITY
    across = 2 * tension / 300
    assert_allclose(sim["dof.positions"], (0.1 - tension / 500 - 2 * across, across), atol=2e-4)
    sim["tendon.fixed"] = (0, 0, 1e6, 0.25, -0.5, 0.5)  # now only its limits hold
    sim["dof.dampings"] = 30
    sim.run(8)
    assert_allclose(sim["dof.positions"], (-0.75 - 2 * across, across), atol=2e-4)


def test_a_spatial_tendon_holds_a_weight_at_a_slant(world):
    root = [
        "point3f physxTendon:top:localPos = (0.6, 0, 0)",
        "float physxTendon:top:stiffness = 1000",
        "float physxTendon:top:damping = 100",
    ]
    leaf = [
        'token physxTendon:end:parentAttachment = "top"',
        "rel physxTendon:end:parentLink = </Base>",
    ]
    sim = world(
        body("Base", (0, 0, 0), lines=root, schemas=[*ROBOT, "PhysxTendonAttachmentRootAPI:top"]),
        body(
            "Weight", (0, 0, -0.8), mass=3, lines=leaf, schemas=["PhysxTendonAttachmentLeafAPI:end"]
        ),
        joint("Fixed", "Mount", (None, "Base")),
        joint("Prismatic", "Rail", ("Base", "Weight"), axis="Z"),
    )
    sim.run(4)
    depth = -sim["dof.positions"][0]
    length = np.hypot(0.6, depth)
    assert_allclose(1000 * (length - 1) * depth / length, 3 * GRAVITY, rtol=1e-3)
