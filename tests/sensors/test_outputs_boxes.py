"""Boxes in the picture and in space, and occlusion."""

from dataclasses import replace

import numpy as np
import pytest
from output_scenes import LENSES, chain, group, labelled, move, read, solids
from reference_scene import Shape, View, looking, open_scene, pose

TIGHT, LOOSE, SOLID = "BoundingBox2DTightSD", "BoundingBox2DLooseSD", "BoundingBox3DSD"
OCCLUSION = "OcclusionSD"


def box_of(mask, class_id):
    rows, columns = np.nonzero(mask)
    return (
        [class_id, columns.min(), rows.min(), columns.max(), rows.max()] if mask.any() else [-1] * 5
    )


def cart_scene():
    """The cart holds the ball and the crate; one prim lies inside the crate, and one far away."""
    ball, crate, pill, rock = solids()
    inside = Shape("Inside", pose((0.1, 0.6, 0.1)), radius=0.3)
    away = Shape("Away", pose((0, -40, 0)))
    cart = labelled(group("Cart", labelled(ball, "ball"), crate), "cart")
    prims = [cart, pill, *(labelled(solid, solid.name.lower()) for solid in (rock, inside, away))]
    return prims, [ball, crate, pill, rock, inside, away]


@pytest.mark.parametrize("lens", LENSES)
def test_flat_boxes_and_occlusion_match_closed_forms(tmp_path, device, lens):
    view = LENSES[lens]
    prims, shapes = cart_scene()
    with open_scene(tmp_path, device, [*prims, view.usd("", [TIGHT, LOOSE, OCCLUSION])], 2) as sim:
        sim.step()
        move(sim, "/Cart/Crate", np.zeros((3, 4)), 1)
        sim.step()
        assert list(sim.tensor(TIGHT).labels) == [
            "/Cart",
            "/Cart/Ball",
            "/Rock",
            "/Inside",
            "/Away",
        ]
        tight, loose, occlusion = (read(sim, source) for source in (TIGHT, LOOSE, OCCLUSION))
    assert (tight.dtype, occlusion.dtype) == (np.int32, np.float32)
    t = np.array([shape.cast(*view.rays(), 0.5)[0] for shape in shapes]).reshape(6, 34, 45)
    for env in range(2):
        objects = zip(([0, 1], [0], [3], [4], [5]), (4, 3, 6, 5, 2), strict=True)
        for row, (members, class_id) in enumerate(objects):
            covered = np.isfinite(t[members]).any(0)
            visible = covered & (t[members].min(0) == t.min(0))
            assert tight[env, row].tolist() == box_of(visible, class_id)
            assert loose[env, row].tolist() == box_of(covered, class_id)
            expected = (
                [row + 2, class_id, 1 - visible.sum() / covered.sum()] if covered.any() else -1
            )
            np.testing.assert_allclose(occlusion[env, row], expected, atol=0.01)
        t[1] = np.inf
    assert (
        tight[0, 3, 0] == -1
        and occlusion[0, 3, 2] == 1
        and occlusion[1, 2, 2] <= occlusion[0, 2, 2]
    )


def test_tight_boxes_bound_the_segmentation(tmp_path, device):
    sources = ["SemanticBoundingBox2DTight", "InstanceIndex"]
    prims = [labelled(solid, "thing") for solid in solids()]
    with open_scene(
        tmp_path, device, [*prims, View(size=(97, 64), focal_length=70).usd("", sources)]
    ) as sim:
        sim.step()
        boxes, ids = (read(sim, source)[0] for source in sources)
    assert boxes.tolist() == [box_of(ids[..., 0] == index + 2, 2) for index in range(4)]


def split_box(row):
    """The class, the least and greatest corner, and the [3, 4] transform."""
    assert row[10::4].tolist() == [0, 0, 0, 1]
    return row[0], row[1:7].reshape(2, 3), row[7:].reshape(4, 4).T[:3]


