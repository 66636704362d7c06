"""--set, --seed, --schema and --no-nodes."""

import json

import numpy as np
import pytest
from pxr import Gf

import heddle
from support.scenes import DISTANCE, WORLD, node_scene, product, variable, write_scene

NODE = "/Render/Test/Node"
SOURCE = 'extern "C" __global__ void kernel(int *out) { *out = 1; }'
# Says the value of each input, as "name: 1 2 3".
SCRIPT = """
function kernel(inputs, outputs)
    for name, input in pairs(inputs) do
        local value = input.value
        value = type(value) == "table" and table.concat(value, " ") or tostring(value)
        info(name .. ": " .. value)
    end
    outputs.Out = cuda.empty({1}, cuda.int)
    return cuda.kernel{args = {cuda.array(outputs.Out)}, block = {1}, grid = {1}}
end"""
DECLARED = """
    bool inputs:flag = false
    int inputs:count = 1
    int64 inputs:wide = 1
    uint64 inputs:natural = 1
    float inputs:gain = 1
    double inputs:animated.timeSamples = {0: 1, 10: 2}
    float inputs:unset
    color3f inputs:tint = (1, 1, 1)
    quatf inputs:turn = (1, 0, 0, 0)
    matrix2d inputs:matrix = ((1, 0), (0, 1))
    float[] inputs:weights = [1]
    int2[] inputs:pairs = [(0, 0)]
    token inputs:mode = "a"
    asset inputs:table = @kernel.cu@
    float inputs:linked.connect = <.inputs:gain>
    float params:old = 1
    float params:count = 1
    opaque inputs:Port.connect = </Render/Test/LdrColor.omni:rtx:aov>
"""


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene").mkdir()
    extra = DECLARED.replace("<.inputs", f"<{NODE}.inputs")
    return node_scene(tmp_path / "scene", SOURCE, SCRIPT, extra=extra)


def flags(settings, prim=NODE):
    return [f"--set={prim}.{setting}" for setting in settings]


def values_said(text):
    return dict(line.split(": ")[-2:] for line in text.splitlines() if ": " in line)


@pytest.mark.parametrize(
    "cases",
    [
        {
            "flag=true": "true",
            "count=-7": "-7",
            "wide=-9007199254740993": "-9007199254740993",
            "natural=18446744073709551614": "-2",
            "gain=2": "2.0",
            "animated=1e-3": "0.001",
            "tint=(0.5, 2, -3)": "0.5 2.0 -3.0",
            "turn=(0.5, 0.25, 0, 1)": "0.5 0.25 0.0 1.0",
            "matrix=( (1, 2), (3, 4) )": "1.0 2.0 3.0 4.0",
            "weights=[1, 0.5,]": "1.0 0.5",
            "pairs=[(1, 2), (3, 4)]": "1 2 3 4",
            'mode="x, (y)=z"': "x, (y)=z",
        },
        {
            "flag=True": "true",
            "count=3.0": "3",
            "gain=-inf": "-inf",
            "tint=0.5,2,-3": "0.5 2.0 -3.0",
            "matrix=1 2 3 4": "1.0 2.0 3.0 4.0",
            "weights=4": "4.0",
            "pairs=1,2,3,4": "1 2 3 4",
            "mode=007": "007",
        },
        {"flag=1": "true", "weights=[]": "", "mode=": ""},
    ],
    ids=["USD's spelling", "plain", "empty"],
)
def test_values_reach_the_script(command, scene, device, cases):
    settings = ["inputs:unset=9", "inputs:unset=5", "params:old=3", *(f"inputs:{c}" for c in cases)]
    said = values_said(command("run", scene, "--device", device, *flags(settings)).stdout)
    wanted = {case.split("=")[0]: value for case, value in cases.items()}
    assert said.items() >= (wanted | {"unset": "5.0", "old": "3.0"}).items()
    assert said["linked"] == said["gain"]


