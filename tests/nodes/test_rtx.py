"""The rtx table, against OpenUSD and closed forms."""

import numpy as np
import pytest
from pxr import Usd, UsdGeom

import heddle
from support.probe import NODE, open_probe, probe_scene, showing, shown, step
from support.scenes import WORLD

THINGS = """
def Xform "Rig" {
    float3 xformOp:rotateXYZ = (10, 20, 30)
    double3 xformOp:translate = (1, 2, 3)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
    def Scope "Group" {
        def Cube "Box" {
            float3 xformOp:scale = (1, 2, 3)
            float xformOp:rotateZ.timeSamples = {0: 0, 24: 90}
            uniform token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:scale"]
        }
    }
    custom bool flag = true
    custom uint64 big = 18446744073709551615
    custom half small = 0.5
    custom timecode when = 3
    custom int3 triple = (1, 2, 3)
    custom matrix2d square = ((1, 2), (3, 4))
    custom quatf turn = (4, 1, 2, 3)
    custom float2[] pairs = [(1, 2), (3, 4)]
    custom bool[] flags = [true, false]
    custom string text = "hello"
    custom token[] words = ["a", "bc"]
    custom asset found = @./scene.usda@
    custom asset[] others = [@./absent.bin@, @store://host/a.bin@]
    custom rel friends = [<Group>, </World/Ball>]
    custom double empty
    custom double linked = 1
    double linked.connect = </Rig.small>
    custom opaque port
}
"""
RIG = 'local rig = rtx.stage.prim("/Rig")\n'
LISTED = """
local function listed(value)
    if type(value) ~= "table" then
        return (math.type(value) or type(value)) .. " " .. tostring(value)
    end
    local parts = {}
    for place, item in ipairs(value) do parts[place] = tostring(item) end
    return "{" .. table.concat(parts, " ") .. "}"
end
"""


@pytest.fixture
def evaluate(device, tmp_path, caplog):
    """What Lua makes of an expression in the first frame, with its type."""

    def run(expression, before="", inputs="", world=WORLD + THINGS):
        before = f'{RIG}{LISTED}{before}\ninfo("=" .. listed({expression}))'
        with (
            caplog.at_level("INFO", "heddle"),
            open_probe(tmp_path, device, "", inputs, 2, before, world=world) as sim,
        ):
            sim.step()
        return next(text for text in caplog.messages[::-1] if " =" in text).split(" =", 1)[1]

    return run


@pytest.mark.parametrize(
    ("expression", "seen"),
    [
        ("rig.flag", "boolean true"),
        ("rig.big", "integer -1"),
        ("rig.small", "float 0.5"),
        ("rig.when", "float 3.0"),
        ("rig.triple", "{1 2 3}"),
        ("rig.square", "{1.0 2.0 3.0 4.0}"),
        ("rig.turn", "{1.0 2.0 3.0 4.0}"),
        ("rig.pairs", "{1.0 2.0 3.0 4.0}"),
        ("rig.flags", "{1 0}"),
        ("rig.text", "string hello"),
        ("rig.words", "{a bc}"),
        ("rig.others", "{./absent.bin store://host/a.bin}"),
        ("rig.friends", "{/Rig/Group /World/Ball}"),
        ("rig.linked", "float 1.0"),
        ("rig.empty", "nil nil"),
        ("rig.absent", "nil nil"),
        ("rig.visibility", "string inherited"),
        ('rtx.stage.prim("/World/Camera").focalLength', "float 50.0"),
        ('rtx.stage.prim("/World/Camera").clippingRange', "{1.0 1000000.0}"),
        ('rtx.stage.prim(rig, "Group/./Box/..").path', "string /Rig/Group"),
        ('rtx.stage.prim({path = "/Rig"}, "../World").path', "string /World"),
        ('rtx.stage.prim("/Rig/Group", "..") == rig', "boolean true"),
        ("rtx.product == rig", "boolean false"),
        ("tostring(rig):sub(1, 40)", "string /Rig {xformOp:rotateXYZ, xformOp:transla"),
        ("rtx.product.path", "string /Render/Test"),
        ("rtx.product.resolution", "{32 24}"),
        ("{rtx.product.cameras[1].path, #rtx.product.cameras}", "{/World/Camera 1}"),
        ("rtx.product.render_vars[1].sourceName", "string Out"),
        ("rtx.product.world_matrix or rtx.product.render_vars[1].local_matrix", "nil nil"),
        ("rig.tiling", "nil nil"),
    ],
)
def test_what_a_script_reads(evaluate, expression, seen):
    assert evaluate(expression) == seen


