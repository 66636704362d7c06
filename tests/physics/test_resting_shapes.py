"""Every kind of solid, simulated on every kind of ground."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.worlds import GRAVITY, ball, box, floor, material, numbers, placed, solid

GROUNDS = ["plane", "box", "cylinder", "cone", "hull", "triangles"]


def round_solid(kind, name, position, radius, height, turn=(0, 0, 0), **options):
    lines = [f"double radius = {radius}", f"double height = {height}", *placed(position, turn)]
    return solid(kind, name, lines, **options)


def mesh(name, points, faces, lines, **options):
    geometry = [
        f"point3f[] points = [{', '.join(map(numbers, points))}]",
        f"int[] faceVertexCounts = {[len(face) for face in faces]}",
        f"int[] faceVertexIndices = {[corner for face in faces for corner in face]}",
    ]
    return solid("Mesh", name, [*geometry, *lines], **options)


def prism(name, position, sides, radius, height, turn=(0, 0, 0), **options):
    """A convex hull."""
    angles = 2 * np.pi * np.arange(sides) / sides
    points = [
        (radius * np.cos(a), radius * np.sin(a), z * height / 2) for z in (-1, 1) for a in angles
    ]
    ring = list(range(sides))
    walls = [(k, (k + 1) % sides, (k + 1) % sides + sides, k + sides) for k in ring]
    faces = [ring[::-1], [k + sides for k in ring], *walls]
    lines = ['uniform token physics:approximation = "convexHull"', *placed(position, turn)]
    return mesh(name, points, faces, lines, schemas=["PhysicsMeshCollisionAPI"], **options)


def terrain(cells=60, height=lambda x, y: 0, **options):
    """From -3 to 3."""
    steps = np.linspace(-3, 3, cells + 1)
    points = [(x, y, height(x, y)) for y in steps for x in steps]
    starts = [row * (cells + 1) + column for row in range(cells) for column in range(cells)]
    faces = [(k, k + 1, k + cells + 2, k + cells + 1) for k in starts]
    return mesh("Ground", points, faces, [], static=True, **options)


def ground(kind, **options):
    """Its top is at z = 0."""
    if kind == "plane":
        return floor(**options)
    if kind == "triangles":
        return terrain(**options)
    if kind == "box":
        return box("Ground", (0, 0, -10), (1500, 1500, 20), static=True, **options)
    if kind == "hull":
        return prism("Ground", (0, 0, -0.5), 12, 4, 1, static=True, **options)
    return round_solid(
        kind.title(), "Ground", (0, 0, -0.5), 4, 1, (180, 0, 0), static=True, **options
    )


@pytest.mark.parametrize("kind", GROUNDS)
def test_each_solid_comes_to_rest_at_its_height(world, kind):
    spots = [(x, y, 0.25) for x in (-1.03, 0, 1.07) for y in (-1.1, 0, 0.95)]
    tilted, lying = (7, 4, 30), (0, 85, 30)
    sim = world(
        ground(kind),
        ball("Ball", spots[0], 0.1),
        round_solid("Capsule", "Capsule", spots[1], 0.08, 0.2, lying),
        box("Box", spots[2], (0.3, 0.2, 0.1), tilted),
        round_solid("Cylinder", "Standing", spots[3], 0.12, 0.14, tilted),
        round_solid("Cylinder", "Lying", spots[4], 0.09, 0.3, lying),
        round_solid("Cone", "Cone", spots[5], 0.15, 0.22, tilted),
        round_solid("Cone", "Toppled", spots[6], 0.09, 0.24, (0, 105, 0)),
        prism("Prism", spots[7], 32, 0.15, 0.12, tilted),
        prism("Pencil", spots[8], 6, 0.1, 0.3, (86, 0, 10)),
    )
    sim.run(2)
    heights = sim.record("rigid.positions", 0.5)[:, :, 2]
    # A cone's centre of mass is a quarter of the way up.
    on_side = 0.18 * 0.09 / np.hypot(0.09, 0.24)
    expected = [0.1, 0.08, 0.05, 0.07, 0.09, 0.055, on_side, 0.06, 0.1 * np.cos(np.pi / 6)]
    assert_allclose(heights[-1], expected, atol=5e-4)
    assert_allclose(np.ptp(heights, axis=0), 0, atol=1e-4)
    cannot_roll = [2, 3, 5, 7, 8]
    assert_allclose(sim["rigid.linear_velocities"][cannot_roll], 0, atol=1e-3)
    assert_allclose(sim["rigid.angular_velocities"][cannot_roll], 0, atol=1e-2)


@pytest.mark.parametrize("kind", GROUNDS)
def test_a_cylinder_rolls_straight_and_smoothly(world, kind):
    heading = np.array([np.cos(np.radians(20)), np.sin(np.radians(20)), 0])
    start = np.array([-1.5, -0.5, 0.2])
    sim = world(ground(kind), round_solid("Cylinder", "Wheel", start, 0.2, 0.1, (90, 0, 20)))
    sim["rigid.linear_velocities"] = heading
    sim["rigid.angular_velocities"] = np.cross((0, 0, 1), heading) / 0.2
    path = sim.record("rigid.positions", 3)[:, 0] - start
    assert_allclose(path[:, 2], 0, atol=2e-4)
    assert_allclose(np.cross(path, heading)[:, 2], 0, atol=5e-3)
    assert_allclose(sim["rigid.linear_velocities"][0], heading, atol=0.01)


@pytest.mark.parametrize("friction", [0, 0.1])
def test_solids_slide_over_a_fine_mesh_without_catching(world, friction):
    sim = world(
        material("Ice", friction=friction),
        terrain(bound="Ice"),
        box("Square", (-2, -2, 0.05), (0.2, 0.2, 0.1), bound="Ice"),
        box("Turned", (-2, -1, 0.05), (0.3, 0.2, 0.1), (0, 0, 25), bound="Ice"),
        round_solid("Cylinder", "Puck", (-2, 0, 0.05), 0.15, 0.1, bound="Ice"),
        prism("Nut", (-2, 1, 0.05), 6, 0.15, 0.1, bound="Ice"),
        box("OnTheRim", (-2, 2.95, 0.05), (0.3, 0.3, 0.1), bound="Ice"),
    )
    sim["rigid.linear_velocities"] = (2, 0, 0)
    velocities = sim.record("rigid.linear_velocities", 1.5)
    expected = np.zeros_like(velocities)
    expected[:, :, 0] = 2 - friction * GRAVITY * np.arange(1, 91)[:, None] / 60
    assert_allclose(velocities, expected, atol=0.01)


def test_solids_settle_on_rough_terrain(world):
    def bumps(x, y):
        return 0.04 * np.sin(7 * x) * np.cos(9 * y)

    spots = [(x, y, 0.3) for x in (-1.6, -0.5, 0.6, 1.5) for y in (-1.2, 0.1, 1.3)]
    makers = [
        lambda name, spot: box(name, spot, (0.5, 0.4, 0.1), (10, 5, 20)),
        lambda name, spot: round_solid("Cylinder", name, spot, 0.25, 0.1, (10, 5, 20)),
        lambda name, spot: prism(name, spot, 7, 0.25, 0.1, (10, 5, 20)),
        lambda name, spot: round_solid("Capsule", name, spot, 0.05, 0.5, (80, 5, 20)),
    ]
    sim = world(
        terrain(height=bumps), *(makers[k % 4](f"Solid{k}", spot) for k, spot in enumerate(spots))
    )
    sim.run(3)
    path = sim.record("rigid.positions", 0.5)
    # Nothing slows what rolls, so cylinders and capsules may rock for ever.
    assert_allclose(np.ptp(path[:, ::2], axis=0), 0, atol=1e-4)
    assert_allclose(path[-1, :, 2], 0.06, atol=0.045)


def test_a_tower_of_mixed_solids_stands(world):
    sim = world(
        floor(),
        round_solid("Cylinder", "First", (0, 0, 0.1), 0.2, 0.2),
        round_solid("Cylinder", "Second", (0, 0, 0.3), 0.2, 0.2),
        prism("Third", (0.02, 0, 0.5), 6, 0.2, 0.2),
        prism("Fourth", (0.02, 0, 0.7), 6, 0.2, 0.2),
        box("Fifth", (0, 0.03, 0.9), (0.3, 0.3, 0.2), (0, 0, 20)),
        round_solid("Cone", "Sixth", (0, 0, 1.1), 0.2, 0.2),
    )
    start = sim["rigid.positions"]
    sim.run(5)
    assert_allclose(sim["rigid.positions"], start, atol=1e-3)
