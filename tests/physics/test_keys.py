"""The values of the rigid.* and collider.* keys, against usd-core and NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Gf, Usd, UsdGeom

import heddle
from support.bodies import change, rotation_matrix, run
from support.keys import BODIES, COLLIDERS, ENVS, NONE, keyed_scene, read
from support.scenes import write_scene


@pytest.fixture
def sim(device, tmp_path):
    with heddle.Runtime(keyed_scene(tmp_path), ENVS, device=device, strict=True) as opened:
        yield opened


def rows(sim, name, *prims):
    return [sim.tensor(name).slot(f"/World/{prim}") for prim in prims]


def test_every_key_has_its_access_count_and_stride(sim):
    strides = {
        "rigid.positions": 16,
        "rigid.orientations": 16,
        "rigid.linear_velocities": 16,
        "rigid.angular_velocities": 16,
        "rigid.kinematic_target_positions": 16,
        "rigid.kinematic_target_orientations": 16,
        "rigid.kinematic_target_flags": 4,
        "collider.materials": 16,
    }
    writable = set(strides)
    strides |= {
        "rigid.inverse_inertia_local": 16,
        "rigid.proxy_particle_contact_materials": 16,
        "rigid.body_types": 4,
        "rigid.body_collider_offsets": 4,
        "rigid.body_collider_counts": 4,
        "rigid.body_collider_ranges": 8,
        "rigid.body_collider_indices": 4,
        "collider.owner_body_indices": 4,
        "collider.broad_phase": 32,
        "collider.geometry": 48,
        "collider.shape_types": 4,
        "collider.enabled_flags": 4,
    }
    owned = sum(body is not None for body, _, _ in COLLIDERS.values())
    for name, stride in strides.items():
        key = sim.tensors()[name]
        each = len(COLLIDERS) if name.startswith("collider.") else len(BODIES)
        each = owned if name == "rigid.body_collider_indices" else each
        assert (key.writable, key.count, key.stride) == (name in writable, ENVS * each, stride)
        assert key.generation == 0 and key.numpy().nbytes == key.count * stride
    assert sim.tensor("collider.geometry").shape == (ENVS, len(COLLIDERS), 12)
    assert sim.tensor("collider.geometry").dtype == np.uint32


def test_bodies_have_their_types_and_inverse_masses(sim):
    order = rows(sim, "rigid.body_types", *BODIES)
    types = read(sim, "rigid.body_types")
    assert_array_equal(types[:, order], [list(BODIES.values())] * ENVS)
    assert_array_equal(read(sim, "rigid.positions")[..., 3] > 0, types == 2)
    assert_array_equal(read(sim, "rigid.inverse_inertia_local").any(axis=-1), types == 2)


def test_the_inverse_inertia_is_in_the_bodys_axes_and_follows_each_environment(sim):
    (row,) = rows(sim, "rigid.positions", "Tool")
    axes = rotation_matrix([0.2, -0.4, 0.4, 0.8])
    inertias = np.array([np.diag([0.2, 0.3, 0.4])] * ENVS)
    for _ in range(2):
        expected = [np.diag(np.linalg.inv(axes @ inertia @ axes.T)) for inertia in inertias]
        found = read(sim, "rigid.inverse_inertia_local")[:, row]
        assert_allclose(found, np.pad(expected, [(0, 0), (0, 1)]), rtol=1e-5)
        inertias[1] = [[3, 0.5, -0.2], [0.5, 4, 0.3], [-0.2, 0.3, 5]]
        inertias[2] = inertias[1] * 1e-16
        change(sim, "rigid.inertias", np.s_[:, row], inertias.reshape(ENVS, 9))


def test_owners_and_lists_of_colliders_hold_global_slots(sim):
    bodies, colliders = sim.tensor("rigid.positions"), sim.tensor("collider.owner_body_indices")
    owners = colliders.numpy().ravel()
    offsets, counts, indices = (
        read(sim, f"rigid.body_collider_{part}").ravel()
        for part in ("offsets", "counts", "indices")
    )
    ranges = read(sim, "rigid.body_collider_ranges").reshape(-1, 2)
    assert_array_equal(ranges, np.stack([offsets, counts], axis=1))
    assert counts.sum() == len(indices)
    for env in range(ENVS):
        lists = {body: [] for body in [*BODIES, None]}
        for prim, (body, _, _) in COLLIDERS.items():
            slot = colliders.slot(f"/World/{prim}", env)
            assert owners[slot] == (bodies.slot(f"/World/{body}", env) if body else NONE)
            lists[body].append(slot)
        for body in BODIES:
            offset, count = ranges[bodies.slot(f"/World/{body}", env)]
            assert indices[offset : offset + count].tolist() == lists[body]


def test_shapes_have_their_types_and_scaled_sizes(sim):
    order = rows(sim, "collider.geometry", *COLLIDERS)
    _, types, sizes = zip(*COLLIDERS.values(), strict=True)
    assert_array_equal(read(sim, "collider.shape_types")[:, order], [types] * ENVS)
    geometry = read(sim, "collider.geometry").view(np.float32)[:, order]
    assert_allclose(geometry[..., :4], [[(*size, 0) for size in sizes]] * ENVS, atol=1e-6)
    assert not geometry[..., 7].any()


def world_poses(sim):
    """Each collider's position and rotation matrix, composed as a shader would."""
    positions = read(sim, "rigid.positions").reshape(-1, 4)[:, :3]
    orientations = read(sim, "rigid.orientations").reshape(-1, 4)
    geometry = read(sim, "collider.geometry").view(np.float32).reshape(-1, 12)
    for shape, owner in zip(geometry, read(sim, "collider.owner_body_indices").flat, strict=True):
        turn = np.eye(3) if owner == NONE else rotation_matrix(orientations[owner])
        center = 0 if owner == NONE else positions[owner]
        yield center + turn @ shape[4:7], turn @ rotation_matrix(shape[8:])


