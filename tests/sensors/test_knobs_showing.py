"""Visibility, and the choice of mesh, for each environment."""

import numpy as np
import pytest

import heddle
from support.randomised import (
    assert_all_differ,
    assert_close,
    assert_same,
    render,
    render_authored,
    write_world,
)

BALL = "/World/Props/Ball"
TOKENS = ["invisible", "inherited"]

EXTRAS = """
def Scope "Spare" {
    token visibility = "invisible"
    bool heddle:switchable = true
    def Cone "Cone" {
        double3 xformOp:translate = (0, 2, 1)
        uniform token[] xformOpOrder = ["!resetXformStack!", "xformOp:translate"]
    }
    def SphereLight "Lamp" {
        float inputs:intensity = 30000
        double3 xformOp:translate = (0, -2, 4)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}
def Xform "Thrown" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {
    double3 xformOp:translate = (0, -2, 1.5)
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Sphere "Shape" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
        double radius = 0.3
    }
}
def Cube "Gone" {
    token visibility = "invisible"
}"""

SHAPES = {
    "Tent": """Mesh "%s" {
        point3f[] points = [(-0.7, -0.5, -0.5), (0.8, -0.6, -0.5), (0, 0.7, -0.5), (0.1, 0, 1.2)]
        int[] faceVertexCounts = [3, 3, 3, 3]
        int[] faceVertexIndices = [0, 1, 3, 1, 2, 3, 2, 0, 3, 0, 2, 1]
        color3f[] primvars:displayColor = [(0.1, 0.8, 0.2)]
    """,
    "Pill": """Capsule "%s" (prepend apiSchemas = ["MaterialBindingAPI"]) {
        double radius = 0.3
        uniform token axis = "Y"
        rel material:binding = </Gold>
    """,
}
LIBRARY = (
    'class Xform "Library" {\n'
    + "".join(f"def {text % name}}}\n" for name, text in SHAPES.items())
    + """}
def Material "Gold" {
    token outputs:surface.connect = </Gold/Surface.outputs:surface>
    def Shader "Surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor = (0.9, 0.7, 0.1)
        token outputs:surface
    }
}"""
)
CHOICE = f"rel heddle:meshes = [<{BALL}>, </Library/Tent>, </Library/Pill>]\n"


def test_each_environment_equals_a_runtime_authored_with_its_visibility(tmp_path, device):
    path = write_world(tmp_path, world=EXTRAS, settings="int heddle:domeRays = 2")
    prims = ["/World/Props", BALL, "/World/Spare", "/World/Thrown", "/World/Sun"]
    shown = np.array([[1, 1, 0, 1, 1], [0, 1, 1, 1, 1], [1, 0, 0, 0, 1], [1, 1, 1, 0, 0]], bool)
    with heddle.Runtime(path, 4, device=device, strict=True) as sim:
        unbound = render(sim)
        bound = sim.bind(prims, attribute="visibility")
        assert bound.read().numpy().tolist() == [1, 1, 0, 1, 1] * 4
        bound.write(shown.ravel())
        sim.reset()
        images = render(sim)
    assert_all_differ(images)
    assert_close(images, 0, [image[0] for image in unbound])
    for env in range(4):
        values = {
            f"{prim}.visibility": TOKENS[int(flag)]
            for prim, flag in zip(prims, shown[env], strict=True)
        }
        values["/World/Spare.heddle:switchable"] = False
        assert_close(images, env, render_authored(path, device, values))


def test_visibility_is_set_by_its_tokens(tmp_path, device):
    path = write_world(tmp_path, world=EXTRAS)
    values = {"/World/Spare.visibility": "inherited", f"{BALL}.visibility": "invisible"}
    with heddle.Runtime(path, 2, device=device, strict=True) as sim:
        for name, value in values.items():
            sim.set(name, value)
        assert_close(render(sim), 1, render_authored(path, device, values))
        with pytest.raises(heddle.Error, match="use one of invisible, inherited"):
            sim.set(f"{BALL}.visibility", "visible")
        with pytest.raises(
            heddle.Error, match=r"/World/Gone is authored invisible.*heddle:switchable"
        ):
            sim.set("/World/Gone.visibility", "inherited")
        with pytest.raises(
            heddle.Error, match=r"/World/Gone is authored invisible.*heddle:switchable"
        ):
            sim.bind("/World/Gone", attribute="visibility")


