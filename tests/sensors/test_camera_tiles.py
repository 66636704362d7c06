"""Several cameras on one product, and the linear image."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, DISTANCE, IDS, WORLD, variable, write_scene

HDR = "HdrColor"
IMAGES = (COLOR, HDR, DISTANCE, IDS)
LENSES = [
    "float focalLength = 20",
    'token projection = "orthographic"\nfloat horizontalAperture = 50',
    "float exposure = -2\nfloat horizontalApertureOffset = 3",
    "float2 clippingRange = (1, 6.5)",
    "float focalLength = 90",
]
EXPOSURE = 1.10267091 * 0.02 / 25


def camera(index):
    return f"""def Camera "C{index}" {{
        {LENSES[index]}
        double3 xformOp:translate = ({index / 5}, 0, {10 - index})
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }}\n"""


def product(name, cameras, size, images=IMAGES, extra=""):
    return f"""def RenderProduct "{name}" {{
        rel camera = [{", ".join(f"<{path}>" for path in cameras)}]
        uniform int2 resolution = {size}
        rel orderedVars = [{", ".join(f"<{image}>" for image in images)}]
        {extra}
        {"".join(variable(image) for image in images)}
    }}\n"""


def render(folder, device, products, world=WORLD, envs=2):
    world += "".join(camera(index) for index in range(len(LENSES)))
    scene = write_scene(folder, products, world)
    with heddle.Runtime(scene, envs, device=device, strict=True) as sim:
        sim.step()
        return {name: tensor.numpy() for name, tensor in sim.tensors().items()}


@pytest.mark.parametrize(
    ("order", "size", "across", "down"),
    [([1, 0], (26, 9), 2, 1), ([0, 1, 2], (27, 19), 2, 2), ([4, 2, 0, 3, 1], (39, 18), 3, 2)],
)
def test_each_tile_is_its_cameras_own_picture(tmp_path, device, order, size, across, down):
    width, height = size[0] // across, size[1] // down
    products = product("All", [f"/C{index}" for index in order], size)
    products += "".join(product(f"P{index}", [f"/C{index}"], (width, height)) for index in order)
    images = render(tmp_path, device, products)
    for name in IMAGES:
        tiled = images[f"/Render/All/{name}"]
        wanted = np.zeros_like(tiled)
        for place, index in enumerate(order):
            top, left = place // across * height, place % across * width
            own = images[f"/Render/P{index}/{name}"]
            assert own.min() < own.max()
            wanted[:, top : top + height, left : left + width] = own
        assert tiled.shape[:3] == (2, size[1], size[0]) and (tiled == wanted).all()


def test_an_image_too_small_for_its_tiles_is_refused(tmp_path, device):
    with pytest.raises(heddle.Error, match=r"/Render/All.*3 cameras need 2 x 2 tiles"):
        render(tmp_path, device, product("All", ["/C0", "/C1", "/C2"], (8, 1)))


@pytest.mark.parametrize("intensity", [40, 800, 1e9])
def test_the_hdr_image_is_the_exposed_light(tmp_path, device, intensity):
    world = WORLD.replace("= 800", f"= {intensity}").replace("0.3, 0.1)", "0.3, 0.001)")
    products = product("Half", ["/C0"], (17, 9), [COLOR, HDR])
    products += product("Float", ["/C0"], (17, 9), [HDR], "bool omni:rtx:rt:fp32Target = true")
    products += product("Plain", ["/C0"], (17, 9), [COLOR])
    images = render(tmp_path, device, products, world)
    half, full = images[f"/Render/Half/{HDR}"], images[f"/Render/Float/{HDR}"]
    assert (half.dtype, full.dtype) == (np.float16, np.float32)
    sky = intensity * EXPOSURE
    np.testing.assert_allclose(full[0, 0, 0], [sky, sky, sky, 1], rtol=1e-5)
    np.testing.assert_allclose(full[0, 4, 8], [0.9 * sky, 0.3 * sky, 0.001 * sky, 1], rtol=1e-5)
    assert (half == np.minimum(full, 65504).astype(np.float16)).all()

    x = np.minimum(full[..., :3].astype(np.float64), 16)
    film = np.minimum(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1)
    encoded = np.where(film <= 0.0031308, 12.92 * film, 1.055 * film ** (1 / 2.4) - 0.055)
    colors = images[f"/Render/Half/{COLOR}"]
    assert np.abs(colors[..., :3] - 255 * encoded).max() < 0.6
    assert (colors == images[f"/Render/Plain/{COLOR}"]).all()


OVRTX_WORLD = """
def Xform "World" {
    def Camera "Camera" {
        float focalLength = 18.14756
        float focusDistance = 400
        float fStop = 0
        float2 clippingRange = (1, 1000000)
        token projection = "perspective"
        double3 xformOp:translate = (0, 0, 10)
        float3 xformOp:rotateXYZ = (0, 0, 0)
        token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
    }
    def DomeLight "Dome" {
        float inputs:intensity = 600
    }
    def DistantLight "Sun" {
        float intensity = 2500
    }
    def Mesh "Wall" (prepend apiSchemas = ["MaterialBindingAPI"]) {
        point3f[] points = [(-50, -50, 0), (-50, 50, 0), (50, 50, 0), (50, -50, 0)]
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1), (0, 0, 1)] (
            interpolation = "faceVarying"
        )
        uniform token subdivisionScheme = "none"
        rel material:binding = </World/Paint>
    }
    def Material "Paint" {
        token outputs:surface.connect = <Surface.outputs:surface>
        def Shader "Surface" {
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = (0.5, 0.25, 0.125)
            color3f inputs:emissiveColor = (60, 0, 0)
            float inputs:roughness = 0.4
            float inputs:metallic = 0
            float inputs:ior = 1.5
            token outputs:surface
        }
    }
}
"""


@pytest.mark.parametrize("mode", ["", "RealTimePathTracing", "PathTracing", "MinimalRendering"])
def test_a_scene_written_for_ovrtx_loads_without_warnings(tmp_path, device, mode):
    extra = f'token omni:rtx:rendermode = "{mode}"\nuint[] deviceIds = [0]' if mode else ""
    products = product("Demo", ["/World/Camera"], (16, 9), [HDR], extra)
    image = render(tmp_path, device, products, OVRTX_WORLD)[f"/Render/Demo/{HDR}"]
    # Head on, the specular layer takes 4%, and GGX's peak is 1 / (4 alpha^2) of a matte surface's.
    sun, sheen = 2500 / np.pi, 0.04
    light = np.array([0.5, 0.25, 0.125]) * (1 - sheen) * (600 + sun) + [60_000, 0, 0]
    light += sheen * (600 + sun / (4 * 0.4**4))
    np.testing.assert_allclose(image[0, 4, 8, :3], light * EXPOSURE, atol=0.04)
