"""Writes to entities, joint keys, links and dofs that arrive together."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.bodies import change
from support.joint_keys import quaternion
from support.robots import Robot
from support.worlds import World, body, joint, placed, prim, write_world

ENVS = 64
CART, POLE, FLAG = range(3)  # entities; the first two are also the links and their dofs
PRIMS = [
    body("Cart", (0, 0, 1), mass=2),
    body("Pole", (0, 0, 1), lines=[prim("Sphere", "Flag", lines=placed((0, 0, 0.5), (0, 0, 0)))]),
    joint("Prismatic", "Rail", (None, "Cart"), ((0, 0, 1), (0, 0, 0)), "X"),
    joint("Revolute", "Pivot", ("Cart", "Pole"), axis="Y"),
]
ALL_AT_ONCE = """
__global__ void main(float4 *places, float *dofs, float4 *turns, unsigned *hinges, float4 turn) {
    int env = 1;
    places[3 * env + 2] = make_float4(5, 6, 7, 0);
    dofs[2 * env] = 3;
    turns[2 * env + 1] = turn;
    hinges[48 * env + 40] = __float_as_uint(0.25f);
}"""


@pytest.fixture
def sim(device, tmp_path):
    made = World(write_world(tmp_path, *PRIMS, gravity=0), ENVS, device=device)
    change(made, "dof.positions", np.s_[:, POLE], np.linspace(-1, 1, ENVS))
    return made


def get(sim, name):
    return sim.tensor(name).numpy()


@pytest.mark.parametrize("stage", [None, "substep", "after_sensors"])
def test_one_pass_writes_every_kind(sim, stage):
    before = get(sim, "dof.positions")
    bindings = {"places": "entity.positions", "dofs": "dof.positions"}
    bindings |= {"turns": "rigid.orientations", "hinges": "joint.hinge"}
    task = sim.add_pass(
        source=ALL_AT_ONCE,
        bindings=bindings,
        constants={"turn": quaternion((0, 0.5, 0)).tolist()},
        groups=1,
        threads=1,
        stage=stage,
    )
    sim.step() if stage else task.run()
    np.testing.assert_allclose(get(sim, "dof.positions")[1], [3, 0.5], atol=1e-5)
    np.testing.assert_allclose(get(sim, "entity.positions")[1, FLAG, :3], [5, 6, 7], atol=1e-5)
    assert get(sim, "dof.position_targets")[1].tolist() == [0, 0.25]
    assert (np.delete(get(sim, "dof.positions") - before, 1, axis=0) == 0).all()


def test_shifting_a_links_entity_leaves_a_written_angle(sim):
    library = np if sim.device == "cpu" else pytest.importorskip("torch")
    places = library.from_dlpack(sim.tensor("entity.positions"))
    library.from_dlpack(sim.tensor("dof.positions"))[:, POLE] = 0.25
    places[:, :FLAG, 0] += 1
    sim.refresh()
    np.testing.assert_allclose(get(sim, "dof.positions"), [[1, 0.25]] * ENVS, atol=1e-6)


@pytest.mark.parametrize(("seed", "base", "links"), [(7, "free", 25), (10, "planar", 25)])
def test_a_whole_state_can_be_written_in_any_order(device, tmp_path, seed, base, links):
    robot = Robot(seed, links, base)
    sim = World(robot.write(tmp_path), envs=1, device=device)
    states = [robot.tensors(robot.random_data(number)) for number in range(7)]
    names = sorted(states[0].keys() & sim.tensors().keys())
    assert len(names) == 6
    for number, order in enumerate(itertools.permutations(names)):
        state = states[number % len(states)]
        for name in order:
            sim[name] = state[name]
        for name in ("dof.positions", "dof.velocities", "rigid.positions"):
            found = sim[name][..., : state[name].shape[-1]]
            assert_allclose(found, state[name], atol=2e-3, err_msg=f"{name} after {order}")
        sim.step(1e-3)
