"""Writes the text of physics prims, and turns what is read back into matrices."""

import numpy as np

BODY, COLLIDER, MASS = "PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"
ROOT, MESH = "PhysicsArticulationRootAPI", "PhysicsMeshCollisionAPI"
SPHERE, CAPSULE, BOX, CYLINDER, CONE, HULL, PLANE, TRIANGLES = range(8)
DEGREE = np.pi / 180


def prim(kind, name, *lines, apis=()):
    return f"def {kind} '{name}' (apiSchemas = {list(apis)})\n{{\n" + "\n".join(lines) + "\n}"


def body(name, *lines, apis=()):
    return prim("Cube", name, *lines, apis=[BODY, COLLIDER, *apis])


def joint(kind, name, first, second, *lines, apis=()):
    ends = [f"rel physics:body{side} = </{end}>" for side, end in enumerate((first, second)) if end]
    return prim(f"Physics{kind}Joint", name, *ends, *lines, apis=apis)


def floats(prefix, **values):
    return "\n".join(f"float {prefix}:{name} = {value}" for name, value in values.items())


def targets(name, *paths):
    return f"rel {name} = [{', '.join(f'</{path}>' for path in paths)}]"


def row(numbers):
    return tuple(float(number) for number in numbers)


def placed(at=(0, 0, 0), turn=(0, 0, 0), scale=(1, 1, 1)):
    return (
        f"double3 xformOp:translate = {row(at)}\ndouble3 xformOp:rotateXYZ = {row(turn)}\n"
        f"double3 xformOp:scale = {row(scale)}\n"
        "uniform token[] xformOpOrder = ['xformOp:translate', 'xformOp:rotateXYZ', 'xformOp:scale']"
    )


def rotation(quaternion):
    """Of x, y, z, w; it acts on columns."""
    x, y, z, w = quaternion
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * (w * skew + skew @ skew) / np.dot(quaternion, quaternion)


def apply(pose, points):
    return np.asarray(points) @ rotation(pose[3:]).T + pose[:3]


def tensor(moments, quaternion):
    axes = rotation(quaternion)
    return axes @ np.diag(moments) @ axes.T


def inertia_of(read):
    return tensor(read.inertia, read.mass_frame[3:])


def names(items):
    return [item.path[1:] for item in items]


def kept_apart(scene):
    """The pairs of colliders' paths that groups or filtered pairs separate."""
    listed = {(pair.high, pair.low) for pair in scene.filtered_pairs}
    return {
        frozenset((first.path[1:], second.path[1:]))
        for high, first in enumerate(scene.colliders)
        for low, second in enumerate(scene.colliders[:high])
        if (high, low) in listed
        or scene.groups_collide[first.group * scene.group_count + second.group] == "0"
    }


def pairs(*texts):
    return {frozenset(text.split()) for text in texts}
