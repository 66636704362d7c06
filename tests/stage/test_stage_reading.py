"""Opening a stage from each kind of source, and what it then tells."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from stage_reference import Gf, Usd, UsdGeom, compare

import heddle

VALUES = """#usda 1.0
(startFrame = 3; endFrame = 5)
def "A"
{
    bool flag = true
    int64 large = -9007199254740993
    uint64 largest = 18446744073709551615
    float third = 0.333
    token word = "é"
    quatf turn = (0.5, 1, 2, 3)
    matrix2d grid = ((1, 2), (3, 4))
    point3f[] points = [(1, 2, 3), (4, 5, 6)]
    matrix2d[] grids = [((1, 2), (3, 4))]
    half2[] halves = [(0.1, 2)]
    uchar[] bytes = [255]
    int[] none = []
    string[] words = ["a", "b"]
    float empty
    float wired.connect = </A.third>
}
def Cube "Blocked" { double size = None
}
def Cube "Gap" { double size.timeSamples = { 1: None, 2: 3 }
}
class Cube "Abstract" { def Cube "Child" {}
}
over Cube "Undefined" {}
def Cube "Off" (active = false) {}
"""


def drawn(sim):
    return list(sim.tensor("instance.transform").labels)


def with_camera(stage):
    stage.add_light()
    stage.add_camera(size=(4, 4))
    return stage


def test_a_file_reads_as_in_openusd(robot):
    stage = heddle.Stage(robot)
    compare(stage, robot, (None, 2.5))
    assert (stage.default_prim, stage.layers()) == ("/Robot", [str(robot)])
    assert stage.get("/Robot.picture") == str(robot.parent / "maps/paint.png")
    assert stage.variant_sets("/Robot")["tool"].selection == "ball"


def test_values_come_as_python_ones(tmp_path):
    (tmp_path / "values.usda").write_text(VALUES, encoding="utf-8")
    stage = heddle.Stage(text=VALUES)
    compare(stage, tmp_path / "values.usda", (None, 1))
    plain = {"flag": True, "large": -(2**53) - 1, "largest": 2**64 - 1, "word": "é", "empty": None}
    plain |= {"turn": (0.5, 1.0, 2.0, 3.0), "grid": ((1.0, 2.0), (3.0, 4.0)), "words": ["a", "b"]}
    assert repr({name: stage.get(f"/A.{name}") for name in plain}) == repr(plain)
    arrays = [stage.get(f"/A.{name}") for name in ("points", "grids", "halves", "bytes", "none")]
    assert [array.shape for array in arrays] == [(2, 3), (1, 2, 2), (1, 2), (1,), (0,)]
    assert [array.dtype for array in arrays] == ["float32", "float64", "float16", "uint8", "int32"]


def test_an_empty_stage_is_in_metres_with_z_up():
    stage = heddle.Stage()
    assert (stage.prims(), stage.meters_per_unit, stage.up_axis) == ([], 1, "Z")


def test_relative_paths_outlast_a_change_of_folder(robot, monkeypatch):
    monkeypatch.chdir(robot.parent)
    by_name = heddle.Stage("robot.usda")
    monkeypatch.chdir("/")
    by_text = heddle.Stage(text='def "Robot" (references = @robot.usda@) {}', folder=robot.parent)
    for stage in (by_name, by_text):
        stage.select_variant("/Robot", "tool", "rod")
        assert stage.get("/Robot.picture") == str(robot.parent / "maps/paint.png")


@pytest.mark.parametrize(
    ("path", "status", "hint"),
    [
        ("/Robot/Bse.size", "not_found", "nearest are: /Robot/Base"),
        ("/Robot/Hand.size", "not_found", "nearest are: /Robot/Base/Hand"),
        ("/Robot/Tool.radios", "not_found", "nearest are: radius"),
        ("/Robot", "argument", "not the path of a property"),
        ("Robot.size", "argument", "not the path of a prim"),
        ("/Robot//Tool.radius", "argument", "not the path of a prim"),
    ],
)
def test_a_wrong_path_gets_a_hint(robot, path, status, hint):
    with pytest.raises(heddle.Error, match=hint) as raised:
        heddle.Stage(robot).get(path)
    assert raised.value.status == status


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"path": "/missing.usda"}, "does not exist"),
        ({"path": "#usda 1.0\n"}, "text="),
        ({"path": 3}, "not the path of a file"),
        ({"path": "a.usda", "text": ""}, "give one"),
        ({"text": "#usda 1.0\ndef A {}"}, "<text>:2:"),
        ({"text": 'def "A" (references = @/missing.usda@) {}'}, "does not exist"),
        ({"text": 'def "A" { real x = 1\n}', "strict": True}, "not a known type"),
        ({"variants": {"tool": "rod"}}, "write it as"),
        ({"resolver": "http"}, "pass a function"),
    ],
)
def test_opening_fails_at_once(options, hint):
    with pytest.raises(heddle.Error, match=hint):
        heddle.Stage(**options)


def test_variants_are_chosen_and_checked(robot):
    stage = heddle.Stage(robot, variants={"/Robot": {"tool": "rod"}})
    assert stage.get("/Robot/Tool.radius") == 0.25
    for choice, hint in [
        (("/Robot", "tool", "rood"), "variants are: .*rod"),
        (("/Robot", "tol", "rod"), "sets are: tool"),
        (("/Robt", "tool", "rod"), "nearest are: /Robot"),
        (("/Robot", "tool", "lost"), "lost.usda"),
    ]:
        with pytest.raises(heddle.Error, match=hint):
            stage.select_variant(*choice)
        with pytest.raises(heddle.Error, match=hint):
            heddle.Runtime(robot, variants={choice[0]: {choice[1]: choice[2]}})
        assert stage.type_name("/Robot/Tool") == "Cylinder"
    stage.select_variant("/Robot", "tool", "ball")
    assert stage.type_name("/Robot/Tool") == "Sphere"


def test_a_runtime_and_its_stage_leave_each_other_alone(robot):
    with with_camera(heddle.Stage(robot)) as stage:
        sim = heddle.Runtime(stage, device="cpu", variants={"/Robot": {"tool": ""}})
        assert stage.type_name("/Robot/Tool") == "Sphere"
        stage.define("/Late", "Cube")
    with pytest.raises(heddle.Error, match="the stage is closed"):
        heddle.Runtime(stage)
    sim.step()
    assert drawn(sim) == ["/Robot/Base/Hand"]


def test_threads_may_edit_a_stage_while_others_run_it(robot):
    stage = with_camera(heddle.Stage(robot))

    def work(index):
        stage.reference(f"/Copy{index}", robot)
        with heddle.Runtime(stage, device="cpu") as sim:
            sim.step()
            return f"/Copy{index}/Tool" in drawn(sim)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(12)))


def test_warnings_reach_the_runtime_too():
    stage = heddle.Stage(text='def "A" { real x = 1\n}')
    assert "not a known type" in stage.diagnostics()[0]
    assert stage.diagnostics()[0] in heddle.Runtime(stage, device="cpu").diagnostics()


@pytest.mark.parametrize("answer", [Path.read_bytes, Path, str])
def test_a_resolver_gives_bytes_or_a_file(robot, answer):
    asked = []
    stage = heddle.Stage(resolver=lambda uri: asked.append(uri) or answer(robot))
    stage.reference("/Robot", "store://shelf/robot.usda")
    assert stage.get("/Robot.picture") == "store://shelf/maps/paint.png"
    assert "/Robot/Tool" in drawn(heddle.Runtime(with_camera(stage), device="cpu"))
    assert asked == ["store://shelf/robot.usda"]


@pytest.mark.parametrize("kind", [heddle.Stage, heddle.Runtime])
def test_a_resolver_s_exception_is_the_cause(kind):
    def interrupt(uri):
        raise KeyboardInterrupt

    for resolver, cause in [({}.__getitem__, KeyError), (len, TypeError)]:
        with pytest.raises(heddle.Error, match=r"store://a\.usda") as raised:
            kind("store://a.usda", resolver=resolver)
        assert isinstance(raised.value.__cause__, cause)
    with pytest.raises(KeyboardInterrupt):
        kind("store://a.usda", resolver=interrupt)


def test_a_live_stage_brings_what_is_not_saved(robot):
    live = Usd.Stage.Open(str(robot))
    part = Usd.Stage.CreateInMemory()
    UsdGeom.Sphere.Define(part, "/Part/Ball").GetRadiusAttr().Set(7)
    live.GetAttributeAtPath("/Robot/Base/Hand.size").Set(0.5)
    live.SetEditTarget(live.GetSessionLayer())
    live.GetPrimAtPath("/Robot").GetVariantSet("tool").SetVariantSelection("rod")
    for name in ("/One", "/Two"):
        live.DefinePrim(name).GetReferences().AddReference(part.GetRootLayer().identifier, "/Part")
        live.GetPrimAtPath(name).SetInstanceable(True)
    before = [layer.ExportToString() for layer in live.GetLayerStack()]
    stage = heddle.Stage(live)
    assert [layer.ExportToString() for layer in live.GetLayerStack()] == before
    compare(stage, live, (None, 2.5))
    assert stage.is_instance("/Two") and stage.get("/Two/Ball.radius") == 7
    with pytest.raises(heddle.Error, match="SetVariantSelection"):
        heddle.Stage(live, variants={"/Robot": {"tool": "ball"}})


def test_a_live_stage_finds_its_node_s_files(device):
    live = Usd.Stage.Open(str(heddle.example()))
    live.SetEditTarget(live.GetSessionLayer())
    live.GetAttributeAtPath("/Render/Demo.resolution").Set(Gf.Vec2i(8, 4))
    with heddle.Runtime(live, device=device) as sim:
        sim.step()
        color, gray = (sim.tensor(name).numpy()[0] for name in ("LdrColor", "LdrGrayscale"))
    assert color.shape == (4, 8, 4) and color[..., :3].any()
    np.testing.assert_allclose(gray[..., 0], color[..., :3] @ [0.299, 0.587, 0.114], atol=1)


def test_pxr_is_not_imported(robot):
    program = "import heddle, sys; heddle.Stage(sys.argv[1]); assert 'pxr' not in sys.modules"
    subprocess.run([sys.executable, "-c", program, robot], check=True)
