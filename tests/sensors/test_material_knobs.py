"""Bound attributes of materials give the pictures of scenes that are authored so."""

import numpy as np
import pytest

import heddle

pytest.importorskip("PIL")
from support.looks import (
    BOUND,
    DOME,
    HDR,
    MATTE,
    SUN,
    coordinates,
    draw,
    linked,
    material,
    mdl_material,
    node,
    open_scene,
    plane,
    random_texture,
    square,
    textured,
)

BALL = f'def Sphere "Ball" {{\n{BOUND}}}\n'
MAPPED = square(BOUND + coordinates())
COLORS = [(0.2, 0.3, 0.4), (0.9, 0.1, 0.5)]
FILES = "asset[] heddle:files = [@other.png@, @random.png@]\n"
DISPLAY = "primvars:displayColor"


def surface(others=""):
    return lambda line: BALL + material(others + line)


def transformed(prim):
    return lambda line: (
        prim + textured("random.png", "", node("P", "UsdTransform2d", line), coordinates="P")
    )


def mdl(others=""):
    return lambda line: MAPPED + mdl_material(others + line)


def interface(line):
    inputs = linked("diffuseColor", "../M.inputs:paint") + linked(
        "emissiveColor", "../M.inputs:paint"
    )
    return BALL + material(inputs, line)


def grouped(line):
    other = (
        'def Sphere "Other" {\ndouble radius = 0.5\ncolor3f[] primvars:displayColor = [(1, 1, 0)]}'
    )
    return f'def Xform "Group" {{\n{line}\n{square()}{other}\n}}\n'


def with_subset(line):
    return (
        material(MATTE)
        + f"""def Mesh "Halves" {{
        point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
        int[] faceVertexCounts = [3, 3]
        int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
        {line}
        def GeomSubset "Upper" {{
            token familyName = "materialBind"
            int[] indices = [1]
            {BOUND}
        }}
    }}"""
    )


STANDING = f"""def Plane "Plane" {{
    {BOUND}token axis = "Y"
    float xformOp:rotateX = 90
    token[] xformOpOrder = ["xformOp:rotateX"]
}}
"""
MDL_TEXTURE = "asset inputs:diffuse_texture = @random.png@\n"

# The scene for a line that authors the attribute, its prim, its declaration, and two values. The
# first is authored, and is mostly one that leaves the feature out of a GPU's kernel.
CASES = [
    (surface(), "/M/S", "color3f inputs:diffuseColor", COLORS),
    (surface(), "/M/S", "color3f inputs:emissiveColor", [(0, 0, 0), COLORS[1]]),
    (surface(), "/M/S", "float inputs:roughness", [0.7, 0.3]),
    (surface(MATTE), "/M/S", "float inputs:metallic", [0, 0.8]),
    (surface(), "/M/S", "float inputs:ior", [1, 2]),
    (surface(MATTE), "/M/S", "float inputs:clearcoat", [0, 1]),
    (
        surface("float inputs:clearcoat = 1\n"),
        "/M/S",
        "float inputs:clearcoatRoughness",
        [0.2, 0.6],
    ),
    (surface(), "/M/S", "float inputs:occlusion", [1, 0.3]),
    (surface("float inputs:metallic = 1\n"), "/M/S", "int inputs:useSpecularWorkflow", [1, 0]),
    (
        surface("int inputs:useSpecularWorkflow = 1\n"),
        "/M/S",
        "color3f inputs:specularColor",
        [(0, 0, 0), COLORS[1]],
    ),
    (interface, "/M", "color3f inputs:paint", COLORS),
    (mdl(), "/M/S", "color3f inputs:diffuse_color_constant", COLORS),
    (mdl(MDL_TEXTURE), "/M/S", "color3f inputs:diffuse_tint", COLORS),
    (mdl(MDL_TEXTURE), "/M/S", "float inputs:texture_rotate", [0, 50]),
    (mdl("float inputs:emissive_intensity = 500\n"), "/M/S", "int inputs:enable_emission", [0, 1]),
    (mdl(FILES), "/M/S", "int heddle:file", [1, 0]),
    (lambda line: MAPPED + textured("", FILES + line), "/M/T", "int heddle:file", [0, 1]),
    *(
        (
            lambda line: MAPPED + textured("random.png", line),
            "/M/T",
            f"float4 inputs:{name}",
            [(*color, 1) for color in COLORS],
        )
        for name in ("scale", "bias")
    ),
    (transformed(MAPPED), "/M/P", "float2 inputs:scale", [(1, 1), (-2, 0.5)]),
    (transformed(plane()), "/M/P", "float2 inputs:translation", [(0, 0), (0.3, -0.4)]),
    (transformed(STANDING), "/M/P", "float inputs:rotation", [0, 70]),
    (square, "/Square", f"color3f[] {DISPLAY}", COLORS),
    (grouped, "/Group", f"color3f[] {DISPLAY}", COLORS),
    (with_subset, "/Halves", f"color3f[] {DISPLAY}", COLORS),
]


