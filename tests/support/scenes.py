"""Small scenes with one node, for tests."""

import numpy as np

import heddle

COLOR = "LdrColor"  # uchar4
DISTANCE = "DistanceToCameraSD"  # float
IDS = "InstanceIndex"  # uint

WORLD = """
def Xform "World" {
    def Camera "Camera" {
        double3 xformOp:translate = (0, 0, 10)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Sphere "Ball" {
        color3f[] primvars:displayColor = [(0.9, 0.3, 0.1)]
    }
    def DomeLight "Sky" {
        float inputs:intensity = 800
    }
}
"""


def write_scene(folder, render, world=WORLD):
    """A scene of `world` and a Render scope that holds the text `render`."""
    path = folder / "scene.usda"
    path.write_text(
        f'#usda 1.0\n(metersPerUnit = 1)\n{world}\ndef Scope "Render" {{\n{render}\n}}\n'
    )
    return path


def variable(name, source=None):
    """A RenderVar: of the renderer's image `name`, or of the node output `source`."""
    connection = f"opaque omni:rtx:aov.connect = <../{source}>" if source else ""
    return f'def RenderVar "{name}" {{\nuniform string sourceName = "{name}"\n{connection}\n}}\n'


def shader(name, inputs, outputs, file="kernel.cu", function="kernel", extra=""):
    """A Shader; `inputs` maps each port to a sibling's attribute."""
    lines = [
        f"uniform asset info:spg:sourceAsset = @{file}@",
        f'uniform token info:spg:sourceAsset:subIdentifier = "{function}"',
        *(f"opaque inputs:{port}.connect = <../{source}>" for port, source in inputs.items()),
        *(f"opaque outputs:{port}" for port in outputs),
        extra,
    ]
    return f'def Shader "{name}" {{\n' + "\n".join(lines) + "\n}\n"


def product(name, listed, children, size=(8, 4)):
    """A RenderProduct of `size` (width, height) whose orderedVars are the paths `listed`."""
    targets = ", ".join(f"<{path}>" for path in listed)
    return (
        f'def RenderProduct "{name}" {{\nrel camera = </World/Camera>\n'
        f"uniform int2 resolution = {tuple(size)}\nrel orderedVars = [{targets}]\n{children}}}\n"
    )


def node_scene(folder, source, script, inputs=(COLOR,), outputs=("Out",), size=(8, 4), extra=""):
    """Writes kernel.cu, kernel.cu.lua and a scene whose product /Render/Test runs them as Node.

    Both define `kernel`. Ports are named after their RenderVars; `extra` goes in the Shader.
    """
    (folder / "kernel.cu").write_text(source)
    (folder / "kernel.cu.lua").write_text(script)
    children = (
        "".join(variable(name) for name in inputs)
        + "".join(variable(name, f"Node.outputs:{name}") for name in outputs)
        + shader("Node", {name: f"{name}.omni:rtx:aov" for name in inputs}, outputs, extra=extra)
    )
    return write_scene(folder, product("Test", [*inputs, *outputs], children, size))


def lua_list(numbers):
    return "{" + ", ".join(str(number) for number in numbers) + "}"


def array_script(dtype="float", shape=(1,), block=(1,), grid=(1,), shared=0):
    """Launches `kernel(const float *in, T *out)` on the distance image."""
    return f"""
function kernel(inputs, outputs)
    outputs.Out = cuda.empty({lua_list(shape)}, cuda.{dtype})
    return cuda.kernel({{
        args = {{cuda.array(inputs.{DISTANCE}), cuda.array(outputs.Out)}},
        block = {lua_list(block)}, grid = {lua_list(grid)}, sharedMemSize = {shared},
    }})
end
"""


def run_array_kernel(folder, device, source, data, **launch):
    envs, count = data.shape
    path = node_scene(folder, source, array_script(**launch), inputs=[DISTANCE], size=(count, 1))
    with heddle.Runtime(path, envs, device=device) as sim:
        sim.feed(DISTANCE, np.asarray(data, np.float32).reshape(envs, 1, count, 1))
        sim.step()
        return sim.tensor("Out").numpy()


def random_colors(envs, height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (envs, height, width, 4), np.uint8)


def luma(colors):
    """ITU-R BT.601, unrounded."""
    return colors[..., :3].astype(np.float64) @ [0.299, 0.587, 0.114]


def luma_scene(folder, size=(8, 4)):
    """The shipped grayscale node, at another size, publishing Out."""
    kernel = heddle.example().parent / "Luma.cu"
    children = (
        variable(COLOR)
        + variable("Out", "Node.outputs:Gray")
        + shader("Node", {"Color": f"{COLOR}.omni:rtx:aov"}, ["Gray"], kernel, "luma")
    )
    return write_scene(folder, product("Test", [COLOR, "Out"], children, size))
