"""URDF to USD."""

import math
from typing import Any

import overlay
import urdf_usd_converter
from pxr import Usd, UsdPhysics


def _has_collider(body: Any) -> bool:
    below = iter(Usd.PrimRange(body))
    for prim in below:
        if prim != body and prim.HasAPI(UsdPhysics.RigidBodyAPI):
            below.PruneChildren()
        elif prim.HasAPI(UsdPhysics.CollisionAPI):
            return True
    return False


def _amend_link(prim: Any) -> None:
    mass = prim.GetAttribute("physics:mass").Get()
    if not mass and not _has_collider(prim):
        overlay.set_mass(prim, 0, (0, 0, 0))
    # The shapes of a URDF's links often overlap, as ROS's simulators do not collide them.
    if prim.HasAPI(UsdPhysics.ArticulationRootAPI):
        prim.GetAttribute("newton:selfCollisionEnabled").Set(False)


def _amend_joint(prim: Any, job: overlay.Job) -> None:
    # A URDF must give a top speed, so 0 stands for none.
    if prim.GetAttribute("newton:velocityLimit").Get() == 0:
        prim.GetAttribute("newton:velocityLimit").Block()
    bases = UsdPhysics.Joint(prim).GetBody0Rel().GetTargets()
    is_anchor = bases == [prim.GetStage().GetDefaultPrim().GetPath()]
    if job["floating"] and is_anchor and prim.IsA(UsdPhysics.FixedJoint):
        prim.SetActive(False)
        return
    turns = prim.IsA(UsdPhysics.RevoluteJoint)
    is_driven = (turns or prim.IsA(UsdPhysics.PrismaticJoint)) and not prim.HasAPI("NewtonMimicAPI")
    if is_driven and (job["stiffness"] or job["damping"]):
        drive = UsdPhysics.DriveAPI.Apply(prim, "angular" if turns else "linear")
        unit = math.pi / 180 if turns else 1
        drive.CreateStiffnessAttr(job["stiffness"] * unit)
        drive.CreateDampingAttr(job["damping"] * unit)


def convert(job: overlay.Job) -> Any:
    packages = [{"name": name, "path": path} for name, path in job["packages"].items()]
    converter = urdf_usd_converter.Converter(ros_packages=packages)
    stage = overlay.open_over(job, converter.convert(job["source"], overlay.parts_folder(job)).path)
    for prim in list(stage.Traverse()):
        if prim.HasAPI(UsdPhysics.RigidBodyAPI):
            _amend_link(prim)
        elif prim.IsA(UsdPhysics.Joint):
            _amend_joint(prim, job)
    return stage