@pytest.mark.parametrize("spelling", ["a b.bin", "@a b.bin@", "./a b.bin"])
def test_an_asset_starts_at_the_working_folder(command, scene, tmp_path, spelling):
    (tmp_path / "a b.bin").write_bytes(b"1234")
    result = command("inspect", scene, "--verbose", *flags([f"inputs:table={spelling}"]))
    assert values_said(result.stderr)["table"] == str(tmp_path / "a b.bin")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (f"{NODE}.inputs:gian=2", "inputs:gain"),
        (f"{NODE}.gain=2", "inputs:gain"),
        ("/Render/Test/Nod.inputs:gain=2", "Node"),
        ("/World/Ball.radus=2", "radius"),
        ("/World/Sky.inputs:intensty=2", "inputs:intensity"),
        ("/World/Ball.xformOp:translat=1,2,3", "not a transform op"),
        ("/Render.xformOp:translate=1,2,3", "has no transform"),
        (f"{NODE}.inputs:linked=2", f"is connected to {NODE}.inputs:gain"),
        (f"{NODE}.params:count=2", "inputs:count outweighs it"),
        (f"{NODE}.inputs:Port=2", "inputs:Port.connect"),
        (f"{NODE}.inputs:Prot.connect=/A.b", "inputs:Port"),
        (f"{NODE}.inputs:gain=", "give one number"),
        (f"{NODE}.inputs:gain=1,5", "'1,5' is not a value of type float"),
        (f"{NODE}.inputs:gain=2x", "give one number"),
        (f"{NODE}.inputs:gain=1e999", "give one number"),
        (f"{NODE}.inputs:count=1.5", "does not fit the type int"),
        (f"{NODE}.inputs:natural=-1", "does not fit"),
        (f"{NODE}.inputs:flag=yes", "give true or false"),
        (f"{NODE}.inputs:flag=2", "does not fit"),
        (f"{NODE}.inputs:tint=1,2", "give 3 numbers"),
        (f"{NODE}.inputs:tint=(1,2,3", "give 3 numbers"),
        (f"{NODE}.inputs:tint=1,,2,3", "give 3 numbers"),
        (f"{NODE}.inputs:pairs=[(1,2,3),(4,5,6)]", "give 2 numbers for each element"),
        (f"{NODE}.inputs:pairs=[(1),(2,3,4)]", "give 2 numbers for each element"),
        ("/World/Ball.omni:xform=1,2,3", "give 16 numbers"),
    ],
)
def test_a_setting_that_could_not_work(command, scene, tmp_path, setting, message):
    error = command("run", scene, "--set", setting, status=1).stderr.splitlines()[-1]
    assert error.startswith("heddle: error: --set ") and message in error
    assert not (tmp_path / "out").exists()
    report = json.loads(command("inspect", scene, "--json", "--set", setting, status=1).stdout)
    assert message in report["error"]


@pytest.mark.parametrize("setting", ["gain=2", "/Node=2.5", "/Node.gain"])
def test_a_setting_without_a_path_is_wrong_usage(command, setting):
    assert "/Prim.attribute=value" in command("run", "a.usda", "--set", setting, status=2).stderr


def test_transforms_and_the_attributes_of_api_schemas(command, tmp_path, device):
    body = 'def Cube "Box" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {\n'
    body += "double3 xformOp:translate = (9, 9, 9)\n"
    body += 'uniform token[] xformOpOrder = ["xformOp:translate"]\n}'
    scene = write_scene(tmp_path, "", body)
    turn = Gf.Rotation((1, 2, 3), 50)
    quaternion = [*turn.GetQuat().imaginary, turn.GetQuat().real]

    def pose(*settings):
        command("run", scene, "--device", device, "--dt=1e-6", *flags(settings, "/Box"))
        position, orientation = (
            np.load(tmp_path / f"out/physics/rigid.{name}.0000.npy")[0, 0]
            for name in ("positions", "orientations")
        )
        return [*position[:3], *orientation]

    wanted = pytest.approx([1, 2, 3, *quaternion], abs=1e-5)
    orient = "xformOp:orient=" + ",".join(map(str, quaternion))
    assert pose("xformOp:translate=1,2,3", orient, "physics:mass=2") == wanted
    assert pose(f"omni:xform={Gf.Matrix4d(turn, Gf.Vec3d(1, 2, 3))}") == wanted


