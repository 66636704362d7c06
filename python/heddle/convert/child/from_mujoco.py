"""MJCF to USD. The converter copies the text of a model; the overlay adds what MuJoCo compiles."""

import itertools
import math
import re
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import mujoco
import mujoco_usd_converter
import overlay
from pxr import Gf, UsdGeom, UsdPhysics, UsdShade

Prims = dict[int, Any]  # by index in the compiled model

DEFAULT_SOLREF = [0.02, 1]
DEFAULT_RGBA = [0.5, 0.5, 0.5, 1]
NO_CONTACTS = int(mujoco.mjtDisableBit.mjDSBL_CONTACT) | int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
# Fields of the compiled model that the converter drops without a word.
DROPPED = {
    "an actuator's damping is ignored; set the joint's": "actuator_damping actuator_dampingpoly",
    "an actuator's armature is ignored; set the joint's": "actuator_armature",
    "an actuator's delay is ignored": "actuator_delay",
    "only the first number of a stiffness counts": "jnt_stiffnesspoly tendon_stiffnesspoly",
    "only the first number of a damping counts": "dof_dampingpoly tendon_dampingpoly",
}


def _name_everything(spec: Any) -> None:
    """Names are all that ties the prims to the compiled model."""
    kinds = {"body": spec.bodies, "geom": spec.geoms, "joint": spec.joints}
    for kind, items in (kinds | {"actuator": spec.actuators, "tendon": spec.tendons}).items():
        taken = {item.name for item in items}
        free = (name for index in itertools.count() if (name := f"{kind}_{index}") not in taken)
        for item in items:
            item.name = item.name or next(free)


def _warn_of_dropped(model: Any) -> None:
    for warning, fields in DROPPED.items():
        if any(getattr(model, field).any() for field in fields.split()):
            print(warning, file=sys.stderr)


def _stand_in_for_ellipsoids(spec: Any) -> None:
    """The converter drops them. The overlay stretches the geoms again."""
    for shape in [*spec.geoms, *spec.sites]:
        if shape.type == mujoco.mjtGeom.mjGEOM_ELLIPSOID:
            shape.type = mujoco.mjtGeom.mjGEOM_SPHERE
            if isinstance(shape, mujoco.MjsGeom):
                shape.fromto[0], shape.size, shape.meshname = math.nan, [1, 0, 0], ""


def _normalise_rotations(spec: Any) -> None:
    """The converter takes every quaternion for a unit one."""
    for item in [*spec.bodies, *spec.geoms, *spec.sites, *spec.frames]:
        item.quat = item.quat / (math.hypot(*item.quat) or 1)


def _spell_out_welds(spec: Any, model: Any) -> None:
    """The converter misplaces a weld of turned bodies that gives no relpose."""
    for equality, data in zip(spec.equalities, model.eq_data, strict=True):
        if equality.type == mujoco.mjtEq.mjEQ_WELD and not equality.data[6:10].any():
            turn = Gf.Quatd(*data[6:10])
            offset = Gf.Vec3d(*data[3:6]) - turn.Transform(Gf.Vec3d(*data[:3]))
            equality.data[3:10] = [*offset, *data[6:10]]


def _write_other_meshes(spec: Any, model: Any, folder: str) -> None:
    """The converter reads only STL and OBJ files, and no mesh that is written in the model."""
    for index, mesh in enumerate(spec.meshes):
        if Path(mesh.file).suffix.lower() in (".stl", ".obj"):
            continue
        built = model.mesh(index)
        turn = Gf.Quatd(*model.mesh_quat[index])
        origin = Gf.Vec3d(*model.mesh_pos[index])
        points = model.mesh_vert[built.vertadr[0] :][: built.vertnum[0]].tolist()
        faces = model.mesh_face[built.faceadr[0] :][: built.facenum[0]] + 1
        lines = ["v {} {} {}".format(*(turn.Transform(point) + origin)) for point in points]
        lines += ["f {} {} {}".format(*face) for face in faces]
        mesh.name, mesh.file, mesh.content_type = built.name, f"{folder}/{index}.obj", ""
        mesh.scale, mesh.refpos, mesh.refquat = [1, 1, 1], [0, 0, 0], [1, 0, 0, 0]
        mesh.uservert, mesh.userface = [], []
        Path(mesh.file).write_text("\n".join(lines))


