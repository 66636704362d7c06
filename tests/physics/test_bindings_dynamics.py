"""The types that are computed from an articulation's state, against MuJoCo and statics."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import heddle
from support import bound_scenes as scenes
from support.bound_scenes import articulation, ball, body, joint
from support.robots import Robot, matrix

ENVS = 3
WEIGHT = 9.81
BASES = ["free", "fixed", "hinge"]


def read(sim, kind, prims="/Robot"):
    return sim.bind(prims, f"articulation_{kind}").read().numpy()


def assert_close(actual, expected, relative=1e-4):
    assert actual.shape == np.shape(expected)
    assert_allclose(actual, expected, rtol=0, atol=relative * np.abs(expected).max())


def load(sim, robot, states):
    """Sets each environment's state through bindings."""
    held = [robot.tensors(data) for data in states]
    values = {
        "dof_position": [each["dof.positions"] for each in held],
        "dof_velocity": [each["dof.velocities"] for each in held],
    }
    if robot.is_floating:
        values["root_pose"] = [link_poses(robot, data)[0] for data in states]
        values["root_velocity"] = [(robot.to_heddle(data) @ data.qvel)[:6] for data in states]
    for kind, rows in values.items():
        sim.bind("/Robot", f"articulation_{kind}").write(np.float32(rows))


def link_poses(robot, data):
    centres = zip(data.xipos[1:], data.xquat[1:], robot.links, strict=True)
    return np.array([[*(at - matrix(q) @ link.center), *np.roll(q, -1)] for at, q, link in centres])


@pytest.fixture(scope="module", params=[(base, seed) for base in BASES for seed in (1, 2)], ids=str)
def case(request, device, tmp_path_factory):
    base, seed = request.param
    robot = Robot(seed, links=9, base=base)
    states = [robot.random_data(env) for env in range(ENVS)]
    with heddle.Runtime(robot.write(tmp_path_factory.mktemp("robot")), ENVS, device=device) as sim:
        load(sim, robot, states)
        yield sim, robot, states


def jacobian(robot, data):
    rows = np.zeros((len(robot.links), 2, 3, robot.model.nv))
    for index, (linear, angular) in enumerate(rows):
        mujoco.mj_jacBodyCom(robot.model, data, linear, angular, index + 1)
    return rows.reshape(-1, robot.model.nv) @ robot.to_heddle(data).T


def mass_matrix(robot, data):
    columns = np.zeros((robot.model.nv, robot.model.nv))
    for column, unit in zip(columns, np.eye(robot.model.nv), strict=True):
        mujoco.mj_mulM(robot.model, data, column, unit)
    return robot.to_heddle(data) @ columns @ robot.to_heddle(data).T


def moved(robot, data, seconds, speed=1):
    """The state after `seconds` without acceleration."""
    later = mujoco.MjData(robot.model)
    later.qpos, later.qvel = data.qpos, speed * data.qvel
    mujoco.mj_integratePos(robot.model, later.qpos, data.qvel, seconds)
    mujoco.mj_forward(robot.model, later)
    return later


def test_link_states_and_centres(case):
    sim, robot, states = case
    poses = np.array([link_poses(robot, data) for data in states])
    scenes.assert_same_poses(read(sim, "link_pose"), poses)
    velocities = [jacobian(robot, data) @ robot.to_heddle(data) @ data.qvel for data in states]
    assert_close(read(sim, "link_velocity"), np.reshape(velocities, (ENVS, -1, 6)))
    centres = np.array([data.subtree_com[1] for data in states])
    assert_close(read(sim, "mass_center_world"), centres)
    turned_back = poses[:, 0, 3:] * [-1, -1, -1, 1]
    assert_close(
        read(sim, "mass_center_local"), scenes.rotate(turned_back, centres - poses[:, 0, :3])
    )


@pytest.mark.parametrize("base", BASES)
def test_every_kind_of_joint_adopts_written_bodies(tmp_path, device, base):
    robot = Robot(4, links=24, base=base)
    data = robot.random_data(0)
    velocities = jacobian(robot, data) @ robot.to_heddle(data) @ data.qvel
    with heddle.Runtime(robot.write(tmp_path), device=device) as sim:
        sim.bind("/Robot/link*", "rigid_body_pose").write(np.float32(link_poses(robot, data)))
        sim.bind("/Robot/link*", "rigid_body_velocity").write(np.float32(velocities.reshape(-1, 6)))
        assert_close(read(sim, "dof_position")[0], robot.tensors(data)["dof.positions"])
        assert_close(read(sim, "dof_velocity")[0], robot.tensors(data)["dof.velocities"])


