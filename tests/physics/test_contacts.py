"""Contacts, at the default settings, in small and in wide worlds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.worlds import GRAVITY, ball, body, box, bystanders, floor, joint, material, stack


@pytest.fixture(params=["small", "wide"])
def others(request):
    return bystanders() if request.param == "wide" else []


def test_a_ball_bounces_by_its_restitution(world):
    rubber = material("Rubber", restitution=0.8)
    sim = world(rubber, floor(bound="Rubber"), ball("Ball", (0, 0, 2.1), bound="Rubber"))
    heights = sim.record("rigid.positions", 3.2)[:, 0, 2] - 0.1
    middle = heights[1:-1]
    peaks = middle[(middle > heights[:-2]) & (middle >= heights[2:])]
    assert_allclose(peaks, 2 * 0.64 ** np.arange(1, 4), rtol=2e-3)
    assert heights.min() > -1e-4


def test_a_collision_of_balls_keeps_momentum_and_energy(world):
    steel = material("Steel", friction=0, restitution=1)
    sim = world(
        steel,
        ball("Light", (0, 0, 0), mass=1, bound="Steel"),
        ball("Heavy", (1, 0, 0), mass=3, bound="Steel"),
        gravity=0,
    )
    sim["rigid.linear_velocities"] = [(4, 0, 0), (0, 0, 0)]
    sim.run(1)
    assert_allclose(sim["rigid.linear_velocities"][:, 0], (-2, 2), rtol=1e-4)


def test_a_fast_ball_does_not_pass_through_a_thin_wall(world):
    sim = world(
        ball("Ball", (0, 0, 0), 0.02), box("Wall", (3, 0, 0), (0.01, 2, 2), static=True), gravity=0
    )
    sim["rigid.linear_velocities"] = (100, 0, 0)
    sim.run(0.2)
    assert_allclose(sim["rigid.positions"][0], (2.975, 0, 0), atol=1e-3)


def down_the_slope(degrees, heading=35):
    """The floor's turn, its normal, and the way down it."""
    slope, heading_radians = np.radians([degrees, heading])
    across = np.array([np.cos(heading_radians), np.sin(heading_radians), 0])
    up = np.array([0, 0, 1])
    normal = np.sin(slope) * across + np.cos(slope) * up
    return (0, degrees, heading), normal, np.cos(slope) * across - np.sin(slope) * up


@pytest.mark.parametrize(("degrees", "push"), [(25, 0), (28, 0), (25, 0.5)])
def test_a_box_sticks_or_slides_on_an_incline(world, degrees, push):
    turn, normal, downhill = down_the_slope(degrees)
    sim = world(
        material("Wood", friction=0.3, static=0.5),
        floor(turn, "Wood"),
        box("Box", 0.05 * normal, (0.3, 0.2, 0.1), turn, bound="Wood"),
    )
    sim["rigid.linear_velocities"] = push * downhill
    sim.run(0.5)
    before = sim["rigid.linear_velocities"][0]
    sim.run(1)
    slope = np.radians(degrees)
    if np.tan(slope) < 0.5 and not push:
        assert_allclose(sim["rigid.positions"][0], 0.05 * normal, atol=1e-4)
    else:
        gained = GRAVITY * (np.sin(slope) - 0.3 * np.cos(slope)) * downhill
        assert_allclose(sim["rigid.linear_velocities"][0] - before, gained, atol=2e-3)


def test_a_ball_rolls_down_an_incline(world):
    turn, normal, downhill = down_the_slope(20)
    sim = world(floor(turn), ball("Ball", 0.1 * normal))
    sim.run(1)
    speed = 5 / 7 * GRAVITY * np.sin(np.radians(20))
    assert_allclose(sim["rigid.linear_velocities"][0], speed * downhill, atol=2e-3)
    assert_allclose(np.linalg.norm(sim["rigid.angular_velocities"][0]), speed / 0.1, rtol=2e-3)


def test_an_overlap_is_mended_without_a_jump(world):
    sim = world(floor(), box("Box", (0, 0, 0.3)))
    heights = sim.record("rigid.positions", 1)[:, 0, 2]
    assert heights.max() < 0.5005
    assert_allclose(heights[-1], 0.5, atol=2e-4)


