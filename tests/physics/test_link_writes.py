"""Writing the rigid.* rows of jointed links, and the inverse masses beside them."""

import numpy as np
import pytest

import heddle
from support.bodies import change, differing, physics_bits, rotation_matrix
from support.worlds import World, body, joint, write_world

ROWS = ["positions", "orientations", "linear_velocities", "angular_velocities"]
CENTER = ["point3f physics:centerOfMass = (0.03, -0.02, 0.3)"]
TILT = "quatf physics:localRot{} = (0.8, 0.36, 0, 0.48)"
TILTED = [TILT.format(0), TILT.format(1)]
# A cartpole, and a floating chain with a tilted hinge, a reversed slider and a ball.
PRIMS = [
    body("Cart", (0, 0, 1), mass=2),
    body("Pole", (0, 0, 1), mass=0.5, lines=CENTER),
    joint("Prismatic", "Rail", (None, "Cart"), ((0, 0, 1), (0, 0, 0)), "X"),
    joint("Revolute", "Pivot", ("Cart", "Pole"), axis="Y"),
    body("Base", (3, 0, 1), mass=4, lines=CENTER),
    body("Arm", (3.5, 0, 1), lines=CENTER),
    body("Ram", (4, 0, 1), lines=CENTER),
    body("Hand", (4.5, 0, 1), lines=CENTER),
    joint("Revolute", "Elbow", ("Base", "Arm"), ((0.2, 0, 0), (-0.3, 0, 0)), "Z", TILTED),
    joint("Prismatic", "Slide", ("Ram", "Arm"), ((-0.5, 0, 0), (0, 0, 0)), "Y", TILTED),
    joint("Spherical", "Wrist", ("Ram", "Hand"), ((0.25, 0, 0), (-0.25, 0, 0))),
    body(
        "Paddle", (0, 5, 1), turn=(10, 20, 30), lines=[*CENTER, "bool physics:kinematicEnabled = 1"]
    ),
]
# Stores each given row whose `chosen` is 1, and rewrites with what it read those where it is 2.
STORE = """
__global__ void main(float4 *positions, float4 *orientations, float4 *linear_velocities,
                     float4 *angular_velocities, float *dofs, const float4 *given,
                     const int *chosen, const float *given_dofs, int heddle_count, int dof_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < dof_count && given_dofs[i] != 0) dofs[i] = given_dofs[i];
    if (i >= heddle_count) return;
    float4 *rows[] = {positions, orientations, linear_velocities, angular_velocities};
    for (int row = 0; row < 4; row++) {
        if (chosen[4 * i + row]) rows[row][i] = chosen[4 * i + row] == 1 ? given[4 * i + row]
                                                                          : rows[row][i];
    }
}"""
STORE_POSITION = """
RWStructuredBuffer<float4> positions;
cbuffer Row { float4 position; uint slot; };
[numthreads(1, 1, 1)] void main() { positions[slot] = position; }"""


@pytest.fixture
def make(device, tmp_path):
    path = write_world(tmp_path, *PRIMS)
    return lambda **options: World(path, 3, device=device, **options)


def link(sim, name):
    return sim.tensor("rigid.positions").labels.index("/" + name)


def dof(sim, name):
    return sim.tensor("dof.positions").labels.index("/" + name)


def get(sim, name):
    return sim.tensor(name).numpy()


def rows_of(sim):
    """[env, link, row, 4]"""
    return np.stack([get(sim, "rigid." + name) for name in ROWS], axis=2)


def scramble(sim, seed):
    random = np.random.default_rng(seed)
    for name in ("dof.positions", "dof.velocities"):
        sim.tensor(name).write(random.uniform(-1, 1, sim.tensor(name).shape).astype(np.float32))
    for _ in range(3):
        sim.step()
    return sim


