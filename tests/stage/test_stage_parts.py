"""The ready-made ground, light and cameras, judged by what they render."""

import numpy as np
import pytest
from stage_reference import compare

import heddle

BODY = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]
DEPTH, LABELS = "DistanceToImagePlaneSD", "InstanceIndex"


def empty(meters_per_unit=1, up_axis="Z"):
    header = f'#usda 1.0\n(metersPerUnit = {meters_per_unit}; upAxis = "{up_axis}")'
    return heddle.Stage(text=header, strict=True)


def add_shape(stage, path, kind, position, schemas=(), **values):
    stage.define(path, kind, schemas)
    for name, value in {**values, "xformOp:translate": position}.items():
        stage.set(f"{path}.{name}", value)


def render(stage, device, camera, steps=0):
    with heddle.Runtime(stage, device=device, strict=True) as sim:
        for _ in range(steps):
            sim.step_physics()
        sim.step()
        return [sim.tensor(name).numpy()[0].squeeze() for name in camera.values()]


@pytest.mark.parametrize(("unit", "axis"), [(1, "Z"), (0.01, "Y")])
def test_a_cube_falls_past_a_camera_onto_the_ground(device, unit, axis, tmp_path):
    up = np.eye(3)["XYZ".index(axis)] / unit
    stage = empty(unit, axis)
    stage.add_ground(height=-0.5 / unit)
    stage.add_light()
    add_shape(stage, "/Cube", "Cube", 0.1 * up, BODY, size=0.2 / unit)
    camera = stage.add_camera(size=(16, 16), outputs=[DEPTH], position=up, look_at=0 * up)
    (depth,) = render(stage, device, camera, steps=60)
    np.testing.assert_allclose([depth[8, 8], depth[0, 0]], [1.3, 1.5], atol=2e-3)
    stage.save(tmp_path / "scene.usda")
    compare(stage, tmp_path / "scene.usda")


@pytest.mark.parametrize("axis", "YZ")
def test_the_defaults_frame_and_light_a_box(device, axis):
    stage = empty(up_axis=axis)
    add_shape(stage, "/Box", "Cube", (7, 1, 1))
    stage.add_ground()
    stage.add_light()
    color, labels = render(stage, device, stage.add_camera(outputs=["LdrColor", LABELS]))
    box = labels == 2
    assert 0.1 < box.mean() < 0.6 and not box[[0, -1]].any() and not box[:, [0, -1]].any()
    assert labels[0, 0] == 0 and labels[-1, 0] == 3  # the sky is above the ground
    top, left, right = (int(color[at][1]) for at in [(22, 32), (36, 24), (36, 40)])
    assert 240 > top > left + 5 and left > right + 20 and right > 60


def test_the_field_of_view_is_horizontal_and_up_is_up(device):
    stage = empty()
    add_shape(stage, "/Ball", "Sphere", (10, -5, 2), radius=0.5)
    camera = stage.add_camera(None, (200, 100), 90, LABELS, position=(0, 0, 0), look_at=(1, 0, 0))
    rows, columns = np.nonzero(render(stage, device, camera)[0])
    np.testing.assert_allclose([columns.mean() + 0.5, rows.mean() + 0.5], [150, 30], atol=0.5)


@pytest.mark.parametrize("target", [(1, 2, 3), (-3, 1, 0), (0, -1, -9), (0, 0, 5), (0, 0, -5)])
def test_look_at_is_in_the_prim_s_coordinates(target):
    stage = empty()
    add_shape(stage, "/Mount", "Xform", (4, 5, 6), **{"xformOp:rotateXYZ": (20, 30, 40)})
    stage.add_camera("/Mount", position=(0, 0, 1), look_at=target)
    right, up, back, eye = stage.world_transform("/Mount/Camera")[:, :3]
    offset = ([*target, 1] @ stage.world_transform("/Mount"))[:3] - eye
    np.testing.assert_allclose(-back, offset / np.linalg.norm(offset), atol=1e-9)
    assert abs(right[2]) < 1e-9 and up[2] > 0


