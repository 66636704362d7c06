"""The entity.* keys, against usd-core, closed forms, and scenes that are authored so."""

import numpy as np
import pytest
from pxr import Usd, UsdGeom

import heddle
from support.bodies import (
    ARM,
    BALL,
    BOX,
    bits,
    body_frame,
    body_scene,
    change,
    differing,
    physics_bits,
    rotation_matrix,
    row,
    stir,
)
from support.scenes import COLOR, DISTANCE, IDS, product, variable, write_scene
from support.worlds import body, placed, prim, write_world

KEYS = ["entity.positions", "entity.orientations", "entity.scales"]
GROUP, CUBE, CAMERA = "/World/Group", "/World/Group/Cube", "/World/Camera"
SPINNER, BLADE, ROCKS = "/World/Spinner", "/World/Spinner/Blade", "/World/Group/Rocks"
AUTHORED = {
    GROUP: ((-1, 0.2, 0), (10, 20, 30), (1.5, 1.5, 1.5)),
    CUBE: ((0.3, 0.1, 0), (40, 0, 15), (0.4, 0.2, 0.3)),
    CAMERA: ((0, 0, 12), (2, -3, 10), (1, 1, 1)),
}
SPINNING = [
    "double3 xformOp:translate = (1.5, -0.5, 0)",
    "float xformOp:rotateZ.timeSamples = {0: 0, 24: 90}",
    'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateZ"]',
]
SHIFT = """
RWStructuredBuffer<float4> g_Positions;
cbuffer Constants { uint slot; };
[numthreads(1, 1, 1)] void main() { g_Positions[slot].x += 0.25; }
"""


def still_scene(folder, poses=(), rendered=True):
    """A scene without physics. `poses` replace the local transforms that are authored."""
    poses = AUTHORED | dict(poses)
    rocks = [
        "point3f[] positions = [(0, 0.8, 0), (0.5, -0.7, 0.2)]",
        "int[] protoIndices = [0, 0]",
        f"rel prototypes = <{ROCKS}/Rock>",
        prim("Sphere", "Rock", lines=["double radius = 0.2"]),
    ]
    red = "color3f[] primvars:displayColor = [(0.9, 0.2, 0.1)]"
    group = [
        *placed(*poses[GROUP]),
        prim("Cube", "Cube", lines=[*placed(*poses[CUBE]), red]),
        prim("PointInstancer", "Rocks", lines=rocks),
    ]
    blade = [
        prim("Cube", "Blade", lines=placed((0.5, 0, 0), (0, 25, 0), (0.5, 0.1, 0.1))),
        prim("PointInstancer", "Rocks", lines=rocks).replace(ROCKS, SPINNER + "/Rocks"),
    ]
    world = [
        prim("Xform", "Group", lines=group),
        prim("Xform", "Spinner", lines=[*SPINNING, *blade]),
        prim("Camera", "Camera", lines=placed(*poses[CAMERA])),
        prim("DomeLight", "Sky", lines=["float inputs:intensity = 800"]),
    ]
    images = [COLOR, DISTANCE, IDS]
    view = product("View", images, "".join(map(variable, images)), (64, 48))
    return write_scene(folder, view if rendered else "", prim("Xform", "World", lines=world))


@pytest.fixture
def still(device, tmp_path):
    return heddle.Runtime(still_scene(tmp_path), 3, device=device, strict=True)


@pytest.fixture
def bodies(device, tmp_path):
    sim = heddle.Runtime(body_scene(tmp_path), 3, device=device, strict=True)
    stir(sim)
    return sim


def slot(sim, path):
    return row(sim, path, KEYS[0])


def put(sim, key, env, path, value):
    change(sim, KEYS[key], np.s_[env, slot(sim, path), : len(value)], value)


def matrix(position, turn, size=(1, 1, 1)):
    made = np.eye(4)
    made[:3, :3], made[:3, 3] = rotation_matrix(turn) * np.asarray(size)[:3], position[:3]
    return made


def shown(sim, env, path):
    return matrix(*(sim.tensor(key).numpy()[env, slot(sim, path)] for key in KEYS))


def drawn(sim, env, path, name="instance.transform"):
    return np.vstack([sim.tensor(name).numpy()[env, row(sim, path, name)], [0, 0, 0, 1]])


def authored(path, prim_path, time=0):
    stage = Usd.Stage.Open(str(path))
    found = UsdGeom.Xformable(stage.GetPrimAtPath(prim_path))
    return np.array(found.ComputeLocalToWorldTransform(time)).T


def close(found, expected):
    np.testing.assert_allclose(found, expected, atol=2e-5)


def image(sim, name, env):
    return sim.tensor(name).numpy()[env]