class Storer:
    def __init__(self, sim, stage=None):
        links, dofs = sim.tensor("rigid.masses").shape[1], sim.tensor("dof.positions").shape[1]
        self.sim = sim
        self.given = sim.buffer("given", (3, links, 4, 4))
        self.chosen = sim.buffer("chosen", (3, links, 4), "int32")
        self.dofs = sim.buffer("given_dofs", (3, dofs))
        bindings = {name: "rigid." + name for name in ROWS} | {"dofs": "dof.positions"}
        bindings |= {name: name for name in ("given", "chosen", "given_dofs")}
        self.task = sim.add_pass(
            source=STORE,
            bindings=bindings,
            constants={"dof_count": 3 * dofs},
            over="rigid.positions",
            stage=stage,
        )

    def set(self, rows, where, rest=0):
        chosen = np.full(self.chosen.shape, rest, np.int32)
        chosen[where] = 1
        self.given.write(rows.astype(np.float32))
        self.chosen.write(chosen)

    def run(self, rows, where, rest=0):
        self.set(rows, where, rest)
        self.task.run()


def assert_same_state(sim, other, envs=slice(None)):
    for name in ("dof.positions", "dof.velocities"):
        np.testing.assert_allclose(get(sim, name)[envs], get(other, name)[envs], atol=3e-5)
    np.testing.assert_allclose(rows_of(sim)[envs], rows_of(other)[envs], atol=3e-5)


def cartpole_rows(sim, x, angle, speed=0.0, spin=0.0):
    rows = rows_of(sim)
    turn = np.array([0, np.sin(angle / 2), 0, np.cos(angle / 2)])
    arm = rotation_matrix(turn) @ [0.03, -0.02, 0.3]
    cart, pole = rows[:, link(sim, "Cart")], rows[:, link(sim, "Pole")]
    cart[:, 0, :3], pole[:, 0, :3], pole[:, 1] = [x, 0, 1], np.add([x, 0, 1], arm), turn
    cart[:, 2:] = [[speed, 0, 0, 0], [0, 0, 0, 0]]
    pole[:, 2:] = [[*np.add([speed, 0, 0], np.cross([0, spin, 0], arm)), 0], [0, spin, 0, 0]]
    return rows, [link(sim, "Cart"), link(sim, "Pole")], [dof(sim, "Rail"), dof(sim, "Pivot")]


def test_a_masked_pass_resets_a_cartpole_and_leaves_the_rest(make):
    sim = scramble(make(), 1)
    storer = Storer(sim)
    others, before = physics_bits(sim, [0, 2]), get(sim, "dof.positions")
    rows, links, dofs = cartpole_rows(sim, 0.4, -0.3, 1.5, 2)
    storer.run(rows, np.s_[1, links], rest=2)
    np.testing.assert_allclose(get(sim, "dof.positions")[1, dofs], [0.4, -0.3], atol=1e-6)
    np.testing.assert_allclose(get(sim, "dof.velocities")[1, dofs], [1.5, 2], atol=1e-6)
    np.testing.assert_allclose(rows_of(sim)[1], rows[1], atol=1e-6)
    assert not differing(others, physics_bits(sim, [0, 2]))
    assert (np.delete(get(sim, "dof.positions") == before, dofs, axis=1)).all()


@pytest.mark.parametrize("stage", ["before_physics", "substep", "after_physics", "after_sensors"])
def test_a_pass_at_any_stage_poses_every_kind_of_joint(make, stage):
    sim, model = scramble(make(), 1), scramble(make(), 2)
    Storer(sim, stage).set(rows_of(model), np.s_[:])
    sim.step(0.005)
    if stage in ("before_physics", "substep"):
        model.step(0.005)
    assert_same_state(sim, model)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 0, 3, 1)])
def test_tensors_can_be_written_one_after_another_in_any_order(make, order):
    sim, model = scramble(make(), 1), scramble(make(), 2)
    for row in order:
        sim.tensor("rigid." + ROWS[row]).write(get(model, "rigid." + ROWS[row]))
    assert_same_state(sim, model)


def views_of(sim):
    library = np if sim.device == "cpu" else pytest.importorskip("torch")
    return [library.from_dlpack(sim.tensor("rigid." + name)) for name in ROWS], library


