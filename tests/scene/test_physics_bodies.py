"""Stage settings, bodies, masses, colliders and materials."""

import itertools
from math import inf, pi

import numpy as np
import pytest
from physics_text import (
    BODY,
    BOX,
    CAPSULE,
    COLLIDER,
    CONE,
    CYLINDER,
    DEGREE,
    HULL,
    MASS,
    MESH,
    PLANE,
    SPHERE,
    TRIANGLES,
    apply,
    body,
    floats,
    inertia_of,
    names,
    placed,
    prim,
    rotation,
    targets,
    tensor,
)
from pytest import approx

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), float)
WEDGE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], float)
TILT = (20, -35, 50)


def mesh(name, approximation, *lines, apis=()):
    return prim(
        "Mesh",
        name,
        "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]",
        "int[] faceVertexCounts = [3, 3, 3, 3]",
        "int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]",
        f"uniform token physics:approximation = '{approximation}'",
        *lines,
        apis=[COLLIDER, MESH, *apis],
    )


def world_points(scene, collider):
    if collider.solid == BOX:
        points = CORNERS * collider.size
    elif collider.solid == HULL:
        points = np.reshape(scene.hulls[collider.shape].points, (-1, 3))
    else:
        points = np.reshape(scene.meshes[collider.shape].points, (-1, 3)) * collider.size
    points = apply(collider.placed, points)
    return points if collider.body < 0 else apply(scene.bodies[collider.body].placed, points)


def through_openusd(scene, path, points):
    usd, geom = pytest.importorskip("pxr.Usd"), pytest.importorskip("pxr.UsdGeom")
    stage = usd.Stage.Open(str(scene.path))
    matrix = np.array(geom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(path)))
    return points @ matrix[:3, :3] + matrix[3, :3]


def test_defaults_follow_the_stages_units(load):
    scene = load(body("A"), prim("Xform", "B", apis=[BODY]), header="kilogramsPerUnit = 0.001")
    assert scene.gravity == approx([0, -981, 0])
    assert (scene.longest_substep, scene.bounce_threshold) == approx((0, 20))
    cube, bare = scene.bodies
    assert cube.mass == approx(8)
    assert (cube.angular_damping, cube.max_linear_velocity) == (0, inf)
    assert cube.max_depenetration_velocity == approx(300)
    assert (bare.mass, *bare.inertia) == approx((1, 40, 40, 40))
    (collider,) = scene.colliders
    assert (collider.contact_offset, collider.rest_offset) == approx((0.2, 0))
    assert (collider.static_friction, collider.dynamic_friction) == (0.5, 0.5)


@pytest.mark.parametrize(
    "rate",
    [
        "uint physxScene:timeStepsPerSecond = 200",
        "int newton:timeStepsPerSecond = 200",
        "double mjc:option:timestep = 0.005",
    ],
)
def test_the_first_scene_counts(load, rate):
    lines = "vector3f physics:gravityDirection = (3, 0, -4)", floats("physics", gravityMagnitude=10)
    scene = load(
        prim("PhysicsScene", "A", *lines, rate, apis=["PhysxSceneAPI"]),
        prim("PhysicsScene", "Same", *lines, rate, apis=["PhysxSceneAPI"]),
        prim("PhysicsScene", "Other", floats("physics", gravityMagnitude=-inf)),
        warns=["/Other: this PhysicsScene is ignored"],
    )
    assert (*scene.gravity, scene.longest_substep) == approx((6, 0, -8, 0.005))


def test_velocities_are_along_the_parents_axes(load):
    (read,) = load(
        prim(
            "Xform",
            "Parent",
            placed((1, 2, 3), (0, 0, 90), (2, 2, 2)),
            body(
                "A",
                placed((0, 0, 0), (0, 0, 90), (2, 3, 4)),
                "vector3f physics:velocity = (1, 0, 0)",
                "vector3f physics:angularVelocity = (0, 180, 0)",
                floats(
                    "physxRigidBody", maxAngularVelocity=90, maxLinearVelocity=3e38, linearDamping=2
                ),
                "bool physxRigidBody:disableGravity = 1",
                apis=["PhysxRigidBodyAPI"],
            ),
        )
    ).bodies
    assert read.placed == approx([1, 2, 3, 0, 0, 1, 0], abs=1e-6)
    assert read.linear_velocity + read.angular_velocity == approx([0, 1, 0, -pi, 0, 0], abs=1e-6)
    assert (read.max_angular_velocity, read.max_linear_velocity) == approx((90 * DEGREE, inf))
    assert (read.linear_damping, read.angular_damping, read.ignores_gravity) == approx((2, 0.05, 1))