def test_a_prims_own_box_is_its_extent(tmp_path, device):
    shapes = [*solids(), Shape("Away", pose((0, -40, 0)), kind="Cone", axis="X")]
    prims = [*(labelled(shape, "thing") for shape in shapes), View().usd("", [SOLID])]
    with open_scene(tmp_path, device, prims, envs=2, meters=0.01, up="Y") as sim:
        move(sim, "/Ball", np.zeros((3, 4)), 1)
        sim.step()
        boxes = read(sim, SOLID)
    halves = np.array(
        [(0.7, 0.7, 0.7), (0.75, 0.75, 0.75), (0.7, 1.45, 0.7), (0, 0, 0), (0.75, 0.7, 0.7)]
    )
    extents = np.stack([-halves, halves], 1)
    extents[3] = shapes[3].points.min(0), shapes[3].points.max(0)
    for row, shape, extent in zip(boxes[0], shapes, extents, strict=True):
        class_id, corners, transform = split_box(row)
        assert class_id == (-1 if shape.name == "Away" else 2)
        np.testing.assert_allclose(corners, extent, atol=1e-5)
        np.testing.assert_allclose(transform, shape.transform, atol=1e-6)
    assert (boxes[1, 0] == -1).all()
    np.testing.assert_array_equal(boxes[1, 1:], boxes[0, 1:])


def test_a_groups_box_holds_its_parts_and_follows_them(tmp_path, device):
    frame = pose((0.2, -0.1, 0.3), (0.3, 0.2, -0.5), (0.8, 1.1, 0.9))
    ball, crate = solids()[:2]
    prims = [labelled(group("Cart", ball, crate, transform=frame), "cart"), View().usd("", [SOLID])]
    moved = chain(pose((0.3, 0.2, 0), (0, 0.4, 0.3)), frame)
    with open_scene(tmp_path, device, prims, envs=3) as sim:
        for shape in (ball, crate):
            move(sim, f"/Cart/{shape.name}", chain(moved, shape.transform), slice(1, 3))
        move(sim, "/Cart/Ball", np.zeros((3, 4)), 2)
        sim.step()
        boxes = read(sim, SOLID)[:, 0]
    reaches = (
        0.7 * np.linalg.norm(ball.transform[:, :3], axis=1),
        0.75 * abs(crate.transform[:, :3]).sum(1),
    )
    ends = [
        shape.transform[:, 3] + sign * reach
        for shape, reach in zip((ball, crate), reaches, strict=True)
        for sign in (-1, 1)
    ]
    for row, expected, parts in zip(
        boxes, (frame, moved, moved), (ends, ends, ends[2:]), strict=True
    ):
        _, corners, transform = split_box(row)
        np.testing.assert_allclose(transform, expected, atol=1e-5)
        np.testing.assert_allclose(corners, [np.min(parts, 0), np.max(parts, 0)], atol=1e-5)


def test_a_falling_part_does_not_carry_the_groups_frame(tmp_path, device):
    schemas = '"Ball" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])'
    ball = Shape("Ball", pose((2, 0, 0))).usd().replace('"Ball"', schemas)
    prims = [labelled(group("Stand", ball, Shape("Post")), "stand"), View().usd("", [SOLID])]
    with open_scene(tmp_path, device, prims) as sim:
        sim.step(dt=0.3)
        _, corners, transform = split_box(read(sim, SOLID)[0, 0])
        height = sim.tensor("instance.transform").numpy()[0, 0, 2, 3]
    assert height < -0.3
    np.testing.assert_allclose(transform, pose(), atol=1e-6)
    np.testing.assert_allclose(corners, [(-0.7, -0.7, height - 0.7), (2.7, 0.7, 0.7)], atol=1e-5)


def test_an_instancers_copies_have_boxes_of_their_own(tmp_path, device):
    crate = solids()[1]
    frame = pose((0, 0.5, 0), (0, 0, 0.4))
    stack = f"""def PointInstancer "Stack" {{
        rel prototypes = <Pack>
        int[] protoIndices = [0, 0]
        point3f[] positions = [(-1, 0, 0), (1, 0, 0.5)]
        {labelled(group("Pack", crate, transform=pose(turn=(0.2, 0, 0))), "pack")}
    }}"""
    with open_scene(
        tmp_path, device, [group("Yard", stack, transform=frame), View().usd("", [SOLID])]
    ) as sim:
        sim.step()
        assert list(sim.tensor(SOLID).labels) == ["/Yard/Stack[0]/Pack", "/Yard/Stack[1]/Pack"]
        boxes = read(sim, SOLID)[0]
    for row, position in zip(boxes, [(-1, 0, 0), (1, 0, 0.5)], strict=True):
        np.testing.assert_allclose(
            split_box(row)[2], chain(frame, pose(position, (0.2, 0, 0))), atol=1e-5
        )