@pytest.mark.parametrize("call", ["step", "refresh", "reset", "restore", "write", "bind", "pass"])
def test_a_write_through_views_outlasts_any_call(make, call):
    sim, model = scramble(make(), 1), scramble(make(), 2)
    saved, first = sim.snapshot(), np.array([True, False, False])
    views, library = views_of(sim)
    sim.step()
    for view, name in zip(views, ROWS, strict=True):
        view[1:] = library.from_dlpack(model.tensor("rigid." + name))[1:]
    {
        "step": sim.step_sensors,
        "refresh": sim.refresh,
        "reset": lambda: sim.reset(first),
        "restore": lambda: sim.restore(saved, first),
        "write": lambda: change(sim, "rigid.masses", np.s_[0, 0], 3),
        "bind": lambda: sim.bind("/Base", "rigid_body_velocity").write(
            np.zeros((3, 6), np.float32), mask=first
        ),
        "pass": lambda: Storer(sim).task.run(),
    }[call]()
    assert_same_state(sim, model, np.s_[1:])


def test_views_and_passes_that_change_nothing_change_no_bit(make):
    plain, watched = make(), make()
    views_of(watched)
    Storer(watched, "substep").set(rows_of(watched), np.s_[:0], rest=2)
    for sim in (plain, watched):
        saved = scramble(sim, 1).snapshot()
        sim.step()
        sim.reset(np.array([True, False, False]))
        sim.step()
        sim.restore(saved, np.array([False, True, False]))
        sim.step()
    assert not differing(physics_bits(plain), physics_bits(watched))


def test_nothing_is_spent_until_the_rows_may_be_written(make):
    sim = make()
    sim.step()
    before = sim.memory_bytes
    scramble(sim, 1)
    rows_of(sim)
    np.from_dlpack(sim.tensor("dof.positions"), device="cpu")
    assert sim.memory_bytes == before
    assert sum(entry.launches for entry in sim.profile()) == 1
    views_of(sim)
    assert sum(entry.launches for entry in sim.profile()) == 3


def test_links_ride_on_a_written_root_and_dofs_beat_rows(make):
    sim, model = scramble(make(), 1), scramble(make(), 2)
    storer, before = Storer(sim), physics_bits(sim)
    storer.run(rows_of(model), np.s_[:, link(sim, "Base")], rest=2)
    assert not [name for name in differing(before, physics_bits(sim)) if name.startswith("dof")]

    rows, links, dofs = cartpole_rows(sim, 0.4, -0.3)
    change(sim, "given_dofs", np.s_[:, dofs[1]], 0.75)
    storer.run(rows, np.s_[:, links])
    np.testing.assert_allclose(get(sim, "dof.positions")[:, dofs], [[0.4, 0.75]] * 3, atol=1e-6)


def test_a_velocity_that_a_pass_stores_unchanged_holds_against_its_parent(make):
    sim = make()
    rows, base, arm = rows_of(sim), link(sim, "Base"), link(sim, "Arm")
    axis = rotation_matrix([0.36, 0, 0.48, 0.8])[:, 2]
    rows[:, base, 3, :3] = 2 * axis
    storer = Storer(sim)
    storer.run(rows, ([0, 1, 1], [base, base, arm], 3))
    np.testing.assert_allclose(
        get(sim, "dof.velocities")[:, dof(sim, "Elbow")], [0, -2, 0], atol=1e-5
    )
    assert not np.signbit(rows_of(sim)[:, :, 2:, 3]).any()


def test_a_nudge_keeps_whole_turns_and_a_reset_drops_them(make):
    sim = make()
    pivot = dof(sim, "Pivot")
    change(sim, "dof.positions", np.s_[:, pivot], 4 * np.pi + 0.5)
    change(sim, "dof.limits", np.s_[2, pivot], [4, 9])
    rows, (_, pole), _ = cartpole_rows(sim, 0, 0.25)
    rows[:, pole, 1] *= -3  # neither its length nor its sign matters
    where = np.zeros(rows.shape[:3], bool)
    where[:, pole, :2] = where[1, pole] = True
    Storer(sim).run(rows, where)
    expected = [4 * np.pi + 0.25, 0.25, 2 * np.pi + 0.25]
    np.testing.assert_allclose(get(sim, "dof.positions")[:, pivot], expected, atol=1e-5)


