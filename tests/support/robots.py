"""Random trees of tilted, off-centre links, written both as USD and as a MuJoCo model.

Quaternions here are w, x, y, z, as in both of those. Link `i` is /Robot/link<i>, and links are in
depth-first order, so they and their dofs are numbered as Heddle and MuJoCo number them.
"""

from dataclasses import dataclass

import mujoco
import numpy as np

AXES = ["transX", "transY", "transZ", "rotX", "rotY", "rotZ"]
JOINT_AXES = {
    "fixed": [],
    "hinge": [3],
    "hinge_y": [4],
    "slider": [2],
    "universal": [3, 5],
    "cylinder": [1, 4],
    "gimbal": [3, 4, 5],
    "planar": [0, 1, 5],
    "ball": [3, 4, 5],
}
GRAVITY = np.array([1.0, -2.0, -9.0])


def multiply(first, second):
    product = np.zeros(4)
    mujoco.mju_mulQuat(product, np.asarray(first, float), np.asarray(second, float))
    return product


def matrix(quaternion):
    rows = np.zeros(9)
    mujoco.mju_quat2Mat(rows, np.asarray(quaternion, float))
    return rows.reshape(3, 3)


def conjugate(quaternion):
    return quaternion * [1, -1, -1, -1]


def random_rotation(random):
    quaternion = random.normal(size=4)
    return quaternion / np.linalg.norm(quaternion)


def usd(numbers):
    return "(" + ", ".join(repr(float(number)) for number in numbers) + ")"


def xml(numbers):
    return " ".join(repr(float(number)) for number in numbers)


@dataclass
class Link:
    parent: int  # -1 for the world
    joint: str  # a key of JOINT_AXES, or "free"
    is_reversed: bool  # the parent is the joint's body 1
    position: np.ndarray  # in the parent, when the joint is at zero
    rotation: np.ndarray
    anchor: np.ndarray  # the joint's frame, in this link
    anchor_rotation: np.ndarray
    mass: float
    center: np.ndarray
    principal_axes: np.ndarray
    inertia: np.ndarray
    armature: float


def random_link(random, parent, joint):
    is_free = joint == "free"
    return Link(
        parent=parent,
        joint=joint,
        is_reversed=joint in ("hinge", "slider", "universal") and random.random() < 0.3,
        position=random.uniform(-0.5, 0.5, 3),
        rotation=random_rotation(random),
        anchor=random.uniform(-0.2, 0.2, 3),
        # MuJoCo measures a ball in the link's axes, and Heddle in the joint's.
        anchor_rotation=np.array([1.0, 0, 0, 0]) if joint == "ball" else random_rotation(random),
        mass=random.uniform(0.3, 3),
        center=random.uniform(-0.15, 0.15, 3),
        principal_axes=random_rotation(random),
        inertia=random.uniform(0.02, 0.035, 3),
        armature=0 if is_free else random.uniform(0, 0.02),
    )


