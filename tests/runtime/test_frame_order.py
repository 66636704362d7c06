"""Users' passes among physics, resets and sensors."""

import numpy as np
import pytest

from support.bodies import ARM, EYE, bits, differing, physics_bits, row, run, stir
from support.scenes import DISTANCE

MASK = np.array([False, True, False, True])

REQUEST = """
__global__ void request(unsigned char *requested, unsigned char *wanted) {
    requested[threadIdx.x] |= wanted[threadIdx.x];
    wanted[threadIdx.x] = 0;
}"""
TURN = "__global__ void turn(float *angles) { angles[threadIdx.x] = 0.5f; }"
COUNT = "__global__ void count(float *counts) { counts[threadIdx.x] += 1; }"


def add(sim, source, stage, **bindings):
    entry = source.split("void ")[1].split("(")[0]
    return sim.add_pass(source, entry=entry, bindings=bindings, groups=1, threads=4, stage=stage)


@pytest.mark.parametrize("stage", ["before_physics", "after_physics", "after_sensors", None])
def test_a_requested_reset_comes_between_physics_and_the_sensors(make_bodies, stage):
    sim, twin = make_bodies(), make_bodies()
    wanted = sim.buffer("wanted", 4, "uint8")
    task = add(sim, REQUEST, stage, requested="reset.requested", wanted=wanted)
    stir(sim)
    stir(twin)
    wanted.write(MASK.astype(np.uint8))
    if stage in ("after_sensors", None):  # the request outlives its pass
        sim.step_sensors() if stage else task.run()
        assert (sim.tensor("reset.requested").numpy() == MASK).all()
        task.close()
    for mask in (MASK, MASK & False):
        sim.step()
        twin.step_physics()
        twin.reset(mask)
        twin.step_sensors()
        assert not differing(physics_bits(sim), physics_bits(twin))
        assert not differing(bits(sim, prefix="/Render"), bits(twin, prefix="/Render"))


@pytest.mark.parametrize("stage", ["after_physics", "after_sensors", None])
def test_links_follow_a_pass_that_writes_a_joint(bodies, stage):
    task = add(bodies, TURN, stage, angles="dof.positions")
    bodies.step() if stage else task.run()
    heights = bodies.tensor("rigid.positions").numpy()[:, row(bodies, ARM), 2]
    np.testing.assert_allclose(heights, 2 - 0.4 * np.sin(0.5), atol=1e-5)
    seen = bits(bodies, prefix=EYE + DISTANCE)
    bodies.refresh()
    assert bool(differing(seen, bits(bodies, prefix=EYE + DISTANCE))) != (stage == "after_physics")


def test_a_controller_runs_in_each_substep_and_changes_no_bit(make_bodies):
    sim, twin = make_bodies(), make_bodies()
    counts = sim.buffer("counts", per_env=True)
    add(sim, COUNT, "substep", counts=counts)
    for _ in range(15):
        sim.step(substeps=3)
        twin.step(substeps=3)
    assert (counts.numpy() == 45).all()
    assert not differing(physics_bits(sim), physics_bits(twin))


def test_buffers_in_a_reset_a_refresh_and_a_snapshot(bodies):
    own = [bodies.buffer(f"own{index}", per_env=True) for index in range(40)][-1]
    shared = bodies.buffer("shared", 4)
    add(bodies, COUNT, "after_sensors", counts=own)
    add(bodies, COUNT, "after_physics", counts=shared)

    def counts():
        return own.numpy().tolist(), shared.numpy().tolist()

    run(bodies, 2)
    saved = bodies.snapshot()
    bodies.step()
    bodies.reset(MASK)
    bodies.refresh()
    assert counts() == ([3, 0, 3, 0], [3, 3, 3, 3])

    late = bodies.buffer("late", 3, "uint8", per_env=True)
    late.write(np.ones((4, 3), np.uint8))
    bodies.restore(saved, MASK)
    assert counts() == ([3, 2, 3, 2], [3, 3, 3, 3])
    bodies.restore(saved)
    assert counts() == ([2, 2, 2, 2], [2, 2, 2, 2]) and late.numpy().all()
    bodies.reset(MASK)
    assert (late.numpy() == ~MASK[:, None]).all()