def test_a_wrist_camera_rides_outside_its_link_and_sees_close_things(device):
    stage = empty()
    stage.add_ground()
    add_shape(stage, "/Arm/Links/wrist", "Xform", (0, 0, 1), BODY[0], **{"xformOp:rotateX": 180})
    add_shape(stage, "/Arm/Links/wrist/wrist", "Cube", (0, 0, 0), size=0.2)
    add_shape(stage, "/Arm/Links/wrist/tip", "Sphere", (0, 0, 0.11), BODY[1], radius=0.01)
    stage.set("/Arm/Links/wrist/tip.purpose", "guide")
    (depth,) = render(stage, device, stage.add_camera("/Arm/wrist", outputs=DEPTH), steps=27)
    assert depth.min() > 0.011 and depth.max() < 0.05


def test_each_part_can_be_added_twice():
    stage = empty()
    stage.define("/Ground", "Cone")
    stage.define("/Ground", active=False)
    assert [stage.add_ground(), stage.add_ground()] == ["/Ground_2", "/Ground_3"]
    assert [stage.add_light(), stage.add_light()] == ["/Light", "/Light_2"]
    names = [stage.add_camera(), stage.add_camera("/Light"), stage.add_camera(name="Top")]
    wanted = [f"/Render/{name}/LdrColor" for name in ("Camera", "Camera_2", "Top")]
    assert [camera["LdrColor"] for camera in names] == wanted
    assert set(wanted) <= set(heddle.Runtime(stage, device="cpu").tensors())


@pytest.mark.parametrize(
    ("part", "options", "hint"),
    [
        ("camera", {"on_prim": "/Arm/wrst"}, "nearest are: /Arm/wrist"),
        ("camera", {"on_prim": "/Arm/Joint"}, "use its body: /Arm/wrist"),
        ("camera", {"outputs": ["Color"]}, "LdrColor"),
        ("camera", {"outputs": []}, "is empty"),
        ("camera", {"size": 64}, "width and height"),
        ("camera", {"size": (64, 99999)}, "16384"),
        ("camera", {"fov": 180}, "between 0 and 180"),
        ("camera", {"near": 0}, "positive"),
        ("camera", {"name": "Arm"}, "such as Arm_2"),
        ("camera", {"name": "a b"}, "letters"),
        ("camera", {"position": (1, 2)}, "3 numbers"),
        ("camera", {"position": (1, 2, 3), "look_at": (1, 2, 3)}, "the point that it looks at"),
        ("camera", {"look_at": (1, 2, 3), "orientation": (1, 0, 0, 0)}, "give one"),
        ("camera", {"orientation": (0, 0, 0, 0)}, "is zero"),
        ("ground", {"color": (255, 0, 0)}, "0 to 1"),
        ("ground", {"height": np.nan}, "finite"),
        ("light", {"direction": (0, 0, 0)}, "is zero"),
    ],
)
def test_a_bad_part_adds_nothing(part, options, hint):
    stage = empty()
    stage.define("/Arm/wrist")
    stage.define("/Arm/Joint", "PhysicsFixedJoint")
    stage.set("/Arm/Joint.physics:body1", "/Arm/wrist")
    before = stage.text()
    with pytest.raises(heddle.Error, match=hint):
        getattr(stage, f"add_{part}")(**options)
    assert stage.text() == before


@pytest.mark.parametrize(("axis", "scale"), [("Z", (50, 50, 0.1)), ("Y", (50, 0.1, 50))])
def test_a_huge_floor_is_framed_only_when_it_is_alone(axis, scale):
    stage = empty(up_axis=axis)
    add_shape(stage, "/Floor", "Cube", (0, 0, 0), **{"xformOp:scale": scale})
    stage.add_camera(name="Far")
    add_shape(stage, "/Robot", "Cube", (3, 0.2, 0.2), size=0.2)
    stage.add_camera(name="Near")
    far, near = (stage.world_transform(path)[3, :3] for path in ("/Far", "/Near"))
    assert np.linalg.norm(far) > 100 and np.linalg.norm(near - (3, 0.2, 0.2)) < 0.5


def test_parts_are_numbered_in_order_around_names_that_are_taken():
    stage = empty()
    stage.define("/Ground_7")
    numbers = [2, 3, 4, 5, 6, *range(8, 20)]
    wanted = ["/Ground", *(f"/Ground_{number}" for number in numbers)]
    assert [stage.add_ground() for _ in wanted] == wanted
