"""Loose habits that give the right picture run quietly. Slips that give a plausible wrong one are
told, with no logging set up, by Python and by the command."""

import re
import subprocess

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, product, random_colors, shader, variable, write_scene

NODE = "/Render/Test/Node"
ENVS, WIDTH, HEIGHT = 3, 40, 24

SOURCE = """
extern "C" __global__ void kernel(int width, int height, float level, float4 skipped,
                                  cudaTextureObject_t in, cudaSurfaceObject_t out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < skipped.x || y < skipped.y || x >= width - skipped.z || y >= height - skipped.w) return;
    uchar4 pixel = tex2D<uchar4>(in, x + 0.5f, (float)y);
    pixel.w = (unsigned char)level;
    surf2Dwrite(pixel, out, x * sizeof(uchar4), y);
}"""
SCRIPT = """-- top
function kernel(inputs, outputs)
    local height, width = inputs.Image.shape[1], inputs.Image.shape[2]
    outputs.Out = cuda.image(width, height, cuda.uchar4)
    -- body
    return cuda.kernel{args = {
        cuda.int(width), cuda.int(height), cuda.float(inputs.level), cuda.float4(inputs.skipped),
        cuda.TextureObject(inputs.Image), cuda.SurfaceObject(outputs.Out)}}
end"""
DEFINITION = "#usda 1.0\n" + shader(
    "Copy", {}, ["Out"], extra="opaque inputs:Image\nfloat inputs:level = 7\n"
    "float4 inputs:skipped = (0, 0, 0, 0)\n# ports"
)  # fmt: skip
READS_COLOR = f"opaque inputs:Image.connect = <../{COLOR}.omni:rtx:aov>"


