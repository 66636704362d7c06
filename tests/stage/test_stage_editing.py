"""Edits of the top layer, and saving it. OpenUSD reads what is saved."""

import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest
from stage_reference import Usd, compare

import heddle

URDF = """<robot name="post"><link name="base">
<visual><geometry><box size="1 2 3"/></geometry></visual></link></robot>"""


@pytest.fixture
def stage(robot):
    return heddle.Stage(robot, strict=True)


def saved(stage, folder):
    stage.save(folder / "saved.usda")
    theirs = Usd.Stage.Open(str(folder / "saved.usda"))
    compare(stage, theirs, (None, 2.5))
    compare(heddle.Stage(folder / "saved.usda"), theirs, (None, 2.5))
    return theirs


def test_define_makes_ancestors_and_keeps_a_type(stage, tmp_path):
    stage.define("/World/Shelf/Box", "Cube", ["PhysicsRigidBodyAPI"])
    stage.define("/World/Shelf/Box", schemas="PhysicsCollisionAPI")
    stage.define("/Group")
    stage.define("/Robot/Tool", active=False)
    assert "/Robot/Tool" not in stage.prims()
    stage.define("/Robot/Tool", active=True)
    paths = ["/World", "/World/Shelf", "/World/Shelf/Box", "/Group", "/Robot/Tool"]
    assert list(map(stage.type_name, paths)) == ["Xform", "Xform", "Cube", "Xform", "Sphere"]
    assert stage.schemas("/World/Shelf/Box") == ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]
    saved(stage, tmp_path)


VALUES = [  # the property, what is set, its type, and what is read
    ("/Cube.size", 3, "double", 3.0),
    ("/Cube.doubleSided", True, "bool", True),
    ("/Cube.purpose", "guide", "token", "guide"),
    ("/Cube.primvars:displayColor", (1, 0, 0), "color3f[]", [[1, 0, 0]]),
    ("/Cube.extent", np.array([[0, 0, 0], [1, 2, 3]])[::-1], "float3[]", [[1, 2, 3], [0, 0, 0]]),
    ("/Cube.xformOp:translate", [1, 2, 3], "double3", (1, 2, 3)),
    ("/Cube.xformOp:orient", (0, 1, 0, 0), "quatf", (0, 1, 0, 0)),
    ("/Cube.xformOp:transform", np.eye(4) + np.eye(4, k=-3), "matrix4d", None),
    ("/Cube.physics:mass", np.float32(2), "float", 2.0),
    ("/Cube.primvars:heat", 0.5, "float", 0.5),
    ("/Shader.inputs:radius", 4, "int", 4),
    ("/Shader.inputs:gain", (0.5, 2), "float2", (0.5, 2)),
    ("/Shader.inputs:roughness", 1, "float", 1.0),
    ("/Shader.inputs:file", Path("/maps/a b.png"), "asset", "/maps/a b.png"),
    ("/Any.seed", 2**40 + 1, "int64", 2**40 + 1),
    ("/Any.tenth", 0.1, "double", 0.1),
    ("/Any.note", 'a "b"\n\\ é', "string", 'a "b"\n\\ é'),
    ("/Any.notes", ["a", "b"], "string[]", ["a", "b"]),
    ("/Any.counts", [1, 2, 3], "int[]", [1, 2, 3]),
]


def test_set_finds_the_type(stage, tmp_path):
    for path, kind in (("/Cube", "Cube"), ("/Shader", "Shader"), ("/Any", "")):
        stage.define(path, kind)
    for path, value, _, wanted in VALUES:
        stage.set(path, value)
        np.testing.assert_equal(stage.get(path), value if wanted is None else wanted, path)
    stage.set("/Cube.spare", [], type="half3[]")
    theirs = saved(stage, tmp_path)
    for path, _, kind, _ in VALUES:
        assert theirs.GetRootLayer().GetAttributeAtPath(path).typeName == kind, path


def test_set_takes_what_get_gives(stage):
    for prim in stage.prims():
        for path in (f"{prim}.{name}" for name in stage.properties(prim)):
            before = stage.get(path)
            stage.set(path, before)
            np.testing.assert_equal(stage.get(path), before, path)


