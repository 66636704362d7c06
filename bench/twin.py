"""A robot of spheres, capsules and hinges as a MuJoCo model, to time the two on the same work."""

import mujoco
import numpy as np
from pxr import Usd, UsdPhysics

AXES = [UsdPhysics.Axis.X, UsdPhysics.Axis.Y, UsdPhysics.Axis.Z]


def words(numbers):
    return " ".join(str(float(number)) for number in numbers)


def real_first(quaternion):
    return [quaternion.GetReal(), *quaternion.GetImaginary()]


def axis_in_parent(quaternion, axis):
    turned = np.zeros(3)
    mujoco.mju_rotVecQuat(turned, np.eye(3)[axis], np.array(real_first(quaternion)))
    return turned


class Twin:
    """Frames and shapes come from OpenUSD's parser; masses, limits and gains from the runtime."""

    def __init__(self, path, sim, dt):
        stage = Usd.Stage.Open(str(path))
        parsed = UsdPhysics.UsdPhysicsLoadStageFromPrimRange(stage, ["/"]).values()
        self.prims = [description for _, descriptions in parsed for description in descriptions]
        self.values = {name: tensor.numpy()[0] for name, tensor in sim.tensors().items()}
        self.links = sim.tensor("rigid.masses").labels
        self.dofs = sim.tensor("dof.limits").labels
        bodies = self._of_kind(UsdPhysics.RigidBodyDesc)
        self.bodies = {str(body.primPath): body for body in bodies}
        root = self._body(self.links[0], "<freejoint/>", (0, 0, 0), (1, 0, 0, 0))
        self.model = mujoco.MjModel.from_xml_string(
            f'<mujoco><compiler angle="radian"/><option timestep="{dt}"/>'
            f'<default><geom friction="0.5"/></default>'
            f'<worldbody><geom type="plane" size="0 0 1"/>{root}</worldbody></mujoco>'
        )

    def _of_kind(self, kind):
        return [each for each in self.prims if isinstance(each, kind)]

    def _shapes(self, path):
        for shape in self._of_kind(UsdPhysics.ShapeDesc):
            if str(shape.rigidBody) != path:
                continue
            if isinstance(shape, UsdPhysics.CapsuleShapeDesc):
                half = shape.halfHeight * axis_in_parent(shape.localRot, AXES.index(shape.axis))
                ends = words([*(shape.localPos - half), *(shape.localPos + half)])
                yield f'<geom type="capsule" size="{shape.radius}" fromto="{ends}"/>'
            else:
                yield f'<geom type="sphere" size="{shape.radius}" pos="{words(shape.localPos)}"/>'

    def _hinges(self, joint):
        for dof, label in enumerate(self.dofs):
            path, _, name = label.partition(":")
            if path == str(joint.primPath):
                axis = "XYZ".index(name[-1]) if name else AXES.index(joint.axis)
                yield (
                    f'<joint pos="{words(joint.localPose1Position)}" '
                    f'axis="{words(axis_in_parent(joint.localPose1Orientation, axis))}" '
                    f'range="{words(self.values["dof.limits"][dof])}" '
                    f'stiffness="{self.values["dof.stiffnesses"][dof]}" '
                    f'damping="{self.values["dof.dampings"][dof]}" '
                    f'armature="{self.values["dof.armatures"][dof]}"/>'
                )

    def _body(self, path, joints, parent_position, parent_rotation):
        body, link = self.bodies[path], self.links.index(path)
        own = np.array(body.position, float), np.array(real_first(body.rotation))
        back, local = (np.zeros(3), np.zeros(4)), (np.zeros(3), np.zeros(4))
        mujoco.mju_negPose(
            *back, np.array(parent_position, float), np.array(parent_rotation, float)
        )
        mujoco.mju_mulPose(*local, *back, *own)
        frame = self.values["rigid.mass_frames"][link]
        children = (
            self._body(str(joint.body1), "".join(self._hinges(joint)), *own)
            for joint in self._of_kind(UsdPhysics.JointDesc)
            if str(joint.body0) == path
        )
        return (
            f'<body pos="{words(local[0])}" quat="{words(local[1])}">{joints}'
            f'<inertial pos="{words(frame[:3])}" quat="{words(np.roll(frame[3:], 1))}" '
            f'mass="{self.values["rigid.masses"][link]}" '
            f'diaginertia="{words(self.values["rigid.inertias"][link][::4])}"/>'
            f"{''.join(self._shapes(path))}{''.join(children)}</body>"
        )