def test_an_asset_is_its_resolved_path(evaluate, tmp_path):
    assert evaluate("rig.found") == f"string {tmp_path / 'scene.usda'}"


def test_connections_are_followed_on_nodes(evaluate):
    inputs = "float inputs:x = 1\nfloat inputs:x.connect = </Rig.small>\n"
    inputs += "custom float other.connect = </Rig.when>"
    before = 'local node = rtx.stage.prim(rtx.product, "Node")'
    assert evaluate('{node["inputs:x"], node.other}', before, inputs) == "{0.5 3.0}"


@pytest.mark.parametrize(("cameras", "wanted"), [(1, [1, 1, 1, 32, 24]), (5, [3, 2, 5, 10, 12])])
def test_tiling(device, tmp_path, cameras, wanted):
    shows = "t.count_x, t.count_y, t.count, t.width, t.height, "
    shows += "rtx.product.cameras[t.count].focalLength"
    world = "".join(f'def Camera "C{n}" {{\nfloat focalLength = {n}\n}}\n' for n in range(1, 6))
    scene = probe_scene(tmp_path, showing(shows, "local t = rtx.product.tiling"), world=world)
    targets = ", ".join(f"</C{n}>" for n in range(1, cameras + 1))
    scene.write_text(scene.read_text().replace("</World/Camera>", f"[{targets}]"))
    with heddle.Runtime(scene, device=device) as sim:
        assert step(sim) == [*wanted, cameras]


def test_a_node_outside_every_product_has_none(device, tmp_path):
    scene = probe_scene(tmp_path, showing("rtx.product == nil"))
    stage = heddle.Stage(scene)
    stage.define("/Outside", "Shader")
    for name, kind in (("", "asset"), (":subIdentifier", "token")):
        attribute = f"info:spg:sourceAsset{name}"
        stage.set(f"/Outside.{attribute}", stage.get(f"{NODE}.{attribute}"), type=kind)
    stage.set("/Outside.outputs:Out", None, type="opaque")
    stage.set("/Render/Test/Out.omni:rtx:aov.connect", "/Outside.outputs:Out")
    with heddle.Runtime(stage, device=device) as sim:
        assert step(sim) == [1]


def test_queries(evaluate):
    before = """
    local some = rtx.stage.query_attributes({"/Rig", "/Absent"}, {"small", "absent", WORLD_MATRIX})
    local one = rtx.stage.query_attributes("/World/Ball", "radius")
    local all, count = rtx.stage.query_attributes(rig)["/Rig"], 0
    for _ in pairs(some["/Rig"]) do count = count + 1 end
    """
    expression = """{some["/Rig"].small, some["/Rig"][WORLD_MATRIX][14], some["/Absent"] == nil,
        count, one["/World/Ball"].radius, all.text, all.purpose, all[LOCAL_MATRIX][15]}"""
    assert evaluate(expression, before) == "{0.5 2.0 true 2 1.0 hello default 3.0}"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("rig.small = 1", "'small' of /Rig cannot be set"),
        ("rtx.frameId = 1", "rtx.frameId cannot be set"),
        ("local _ = rig.port", r"/Rig\.port is of type opaque"),
        ("rtx.stage.prim(3)", "rtx.stage.prim was given 3"),
        ('local _ = rtx.stage.query_attributes("/Rig", "flag")["/Rig"].small', "has no 'small'"),
        ('local _ = rtx.stage.query_attributes("/Rig", "no")["/Rig"].no', "has no 'no' for /Rig"),
        ('rtx.stage.query_attributes("/Rig", {1})', "a name for rtx.stage.query_attributes is 1"),
        (
            'local l = {} for n = 1, 1100 do l[n] = "/Rig" end rtx.stage.query_attributes(l, l)',
            "instructions",
        ),
    ],
)
def test_mistakes_stop_the_script_at_their_line(evaluate, statement, message):
    with pytest.raises(heddle.Error, match=r"\.cu\.lua:\d+: .*" + message):
        evaluate("0", statement)


def test_a_missing_prim_is_nil_with_one_warning(device, tmp_path):
    shows = 'rtx.stage.prim("/Absent") == nil, rtx.stage.prim("/World", "../..") == nil'
    with open_probe(tmp_path, device, shows, strict=False) as sim:
        assert [step(sim), step(sim)] == [[1, 1]] * 2
        first, _ = sim.diagnostics()
        assert f"{NODE}: rtx.stage.prim finds no prim at '/Absent'" in first