def test_prims_ride_on_the_nearest_enabled_body(load):
    def cube(name, *lines):
        return prim("Cube", name, *lines, apis=[COLLIDER])

    scene = load(
        cube("Floor"),
        body(
            "A",
            prim("Camera", "Eye"),
            cube("Part"),
            body("B", cube("Part")),
            cube("Reset", "uniform token[] xformOpOrder = ['!resetXformStack!']"),
            body("Off", "bool physics:rigidBodyEnabled = 0", cube("Part")),
            body("Moved", "bool physics:kinematicEnabled = 1"),
        ),
    )
    assert names(scene.bodies) == ["A", "A/B", "A/Moved"]
    assert [read.is_kinematic for read in scene.bodies] == [0, 0, 1]
    expected = [-1, 0, 0, 1, 1, -1, -1, -1, 2]
    assert [collider.body for collider in scene.colliders] == expected
    assert [instance.body for instance in scene.instances] == expected
    assert scene.cameras[0].body == 0


@pytest.mark.parametrize(
    ("on_body", "on_collider", "of_material", "mass"),
    [
        ({}, {}, 0, 8000),
        ({"mass": 0}, {}, 2, 16),
        ({"density": 3}, {}, 2, 24),
        ({"density": 3}, {"density": 4}, 2, 32),
        ({"density": 3}, {"density": 4, "mass": 5}, 2, 5),
        ({"mass": 6}, {"mass": 5}, 2, 6),
    ],
)
def test_the_first_source_of_mass_wins(load, on_body, on_collider, of_material, mass):
    part = prim("Cube", "C", floats("physics", **on_collider), apis=[COLLIDER, MASS])
    binding = targets("material:binding:physics", "M")
    (read,) = load(
        prim("Material", "M", floats("physics", density=of_material), apis=["PhysicsMaterialAPI"]),
        prim("Xform", "A", floats("physics", **on_body), binding, part, apis=[BODY, MASS]),
    ).bodies
    assert (read.mass, *read.inertia) == approx((mass, *[mass * 2 / 3] * 3))


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 2, 2), (1, 2, -3)])
@pytest.mark.parametrize("kind", ["Sphere", "Cube", "Capsule", "Cylinder", "Cone", "Mesh"])
def test_mass_agrees_with_an_integral(load, kind, scale):
    ticks = (np.arange(100) + 0.5) / 100
    cells = np.stack(np.meshgrid(ticks, ticks + 0.002, ticks - 0.001), -1).reshape(-1, 3)
    low, size = ((0, 0, 0), (1, 2, 3)) if kind == "Mesh" else ((-2, -1, -1), (4, 2, 2))
    cells = low + cells * size
    along, across = cells[:, 0], np.hypot(cells[:, 1], cells[:, 2])
    inside = {
        "Sphere": np.hypot(along, across) < 1,
        "Cube": abs(along) < 1,
        "Capsule": np.hypot(np.maximum(abs(along) - 1, 0), across) < 1,
        "Cylinder": (abs(along) < 1) & (across < 1),
        "Cone": (along > -1) & (across < (1 - along) / 2),
        "Mesh": (cells / size).sum(1) < 1,
    }[kind]
    lines = (
        placed((1, 2, 3), TILT, scale),
        "double radius = 1",
        "double height = 2",
        "token axis = 'X'",
    )
    part = (
        mesh("C", "convexHull", lines[0])
        if kind == "Mesh"
        else prim(kind, "C", *lines, apis=[COLLIDER])
    )
    scene = load(prim("Xform", "A", part, apis=[BODY]))
    points = through_openusd(scene, "/A/C", cells[inside])
    mass = 1000 * inside.mean() * np.prod(size) * abs(np.prod(scale))
    spread = np.cov(points.T)
    inertia = mass * (np.trace(spread) * np.eye(3) - spread)
    (read,) = scene.bodies
    assert read.mass == approx(mass, rel=0.01)
    assert read.mass_frame[:3] == approx(points.mean(0), abs=0.015)
    assert inertia_of(read) == approx(inertia, abs=0.015 * inertia.max())


def test_parts_add_up_about_their_common_centre(load):
    axes = (0.1, -0.5, 0.7, 0.5)
    authored = prim(
        "Sphere",
        "P",
        placed((1, 0, 0), scale=(2, 2, 2)),
        floats("physics", mass=3),
        "point3f physics:centerOfMass = (0, 1, 0)",
        "float3 physics:diagonalInertia = (2, 3, 4)",
        "quatf physics:principalAxes = (0.5, 0.1, -0.5, 0.7)",
        apis=[COLLIDER, MASS],
    )
    disabled = prim(
        "Sphere",
        "Q",
        floats("physics", mass=1),
        "bool physics:collisionEnabled = 0",
        "point3f physics:centerOfMass = (-inf, -inf, -inf)",
        "quatf physics:principalAxes = (0, 0, 0, 0)",
        apis=[COLLIDER, MASS],
    )
    scene = load(prim("Xform", "A", placed((5, 6, 7), TILT), authored, disabled, apis=[BODY]))
    offset = np.array([1, 2, 0])
    shift = 3 / 4 * (offset @ offset * np.eye(3) - np.outer(offset, offset))
    (read,) = scene.bodies
    assert names(scene.colliders) == ["A/P"]
    assert (read.mass, *read.mass_frame[:3]) == approx((4, *(0.75 * offset)), abs=1e-6)
    assert inertia_of(read) == approx(tensor((2, 3, 4), axes) + 0.4 * np.eye(3) + shift, abs=1e-5)


