"""Nested scenes of off-centre bodies for the tests of bindings, and the rotations they need."""

import numpy as np

from support import worlds
from support.worlds import numbers

GRAVITY = np.array([0, 0, -9.81])
TILT = np.array([0.1, 0.5, -0.7, 0.5])  # x, y, z, w
UPRIGHT = np.array([0.0, 0, 0, 1])


def matrices(quaternions):
    x, y, z, w = np.moveaxis(quaternions / np.linalg.norm(quaternions, axis=-1)[..., None], -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def rotate(quaternions, vectors):
    return (matrices(quaternions) @ np.asarray(vectors)[..., None])[..., 0]


def assert_same_poses(actual, expected, tolerance=2e-5):
    np.testing.assert_allclose(actual[..., :3], expected[..., :3], atol=tolerance)
    np.testing.assert_allclose(
        matrices(actual[..., 3:]), matrices(expected[..., 3:]), atol=tolerance
    )


def _quaternion(xyzw):
    return numbers(np.roll(xyzw, 1))


def prim(kind, name, schemas=(), *lines):
    return worlds.prim(kind, name, schemas, lines)


def placed(at, turn=UPRIGHT):
    return (
        f"double3 xformOp:translate = {numbers(at)}\nquatf xformOp:orient = {_quaternion(turn)}\n"
        'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]'
    )


def ball(name, at=(0, 0, 0), radius=0.1, extra=""):
    return prim(
        "Sphere", name, ["PhysicsCollisionAPI"], f"double radius = {radius}", placed(at), extra
    )


def cube(name, size=0.2):
    return prim("Cube", name, ["PhysicsCollisionAPI"], f"double size = {size}")


def body(name, at, *lines, turn=UPRIGHT, mass=2, center=(0, 0, 0), axes=UPRIGHT, schemas=()):
    """Undamped, with principal inertias of 0.02, 0.03 and 0.04 for each unit of mass."""
    return prim(
        "Xform",
        name,
        ["PhysicsRigidBodyAPI", "PhysxRigidBodyAPI", "PhysicsMassAPI", *schemas],
        placed(at, turn),
        f"float physics:mass = {mass}",
        f"point3f physics:centerOfMass = {numbers(center)}",
        f"quatf physics:principalAxes = {_quaternion(axes)}",
        f"float3 physics:diagonalInertia = {numbers(mass * np.array([0.02, 0.03, 0.04]))}",
        "float physxRigidBody:angularDamping = 0",
        *lines,
    )


def joint(kind, name, parent, child, *lines, at=((0, 0, 0), (0, 0, 0)), turn=UPRIGHT, schemas=()):
    """`parent` and `child` are siblings of the joint; None is the world."""
    return prim(
        f"Physics{kind}Joint",
        name,
        schemas,
        f"rel physics:body0 = <../{parent}>" if parent else "",
        f"rel physics:body1 = <../{child}>",
        *(f"point3f physics:localPos{side} = {numbers(at[side])}" for side in (0, 1)),
        *(f"quatf physics:localRot{side} = {_quaternion(turn)}" for side in (0, 1)),
        *lines,
    )


def articulation(name, *parts):
    return prim("Xform", name, ["PhysicsArticulationRootAPI"], *parts)


FLOOR = prim("Plane", "Floor", ["PhysicsCollisionAPI"], 'uniform token axis = "Z"')


def write_world(folder, *parts):
    path = folder / "world.usda"
    header = '#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Z"\n)\n'
    path.write_text(header + prim("Xform", "World", (), prim("PhysicsScene", "Physics"), *parts))
    return path


def _tendon(name, **values):
    return "\n".join(f"float physxTendon:{name}:{key} = {value}" for key, value in values.items())


def arm(name, y, has_tendons=False):
    """A fixed base, a driven hinge about y, and a slide along x; each link has one ball."""
    tendon_root = ["PhysxTendonAxisRootAPI:pull"] * has_tendons
    hinge = [
        'uniform token physics:axis = "Y"',
        "float physics:lowerLimit = -90\nfloat physics:upperLimit = 45",
        'uniform token drive:angular:physics:type = "acceleration"',
        "float drive:angular:physics:stiffness = 2\nfloat drive:angular:physics:damping = 0.5",
        "float drive:angular:physics:maxForce = 70",
        "float drive:angular:physics:targetPosition = 30",
        "float drive:angular:physics:targetVelocity = 10",
    ]
    ends = ["", ""]
    if has_tendons:
        hinge += [
            "float[] physxTendon:pull:gearing = [0.01]",
            _tendon("pull", stiffness=3, damping=4, limitStiffness=5, offset=0.25),
            _tendon("pull", restLength=0.5, lowerLimit=-6, upperLimit=7),
        ]
        ends = [
            _tendon("top", stiffness=13, damping=14, limitStiffness=15, offset=0.125),
            "rel physxTendon:end:parentLink = <../base>\n"
            'token physxTendon:end:parentAttachment = "top"',
        ]
    anchors = [["PhysxTendonAttachmentRootAPI:top"], ["PhysxTendonAttachmentLeafAPI:end"]]
    return articulation(
        name,
        body("base", (0, y, 2), ball("shape"), ends[0], schemas=anchors[0] * has_tendons),
        body("upper", (0.5, y, 2), ball("shape"), mass=3, center=(0.1, 0.02, 0.03), axes=TILT),
        body("hand", (1, y, 2), ball("shape"), ends[1], mass=1, schemas=anchors[1] * has_tendons),
        joint("Fixed", "mount", None, "base", at=((0, y, 2), (0, 0, 0))),
        joint(
            "Revolute",
            "shoulder",
            "base",
            "upper",
            *hinge,
            at=((0.25, 0, 0), (-0.25, 0, 0)),
            schemas=["PhysicsDriveAPI:angular", *tendon_root],
        ),
        joint("Prismatic", "reach", "upper", "hand", at=((0.5, 0, 0), (0, 0, 0))),
    )


CENTER = np.array([0.05, -0.1, 0.2])


def zoo(folder):
    """Three tilted, off-centre boxes in the air, and two arms, of which one has tendons."""
    boxes = [
        body(name, (5 + 2 * index, 1, 3), *shapes, turn=TILT, mass=index + 1, center=CENTER)
        for index, (name, shapes) in enumerate(
            [("box2", [cube("a"), ball("b")]), ("box10", [cube("a")]), ("box1", [])]
        )
    ]
    return write_world(folder, FLOOR, *boxes, arm("ArmA", 0, True), arm("ArmB", 3))