@pytest.mark.parametrize("size", [1, 0.2, 0.05])
def test_ten_boxes_stand_for_a_minute(world, others, size):
    sim = world(floor(), *stack(10, size), *others)
    start = sim["rigid.positions"]
    sim.run(60)
    assert np.abs(sim["rigid.positions"] - start).max() < 2e-3
    assert np.abs(sim["rigid.linear_velocities"]).max() < 1e-3


def test_an_untidy_stack_settles(world, others):
    random = np.random.default_rng(5)
    places = [(*random.uniform(-0.015, 0.015, 2), 0.105 + 0.21 * index) for index in range(10)]
    boxes = [
        box(f"Box{index}", place, [0.2] * 3, (0, 0, random.uniform(-30, 30)))
        for index, place in enumerate(places)
    ]
    sim = world(floor(), *boxes, *others)
    sim.run(20)
    settled = sim["rigid.positions"][:10]
    assert_allclose(settled[:, 2], 0.1 + 0.2 * np.arange(10), atol=2e-3)
    assert_allclose(settled[:, :2], np.array(places)[:, :2], atol=0.01)
    assert np.abs(sim["rigid.linear_velocities"]).max() < 5e-3


def test_a_heavy_box_rests_on_a_light_one(world):
    sim = world(
        floor(),
        box("Light", (0, 0, 0.1), [0.2] * 3, mass=1),
        box("Heavy", (0.02, 0, 0.3), [0.2] * 3, mass=50),
    )
    sim.run(5)
    assert_allclose(sim["rigid.positions"], [(0, 0, 0.1), (0.02, 0, 0.3)], atol=2e-3)


def gripper(force):
    """A hand on a lift. One finger has a drive, and the other mirrors it."""
    lift = [
        "float drive:linear:physics:stiffness = 1e4",
        "float drive:linear:physics:damping = 1e3",
    ]
    close = [
        "float drive:linear:physics:stiffness = 5e3",
        "float drive:linear:physics:damping = 200",
        "float drive:linear:physics:targetPosition = 0.06",
        f"float drive:linear:physics:maxForce = {force}",
    ]
    mirror = [
        "rel physxMimicJoint:rotX:referenceJoint = </Close>",
        "float physxMimicJoint:rotX:gearing = 1",
    ]
    drive, mimic = ["PhysicsDriveAPI:linear"], ["PhysxMimicJointAPI:rotX"]
    return [
        body("Hand", (0, 0, 0.035), schemas=["PhysicsArticulationRootAPI"]),
        box("Left", (-0.06, 0, 0.035), (0.01, 0.03, 0.04), mass=0.05),
        box("Right", (0.06, 0, 0.035), (0.01, 0.03, 0.04), mass=0.05),
        joint("Prismatic", "Lift", (None, "Hand"), ((0, 0, 0.035), (0, 0, 0)), "Z", lift, drive),
        joint(
            "Prismatic", "Close", ("Hand", "Left"), ((-0.06, 0, 0), (0, 0, 0)), "X", close, drive
        ),
        joint(
            "Prismatic", "Mirror", ("Hand", "Right"), ((0.06, 0, 0), (0, 0, 0)), "X", mirror, mimic
        ),
    ]


# The drive's force is shared by two fingers, so friction can carry half of it.
@pytest.mark.parametrize(("force", "holds"), [(40, True), (8, False)])
def test_a_gripper_with_coupled_fingers_holds_a_box(world, others, force, holds):
    prize = box("Prize", (0.004, 0.003, 0.03), [0.06] * 3, (0, 0, 4), mass=0.5)
    sim = world(floor(), *gripper(force), prize, *others)
    row = sim.tensor("rigid.positions").labels.index("/Prize")
    sim.run(1)
    for height in np.linspace(0, 0.2, 30):
        sim["dof.position_targets"] = [height]
        sim.step()
    sim.run(1.5)
    lifted = sim["rigid.positions"][row]
    sim.run(10)
    _, left, right = sim["dof.positions"]
    assert_allclose(right, -left, atol=1e-4)
    assert_allclose(lifted[2], 0.229 if holds else 0.03, atol=3e-3)
    assert_allclose(sim["rigid.positions"][row], lifted, atol=5e-4)
    if holds:
        assert_allclose(left, 0.025, atol=3e-4)