def test_local_poses_compose_with_the_centre_of_mass_wherever_that_is(sim, tmp_path):
    stage = Usd.Stage.Open(str(tmp_path / "scene.usda"))
    centers = sim.bind("/World/Tool", "rigid_body_com_pose")
    moved = centers.read().numpy()
    moved[1:, :3] += [[0.3, -0.2, 0.1], [-0.1, 0, 0.4]]
    before = read(sim, "collider.geometry")
    centers.write(moved)
    assert (read(sim, "collider.geometry") != before).any(axis=(1, 2)).tolist() == [0, 1, 1]
    for slot, (position, rotation) in enumerate(world_poses(sim)):
        prim = stage.GetPrimAtPath(sim.tensor("collider.geometry").locate(slot)[0])
        matrix = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(0)
        middle = Gf.Vec3d(0)
        if prim.IsA(UsdGeom.Mesh):
            points = np.array(prim.GetAttribute("points").Get(), float)
            middle = Gf.Vec3d(*(points.min(axis=0) + points.max(axis=0)) / 2)
        assert_allclose(position, matrix.Transform(middle), atol=1e-5, err_msg=str(prim))
        axes = np.array(matrix.RemoveScaleShear().ExtractRotationMatrix())
        axis = prim.GetAttribute("axis").Get() or "Y"
        assert_allclose(rotation[:, 1], axes["XYZ".index(axis)], atol=1e-5, err_msg=str(prim))
        if axis == "Y":
            assert_allclose(rotation, axes.T, atol=1e-5, err_msg=str(prim))


def test_colliders_are_off_with_their_body_or_its_root(sim):
    assert read(sim, "collider.enabled_flags").min() == 1
    change(sim, "rigid.disable_simulation", (1, rows(sim, "rigid.positions", "Tool")), 1)
    change(sim, "rigid.disable_simulation", (2, rows(sim, "rigid.positions", "Base")), 1)
    expected = [[body != off for body, _, _ in COLLIDERS.values()] for off in ("", "Tool", "Arm")]
    order = rows(sim, "collider.enabled_flags", *COLLIDERS)
    assert_array_equal(read(sim, "collider.enabled_flags")[:, order], expected)
    assert_array_equal(read(sim, "collider.broad_phase")[:, order, 5], expected)


def test_broad_phase_records_agree_with_the_other_keys_and_the_collision_groups(sim):
    records = read(sim, "collider.broad_phase")
    assert_array_equal(records[..., 0], read(sim, "collider.owner_body_indices"))
    assert_array_equal(records[..., 1], read(sim, "collider.shape_types"))
    assert (records[..., 2] == np.arange(ENVS)[:, None]).all() and not records[..., 6:].any()
    floor, ball, paddle = rows(sim, "collider.broad_phase", "Floor", "Ball", "Paddle")
    assert_array_equal(records[:, floor, 3:5], [[1, NONE]] * ENVS)
    meets = records[2, :, None, 3] & records[2, None, :, 4] != 0
    assert np.argwhere(~meets).tolist() == sorted([[ball, paddle], [paddle, ball]])


def test_beyond_32_groups_masks_still_allow_every_pair_that_collides(device, tmp_path):
    count, world = 40, ""
    for index in range(count):
        others = ", ".join(f"</G{other}>" for other in range(count) if (other + index) % 7)
        world += f"""def Sphere "S{index}" (
            apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {{}}
        def PhysicsCollisionGroup "G{index}" {{
            rel collection:colliders:includes = </S{index}>
            rel physics:filteredGroups = [{others}]
        }}\n"""
    with heddle.Runtime(write_scene(tmp_path, "", world), device=device) as sim:
        layers, masks = read(sim, "collider.broad_phase")[0, :, 3:5].T
    meets = layers[:, None] & masks != 0
    assert meets[np.add.outer(range(count), range(count)) % 7 == 0].all()
    assert meets.mean() < 0.5


