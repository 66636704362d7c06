"""Scenes in the manner that Blender and Isaac Sim save them."""

import numpy as np
import pytest

import heddle

KIT = "/Render/OmniverseKit/HydraTextures"


def lit_ball(device, dome, sun, exposure=0.0):
    stage = heddle.Stage()
    stage.define("/Ball", "Sphere")
    for path, kind, intensity in [("/Sky", "DomeLight", dome), ("/Sun", "DistantLight", sun)]:
        stage.define(path, kind)
        stage.set(f"{path}.inputs:intensity", intensity)
        stage.set(f"{path}.inputs:enableColorTemperature", True)
    color = stage.add_camera(size=(16, 16), name="Eye")["LdrColor"]
    stage.set("/Eye.exposure", exposure)
    with heddle.Runtime(stage, device=device, strict=True) as sim:
        sim.step()
        return sim.tensor(color).numpy().astype(int)


def test_lights_of_unit_strength_count_a_thousand_times(device):
    usual = lit_ball(device, 500, 750)
    assert usual[..., :3].min() > 50
    np.testing.assert_array_equal(lit_ball(device, 0.5, 0.75), usual)
    assert np.abs(lit_ball(device, 0.5, 0.75, exposure=np.log2(1000)) - usual).max() <= 1
    assert lit_ball(device, 14, 21)[..., :3].max() < 50
    with pytest.raises(heddle.Error, match=r"too dim to show.*heddle:intensityScale"):
        lit_ball(device, 6, 9)


@pytest.mark.parametrize(
    ("name", "camera", "is_rendered"),
    [
        ("omni_kit_widget_viewport_ViewportTexture_0", "/OmniverseKit_Persp", False),
        ("omni_kit_widget_viewport_ViewportTexture_1", "/Wrist", False),
        ("Replicator", "/Gone", False),
        ("Replicator", None, False),
        ("Replicator", "/Wrist", True),
    ],
)
def test_the_editors_own_products_are_left_out(name, camera, is_rendered):
    stage = heddle.Stage()
    stage.define("/OmniverseKit_Persp", "Camera")
    stage.define("/Wrist", "Camera")
    stage.define("/Render/Vars/LdrColor", "RenderVar")
    stage.set("/Render/Vars/LdrColor.sourceName", "LdrColor")
    stage.define(f"{KIT}/{name}", "RenderProduct")
    stage.set(f"{KIT}/{name}.orderedVars", "/Render/Vars/LdrColor")
    if camera:
        stage.set(f"{KIT}/{name}.camera", camera)
    with heddle.Runtime(stage, device="cpu") as sim:
        assert ("/Render/Vars/LdrColor" in sim.tensors()) == is_rendered
        assert any("editor's viewport" in text for text in sim.diagnostics()) != is_rendered


def test_an_op_without_an_attribute_is_passed_over(looks):
    text = """def Cube "Box" {
        double3 xformOp:translate = (1, 2, 3)
        token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]
    }"""
    scene = looks(text)
    (warning,) = scene.warnings
    assert "xformOp:orient, which the prim lacks" in warning
    wanted = np.eye(4)
    wanted[3, :3] = 1, 2, 3
    np.testing.assert_array_equal(scene.shapes["/Box"].transform, wanted)
    np.testing.assert_array_equal(
        heddle.Stage(text=f"#usda 1.0\n{text}").world_transform("/Box"), wanted
    )


@pytest.mark.parametrize(
    ("header", "arcs", "message"),
    [
        ("", "references = </visuals/tool>; instanceable = true", "no prim /visuals/tool"),
        ("subLayers = [@metrics:UnitsAdjust-1.metricsAssembler@]", "", "only inside Omniverse"),
    ],
)
def test_arcs_that_isaac_sim_leaves_dangling_only_warn(header, arcs, message):
    text = f"#usda 1.0\n({header})\ndef Xform 'Tool' ({arcs}) {{}}\ndef Scope 'visuals' {{}}"
    stage = heddle.Stage(text=text)
    assert stage.prims() == ["/Tool", "/visuals"]
    (warning,) = stage.diagnostics()
    assert message in warning
    with pytest.raises(heddle.Error, match=message):
        heddle.Stage(text=text, strict=True)


def test_materialx_comes_before_a_placeholder(looks):
    scene = looks("""def Cube "Box" { rel material:binding = </Gold>
    }
    def Material "Gold" {
        token outputs:surface.connect = </Gold/Preview.outputs:surface>
        token outputs:mtlx:surface.connect = </Gold/Full.outputs:surface>
        def Shader "Preview" {
            token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = (0.8, 0.8, 0.8)
        }
        def Shader "Full" {
            token info:id = "ND_open_pbr_surface_surfaceshader"
            color3f inputs:base_color = (1, 0.5, 0)
        }
    }""")
    np.testing.assert_array_equal(scene.shapes["/Box"].color, [1, 0.5, 0])