def test_a_kinematic_body_reaches_its_target_and_carries_a_box(world):
    sim = world(
        box("Tray", (0, 0, 0), (1, 1, 0.1), lines=["bool physics:kinematicEnabled = 1"]),
        box("Box", (0, 0, 0.1), [0.1] * 3),
    )
    sim["rigid.kinematic_target_flags"] = [1]
    for time in np.arange(1, 61) / 60:
        target = (time**2, 0, 0.2 * time**2)
        sim["rigid.kinematic_target_positions"] = target
        sim.step(substeps=1)
    assert_allclose(sim["rigid.positions"][0], target, atol=1e-6)
    assert_allclose(sim["rigid.positions"][1], np.add(target, (0, 0, 0.1)), atol=2e-3)


def test_a_disabled_body_stands_still_and_touches_nothing(world):
    sim = world(floor(), ball("Off", (0, 0, 0.5)), ball("On", (0, 0, 1)))
    sim["rigid.disable_simulation"] = [1]
    sim.run(1)
    assert_allclose(sim["rigid.positions"], [(0, 0, 0.5), (0, 0, 0.1)], atol=1e-4)


def test_a_heap_of_many_sizes_comes_to_rest_without_overlap(world):
    random = np.random.default_rng(1)
    radii = np.append(random.uniform(0.05, 0.1, 150), 0.4)
    places = [
        (*(0.22 * np.array(divmod(index % 25, 5)) - 0.44), 0.12 + 0.22 * (index // 25))
        for index in range(150)
    ]
    walls = [
        box(
            f"Wall{index}",
            (0.7 * x, 0.7 * y, 1),
            (0.2 if x else 2, 0.2 if y else 2, 4),
            static=True,
        )
        for index, (x, y) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)])
    ]
    balls = [
        ball(f"Ball{index}", place + random.uniform(-0.005, 0.005, 3), radius, mass=1)
        for index, (place, radius) in enumerate(zip([*places, (0, 0, 2)], radii, strict=True))
    ]
    sim = world(floor(), *walls, *balls)
    sim.run(4)
    centers = sim["rigid.positions"]
    gaps = np.linalg.norm(centers[:, None] - centers, axis=-1) - radii[:, None] - radii
    assert gaps[np.triu_indices(len(radii), 1)].min() > -1e-3
    assert np.all(np.abs(centers[:, :2]).max(axis=1) + radii < 0.601)
    assert np.all(centers[:, 2] - radii > -1e-3) and centers[:, 2].max() < 1.2


def test_an_overlap_that_no_joint_can_mend_is_left_alone(world):
    """The rod turns about its own length, and the wall holds it by its end."""
    sim = world(
        box("Rod", (0, 0, 0), (1, 0.02, 0.02), mass=1),
        joint("Revolute", "Bearing", (None, "Rod"), axis="X"),
        box("Wall", (0.95, 0, 0), (1, 3, 3), (0, 0.002, 0), static=True),
    )
    sim.run(1)
    assert sim["physics.contact_count"] > 0
    assert abs(sim["dof.positions"][0]) < 0.1 and abs(sim["dof.velocities"][0]) < 1e-3


def test_a_loaded_gap_closes_however_wide_the_offsets(world):
    sim = world(floor(), box("Box", (0, 0, 0.05), [0.1] * 3))
    sim["collider.offsets"] = (0.02, 0)
    sim.run(0.1)
    sim["rigid.positions"] = (0, 0, 0.054)
    sim.run(1)
    assert_allclose(sim["rigid.positions"][0, 2], 0.05, atol=1e-5)


def test_a_ram_does_not_crush_a_light_box(world):
    sim = world(
        floor(),
        box("Box", (0.01, 0, 0.03), [0.06] * 3, mass=0.05),
        box("Ram", (0, 0, 0.11), [0.1] * 3, mass=5),
        joint("Prismatic", "Press", (None, "Ram"), ((0, 0, 0.11), (0, 0, 0)), "Z"),
    )
    sim["dof.forces"] = -200
    heights = sim.record("rigid.positions", 1)[:, 0, 2]
    assert heights.min() > 0.028
    assert_allclose(heights[-1], 0.03, atol=2e-4)
