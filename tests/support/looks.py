"""Small scenes of materials, seen from above."""

import numpy as np
from PIL import Image

import heddle
from support.scenes import product, variable

HDR = "HdrColor"
EXPOSURE = 1.10267091 * 0.02 / 25
# Under this dome alone, a matte surface's HdrColor is its colour.
DOME = f'def DomeLight "Sky" {{ float inputs:intensity = {1 / EXPOSURE} }}\n'
SUN = """def DistantLight "Sun" {
    float inputs:intensity = 1000
    float inputs:angle = 0
    float3 xformOp:rotateXYZ = (20, 25, 0)
    token[] xformOpOrder = ["xformOp:rotateXYZ"]
}
"""
MATTE = "float inputs:ior = 1\n"
BOUND = "rel material:binding = </M>\n"
CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]


def top_camera(half=1, extra=""):
    """Sees x and y from -half to half."""
    return f"""def Camera "Camera" {{
        token projection = "orthographic"
        float horizontalAperture = {20 * half}
        float verticalAperture = {20 * half}
        float2 clippingRange = (0.01, 1000)
        double3 xformOp:translate = (0, 0, 10)
        token[] xformOpOrder = ["xformOp:translate"]
        {extra}
    }}"""


def open_scene(folder, device, prims, size=16, light=DOME, camera=None, images=(HDR,), **options):
    settings = "bool omni:rtx:rt:fp32Target = true\nint heddle:domeRays = 0\n"
    view = product("View", images, settings + "".join(map(variable, images)), (size, size))
    path = folder / "scene.usda"
    path.write_text(
        f"#usda 1.0\n(\n{options.pop('header', 'metersPerUnit = 1')}\n)\n{prims}\n{light}\n"
        f'def Xform "World" {{\n{camera or top_camera()}\n}}\ndef Scope "Render" {{\n{view}\n}}\n'
    )
    return heddle.Runtime(path, device=device, **options)


def draw(folder, device, prims, warns=(), image=HDR, **options):
    """One picture, as [row, column, 3]. There is one warning for each fragment of `warns`."""
    with open_scene(folder, device, prims, **{"images": (image,), **options}) as sim:
        sim.step()
        warnings = sim.diagnostics()
        assert len(warnings) == len(warns), warnings
        for fragment in warns:
            assert any(fragment in warning for warning in warnings), warnings
        return sim.tensor(image).numpy()[0, ..., :3].astype(float)


def pixel_centres(size=16, half=1):
    """The x and y of each pixel of `top_camera`."""
    along = ((np.arange(size) + 0.5) / size * 2 - 1) * half
    return np.meshgrid(along, -along)


def node(name, identifier, inputs=""):
    return f'def Shader "{name}" {{\nuniform token info:id = "{identifier}"\n{inputs}\n}}\n'


def material(inputs, nodes="", name="M"):
    return (
        f'def Material "{name}" {{\ntoken outputs:surface.connect = <S.outputs:surface>\n'
        f"{node('S', 'UsdPreviewSurface', inputs)}{nodes}\n}}\n"
    )


def mdl_material(inputs, name="M", identifier="OmniPBR"):
    return (
        f'def Material "{name}" {{\ntoken outputs:mdl:surface.connect = <S.outputs:out>\n'
        f'def Shader "S" {{\nuniform token info:mdl:sourceAsset:subIdentifier = "{identifier}"\n'
        f"{inputs}\n}}\n}}\n"
    )


def linked(name, output="T.outputs:rgb"):
    return f"float3 inputs:{name}.connect = <../{output}>\n"


def reader(primvar="st", name="R", inputs="", kind="float2"):
    return node(name, f"UsdPrimvarReader_{kind}", f'string inputs:varname = "{primvar}"\n{inputs}')


def texture(file, inputs="", wrap="repeat", coordinates="R", name="T", space="raw"):
    wraps = f'token inputs:wrapS = "{wrap}"\ntoken inputs:wrapT = "{wrap}"\n' if wrap else ""
    return node(
        name,
        "UsdUVTexture",
        f'asset inputs:file = @{file}@\ntoken inputs:sourceColorSpace = "{space}"\n{wraps}'
        + (f"float2 inputs:st.connect = <../{coordinates}.outputs:result>\n" if coordinates else "")
        + inputs,
    )


def textured(file, inputs="", others="", **options):
    """A matte material whose colour is a texture."""
    nodes = texture(file, inputs, **options) + reader() + others
    return material(MATTE + linked("diffuseColor"), nodes)


def coordinates(values=CORNERS, name="st", interpolation="vertex"):
    return f'texCoord2f[] primvars:{name} = {values} (interpolation = "{interpolation}")\n'


def square(body="", name="Square"):
    """A mesh that fills `top_camera`."""
    return f"""def Mesh "{name}" {{
    point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    {body}
}}
"""


def plane(body=BOUND, name="Plane"):
    return f'def Plane "{name}" {{\n{body}\n}}\n'


def save_texture(folder, name, texels):
    """Takes [height, width, channels] from 0 to 1, and gives back what the file holds."""
    stored = np.rint(np.asarray(texels) * 255).astype(np.uint8)
    Image.fromarray(stored).save(folder / name)
    return stored / 255


def random_texture(folder, name="random.png", channels=3, seed=0):
    return save_texture(folder, name, np.random.default_rng(seed).random((3, 4, channels)))


def sample(texels, s, t, wrap="repeat"):
    """Bilinear, with t = 0 at the bottom."""
    height, width = texels.shape[:2]
    mode = {"repeat": "wrap", "mirror": "symmetric", "clamp": "edge", "black": "constant"}[wrap]
    margin = 8 * width * height
    padded = np.pad(texels[::-1], [(margin, margin), (margin, margin), (0, 0)], mode)
    x, y = s * width - 0.5 + margin, t * height - 0.5 + margin
    column, row = np.floor(x).astype(int), np.floor(y).astype(int)
    right, up = (x - column)[..., None], (y - row)[..., None]
    below = padded[row, column] * (1 - right) + padded[row, column + 1] * right
    above = padded[row + 1, column] * (1 - right) + padded[row + 1, column + 1] * right
    return below * (1 - up) + above * up