def test_authored_inertia_is_kept_or_raised(load):
    scene = load(
        body(
            "A",
            placed(scale=(2, 3, 4)),
            "point3f physics:centerOfMass = (1, 1, 1)",
            "float3 physics:diagonalInertia = (5, 0, 7)",
            apis=[MASS],
        ),
        body("B", "double[] newton:inertia = [4, 5, 6, 0.1, -0.2, 0.3]", apis=["NewtonMassAPI"]),
        warns=["/A: a moment of inertia is raised"],
    )
    assert scene.bodies[0].mass_frame == approx([2, 3, 4, 0, 0, 0, 1])
    assert scene.bodies[0].inertia == approx([5, 7e-6, 7])
    full = np.array([[4, 0.1, -0.2], [0.1, 5, 0.3], [-0.2, 0.3, 6]])
    assert inertia_of(scene.bodies[1]) == approx(full, abs=1e-5)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("sign", [1, -1])
def test_round_solids_are_turned_to_z(load, axis, sign):
    long = np.where(np.arange(3) == axis, 3 * sign, 2)
    lines = f"token axis = '{'XYZ'[axis]}'", "double radius = 0.5", "double height = 4"
    kinds = {"Capsule": sign * np.full(3, 2), "Cylinder": long, "Cone": long, "Plane": long}
    scene = load(
        *[
            prim(kind, kind, placed((1, 2, 3), TILT, scale), *lines, apis=[COLLIDER])
            for kind, scale in kinds.items()
        ]
    )
    assert [collider.solid for collider in scene.colliders] == [CAPSULE, CYLINDER, CONE, PLANE]
    for collider, half in zip(scene.colliders, (4, 6, 6, None), strict=True):
        origin, tip = through_openusd(
            scene, collider.path, np.array([np.zeros(3), np.eye(3)[axis]])
        )
        direction = (tip - origin) / np.linalg.norm(tip - origin)
        assert collider.placed[:3] == approx(origin)
        assert rotation(collider.placed[3:])[:, 2] == approx(direction, abs=1e-6)
        assert half is None or collider.size == approx([1, 1, half])


@pytest.mark.parametrize("outer", [(2, 2, 2), (-2, 2, 2), (1, 2, 3), (1, -2, 3)])
@pytest.mark.parametrize("inner", [(1, 2, 3), (-1, 0.5, -1.5), (1, 1, -2)])
def test_corners_land_where_openusd_puts_them(load, outer, inner):
    where = placed((1, -2, 0.5), TILT, inner)
    parts = (
        prim("Cube", "Box", where, apis=[COLLIDER]),
        mesh("Hull", "convexHull", where),
        mesh("Soup", "none", where),
    )
    scene = load(
        prim(
            "Xform",
            "A",
            placed((3, 2, 1), (70, 10, -20), outer),
            "bool physics:kinematicEnabled = 1",
            *parts,
            apis=[BODY],
        )
    )
    is_sheared = abs(outer[0]) != outer[2]
    assert [part.solid for part in scene.colliders] == [
        HULL if is_sheared else BOX,
        HULL,
        TRIANGLES,
    ]
    for collider, points in zip(scene.colliders, (CORNERS, WEDGE, WEDGE), strict=True):
        ours, theirs = world_points(scene, collider), through_openusd(scene, collider.path, points)
        assert len(ours) == len(theirs)
        assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(0).max() < 1e-5


def test_an_ellipsoid_is_a_hull_that_its_copies_share(load):
    scene = load(
        *[
            prim(
                "Sphere",
                f"S{turn}",
                placed(turn=(turn, 2 * turn, 0), scale=(1, 2, 3)),
                apis=[COLLIDER],
            )
            for turn in (0, 17, 40)
        ]
    )
    assert [collider.solid for collider in scene.colliders] == [HULL] * 3
    assert len(scene.hulls) == 1
    points = world_points(scene, scene.colliders[0])
    assert np.linalg.norm(points / (1, 2, 3), axis=1) == approx(np.ones(62), abs=1e-6)
    assert points.max(0) == approx([1, 2, 3])


