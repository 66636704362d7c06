"""PointInstancers and native instances."""

import numpy as np
import pytest

Usd = pytest.importorskip("pxr.Usd")
from pxr import Gf, Sdf, UsdGeom  # noqa: E402

TRIANGLE = """point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
int[] faceVertexCounts = [3]
int[] faceVertexIndices = [0, 1, 2]
"""


def place(prim, chance):
    moved = UsdGeom.Xformable(prim)
    moved.AddTranslateOp().Set(tuple(chance.uniform(-3, 3, 3)))
    moved.AddRotateXYZOp().Set(tuple(chance.uniform(-90, 90, 3)))
    moved.AddScaleOp().Set(tuple(chance.uniform(0.5, 2, 3)))
    return prim


def scatter(stage, path, prototypes, chance):
    count = 9
    instancer = UsdGeom.PointInstancer(place(stage.DefinePrim(path, "PointInstancer"), chance))
    instancer.CreatePrototypesRel().SetTargets(prototypes)
    instancer.CreateProtoIndicesAttr(chance.integers(len(prototypes), size=count).tolist())
    instancer.CreatePositionsAttr([tuple(row) for row in chance.uniform(-9, 9, (count, 3))])
    for create, kind in [
        (instancer.CreateOrientationsAttr, Gf.Quath),
        (instancer.CreateOrientationsfAttr, Gf.Quatf),
    ]:
        if chance.random() < 0.6:
            create([kind(Gf.Quatd(*row).GetNormalized()) for row in chance.normal(size=(count, 4))])
    if chance.random() < 0.6:
        instancer.CreateScalesAttr([tuple(row) for row in chance.uniform(0.5, 2, (count, 3))])
    ids = list(range(count))
    if chance.random() < 0.6:
        ids = (2**60 + chance.permutation(count)).tolist()
        instancer.CreateIdsAttr(ids)
    instancer.CreateInvisibleIdsAttr([ids[2], -5])
    instancer.DeactivateIds([ids[4], ids[7]])


