"""A scene with each kind of body and collider, tilted and off-centre."""

from support.scenes import write_scene

ENVS = 3
NONE = 0xFFFFFFFF

# Each body's type, and each collider's body, type and sizes, beneath /World.
BODIES = {"Tool": 2, "Ball": 2, "Paddle": 1, "Rider": 1, "Base": 0, "Arm": 2}
COLLIDERS = {
    "Floor": (None, 6, (0, 0, 0)),
    "Tool/Head": ("Tool", 1, (0.6, 0.4, 0.2)),
    "Tool/Grip": ("Tool", 2, (0.2, 0.7, 0)),
    "Tool/Guard": ("Tool", 2, (0.1, 0.4, 0)),
    "Tool/Wedge": ("Tool", 5, (1, 2, 3)),
    "Ramp": (None, 7, (0.5, 1, 1.5)),
    "Ball": ("Ball", 0, (0.25, 0, 0)),
    "Paddle": ("Paddle", 3, (0.3, 0.25, 0)),
    "Arm/Tip": ("Arm", 4, (0.2, 0.3, 0)),
}

_BODY, _SOLID = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"], ["PhysicsCollisionAPI"]
_MASS = "float physics:mass = 2\nfloat3 physics:diagonalInertia = (0.2, 0.3, 0.4)\n"
_WEDGE = """point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]
int[] faceVertexCounts = [3, 3, 3, 3]
int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
"""


def _prim(kind, name, schemas, at, text="", turn=(20, -35, 50), scale=(1, 1, 1)):
    listed = ", ".join(f'"{schema}"' for schema in schemas)
    return f"""def {kind} "{name}" (apiSchemas = [{listed}]) {{
        double3 xformOp:translate = {at}
        float3 xformOp:rotateXYZ = {turn}
        float3 xformOp:scale = {scale}
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]
        {text}
    }}\n"""


def _round(radius, height, axis):
    return f'double radius = {radius}\ndouble height = {height}\nuniform token axis = "{axis}"\n'


def _joint(kind, name, first, second, text=""):
    first = f"rel physics:body0 = </World/{first}>" if first else ""
    second = f"rel physics:body1 = </World/{second}>"
    return f'def Physics{kind}Joint "{name}" {{\n{first}\n{second}\n{text}\n}}\n'


def _tool():
    head = "rel material:binding:physics = </World/Rubber>"
    hull = _WEDGE + 'uniform token physics:approximation = "convexHull"'
    text = (
        _MASS
        + "point3f physics:centerOfMass = (0.1, -0.2, 0.3)\n"
        + "quatf physics:principalAxes = (0.8, 0.2, -0.4, 0.4)\n"
        + _prim(
            "Cube",
            "Head",
            [*_SOLID, "MaterialBindingAPI"],
            (0.5, 0, 0),
            head,
            scale=(0.3, 0.2, 0.1),
        )
        + _prim("Capsule", "Grip", _SOLID, (0, 0.4, 0), _round(0.1, 0.7, "Y"))
        + _prim("Capsule", "Guard", _SOLID, (0, 0, 0.2), _round(0.05, 0.4, "X"))
        + _prim("Mesh", "Wedge", [*_SOLID, "PhysicsMeshCollisionAPI"], (0.1, 0.2, 0.3), hull)
    )
    return _prim("Xform", "Tool", _BODY, (1, 2, 9), text, turn=(40, 10, -70), scale=(2, 2, 2))


def keyed_scene(folder, render=""):
    kinematic = _MASS + "bool physics:kinematicEnabled = 1\n" + _round(0.3, 0.5, "Z")
    tip = _prim("Cone", "Tip", _SOLID, (0.4, 0, 0), _round(0.2, 0.6, "X"))
    mount = "point3f physics:localPos0 = (-9, 0, 4)"
    world = (
        _prim("Plane", "Floor", _SOLID, (0, 0, -1), 'uniform token axis = "Z"', turn=(3, 2, 0))
        + _tool()
        + _prim("Mesh", "Ramp", _SOLID, (20, 0, 0), _WEDGE)
        + _prim("Sphere", "Ball", _BODY + _SOLID, (-5, 0, 3), "double radius = 0.25")
        + _prim("Cylinder", "Paddle", _BODY + _SOLID, (0, -9, 2), kinematic)
        + _prim("Xform", "Rider", _BODY, (0, -9, 2), _MASS)
        + _joint("Fixed", "Weld", "Paddle", "Rider")
        + _prim("Xform", "Base", _BODY, (-9, 0, 4), _MASS, turn=(0, 0, 0))
        + _prim("Xform", "Arm", _BODY, (-9, 0, 4), _MASS + tip, turn=(25, 0, 0))
        + _joint("Fixed", "Mount", None, "Base", mount)
        + _joint("Revolute", "Hinge", "Base", "Arm")
        + """def Material "Rubber" (apiSchemas = ["PhysicsMaterialAPI"]) {
            float physics:dynamicFriction = 0.3
            float physics:staticFriction = 0.6
            float physics:restitution = 0.2
        }
        def PhysicsCollisionGroup "Balls" {
            rel collection:colliders:includes = </World/Ball>
            rel physics:filteredGroups = </World/Paddles>
        }
        def PhysicsCollisionGroup "Paddles" {
            rel collection:colliders:includes = </World/Paddle>
        }"""
    )
    return write_scene(folder, render, f'def Xform "World" {{\n{world}\n}}\n')


def read(sim, name):
    return sim.tensor(name).numpy()