def _find(prims: list[Any], model: Any, kind: Any) -> Prims:
    found = {mujoco.mj_name2id(model, kind, overlay.source_name(prim)): prim for prim in prims}
    found.pop(-1, None)
    return found


def _set(prim: Any, name: str, value: Any) -> None:
    if prim.GetAttribute(name).Get() != value:
        prim.GetAttribute(name).Set(value)


def _drop(prim: Any, *names: str) -> None:
    for name in names:
        if prim.GetAttribute(name) and prim.GetAttribute(name).HasAuthoredValue():
            prim.GetAttribute(name).Block()


def _amend_body(prim: Any, body: Any) -> None:
    mass = overlay.set_mass(prim, float(body.mass[0]), body.inertia)
    mass.CreateCenterOfMassAttr(Gf.Vec3f(*body.ipos))
    mass.CreatePrincipalAxesAttr(Gf.Quatf(*body.iquat))
    # The converter marks only bodies that have children, which leaves out a pendulum.
    if body.parentid[0] == 0 and any(child.HasAPI("MjcJointAPI") for child in prim.GetChildren()):
        UsdPhysics.ArticulationRootAPI.Apply(prim)


def _amend_geom(prim: Any, geom: Any) -> None:
    _drop(prim, "mjc:inertia", "newton:massModel")  # the body's mass has them in it
    if geom.solref.tolist() == DEFAULT_SOLREF:
        _drop(prim, "mjc:solref")
    # A geom's own colour goes before its material's, but only a mesh can show a texture.
    if geom.matid[0] >= 0 and geom.rgba.tolist() != DEFAULT_RGBA and not prim.IsA(UsdGeom.Mesh):
        UsdShade.MaterialBindingAPI(prim).UnbindDirectBinding()
    if geom.type[0] == mujoco.mjtGeom.mjGEOM_ELLIPSOID:
        pose = Gf.Matrix4d(Gf.Rotation(Gf.Quatd(*geom.quat)), Gf.Vec3d(*geom.pos))
        stretch = Gf.Matrix4d().SetScale(Gf.Vec3d(*geom.size))
        UsdGeom.Xformable(prim).MakeMatrixXform().Set(stretch * pose)


def _amend_joint(prim: Any, model: Any, index: int) -> None:
    """Angles become degrees, as the PhysicsScene that names their unit may not be referenced."""
    joint = model.joint(index)
    _set(prim, "mjc:stiffness", float(joint.stiffness[0]))
    if any(prim.GetAttribute("mjc:springdamper").Get()):
        slides = joint.type[0] == mujoco.mjtJoint.mjJNT_SLIDE
        damping = float(model.dof_damping[joint.dofadr[0]])
        _set(prim, "newton:damping", damping if slides else math.radians(damping))
        _drop(prim, "mjc:springdamper")
    if joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE:
        _set(prim, "mjc:ref", math.degrees(joint.qpos0[0]))
        _set(prim, "mjc:springref", math.degrees(joint.qpos_spring[0]))


def _amend_actuator(prim: Any, actuator: Any) -> None:
    """A damping ratio becomes a damping, which depends on the inertia."""
    _set(prim, "mjc:biasPrm", actuator.biasprm.tolist())


def _filter_by_type(stage: Any, model: Any, colliders: Prims) -> None:
    """A collision group for each pair of contype and conaffinity."""
    members: dict[tuple[int, int], list[Any]] = {}
    for index, prim in colliders.items():
        bits = int(model.geom_contype[index]), int(model.geom_conaffinity[index])
        bits = (0, 0) if model.opt.disableflags & NO_CONTACTS else bits
        members.setdefault(bits, []).append(prim.GetPath())
    folder = stage.GetDefaultPrim().GetPath().AppendChild("CollisionGroups")
    paths = {
        bits: folder.AppendChild("type_{}_{}".format(*bits).replace("-", "_")) for bits in members
    }
    for own, path in paths.items():
        apart = [paths[other] for other in paths if not (own[0] & other[1] or own[1] & other[0])]
        if apart:
            UsdGeom.Scope.Define(stage, folder)
            group = UsdPhysics.CollisionGroup.Define(stage, path)
            group.CreateFilteredGroupsRel().SetTargets(apart)
            group.GetCollidersCollectionAPI().CreateIncludesRel().SetTargets(members[own])