def test_they_show_the_world_poses_as_time_passes(still, tmp_path):
    labels = ("/World", GROUP, CUBE, ROCKS, SPINNER, BLADE, SPINNER + "/Rocks", CAMERA)
    before = still.memory_bytes
    for key in KEYS:
        tensor = still.tensors()[key]
        assert (tensor.labels, tensor.shape, tensor.writable) == (labels, (3, 8, 4), True)
    assert still.tensor(KEYS[0]).slot(CUBE, 2) == 18 and still.memory_bytes == before
    still.tensor("animation.time").write(np.array([0, 0.25, 0.5]))
    still.step(0.25)
    for env in range(3):
        for path in labels:
            close(shown(still, env, path), authored(tmp_path / "scene.usda", path, 6 * env + 6))


@pytest.mark.parametrize("path", AUTHORED)
def test_a_write_gives_the_picture_of_a_scene_authored_so(still, device, tmp_path, path):
    position, _, size = AUTHORED[path]
    size = {GROUP: (1, 1.2, 0.7), CUBE: (0.2, 0.5, 0.3)}.get(path, size)
    pose = (np.add(position, (0.4, -0.3, 0.5)), (-4, 5, 70), size)
    (tmp_path / "other").mkdir()
    other = still_scene(tmp_path / "other", {path: pose})
    model = heddle.Runtime(other, device=device)
    still.step_sensors()
    before = bits(still, [0, 2])
    for key in range(3):
        put(still, key, 1, path, model.tensor(KEYS[key]).numpy()[0, slot(model, path)])
    still.step()
    still.reset()
    still.step_sensors()
    model.step_sensors()
    close(shown(still, 1, path), authored(other, path))
    close(drawn(still, 1, CUBE), authored(other, CUBE))
    assert (image(still, IDS, 1) != image(model, IDS, 0)).sum() <= 2
    assert (image(still, IDS, 1) != image(still, IDS, 0)).sum() > 50
    assert not differing(before, bits(still, [0, 2]))


def test_an_animated_prim_plays_on_from_where_it_is_put(still, tmp_path):
    copy = SPINNER + "/Rocks[1]/Rock"
    put(still, 0, 1, SPINNER, (0.5, 1, 0.25))
    put(still, 2, 1, BLADE, (0.5, 0.3, 0.1))
    still.step(0.5)
    shift = matrix((-1, 1.5, 0.25), (0, 0, 0, 1))
    blade = authored(tmp_path / "scene.usda", BLADE, 12)
    close(drawn(still, 0, BLADE), blade)
    close(drawn(still, 1, BLADE), shift @ blade @ np.diag([1, 3, 1, 1]))
    close(drawn(still, 1, copy), shift @ drawn(still, 0, copy))


def test_a_scale_of_zero_hides_and_loses_nothing(still):
    turns = still.tensor(KEYS[1]).numpy()
    put(still, 2, 1, GROUP, (0, 0, 0))
    still.step_sensors()
    assert len(np.unique(image(still, IDS, 0))) - len(np.unique(image(still, IDS, 1))) == 3
    close(still.tensor(KEYS[1]).numpy(), turns)
    put(still, 0, 1, CUBE, (1, 2, 3))
    with pytest.raises(heddle.Error, match=r"Cube in environment 1 had no effect: .* scale of 0"):
        still.sync()
    put(still, 2, 1, GROUP, (1.5, 1.5, 1.5))
    close(drawn(still, 1, CUBE), drawn(still, 0, CUBE))


@pytest.mark.parametrize(("key", "value"), [(0, np.nan), (1, 0), (2, np.inf)])
def test_unsound_numbers_are_refused(still, key, value):
    before = bits(still)
    put(still, key, 2, CAMERA, [value] * 4)
    with pytest.raises(heddle.Error, match="Camera in environment 2 had no effect: write finite"):
        still.sync()
    assert not differing(before, bits(still))


def test_a_parent_and_its_child_written_at_once_both_end_where_they_were_put(still):
    library = np if still.device == "cpu" else pytest.importorskip("torch")
    positions, turns = (library.from_dlpack(still.tensor(key)) for key in KEYS[:2])
    cube = shown(still, 1, CUBE)
    positions[1, slot(still, GROUP), 1] = 1
    turns[1, slot(still, GROUP), :] = 1  # it need not be of unit length
    positions[1, slot(still, CUBE), 0] = 2
    expected = shown(still, 0, CUBE)
    expected[:3, :3] = (
        rotation_matrix([1, 1, 1, 1]) @ shown(still, 0, GROUP)[:3, :3].T / 1.5 @ cube[:3, :3]
    )
    close(shown(still, 1, CUBE)[:3, :3], expected[:3, :3])  # it turns with its parent
    close(drawn(still, 1, CUBE)[:3, 3], [2, *cube[1:3, 3]])