def test_paths_blocks_samples_and_interpolation(stage, tmp_path):
    stage.define("/Paint", "Material")
    stage.define("/Paint/Surface", "Shader")
    stage.set("/Paint/Surface.outputs:surface", None)
    stage.set("/Paint.outputs:surface.connect", "Surface.outputs:surface")
    stage.set("/Robot/Tool.material:binding", "/Paint")
    stage.set("/Robot/Tool.primvars:heat", [0.5, 1], interpolation="vertex")
    stage.set("/Robot/Base/Hand.proxyPrim", None)
    stage.set("/Robot/Base/Hand.size", None)
    for time, radius in ((4, 9), (2, 1), (3, 7), (3, 3)):
        stage.set("/Robot/Tool.radius", radius, time=time)
    assert stage.targets("/Paint.outputs:surface") == ["/Paint/Surface.outputs:surface"]
    assert stage.get("/Robot/Tool.material:binding") == ["/Paint"]
    assert stage.schemas("/Robot/Tool") == ["MaterialBindingAPI"]
    assert (stage.get("/Robot/Base/Hand.proxyPrim"), stage.get("/Robot/Base/Hand.size")) == (
        [],
        None,
    )
    assert [stage.get("/Robot/Tool.radius", time) for time in (2.5, 3.5)] == [2, 6]
    theirs = saved(stage, tmp_path)
    heat = theirs.GetAttributeAtPath("/Robot/Tool.primvars:heat")
    assert heat.GetMetadata("interpolation") == "vertex"


def test_ops_take_their_places_in_any_order(stage):
    stage.set("/Robot/Base.xformOp:scale", (2, 2, 2))
    stage.set("/Robot/Base.xformOp:translate", (5, 0, 0))
    stage.set("/Robot/Base.xformOp:rotateZ", 90)
    stage.set("/Robot/Base.xformOp:translate", (10, 0, 0))
    point = [1, 0, 0, 1] @ stage.world_transform("/Robot/Base")
    np.testing.assert_allclose(point, [11, 4, 3, 1], atol=1e-12)


def test_an_api_schema_s_attribute_applies_it(stage):
    stage.define("/Hinge", "PhysicsRevoluteJoint")
    stage.define("/Rubber", "Material")
    stage.set("/Hinge.drive:angular:physics:stiffness", 5)
    stage.set("/Rubber.physics:density", 900)
    stage.set("/Robot/Tool.physics:density", 900)
    schemas = list(map(stage.schemas, ["/Hinge", "/Rubber", "/Robot/Tool"]))
    assert schemas == [["PhysicsDriveAPI:angular"], ["PhysicsMaterialAPI"], ["PhysicsMassAPI"]]