def test_relationships_and_connections(command, tmp_path, device):
    world = WORLD + 'def Camera "Near" {\ndouble3 xformOp:translate = (0, 0, 5)\n'
    world += 'uniform token[] xformOpOrder = ["xformOp:translate"]\n}'
    scene = write_scene(tmp_path, product("Test", [DISTANCE], variable(DISTANCE), (1, 1)), world)
    command("run", scene, "--device", device, "--format=npy", "--set=/Render/Test.camera=</Near>")
    assert np.load(tmp_path / f"out/Test/{DISTANCE}.0000.npy").item() == pytest.approx(4)

    rewire = "/Render/Demo/Luma.inputs:Color.connect=../DistanceToCameraSD.omni:rtx:aov"
    result = command("inspect", heddle.example(), "--set", rewire, status=1)
    assert "connect Color to an RGBA8 image" in result.stderr


def test_no_nodes_loads_none(command, tmp_path, device):
    scene = node_scene(tmp_path, "not CUDA", "not Lua")
    command("run", scene, "--device", device, "--no-nodes")
    assert [path.name for path in tmp_path.glob("out/*/*")] == ["LdrColor.0000.png"]
    assert "(nodes)" not in command("inspect", scene, "--no-nodes").stdout
    only_out = ("--no-nodes", "--set=/Render/Test.orderedVars=Out")
    assert "nothing to write without its nodes" in command("run", scene, *only_out, status=1).stderr


def test_the_newer_spelling_sets_an_older_input(command, scene, device):
    said = command("run", scene, "--device", device, *flags(["inputs:old=4"])).stdout
    assert values_said(said)["old"] == "4.0"


SCHEMA = """#usda 1.0
class "TestAPI" (customData = {token apiSchemaType = "singleApply"}) {
    float inputs:amount = 1
    quatf inputs:spin = (1, 0, 0, 0)
    bool inputs:on = true
    token inputs:code = "a"
}"""


def test_inputs_that_come_from_a_schema(command, scene, tmp_path, device):
    (tmp_path / "schema.usda").write_text(SCHEMA)
    scene.write_text(scene.read_text().replace('"Node"', '"Node" (apiSchemas = ["TestAPI"])'))
    given = (scene, "--schema", "schema.usda")
    settings = flags(["inputs:amount=2.5", "inputs:spin=1,2,3,4", "inputs:code=01"])
    said = values_said(command("run", *given, "--device", device, *settings).stdout)
    assert (said["amount"], said["spin"], said["code"]) == ("2.5", "1.0 2.0 3.0 4.0", "01")
    settings = flags(["inputs:amount=2.5", "inputs:on=false"])
    said = values_said(command("inspect", *given, "--verbose", *settings).stderr)
    assert (said["amount"], said["on"]) == ("2.5", "false")
    for name in ("run", "inspect"):
        error = command(name, *given, *flags(["inputs:amuont=2"]), status=1).stderr
        assert "no such value-input" in error and "inputs:amount" in error
    assert "one number" in command("run", *given, *flags(["inputs:amount=a"]), status=1).stderr


def test_an_input_of_a_built_in_node(command, tmp_path, device):
    node = """def Shader "Node" {
        uniform token info:implementationSource = "id"
        uniform token info:id = "spg:rtx.spg.stdlib/Scale"
        opaque inputs:Input.connect = <../LdrColor.omni:rtx:aov>
        opaque outputs:Output
    }"""
    children = variable("LdrColor") + variable("Out", "Node.outputs:Output") + node
    scene = write_scene(tmp_path, product("Test", ["LdrColor", "Out"], children, (8, 4)))
    command("run", scene, "--device", device, "--format=npy", *flags(["inputs:scaleX=2"]))
    assert np.load(tmp_path / "out/Test/Out.0000.npy").shape == (1, 2, 16, 4)
    assert "uint8 [1, 2, 16, 4]" in command("inspect", scene, *flags(["inputs:scaleX=2"])).stdout


def test_a_type_adds_an_attribute(command, scene, device):
    run = ("run", scene, "--device", device, "--set")
    assert "put its type first" in command(*run, f"{NODE}.inputs:new=1,2,3,4", status=1).stderr
    said = values_said(command(*run, f"quatd {NODE}.inputs:new=1,2,3,4").stdout)
    assert said["new"] == "1.0 2.0 3.0 4.0"
    assert (
        "its type is float, not int" in command(*run, f"int {NODE}.inputs:gain=1", status=1).stderr
    )
    assert "not a known type" in command(*run, f"real {NODE}.inputs:new=1", status=1).stderr
