"""joint.hinge, joint.slider and their states, against the bodies' poses and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support.joint_keys import (
    LOOP,
    NONE,
    ORIENTATION,
    POSITION,
    VELOCITY,
    WORLD,
    anchors_of,
    drive,
    edit,
    editing,
    frame_of,
    generic,
    records,
    store,
    tilted,
)
from support.worlds import GRAVITY, body, bystanders, joint

HINGE, SLIDER = "joint.hinge", "joint.slider"
ENVS = 3
SPREAD = np.array([[0.4], [-0.7], [1.1]])
TREE, LOOPED = slice(0, 4), 4
PARTS = ("positions", "orientations", "linear_velocities", "angular_velocities")


def rig(kind, axis):
    """From the world; towards it; below another, backwards; a PhysicsJoint; and closing a loop."""
    return [
        *tilted(kind, "A", axis="X"),
        *tilted(kind, "B", reverse=True, axis="Y"),
        *tilted(kind, "C", reverse=True, axis="Z", parent="A"),
        *tilted("", "D", **generic(**{axis: None})),
        *tilted(kind, "E", reverse=True, axis="Z", lines=[LOOP]),
    ]


@pytest.fixture(params=[HINGE, SLIDER])
def key(request):
    return request.param


@pytest.fixture
def make(world, key):
    prims = rig("Revolute", "rotY") if key == HINGE else rig("Prismatic", "transZ")
    return lambda *others, **options: world(*prims, *others, envs=ENVS, **options)


def measure(sim, key):
    """Each joint's position, from nothing but its element and its bodies' poses."""
    found = []
    for record in records(sim, key).ravel():
        first, second = (frame_of(sim, slot)[1] for slot in record["bodies"])
        apart = np.subtract(*anchors_of(sim, record)[::-1])
        x, y, third = record["axes"][:, :3]
        along = apart @ first @ x if key == SLIDER else 0
        assert_allclose(apart, along * first @ x, atol=3e-3)
        if key == SLIDER:
            assert_allclose(np.cross(x, y), third, atol=1e-6)
            found.append(along)
        else:
            turned = first.T @ second @ third
            assert abs(turned @ x) < 3e-3
            found.append(np.arctan2(np.cross(y, turned) @ x, y @ turned))
    return np.reshape(found, (ENVS, -1))


def state(sim, key):
    """Unwrapped positions, and velocities."""
    values = sim.tensor(key + "_runtime").numpy()
    return np.moveaxis(values[..., 1:3] if key == HINGE else values[..., :2], -1, 0)


def test_elements_name_the_authored_bodies_in_every_environment(make, key):
    sim = make()
    assert sim.tensor(key).labels == tuple(f"/{name}Joint" for name in "ABCDE")
    assert sim.tensor(key).shape == (ENVS, 5, 48)
    assert sim.tensor(key).slot("/CJoint", 2) == 12
    assert sim.tensor(key).writable and not sim.tensor(key + "_runtime").writable
    assert {name for name in sim.tensors() if name.startswith(("joint.", "constraint."))} == {
        key,
        key + "_runtime",
    }
    for env, found in enumerate(records(sim, key)):
        a, b, c, d, e = (sim.tensor("rigid.positions").slot(f"/{name}", env) for name in "ABCDE")
        assert_array_equal(
            found["bodies"], [(WORLD, a), (b, WORLD), (c, a), (WORLD, d), (e, WORLD)]
        )
        assert_array_equal(found["enabled"], 1)
        for name in (
            "mode",
            "limits",
            "position",
            "velocity",
            "compliance",
            "damping",
            "top_speed",
        ):
            assert not found[name].any()


def test_states_follow_the_bodies(make, key):
    sim = make()
    frames = sim.tensor("rigid.mass_frames").numpy()
    frames[1, :4, :3] += 0.1
    sim.tensor("rigid.mass_frames").write(frames)
    sim.run(0.2, dt=0.002)
    before = measure(sim, key)
    assert (abs(before) > 1e-3).sum() >= 4 * ENVS
    assert_allclose(state(sim, key)[0], before, atol=1e-4)
    sim.step(0.002)
    assert_allclose(state(sim, key)[1], (measure(sim, key) - before) / 0.002, atol=0.02)
    assert_array_equal(sim.tensor(key + "_runtime").numpy()[..., 3], key == HINGE)


@pytest.mark.parametrize("others", [[], bystanders()], ids=["small", "wide"])
def test_an_undriven_joint_follows_a_rigid_drive_and_is_then_free(make, key, others):
    sim = make(*others)
    targets = SPREAD * np.linspace(0.5, 1, 5)
    edit(sim, key, position=targets)
    sim.run(0.1)
    assert (abs(measure(sim, key) - targets) > 0.02).all()
    edit(sim, key, mode=POSITION)
    sim.run(0.3)
    assert_allclose(measure(sim, key), targets, atol=1e-3)

    edit(sim, key, mode=VELOCITY, velocity=-targets)
    sim.run(0.5)
    assert_allclose(state(sim, key)[1], -targets, atol=2e-3)
    assert_allclose(measure(sim, key), targets / 2, atol=5e-3)

    edit(sim, key, mode=NONE)
    free = make(*others)
    for name in ("dof.positions", "dof.velocities", *(f"rigid.{part}" for part in PARTS)):
        free.tensor(name).write(sim.tensor(name).numpy())
    sim.run(0.2)
    free.run(0.2)
    assert_allclose(state(sim, key), state(free, key), atol=5e-3)


def test_limits_stop_a_drive_until_they_are_off(make, key):
    sim = make()
    edit(sim, key, mode=VELOCITY, velocity=SPREAD * 4, damping=300, limits=(1, -0.3, 0.2, 0))
    sim.run(0.5)
    assert_allclose(measure(sim, key), np.tile([[0.2], [-0.3], [0.2]], 5), atol=2e-3)
    assert_allclose(sim["dof.limits"], [(-0.3, 0.2)] * 4)
    edit(sim, key, limits=(0, -0.3, 0.2, 0))
    sim.run(0.3)
    assert (abs(measure(sim, key)) > 0.5).all()


def test_a_speed_cap_lasts_as_long_as_the_drive(make, key):
    sim = make(gravity=0)
    edit(sim, key, TREE, mode=POSITION, position=3 * SPREAD, top_speed=abs(SPREAD))
    sim.run(0.5)
    assert_allclose(measure(sim, key)[:, TREE], np.tile(SPREAD / 2, 4), atol=2e-3)
    edit(sim, key, mode=NONE)
    assert_array_equal(sim["dof.max_velocities"], np.inf)
    edit(sim, key, mode=POSITION)
    assert_allclose(sim["dof.max_velocities"], 0.4)


def test_a_loop_can_be_opened_in_one_environment(make, key):
    sim = make()
    edit(sim, key, LOOPED, enabled=[1, 0, 7])
    start = sim.tensor("rigid.positions").numpy()[:, -1, :3]
    sim.run(0.5)
    moved = sim.tensor("rigid.positions").numpy()[:, -1, :3] - start
    assert_allclose(moved[1], (0, 0, -GRAVITY / 8 * (1 + 1 / 60)), atol=1e-4)
    assert_array_equal(moved[0], moved[2])
    edit(sim, key, LOOPED, enabled=1)
    sim.run(0.5)
    measure(sim, key)


def test_resets_restore_targets_and_snapshots_all(make, key):
    sim = make()
    early = sim.snapshot()
    authored = records(sim, key)
    edit(sim, key, mode=POSITION, position=0.3, compliance=0.007, limits=(0, -2, 1, 0))
    sim.run(0.1)
    written, saved = records(sim, key), sim.snapshot()
    sim.run(0.1)
    later = state(sim, key)
    edit(sim, key, mode=NONE, position=1, compliance=0.5, limits=(1, -1, 3, 0))
    sim.restore(saved)
    assert records(sim, key).tobytes() == written.tobytes()
    sim.run(0.1)
    assert_array_equal(state(sim, key), later)

    sim.reset([False, True, False])
    written["position"][1] = 0
    assert records(sim, key).tobytes() == written.tobytes()
    assert_allclose(state(sim, key)[:, 1], 0, atol=1e-6)
    sim.set_reset_state()
    edit(sim, key, position=-1)
    sim.reset()
    assert records(sim, key).tobytes() == written.tobytes()
    sim.restore(early)
    assert records(sim, key).tobytes() == authored.tobytes()


REFUSALS = [
    (0, "bodies", (1, 2), "bodies, anchors, axes"),
    (1, "anchors", 0.5, "bodies, anchors, axes"),
    (2, "axes", 0.5, "bodies, anchors, axes"),
    (2, "enabled", 0, "only a joint that closes a loop can be disabled"),
    (3, "mode", ORIENTATION, "driveMode must be"),
    (3, "mode", 33, "driveMode must be"),
    (0, "compliance", -1, "must be 0 or more"),
    (0, "damping", np.nan, "must be 0 or more"),
    (0, "top_speed", -1, "must be 0 or more"),
    (1, "limits", (1, 2, 1, 0), "limits must be in order"),
    (1, "limits", (0, 0, 0, 0.1), "limits are hard"),
    (LOOPED, "top_speed", 1, "closes a loop has no top speed"),
]


def test_what_cannot_change_is_put_back_with_a_warning(make, key):
    sim = make()
    offset = [(0, "offset", 0.1, "rest offset")] if key == SLIDER else []
    for count, (row, name, value, reason) in enumerate(REFUSALS + offset):
        expected = records(sim, key)
        expected["position"][2, row] = count
        values = expected.copy()
        values[name][2, row] = value
        place = f"{key}: a write for /{'ABCDE'[row]}Joint in environment 2"
        with pytest.raises(heddle.Error, match=f"{place} had no effect: .*{reason}"):
            store(sim, key, values)
            sim.sync()
        assert records(sim, key).tobytes() == expected.tobytes()


def test_each_kind_of_fault_in_one_write_gives_a_warning(make, key):
    sim = make(strict=False)
    values = records(sim, key)
    values["mode"][0, 1], values["compliance"][0, 1], values["enabled"][2, 0] = 9, -1, 0
    store(sim, key, values)
    sim.sync()
    disabling, mode, gain = sim.diagnostics()
    assert "/AJoint in environment 2" in disabling and "can be disabled" in disabling
    assert "/BJoint in environment 0" in mode and "driveMode" in mode
    assert "/BJoint in environment 0" in gain and "compliance" in gain


@pytest.fixture
def sprung(world):
    """A hinge whose load is GRAVITY / 2 when it is level, and a slider that bears 2 kg."""
    hinge = drive("angular", stiffness=2, damping=0.25, targetPosition=30, targetVelocity=6)
    hinge["lines"] += [
        "float physics:lowerLimit = -45",
        "float physics:upperLimit = 90",
        "float physxJoint:maxJointVelocity = 720",
    ]
    slider = drive("linear", damping=40, targetVelocity=0.25, maxForce=100)
    root = ["PhysicsArticulationRootAPI"]
    return world(
        body("Arm", (0.5, 0, 0), schemas=root),
        joint("Revolute", "Pivot", (None, "Arm"), ((0, 0, 0), (-0.5, 0, 0)), "Y", **hinge),
        body("Cart", (0, 0, 0), 2),
        joint("Prismatic", "Rail", (None, "Cart"), axis="Z", **slider),
        envs=ENVS,
    )


def test_authored_drives_show_in_radians(sprung):
    hinge, slider = records(sprung, HINGE)[2, 0], records(sprung, SLIDER)[2, 0]
    names = ["mode", "position", "velocity", "compliance", "damping", "top_speed"]
    expected = POSITION, np.pi / 6, np.pi / 30, np.radians(0.5), np.degrees(0.25), 4 * np.pi
    assert_allclose(hinge[names].tolist(), expected, rtol=1e-6)
    assert_allclose(hinge["limits"], (1, -np.pi / 4, np.pi / 2, 0), rtol=1e-6)
    assert slider[names].tolist() == (VELOCITY, 0, 0.25, 0, 40, 0)


def test_compliance_yields_to_a_load(sprung):
    compliances = np.array([[0.001], [0.003], [0.007]])
    # The slider's authored target velocity is set aside with its mode.
    edit(sprung, SLIDER, mode=POSITION, position=SPREAD, compliance=compliances)
    edit(sprung, HINGE, position=0, velocity=0, compliance=compliances)
    sprung.run(4)
    assert_allclose(state(sprung, SLIDER)[0], SPREAD - 2 * GRAVITY * compliances, atol=1e-4)
    angles = state(sprung, HINGE)[0]
    assert_allclose(angles, GRAVITY / 2 * np.cos(angles) * compliances, rtol=1e-3)
    edit(sprung, SLIDER, mode=VELOCITY, damping=0)
    sprung.run(1)
    assert_allclose(state(sprung, SLIDER)[1], 0.25 - 2 * GRAVITY * compliances, atol=1e-4)


def test_a_rigid_drive_keeps_to_its_greatest_force(sprung):
    edit(sprung, SLIDER, damping=0, velocity=2)
    sprung.run(0.5)
    assert_allclose(state(sprung, SLIDER)[1], 2, atol=1e-4)
    sprung["dof.max_forces"] = GRAVITY
    sprung.run(0.2)
    assert_allclose(state(sprung, SLIDER)[1], 2 - 0.2 * GRAVITY / 2, atol=1e-3)


def test_an_angle_wraps(sprung):
    edit(sprung, HINGE, mode=VELOCITY, velocity=10 * SPREAD, damping=0, compliance=0, limits=0)
    sprung.run(1)
    wrapped, whole = np.moveaxis(sprung.tensor("joint.hinge_runtime").numpy(), -1, 0)[:2]
    assert_allclose(whole, 10 * SPREAD, atol=1e-3)
    assert_allclose(wrapped, np.angle(np.exp(10j * SPREAD)), atol=1e-3)


def test_keys_and_bindings_agree_both_ways(sprung):
    def binding(name):
        return sprung.bind("/Arm", f"articulation_dof_{name}")

    stiffness = binding("stiffness").read().numpy()
    edit(sprung, HINGE, position=SPREAD, damping=3)
    assert_array_equal(binding("stiffness").read().numpy(), stiffness)
    assert_allclose(binding("position_target").read().numpy(), SPREAD)
    with editing(sprung, HINGE) as values:
        values["compliance"] = abs(SPREAD)
    assert_allclose(binding("stiffness").read().numpy(), 1 / abs(SPREAD), rtol=1e-6)
    assert_array_equal(binding("damping").read().numpy(), 3)

    binding("stiffness").write(np.float32([[8], [0], [0]]))
    binding("damping").write(np.float32([[1], [2], [0]]))
    binding("velocity_target").write(np.float32(SPREAD))
    binding("limit").write(np.float32([[(-1, 2)], [(0, np.inf)], [(-np.inf, np.inf)]]))
    found = records(sprung, HINGE)[:, 0]
    assert found[["mode", "compliance", "damping"]].tolist() == [
        (POSITION, 0.125, 1),
        (VELOCITY, 0, 2),
        (NONE, 0, 0),
    ]
    assert_allclose(found["velocity"], SPREAD[:, 0])
    assert_array_equal(found["limits"][:2], [(1, -1, 2, 0), (1, 0, np.inf, 0)])
    assert found["limits"][2, 0] == 0


SHADER = """
#include "structured_buffer_compat.hlsli"
#include "physics/rigid/physics_rigid_types.hlsli"

