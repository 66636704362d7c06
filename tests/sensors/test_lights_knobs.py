"""Lights whose attributes are bound or set, against scenes that are authored with those values."""

import numpy as np
import pytest

import heddle
from support.randomised import assert_all_differ, assert_close, render, render_authored, write_world


def lamp(kind, *lines):
    return f"""def {kind} "Lamp" {{
        float inputs:intensity = 30000
        bool inputs:enableColorTemperature = true
        double3 xformOp:translate = (0.5, -1, 2.5)
        float3 xformOp:rotateXYZ = (20, 10, 30)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
        {chr(10).join(lines)}
    }}"""


NO_SHADOWS = "bool inputs:shadow:enable = false"
CASES = [
    (lamp("SphereLight"), "intensity", "float", [0, 9000]),
    (lamp("DomeLight"), "color", "color3f", [[0.01, 0.02, 0], [0, 0.01, 0.03]]),
    (lamp("DistantLight"), "exposure", "float", [-4, -2.5]),
    (lamp("DiskLight"), "radius", "float", [0.1, 1.5]),
    (lamp("RectLight"), "width", "float", [0.2, 3]),
    (lamp("RectLight", "bool inputs:normalize = true"), "height", "float", [0, 3]),
    (lamp("DistantLight"), "angle", "float", [0, 90]),
    (lamp("DiskLight"), "colorTemperature", "float", [2500, 9000]),
    (lamp("SphereLight"), "shaping:cone:angle", "float", [25, 180]),
    (lamp("SphereLight"), "shaping:focus", "float", [0, 6]),
    (lamp("DomeLight"), "diffuse", "float", [0, 0.1]),
    (lamp("SphereLight", NO_SHADOWS), "shadow:enable", "bool", [1, 0]),
    (lamp("DomeLight", NO_SHADOWS), "shadow:enable", "bool", [1, 0]),
]


@pytest.mark.parametrize(
    ("world", "name", "kind", "values"), CASES, ids=[f"{c[0].split()[1]}-{c[1]}" for c in CASES]
)
def test_an_input_is_set_and_then_bound(tmp_path, device, world, name, kind, values):
    path = write_world(tmp_path, world=world, settings="int heddle:domeRays = 2")
    path.write_text(path.read_text().replace('"Sky" {', f'"Sky" {{\n{NO_SHADOWS}'))
    attribute = f"/World/Lamp.inputs:{name}"
    expected = [render_authored(path, device, {attribute: (value, kind)}) for value in values]
    with heddle.Runtime(path, envs=2, device=device, strict=True) as sim:
        sim.step()
        for value, images in zip(values, expected, strict=True):
            sim.set(attribute, value)
            assert_close(render(sim), 1, images)
        bound = sim.bind("/World/Lamp", attribute=f"inputs:{name}")
        bound.write(
            np.array(values, np.int32 if kind == "bool" else np.float32).reshape(bound.shape)
        )
        images = render(sim)
    assert_all_differ(images)
    for env in range(2):
        assert_close(images, env, expected[env])


@pytest.mark.parametrize("is_bound", [False, True])
def test_a_lamp_follows_a_transform_that_is_set(tmp_path, device, is_bound):
    path = write_world(tmp_path, world=lamp("RectLight"))
    moves = {
        "/World/Lamp.xformOp:translate": [-1, -2, 1.5],
        "/World/Lamp.xformOp:rotateXYZ": [50, 0, 9],
    }
    with heddle.Runtime(path, envs=2, device=device, strict=True) as sim:
        if is_bound:
            sim.bind("/World/Lamp", attribute="inputs:intensity")
        sim.step()
        for name, value in moves.items():
            sim.set(name, value)
        assert_close(render(sim), 1, render_authored(path, device, moves))


@pytest.mark.parametrize(
    ("prim", "attribute", "message"),
    [
        ("Sun", "inputs:radius", "inputs:angle"),
        ("Sky", "inputs:texture:file", "heddle:files"),
        ("Sun", "inputs:colorTemperature", "does nothing until"),
    ],
)
def test_a_binding_that_would_do_nothing_is_reported(tmp_path, prim, attribute, message):
    with (
        heddle.Runtime(write_world(tmp_path), device="cpu", strict=True) as sim,
        pytest.raises(heddle.Error, match=message),
    ):
        sim.bind(f"/World/{prim}", attribute=attribute)