def test_snapshots_hold_what_was_written(still):
    still.step_sensors()
    early, start = still.snapshot(), drawn(still, 0, CUBE)
    put(still, 0, np.s_[:], GROUP, (0, 1, 2))
    put(still, 0, np.s_[:], BLADE, (0, 1, 0))
    still.step_sensors()
    late, moved = still.snapshot(), bits(still)
    still.restore(early, np.array([True, False, False]))
    close(shown(still, 0, CUBE), start)
    close(shown(still, 1, GROUP)[:3, 3], (0, 1, 2))
    still.restore(late)
    still.refresh()
    assert not differing(moved, bits(still))


def test_a_restore_after_a_set_keeps_writes_outside_its_mask(still):
    with still.snapshot() as saved:
        still.set(GROUP + ".xformOp:translate", (0, 0.2, 0))
        put(still, 0, np.s_[:], GROUP, (0, 1, 2))
        moved = drawn(still, 1, CUBE)
        still.restore(saved, np.array([True, False, False]))
    close(shown(still, 0, GROUP)[:3, 3], (0, 0.2, 0))
    close(shown(still, 1, GROUP)[:3, 3], (0, 1, 2))
    close(drawn(still, 1, CUBE), moved)


def test_they_agree_with_the_other_ways_to_move_a_prim(still):
    before = shown(still, 0, CUBE)
    put(still, 0, 1, CUBE, before[:3, 3] + (0, 0, 1))
    put(still, 0, 2, GROUP, (5, 5, 5))
    still.set(GROUP + ".xformOp:translate", (0, 0.2, 0))
    for env, shift in enumerate([(1, 0, 0), (1, 0, 1), (1, 0, 0)]):
        close(shown(still, env, CUBE), matrix(shift, (0, 0, 0, 1)) @ before)
        close(drawn(still, env, CUBE), shown(still, env, CUBE))

    written = matrix((1, 2, 3), (1, 2, 3, 4), (0.5, 0.6, 0.7))
    change(still, "instance.transform", (0, row(still, CUBE, "instance.transform")), written[:3])
    close(shown(still, 0, CUBE), written)
    put(still, 0, 0, CUBE, (3, 2, 1))
    close(drawn(still, 0, CUBE), matrix((3, 2, 1), (1, 2, 3, 4), (0.5, 0.6, 0.7)))


@pytest.mark.parametrize("stage", ["before_physics", "after_physics", "after_sensors"])
def test_a_shader_moves_a_camera_in_every_frame(still, stage):
    still.add_pass(
        source=SHIFT,
        language="hlsl",
        bindings={"g_Positions": KEYS[0]},
        constants={"slot": still.tensor(KEYS[0]).slot(CAMERA, 1)},
        stage=stage,
    )
    for _ in range(4):
        still.step()
    moved = drawn(still, 1, CAMERA, "camera.transform") - drawn(
        still, 0, CAMERA, "camera.transform"
    )
    close(moved[:3], np.eye(3, 4, 3))
    assert (image(still, IDS, 0) == image(still, IDS, 2)).all()
    assert (image(still, IDS, 0) != image(still, IDS, 1)).sum() > 50


def test_a_scene_that_renders_nothing_has_them(device, tmp_path):
    sim = heddle.Runtime(still_scene(tmp_path, rendered=False), 2, device=device, strict=True)
    put(sim, 0, 1, GROUP, (0, 0.2, 0))
    sim.step()
    close(shown(sim, 1, CUBE), matrix((1, 0, 0), (0, 0, 0, 1)) @ shown(sim, 0, CUBE))


def test_a_scene_with_no_body_says_why_it_has_no_collider_keys(device, tmp_path):
    path = write_world(tmp_path, prim("Cube", "Wall", ["PhysicsCollisionAPI"]))
    with pytest.raises(heddle.Error, match="until a prim has PhysicsRigidBodyAPI"):
        heddle.Runtime(path, device=device).tensor("collider.geometry")


def test_a_camera_that_starts_to_render_later_shows_earlier_writes(device, tmp_path):
    path = still_scene(tmp_path, rendered=False)
    view = product("View", ["State"], variable("State").replace('= "State"', '= "entity.scales"'))
    path.write_text(path.read_text().replace('"Render" {', '"Render" {\n' + view))
    sim = heddle.Runtime(path, 2, device=device, strict=True)
    put(sim, 0, 1, GROUP, (0, 0.2, 0))
    sim.set("/Render/View/State.sourceName", IDS)
    sim.step()
    close(drawn(sim, 1, CUBE), matrix((1, 0, 0), (0, 0, 0, 1)) @ authored(path, CUBE))