class Robot:
    """`base` is "free", or the joint from the first link to the world."""

    def __init__(self, seed, links=7, base="free", joints=tuple(JOINT_AXES)):
        random = np.random.default_rng(seed)
        self.links = [random_link(random, -1, base)]
        self.is_floating = base == "free"
        branch = [0]
        for index in range(1, links):
            while len(branch) > 1 and random.random() < 0.3:
                branch.pop()
            self.links.append(random_link(random, branch[-1], str(random.choice(joints))))
            branch.append(index)
        self.model = mujoco.MjModel.from_xml_string(self._mjcf())
        self.dofs = self.model.nv - 6 * self.is_floating

    def _origin(self, index):
        """Of MuJoCo's body, in the link. A free one is at the centre, where Heddle integrates."""
        return self.links[index].center if self.is_floating and index == 0 else np.zeros(3)

    def _mjcf_joints(self, link):
        if link.joint == "free":
            return "<freejoint/>"
        common = f'pos="{xml(link.anchor)}" armature="{link.armature}"'
        if link.joint == "ball":
            return f'<joint type="ball" {common}/>'
        sign = -1 if link.is_reversed else 1
        return "".join(
            f'<joint type="{"slide" if axis < 3 else "hinge"}" {common} '
            f'axis="{xml(sign * matrix(link.anchor_rotation)[:, axis % 3])}"/>'
            for axis in JOINT_AXES[link.joint][::sign]
        )

    def _mjcf_body(self, index):
        link = self.links[index]
        position = link.position + matrix(link.rotation) @ self._origin(index)
        children = (child for child, other in enumerate(self.links) if other.parent == index)
        return (
            f'<body pos="{xml(position - self._origin(link.parent))}" quat="{xml(link.rotation)}">'
            f'<inertial pos="{xml(link.center - self._origin(index))}" mass="{link.mass}" '
            f'quat="{xml(link.principal_axes)}" diaginertia="{xml(link.inertia)}"/>'
            f"{self._mjcf_joints(link)}{''.join(map(self._mjcf_body, children))}</body>"
        )

    def _mjcf(self):
        return (
            f'<mujoco><option gravity="{xml(GRAVITY)}" integrator="Euler"/>'
            f"<worldbody>{self._mjcf_body(0)}</worldbody></mujoco>"
        )

    def _usd_joint(self, index):
        link = self.links[index]
        moving = JOINT_AXES[link.joint]
        sides = [
            (
                link.parent,
                link.position + matrix(link.rotation) @ link.anchor,
                multiply(link.rotation, link.anchor_rotation),
            ),
            (index, link.anchor, link.anchor_rotation),
        ]
        lines = [f"float physxJoint:armature = {link.armature}"] if moving else []
        for side, (body, position, rotation) in enumerate(sides[:: -1 if link.is_reversed else 1]):
            lines += [f"rel physics:body{side} = </Robot/link{body}>"] if body >= 0 else []
            lines += [f"point3f physics:localPos{side} = {usd(position)}"]
            lines += [f"quatf physics:localRot{side} = {usd(rotation)}"]
        kind, schemas = "", ["PhysxJointAPI"]
        if link.joint in ("fixed", "ball"):
            kind = "Fixed" if link.joint == "fixed" else "Spherical"
        elif len(moving) == 1:
            kind = "Prismatic" if moving[0] < 3 else "Revolute"
            lines.append(f'uniform token physics:axis = "{AXES[moving[0]][-1]}"')
        else:
            limits = {AXES[axis]: (1, -1) for axis in range(6) if axis not in moving}
            for name, (low, high) in limits.items() | self._gimbal_limit(link):
                schemas.append(f"PhysicsLimitAPI:{name}")
                lines.append(f"float limit:{name}:physics:low = {low}")
                lines.append(f"float limit:{name}:physics:high = {high}")
        applied = ", ".join(f'"{schema}"' for schema in sorted(schemas))
        head = f'def Physics{kind}Joint "joint{index}" (prepend apiSchemas = [{applied}]) {{'
        return "\n".join([head, *sorted(lines), "}"])

    @staticmethod
    def _gimbal_limit(link):
        """Makes three turns a stack of hinges, and not a ball."""
        return {("rotY", (-84, 84))} if link.joint == "gimbal" else set()

    def write(self, folder):
        """Writes the scene, and returns its path."""
        poses, prims = {-1: (np.zeros(3), np.array([1.0, 0, 0, 0]))}, []
        for index, link in enumerate(self.links):
            origin, turn = poses[link.parent]
            poses[index] = origin + matrix(turn) @ link.position, multiply(turn, link.rotation)
            prims.append(f"""
def Xform "link{index}" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
    double3 xformOp:translate = {usd(poses[index][0])}
    quatd xformOp:orient = {usd(poses[index][1])}
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]
    float physics:mass = {link.mass}
    point3f physics:centerOfMass = {usd(link.center)}
    quatf physics:principalAxes = {usd(link.principal_axes)}
    float3 physics:diagonalInertia = {usd(link.inertia)}
}}""")
        prims += map(self._usd_joint, range(self.is_floating, len(self.links)))
        path = folder / "robot.usda"
        path.write_text(
            f"""#usda 1.0
(
    metersPerUnit = 1
    upAxis = "Z"
)
def PhysicsScene "Physics" {{
    vector3f physics:gravityDirection = {usd(GRAVITY / np.linalg.norm(GRAVITY))}
    float physics:gravityMagnitude = {np.linalg.norm(GRAVITY)}
}}
def Xform "Robot" (prepend apiSchemas = ["PhysicsArticulationRootAPI"]) {{
"""
            + "\n".join(prims)
            + "\n}\n"
        )
        return path

    def random_data(self, seed):
        """MuJoCo's data, in a random moving state."""
        random = np.random.default_rng(seed)
        data = mujoco.MjData(self.model)
        mujoco.mj_integratePos(self.model, data.qpos, random.uniform(-0.7, 0.7, self.model.nv), 1)
        data.qvel = random.uniform(-1.5, 1.5, self.model.nv)
        mujoco.mj_forward(self.model, data)
        return data

    def to_heddle(self, data):
        """The matrix that takes MuJoCo's velocities to Heddle's, whose root turns in the world."""
        change = np.eye(self.model.nv)
        if self.is_floating:
            change[3:6, 3:6] = matrix(data.qpos[3:7])
        return change

    def tensors(self, data):
        """What Heddle's tensors hold in this state, for one environment and without padding."""
        mujoco.mj_forward(self.model, data)
        positions = np.zeros(self.model.nv)
        mujoco.mj_differentiatePos(self.model, positions, 1, self.model.qpos0, data.qpos)
        velocities = np.zeros((len(self.links), 6))
        for index, velocity in enumerate(velocities):
            mujoco.mj_objectVelocity(
                self.model, data, mujoco.mjtObj.mjOBJ_BODY, index + 1, velocity, 0
            )
        first_dof = self.model.nv - self.dofs
        return {
            "rigid.positions": data.xipos[1:].copy(),
            "rigid.orientations": np.roll(data.xquat[1:], -1, axis=1),
            "rigid.linear_velocities": velocities[:, 3:],
            "rigid.angular_velocities": velocities[:, :3],
            "dof.positions": positions[first_dof:],
            "dof.velocities": data.qvel[first_dof:].copy(),
        }

    def load(self, sim, states):
        """Puts each of the runtime's environments in the state of one MjData."""
        wanted = [self.tensors(data) for data in states]
        for name in sorted(wanted[0].keys() & sim.tensors().keys()):
            values = sim.tensor(name).numpy()
            given = np.array([each[name] for each in wanted])
            values[..., : given.shape[-1]] = given
            sim.tensor(name).write(values)
