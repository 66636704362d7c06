"""Distances and ids, against closed forms and the reference ray caster."""

from dataclasses import replace

import numpy as np
import pytest
from reference_scene import (
    Mesh,
    Plane,
    Shape,
    View,
    check_geometry,
    dome,
    globe,
    grid_faces,
    looking,
    pose,
    render,
)

ROUND = ["Capsule", "Cylinder", "Cone"]
SOLIDS = ["Sphere", "Cube", *ROUND]
KINDS = [("Sphere", "Z"), ("Cube", "Z"), *((k, a) for k in [*ROUND, "Plane"] for a in "XYZ")]
TILTED = pose((0.2, 0.1, -0.1), (0.5, -0.3, 0.9))
WARPED = TILTED @ np.array([[-1.3, 0.3, 0, 0], [0, 0.6, 0, 0], [0.2, 0, 1.1, 0], [0, 0, 0, 1]])


@pytest.mark.parametrize("transform", [TILTED, WARPED], ids=["tilted", "mirrored and sheared"])
@pytest.mark.parametrize(("kind", "axis"), KINDS)
def test_each_shape(tmp_path, device, kind, axis, transform):
    if kind == "Plane":
        shape = Plane("A", transform, axis=axis)
    else:
        shape = Shape("A", transform, kind=kind, axis=axis)
    check_geometry(render(tmp_path, device, [View(), dome(), shape]), View(), [shape])


@pytest.mark.parametrize("kind", SOLIDS)
@pytest.mark.parametrize(
    "view",
    [
        View(looking((0.1, -0.1, -0.2), (1, 2, 1)), focal_length=9),
        View(looking((0, 0, 4), up=(0, 1, 0)), size=(33, 33), focal_length=None),
        View(looking((0, 0, -4), up=(0, 1, 0)), size=(33, 33), focal_length=None),
        View(looking((4, 0, 0)), size=(33, 32), focal_length=None),
        View(looking((1.4, 0, -3)), focal_length=None),
        View(looking((300, -400, 200)), focal_length=4000),
        View(clipping=(4.75, 5.6)),
    ],
    ids=["inside", "above", "below", "side", "along the cone's slope", "distant", "clipped"],
)
def test_awkward_rays(tmp_path, device, kind, view):
    shape = Shape("A", kind=kind)
    check_geometry(render(tmp_path, device, [view, dome(), shape]), view, [shape])


def test_shared_meshes_among_shapes(tmp_path, device):
    random = np.random.default_rng(1)
    points = (random.uniform(-1, 1, (150, 1, 3)) + random.normal(0, 0.2, (150, 3, 3))).round(3)
    soup = {"points": points.reshape(-1, 3), "faces": np.arange(450).reshape(-1, 3)}
    ball, faces = globe(6, 9)
    solids = [
        Mesh("A", TILTED, **soup),
        Shape("B", pose((1.2, 0.5, 0))),
        Mesh("C", pose((-1.5, 0, 0.5), (1, 0, 0), (0.8, -0.5, 1)), **soup),
        Mesh("D", pose((0.5, -1.5, 0), scale=(0.5, 0.5, 0.3)), points=ball, faces=faces),
        Plane("E", pose((0, 0, -1)), width=9, length=7),
    ]
    images = render(tmp_path, device, [View(), dome(), *solids])
    check_geometry(images, View(), solids)
    assert set(images["ids"]) == {0, 2, 3, 4, 5, 6}