def copies(instancer):
    """Each shape's label and transform, in the instancer's space."""
    stage = instancer.GetPrim().GetStage()
    roots = [stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
    indices = instancer.GetProtoIndicesAttr().Get()
    ids = instancer.GetIdsAttr().Get() or range(len(indices))
    shown = [point for point, is_shown in enumerate(instancer.ComputeMaskAtTime(0)) if is_shown]
    transforms = instancer.ComputeInstanceTransformsAtTime(0, 0)
    for point, transform in zip(shown, transforms, strict=True):
        root = roots[indices[point]]
        label = f"[{ids[point]}]/{root.GetName()}"
        if root.IsA(UsdGeom.Gprim):
            yield label, transform
        for child in root.GetAllChildren():
            local = UsdGeom.Xformable(child).GetLocalTransformation() * transform
            inner = UsdGeom.PointInstancer(child)
            for tail, matrix in copies(inner) if inner else [("", Gf.Matrix4d(1))]:
                yield f"{label}/{child.GetName()}{tail}", matrix * local


@pytest.mark.parametrize("seed", range(8))
def test_points_are_placed_as_in_usd(looks, seed):
    chance = np.random.default_rng(seed)
    stage = Usd.Stage.CreateInMemory()
    for path, kind in [
        ("/World", "Xform"),
        ("/World/Field/Kinds", "Xform"),
        ("/World/Field/Kinds/Ball", "Sphere"),
        ("/Library/Tree", "Xform"),
        ("/Library/Tree/Trunk", "Cylinder"),
        ("/Classes/Leaf", "Cube"),
    ]:
        place(stage.DefinePrim(path, kind), chance)
    scatter(stage, "/Library/Tree/Crown", ["/Classes/Leaf"], chance)
    scatter(stage, "/World/Field", ["/World/Field/Kinds/Ball", "/Library/Tree"], chance)
    stage.GetPrimAtPath("/Library").SetSpecifier(Sdf.SpecifierOver)
    stage.GetPrimAtPath("/Classes").SetSpecifier(Sdf.SpecifierClass)
    field = UsdGeom.PointInstancer.Get(stage, "/World/Field")
    world = field.ComputeLocalToWorldTransform(0)
    wanted = {f"/World/Field{label}": matrix * world for label, matrix in copies(field)}
    scene = looks(stage)
    assert (scene.error, scene.warnings) == ("", [])
    assert list(scene.shapes) == list(wanted)
    for label, matrix in wanted.items():
        np.testing.assert_allclose(scene.shapes[label].transform, matrix, atol=1e-4)


def instancer(name, prototypes, count, extra=""):
    """Takes its prototypes in turn."""
    return f"""def PointInstancer "{name}" {{
    rel prototypes = [{", ".join(f"<{path}>" for path in prototypes)}]
    int[] protoIndices = {[point % len(prototypes) for point in range(count)]}
    point3f[] positions = {[(point, 0, 0) for point in range(count)]}
    {extra}
}}
"""


def test_points_color_the_shapes_that_have_no_color_and_share_a_mesh(looks):
    scene = looks(
        instancer(
            "I",
            ["/I/Plain", "/I/Blue"],
            4,
            "color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = 'vertex')\n"
            "int[] primvars:displayColor:indices = [0, 0, 1, 1]\n"
            f"def Mesh 'Plain' {{\n{TRIANGLE}}}\n"
            f"def Mesh 'Blue' {{\n{TRIANGLE}color3f[] primvars:displayColor = [(0, 0, 1)]\n}}",
        )
    )
    assert [shape.color.argmax() for shape in scene.shapes.values()] == [0, 2, 1, 2]
    assert {shape.mesh for shape in scene.shapes.values()} == {0}


def test_native_instances_share_a_mesh_with_subsets(looks):
    scene = looks(
        f"class 'Asset' {{\ndef Mesh 'M' {{\n{TRIANGLE}def GeomSubset 'S' {{\n"
        "token familyName = 'materialBind'\n int[] indices = [0]\n}\n}\n}\n"
        + "".join(
            f"def Xform 'C{index}' (instanceable = true\n references = </Asset>) {{}}\n"
            for index in range(50)
        )
    )
    assert [shape.mesh for shape in scene.shapes.values()] == [0] * 50


@pytest.mark.parametrize(
    ("prototype", "warning"),
    [
        ("def Cube 'P' (apiSchemas = ['PhysicsCollisionAPI']) {}", "physics is not repeated"),
        ("def DistantLight 'P' {}", "are not repeated"),
        ("def Cube 'Other' {}", "names no prim"),
        (
            "def Cube 'P' {\n float xformOp:rotateX.timeSamples = {0: 0, 1: 9}\n"
            "token[] xformOpOrder = ['xformOp:rotateX']\n}",
            "does not play",
        ),
    ],
)
def test_what_is_not_repeated_gets_a_warning(looks, prototype, warning):
    (only,) = looks(instancer("I", ["/P"], 2) + prototype).warnings
    assert warning in only


def nest(levels, points):
    text = "".join(instancer(f"L{level}", [f"/L{level + 1}"], points) for level in range(levels))
    return text + f"def Cube 'L{levels}' {{}}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (instancer("I", ["/I"], 1), "inside its own prototypes"),
        (instancer("I", ["/P"], 2, "float3[] scales = [(1, 1, 1)]"), "scales has 1 values"),
        (instancer("I", ["/P"], 1).replace("[0]", "[1]"), "there are 1 prototypes"),
        (instancer("I", ["/P"], 1).replace("positions", "other"), "needs a position"),
        (nest(33, 1), "over 32 deep"),
        (nest(3, 200), "over 4000000 shapes"),
    ],
    ids=["cycle", "scales", "index", "positions", "depth", "count"],
)
def test_a_bad_instancer_is_refused(looks, text, reason):
    assert reason in looks(text).error
