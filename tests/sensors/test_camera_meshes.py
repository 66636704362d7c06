"""Meshes that strain the pairing of triangles, and the few bits of a tree's boxes."""

import numpy as np
import pytest
from reference_scene import Mesh, View, check_geometry, dome, globe, looking, pose, render


def triangles_of(points, quads):
    """[triangle, corner, 3]"""
    return np.float32(points)[np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])]


def soup(corners, transform=None):
    """Each triangle has points of its own, as in a mesh that came from an STL file."""
    faces = np.arange(corners.size // 3).reshape(-1, 3)
    transform = pose() if transform is None else transform
    return Mesh("Soup", transform, points=np.float32(corners).reshape(-1, 3), faces=faces)


@pytest.mark.parametrize("shift", [0, 500])
def test_no_ray_leaves_a_closed_mesh(tmp_path, device, shift):
    random = np.random.default_rng(0)
    points, quads = globe(30, 41)
    points = points * (1 + 0.2 * np.sin(7 * points).sum(-1, keepdims=True)) + shift
    corners = random.permutation(triangles_of(points, quads))
    corners[::3] = corners[::3, ::-1]
    transform = pose((1, 2, 3), (0.3, 0.5, -1), (2, 0.5, 1))
    eye = transform @ (shift + 0.1, shift, shift - 0.05, 1)
    view = View(looking(eye, eye + np.array([1, 2, 0.5])), (120, 120), focal_length=8)
    assert (render(tmp_path, device, [view, dome(), soup(corners, transform)])["ids"] == 2).all()


def test_fins_on_one_edge_and_repeated_triangles(tmp_path, device):
    angles = np.linspace(0, 2 * np.pi, 7, endpoint=False)
    tips = np.stack([np.cos(angles), np.sin(angles), 0.3 * np.sin(3 * angles)], -1) * 1.5
    fins = np.array([[(0, 0, -1), (0, 0, 1), tip] for tip in tips])
    flat = [[(0, 0, -1), (0, 0, 1), (0, 0, 1)], [(0, 0, 0)] * 3]
    mesh, view = soup(np.concatenate([fins, fins[:2], fins[3:4, ::-1], flat])), View()
    check_geometry(render(tmp_path, device, [view, dome(), mesh]), view, [mesh])


def test_specks_in_a_mesh_a_million_times_their_size(tmp_path, device):
    random = np.random.default_rng(1)
    specks = random.uniform(-0.01, 0.01, (300, 1, 3)) + random.normal(0, 0.001, (300, 3, 3))
    floor = [[(-1000, -900, -0.02), (2000, -900, -0.02), (-1000, 1500, -0.02)]]
    mesh = soup(np.concatenate([specks, floor]))
    view = View(looking((0.02, -0.03, 0.03)), clipping=(0.001, 1e4))
    check_geometry(render(tmp_path, device, [view, dome(), mesh]), view, [mesh])


@pytest.mark.parametrize("count", [1, 2, 3, 5, 17])
def test_a_few_triangles(tmp_path, device, count):
    spread = np.random.default_rng(4).normal(0, 0.6, (count, 3, 3))
    mesh, view = soup(spread + np.array([(-1, -1, 0), (1, 0, 0), (0, 0, 1)])), View()
    check_geometry(render(tmp_path, device, [view, dome(), mesh]), view, [mesh])


@pytest.mark.parametrize(("focal_length", "near"), [(40, 0.01), (None, 0.01), (None, -9)])
def test_meshes_whose_boxes_lie_within_each_other(tmp_path, device, focal_length, near):
    """The larger its box, the fewer rays a mesh stops, so most go through all the boxes."""
    random = np.random.default_rng(2)
    points, quads = globe(8, 10)
    meshes = []
    for layer in random.permutation(40):
        corners = random.permutation(triangles_of(points, quads))[: 80 // (layer + 1)]
        reach = np.linspace(-1, 1, 2).repeat(9).reshape(2, 3, 3)  # two corners of its box
        meshes.append(soup(np.concatenate([corners, reach]) * (0.7 + 0.02 * layer)))
        meshes[-1].name = f"Layer{layer}"
    view = View(focal_length=focal_length, clipping=(near, 100))
    if near < 0:
        view.transform[:, 3] *= -1
    check_geometry(render(tmp_path, device, [view, dome(), *meshes]), view, meshes)