@pytest.mark.parametrize(("row", "value"), [(0, np.nan), (1, 0), (3, np.inf)])
def test_an_unsound_row_is_refused(make, row, value):
    sim = scramble(make(), 1)
    before = physics_bits(sim)
    change(sim, "rigid." + ROWS[row], np.s_[1, link(sim, "Pole")], value)
    with pytest.raises(heddle.Error, match=r"/Pole: a pose or velocity .* had no effect"):
        sim.sync()
    assert not differing(before, physics_bits(sim))


def test_poses_cure_an_environment_that_has_diverged(make):
    sim = make(strict=False)
    rows, links, dofs = cartpole_rows(sim, 0.4, -0.3)
    change(sim, "dof.positions", np.s_[1, dofs], np.nan)
    sim.step()
    assert get(sim, "physics.diverged").tolist() == [0, 1, 0]
    Storer(sim).run(rows, np.s_[:, links], rest=2)
    sim.step()
    sim.sync()
    for name in ("dof.positions", "dof.velocities"):
        assert (get(sim, name)[1, dofs] == get(sim, name)[0, dofs]).all()
    assert get(sim, "dof.velocities")[1, dofs[1]] < -0.1
    assert len(sim.diagnostics()) == 1


def store_position(sim, path, env, position):
    """From a shader."""
    with sim.add_pass(
        source=STORE_POSITION,
        language="hlsl",
        bindings={"positions": "rigid.positions"},
        constants={"position": position, "slot": sim.tensor("rigid.positions").slot(path, env)},
    ) as task:
        task.run()


def test_an_inverse_mass_becomes_the_mass(make):
    sim = make()
    cart = link(sim, "Cart")
    for inverse in (0.125, 1):  # once it has been set in this way, 1 is meant too
        store_position(sim, "/Cart", 1, [0.5, 0, 1, inverse])
        assert get(sim, "rigid.masses")[:, cart].tolist() == [2, 1 / inverse, 2]
    change(sim, "rigid.positions", np.s_[2, cart, 3], 0.25)
    change(sim, "rigid.positions", np.s_[0, cart], [0.1, 0, 1, 0.1])  # moved, so w is padding
    change(sim, "rigid.positions", np.s_[0, cart, 3], 0)
    sim.reset()
    sim.sync()
    assert get(sim, "rigid.masses")[:, cart].tolist() == [2, 1, 4]
    assert get(sim, "rigid.positions")[:, cart, 3].tolist() == [0.5, 1, 0.25]


@pytest.mark.parametrize(("inverse", "mass"), [(0, 2), (1, 2), (-2, 2), (np.nan, 2), (0.5, 3)])
def test_a_shaders_careless_or_stale_inverse_mass_is_refused(make, inverse, mass):
    sim = make(strict=False)
    cart = link(sim, "Cart")
    change(sim, "rigid.masses", np.s_[:, cart], mass)
    store_position(sim, "/Cart", 1, [0.5, 0, 1, inverse])
    sim.sync()
    assert (get(sim, "rigid.masses")[:, cart] == mass).all()
    np.testing.assert_allclose(get(sim, "dof.positions")[1, dof(sim, "Rail")], 0.5, atol=1e-6)
    (warning,) = sim.diagnostics()
    assert "/Cart: the inverse mass" in warning and "write rigid.masses" in warning


def test_outside_shaders_w_may_be_padding_or_a_copy(make):
    sim = make()
    storer, base, start = Storer(sim), link(sim, "Base"), rows_of(sim)
    rows = start.copy()
    rows[:, base, 0] = [[3, 0, 1, 0], [3, 0, 2, 0], start[0, link(sim, "Pole"), 0]]
    storer.run(rows, np.s_[:, base, 0])
    assert get(sim, "rigid.masses")[:, base].tolist() == [4, 4, 4]
    assert (get(sim, "rigid.positions")[:, base, :3] == rows[:, base, 0, :3]).all()

    sim.reset()
    change(sim, "rigid.masses", np.s_[:, base], 5)
    sim.tensor("rigid.positions").write(np.ascontiguousarray(start[:, :, 0]))
    storer.run(start, np.s_[:, :, 0])
    sim.sync()
    assert get(sim, "rigid.masses")[:, base].tolist() == [5, 5, 5]


