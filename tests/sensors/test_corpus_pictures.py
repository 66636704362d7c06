"""Every root of an outside corpus becomes a runtime, and draws what usd-core says that it holds."""

from pathlib import Path

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, IDS

Usd = pytest.importorskip("pxr.Usd")
from pxr import UsdGeom  # noqa: E402

CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
ROOTS = (CORPUS / "roots.txt").read_text().split() if CORPUS.exists() else []

pytestmark = pytest.mark.skipif(not ROOTS, reason="there is no corpus beside the repository")

# These are wrong on purpose.
REFUSED = {
    "pointsTypes.usda": r"points is declared as int\[\]",
    "weird_matrix_transform.usda": "not affine",
}


def lit(root, size):
    with heddle.Stage(CORPUS / root) as stage:
        stage.add_light()
        images = stage.add_camera(size=size, fov=40, outputs=[COLOR, IDS])
        return heddle.Runtime(stage, device="cpu"), images


def is_drawn(prim):
    shape = UsdGeom.Gprim(prim)
    above = [prim.GetStage().GetPrimAtPath(path) for path in prim.GetPath().GetPrefixes()]
    return (
        shape
        and shape.ComputeVisibility() != "invisible"
        and shape.ComputePurpose() in ("default", "render")
        and not any(parent.IsA(UsdGeom.PointInstancer) for parent in above)
        and (not prim.IsA(UsdGeom.Mesh) or UsdGeom.Mesh(prim).GetFaceCount() > 0)
    )


@pytest.mark.parametrize("root", ROOTS)
def test_a_root_draws_its_shapes_in_their_places(root):
    if Path(root).name in REFUSED:
        with pytest.raises(heddle.Error, match=REFUSED[Path(root).name]):
            lit(root, (4, 4))
        return
    stage = Usd.Stage.Open(str(CORPUS / root))
    shapes = [prim for prim in stage.Traverse(Usd.TraverseInstanceProxies()) if is_drawn(prim)]
    with lit(root, (4, 4))[0] as sim:
        sim.step(0.3 if "rigid.positions" not in sim.tensors() else 1e-3)
        transforms = sim.tensors().get("instance.transform")
        labels = transforms.labels if transforms else []
        assert [label for label in labels if "[" not in label] == [
            str(prim.GetPath()) for prim in shapes
        ]
        if "rigid.positions" in sim.tensors() or not shapes:
            return
        rows = dict(zip(labels, transforms.numpy()[0], strict=True))
    time = stage.GetStartTimeCode() + 0.3 * stage.GetTimeCodesPerSecond()
    for prim in shapes:
        wanted = np.array(UsdGeom.Gprim(prim).ComputeLocalToWorldTransform(time)).T[:3]
        np.testing.assert_allclose(rows[str(prim.GetPath())], wanted, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "least_shapes", "least_contrast", "most_warnings"),
    [("ur10_", 15, 100, 8), ("anymal_d", 25, 30, 3), ("left_shadow_hand", 20, 100, 5)],
)
def test_a_robot_shows_its_meshes_with_few_warnings(
    name, least_shapes, least_contrast, most_warnings
):
    (root,) = [root for root in ROOTS if name in root]
    sim, images = lit(root, (128, 128))
    with sim:
        sim.refresh()
        colors, ids = (sim.tensor(images[image]).numpy()[0] for image in (COLOR, IDS))
        assert len(np.unique(ids)) > least_shapes
        assert np.ptp(colors[ids[..., 0] > 0, 0]) > least_contrast
        assert len(sim.diagnostics()) <= most_warnings, sim.diagnostics()


def test_roughness_from_a_texture_looks_like_the_constant():
    """Its TGA file holds (0, 153, 211). Two materials read that as sRGB, and Tex033 as raw."""

    def picture(constants):
        with heddle.Stage(CORPUS / next(root for root in ROOTS if "Roughness" in root)) as stage:
            for name, roughness in constants.items():
                shader = f"/Roughness/Materials/{name}/Principled_BSDF"
                stage.set(f"{shader}.inputs:roughness.connect", [])
                stage.set(f"{shader}.inputs:roughness", roughness)
            stage.add_light(direction=(0, 1, 0))
            color = stage.add_camera(size=(96, 48), fov=35, position=(0, -18, 0), look_at=(0, 0, 0))
            with heddle.Runtime(stage, device="cpu") as sim:
                sim.refresh()
                return sim.tensor(color[COLOR]).numpy().astype(int)

    textured = picture({})
    assert (
        np.abs(picture({"Tex000": 0, "Tex033": 153 / 255, "Tex066": 0.651}) - textured).max() <= 2
    )
    assert np.abs(picture({"Tex033": 0.33}) - textured).max() > 10
