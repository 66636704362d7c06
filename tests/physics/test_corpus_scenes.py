"""Steps the physics scenes of an outside corpus."""

from pathlib import Path

import numpy as np
import pytest

from support.bodies import rotation_matrix
from support.worlds import World, floor

CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
ROOTS = (CORPUS / "roots.txt").read_text().split() if CORPUS.exists() else []
SCENES = [CORPUS / root for root in ROOTS if root.startswith(("newton", "ovphysx", "openusd"))]

pytestmark = pytest.mark.skipif(not SCENES, reason="there is no corpus beside the repository")


@pytest.mark.parametrize("path", SCENES, ids=lambda path: f"{path.parent.parent.name}-{path.stem}")
def test_a_scene_stays_finite(device, path):
    usd = pytest.importorskip("pxr.Usd")
    stage = usd.Stage.Open(str(path))
    prims = stage.Traverse(usd.TraverseInstanceProxies())
    bodies = {str(each.GetPath()) for each in prims if each.HasAPI("PhysicsRigidBodyAPI")}
    sim = World(path, device=device, strict=False)
    for _ in range(1000):
        sim.step_physics()
    if bodies:
        assert set(sim.tensor("rigid.positions").labels) == bodies
        assert not sim["physics.diverged"] and not sim["physics.overflow"]
        for name in ("positions", "orientations", "linear_velocities", "angular_velocities"):
            assert np.isfinite(sim[f"rigid.{name}"]).all()


def test_the_ant_stands_under_its_drives(device, tmp_path):
    usd = pytest.importorskip("pxr.Usd")
    from pxr import UsdPhysics

    path = tmp_path / "ant.usda"
    layer = CORPUS / "newton/examples/assets/ant.usda"
    path.write_text(
        f'#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Z"\nsubLayers = [@{layer}@]\n)\n{floor()}'
    )
    sim = World(path, device=device, strict=False)
    parsed = UsdPhysics.UsdPhysicsLoadStageFromPrimRange(usd.Stage.Open(str(path)), ["/"])
    feet = [
        capsule
        for capsule in parsed[UsdPhysics.ObjectType.CapsuleShape][1]
        if "foot" in str(capsule.rigidBody)
    ]
    poses = sim.bind([str(foot.rigidBody) for foot in feet], "rigid_body_pose")

    def heights():
        for foot, pose in zip(feet, poses.read().numpy(), strict=True):
            axis = rotation_matrix([*foot.localRot.imaginary, foot.localRot.real])[:, 0]
            up = rotation_matrix(pose[3:])[2]
            center = pose[2] + up @ np.array(foot.localPos)
            yield center - abs(up @ axis) * foot.halfHeight - foot.radius

    for _ in range(600):
        sim.step()
        assert min(heights()) > -2e-3
    assert len(feet) == 4 and max(heights()) < 2e-3
    assert sim["rigid.positions"][0, 2] > 0.45
    assert np.abs(sim["rigid.linear_velocities"]).max() < 1e-3
