"""Add, Multiply, Scale, Swizzle and NoOp, and what every node that info:id names has in common."""

import re
from pathlib import Path

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, product, random_colors, variable, write_scene
from support.sensor_models import chain_scene, library_node

STANDARD = "spg:rtx.spg.stdlib/"
FORMATS = [("uint8", 4)] + [
    (kind, lanes) for kind in ("float16", "float32") for lanes in (1, 2, 3, 4)
]
SHAPE = (10, 37)


def image(kind, lanes, seed=0, shape=SHAPE):
    """Floats are of every magnitude, with infinities and subnormals."""
    size = np.dtype(kind).itemsize * lanes
    data = np.random.default_rng(seed).integers(0, 256, (*shape, size), np.uint8).view(kind)
    return np.where(np.isnan(data), np.inf, data).astype(kind) if "float" in kind else data


def run(name, device, **inputs):
    with heddle.Node(STANDARD + name, device, strict=True) as node:
        (output,) = node.run(inputs).values()
        return output


@pytest.mark.parametrize(("kind", "lanes"), FORMATS)
def test_add_and_multiply(device, kind, lanes):
    shape = (256, 256) if kind == "uint8" else SHAPE
    a, b = image(kind, lanes, 1, shape), image(kind, lanes, 2, shape)
    if kind == "uint8":
        a[..., 0], b[..., 0] = np.indices(shape)  # every pair
        total, times = np.minimum(a.astype(int) + b, 255), (a.astype(int) * b + 127) // 255
    else:
        with np.errstate(all="ignore"):
            total, times = a + b, a * b
    for name, expected in [("Add", total), ("Multiply", times)]:
        np.testing.assert_array_equal(
            run(name, device, A=a, B=b), expected.astype(kind), strict=True
        )


def scaled(pixels, scale_x, scale_y):
    def indices(extent, scale):
        count = max(1, int(np.float32(extent) * np.float32(scale)))
        centres = np.arange(count, dtype=np.float32) + np.float32(0.5)
        return np.minimum((centres / np.float32(scale)).astype(int), extent - 1)

    return pixels[indices(pixels.shape[0], scale_y)][:, indices(pixels.shape[1], scale_x)]


@pytest.mark.parametrize(("kind", "lanes"), [*FORMATS, ("uint32", 1)])
def test_scale_and_swizzle(device, kind, lanes):
    pixels = image(kind, lanes)
    np.testing.assert_array_equal(
        run("Scale", device, Input=pixels), pixels[1::2, 1::2], strict=True
    )
    one = np.full((*SHAPE, 1), 255 if kind == "uint8" else 1, kind)
    choices = np.concatenate([pixels, one * 0, one], -1)
    letters = "xyzw"[:lanes] + "01"
    with heddle.Node(STANDARD + "Swizzle", device, strict=True) as node:
        np.testing.assert_array_equal(node.run({"Input": pixels})["Output"], pixels, strict=True)
        for swizzle in (letters[::-1][:lanes], letters[:lanes][::-1].upper(), "0" * lanes):
            expected = choices[..., [letters.index(letter) for letter in swizzle.lower()]]
            result = node.run({"Input": pixels, "swizzle": swizzle})["Output"]
            np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize(("x", "y", "shape"), [(2.3, 0.7, (7, 85)), (0.001, 1, (10, 1))])
def test_scale_truncates_sizes_and_indices(device, x, y, shape):
    pixels = image("uint8", 4)
    result = run("Scale", device, Input=pixels, scaleX=x, scaleY=y)
    assert result.shape[:2] == shape
    np.testing.assert_array_equal(result, scaled(pixels, x, y))


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("Add", {"B": image("uint8", 4, shape=(3, 5))}, "A is 37x10 and B is 5x3; give both one"),
        ("Multiply", {"B": image("float32", 4)}, "A is uchar4 and B is float4; give both one"),
        ("Add", {"A": image("uint32", 1)}, "A is uint; connect .* uchar, half, float"),
        ("Multiply", {"A": image("int16", 2)}, "A is short2; connect"),
        ("Add", {"B": np.zeros(5, np.float32)}, "B is a buffer; connect an image"),
        ("Swizzle", {"swizzle": "xyz"}, 'swizzle is "xyz"; give one of xyzw01 for each of the 4'),
        ("Swizzle", {"swizzle": "rgba"}, 'swizzle is "rgba"; give one of'),
        ("Swizzle", {"swizzle": "xz", "Input": image("float32", 2)}, "give one of xy01"),
        ("Scale", {"scaleX": 0}, "scaleX is 0; give more than 0"),
        ("Scale", {"scaleY": 1e6}, r"scaleY is 1e\+06; give more than 0, and at most 6553.6"),
    ],
)
def test_refusals(device, name, inputs, message):
    ports = ("A", "B") if name in ("Add", "Multiply") else ("Input",)
    with pytest.raises(heddle.Error, match=f"/{name}: .*{message}"):
        run(name, device, **dict.fromkeys(ports, image("uint8", 4)) | inputs)