def copy(name="Node", body=READS_COLOR):
    return f'def Shader "{name}" (references = @Copy.usda@</Copy>) {{\n{body}\n# overrides\n}}\n'


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Writes the files with these replacements, in one folder so that kernels are shared."""
    folder = tmp_path_factory.mktemp("habits")

    def write_files(changes, nodes=copy()):  # noqa: B008
        children = variable(COLOR) + variable("Out", "Node.outputs:Out") + nodes
        scene = write_scene(folder, product("Test", [COLOR, "Out"], children, (WIDTH, HEIGHT)))
        files = {"kernel.cu": SOURCE, "kernel.cu.lua": SCRIPT, "Copy.usda": DEFINITION}
        files[scene.name] = scene.read_text()
        assert all(old in "".join(files.values()) for old in changes)
        for name, text in files.items():
            for old, new in changes.items():
                text = text.replace(old, new)
            (folder / name).write_text(text)
        return scene

    return write_files


def frames(scene, device, strict=True, count=3):
    """The colours that each frame was fed, with the level in place of alpha; and its output."""
    with heddle.Runtime(scene, ENVS, device=device, strict=strict) as sim:
        for frame in range(count):
            colors = random_colors(ENVS, HEIGHT, WIDTH, frame)
            sim.feed(COLOR, colors)
            sim.step()
            colors[..., 3] = 7
            yield colors, sim.tensor("Out").numpy()


IMAGE = "cuda.image(width, height, cuda.uchar4)"
HABITS = {
    "an optional image": {"# ports": "opaque inputs:Mask", "-- body": "assert(not inputs.Mask)"},
    "unused inputs": {"# ports": "float inputs:levels = 1\nfloat inputs:empty"},
    "an unused override": {"# overrides": "float inputs:gain = 1\nfloat inputs:level2 = 1"},
    "an unused output": {"# ports": "opaque outputs:Spare", "-- body": f"outputs.Spare = {IMAGE}"},
    "a buffer as a surface": {IMAGE: "cuda.empty(inputs.Image.shape, inputs.Image.dtype)"},
    "zeros as a surface": {IMAGE: "cuda.zeros({height, width}, cuda.uchar4)"},
    "fractions as sizes": {"-- body": "width, height = width + 0.5, height / 1"},
    "a global that static only reads": {
        "-- top": "GAIN = 2 function gain() return GAIN end",
        "-- body": "frame = (frame or 0) + cuda.static(gain)",
    },
    "a renderer's schemas": {'"Camera" {': '"Camera" (apiSchemas = ["OmniRtxExposureAPI_1"]) {'},
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_runs_quietly(write, device, habit):
    for colors, seen in frames(write(HABITS[habit]), device):
        np.testing.assert_array_equal(seen, colors)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"# ports": "opaque outputs:Spare"}, "output 'Spare' was not described"),
        ({"-- body": f"outputs.Spare = {IMAGE}"}, "'Spare' is not an output of this node"),
    ],
)
def test_an_output_that_nothing_uses_may_be_half_declared(write, device, caplog, changes, message):
    for colors, seen in frames(write(changes), device, strict=False):
        np.testing.assert_array_equal(seen, colors)
    assert message in caplog.text


@pytest.mark.parametrize("margins", [(1, 1, 1, 1), (3, 0, 3, 0), (1, 1, 0, 0), (0, 0, 1, 1)])
def test_a_skipped_border_is_zeros_even_in_shared_memory(write, device, margins):
    """C's output takes the memory that A's has filled."""

    def after(name):
        return f"opaque inputs:Image.connect = <../{name}.outputs:Out>\n"

    nodes = copy("A") + copy("B", after("A")) + copy("Node", after("C"))
    nodes += copy("C", f"{after('B')}float4 inputs:skipped = {margins}")
    left, top, right, bottom = margins
    inside = np.zeros((HEIGHT, WIDTH, 1), np.uint8)
    inside[top : HEIGHT - bottom, left : WIDTH - right] = 1
    for colors, seen in frames(write({}, nodes), device):
        np.testing.assert_array_equal(seen[..., :3], colors[..., :3] * inside)


def test_a_rotation_is_not_taken_for_swapped_sizes(write, device):
    changes = {"local height, width": "local width, height", "x + 0.5f, (float)y": "y, x"}
    for colors, seen in frames(write(changes), device, count=1):
        np.testing.assert_array_equal(seen, colors.transpose(0, 2, 1, 3))


def counting(variable):
    top = f"{variable} = 0 function counted() return count end"
    return {"-- top": top, "-- body": "count = count + 1 cuda.static(counted)"}


PUBLISHES = "opaque omni:rtx:aov.connect = <../Node.outputs:Out>"
# The changes; whether that is an error; and the prim and the cure, as the message has them.
SLIPS = {
    "an argument's type": ({"cuda.float(": "cuda.int("}, True, r"Node: .*pass cuda.float\("),
    "a small grid": ({"Out)}}": "Out)}, grid = {2, 1}}"}, False, r"Node: .*the grid \{3, 2\}"),
    "a large margin": ({"(0, 0, 0, 0)": "(0, 0, 8, 0)"}, False, "Node: .*the kernel's bounds"),
    "a swapped shape": (
        {"local height, width": "local width, height"},
        False,
        "Node: .*width and height of Image swapped.*takes the width first",
    ),
    "swapped sizes": (
        {"int(width), cuda.int(height)": "int(height), cuda.int(width)"},
        False,
        "Node: .*takes the width first",
    ),
    "an unlisted variable": ({", <Out>": ""}, False, "Node never runs.*connect a listed"),
    "no source name": ({'uniform string sourceName = "Out"': ""}, True, "Out: .*add uniform"),
    "no connection": ({PUBLISHES: ""}, True, "Out: .*connect the RenderVar's"),
    "an unconnected input": ({READS_COLOR: ""}, True, "Node: .*not connected; connect it"),
    "an undescribed output": (
        {
            "# ports": "opaque outputs:Read",
            "Node.outputs:Out": "Node.outputs:Read",
        },
        True,
        r"Node: .*'Read' was not described; add outputs\[",
    ),
    "a name of the renderer's": (
        {'sourceName = "Out"': f'sourceName = "{COLOR}"'},
        False,
        "Out publishes .*another sourceName",
    ),
    "a mistyped age": (
        {f'sourceName = "{COLOR}"': f'sourceName = "{COLOR}:-x"'},
        True,
        f"{COLOR}: .*a whole number",
    ),
    "a misspelt override": (
        {"# overrides": "float inputs:levle = 3"},
        False,
        "Node: inputs:levle .*write inputs:level",
    ),
    "a misspelt connection": (
        {
            "# ports": "opaque inputs:Mask",
            "-- body": "local mask = inputs.Mask",
            "# overrides": READS_COLOR.replace("Image", "MASK"),
        },
        False,
        "Node: inputs:MASK .*write inputs:Mask",
    ),
    "a stale local": (counting("local count"), False, "Node: .*'count'.*pass it as an argument"),
    "a stale global": (counting("count"), False, "Node: .*'count'.*pass it as an argument"),
    "static that always misses": (
        {"-- body": "cuda.static(function() return width end)"},
        False,
        "Node: .*'width'; pass the numbers",
    ),
    "a wrapped integer": ({"-- body": "cuda.uint(-1)"}, False, "Node: .*write & 0xFFFFFFFF"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_told(write, device, caplog, build_folder, tmp_path, slip):
    changes, is_error, message = SLIPS[slip]
    scene, message = write(changes), f"/Render/Test/{message}"
    told = ""
    try:
        with heddle.Runtime(scene, ENVS, device=device) as sim:
            for _ in range(4):
                sim.step()
            sim.sync()
    except heddle.Error as error:
        told = str(error)
    assert bool(told) == is_error
    assert re.search(message, told or caplog.text)

    command = [build_folder / "bin" / "heddle", "run", scene, "--device", device, "--frames", "4"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == is_error
    assert re.search(f"heddle: {'error' if is_error else 'warning'}: .*{message}", result.stderr)


def test_a_strict_error_names_its_place_once(write, device):
    with pytest.raises(heddle.Error) as raised:
        heddle.Runtime(write({"-- body": "cuda.uint(-1)"}), device=device, strict=True)
    assert str(raised.value).count(NODE) == str(raised.value).count("kernel.cu.lua") == 1


def test_the_command_writes_no_frame_that_failed(write, device, build_folder, tmp_path):
    scene = write({"-- body": "calls = (calls or 0) + 1 assert(calls < 3, 'too late')"})
    command = [build_folder / "bin" / "heddle", "run", scene, "--device", device, "--frames", "4"]
    command += ["--out", tmp_path, "--format", "npy"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1 and "too late" in result.stderr
    written = sorted(path.name for path in (tmp_path / "Test").iterdir())
    assert written == [f"{name}.000{frame}.npy" for name in (COLOR, "Out") for frame in (0, 1)]