def test_an_animated_light_can_be_turned(device, tmp_path):
    path = still_scene(tmp_path)
    sun = prim("DistantLight", "Sun", lines=[*SPINNING, "float inputs:intensity = 3000"])
    path.write_text(path.read_text() + sun)
    sim = heddle.Runtime(path, 2, device=device, strict=True)
    put(sim, 1, 1, "/Sun", (1, 0, 0, 0))  # from overhead to underneath
    sim.step()
    lit, unlit = (image(sim, COLOR, env)[..., :3].astype(int) for env in range(2))
    assert (lit > unlit + 10).any(axis=2).sum() > 200 > (lit < unlit).any(axis=2).sum()


# ---- With bodies ----


def test_bodies_and_their_riders_are_shown_where_physics_has_them(bodies, tmp_path):
    for env in range(3):
        for path in (BOX, BALL, ARM):
            close(shown(bodies, env, path), body_frame(bodies, env, path))
        close(shown(bodies, env, BOX + "/Shape"), drawn(bodies, env, BOX + "/Shape"))
        eye = drawn(bodies, env, ARM + "/Eye", "camera.transform")
        close(shown(bodies, env, ARM + "/Eye"), eye)


def test_writing_a_body_moves_it_until_a_reset(bodies, tmp_path):
    others, speeds = physics_bits(bodies, [0, 2]), bodies.tensor("rigid.linear_velocities").numpy()
    put(bodies, 1, 1, BOX, (1, 2, 3, 4))
    put(bodies, 0, 1, BOX, (0.5, 1, 2))
    put(bodies, 1, 1, ARM, (0, np.sin(0.35), 0, np.cos(0.35)))
    close(body_frame(bodies, 1, BOX), matrix((0.5, 1, 2), (1, 2, 3, 4)))
    close(bodies.tensor("dof.positions").numpy()[1], [0.7])
    box = row(bodies, BOX)
    assert (bodies.tensor("rigid.linear_velocities").numpy()[:, box] == speeds[:, box]).all()
    assert not differing(others, physics_bits(bodies, [0, 2]))
    bodies.reset()
    close(shown(bodies, 1, BOX), authored(tmp_path / "scene.usda", BOX))


def test_writing_the_prim_above_a_robot_carries_it(bodies):
    before, angles = body_frame(bodies, 1, ARM), bodies.tensor("dof.positions").numpy()
    put(bodies, 1, 1, "/World/Robot", (1, 2, 3, 4))
    put(bodies, 0, 1, "/World/Robot", (0.5, 1, 2))
    bodies.sync()
    close(body_frame(bodies, 1, ARM), matrix((0.5, 1, 2), (1, 2, 3, 4)) @ before)
    assert (bodies.tensor("dof.positions").numpy() == angles).all()


def test_a_camera_on_a_body_rides_on_from_where_it_is_put(bodies):
    eye = ARM + "/Eye"
    put(bodies, 0, 1, eye, (0.5, 0.25, 3))
    seat = np.linalg.inv(body_frame(bodies, 1, ARM)) @ shown(bodies, 1, eye)
    close(shown(bodies, 1, eye)[:3, 3], (0.5, 0.25, 3))
    bodies.reset()
    bodies.step(0.2)
    close(drawn(bodies, 1, eye, "camera.transform"), body_frame(bodies, 1, ARM) @ seat)


@pytest.mark.parametrize(
    ("key", "path", "message"),
    [
        (0, "/World/Floor", "on a collider .* make a static collider a kinematic body"),
        (0, BOX + "/Shape", "on a collider .* write its body's entity"),
        (2, BALL, "on the size of the colliders"),
    ],
)
def test_a_collider_stays_when_its_image_is_moved(bodies, key, path, message):
    before = physics_bits(bodies)
    put(bodies, key, 1, path, (0.5, 0.5, 2))
    with pytest.raises(heddle.Error, match=f"{path} in environment 1 had no effect {message}"):
        bodies.sync()
    bodies.refresh()
    close(bodies.tensor(KEYS[key]).numpy()[1, slot(bodies, path), :3], (0.5, 0.5, 2))
    close(drawn(bodies, 1, path), shown(bodies, 1, path))
    assert not differing(before, physics_bits(bodies))


def test_an_animated_body_is_refused(device, tmp_path):
    lines = ["bool physics:kinematicEnabled = 1"]
    text = body("Door", (0, 0, 0), lines=lines).replace(
        "translate = (0.0, 0.0, 0.0)", "translate.timeSamples = {0: (0, 0, 0), 24: (1, 0, 0)}"
    )
    sim = heddle.Runtime(write_world(tmp_path, text), device=device)
    put(sim, 0, 0, "/Door", (0, 5, 0))
    sim.step(0.5)
    sim.sync()
    close(shown(sim, 0, "/Door")[:3, 3], (0.5, 0, 0))
    (warning,) = sim.diagnostics()
    assert "/Door in environment 0 had no effect: the body follows its animation" in warning
