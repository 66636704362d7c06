"""The types that copy state and parameters, and how writes choose rows."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support import bound_scenes as scenes
from support.bound_scenes import CENTER, GRAVITY, TILT, assert_same_poses, rotate

ENVS = 3
BOXES, ARMS = "/World/box*", "/World/Arm*"
DT = 1 / 256
DEGREE = np.pi / 180


@pytest.fixture
def sim(tmp_path, device):
    with heddle.Runtime(scenes.zoo(tmp_path), ENVS, device=device) as runtime:
        yield runtime


def bind(sim, kind):
    return sim.bind(BOXES if kind.startswith("rigid") else ARMS, kind)


def read(sim, kind):
    return bind(sim, kind).read().numpy()


def everything(sim):
    return {name: tensor.numpy().tobytes() for name, tensor in sim.tensors().items()}


def fractions(rng, shape):
    return rng.uniform(0.1, 0.9, shape)


def poses(rng, shape):
    values = rng.normal(size=shape)
    values[..., 3:] /= np.linalg.norm(values[..., 3:], axis=-1, keepdims=True)
    return values


def inertias(rng, shape):
    root = rng.normal(size=(*shape[:-1], 3, 3))
    return (root @ root.swapaxes(-1, -2) + np.eye(3)).reshape(shape)


def ranges(rng, shape):
    return np.sort(rng.normal(size=shape))


def flags(rng, shape):
    return rng.random(shape) < 0.5


def mass_types(prefix, *links):
    return {
        f"{prefix}mass": (links, fractions),
        f"{prefix}inertia": ((*links, 9), inertias),
        f"{prefix}com_pose": ((*links, 7), poses),
        f"{prefix}disable_gravity": (links, flags),
    }


def shape_types(prefix, shapes):
    return {
        f"{prefix}shape_friction_and_restitution": ((shapes, 3), fractions),
        f"{prefix}contact_offset": ((shapes,), fractions),
        f"{prefix}rest_offset": ((shapes,), fractions),
    }


DOF_TYPES = ["position", "velocity", "position_target", "velocity_target", "actuation_force"]
DOF_TYPES += ["stiffness", "damping", "max_velocity", "max_force", "armature"]
SPRING_TYPES = ["stiffness", "damping", "limit_stiffness", "offset"]
# Each row's shape, and a maker of valid values.
WRITABLE = {
    "rigid_body_pose": ((7,), poses),
    "rigid_body_velocity": ((6,), fractions),
    "rigid_body_disable_simulation": ((), flags),
    **mass_types("rigid_body_"),
    **shape_types("rigid_body_", 2),
    "articulation_root_pose": ((7,), poses),
    **mass_types("articulation_body_", 3),
    **shape_types("articulation_", 3),
    **{f"articulation_dof_{name}": ((2,), fractions) for name in DOF_TYPES},
    "articulation_dof_limit": ((2, 2), ranges),
    "articulation_dof_friction_properties": ((2, 3), fractions),
    "articulation_dof_drive_model": ((2, 3), fractions),
    **{f"articulation_fixed_tendon_{name}": ((1,), fractions) for name in SPRING_TYPES},
    "articulation_fixed_tendon_rest_length": ((1,), fractions),
    "articulation_fixed_tendon_limit": ((1, 2), ranges),
    **{f"articulation_spatial_tendon_{name}": ((1,), fractions) for name in SPRING_TYPES},
}


def without_padding(kind, values):
    values = values.copy()
    if "tendon" in kind:
        values[1::2] = 0
    elif kind in shape_types("rigid_body_", 2):
        values[1::3, 1:] = values[2::3] = 0
    return values


@pytest.mark.parametrize("kind", WRITABLE)
def test_chosen_rows_are_written_and_others_keep_their_bits(sim, kind):
    shape, make = WRITABLE[kind]
    binding = bind(sim, kind)
    assert binding.shape == (ENVS * (3 if kind.startswith("rigid") else 2), *shape)
    assert binding.dtype == (np.uint8 if make is flags else np.float32)
    assert binding.readable
    assert binding.writable
    sim.step()
    rng = np.random.default_rng(1)
    rows = np.arange(binding.count)
    for chosen, selector in [
        ([4, 1], {"indices": np.array([4, 1, 4, 4], np.int32)}),
        ([0], {"indices": np.array([0], np.int64)}),
        ([], {"indices": []}),
        ([2, 5], {"mask": np.isin(rows, [2, 5])}),
        ([3], {"mask": (rows == 3).astype(np.uint8) * 9}),
        (rows, {}),
    ]:
        before = binding.read().numpy()
        values = make(rng, binding.shape).astype(binding.dtype)
        binding.write(values, **selector)
        after = binding.read(np.empty(binding.shape, binding.dtype))
        kept = ~np.isin(rows, chosen)
        assert after[kept].tobytes() == before[kept].tobytes()
        assert_allclose(after[~kept], without_padding(kind, values)[~kept], atol=2e-6)


def test_no_two_parameters_share_memory(sim):
    rng = np.random.default_rng(2)
    kinds = [kind for kind in WRITABLE if not kind.endswith(("pose", "body_velocity"))]
    written = {}
    for kind in kinds:
        binding = bind(sim, kind)
        written[kind] = WRITABLE[kind][1](rng, binding.shape).astype(binding.dtype)
        binding.write(written[kind])
    for kind in kinds:
        assert_array_equal(read(sim, kind), without_padding(kind, written[kind]), kind)


AUTHORED = {
    "rigid_body_pose": [5, 1, 3, *TILT],
    "rigid_body_mass": 1,
    "rigid_body_com_pose": [*CENTER, 0, 0, 0, 1],
    "rigid_body_inertia": np.diag([0.02, 0.03, 0.04]).ravel(),
    "articulation_root_pose": [0, 0, 2, 0, 0, 0, 1],
    "articulation_link_pose": [[x, 0, 2, 0, 0, 0, 1] for x in (0, 0.5, 1)],
    "articulation_body_mass": [2, 3, 1],
    "articulation_dof_stiffness": [2 / DEGREE, 0],
    "articulation_dof_damping": [0.5 / DEGREE, 0],
    "articulation_dof_max_force": [70, np.inf],
    "articulation_dof_position_target": [30 * DEGREE, 0],
    "articulation_dof_velocity_target": [10 * DEGREE, 0],
    "articulation_dof_limit": [[-90 * DEGREE, 45 * DEGREE], [-np.inf, np.inf]],
    "articulation_dof_drive_type": [2, 0],
    "articulation_fixed_tendon_stiffness": [3],
    "articulation_fixed_tendon_damping": [4],
    "articulation_fixed_tendon_limit_stiffness": [5],
    "articulation_fixed_tendon_offset": [0.25],
    "articulation_fixed_tendon_rest_length": [0.5],
    "articulation_fixed_tendon_limit": [[-6, 7]],
    "articulation_spatial_tendon_stiffness": [13],
    "articulation_spatial_tendon_damping": [14],
    "articulation_spatial_tendon_limit_stiffness": [15],
    "articulation_spatial_tendon_offset": [0.125],
}


def test_the_first_read_gives_what_was_authored(sim):
    for kind, first_row in AUTHORED.items():
        assert_allclose(read(sim, kind)[0], first_row, rtol=1e-5, atol=1e-6, err_msg=kind)


def test_an_articulation_names_its_columns(sim):
    binding = sim.bind(ARMS, "ARTICULATION_DOF_POSITION")
    assert binding.type == "articulation_dof_position"
    assert binding.paths == ("/World/ArmA", "/World/ArmB") * ENVS
    assert binding.body_names == ("base", "upper", "hand")
    assert binding.joint_names == binding.dof_names == ("shoulder", "reach")
    assert (binding.body_count, binding.joint_count, binding.dof_count) == (3, 2, 2)
    assert (binding.fixed_tendon_count, binding.spatial_tendon_count) == (1, 1)
    assert binding.is_fixed_base


def test_materials_land_on_their_colliders(sim):
    binding = sim.bind(["/World/box10", "/World/box2"], "rigid_body_shape_friction_and_restitution")
    values = fractions(np.random.default_rng(3), binding.shape).astype(np.float32)
    binding.write(values)
    stored = sim.tensor("collider.materials").numpy()  # the floor's comes first
    expected = values.reshape(ENVS, 4, 3)[:, [2, 3, 0]]
    assert_array_equal(stored[:, 1:4][..., [3, 0, 1]], expected)


@pytest.mark.parametrize("prefix", ["rigid_body_", "articulation_body_"])
def test_inverses_follow_writes(sim, prefix):
    rng = np.random.default_rng(4)
    mass, inertia = bind(sim, f"{prefix}mass"), bind(sim, f"{prefix}inertia")
    masses = fractions(rng, mass.shape).astype(np.float32)
    # The determinants of the tiny ones are beyond a float.
    matrices = (inertias(rng, inertia.shape) * masses[..., None] ** 20).astype(np.float32)
    mass.write(masses)
    inertia.write(matrices)
    assert_allclose(read(sim, f"{prefix}inv_mass"), 1 / masses, rtol=1e-6)
    product = read(sim, f"{prefix}inv_inertia").reshape(-1, 3, 3) @ matrices.reshape(-1, 3, 3)
    assert_allclose(product, np.broadcast_to(np.eye(3), product.shape), atol=1e-5)


def test_a_pose_is_the_prims_and_the_engine_holds_the_centre(sim):
    binding = bind(sim, "rigid_body_pose")
    values = poses(np.random.default_rng(5), binding.shape).astype(np.float32)
    binding.write(values * np.float32([1, 1, 1, 3, 3, 3, 3]))
    assert_allclose(binding.read(), values, atol=1e-6)
    tensor = sim.tensor("rigid.positions")
    columns = [tensor.labels.index(path) for path in binding.paths[:3]]
    centres = tensor.numpy()[:, columns, :3].reshape(-1, 3)
    assert_allclose(centres, values[:, :3] + rotate(values[:, 3:], CENTER), atol=1e-6)


def test_moving_the_centre_of_mass_leaves_prims_in_place(sim):
    for frames, kind in [
        ("rigid_body_com_pose", "rigid_body_pose"),
        ("articulation_body_com_pose", "articulation_link_pose"),
    ]:
        before, binding = read(sim, kind), bind(sim, frames)
        values = poses(np.random.default_rng(6), binding.shape).astype(np.float32)
        binding.write(values, indices=np.repeat(np.arange(binding.count), 200))
        assert_same_poses(read(sim, kind), before)


def test_a_wrench_acts_for_one_step_about_its_point(sim):
    wrench = bind(sim, "rigid_body_wrench")
    values = np.random.default_rng(7).normal(size=wrench.shape).astype(np.float32)
    centres = read(sim, "rigid_body_pose")[:, :3] + rotate(TILT, CENTER)
    values[:, 6:] += centres
    wrench.write(values)
    sim.step(DT / 16, substeps=1)
    masses = np.tile([1, 2, 3], ENVS)[:, None]
    torques = values[:, 3:6] + np.cross(values[:, 6:] - centres, values[:, :3])
    axes = scenes.matrices(TILT)
    expected = np.hstack(
        [values[:, :3] / masses + GRAVITY, (torques @ axes / [0.02, 0.03, 0.04]) @ axes.T / masses]
    )
    assert_allclose(read(sim, "rigid_body_acceleration"), expected, rtol=2e-3, atol=2e-3)
    assert_allclose(read(sim, "rigid_body_velocity") * 16 / DT, expected, rtol=2e-3, atol=2e-3)
    sim.step(DT, substeps=1)
    assert_allclose(read(sim, "rigid_body_acceleration")[:, :3] - GRAVITY, 0, atol=1e-3)


def test_a_force_does_not_turn_a_body_and_gravity_can_be_off(sim):
    weightless = (np.arange(ENVS * 3) % 2).astype(bool)
    bind(sim, "rigid_body_disable_gravity").write(weightless)
    bind(sim, "rigid_body_mass").write(np.full(ENVS * 3, 4, np.float32))
    bind(sim, "rigid_body_force").write(np.tile(np.float32([8, 0, -4]), (ENVS * 3, 1)))
    sim.step(DT)
    linear = np.outer(~weightless, GRAVITY) + np.array([2, 0, -1])
    assert_allclose(
        read(sim, "rigid_body_velocity") / DT, np.hstack([linear, 0 * linear]), atol=1e-4
    )


def test_a_link_wrench_moves_its_dof(sim):
    wrench = sim.bind("/World/ArmB", "articulation_link_wrench")
    values = np.zeros(wrench.shape, np.float32)
    values[:, 2] = [[force, 0, 0, 0, 0, 0, 1, 3, 2] for force in range(ENVS)]
    wrench.write(values)
    sim.step(DT, substeps=1)
    along = sim.bind("/World/ArmB", "articulation_link_acceleration").read().numpy()[:, 2, 0]
    assert_allclose(along, range(ENVS), atol=1e-3)


def test_written_dofs_place_the_links_at_once(sim):
    angle, reach = np.linspace(-1, 0.5, 2 * ENVS), np.linspace(0.1, 0.4, 2 * ENVS)
    bind(sim, "articulation_dof_position").write(np.float32([angle, reach]).T.copy())
    bind(sim, "articulation_dof_velocity").write(np.tile(np.float32([2, 3]), (2 * ENVS, 1)))
    along = np.stack([np.cos(angle), 0 * angle, -np.sin(angle)], -1)
    arm = (0.75 + reach)[:, None] * along
    hands = read(sim, "articulation_link_pose")[:, 2]
    assert_allclose(hands[:, :3], np.tile([[0.25, 0, 2], [0.25, 3, 2]], (ENVS, 1)) + arm, atol=1e-5)
    velocities = read(sim, "articulation_link_velocity")[:, 2]
    assert_allclose(velocities[:, :3], np.cross([0, 2, 0], arm) + 3 * along, atol=1e-5)
    assert_allclose(velocities[:, 3:] - [0, 2, 0], 0, atol=1e-5)


def test_the_poses_and_velocities_of_links_can_be_written(sim):
    links = [f"/World/Arm{arm}/{link}" for arm in "AB" for link in ("hand", "upper")]
    rng = np.random.default_rng(8)
    for dofs, bodies in [("position", "pose"), ("velocity", "velocity")]:
        joints = bind(sim, f"articulation_dof_{dofs}")
        binding = sim.bind(links, f"rigid_body_{bodies}")
        wanted = rng.uniform(-0.7, 0.7, joints.shape).astype(np.float32)
        joints.write(wanted)
        values = binding.read().numpy()
        joints.write(0 * wanted)
        values[:, 1] += 0.3  # which neither joint allows
        binding.write(values, mask=np.arange(binding.count) >= 4)
        wanted[:2] = 0
        assert_allclose(joints.read(), wanted, atol=1e-5)
        assert_allclose(binding.read().numpy()[4:, 1], values[4:, 1] - 0.3, atol=1e-5)


def test_a_fixed_base_can_be_moved_but_not_set_going(sim):
    before = read(sim, "articulation_link_pose")
    values = np.tile(np.float32([1, 2, 5, *TILT]), (2 * ENVS, 1))
    values[1::2, 0] = -3
    bind(sim, "articulation_root_pose").write(values)
    bind(sim, "articulation_root_velocity").write(np.ones((2 * ENVS, 6), np.float32))
    expected = values[:, None, :3] + rotate(TILT, before[..., :3] - before[:, :1, :3])
    assert_allclose(read(sim, "articulation_link_pose")[..., :3], expected, atol=1e-5)
    sim.step()
    assert_same_poses(read(sim, "articulation_root_pose"), values)
    assert not read(sim, "articulation_root_velocity").any()


def test_gains_drive_a_joint_that_has_no_authored_drive(sim):
    for name, value in [("stiffness", 1e5), ("damping", 1e3), ("position_target", 0.2)]:
        binding = bind(sim, f"articulation_dof_{name}")
        binding.write(np.full(binding.shape, value, np.float32), indices=[3])
    assert read(sim, "articulation_dof_drive_type").tolist() == [[2, row == 3] for row in range(6)]
    for _ in range(30):
        sim.step()
    assert read(sim, "articulation_dof_position")[3, 1] == pytest.approx(0.2, abs=1e-3)


def test_a_read_overwrites_only_its_own_tensor(sim):
    binding, names = bind(sim, "rigid_body_mass"), list(sim.tensors())
    own = binding.read()
    assert own.numpy().tolist() == [1, 2, 3] * ENVS
    address = own.address
    binding.write(np.full(binding.shape, 7, np.float32))
    out = np.empty(binding.shape, np.float32)
    assert binding.read(out) is out
    assert own.numpy().tolist() == [1, 2, 3] * ENVS
    assert binding.read().address == address
    assert list(sim.tensors()) == names
    del binding
    gc.collect()
    assert own.numpy().tolist() == out.tolist() == [7] * 3 * ENVS


def test_dropped_bindings_return_their_memory(sim):
    read(sim, "articulation_jacobian")
    held = sim.memory_bytes
    for _ in range(5):
        read(sim, "articulation_jacobian")
    assert sim.memory_bytes == held


def test_a_binding_of_a_closed_runtime_says_so(sim):
    binding = bind(sim, "rigid_body_pose")
    sim.close()
    with pytest.raises(heddle.Error, match="closed"):
        binding.read()


GOOD = np.tile(np.float32([0, 0, 9, 0, 0, 0, 1]), (9, 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"values": GOOD[:2]}, r"values: it takes float32 \[9, 7\].*\[2, 7\]"),
        ({"values": GOOD.astype(np.float64)}, "the data is float64"),
        ({"values": np.asfortranarray(GOOD)}, "strides"),
        ({"values": GOOD * 0}, "row [0-8].*quaternion"),
        ({"values": GOOD, "indices": [0, 9]}, "index 9.*from 0 to 8"),
        ({"values": GOOD, "indices": [-1, 2]}, "index -1"),
        ({"values": GOOD, "indices": [2**32]}, "index 2147483647 or beyond"),
        ({"values": GOOD, "indices": [0.0]}, "indices: it takes int64"),
        ({"values": GOOD, "indices": [[0]]}, "indices: their shape has 2 axes"),
        ({"values": GOOD, "mask": np.ones(4, bool)}, r"mask: it takes bool \[9\]"),
        ({"values": GOOD, "mask": np.ones(9, np.int32)}, "mask.*int32"),
        ({"values": GOOD[:2], "indices": [4, 7]}, "a row for each index; give all 9 rows"),
        ({"values": GOOD, "mask": np.ones(3, bool)}, "each of the 9 rows; repeat each entry 3"),
        ({"values": GOOD, "mask": np.ones(9, bool), "indices": [0]}, "indices or a mask"),
    ],
)
def test_a_wrong_write_is_refused_and_changes_nothing(sim, arguments, message):
    binding, before = bind(sim, "rigid_body_pose"), everything(sim)
    with pytest.raises(heddle.Error, match=rf"rigid_body_pose of /World/box\*: .*{message}"):
        binding.write(**arguments)
    assert everything(sim) == before
    binding.write(GOOD, indices=[8])
    assert_same_poses(binding.read().numpy()[8], GOOD[8])


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        ("rigid_body_mass", 0),
        ("rigid_body_mass", np.inf),
        ("articulation_body_mass", [1, np.nan, 1]),
        ("rigid_body_inertia", [1, 2, 0, 2, 1, 0, 0, 0, 1]),
        ("rigid_body_inertia", [1, 0.5, 0, 0, 1, 0, 0, 0, 1]),
        ("rigid_body_inertia", [-1, 0, 0, 0, -1, 0, 0, 0, -1]),
        ("rigid_body_com_pose", [np.nan, 0, 0, 0, 0, 0, 1]),
        ("rigid_body_com_pose", 0),
        ("rigid_body_shape_friction_and_restitution", [0.5, 0.5, 1.5]),
        ("rigid_body_rest_offset", np.inf),
        ("articulation_dof_damping", -1),
        ("articulation_dof_max_force", np.nan),
        ("articulation_dof_limit", [1, -1]),
    ],
)
def test_an_unphysical_parameter_is_refused_if_its_row_is_chosen(sim, kind, bad):
    binding, before = bind(sim, kind), everything(sim)
    values = WRITABLE[kind][1](np.random.default_rng(9), binding.shape).astype(np.float32)
    values[4] = bad
    with pytest.raises(heddle.Error, match=f"{kind}.*row 4"):
        binding.write(values)
    assert everything(sim) == before
    binding.write(values, indices=[0])
    assert everything(sim) != before


def test_nan_state_may_be_written_and_diverges_alone(sim):
    binding = bind(sim, "rigid_body_velocity")
    binding.write(np.full(binding.shape, np.nan, np.float32), indices=[4])
    sim.step()
    assert sim.tensor("physics.diverged").numpy().ravel().tolist() == [0, 1, 0]


def test_wrong_access_and_outputs_are_refused(sim):
    force, links = bind(sim, "rigid_body_force"), bind(sim, "articulation_link_pose")
    assert (force.readable, links.writable) == (False, False)
    frozen = np.zeros(links.shape, np.float32)
    frozen.flags.writeable = False
    for call, message in [
        (force.read, "rigid_body_force.*only be written"),
        (lambda: links.write(links.read()), "articulation_link_pose.*only be read"),
        (lambda: links.read(np.zeros((6, 21), "f")), r"output: it takes float32 \[6, 3, 7\]"),
        (lambda: links.read(np.zeros((6, 3, 14), "f")[..., ::2]), "strides"),
        (lambda: links.read(frozen), "read-only"),
        (lambda: sim.bind(BOXES, "rigid_body_poses"), "nearest are: rigid_body_pose,"),
        (lambda: sim.bind([3], "rigid_body_pose"), "as strings"),
        (lambda: bind(sim, "articulation_centroidal_momentum"), "ArmA has a fixed base"),
    ]:
        with pytest.raises(heddle.Error, match=message):
            call()
