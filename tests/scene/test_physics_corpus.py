"""Compares the physics of an outside corpus with what OpenUSD's own parser makes of it."""

from pathlib import Path

import numpy as np
import pytest
from physics_text import BOX, CAPSULE, DEGREE, SPHERE, rotation
from pytest import approx

pytest.importorskip("pxr")

from pxr import Usd, UsdPhysics

CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
FILES = sorted(
    path for name in ("newton", "ovphysx", "openusd") for path in (CORPUS / name).rglob("*.usda")
)


def assert_same_pose(pose, position, quaternion):
    assert pose[:3] == approx(list(position), rel=1e-5, abs=1e-5)
    assert rotation(pose[3:]) == approx(
        rotation([*quaternion.imaginary, quaternion.real]), abs=1e-5
    )


def compare_joint(scene, ours, theirs):
    paths = [body.path for body in scene.bodies]
    sides = (
        (theirs.body0, theirs.localPose0Position, theirs.localPose0Orientation),
        (theirs.body1, theirs.localPose1Position, theirs.localPose1Orientation),
    )
    for side, (body, position, orientation) in enumerate(sides):
        assert ours.bodies[side] == (paths.index(str(body)) if str(body) in paths else -1)
        if ours.bodies[side] >= 0 or not body:
            assert_same_pose(ours.frames[7 * side : 7 * side + 7], position, orientation)
    if isinstance(theirs, UsdPhysics.RevoluteJointDesc):
        axis = ours.axes[3 + int(theirs.axis)]
        assert axis.moves and axis.stiffness * DEGREE == approx(theirs.drive.stiffness)
        if theirs.limit.enabled:
            assert axis.limits == approx([theirs.limit.lower * DEGREE, theirs.limit.upper * DEGREE])


def compare_collider(scene, ours, theirs):
    if ours.body >= 0:
        assert scene.bodies[ours.body].path == str(theirs.rigidBody)
        assert ours.placed[:3] == approx(list(theirs.localPos), abs=1e-5)
    if ours.solid == BOX:
        assert ours.size == approx(np.abs(theirs.halfExtents), rel=1e-5)
    elif ours.solid in (SPHERE, CAPSULE):
        expected = theirs.radius, getattr(theirs, "halfHeight", 0)
        assert (ours.size[0], ours.size[2]) == approx(expected, rel=1e-5)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_corpus_agrees_with_openusd(read_file, path):
    scene = read_file(path)
    assert scene.error == ""
    stage = Usd.Stage.Open(str(path))
    parsed = UsdPhysics.UsdPhysicsLoadStageFromPrimRange(stage, ["/"]).values()
    found = [description for _, descriptions in parsed for description in descriptions]

    def of_kind(kind):
        return {str(each.primPath): each for each in found if isinstance(each, kind)}

    bodies, joints = of_kind(UsdPhysics.RigidBodyDesc), of_kind(UsdPhysics.JointDesc)
    shapes = of_kind(UsdPhysics.ShapeDesc)
    if not any("usdcat --flatten" in warning for warning in scene.warnings):
        enabled = {name for name, body in bodies.items() if body.rigidBodyEnabled}
        assert {body.path for body in scene.bodies} == enabled
        drafts = {
            str(p.GetPath()) for p in stage.Traverse() if p.GetTypeName() == "DistancePhysicsJoint"
        }
        assert {joint.path for joint in scene.joints} == drafts | {
            name for name, joint in joints.items() if joint.jointEnabled
        }
        assert {collider.path for collider in scene.colliders} >= {
            name for name, shape in shapes.items() if shape.collisionEnabled
        }
    for body in scene.bodies:
        assert_same_pose(body.placed, bodies[body.path].position, bodies[body.path].rotation)
    for joint in scene.joints:
        if joint.path in joints:
            compare_joint(scene, joint, joints[joint.path])
    for collider in scene.colliders:
        if collider.path in shapes:
            compare_collider(scene, collider, shapes[collider.path])
