"""The elements of the joint and constraint keys as NumPy records, and scenes that have them."""

import contextlib

import numpy as np

from support.bodies import rotation_matrix
from support.worlds import body, joint

WORLD = 0xFFFFFFFF
NONE, POSITION, VELOCITY, ORIENTATION = range(4)
LOOP = "bool physics:excludeFromArticulation = 1"


def fields(kind, names):
    return [(name, *kind) for name in names.split()]


WORD, FLOAT, FOUR = ("u4",), ("f4",), ("f4", 4)
HEAD = [("bodies", "u4", 2), *fields(WORD, "enabled mode"), ("anchors", "f4", (2, 4))]
AXES = [("axes", "f4", (3, 4)), ("projections", "f4", (3, 4)), ("limits", *FOUR)]
SERVO = fields(FLOAT, "damping top_speed servo_z servo_w")
RECORDS = {
    "joint.ball": HEAD,
    "joint.spherical": [
        *HEAD,
        ("rotations", "f4", (2, 4)),
        *fields(FOUR, "swings twist orientation"),
        *fields(FLOAT, "compliance drive_y drive_z drive_w"),
    ],
    "joint.hinge": [*HEAD, *AXES, *fields(FLOAT, "position velocity compliance spare"), *SERVO],
    "joint.slider": [*HEAD, *AXES, *fields(FLOAT, "position offset velocity compliance"), *SERVO],
    "constraint.rigid_distance_constraints": [
        ("bodies", "u4", 2),
        *fields(FLOAT, "length compliance"),
        *fields(WORD, "enabled spare"),
        ("anchors", "f4", (2, 4)),
    ],
    "constraint.routed_cable_descriptors": [
        *fields(WORD, "start count"),
        *fields(FLOAT, "length compliance"),
        *fields(WORD, "tension_only enabled spare0 spare1"),
    ],
    "constraint.routed_cable_route_points": [("body", "u4"), ("spare", "u4", 3), ("offset", *FOUR)],
}


def records(sim, key):
    """[envs, rows]"""
    return sim.tensor(key).numpy().view(RECORDS[key])[..., 0]


def store(sim, key, values):
    sim.tensor(key).write(np.ascontiguousarray(values[..., None]).view(np.uint32))


@contextlib.contextmanager
def editing(sim, key):
    """Gives the records to change, writes them, and checks that they read back the same."""
    values = records(sim, key)
    yield values
    store(sim, key, values)
    assert records(sim, key).tobytes() == values.tobytes()


def edit(sim, key, row=slice(None), **changes):
    with editing(sim, key) as values:
        for name, value in changes.items():
            values[name][:, row] = value


def frame_of(sim, slot):
    """A body's centre of mass and rotation matrix, by its slot among all environments."""
    if slot == WORLD:
        return np.zeros(3), np.eye(3)
    position = sim.tensor("rigid.positions").numpy().reshape(-1, 4)[slot, :3]
    return position, rotation_matrix(sim.tensor("rigid.orientations").numpy().reshape(-1, 4)[slot])


def point_of(sim, slot, offset):
    position, rotation = frame_of(sim, slot)
    return position + rotation @ offset[:3]


def anchors_of(sim, record):
    return [point_of(sim, *end) for end in zip(record["bodies"], record["anchors"], strict=True)]


def quaternion(turn):
    """Of a rotation vector."""
    angle = np.linalg.norm(turn)
    return np.array([*(np.sinc(angle / (2 * np.pi)) / 2 * np.asarray(turn)), np.cos(angle / 2)])


def tilted(kind, name, reverse=False, axis=None, lines=(), schemas=(), parent=None):
    """An off-centre body, on a joint whose frames are turned and lie away from its origin."""
    x, y, z, w = quaternion((0.4, -0.7, 0.5))
    turns = [f"quatf physics:localRot{side} = ({w}, {x}, {y}, {z})" for side in range(2)]
    ends = [(parent, name), ((0.5, 0.3, 1.2), (0.1, 0.1, 0.2))]
    if parent:
        ends[1] = ((0.1, 0.1, 0.2),) * 2
    center = ["point3f physics:centerOfMass = (0.3, -0.2, 0.1)"]
    ends = [pair[::-1] if reverse else pair for pair in ends]
    return [
        body(name, (0.4, 0.2, 1), 2, (0.02, 0.03, 0.04), lines=center),
        joint(kind, f"{name}Joint", *ends, axis, [*turns, *lines], schemas),
    ]


def drive(axis, **values):
    return {
        "lines": [f"float drive:{axis}:physics:{name} = {value}" for name, value in values.items()],
        "schemas": [f"PhysicsDriveAPI:{axis}"],
    }


def generic(**limits):
    """For a PhysicsJoint: the axes that move, with their limits or None."""
    lines, schemas = [], []
    for axis in ("transX", "transY", "transZ", "rotX", "rotY", "rotZ"):
        if bounds := limits.get(axis, (1, -1)):
            schemas.append(f"PhysicsLimitAPI:{axis}")
            lines.append(f"float limit:{axis}:physics:low = {bounds[0]}")
            lines.append(f"float limit:{axis}:physics:high = {bounds[1]}")
    return {"lines": lines, "schemas": schemas}