@pytest.mark.parametrize(
    ("scene", "prim", "declared", "values"), CASES, ids=[case[2].split()[1] for case in CASES]
)
def test_each_environment_shows_its_own_value(device, tmp_path, scene, prim, declared, values):
    random_texture(tmp_path)
    random_texture(tmp_path, "other.png", seed=1)
    kind, attribute = declared.split()
    scenes = [scene(f"{declared} = {[value] if '[]' in kind else value}\n") for value in values]
    warns = ["MDL is not run"] * ("OmniPBR" in scenes[0])
    wanted = [draw(tmp_path, "cpu", prims, warns, light=DOME + SUN) for prims in scenes]
    assert np.abs(wanted[0] - wanted[1]).max() > 0.01
    with open_scene(tmp_path, device, scenes[0], light=DOME + SUN, envs=3) as sim:
        sim.step()
        binding = sim.bind(prim, attribute=attribute)
        rows = np.array(values, np.int32 if kind == "int" else np.float32)
        np.testing.assert_array_equal(
            binding.read().numpy(), rows[[0, 0, 0]].reshape(binding.shape)
        )
        binding.write(rows[[1, 0, 1]].reshape(binding.shape))
        sim.step()
        pictures = sim.tensor(HDR).numpy()[..., :3]
    np.testing.assert_allclose(pictures, np.array(wanted)[[1, 0, 1]], rtol=2e-3, atol=1e-3)


def test_only_the_chosen_file_is_read_until_the_choice_is_bound(tmp_path):
    random_texture(tmp_path)
    with open_scene(tmp_path, "cpu", MAPPED + textured("random.png", FILES)) as sim:
        sim.step()
        assert not sim.diagnostics()
        choice = sim.bind("/M/T", attribute="heddle:file")
        assert choice.read().numpy().item() == 1
        choice.write(np.zeros(choice.shape, np.int32))
        sim.step()
        assert ["other.png" in warning for warning in sim.diagnostics()] == [True]
        np.testing.assert_allclose(sim.tensor(HDR).numpy()[..., :3], 0.25, rtol=1e-5)
        with pytest.raises(heddle.Error, match="from 0 to 1"):
            choice.write(np.full(choice.shape, 2, np.int32))


@pytest.mark.parametrize(
    ("prim", "attribute", "message"),
    [
        ("/Square", DISPLAY, "bind its shader's input"),
        ("/M/S", "inputs:diffuseColor", "inputs:roughness"),
        ("/M/T", "heddle:file", "heddle:files"),
    ],
)
def test_what_would_change_nothing_is_refused(tmp_path, prim, attribute, message):
    with (
        open_scene(tmp_path, "cpu", MAPPED + textured("random.png")) as sim,
        pytest.raises(heddle.Error, match=message),
    ):
        sim.bind(prim, attribute=attribute)