def test_a_restored_environment_forgets_that_a_mass_was_set_through_w(make):
    sim = make(strict=False)
    cart = link(sim, "Cart")
    store_position(sim, "/Cart", 0, [0, 0, 1, 0.25])
    with sim.snapshot() as saved:
        store_position(sim, "/Cart", 1, [0, 0, 1, 0.25])
        sim.restore(saved)
    for env in (0, 1):
        store_position(sim, "/Cart", env, [0, 0, 1, 1])
    assert get(sim, "rigid.masses")[:, cart].tolist() == [1, 2, 2]


def test_a_pass_shifts_a_kinematic_body_by_its_target(make):
    sim = make()
    paddle, start = link(sim, "Paddle"), rows_of(sim)
    source = """
    __global__ void main(const float4 *positions, const float4 *orientations, float4 *targets,
                         float4 *turns, unsigned *flags, int heddle_count) {
        int i = threadIdx.x;
        if (i >= heddle_count) return;
        targets[i] = make_float4(positions[i].x + 0.125f, positions[i].y, positions[i].z, 0);
        turns[i] = orientations[i];
        flags[i] = i >= heddle_count / 3;
    }"""
    bindings = {name: "rigid." + name for name in ROWS[:2]}
    for name, key in {"targets": "positions", "turns": "orientations", "flags": "flags"}.items():
        bindings[name] = "rigid.kinematic_target_" + key
    sim.add_pass(source=source, bindings=bindings, over="rigid.positions", stage="before_physics")
    sim.run(0.1, 0.025)
    moved = rows_of(sim) - start
    np.testing.assert_allclose(moved[:, paddle, 0, 0], [0, 0.5, 0.5], atol=1e-5)
    np.testing.assert_allclose(moved[:, paddle, 1], 0, atol=1e-5)
    np.testing.assert_allclose(moved[:, paddle, 2, 0], [0, 5, 5], atol=1e-3)
    assert (moved[0, link(sim, "Base")] == moved[1, link(sim, "Base")]).all()  # it is dynamic


def test_a_shader_resets_a_spinning_pole_to_upright(make):
    sim = scramble(make(), 1)
    pivot = dof(sim, "Pivot")
    change(sim, "dof.positions", np.s_[:, pivot], 7)
    source = """
    RWStructuredBuffer<float4> positions, orientations, linear_velocities, angular_velocities;
    cbuffer Slots { uint cart; uint pole; };
    [numthreads(1, 1, 1)] void main() {
        positions[cart] = float4(0.25, 0, 1, positions[cart].w);
        positions[pole] = float4(0.28, -0.02, 1.3, 2);
        orientations[cart] = orientations[pole] = float4(0, 0, 0, 1);
        linear_velocities[cart] = linear_velocities[pole] = float4(0, 0, 0, 0);
        angular_velocities[cart] = angular_velocities[pole] = float4(0, 0, 0, 0);
    }"""
    slot = sim.tensor("rigid.positions").slot
    sim.add_pass(
        source=source,
        language="hlsl",
        bindings={name: "rigid." + name for name in ROWS},
        constants={"cart": slot("/Cart", 1), "pole": slot("/Pole", 1)},
        stage="after_physics",
    )
    sim.step()
    sim.sync()
    dofs = [dof(sim, "Rail"), pivot]
    np.testing.assert_allclose(get(sim, "dof.positions")[1, dofs], [0.25, 0], atol=1e-6)
    assert get(sim, "dof.velocities")[1, dofs].tolist() == [0, 0]
    assert (get(sim, "dof.positions")[[0, 2], pivot] > 6).all()