def in_place_of_the_ball(folder, name):
    path = write_world(folder, root=LIBRARY)
    text = path.read_text()
    start = text.index('Sphere "Ball"')
    path.write_text(text[:start] + SHAPES[name] % "Ball" + text[text.index("double3", start) :])
    return path


def test_each_environment_equals_a_runtime_authored_with_its_mesh(tmp_path, device):
    path = write_world(tmp_path, ball=CHOICE + "int heddle:mesh = 1", root=LIBRARY)
    with heddle.Runtime(path, 3, device=device, strict=True) as sim:
        start = render(sim)
        bound = sim.bind("/World/Props/*", attribute="heddle:mesh")
        assert (bound.paths, bound.dtype) == ((BALL,) * 3, np.int32)
        bound.write(np.array([2, 0, 1]))
        with pytest.raises(heddle.Error, match=r"row 2.*whole numbers from 0 to 2"):
            bound.write(np.array([0, 0, 2**32]))
        images = render(sim)
    assert_all_differ(images)
    assert_same(images, 2, [image[0] for image in start])
    assert_close(images, 0, render_authored(in_place_of_the_ball(tmp_path, "Pill"), device, {}))
    assert_close(images, 1, render_authored(write_world(tmp_path), device, {}))
    assert_close(images, 2, render_authored(in_place_of_the_ball(tmp_path, "Tent"), device, {}))


def test_alternatives_take_no_memory_for_each_environment(tmp_path):
    def growth(count):
        library = "".join(
            f'def Sphere "S{n}" {{\ndouble radius = {n + 1}\n}}\n' for n in range(count)
        )
        targets = ", ".join(f"</Library/S{n}>" for n in range(count))
        path = write_world(
            tmp_path,
            ball=f"rel heddle:meshes = [{targets}]",
            root=f'class "Library" {{\n{library}}}',
            size=(4, 4),
        )
        sizes = []
        for envs in (64, 128):
            with heddle.Runtime(path, envs, device="cpu") as sim:
                sim.bind(BALL, attribute="heddle:mesh")
                sizes.append(sim.memory_bytes)
        return sizes[1] - sizes[0]

    assert growth(1000) == growth(2)


@pytest.mark.parametrize(
    ("ball", "words"),
    [
        ("rel heddle:meshes = [</Absent>]", "Ball.*names /Absent, which is not on the stage"),
        ("rel heddle:meshes = [</Library>]", "Ball.*not geometry itself"),
        (CHOICE + "int heddle:mesh = 3", "Ball.*from 0 to 2"),
        ("int heddle:mesh = 0", "Ball.*chooses its mesh"),
    ],
)
def test_a_bad_list_names_its_prim(tmp_path, ball, words):
    with pytest.raises(heddle.Error, match=words):
        heddle.Runtime(write_world(tmp_path, ball=ball, root=LIBRARY), device="cpu", strict=True)


def test_a_collider_that_chooses_its_mesh_warns(tmp_path):
    world = EXTRAS.replace("double radius = 0.3", "rel heddle:meshes = [</Library/Tent>]")
    with pytest.raises(heddle.Error, match=r"Thrown/Shape: .*collides with its own shape"):
        heddle.Runtime(write_world(tmp_path, world=world, root=LIBRARY), device="cpu", strict=True)


def test_a_mesh_without_faces_shows_its_choice(tmp_path, device):
    def scene(choices):
        path = write_world(tmp_path, ball=f"rel heddle:meshes = [{choices}]", root=LIBRARY)
        path.write_text(path.read_text().replace('Sphere "Ball"', 'Mesh "Ball"'))
        return path

    with heddle.Runtime(scene("</Library/Pill>"), device=device, strict=True) as sim:
        images = render(sim)
        with pytest.raises(heddle.Error, match="where another mesh is shown"):
            sim.bind(BALL, attribute="primvars:displayColor")
    assert_close(images, 0, render_authored(in_place_of_the_ball(tmp_path, "Pill"), device, {}))
    with pytest.raises(heddle.Error, match=r"Ball.*has no faces"):
        heddle.Runtime(scene(f"<{BALL}>"), device=device)
