"""Pictures of subsets' materials, and of shapes that taper."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, DISTANCE, product, variable, write_scene

WIDTH = 40


def render(folder, device, prims):
    """The colours and heights along x from -2 to 2, seen from above."""
    world = f"""def Xform "World" {{
    def Camera "Camera" {{
        token projection = "orthographic"
        float horizontalAperture = 40
        float verticalAperture = 1
        double3 xformOp:translate = (0, 0, 10)
        token[] xformOpOrder = ["xformOp:translate"]
    }}
    def DomeLight "Sky" {{ float inputs:intensity = 800 }}
    {prims}
}}"""
    view = product("View", [COLOR, DISTANCE], variable(COLOR) + variable(DISTANCE), (WIDTH, 1))
    with heddle.Runtime(write_scene(folder, view, world), device=device) as sim:
        sim.step()
        depths = sim.tensor(DISTANCE).numpy()[0, 0, :, 0]
        across = (np.arange(WIDTH) + 0.5) / 10 - 2
        heights = 10 - np.sqrt(depths.astype(float) ** 2 - across**2)
        return sim.tensor(COLOR).numpy()[0, 0].astype(int), across, heights, sim.diagnostics()


def material(name, inputs):
    return f"""def Material "{name}" {{
    token outputs:surface.connect = <S.outputs:surface>
    def Shader "S" {{
        token info:id = "UsdPreviewSurface"
        {inputs}
    }}
}}
"""


MATERIALS = material("Red", "color3f inputs:diffuseColor = (1, 0, 0)") + material(
    "Lamp", "color3f inputs:emissiveColor = (0, 2, 0)"
)
BLUE = "color3f[] primvars:displayColor = [(0, 0, 1)]\n"


def bind(name, strength="weakerThanDescendants"):
    return f"rel material:binding = </World/{name}> (bindMaterialAs = '{strength}')\n"


def strip(body):
    """Four squares in a row, after a face that is no face."""
    return f"""def Mesh "Strip" {{
    point3f[] points = {[(x, y, 0) for x in range(-2, 3) for y in (-1, 1)]}
    int[] faceVertexCounts = [0, 4, 4, 4, 4]
    int[] faceVertexIndices = {[2 * face + at for face in range(4) for at in (0, 2, 3, 1)]}
    {body}
}}
{MATERIALS}"""


def subset(name, faces, family="materialBind"):
    return (
        f"def GeomSubset '{name}' {{\ntoken familyName = '{family}'\n"
        f"int[] indices = {faces}\n{bind(name)}}}\n"
    )


SUBSETS = subset("Red", [1, 4]) + subset("Lamp", [3])
VARYING = (
    "color3f[] primvars:displayColor = [(1, 1, 1), (0, 0, 1)] (interpolation = 'uniform')\n"
    "int[] primvars:displayColor:indices = [0, 0, 1, 0, 0]\n"
)


@pytest.mark.parametrize(
    ("body", "wanted", "warning"),
    [
        (BLUE + SUBSETS, "RBLR", None),
        (VARYING + SUBSETS, "RBLR", None),
        (bind("Lamp") + subset("Red", [2]), "LRLL", None),
        (bind("Lamp", "strongerThanDescendants") + SUBSETS, "LLLL", None),
        (BLUE + subset("Red", [1], "other"), "BBBB", "familyName"),
        (BLUE + subset("Red", [2, 5, -1]), "BRBB", "beyond the mesh's faces"),
    ],
    ids=["constant", "varying", "bound", "stronger", "family", "indices"],
)
def test_faces_look_like_whole_meshes_of_their_materials(device, tmp_path, body, wanted, warning):
    plain = {
        letter: render(tmp_path, device, strip(look))[0][5]
        for letter, look in zip("RLB", [bind("Red"), bind("Lamp"), BLUE], strict=True)
    }
    assert [plain[letter][:3].argmax() for letter in "RLB"] == [0, 1, 2]
    colors, _, _, warnings = render(tmp_path, device, strip(body))
    np.testing.assert_allclose(colors[5::10], [plain[letter] for letter in wanted], atol=1)
    assert "fewer than 3 corners" in warnings[0]
    assert [warning in line for line in warnings if "corners" not in line] == [True] * bool(warning)


@pytest.mark.parametrize("radii", [(0.9, 0.3), (0, 0.7), (1.9, 0.1)])
@pytest.mark.parametrize("kind", ["Cylinder_1", "Capsule_1"])
def test_a_shape_tapers_from_bottom_to_top(device, tmp_path, kind, radii):
    prim = f"""def {kind} "Shape" {{
        token axis = "X"
        double height = 1.6
        double radiusBottom = {radii[0]}
        double radiusTop = {radii[1]}
    }}"""
    _, across, heights, warnings = render(tmp_path, device, prim)
    if kind == "Cylinder_1":
        wanted = np.interp(across, [-0.8, 0.8], radii, left=-np.inf, right=-np.inf)
    else:  # the hull of two spheres is the union of those between them
        offsets = across[:, None] - np.linspace(-0.8, 0.8, 500)
        squares = (np.linspace(*radii, 500) ** 2 - offsets**2).max(axis=1)
        wanted = np.where(squares > 0, np.sqrt(np.abs(squares)), -np.inf)
    np.testing.assert_allclose(heights, wanted, atol=5e-3)
    assert not warnings
