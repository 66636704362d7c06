"""An environment's bits depend on nothing but itself, and its faults stay its own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support.bodies import change, differing, physics_bits
from support.worlds import World, ball, body, box, bystanders, floor, joint, stack, write_world

LIMITS = ["float physics:lowerLimit = -30", "float physics:upperLimit = 30"]


def snake(links, name="Link", y=0):
    """A floating chain of boxes, a little above the floor."""
    prims = [box(f"{name}{i}", (2 + 0.25 * i, y, 0.08), (0.2, 0.1, 0.1)) for i in range(links)]
    ends = ((0.625, 0, 0), (-0.625, 0, 0))
    return prims + [
        joint(
            "Revolute",
            f"{name}Joint{i}",
            (f"{name}{i}", f"{name}{i + 1}"),
            ends,
            "YZ"[i % 2],
            LIMITS,
        )
        for i in range(links - 1)
    ]


# One for each way that a GPU runs a step.
WORLDS = {
    "one lane": [
        body("Bob", (0.3, 0, 0)),
        joint("Revolute", "Pivot", (None, "Bob"), ((0, 0, 0), (-0.3, 0, 0)), "Y", LIMITS),
    ],
    "one tree": [floor(), *snake(7)],
    "several trees": [floor(), *snake(3), *stack(4, 0.2)],
    "blocks": [floor(), *snake(5), *stack(5, 0.2), *bystanders(130)],
}


def play(path, device, scripts, substeps=None):
    """Environment `i` gets the efforts and pushes of script `scripts[i]`."""
    sim = World(path, len(scripts), device=device)
    random = np.random.default_rng(0)
    for _ in range(8):
        for name in ("dof.forces", "rigid.wrenches"):
            values = random.uniform(-4, 4, (3, *sim.tensor(name).shape[1:])).astype("f4")
            sim.tensor(name).write(values[scripts])
        sim.step(0.04, substeps=substeps)
    return sim


@pytest.mark.parametrize("name", WORLDS)
def test_bits_are_the_same_in_any_run_batch_and_place(device, tmp_path, name):
    path = write_world(tmp_path, *WORLDS[name])
    alone = [physics_bits(play(path, device, [script]), 0) for script in range(3)]
    assert differing(alone[0], alone[1])
    # On a GPU, the largest is more than all its teams take at once.
    largest = 37 if device == "cpu" else {"one lane": 40_001, "blocks": 1100}.get(name, 17_001)
    for envs in (1, 5, largest):
        scripts = np.random.default_rng(envs).integers(0, 3, envs)
        sim = play(path, device, scripts)
        for tensor_name in alone[0]:
            rows = sim.tensor(tensor_name).numpy().reshape(envs, -1).view(np.uint8)
            wanted = np.array([np.frombuffer(bits[tensor_name], np.uint8) for bits in alone])
            assert (rows == wanted[scripts]).all(), (envs, tensor_name)


@pytest.mark.parametrize("name", WORLDS)
def test_a_gpu_agrees_with_the_cpu(gpu, tmp_path, name):
    path = write_world(tmp_path, *WORLDS[name])
    on_cpu, on_gpu = (play(path, device, [0]) for device in ("cpu", gpu))
    assert_allclose(on_gpu["rigid.positions"], on_cpu["rigid.positions"], atol=2e-3)


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e20])
def test_a_diverged_environment_is_flagged_and_the_rest_carry_on(world, name, poison):
    sound, struck = (world(*WORLDS[name], envs=3, strict=False) for _ in range(2))
    change(struck, "dof.velocities", 1, poison)
    sound.run(0.1)
    struck.run(0.1)
    assert_array_equal(struck.tensor("physics.diverged").numpy(), [0, 1, 0])
    assert not differing(physics_bits(sound, [0, 2]), physics_bits(struck, [0, 2]))
    assert any("environment 1 diverged" in warning for warning in struck.diagnostics())


@pytest.mark.parametrize("others", [0, 20])
def test_overflow_says_the_room_that_it_needs(world, others):
    prims = [floor(), *stack(3, 0.2), *bystanders(others)]
    sim = world(*prims, max_contacts=8, strict=False)
    sim.step(0.001)
    assert sim["physics.overflow"] == 12 + others
    sim.run(1)
    assert np.isfinite(sim["rigid.positions"]).all()
    assert any("raise max_contacts" in warning for warning in sim.diagnostics())
    world(*prims, max_contacts=12 + others).run(1)


def test_far_too_many_pairs_overflow_too(world):
    sim = world(*(ball(f"Ball{i}", (0.001 * i, 0, 0)) for i in range(40)), max_contacts=10)
    with pytest.raises(heddle.Error, match="raise max_contacts"):
        sim.run(1 / 60)
    assert np.isfinite(sim["rigid.positions"]).all()


def test_a_runaway_in_a_wide_world_still_collides(world):
    sim = world(*bystanders(), ball("Bullet", (-20, 10, 0.1)), gravity=0)
    change(sim, "rigid.linear_velocities", np.s_[0, -1, 0], 500)
    sim.run(0.1)
    velocities = sim["rigid.linear_velocities"][:, 0]
    assert velocities[-1] < 251
    assert_allclose(velocities.sum(), 500, rtol=1e-4)


def test_a_plank_carries_more_boxes_than_there_are_remembered_colours(world):
    boxes = [box(f"Box{i}", (0.2 * i - 4, 0, 0.15), [0.1] * 3) for i in range(40)]
    sim = world(floor(), box("Plank", (0, 0, 0.05), (9, 0.5, 0.1)), *boxes)
    start = sim["rigid.positions"]
    sim.run(0.5)
    assert_allclose(sim["rigid.positions"], start, atol=2e-4)


def test_a_tree_over_the_limit_is_refused_by_name(world):
    with pytest.raises(heddle.Error, match=r"/Link0.*1025 degrees of freedom.*limit of 1024"):
        world(*snake(1020))


def test_a_long_chain_has_room_to_lie_down(world):
    sim = world(floor(), *snake(24))
    sim.run(1)
    assert_allclose(sim["rigid.positions"][:, 2], 0.05, atol=2e-4)