def test_each_tile_has_its_own_rows(tmp_path, device):
    views = [
        replace(LENSES["perspective"], size=(20, 15)),
        replace(LENSES["orthographic"], size=(20, 15), transform=looking((-3, -3, 2))),
    ]
    tables, images = [TIGHT, LOOSE, SOLID, OCCLUSION], ["TargetMotionSD", "SelectionState"]
    sources = [*tables, *images, "CameraIntrinsics", "CameraParams"]
    both = replace(views[0], size=(40, 15)).usd("", sources)
    both = both.replace("</Camera>", "[</CameraA>, </CameraB>]")
    selected = group("Chosen", "int omni:selectionOutlineGroup = 1", Shape("Ball"))
    prims = [
        *cart_scene()[0],
        selected,
        views[0].usd("A", sources),
        views[1].usd("B", sources),
        both,
    ]
    with open_scene(tmp_path, device, prims, envs=2) as sim:
        sim.step()
        move(sim, "/Rock", pose((1, 1, 0)), 1)
        sim.step()

        def apart(source):
            return [read(sim, source, f"Product{name}") for name in "AB"]

        for source in tables:
            np.testing.assert_array_equal(read(sim, source), np.stack(apart(source), 2), source)
        for source in images:
            np.testing.assert_array_equal(
                read(sim, source), np.concatenate(apart(source), 2), source
            )
        for source in ("CameraIntrinsics", "CameraParams.cameraProjection"):
            np.testing.assert_array_equal(read(sim, source), np.stack(apart(source), 1), source)


def test_outputs_follow_the_mesh_that_an_environment_shows(tmp_path, device):
    transform = solids()[0].transform
    choices = "rel heddle:meshes = [</Item>, </Shelf/Box>]"
    item = labelled(Shape("Item", transform, extra=choices), "ball")
    box = Shape("Box", kind="Cube", height=1)
    shelf = group("Shelf", 'token visibility = "invisible"', labelled(box, "box"))
    sources = [TIGHT, SOLID, "SemanticSegmentation", "StableIdSemanticIdMap", "TargetMotionSD"]
    with open_scene(tmp_path, device, [item, shelf, View().usd("", sources)], envs=2) as sim:
        sim.step()
        mesh = sim.bind("/Item", attribute="heddle:mesh")
        mesh.write(np.array([0, 1], mesh.dtype).reshape(mesh.shape))
        sim.step()
        tight, solid, classes, ids, motion = (read(sim, source) for source in sources)
    np.testing.assert_array_equal(ids[0, 0, :4], ids[1, 0, :4])
    for env, (shape, half) in enumerate(((Shape("Item"), 0.7), (box, 0.5))):
        hits = np.isfinite(replace(shape, transform=transform).cast(*View().rays(), 0)[0])
        hits = hits.reshape(34, 45)
        assert ids[env, 0, 4] == 2 + env
        assert tight[env, 0].tolist() == box_of(hits, 2 + env)
        np.testing.assert_array_equal(classes[env, ..., 0], hits * (2 + env))
        np.testing.assert_allclose(solid[env, 0, :7], [2 + env, *[-half] * 3, *[half] * 3], 1e-5)
        assert (motion[env][hits, 3] == (1, -1)[env]).all()


def test_a_prim_made_invisible_has_no_box(tmp_path, device):
    prims = [labelled(Shape("Ball"), "ball"), View().usd("", [TIGHT, LOOSE, SOLID, OCCLUSION])]
    with open_scene(tmp_path, device, prims, envs=2) as sim:
        visibility = sim.bind("/Ball", attribute="visibility")
        values = visibility.read().numpy()
        values[1] = 1 - values[1]
        visibility.write(values)
        sim.step()
        for source in (TIGHT, LOOSE, SOLID, OCCLUSION):
            shown, hidden = read(sim, source)[:, 0]
            assert shown[0] == 2 and (hidden == -1).all()


@pytest.mark.parametrize("turn", [45, [45, 45]], ids=["set", "bound"])
def test_turning_a_part_leaves_the_objects_frame(tmp_path, device, turn):
    frame = pose((0.2, -0.1, 0.3), (0.1, 0.4, -0.2))
    parts = 'def Cube "A" {}', group("Beside", 'def Cube "B" {}', transform=pose((4, 0, 0)))
    pair = labelled(group("Pair", *parts, transform=frame), "pair")
    with open_scene(tmp_path, device, [pair, View().usd("", [SOLID])], envs=2) as sim:
        sim.set("/Pair/A.xformOp:rotateZ", turn)
        sim.step()
        row = read(sim, SOLID)[1, 0]
    np.testing.assert_allclose(row[1:7], [-(2**0.5), -(2**0.5), -1, 5, 2**0.5, 1], atol=1e-5)
    np.testing.assert_allclose(row[7:].reshape(4, 4).T[:3], frame, atol=1e-5)