def test_a_bodys_material_is_that_of_its_first_collider(sim):
    (collider,) = rows(sim, "collider.materials", "Tool/Head")
    tool, base = rows(sim, "rigid.positions", "Tool", "Base")
    expected = np.array([[0.3, 0.2, 0, 0.6]] * ENVS, np.float32)
    assert_array_equal(read(sim, "collider.materials")[:, collider], expected)
    expected[1, 0] = 0.1
    change(sim, "collider.materials", np.s_[:, collider], expected)
    materials = read(sim, "rigid.proxy_particle_contact_materials")
    assert_array_equal(materials[:, tool], expected)
    assert not materials[:, base].any()


def test_keys_without_elements_are_absent(device, tmp_path):
    world = """def Xform "Body" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
        float physics:mass = 1
        float3 physics:diagonalInertia = (1, 1, 1)
    }"""
    with heddle.Runtime(write_scene(tmp_path, "", world), 2, device=device) as sim:
        run(sim, 1)
        assert not [name for name in sim.tensors() if name.startswith("collider.")]
        assert "rigid.body_collider_indices" not in sim.tensors()
        assert not read(sim, "rigid.body_collider_ranges").any()
        assert not read(sim, "rigid.proxy_particle_contact_materials").any()


def test_slots_map_to_prims_and_back(sim):
    key = sim.tensor("rigid.body_types")
    row, each = key.labels.index("/World/Arm"), len(BODIES)
    assert key.slot("/World/Arm") == row and key.slot("/World/Arm", np.uint8(2)) == 2 * each + row
    assert key.slot("/World/Arm", [[2], [0]]).tolist() == [[2 * each + row], [row]]
    assert key.slot("/World/Arm", []).shape == (0,)
    assert key.locate(2 * each + row) == ("/World/Arm", 2)
    mistakes = {
        "has no row for /World/Floor; use one of its labels": lambda: key.slot("/World/Floor"),
        "env is 3; use 0 to 2": lambda: key.slot("/World/Arm", 3),
        "env is -1; use 0 to 2": lambda: key.slot("/World/Arm", [0, -1]),
        f"no slot {key.count}; use 0 to {key.count - 1}": lambda: key.locate(key.count),
        "no slot -1": lambda: key.locate(-1),
        "rows of physics.gravity are not prims": lambda: sim.tensor("physics.gravity").locate(0),
        "rigid.body_types cannot be written: it only shows": lambda: key.write(key.numpy()),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(heddle.Error, match=message):
            mistake()
    with pytest.raises(TypeError, match="give an integer"):
        key.slot("/World/Arm", 0.5)


PLACE_COLLIDERS = """
#include "physics/rigid/physics_rigid_types.hlsli"
#include "physics/rigid/physics_rigid_broad_phase_types.hlsli"
StructuredBuffer<float4> positions, orientations;
StructuredBuffer<GpuColliderGeometryData> geometry;
StructuredBuffer<GpuColliderBroadPhaseData> records;
StructuredBuffer<uint2> ranges;
StructuredBuffer<uint> indices;
RWStructuredBuffer<float4> placed;

[numthreads(1, 1, 1)] void main(uint3 body : SV_DispatchThreadID) {
    for (uint next = 0; next < ranges[body.x].y; next++) {
        uint collider = indices[ranges[body.x].x + next];
        uint owner = records[collider].ownerBody;
        float3 arm = QuaternionRotate(orientations[owner], geometry[collider].localPosition.xyz);
        placed[collider] = float4(positions[owner].xyz + arm, records[collider].environmentIndex);
    }
}
"""


def test_a_shader_follows_the_keys_from_bodies_to_their_colliders(sim):
    placed = sim.buffer("placed", shape=(len(COLLIDERS), 4), per_env=True)
    bindings = {
        "positions": "rigid.positions",
        "orientations": "rigid.orientations",
        "geometry": "collider.geometry",
        "records": "collider.broad_phase",
        "ranges": "rigid.body_collider_ranges",
        "indices": "rigid.body_collider_indices",
        "placed": "placed",
    }
    sim.add_pass(
        source=PLACE_COLLIDERS,
        language="hlsl",
        bindings=bindings,
        over="rigid.body_types",
        stage="after_physics",
    )
    (tool,) = rows(sim, "rigid.positions", "Tool")
    change(sim, "rigid.angular_velocities", np.s_[:, tool, 0], [1, 2, 3])
    run(sim, 3)
    owned = read(sim, "collider.owner_body_indices").ravel() != NONE
    expected = [[*at, slot // len(COLLIDERS)] for slot, (at, _) in enumerate(world_poses(sim))]
    assert_allclose(placed.numpy().reshape(-1, 4), expected * owned[:, None], atol=1e-5)