def test_concave_faces_and_holes(tmp_path, device):
    view = View(pose((2, 1.5, 5)), size=(4, 3), aperture=(40, 30), focal_length=None)
    mesh = """def Mesh "M" {
        point3f[] points = [(0, 0, 0), (3, 0, 0), (3, 3, 0), (2, 3, 0), (2, 1, 0), (1, 1, 0),
                            (1, 2, 0), (0, 2, 0), (4, 0, 0), (4, 3, 0)]
        int[] faceVertexCounts = [4, 8]
        int[] faceVertexIndices = [1, 8, 9, 2, 0, 1, 2, 3, 4, 5, 6, 7]
        int[] holeIndices = [0]
    }"""
    ids = render(tmp_path, device, [view, dome(), mesh])["ids"]
    assert ids.reshape(3, 4).tolist() == [[0, 0, 2, 0], [2, 0, 2, 0], [2, 2, 2, 0]]


@pytest.mark.parametrize("distance", [3, 3000])
@pytest.mark.parametrize("focal_length", [40, None])
def test_rays_through_shared_corners_and_edges_all_hit(tmp_path, device, focal_length, distance):
    """Every pixel's ray is aimed at a corner, an edge or a diagonal of a bumpy sheet."""
    view = View(looking(np.array([0.6, -0.7, 0.4]) * distance), (81, 81), (20, 20))
    view.focal_length = focal_length and focal_length * distance
    origins, directions = (array.reshape(81, 81, 3)[::2, ::2] for array in view.rays())
    depths = distance + np.random.default_rng(2).uniform(0, 0.01, (41, 41, 1))
    points = (origins + depths * directions).reshape(-1, 3)
    sheet = Mesh("Sheet", points=points, faces=grid_faces(41, 41))
    ids = render(tmp_path, device, [view, dome(), sheet])["ids"].reshape(81, 81)
    assert (ids[1:-1, 1:-1] == 2).all()


@pytest.mark.parametrize("focal_length", [30, None])
@pytest.mark.parametrize("meters", [1, 0.01])
def test_intrinsics_and_units(tmp_path, device, focal_length, meters):
    view = View(size=(37, 50), aperture=(41, 23), offset=(5, -3), focal_length=focal_length)
    solids = [Shape("A", TILTED, kind="Cube"), Plane("B", pose((0, 0, -1)), width=8, length=8)]
    images = render(tmp_path, device, [view, dome(), *solids], meters=meters)
    check_geometry(images, view, solids, meters)


@pytest.mark.parametrize(
    ("policy", "size", "extra", "rendered_aperture"),
    [
        (None, (48, 24), "", (60, 30)),
        (None, (24, 48), "", (30, 60)),
        (None, (24, 24), "float pixelAspectRatio = 2", (60, 30)),
        ("cropAperture", (48, 24), "", (30, 15)),
        ("cropAperture", (24, 48), "", (15, 30)),
        ("adjustApertureWidth", (24, 48), "", (15, 30)),
        ("adjustApertureHeight", (48, 24), "", (30, 15)),
    ],
)
def test_conform_policies(tmp_path, device, policy, size, extra, rendered_aperture):
    view = View(size=size, aperture=(30, 30), offset=(2, 1), policy=policy, product_extra=extra)
    cube = Shape("A", TILTED, kind="Cube")
    images = render(tmp_path, device, [view, dome(), cube])
    check_geometry(images, replace(view, aperture=rendered_aperture), [cube])


def test_a_cameras_scale_is_dropped(tmp_path, device):
    scaled = View(View().transform * (3, 0.5, 7, 1))
    cube = Shape("A", TILTED, kind="Cube")
    check_geometry(render(tmp_path, device, [scaled, dome(), cube]), View(), [cube])


def test_row_zero_is_the_top_and_misses_are_infinite(tmp_path, device):
    view = View(pose((0, 0, 500)), size=(2, 2), aperture=(40, 40), focal_length=None)
    ball = Shape("A", pose((-1, 1, 0)), radius=0.5)
    images = render(tmp_path, device, [view, dome(), ball], meters=0.01)
    assert images["ids"].dtype == np.uint32
    assert images["ids"].tolist() == [2, 0, 0, 0]
    np.testing.assert_allclose(images["depth"], [4.995, np.inf, np.inf, np.inf], rtol=1e-6)