CRESSIM_RW_STRUCTURED_BUFFER(GpuHingeJoint, g_Hinges);
CRESSIM_STRUCTURED_BUFFER(GpuHingeJointRuntimeState, g_States);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint count, stride;
    g_Hinges.GetDimensions(count, stride);
    if (id.x >= count) return;
    GpuHingeJoint hinge = CRESSIM_SB_LOAD(g_Hinges, id.x);
    hinge.driveMode = kRigidJointDriveModeTargetPosition;
    hinge.driveTargetParams.x = CRESSIM_SB_LOAD(g_States, id.x).angleState.y + 0.001 * id.x;
    CRESSIM_SB_STORE(g_Hinges, id.x, hinge);
}
"""


@pytest.mark.parametrize("key", [HINGE])
def test_a_shader_steps_hinges_on_from_their_angles(make, key):
    sim = make()
    bindings = {"g_Hinges": key, "g_States": "joint.hinge_runtime"}
    sim.add_pass(
        source=SHADER, language="hlsl", bindings=bindings, over=key, stage="before_physics"
    )
    sim.run(1)
    assert_allclose(measure(sim, key).ravel(), 0.06 * np.arange(15), atol=3e-3)


def test_a_view_and_a_view_of_the_dofs_do_not_undo_each_other(sprung):
    library = np if sprung.device == "cpu" else pytest.importorskip("torch")
    words, limits = (library.from_dlpack(sprung.tensor(name)) for name in (SLIDER, "dof.limits"))
    words.view(library.int32)[1:, 0, 3] = POSITION
    words.view(library.float32)[1:, 0, 40] = 0.5
    limits[2, 1, 1] = 0.25
    sprung.run(4)
    assert_allclose(state(sprung, SLIDER)[0][1:, 0], (0.5, 0.25), atol=1e-3)
    assert words.view(library.float32)[2, 0, 36:39].tolist() == [1, -np.inf, 0.25]
    assert_array_equal(records(sprung, SLIDER)["mode"][:, 0], (VELOCITY, POSITION, POSITION))


def test_each_of_a_bodys_mujoco_joints_has_a_row(world):
    options = {"schemas": ["MjcJointAPI"]}
    ends = (None, "Arm"), ((0, 0, 0), (-0.5, 0, 0))
    sim = world(
        body("Arm", (0.5, 0, 0), lines=["point3f physics:centerOfMass = (0.1, 0.2, 0)"]),
        joint("Revolute", "Yaw", *ends, "Z", **options),
        joint("Revolute", "Pitch", *ends, "Y", ["double mjc:ref = 20"], **options),
        envs=ENVS,
    )
    between, arm = (sim.tensor("rigid.positions").slot(path, 1) for path in ("/Yaw", "/Arm"))
    assert_array_equal(records(sim, HINGE)["bodies"][1], [(WORLD, between), (between, arm)])
    assert_allclose(measure(sim, HINGE), [(0, np.radians(20))] * ENVS, atol=1e-6)
    edit(sim, HINGE, mode=POSITION, position=SPREAD * (1, -1))
    sim.run(0.2)
    assert_allclose(measure(sim, HINGE), SPREAD * (1, -1), atol=1e-4)