def test_mesh_approximations(load):
    scene = load(
        mesh("Box", "boundingCube", placed(scale=(2, 1, 1)), apis=[BODY]),
        mesh("Ball", "boundingSphere", apis=[BODY]),
        mesh("Loose", "none", apis=[BODY]),
        mesh("Hull", "convexHull", apis=[BODY]),
        mesh("Static", "convexDecomposition"),
        warns=["/Loose: a Mesh on a dynamic body collides as its convex hull"],
    )
    assert [part.solid for part in scene.colliders] == [BOX, SPHERE, HULL, HULL, TRIANGLES]
    box, ball = scene.colliders[:2]
    assert box.placed[:3] + box.size == approx([1, 1, 1.5] * 2)
    assert (*ball.placed[:3], ball.size[0]) == approx((0.5, 1, 1.5, 3.5**0.5))
    assert len(scene.hulls) == 1


def test_the_api_on_a_group_reaches_its_shapes(load):
    hidden = prim("Cube", "C", "token visibility = 'invisible'", "token purpose = 'guide'")
    scene = load(
        prim(
            "Scope",
            "A",
            floats("physxCollision", contactOffset=0.5, restOffset=0.25),
            prim("Xform", "B", hidden),
            apis=[COLLIDER, "PhysxCollisionAPI"],
        ),
        prim(
            "Xform",
            "D",
            prim("Cube", "Own", apis=[COLLIDER]),
            prim("Cube", "Visual"),
            apis=[COLLIDER],
        ),
    )
    assert names(scene.colliders) == ["A/B/C", "D/Own"]
    assert (scene.colliders[0].contact_offset, scene.colliders[0].rest_offset) == (0.5, 0.25)


def test_materials_are_bound_and_inherited(load):
    def material(name, friction, *lines):
        return prim(
            "Material",
            name,
            floats("physics", dynamicFriction=friction),
            *lines,
            apis=["PhysicsMaterialAPI", "PhysxMaterialAPI"],
        )

    def cube(name, *lines, apis=()):
        return prim("Cube", name, *lines, apis=[COLLIDER, *apis])

    physics, general = "material:binding:physics", "material:binding"
    scene = load(
        material(
            "M1",
            1,
            floats("physics", staticFriction=1.5, restitution=0.25),
            "token physxMaterial:frictionCombineMode = 'multiply'",
            "token physxMaterial:restitutionCombineMode = 'max'",
        ),
        material("M2", 2),
        material("Unused", 9),
        cube(
            "A",
            targets(physics, "M1"),
            cube("B", targets(general, "M2")),
            cube("C", targets(physics, "M2")),
        ),
        cube("D", targets(general, "M2")),
        cube(
            "E",
            targets(physics, "M1") + " (bindMaterialAs = 'strongerThanDescendants')",
            cube("F", targets(physics, "M2")),
        ),
        cube("G", floats("physics", dynamicFriction=3), apis=["PhysicsMaterialAPI"]),
    )
    assert [part.dynamic_friction for part in scene.colliders] == [1, 1, 2, 2, 1, 1, 3]
    first, second = scene.colliders[0], scene.colliders[2]
    assert (first.static_friction, first.restitution, second.static_friction) == (1.5, 0.25, 2)
    assert (first.friction_mixing, first.restitution_mixing, second.friction_mixing) == (2, 3, 0)


def test_a_moved_centre_shifts_the_inertia_as_in_openusd(load):
    pytest.importorskip("pxr")
    from pxr import Gf, Usd, UsdPhysics

    def describe_cube(_):
        cube = UsdPhysics.RigidBodyAPI.MassInformation()
        cube.volume, cube.inertia = 8, Gf.Matrix3f(16 / 3)
        cube.centerOfMass, cube.localPos, cube.localRot = (
            Gf.Vec3f(0),
            Gf.Vec3f(1, 0, 0),
            Gf.Quatf(1),
        )
        return cube

    scene = load(
        prim(
            "Xform",
            "A",
            floats("physics", mass=5),
            "point3f physics:centerOfMass = (0.5, 1, -2)",
            prim("Cube", "C", placed((1, 0, 0)), apis=[COLLIDER]),
            apis=[BODY, MASS],
        )
    )
    stage = Usd.Stage.Open(str(scene.path))
    mass, moments, centre, _ = UsdPhysics.RigidBodyAPI(
        stage.GetPrimAtPath("/A")
    ).ComputeMassProperties(describe_cube)
    (read,) = scene.bodies
    assert (read.mass, *read.mass_frame[:3]) == approx((mass, *centre))
    assert sorted(read.inertia) == approx(sorted(moments), rel=1e-5)