REFUSED = [
    (lambda s: s.define("/New/2nd"), "not the path of a prim"),
    (lambda s: s.define("/New/A", 'Cube "B" {}'), "cannot name a prim type"),
    (lambda s: s.define("/New/A", "cube"), "nearest are: Cube"),
    (lambda s: s.define("/Robot", "Scope", ["RigidBodyAPI"]), "PhysicsRigidBodyAPI"),
    (lambda s: s.define("/Robot", schemas=["PhysicsDriveAPI"]), "PhysicsDriveAPI:NAME"),
    (lambda s: s.define("/Off/A/B"), 'define."/Off", active=True'),
    (lambda s: s.define("/Robt", active=False), "nearest are: /Robot"),
    (lambda s: s.define("/Shared/New"), 'define."/Shared", instanceable=False'),
    (lambda s: s.define("/A" * 300), "limit of 256"),
    (lambda s: s.set("/Shared/Tool.radius", 1), "beneath the instance /Shared"),
    (lambda s: s.set("/Robot/Tol.radius", 1), "nearest are: /Robot/Tool"),
    (lambda s: s.set("/Robot/Tool.radios", 1), "nearest are: radius"),
    (
        lambda s: s.set("/Robot/Tool.primvars:displayColour", (1, 0, 0)),
        "are: primvars:displayColor",
    ),
    (lambda s: s.set("/Robot/Tool.primvars:displayColor", np.eye(3)), "give an interpolation"),
    (lambda s: s.set("/Robot/Tool.radius", "big"), "takes 1 number"),
    (lambda s: s.set("/Robot/Tool.radius", (1, 2)), "takes 1 number"),
    (lambda s: s.set("/Robot/Tool.radius", {}), "USD has no type"),
    (lambda s: s.set("/Robot/Tool.radius", 1, type="float"), "its type is double"),
    (lambda s: s.set("/Robot/Tool.extent", [[1, 2], [3]]), "regular array"),
    (lambda s: s.set("/Robot/Tool.extent", np.zeros((3, 2))), "rows of 3"),
    (lambda s: s.set("/Robot/Tool.physics:mass", 1e60), "does not fit"),
    (lambda s: s.set("/Robot/Tool.purpose", "guide", time=1), "cannot vary"),
    (lambda s: s.set("/Robot/Tool.proxyPrim", "no path"), "not a path"),
    (lambda s: s.set("/Robot/Tool.xformOp:translate", (1, 2)), "takes 3 number"),
    (lambda s: s.set("/Robot/Tool.xformOp:rotate", (1, 2, 3)), "xformOp:rotateXYZ"),
    (lambda s: s.set("/Robot.count", 1.5, type="int"), "does not fit"),
    (lambda s: s.set("/Robot.count", 256, type="uchar"), "does not fit"),
    (lambda s: s.set("/Robot.count", 1, type="integer"), "not a known type"),
    (lambda s: s.set("/Robot.primvars:new", []), "give one"),
    (lambda s: s.set("/Scope.xformOp:translate", (1, 2, 3)), "has no transform"),
    (lambda s: s.set("/Robot/Base/Hand.size", 5), "is animated"),
    (lambda s: s.reference("/New/A", "/missing.usda"), "does not exist"),
    (lambda s: s.reference("/New/A", s.layers()[0], "/Nobody"), "/Nobody"),
    (lambda s: s.reference("/Robot/Base/Loop", None, "/Robot"), "cycle"),
    (lambda s: s.add_camera("/Shared"), "instanceable=False"),
]


@pytest.mark.parametrize(("edit", "hint"), REFUSED)
def test_a_refused_edit_changes_nothing(stage, robot, edit, hint):
    for index in range(20):  # enough for a table with an index
        stage.define(f"/Spare{index}")
    stage.reference("/Shared", robot)
    stage.define("/Shared", instanceable=True)
    stage.define("/Scope", "Scope")
    stage.define("/Off")
    stage.define("/Off", active=False)
    stage.set("/Robot/Base/Hand.size", 1, time=1)
    before = stage.text(), stage.prims()
    with pytest.raises(heddle.Error, match=hint):
        edit(stage)
    assert (stage.text(), stage.prims()) == before
    stage.define("/New/A", "Cone")
    assert stage.prims()[-2:] == ["/New", "/New/A"]


def test_a_file_that_is_mended_is_read_again(stage, tmp_path):
    asset = tmp_path / "two.usda"
    asset.write_text('#usda 1.0\ndef Cube "A" {}\ndef Cone "B" {}\n')
    with pytest.raises(heddle.Error, match="root prims are: /A, /B"):
        stage.reference("/Part", asset)
    asset.write_text('#usda 1.0\ndef Cone "B" {}\n')
    stage.reference("/Part", asset)
    stage.reference("/Again", None, "/Part")
    assert stage.type_name("/Part") == stage.type_name("/Again") == "Cone"
    with pytest.raises(heddle.Error, match="hides the Cone"):
        stage.reference("/Robot", asset)
    saved(stage, tmp_path)


def test_other_units_get_a_cure_that_works(tmp_path):
    asset = tmp_path / "tower.usda"
    asset.write_text('#usda 1.0\n(metersPerUnit = 0.01; upAxis = "Y")\ndef Xform "Tower" {}\n')
    stage = heddle.Stage()
    stage.reference("/Tower", asset)
    scale, turn = stage.diagnostics()
    assert scale.endswith('set("/Tower.xformOp:scale", (0.01, 0.01, 0.01))')
    assert turn.endswith('set("/Tower.xformOp:rotateX", 90)')
    stage.set("/Tower.xformOp:scale", (0.01, 0.01, 0.01))
    stage.set("/Tower.xformOp:rotateX", 90)
    top = [0, 100, 0, 1] @ stage.world_transform("/Tower")
    np.testing.assert_allclose(top, [0, 0, 1, 1], atol=1e-6)


