"""Physics scenes as text: in metres, with Z up and all prims at the root."""

import numpy as np

import heddle

GRAVITY = 9.81


def numbers(values):
    return "(" + ", ".join(repr(float(value)) for value in values) + ")"


def prim(kind, name, schemas=(), lines=()):
    applied = ", ".join(f'"{schema}"' for schema in schemas)
    head = f'def {kind} "{name}" (prepend apiSchemas = [{applied}]) {{'
    head = head if schemas else f'def {kind} "{name}" {{'
    return "\n".join([head, *lines, "}\n"])


def placed(position, turn=(0, 0, 0), size=(1, 1, 1)):
    """`turn` is in degrees, about X, Y and Z in that order."""
    return [
        f"double3 xformOp:translate = {numbers(position)}",
        f"double3 xformOp:rotateXYZ = {numbers(turn)}",
        f"double3 xformOp:scale = {numbers(size)}",
        "uniform token[] xformOpOrder = "
        '["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]',
    ]


def material(name, friction=0.5, static=None, restitution=0):
    lines = [
        f"float physics:dynamicFriction = {friction}",
        f"float physics:staticFriction = {friction if static is None else static}",
        f"float physics:restitution = {restitution}",
    ]
    return prim("Material", name, ["PhysicsMaterialAPI"], lines)


def solid(kind, name, lines, mass=None, static=False, bound=None, schemas=()):
    """A collider that is its own body, unless it is `static`."""
    schemas = ["PhysicsCollisionAPI", *schemas, *([] if static else ["PhysicsRigidBodyAPI"])]
    if mass:
        schemas, lines = [*schemas, "PhysicsMassAPI"], [*lines, f"float physics:mass = {mass}"]
    if bound:
        schemas.append("MaterialBindingAPI")
        lines = [*lines, f"rel material:binding:physics = </{bound}>"]
    return prim(kind, name, schemas, lines)


def box(name, position, size=(1, 1, 1), turn=(0, 0, 0), lines=(), **options):
    return solid(
        "Cube", name, ["double size = 1", *placed(position, turn, size), *lines], **options
    )


def ball(name, position, radius=0.1, lines=(), **options):
    return solid(
        "Sphere", name, [f"double radius = {radius}", *placed(position), *lines], **options
    )


def floor(turn=(0, 0, 0), bound=None):
    lines = ["double width = 40", "double length = 40", *placed((0, 0, 0), turn)]
    return solid("Plane", "Floor", lines, static=True, bound=bound)


def body(name, position, mass=1, inertia=(0.01, 0.01, 0.01), turn=(0, 0, 0), lines=(), schemas=()):
    """A body with no collider."""
    own = [f"float physics:mass = {mass}", f"float3 physics:diagonalInertia = {numbers(inertia)}"]
    schemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI", *schemas]
    return prim("Xform", name, schemas, [*own, *placed(position, turn), *lines])


def joint(kind, name, bodies, anchors=((0, 0, 0), (0, 0, 0)), axis=None, lines=(), schemas=()):
    """A body of None is the world."""
    lines = [*lines, *([f'uniform token physics:axis = "{axis}"'] if axis else [])]
    for side, (path, anchor) in enumerate(zip(bodies, anchors, strict=True)):
        lines += [f"rel physics:body{side} = </{path}>"] if path else []
        lines += [f"point3f physics:localPos{side} = {numbers(anchor)}"]
    return prim(f"Physics{kind}Joint", name, schemas, lines)


def write_world(folder, *prims, gravity=GRAVITY):
    settings = [
        "vector3f physics:gravityDirection = (0, 0, -1)",
        f"float physics:gravityMagnitude = {gravity}",
    ]
    path = folder / "world.usda"
    header = '#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Z"\n)\n'
    path.write_text(header + prim("PhysicsScene", "Physics", [], settings) + "".join(prims))
    return path


class World(heddle.Runtime):
    """A strict runtime, with short ways to step it and to reach its tensors."""

    def __init__(self, path, envs=1, strict=True, **options):
        super().__init__(path, envs, strict=strict, **options)

    def __getitem__(self, name):
        """The first environment's values, without the padding of vectors."""
        values = self.tensor(name).numpy()[0].astype(np.float64)
        is_padded = name.startswith("rigid.") and name.endswith(("positions", "velocities"))
        return values[:, :3] if is_padded else values

    def __setitem__(self, name, given):
        """Sets the leading columns, in every environment."""
        values = self.tensor(name).numpy()
        values[(..., slice(np.shape(given)[-1])) if np.ndim(given) else ...] = given
        self.tensor(name).write(values)

    def run(self, seconds, dt=1 / 60, **options):
        for _ in range(round(seconds / dt)):
            self.step(dt, **options)
        self.sync()

    def record(self, name, seconds, dt=1 / 60, **options):
        """The values after each step."""
        history = []
        for _ in range(round(seconds / dt)):
            self.step(dt, **options)
            history.append(self[name])
        return np.array(history)


def stack(count, size, base=(0, 0), name="Box"):
    return [
        box(f"{name}{index}", (*base, (index + 0.5) * size), [size] * 3) for index in range(count)
    ]


def bystanders(count=20):
    """Balls at rest far away, enough of which make the world a wide one."""
    return [ball(f"Far{index}", (10 + index, 10, 0.1)) for index in range(count)]