def _filter_by_kinship(model: Any, bodies: Prims) -> None:
    """Welded bodies count as one, which does not touch a parent that moves."""
    welds = model.body_weldid
    kin: dict[int, list[int]] = {}
    for index in bodies:
        if model.body_geomnum[index]:
            kin.setdefault(welds[index], []).append(index)
    for weld, members in kin.items():
        parent = welds[model.body_parentid[weld]]
        for index, other in itertools.product(members, kin.get(parent or -1, [])):
            if other != model.body_parentid[index]:
                pairs = UsdPhysics.FilteredPairsAPI.Apply(bodies[index])
                pairs.CreateFilteredPairsRel().AddTarget(bodies[other].GetPath())


def _amend_settings(prim: Any, model: Any) -> None:
    """Drops what the overlay has honoured in another way, and what only repeats a geom's values."""
    if prim.IsA(UsdPhysics.Scene):
        prim.GetAttribute("mjc:option:timestep").Set(model.opt.timestep)
        _drop(prim, "newton:timeStepsPerSecond", "mjc:flag:contact")
        for name in ("angle", "setTotalMass", "boundMass", "boundInertia"):
            _drop(prim, f"mjc:compiler:{name}")
    elif prim.HasAPI(UsdPhysics.MaterialAPI):
        for name in ("torsionalFriction", "rollingFriction", "contactStiffness", "contactDamping"):
            _drop(prim, f"newton:{name}")


def _amend(stage: Any, model: Any) -> None:
    prims = list(stage.Traverse())
    kinds = mujoco.mjtObj
    bodies = _find([p for p in prims if p.HasAPI(UsdPhysics.RigidBodyAPI)], model, kinds.mjOBJ_BODY)
    shapes = [prim for prim in prims if prim.IsA(UsdGeom.Gprim) and not prim.HasAPI("MjcSiteAPI")]
    geoms = _find(shapes, model, kinds.mjOBJ_GEOM)
    joints = _find([p for p in prims if p.HasAPI("MjcJointAPI")], model, kinds.mjOBJ_JOINT)
    actuators = [prim for prim in prims if prim.GetTypeName() == "MjcActuator"]
    for index, prim in bodies.items():
        _amend_body(prim, model.body(index))
    for index, prim in geoms.items():
        _amend_geom(prim, model.geom(index))
    for index, prim in joints.items():
        _amend_joint(prim, model, index)
    for index, prim in _find(actuators, model, kinds.mjOBJ_ACTUATOR).items():
        _amend_actuator(prim, model.actuator(index))
    tendons = [prim for prim in prims if prim.GetTypeName() == "MjcTendon"]
    for index, prim in _find(tendons, model, kinds.mjOBJ_TENDON).items():
        _set(prim, "mjc:springlength", model.tendon_lengthspring[index].tolist())
    for prim in prims:
        _amend_settings(prim, model)
    colliders = {index: p for index, p in geoms.items() if p.HasAPI(UsdPhysics.CollisionAPI)}
    _filter_by_type(stage, model, colliders)
    _filter_by_kinship(model, bodies)


def _read(source: str) -> Any:
    """MuJoCo picks its reader by the suffix."""
    if source.endswith(".xml"):
        return mujoco.MjSpec.from_file(source)
    spec = mujoco.MjSpec.from_string(Path(source).read_text("utf-8-sig", "replace"))
    spec.modelfiledir = f"{Path(source).parent}/"
    return spec


def convert(job: overlay.Job) -> Any:
    # By default, MuJoCo also writes a log into the working folder.
    mujoco.set_mju_user_warning(lambda message: print(message, file=sys.stderr))
    spec = _read(job["source"])
    spec.modelname = re.sub(r"\W", "_", spec.modelname) or "Model"
    _name_everything(spec)
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    spec.compiler.alignfree = False
    model = spec.copy().compile()
    _warn_of_dropped(model)
    _stand_in_for_ellipsoids(spec)
    _normalise_rotations(spec)
    _spell_out_welds(spec, model)
    # The converter takes only a path, and writing the model out again would round its numbers.
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(mujoco.MjSpec, "from_file", return_value=spec),
    ):
        _write_other_meshes(spec, model, folder)
        made = mujoco_usd_converter.Converter().convert(job["source"], overlay.parts_folder(job))
    stage = overlay.open_over(job, made.path)
    _amend(stage, model)
    return stage