def one_node(folder, identifier, extra="", port="Input"):
    node = library_node("Node", identifier, {port: f"{COLOR}.omni:rtx:aov"} if port else {}, extra)
    children = variable(COLOR) + node + variable("Out", "Node.outputs:Output")
    return write_scene(folder, product("Test", [COLOR, "Out"], children))


def step(path, device, colors, **settings):
    with heddle.Runtime(path, len(colors), device=device, **settings) as sim:
        sim.feed(COLOR, colors)
        sim.step()
        return sim.tensor("Out").numpy(), sim.diagnostics()


@pytest.mark.parametrize(
    ("identifier", "extra", "lanes"),
    [
        ("spg:rtx.spg.core/NoOp", "", [0, 1, 2, 3]),
        ("rtx.spg.core/NoOp", "opaque outputs:Output", [0, 1, 2, 3]),
        ("rtx.spg.stdlib/Swizzle", "token params:swizzle = 'zyxw'", [2, 1, 0, 3]),
        (
            STANDARD + "Swizzle",
            "token info:implementationSource = 'id'\nstring inputs:swizzle = 'wwxx'",
            [3, 3, 0, 0],
        ),
    ],
)
def test_spellings(tmp_path, device, identifier, extra, lanes):
    colors = random_colors(3, 4, 8)
    result, _ = step(one_node(tmp_path, identifier, extra), device, colors, strict=True)
    np.testing.assert_array_equal(result, colors[..., lanes])


def test_a_standard_node_warns_of_an_input_that_it_lacks(tmp_path, device):
    colors = random_colors(3, 4, 8)
    path = one_node(tmp_path, STANDARD + "Swizzle", "token inputs:swizle = 'xxxx'")
    result, (warning,) = step(path, device, colors)
    np.testing.assert_array_equal(result, colors)
    assert re.search("Node: inputs:swizle is ignored.*nearest: inputs:swizzle", warning)


@pytest.mark.parametrize(
    ("identifier", "extra", "port", "message"),
    [
        ("heddle:Blurr", "", "Input", 'no built-in node "heddle:Blurr"; the nearest: heddle:Blur'),
        (STANDARD + "Blur", "", "Input", "there is no built-in node"),
        ("heddle:../Blur", "", "Input", "there is no built-in node"),
        ("heddle:Blur", "float inputs:sigm = 2", "Input", "no inputs:sigm; .*: inputs:sigma"),
        ("heddle:Blur", "", "Image", "has no inputs:Image"),
        ("heddle:Blur", "opaque outputs:Out", "Input", "no outputs:Out; .*: outputs:Output"),
        ("heddle:Blur", "", None, "heddle:Blur needs inputs:Input; connect it"),
        ("heddle:Blur", "token inputs:sigma = 'a'", "Input", "takes numbers; declare it float"),
    ],
)
def test_mistakes_in_the_scene(tmp_path, device, identifier, extra, port, message):
    with pytest.raises(heddle.Error, match=rf"scene.usda:\d+: /Render/Test/Node: .*{message}"):
        heddle.Runtime(one_node(tmp_path, identifier, extra, port), device=device)


def test_an_input_that_the_scene_never_wrote_can_be_set(tmp_path, device):
    colors = random_colors(3, 4, 8)
    with heddle.Runtime(chain_scene(tmp_path, COLOR, {"Swizzle": ""}), 3, device=device) as sim:
        sim.feed(COLOR, colors)
        sim.set("/Render/Test/Swizzle.inputs:swizzle", "yxwz")
        sim.step()
        np.testing.assert_array_equal(sim.tensor("Out").numpy(), colors[..., [1, 0, 3, 2]])
        with pytest.raises(heddle.Error, match="swizzle"):
            sim.set("/Render/Test/Swizzle.inputs:swizle", "xxxx")


def test_the_installed_sources_are_ordinary_nodes(device, build_folder):
    pixels = image("uint8", 4)
    with heddle.Node(build_folder / "share/heddle/nodes/Scale.usda", device, strict=True) as node:
        np.testing.assert_array_equal(node.run({"Input": pixels})["Output"], pixels[1::2, 1::2])


def test_the_manual_names_every_node_and_input(build_folder):
    manual = (Path(__file__).parents[2] / "docs/node-library.md").read_text()
    sections = re.split(r"^## ", manual, flags=re.MULTILINE)
    definitions = sorted((build_folder / "share/heddle/nodes").glob("*.usda"))
    assert len(definitions) == 15
    for path in definitions:
        section = next(
            text for text in sections[2:] if re.search(rf"\b{path.stem}\b", text.split("\n")[0])
        )
        names = set(re.findall(r"(?:inputs|outputs):(\w+)", path.read_text()))
        assert names - set(re.findall(r"`(\w+)`", section + sections[0] + sections[1])) == set()