def test_transforms_agree_with_openusd(device, tmp_path):
    before = 'local box = rtx.stage.prim("/Rig/Group/Box")'
    shows = 'box.local_matrix, box.world_matrix, rtx.stage.prim(box, "..").world_matrix'
    with open_probe(tmp_path, device, shows, "", 2, before, world=WORLD + THINGS) as sim:
        stage = Usd.Stage.Open(str(tmp_path / "scene.usda"))
        box = stage.GetPrimAtPath("/Rig/Group/Box")
        for time in (6, 12):
            cache = UsdGeom.XformCache(time)
            wanted = [
                cache.GetLocalTransformation(box)[0],
                cache.GetLocalToWorldTransform(box),
                cache.GetLocalToWorldTransform(box.GetParent()),
            ]
            np.testing.assert_allclose(step(sim, dt=0.25), np.ravel(wanted), atol=1e-6)


def test_a_table_from_the_top_level_reads_what_is_set(device, tmp_path):
    scene = probe_scene(tmp_path, RIG + showing("rig.small, rig.text, calls"), world=WORLD + THINGS)
    with heddle.Runtime(scene, device=device) as sim:
        sim.set("/Rig.small", 2)
        assert step(sim) == [2, *b"hello", 1]
        sim.set("/Rig.text", "no")
        assert step(sim) == [2, *b"no", 2]
        assert sim.diagnostics() == []
        sim.set("/World/Ball.radius", 2)
        (warning,) = sim.diagnostics()
        assert "/World/Ball.radius: nodes see the value that is set, but rendering" in warning


BODY = """
def Cube "Body" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"]) {
    point3f physics:centerOfMass = (0.1, 0.2, 0.3)
    vector3f physics:angularVelocity = (20, 50, 90)
    double3 xformOp:translate = (1, 2, 3)
    float3 xformOp:scale = (1, 2, 3)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
    def Sphere "Rider" {
        double3 xformOp:translate = (1, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}
"""
RIDER = 'rtx.stage.prim("/Body/Rider").world_matrix, rtx.stage.prim("/Body").local_matrix'


def rows_of(sim, name, path):
    rows = sim.tensor(name)
    return rows.numpy()[:, rows.labels.index(path)]


def as_rows(numbers):
    return np.reshape(numbers, (-1, 4, 4)).transpose(0, 2, 1)[:, :3]


@pytest.mark.parametrize("envs", [1, 3])
def test_a_simulated_transform_is_that_of_the_same_frame(device, tmp_path, envs):
    options = {"envs": envs, "world": WORLD + BODY, "listed": ["LdrColor"]}
    if envs > 1 and device != "cpu":
        with pytest.raises(heddle.Error, match=r"/Body is simulated.*rigid\.positions"):
            open_probe(tmp_path, device, RIDER, **options)
        return
    with open_probe(tmp_path, device, RIDER, **options) as sim:
        speeds = sim.bind("/Body", "rigid_body_velocity")
        speeds.write(speeds.read().numpy() * np.arange(1, envs + 1, dtype=np.float32)[:, None])
        for _ in range(3):
            sim.step(0.1)
            seen = np.array(shown(sim))
            for path, numbers in (("/Body/Rider", seen[:, :16]), ("/Body", seen[:, 16:])):
                wanted = rows_of(sim, "instance.transform", path)
                np.testing.assert_allclose(as_rows(numbers), wanted, atol=1e-4)
        assert seen[0, 16 + 13] < 1.9


def test_physics_stands_if_a_script_fails_after_reading_it(device, tmp_path):
    before = 'local y = rtx.stage.prim("/Body").world_matrix[14]\nassert(y > 1.5, "fallen")'
    with open_probe(tmp_path, device, "y", "", 1, before, world=WORLD + BODY) as sim:
        assert "physics" in [entry.name for entry in sim.profile()]
        seen = shown(sim)
        with pytest.raises(heddle.Error, match="fallen"):
            sim.step(1)
        assert shown(sim) == seen
        assert sim.bind("/Body", "rigid_body_pose").read().numpy()[0, 1] < 0


def test_a_row_that_the_user_writes_is_seen(device, tmp_path):
    shows = "camera.world_matrix[13], camera.local_matrix[15]"
    before = "local camera = rtx.product.cameras[1]"
    with open_probe(tmp_path, device, shows, "", 2, before, listed=["LdrColor"]) as sim:
        rows = sim.tensor("camera.transform").numpy()
        rows[1, 0, 0, 3] = 5
        sim.tensor("camera.transform").write(rows)
        sim.step()
        assert shown(sim) == [[0, 10], [5, 10]]
