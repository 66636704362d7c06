"""URDF to USD."""

import math
from typing import Any
from unittest import mock

import numpy as np
import overlay
import urdf_usd_converter
import usdex.core
from pxr import Usd, UsdPhysics, Vt

_define_mesh = usdex.core.definePolyMesh


def _define_tidy_mesh(*place: Any, **mesh: Any) -> Any:
    """The converter drops a whole mesh for a point that no face uses."""
    used, indices = np.unique(np.array(mesh["faceVertexIndices"]), return_inverse=True)
    if 0 < len(used) < len(mesh["points"]) and 0 <= used[0] <= used[-1] < len(mesh["points"]):
        mesh["points"] = Vt.Vec3fArray.FromNumpy(np.array(mesh["points"])[used])
        mesh["faceVertexIndices"] = Vt.IntArray.FromNumpy(indices.astype(np.int32))
    return _define_mesh(*place, **mesh)


def _has_collider(body: Any) -> bool:
    below = iter(Usd.PrimRange(body))
    for prim in below:
        if prim != body and prim.HasAPI(UsdPhysics.RigidBodyAPI):
            below.PruneChildren()
        elif prim.HasAPI(UsdPhysics.CollisionAPI):
            return True
    return False


def _mark_robot(root: Any) -> None:
    """The robot is then bound by the path at which it is referenced."""
    UsdPhysics.ArticulationRootAPI.Apply(root)
    root.ApplyAPI("NewtonArticulationRootAPI")
    # The shapes of a URDF's links often overlap, as ROS's simulators do not collide them.
    root.GetAttribute("newton:selfCollisionEnabled").Set(False)


def _amend_link(prim: Any) -> None:
    mass = prim.GetAttribute("physics:mass").Get()
    if not mass and not _has_collider(prim):
        overlay.set_mass(prim, 0, (0, 0, 0))
    if prim.HasAPI(UsdPhysics.ArticulationRootAPI):
        prim.RemoveAPI("NewtonArticulationRootAPI")
        prim.RemoveAPI(UsdPhysics.ArticulationRootAPI)
        _mark_robot(prim.GetStage().GetDefaultPrim())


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
    with mock.patch.object(usdex.core, "definePolyMesh", _define_tidy_mesh):
        made = converter.convert(job["source"], overlay.parts_folder(job))
    stage = overlay.open_over(job, made.path)
    for prim in list(stage.Traverse()):
        if prim.HasAPI(UsdPhysics.RigidBodyAPI):
            _amend_link(prim)
        elif prim.IsA(UsdPhysics.Joint):
            _amend_joint(prim, job)
    return stage
