"""Motion without contacts, against closed forms and MuJoCo."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.bodies import rotation_matrix
from support.robots import Robot
from support.worlds import GRAVITY, World, body, joint


def test_a_thrown_body_falls_on_a_parabola(world):
    lines = ["point3f physics:centerOfMass = (0.1, 0.2, -0.3)"]
    sim = world(body("Stone", (1, 2, 3), inertia=(1, 2, 2.5), turn=(10, 20, 30), lines=lines))
    sim["rigid.linear_velocities"], sim["rigid.angular_velocities"] = (1, -2, 4), (3, 1, -2)
    start = sim["rigid.positions"][0]
    sim.run(1)
    # Each of the 120 substeps moves at its final velocity.
    fallen = GRAVITY / 2 * (1 + 1 / 120)
    assert_allclose(sim["rigid.positions"][0] - start, (1, -2, 4 - fallen), atol=1e-4)
    assert_allclose(sim["rigid.linear_velocities"][0], (1, -2, 4 - GRAVITY), atol=1e-4)
    assert_allclose(sim["rigid.accelerations"][0, :3], (0, 0, -GRAVITY), atol=1e-4)


def test_a_wrench_acts_for_one_step(world):
    sim = world(body("Stone", (0, 0, 0), mass=2, inertia=(4, 4, 4)), gravity=0)
    sim["rigid.wrenches"] = (6, 0, 0, 0, 8, 0)
    sim.run(0.2, dt=0.1)
    assert_allclose(sim["rigid.linear_velocities"][0], (0.3, 0, 0), atol=1e-6)
    assert_allclose(sim["rigid.angular_velocities"][0], (0, 0.2, 0), atol=1e-6)


def test_damping_and_the_cap_on_speed(world):
    slowed = ["float physxRigidBody:linearDamping = 2", "float physxRigidBody:angularDamping = 1"]
    capped = ["float physxRigidBody:maxLinearVelocity = 3"]
    sim = world(
        body("Slowed", (0, 0, 0), lines=slowed, schemas=["PhysxRigidBodyAPI"]),
        body("Capped", (0, 0, 0), lines=capped, schemas=["PhysxRigidBodyAPI"]),
    )
    sim["rigid.angular_velocities"] = (0, 0, 1)
    sim.run(1, dt=0.001)
    terminal = GRAVITY / 2 * (1 - np.exp(-2))
    assert_allclose(sim["rigid.linear_velocities"][:, 2], (-terminal, -3), rtol=1e-3)
    assert_allclose(sim["rigid.angular_velocities"][0, 2], np.exp(-1), rtol=1e-3)


def pendulum(kind="Revolute", **options):
    """Its centre is 0.5 below the pivot, and its inertia about that is 0.27."""
    return [
        body("Bob", (0, 0, 1.5), inertia=(0.02, 0.02, 0.01)),
        joint(kind, "Pivot", (None, "Bob"), ((0, 0, 2), (0, 0, 0.5)), "Y", **options),
    ]


def test_a_pendulum_keeps_its_period_and_its_swing(world):
    sim = world(*pendulum())
    sim["dof.positions"] = swing = 1.2
    angles = sim.record("dof.positions", 30)[:, 0]
    down = np.flatnonzero((angles[:-1] > 0) & (angles[1:] <= 0))
    crossings = (down + angles[down] / (angles[down] - angles[down + 1])) / 60
    # The arithmetic-geometric mean gives the period of a wide swing.
    means = 1, np.cos(swing / 2)
    for _ in range(6):
        means = sum(means) / 2, np.sqrt(np.prod(means))
    period = 2 * np.pi * np.sqrt(0.27 / (GRAVITY * 0.5)) / means[0]
    assert_allclose(np.diff(crossings), period, rtol=2e-4)
    assert_allclose(angles[-120:].max(), swing, rtol=2e-3)


def momentum_and_energy(sim):
    """Linear momentum, angular momentum about the origin, and kinetic energy."""
    masses, velocities = sim["rigid.masses"], sim["rigid.linear_velocities"]
    linear = masses[:, None] * velocities
    angular = np.cross(sim["rigid.positions"], linear).sum(axis=0)
    energy = np.sum(linear * velocities) / 2
    names = ["orientations", "mass_frames", "inertias", "angular_velocities"]
    for turn, frame, inertia, spin in zip(*(sim[f"rigid.{name}"] for name in names), strict=True):
        axes = rotation_matrix(turn) @ rotation_matrix(frame[3:])
        own = axes @ inertia.reshape(3, 3) @ axes.T @ spin
        angular, energy = angular + own, energy + own @ spin / 2
    return linear.sum(axis=0), angular, energy


@pytest.mark.parametrize(
    "inertia", [(1, 0, 0, 0, 2, 0, 0, 0, 2.7), (2, 0.3, -0.2, 0.3, 1, 0.1, -0.2, 0.1, 2.5)]
)
def test_a_tumbling_body_keeps_its_momentum_and_energy(world, inertia):
    axes = ["quatf physics:principalAxes = (0.8, 0.2, -0.4, 0.4)"]
    sim = world(body("Brick", (0, 0, 0), turn=(10, 20, 30), lines=axes), gravity=0)
    sim["rigid.inertias"], sim["rigid.angular_velocities"] = inertia, (4, -7, 5)
    _, momentum, energy = momentum_and_energy(sim)
    spins = sim.record("rigid.angular_velocities", 20)
    assert np.ptp(spins, axis=0).max() > 1
    _, momentum_after, energy_after = momentum_and_energy(sim)
    assert np.linalg.norm(momentum_after - momentum) < 1e-3 * np.linalg.norm(momentum)
    assert_allclose(energy_after, energy, rtol=2e-3)


def test_a_gyroscope_precesses_level(world):
    spin, axial, arm = 200, 0.005, 0.1
    sim = world(
        body("Wheel", (arm, 0, 1), inertia=(axial, 0.003, 0.003)),
        joint("Spherical", "Pivot", (None, "Wheel"), ((0, 0, 1), (-arm, 0, 0))),
    )
    precession = GRAVITY * arm / (axial * spin)
    sim["dof.velocities"] = (spin, 0, precession)
    path = sim.record("rigid.positions", 5)[:, 0]
    heading = np.unwrap(np.arctan2(path[:, 1], path[:, 0]))
    assert_allclose(heading[-1], 5 * precession, rtol=0.04)
    assert np.abs(path[:, 2] - 1).max() < 0.02 * arm


def test_a_floating_robot_drifts_in_proportion_to_the_substep(device, tmp_path):
    robot = Robot(3, joints=("hinge", "universal", "ball"))
    drifts = []
    for dt in (2e-3, 2e-4):
        sim = World(robot.write(tmp_path), device=device)
        robot.load(sim, [robot.random_data(1)])
        sim["physics.gravity"], sim["dof.armatures"] = (0, 0, 0), 0
        before = momentum_and_energy(sim)
        sim.step(0.5, substeps=round(0.5 / dt))
        after = zip(before, momentum_and_energy(sim), strict=True)
        drifts.append([np.linalg.norm(new - old) / np.linalg.norm(old) for old, new in after])
    assert np.max(drifts[0]) < 0.02
    assert np.max(drifts[1]) < np.max(drifts[0]) / 8


def assert_near(actual, wanted, name):
    if name == "rigid.orientations":
        actual = actual * np.sign(np.sum(actual * wanted, axis=-1, keepdims=True))
    assert np.linalg.norm(actual - wanted) <= 1e-4 * np.linalg.norm(wanted), name


@pytest.mark.parametrize(
    ("seed", "base", "links"),
    [(1, "free", 9), (2, "fixed", 9), (3, "hinge", 3), (4, "free", 14), (5, "planar", 40)],
)
def test_random_trees_step_as_in_mujoco(device, tmp_path, seed, base, links):
    robot = Robot(seed, links, base)
    sim = World(robot.write(tmp_path), envs=3, device=device)
    states = [robot.random_data(10 * seed + env) for env in range(sim.envs)]
    robot.load(sim, states)
    robot.model.opt.timestep = 0.002
    forces = np.random.default_rng(seed).uniform(-1, 1, (sim.envs, robot.dofs))
    sim["dof.forces"] = forces
    starts = [robot.tensors(data)["dof.velocities"] for data in states]
    for steps in (0, 1, 49):
        sim.run(0.002 * steps, dt=0.002)
        for env, data in enumerate(states):
            data.qfrc_applied[-robot.dofs :] = forces[env]
            for _ in range(steps):
                mujoco.mj_step(robot.model, data)
            for name, wanted in robot.tensors(data).items():
                assert_near(sim.tensor(name).numpy()[env, ..., : wanted.shape[-1]], wanted, name)
            if steps == 49:
                change = sim.tensor("dof.velocities").numpy()[env] - starts[env]
                assert_near(change, data.qvel[-robot.dofs :] - starts[env], "the change")


@pytest.mark.parametrize("is_floating", [False, True])
def test_a_whipping_chain_gains_no_energy(world, is_floating):
    ends = ((0.05, 0, 0), (-0.05, 0, 0))
    names = [None, *(f"Link{index}" for index in range(6))]
    sim = world(
        *(body(name, (0.1 * i, 0, 0), 0.1, [1e-5] * 3) for i, name in enumerate(names) if name),
        *(
            joint("Revolute", f"Joint{i}", names[i : i + 2], ends, "YZ"[i % 2])
            for i in range(is_floating, 6)
        ),
        gravity=0,
    )
    sim["dof.velocities"] = np.resize([60, -40, 20], 6 - is_floating)
    energy = momentum_and_energy(sim)[2]
    energies = []
    for _ in range(100):
        sim.run(0.1)
        energies.append(momentum_and_energy(sim)[2])
    assert max(energies) < 1.05 * energy


def test_a_tumbling_robot_keeps_its_energy_and_momentum(device, tmp_path):
    robot = Robot(4, joints=("hinge", "fixed"))
    sim = World(robot.write(tmp_path), device=device)
    sim["physics.gravity"], sim["dof.stiffnesses"] = (0, 0, 0), 1e6
    sim["rigid.angular_velocities"] = (4, 7, -5)
    _, _, energy = momentum_and_energy(sim)
    sim.run(10)
    assert_allclose(momentum_and_energy(sim)[2], energy, rtol=0.05)


def test_a_rotor_steadies_the_body_that_it_is_in(world):
    sim = world(
        body("Hull", (0, 0, 0), inertia=(0.02, 0.02, 0.03)),
        body("Rotor", (0, 0, 0), inertia=(0.001, 0.001, 0.002)),
        joint("Revolute", "Shaft", ("Hull", "Rotor"), axis="Z"),
        gravity=0,
    )
    sim["rigid.angular_velocities"], sim["dof.velocities"] = (0.1, 0, 0), 200
    sim.run(10)
    assert_allclose(np.linalg.norm(sim["rigid.angular_velocities"][0]), 0.1, rtol=0.2)
    assert_allclose(sim["dof.velocities"], 200, rtol=1e-3)


def test_a_pendulum_feels_its_kinematic_cart_accelerate(world):
    sim = world(
        body("Cart", (0, 0, 2), lines=["bool physics:kinematicEnabled = 1"]),
        pendulum()[0],
        joint("Revolute", "Pivot", ("Cart", "Bob"), ((0, 0, 0), (0, 0, 0.5)), "Y"),
    )
    sim["rigid.kinematic_target_flags"], widest = [1], 0
    for time in np.arange(1, 241) / 120:
        sim["rigid.kinematic_target_positions"] = (2.5 * time**2, 0, 2)
        sim.step(1 / 120)
        widest = max(widest, sim["dof.positions"][0])
    assert_allclose(widest, 2 * np.arctan(5 / GRAVITY), rtol=5e-3)
    sim["rigid.kinematic_target_flags"] = [0]
    sim.run(0.1)
    assert_allclose(sim["rigid.positions"][0], (10, 0, 2), atol=1e-5)
