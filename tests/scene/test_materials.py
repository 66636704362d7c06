"""What is drawn, and in which colour: against usd-core on random trees, and shader by shader."""

import random

import numpy as np
import pytest

Usd = pytest.importorskip("pxr.Usd")
from pxr import Sdf, UsdGeom, UsdShade  # noqa: E402

MATERIALS = 8


def random_tree(chance, types):
    stage = Usd.Stage.CreateInMemory()
    prims = [stage.DefinePrim("/Top", "Xform")]
    for index in range(60):
        path = chance.choice(prims[-12:]).GetPath().AppendChild(f"P{index}")
        prims.append(stage.DefinePrim(path, chance.choice(types)))
    return stage, prims


@pytest.mark.parametrize("seed", range(20))
def test_visibility_and_purpose_are_those_of_usd(looks, seed):
    chance = random.Random(seed)
    stage, prims = random_tree(chance, ["", "Scope", "Xform", "Unknown", "Cube", "Cube", "Cube"])
    for prim in prims[1:]:
        for name, share, values in [
            ("visibility", 0.2, ["inherited", "invisible", "visible", Sdf.ValueBlock()]),
            ("purpose", 0.4, ["default", "render", "proxy", "guide", "other", Sdf.ValueBlock()]),
        ]:
            if chance.random() < share:
                prim.CreateAttribute(name, Sdf.ValueTypeNames.Token).Set(chance.choice(values))
    cubes = [UsdGeom.Imageable(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Cube)]
    assert list(looks(stage).shapes) == [
        str(cube.GetPath())
        for cube in cubes
        if cube.ComputeVisibility() != "invisible"
        and cube.ComputePurpose() in ("default", "render")
    ]


def add_materials(stage):
    for index in range(MATERIALS):
        material = UsdShade.Material.Define(stage, f"/Looks/M{index}")
        shader = UsdShade.Shader.Define(stage, f"/Looks/M{index}/Surface")
        shader.CreateIdAttr("UsdPreviewSurface")
        shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f).Set((index + 1, 0, 0))
        material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
        yield material


def random_collection(chance, prims, earlier):
    collection = Usd.CollectionAPI.Apply(chance.choice(prims), f"set{len(earlier)}")
    collection.CreateExpansionRuleAttr(chance.choice(["expandPrims"] * 3 + ["explicitOnly"]))
    includes = [prim.GetPath() for prim in chance.sample(prims, 8)]
    if earlier and chance.random() < 0.5:
        includes.insert(chance.randrange(8), chance.choice(earlier).GetCollectionPath())
    collection.CreateIncludesRel().SetTargets(includes)
    collection.CreateExcludesRel().SetTargets([prim.GetPath() for prim in chance.sample(prims, 4)])
    if chance.random() < 0.2:
        collection.CreateIncludeRootAttr(True)
    return collection