def test_jacobians(case):
    sim, robot, states = case
    first_row = 6 * (robot.links[0].joint == "fixed")
    assert_close(read(sim, "jacobian"), [jacobian(robot, data)[first_row:] for data in states])
    binding = sim.bind("/Robot", "articulation_jacobian")
    assert binding.is_fixed_base != robot.is_floating
    assert binding.dof_count == robot.dofs


def test_mass_matrices(case):
    sim, robot, states = case
    binding = sim.bind("/Robot", "articulation_mass_matrix")
    actual = binding.read(np.full(binding.shape, np.nan, np.float32))
    assert_close(actual, [mass_matrix(robot, data) for data in states])
    assert (actual == actual.swapaxes(1, 2)).all()


def test_bias_forces(case):
    sim, robot, states = case
    gravity = [robot.to_heddle(data) @ moved(robot, data, 0, speed=0).qfrc_bias for data in states]
    both = np.array([robot.to_heddle(data) @ data.qfrc_bias for data in states])
    assert_close(read(sim, "gravity_force"), gravity)
    assert_close(read(sim, "coriolis_and_centrifugal_force"), both - gravity)


def momentum(robot, data):
    mujoco.mj_subtreeVel(robot.model, data)
    return np.r_[robot.model.body_subtreemass[1] * data.subtree_linvel[1], data.subtree_angmom[1]]


def test_centroidal_momentum(tmp_path, device):
    robot = Robot(1, links=9)
    states = [robot.random_data(env) for env in range(ENVS)]
    with heddle.Runtime(robot.write(tmp_path), ENVS, device=device) as sim:
        load(sim, robot, states)
        results = read(sim, "centroidal_momentum")
    for actual, data in zip(results, states, strict=True):
        linear, angular = np.zeros((2, 3, robot.model.nv))
        mujoco.mj_jacSubtreeCom(robot.model, data, linear, 1)
        mujoco.mj_angmomMat(robot.model, data, angular, 1)
        expected = np.r_[robot.model.body_subtreemass[1] * linear, angular]
        assert_close(actual[:, :-1], expected @ robot.to_heddle(data).T)
        after, before = (momentum(robot, moved(robot, data, time)) for time in (1e-5, -1e-5))
        assert_close(actual[:, -1], (after - before) / 2e-5)


@pytest.mark.parametrize("base", BASES)
def test_joint_forces_of_a_moving_tree(tmp_path, device, base):
    robot = Robot(3, links=9, base=base)
    data = robot.random_data(0)
    efforts = np.random.default_rng(0).uniform(-3, 3, robot.dofs)
    data.qfrc_applied[-robot.dofs :] = efforts
    data.xfrc_applied[-1] = [3, -4, 5, 0.3, 0.2, -0.1]
    mujoco.mj_forward(robot.model, data)
    mujoco.mj_rnePostConstraint(robot.model, data)
    expected = np.zeros((len(robot.links), 6))
    for index, (link, pose) in enumerate(zip(robot.links, link_poses(robot, data), strict=True)):
        torque, force = data.cfrc_int[index + 1].reshape(2, 3)
        turn = scenes.matrices(pose[3:])
        torque = torque + np.cross(data.subtree_com[1] - pose[:3] - turn @ link.anchor, force)
        expected[index] = (np.array([force, torque]) @ turn @ matrix(link.anchor_rotation)).ravel()
    with heddle.Runtime(robot.write(tmp_path), device=device) as sim:
        load(sim, robot, [data])
        sim.bind("/Robot", "articulation_dof_actuation_force").write(np.float32([efforts]))
        wrench = np.float32([[*data.xfrc_applied[-1], *data.xipos[-1]]])
        sim.bind(f"/Robot/link{len(robot.links) - 1}", "rigid_body_wrench").write(wrench)
        sim.step(1e-5, substeps=1)
        assert_close(read(sim, "link_incoming_joint_force")[0], expected, 1e-3)
        carried = efforts - (robot.model.dof_armature * data.qacc)[-robot.dofs :]
        assert_close(read(sim, "dof_projected_joint_force")[0], carried, 2e-3)


