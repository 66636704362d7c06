"""Contact bindings, against the statics of things at rest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support.bound_scenes import FLOOR, ball, body, cube, write_world

WEIGHT = 9.81
STACK = ["/World/low", "/World/high"]


def settle(sim):
    for _ in range(30):
        sim.step()


@pytest.fixture
def sim(tmp_path, device):
    """A box of 2 kg on one of 3 kg, and a bar on two balls, with its centre nearer to one."""
    path = write_world(
        tmp_path,
        body("high", (0, 0, 0.5), cube("shape"), mass=2),
        FLOOR,
        body("low", (0, 0, 0.2), cube("shape", 0.4), mass=3),
        body("bar", (2, 0, 0.1), ball("near"), ball("far", (0.4, 0, 0)), center=(0.1, 0, 0)),
    )
    with heddle.Runtime(path, 2, device=device) as runtime:
        yield runtime


def test_normal_forces_carry_the_weights_of_each_environment(sim):
    contacts = sim.bind_contacts([*STACK, "/World/Floor"], ["/World/Floor", *STACK])
    assert contacts.paths == (*STACK, "/World/Floor") * 2
    assert contacts.filter_paths == (("/World/Floor", *STACK),) * 6
    assert not contacts.read_net_forces().numpy().any()
    sim.bind("/World/high", "rigid_body_mass").write(np.float32([2, 4]))
    settle(sim)
    net = [[3, top, -3 - top] for top in (2, 4)]
    matrix = [[[3 + top, 0, -top], [0, top, 0], [0, -3 - top, 0]] for top in (2, 4)]
    up = np.array([0, 0, WEIGHT])
    bar = np.tile([0, 0, -2], 2)[:, None]
    assert_allclose(contacts.read_net_forces(), (np.reshape(net, (6, 1)) + bar) * up, atol=0.2)
    out = np.empty((6, 3, 3), np.float32)
    assert_allclose(contacts.read_force_matrix(out), np.reshape(matrix, (6, 3, 1)) * up, atol=0.2)
    sim.reset(np.array([True, False]))
    assert contacts.read_net_forces().numpy().any(1).tolist() == [False] * 3 + [True] * 3


def test_colliders_can_be_sensors_and_their_contacts_are_listed(sim):
    assert sim.bind_contacts("/World/bar/**").paths == ("/World/bar",) * 2
    contacts = sim.bind_contacts("/World/bar/*", ["/World/low", "/World/Floor"], capacity=6)
    settle(sim)
    data = [part.numpy() for part in contacts.read_contact_data()]
    forces, points, normals, separations, counts, starts = data
    assert counts.dtype == starts.dtype == np.int32
    assert counts.tolist() == [[0, 1]] * 4
    assert starts.tolist() == [[row, row] for row in range(4)]
    assert_allclose(forces[:4, 0], np.tile([1.5, 0.5], 2) * WEIGHT, rtol=1e-2)
    assert_allclose(points[:4], [[2, 0, 0], [2.4, 0, 0]] * 2, atol=2e-3)
    assert_allclose(normals[:4], [[0, 0, 1]] * 4, atol=1e-6)
    assert_allclose(separations, 0, atol=2e-3)
    assert not any(part[4:].any() for part in data[:4])
    outputs = contacts.read_contact_data([np.ones_like(part) for part in data])
    for filled, own in zip(outputs, data, strict=True):
        assert_array_equal(filled, own)


def test_friction_is_listed_apart_from_normal_forces(sim):
    contacts = sim.bind_contacts(STACK, ["/World/low|Floor"], capacity=32)
    gravity = sim.tensor("physics.gravity")
    gravity.write(np.broadcast_to(np.float32([1, -0.5, -10]), gravity.shape))
    settle(sim)
    assert contacts.filter_paths == (("/World/Floor",), ("/World/low",)) * 2
    forces, points, counts, starts = (part.numpy() for part in contacts.read_friction_data())
    assert_array_equal(points, contacts.read_contact_data().points)
    for count, start, mass in zip(counts[:, 0], starts[:, 0], [5, 2] * 2, strict=True):
        assert_allclose(forces[start : start + count].sum(0), [-mass, mass / 2, 0], atol=0.05)
    assert_allclose(contacts.read_net_forces(), [[0, 0, 30], [0, 0, 20]] * 2, atol=0.2)


def test_overflow_keeps_true_counts_and_names_the_capacity(sim):
    small, large = (sim.bind_contacts("/World/low", "/World/Floor", size) for size in (5, 8))
    settle(sim)
    cut, whole = small.read_contact_data(), large.read_contact_data()
    sim.sync()
    assert cut.counts.numpy().tolist() == [[4], [4]]
    assert_array_equal(cut.points, whole.points.numpy()[:5])
    [warning] = [line for line in sim.diagnostics() if "contact_data" in line]
    assert "capacity of at least 8" in warning


def test_refusals(sim):
    for call, message in [
        (lambda: sim.bind_contacts(STACK, "/World/*"), "matches 4 prims.*2 sensors"),
        (lambda: sim.bind_contacts(STACK, "/World/floor"), "filter.*nearest are: /World/Floor"),
        (lambda: sim.bind_contacts(STACK, capacity=4), "give some filters"),
        (lambda: sim.bind_contacts(STACK, "/World/Floor", -1), "capacity is -1"),
        (sim.bind_contacts(STACK).read_force_matrix, "filters"),
        (sim.bind_contacts(STACK, "/World/Floor").read_contact_data, "capacity"),
    ]:
        with pytest.raises(heddle.Error, match=message):
            call()


def test_a_large_world_is_sorted_and_listed_in_several_passes(tmp_path, device):
    """Piles of two balls, whose lower balls are authored in a shuffled order."""
    piles = 1100
    order = np.random.default_rng(0).permutation(piles)
    lows = [body(f"low{n}", (n % 40, n // 40, 0.1), ball("shape"), mass=1) for n in order]
    tops = [
        body(f"top{n}", (n % 40, n // 40, 0.3), ball("shape"), mass=1 + n / piles)
        for n in range(piles)
    ]
    with heddle.Runtime(write_world(tmp_path, FLOOR, *lows, *tops), 2, device=device) as sim:
        sensors = [f"/World/low{n}" for n in range(piles)]
        contacts = sim.bind_contacts(sensors, ["/World/top*", "/World/Floor"], 4 * piles)
        for _ in range(10):
            sim.step()
        masses = np.tile(1 + np.arange(piles) / piles, 2)
        expected = np.stack([-masses, 1 + masses], 1) * WEIGHT
        matrix = contacts.read_force_matrix().numpy()[..., 2]
        assert_allclose(matrix, expected, rtol=1e-2)
        data = contacts.read_contact_data()
        assert_array_equal(data.starts.numpy().ravel(), np.arange(4 * piles))
        assert_allclose(data.forces.numpy().ravel(), abs(matrix).ravel(), rtol=1e-4)
        spots = np.tile(np.repeat(np.arange(piles), 2), 2)
        assert_allclose(data.points.numpy()[:, :2].T, [spots % 40, spots // 40], atol=1e-3)
