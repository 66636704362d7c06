"""Steps with physics: their parts, their limits, and what they report."""

import numpy as np
import pytest

import heddle
from support.bodies import (
    ABOVE,
    BALL,
    BOX,
    bits,
    body_scene,
    change,
    differing,
    physics_bits,
    row,
    run,
    stir,
)
from support.scenes import DISTANCE


@pytest.mark.parametrize("substeps", [1, 3, 16])
def test_a_fall_follows_dt_and_substeps(make_bodies, substeps):
    sim = make_bodies(size=None)
    ball = row(sim, BALL)
    change(sim, "rigid.positions", np.s_[:, ball, 2], 1.5)
    sim.step(0.02, substeps)
    speed = sim.tensor("rigid.linear_velocities").numpy()[:, ball, 2]
    np.testing.assert_allclose(speed, -9.81 * 0.02, rtol=2e-3)
    fallen = 1.5 - sim.tensor("rigid.positions").numpy()[:, ball, 2]
    np.testing.assert_allclose(fallen, 9.81 * 0.02**2 * (1 + 1 / substeps) / 2, rtol=5e-3)


def test_the_halves_of_a_step_make_the_whole(make_bodies):
    whole, halves = make_bodies(), make_bodies()
    for _ in range(15):
        whole.step(0.02, 3)
        before = bits(halves, prefix="/Render")
        halves.step_physics(0.02, 3)
        assert not differing(before, bits(halves, prefix="/Render"))
        before = physics_bits(halves)
        halves.step_sensors()
        assert not differing(before, physics_bits(halves))
    assert not differing(bits(whole), bits(halves))


def test_physics_is_the_same_whatever_is_rendered(make_bodies):
    seen, unseen, blind = make_bodies(), make_bodies(), make_bodies(size=None)
    start = physics_bits(seen)
    for _ in range(15):
        seen.step()
        unseen.step(products=())
        blind.step()
    assert "rigid.positions" in differing(start, physics_bits(seen))
    assert not differing(physics_bits(seen), physics_bits(unseen))
    assert not differing(physics_bits(seen), physics_bits(blind))
    assert not unseen.tensor(ABOVE + DISTANCE).numpy().any()


def test_runtimes_of_two_sizes_give_the_same_bits_in_flat_memory(make_bodies):
    small, large = make_bodies(2), make_bodies(37)
    stir(small)
    stir(large)
    assert not differing(bits(small), bits(large, slice(2)))
    large.reset(np.zeros(74, bool)[::2])
    held = large.memory_bytes
    for _ in range(5):
        large.step()
        large.reset(np.ones(74, bool)[::2])
        large.refresh(np.ones(37, bool))
        large.restore(large.snapshot())
    assert large.memory_bytes == held


@pytest.mark.parametrize("poison", [np.nan, np.inf, 3e38])
def test_a_diverged_environment_is_flagged_and_the_rest_carry_on(make_bodies, poison):
    sick, sound = make_bodies(), make_bodies()
    change(sick, "rigid.angular_velocities", np.s_[1, row(sick, BOX), :3], poison)
    change(sick, "rigid.orientations", np.s_[1, row(sick, BALL)], poison)
    change(sick, "dof.positions", 1, poison)
    sick.refresh()
    run(sick, 12)
    run(sound, 12)
    sick.sync()
    assert sick.tensor("physics.diverged").numpy().ravel().tolist() == [0, 1, 0, 0]
    assert any("diverged" in warning for warning in sick.diagnostics())
    assert not differing(bits(sick, [0, 2, 3]), bits(sound, [0, 2, 3]))


def test_an_overflow_gives_the_size_and_the_option(make_bodies):
    sim = make_bodies(size=None, max_contacts=1)
    run(sim, 40)
    sim.sync()
    assert (sim.tensor("physics.overflow").numpy() > 1).all()
    assert any("max_contacts" in warning for warning in sim.diagnostics())
    assert np.isfinite(sim.tensor("rigid.positions").numpy()).all()
    sim.reset(np.array([True, False, False, False]))
    assert (sim.tensor("physics.overflow").numpy().ravel() > 0).tolist() == [0, 1, 1, 1]


def test_the_solver_takes_its_iterations(make_bodies):
    few, many = (make_bodies(size=None, solver_iterations=count) for count in (1, 30))
    run(few, 40)
    run(many, 40)
    assert "rigid.positions" in differing(physics_bits(few), physics_bits(many))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dt": 0}, "dt is 0"),
        ({"dt": float("nan")}, "dt is nan"),
        ({"dt": float("inf")}, "dt is inf"),
        ({"dt": 1e30}, "at most 60 seconds"),
        ({"dt": 59}, "over the limit of 4096"),
        ({"dt": 1e-5, "substeps": 1000}, "fewer substeps"),
        ({"substeps": 0}, "substeps is 0"),
        ({"substeps": 2.5}, "substeps is 2.5"),
        ({"substeps": 4097}, "substeps is 4097"),
    ],
)
def test_a_bad_step_changes_nothing(bodies, arguments, message):
    before = bits(bodies)
    for step in (bodies.step, bodies.step_physics):
        with pytest.raises(heddle.Error, match=message):
            step(**arguments)
    assert not differing(before, bits(bodies))


@pytest.mark.parametrize("option", ["max_contacts", "solver_iterations"])
@pytest.mark.parametrize("value", [-1, 2**32, 1.5])
def test_a_bad_option_is_refused_by_name(make_bodies, option, value):
    with pytest.raises(heddle.Error, match=f"{option} is"):
        make_bodies(**{option: value})


def test_contacts_that_cannot_fit_are_refused_with_their_bytes(tmp_path, device):
    with pytest.raises(heddle.Error, match=r"\d+ bytes") as raised:
        heddle.Runtime(body_scene(tmp_path, None), 2**24, device=device, max_contacts=1000)
    assert raised.value.status == "out_of_memory"


@pytest.mark.parametrize(
    ("name", "cure"),
    [("reset.requested", r"reset\(mask\)"), ("physics.diverged", "physics computes")],
)
def test_results_and_requests_cannot_be_written(bodies, name, cure):
    tensor = bodies.tensor(name)
    assert not tensor.writable
    with pytest.raises(heddle.Error, match=cure):
        tensor.write(tensor.numpy())