def test_gravity_forces_follow_each_environments_parameters(tmp_path, device):
    with heddle.Runtime(scenes.zoo(tmp_path), 3, device=device) as sim:
        gravity = sim.tensor("physics.gravity")
        gravity.write(np.float32([[0, 0, -10], [0, 0, -10], [2, 0, -1]]).reshape(gravity.shape))
        sim.bind("/World/ArmB/hand", "rigid_body_disable_gravity").write(np.uint8([0, 1, 0]))
        upper, hand = 3 * 0.35, 1 * 0.75  # masses times distances from the hinge
        expected = [[-10 * (upper + hand), 0], [-10 * upper, 0], [-upper - hand - 3 * 0.03 * 2, -2]]
        assert_allclose(read(sim, "gravity_force", "/World/ArmB"), expected, atol=1e-5)


def lever(name, y, *parts):
    """A beam of 2 kg, hinged to the world at one end, with its centre 0.25 along and a tip at 1."""
    hinge = 'uniform token physics:axis = "Y"'
    return articulation(
        name,
        body("beam", (0, y, 0.1), *parts, center=(0.25, 0, 0)),
        joint("Revolute", "hinge", None, "beam", hinge, at=((0, y, 0.1), (0, 0, 0))),
    )


def test_contacts_and_ties_relieve_a_joint(tmp_path, device):
    rope = joint(
        "Distance",
        "rope",
        None,
        "Hung/beam",
        "float physics:maxDistance = 1",
        at=((1, 2, 1.1), (1, 0, 0)),
    )
    levers = [lever("Propped", 0, ball("tip", (1, 0, 0))), lever("Hung", 2)]
    with heddle.Runtime(
        scenes.write_world(tmp_path, scenes.FLOOR, *levers, rope), 2, device=device
    ) as sim:
        for _ in range(30):
            sim.step()
        forces = read(sim, "link_incoming_joint_force", "/World/*")
        assert_allclose(forces, np.tile([0, 0, 1.5 * WEIGHT, 0, 0, 0], (4, 1, 1)), atol=0.05)
        assert_allclose(read(sim, "dof_projected_joint_force", "/World/*"), 0, atol=0.05)


def test_a_spatial_tendon_loads_the_joints_that_it_spans(tmp_path, device):
    """It pulls the hand of a level, weightless arm towards the base, against the slide's drive."""
    with heddle.Runtime(scenes.zoo(tmp_path), device=device) as sim:
        for kind, row in {
            "body_disable_gravity": [1, 1, 1],
            "dof_position_target": [0, 0],
            "dof_velocity_target": [0, 0],
            "dof_stiffness": [1e3, 1e3],
            "dof_damping": [100, 100],
            "fixed_tendon_stiffness": [0],
        }.items():
            binding = sim.bind("/World/ArmA", f"articulation_{kind}")
            binding.write(np.array([row], binding.dtype))
        sim.step(2, substeps=200)
        pull = 13 * 0.125 * 1e3 / (1e3 + 13)  # two springs in series
        forces = read(sim, "link_incoming_joint_force", "/World/ArmA")
        assert_allclose(forces[0, :, 0], [0, pull, pull], atol=2e-3)


def test_a_balls_own_cone_is_part_of_its_force(tmp_path, device):
    """A level beam sags until its cone holds it."""
    cone = "float physics:coneAngle0Limit = 30\nfloat physics:coneAngle1Limit = 30"
    beam = body("beam", (0, 0, 0), "float physxRigidBody:linearDamping = 3", center=(0.5, 0, 0))
    robot = articulation("Robot", beam, joint("Spherical", "socket", None, "beam", cone))
    with heddle.Runtime(scenes.write_world(tmp_path, robot), device=device) as sim:
        sim.step(0.05, substeps=100)  # swinging freely, against its damping
        assert_allclose(read(sim, "dof_projected_joint_force", "/World/Robot"), 0, atol=0.05)
        for _ in range(60):
            sim.step()
        torque = -2 * WEIGHT * 0.5 * np.cos(np.pi / 6)
        efforts = read(sim, "dof_projected_joint_force", "/World/Robot")
        assert_allclose(efforts, [[0, torque, 0]], atol=0.05)


def test_the_bits_do_not_depend_on_the_batch(tmp_path, device):
    robot = Robot(1, links=9)
    kinds = ["jacobian", "mass_matrix", "centroidal_momentum", "link_incoming_joint_force"]
    results = []
    for seeds in ([7], [*range(40), 7]):
        with heddle.Runtime(robot.write(tmp_path), len(seeds), device=device) as sim:
            load(sim, robot, [robot.random_data(seed) for seed in seeds])
            sim.step()
            results.append([read(sim, kind)[-1].tobytes() for kind in kinds])
    assert results[0] == results[1]
