"""A small scene to randomise, and the runtimes that are authored with one environment's values."""

import numpy as np

import heddle
from support.scenes import product, variable

IMAGES = ("HdrColor", "DistanceToCameraSD")

WORLD = """
def Xform "World" {
    def Camera "Camera" {
        float2 clippingRange = (0.1, 100)
        float focalLength = 18
        double3 xformOp:translate = (0.3, -5, 2.5)
        float3 xformOp:rotateXYZ = (68, 3, 2)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
        %(camera)s
    }
    def Plane "Floor" {
        double width = 9
        double length = 9
    }
    def Xform "Props" {
        double3 xformOp:translate = (0.2, 0.1, 0.6)
        float xformOp:rotateZ = 20
        float3 xformOp:scale = (1, 1.2, 0.9)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateZ", "xformOp:scale"]
        def Sphere "Ball" {
            double radius = 0.6
            color3f[] primvars:displayColor = [(0.9, 0.3, 0.1)]
            double3 xformOp:translate = (-1, 0, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
            %(ball)s
        }
        def Cube "Box" {
            double size = 1
            color3f[] primvars:displayColor = [(0.1, 0.4, 0.9)]
            double3 xformOp:translate = (1, 0.3, 0)
            quatf xformOp:orient = (0.8, 0.36, 0, 0.48)
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]
        }
    }
    def DomeLight "Sky" {
        float inputs:intensity = 500
    }
    def DistantLight "Sun" {
        float inputs:intensity = 2500
        float3 xformOp:rotateXYZ = (30, 20, 0)
        uniform token[] xformOpOrder = ["xformOp:rotateXYZ"]
    }
    %(world)s
}
"""


def write_world(
    folder, camera="", ball="", world="", root="", settings="", size=(32, 24), images=IMAGES
):
    """Each text goes inside the prim that it is named for; `settings` in the product."""
    render = product("Test", images, "".join(map(variable, images)) + settings + "\n", size)
    parts = {"camera": camera, "ball": ball, "world": world}
    path = folder / "scene.usda"
    path.write_text(
        '#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Z"\n)\n'
        f'{WORLD % parts}\n{root}\ndef Scope "Render" {{\n{render}}}\n'
    )
    return path


def render(sim, images=IMAGES):
    sim.refresh()
    return [sim.tensor(name).numpy() for name in images]


def render_authored(path, device, values, images=IMAGES):
    """One environment of a stage that has `values`, by attribute path. A tuple gives a type too."""
    stage = heddle.Stage(path)
    for name, value in values.items():
        value, kind = value if isinstance(value, tuple) else (value, None)
        stage.set(name, value, type=kind)
    with heddle.Runtime(stage, device=device) as sim:
        return [image[0] for image in render(sim, images)]


def assert_same(images, env, expected):
    for image, wanted in zip(images, expected, strict=True):
        np.testing.assert_array_equal(image[env], wanted)


def assert_close(images, env, expected):
    """To rounding, which may move an edge by a pixel."""
    for image, wanted in zip(images, expected, strict=True):
        is_close = np.isclose(image[env].astype(float), wanted, rtol=2e-3, atol=1e-4).all(-1)
        assert (~is_close).sum() <= 3


def assert_all_differ(images):
    assert len({image.tobytes() for image in images[0]}) == len(images[0])