@pytest.mark.parametrize("seed", range(40))
def test_bound_materials_are_those_of_usd(looks, seed):
    chance = random.Random(seed)
    stage, prims = random_tree(chance, ["", "Xform", "Cube", "Cube"])
    materials = list(add_materials(stage))
    collections = []
    for _ in range(5):
        collections.append(random_collection(chance, prims, collections))
    for _ in range(chance.choice([6, 20, 40])):
        binder = UsdShade.MaterialBindingAPI.Apply(chance.choice(prims[: chance.choice([4, 60])]))
        strength = chance.choice(["weakerThanDescendants"] * 2 + ["strongerThanDescendants"])
        purpose = chance.choice(["", "", "", "full", "preview", "physics"])
        material = chance.choice(materials)
        if chance.random() < 0.4:
            binder.Bind(material, strength, purpose)
        else:
            name = chance.choice(["a", "B", "c10", "c9", "_d", "C09"])
            binder.Bind(chance.choice(collections), material, name, strength, purpose)
    for prim in chance.sample(prims[:4], 2):
        names = prim.GetAuthoredPropertyNames()
        prim.SetPropertyOrder(chance.sample(names, len(names) // 2) if len(names) > 3 else [])
    scene = looks(stage)
    assert scene.shapes
    for path, shape in scene.shapes.items():
        binder = UsdShade.MaterialBindingAPI(stage.GetPrimAtPath(path))
        bound = binder.ComputeBoundMaterial("full")[0] or binder.ComputeBoundMaterial("preview")[0]
        assert shape.color[0] == (int(bound.GetPath().name[1:]) + 1 if bound else 0.5), path


def shaded(shader, others="", context="", display=""):
    return f"""
def Cube "Box" {{
    rel material:binding = </M>
    {display}
}}
def Material "M" {{
    token outputs:{context}surface.connect = </M/S.outputs:out>
    def Shader "S" {{
        {shader}
    }}
    {others}
}}
"""


PREVIEW = "token info:id = 'UsdPreviewSurface'\n"
LINKED = PREVIEW + "color3f inputs:diffuseColor.connect = </M/N.outputs:out>\n"
OMNI = "token info:mdl:sourceAsset:subIdentifier = 'OmniPBR'\n"
DISPLAYED = "color3f[] primvars:displayColor = [(0, 0.25, 1)]"


def node(identifier, inputs="", name="N"):
    return f"def Shader '{name}' {{\ntoken info:id = '{identifier}'\n{inputs}\n}}\n"


SHADERS = {
    "fallback": (shaded(PREVIEW), (0.18, 0.18, 0.18), 0, None),
    "through a graph": (
        shaded(
            LINKED,
            "color3f inputs:unset\n def NodeGraph 'N' {\n"
            "color3f outputs:out.connect = </M/N.inputs:paint>\n color3f inputs:paint = (1, 0, 1)\n"
            "color3f inputs:paint.connect = </M.inputs:unset>\n}",
        ),
        (1, 0, 1),
        0,
        None,
    ),
    "constant node": (
        shaded(LINKED, node("ND_constant_color3", "color3f inputs:value = (0, 1, 0.5)")),
        (0, 1, 0.5),
        0,
        None,
    ),
    "primvar": (
        shaded(
            LINKED,
            node("UsdPrimvarReader_float3", "string inputs:varname = 'displayColor'"),
            display=DISPLAYED,
        ),
        (0, 0.25, 1),
        0,
        None,
    ),
    "scaled texture": (
        shaded(LINKED, node("UsdUVTexture", "float4 inputs:scale = (1, 0.5, 0, 1)")),
        (0.25, 0.125, 0),
        0,
        "without a file",
    ),
    "unknown node over displayColor": (
        shaded(LINKED, node("ND_noise3d_color3"), display=DISPLAYED),
        (0, 0.25, 1),
        0,
        "computed by a node",
    ),
    "OmniPBR": (
        shaded(
            PREVIEW + OMNI + "color3f inputs:diffuse_color_constant = (1, 0.5, 0.5)\n"
            "color3f inputs:diffuse_tint = (0.5, 1, 0)\n color3f inputs:emissive_color = (1, 1, 1)",
            context="mdl:",
        ),
        (0.5, 0.5, 0),
        0,
        "MDL is not run",
    ),
    "OmniPBR lamp": (
        shaded(
            OMNI + "bool inputs:enable_emission = 1\n color3f inputs:emissive_color = (1, 1, 1)\n"
            "float inputs:emissive_intensity = 300\n asset inputs:diffuse_texture = @@",
            context="mdl:",
        ),
        (0.2, 0.2, 0.2),
        300,
        "MDL is not run",
    ),
    "wrapped MDL": (
        shaded(
            "token info:mdl:sourceAsset:subIdentifier = 'Rubber'\n"
            "color3f inputs:diffuse_color_constant = (0, 0, 1)\n float inputs:bump_factor = 2",
            context="mdl:",
        ),
        (0, 0, 1),
        0,
        "MDL is not run",
    ),
    "MaterialX": (
        shaded(
            "token info:id = 'ND_standard_surface_surfaceshader'\n float inputs:base = 0.5\n"
            "color3f inputs:base_color = (1, 0.5, 0)\n float inputs:emission = 2",
            context="mtlx:",
        ),
        (0.5, 0.25, 0),
        2000,
        None,
    ),
    "opacity": (shaded(PREVIEW + "float inputs:opacity = 0.5"), (0.18,) * 3, 0, "opacity"),
    "unknown": (shaded("token info:id = 'PxrSurface'"), (0.5,) * 3, 0, "without a known"),
}


@pytest.mark.parametrize("name", SHADERS)
def test_a_shader_gives_its_colors(looks, name):
    text, color, emission, warning = SHADERS[name]
    scene = looks(text)
    np.testing.assert_allclose(scene.shapes["/Box"].color, color, atol=1e-7)
    np.testing.assert_allclose(scene.shapes["/Box"].emission, emission)
    assert [warning in line for line in scene.warnings] == [True] * bool(warning)