def test_a_saved_scene_moves_with_its_folder(robot, tmp_path):
    (tmp_path / "old/scenes").mkdir(parents=True)
    stage = heddle.Stage(shutil.copy(robot, tmp_path / "old"))
    stage.reference("/Twin", tmp_path / "old/robot.usda")
    stage.select_variant("/Twin", "tool", "rod")
    stage.save(tmp_path / "old/scenes/all.usda")
    (tmp_path / "old").rename(tmp_path / "new")
    moved = heddle.Stage(tmp_path / "new/scenes/all.usda")
    compare(moved, tmp_path / "new/scenes/all.usda")
    assert moved.prims() == stage.prims() and moved.type_name("/Twin/Tool") == "Cylinder"
    assert heddle.Stage(text=moved.text()).prims() == stage.prims()


def test_saving_spares_the_layers_and_the_permissions(stage, robot, tmp_path):
    (tmp_path / "link.usda").symlink_to(robot)
    (tmp_path / "lost.usda").write_text("#usda 1.0\n")  # only another variant names it
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name in ("robot.usda", "link.usda", "lost.usda"):
        with pytest.raises(heddle.Error, match="save under another name"):
            stage.save(tmp_path / name)
    for name, hint in (("new.usdc", "as text"), ("missing/new.usda", "folder that exists")):
        with pytest.raises(heddle.Error, match=hint):
            stage.save(tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    new = tmp_path / "new.usda"
    stage.save(new)
    assert new.stat().st_mode == robot.stat().st_mode
    new.chmod(0o640)
    stage.save(new)
    assert stat.S_IMODE(new.stat().st_mode) == 0o640


@pytest.mark.skipif("HEDDLE_CONVERTER_PYTHON" not in os.environ, reason="no converters")
def test_a_saved_robot_outlives_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "post.urdf").write_text(URDF)
    stage = heddle.Stage("post.urdf", folder=tmp_path)
    stage.reference("/Second", "post.urdf")
    with pytest.raises(heddle.Error, match="as text"):
        stage.save("scene.usdz")
    assert not (tmp_path / "scene.assets").exists()
    stage.save("scene.usda")
    stage.save("scene.usda")
    shutil.rmtree(tmp_path / "cache")
    again = heddle.Stage(tmp_path / "scene.usda")
    compare(again, tmp_path / "scene.usda")
    assert again.prims() == stage.prims()
    assert list(map(again.type_name, again.prims())).count("Cube") == 2


def test_an_asset_for_a_renderer_to_find_is_saved_as_written(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "paint.png").touch()
    stage = heddle.Stage(folder=tmp_path)
    stage.define("/Shader", "Shader")
    paths = ["OmniPBR.mdl", "paint.png", "./later.png", tmp_path / "paint.png"]
    stage.set("/Shader.files", paths, type="asset[]")
    stage.save("out/saved.usda")
    wanted = "[@OmniPBR.mdl@, @../paint.png@, @../later.png@, @../paint.png@]"
    assert wanted in (tmp_path / "out" / "saved.usda").read_text()


def test_a_repeated_sublayer_counts_twice_and_is_saved(tmp_path):
    (tmp_path / "more.usda").write_text('#usda 1.0\ndef "A" {\nint[] x = edit [append 1]\n}')
    stage = heddle.Stage(text="(subLayers = [@more.usda@, @more.usda@])", folder=tmp_path)
    assert len(saved(stage, tmp_path).GetRootLayer().subLayerPaths) == 2


def test_samples_are_set_in_any_order_and_a_failure_keeps_them():
    stage = heddle.Stage(strict=True)
    stage.define("/A")
    times = np.random.default_rng(0).integers(0, 40, 100).tolist()
    for turn, time in enumerate(times):
        stage.set("/A.x", turn, type="double", time=time)
    wanted = dict(sorted({time: turn for turn, time in enumerate(times)}.items()))
    with pytest.raises(heddle.Error):
        stage.set("/A.x", "text", time=1.5)
    between = np.arange(-1, 41, 0.5)
    got = [stage.get("/A.x", time) for time in between]
    np.testing.assert_allclose(got, np.interp(between, list(wanted), list(wanted.values())))
