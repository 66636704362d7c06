"""Semantic labels, segmentation, the id maps and selection."""

from dataclasses import replace

import numpy as np
import pytest
from output_scenes import group, labelled, mismatches, pixels, read, solids
from reference_scene import Shape, View, cast, open_scene, pose

import heddle

CLASSES, OBJECTS = "SemanticSegmentation", "NonStableInstanceSegmentation"
MAPS = [
    "SemanticIdMap",
    "StableIdMap",
    "StableIdSemanticIdMap",
    "InstanceMap",
    "InstanceIdTokenMapSD",
]
GROUP = "omni:selectionOutlineGroup"


def stable_id(path):
    """128-bit FNV-1a."""
    value = 144066263297769815596495629667062367629
    for byte in path.encode():
        value = (value ^ byte) * (2**88 + 2**8 + 0x3B) % 2**128
    return [value >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)]


def older_label(text, kind, label):
    head, body = text.split("{", 1)
    return f"""{head} (prepend apiSchemas = ["SemanticsAPI:Semantics_a1"]) {{
        string semantic:Semantics_a1:params:semanticType = "{kind}"
        string semantic:Semantics_a1:params:semanticData = "{label}"
        {body}"""


def rows_of(sim, source):
    tensor = sim.tensor(f"/Product/{source}")
    return dict(zip(tensor.labels, tensor.numpy()[-1].tolist(), strict=True))


def meanings(folder, prims):
    """Each instance's object and class, by name."""
    with open_scene(folder, "cpu", [*prims, View(size=(2, 2)).usd("", MAPS)]) as sim:
        sim.step()
        classes, objects = (
            list(rows_of(sim, name)) for name in ("SemanticIdMap", "InstanceIdTokenMapSD")
        )
        with_class = rows_of(sim, "StableIdSemanticIdMap")
        return {
            path: (objects[index], classes[with_class[path][4]])
            for path, index in rows_of(sim, "InstanceMap").items()
        }


def test_segmentation_and_its_maps(tmp_path, device):
    ball, crate, pill, rock = solids()
    cart = labelled(group("Cart", ball, older_label(crate.usd(), "class", "box")), "cart")
    prims = [cart, pill, labelled(rock, "grey", "dull", taxonomy="a_look")]
    sources = [CLASSES, OBJECTS, "SemanticInstanceSegmentation", "StableIdSegmentation"]
    with open_scene(tmp_path, device, [*prims, View().usd("", sources + MAPS)], envs=2) as sim:
        sim.step()
        images = [pixels(sim, source, 1) for source in sources]
        maps = {source: rows_of(sim, source) for source in MAPS}
    paths = ["/Cart/Ball", "/Cart/Crate", "/Pill", "/Rock"]
    objects = {"BACKGROUND": [0, 0, 0, 0], "UNLABELLED": [0, 0, 0, 1]}
    objects |= {path: stable_id(path) for path in ("/Cart", "/Cart/Crate", "/Rock")}
    names = ["BACKGROUND", "UNLABELLED", "a_look: dull, grey", "class: box, cart", "class: cart"]
    assert maps["SemanticIdMap"] == {name: index for index, name in enumerate(names)}
    assert list(maps["InstanceIdTokenMapSD"].items()) == list(objects.items())
    assert maps["StableIdMap"] == {path: stable_id(path) for path in paths}
    assert maps["InstanceMap"] == dict(zip(paths, [2, 3, 1, 4], strict=True))
    assert list(maps["StableIdSemanticIdMap"].values()) == [
        [*stable_id(path), index] for path, index in zip(paths, [4, 3, 1, 2], strict=True)
    ]

    ids = cast(solids(), *View().rays(), 0.01)[1]
    object_ids = np.array([0, 0, 2, 3, 1, 4])[ids]
    expected = [
        np.array([0, 0, 4, 3, 1, 2])[ids],
        object_ids,
        np.array(list(objects.values()))[object_ids],
        np.array([[0] * 4] * 2 + [stable_id(path) for path in paths])[ids],
    ]
    for image, wanted in zip(images, expected, strict=True):
        assert mismatches(image, wanted, 0) <= 2


def test_labels_pass_through_instanceable_prims(tmp_path):
    asset = group("Asset", labelled(Shape("Wheel"), "wheel"), Shape("Body")).replace(
        "def", "class", 1
    )
    copy = 'def Xform "{}" (instanceable = true\nreferences = </Asset>) {{}}\n'
    assert meanings(
        tmp_path, [asset, labelled(group("Lot", copy.format("A")), "car"), copy.format("B")]
    ) == {
        "/Lot/A/Wheel": ("/Lot/A/Wheel", "class: car, wheel"),
        "/Lot/A/Body": ("/Lot", "class: car"),
        "/B/Wheel": ("/B/Wheel", "class: wheel"),
        "/B/Body": ("UNLABELLED", "UNLABELLED"),
    }


def instancer(name, prototypes, indices, *children):
    targets = ", ".join(f"<{path}>" for path in prototypes)
    positions = [(index, 0, 0) for index in range(len(indices))]
    body = "\n".join(child if isinstance(child, str) else child.usd() for child in children)
    return f"""def PointInstancer "{name}" {{
        rel prototypes = [{targets}]
        int[] protoIndices = {indices}
        point3f[] positions = {positions}
        {body}
    }}
    """


def test_each_copy_of_a_labelled_prototype_is_an_object(tmp_path):
    tree = labelled(
        group("Tree", Shape("Trunk"), labelled(Shape("Top"), "leaves"), Shape("Root")), "tree"
    )
    stones = labelled(group("Stones", Shape("Flint")), "stone")
    wood = instancer(
        "Wood", ["Tree", "Bush", "Stones/Flint"], [0, 0, 1, 2], tree, Shape("Bush"), stones
    )
    expected = {
        "/Wood[2]/Bush": ("/Wood", "place: wood"),
        "/Wood[3]/Flint": ("/Wood[3]/Flint", "class: stone; place: wood"),
    }
    for path in ("/Wood[0]/Tree", "/Wood[1]/Tree"):
        expected[f"{path}/Trunk"] = expected[f"{path}/Root"] = path, "class: tree; place: wood"
        expected[f"{path}/Top"] = f"{path}/Top", "class: leaves, tree; place: wood"
    assert meanings(tmp_path, [labelled(wood, "wood", taxonomy="place")]) == expected


def test_labels_pass_through_nested_instancers(tmp_path):
    inner = labelled(
        instancer("Bunch", ["Grape"], [0, 0], labelled(Shape("Grape"), "grape")), "bunch"
    )
    paths = [f"/Vine[{bunch}]/Bunch[{grape}]/Grape" for bunch in range(2) for grape in range(2)]
    found = meanings(tmp_path, [instancer("Vine", ["Bunch"], [0, 0], inner)])
    assert found == {path: (path, "class: bunch, grape") for path in paths}


@pytest.mark.parametrize(
    ("prim", "message"),
    [
        (
            Shape("Ball", extra='token[] semantics:labels:class = ["a"]'),
            "/Ball: .*SemanticsLabelsAPI:class",
        ),
        (
            labelled(Shape("Ball"), "a").replace(
                'token[] semantics:labels:class = ["a"]', "int semantics:labels:class = 1"
            ),
            "/Ball: .*token",
        ),
        (Shape("Ball", extra=f"int {GROUP} = 256"), "/Ball: .*0 to 255"),
        (Shape("Ball"), "/Product: no drawn prim has a semantic label"),
    ],
)
def test_labels_that_cannot_be_used_are_reported(tmp_path, prim, message):
    with pytest.raises(heddle.Error, match=message):
        open_scene(tmp_path, "cpu", [prim, View().usd("", [OBJECTS])])


def expected_selection(groups):
    samples = []
    for right, up in ((-1, 3), (3, 1), (-3, -1), (1, -3)):
        rays = View(offset=(right / 8 * 36 / 45, up / 8 * 27 / 34)).rays()
        t = np.array([solid.cast(*rays, 0.01)[0] for solid in solids()])
        selected = np.where(np.array(groups)[:, None] > 0, t, np.inf)
        state = np.array(groups)[selected.argmin(0)] + 256 * (selected.min(0) == t.min(0))
        samples.append(np.where(np.isfinite(selected.min(0)), state, 0))
    return np.stack(samples, -1)


def selection_scene(folder, device):
    ball, crate, pill, rock = solids()
    chosen = group("Chosen", f"uchar {GROUP} = 255", crate, replace(pill, extra=f"int {GROUP} = 0"))
    prims = [
        ball,
        chosen,
        replace(rock, extra=f"int {GROUP} = 2"),
        View().usd("", ["SelectionState"]),
    ]
    return open_scene(folder, device, prims, envs=2)


def test_selection_shows_hidden_surfaces_too(tmp_path, device):
    with selection_scene(tmp_path, device) as sim:
        sim.step()
        state = pixels(sim, "SelectionState", 1)
    assert set(state.ravel()) == {0, 2, 258, 255, 511}
    assert mismatches(state, expected_selection([0, 255, 0, 2]), 0) <= 3


def test_selection_can_differ_by_environment(tmp_path, device):
    with selection_scene(tmp_path, device) as sim:
        for path, groups in (("/Chosen", [0, 9]), ("/Ball", [4, 0])):
            bound = sim.bind(path, attribute=GROUP)
            bound.write(np.array(groups, bound.dtype).reshape(bound.shape))
        sim.step()
        for env, groups in enumerate(([4, 0, 0, 2], [0, 9, 0, 2])):
            assert (
                mismatches(pixels(sim, "SelectionState", env), expected_selection(groups), 0) <= 3
            )


def test_ids_do_not_depend_on_the_order_of_prims(tmp_path, device):
    prims = [labelled(Shape(name, pose((x, 0, 0))), name) for name, x in (("B", -1), ("A", 1))]
    sources = [CLASSES, "SemanticInstanceSegmentation", "StableIdSegmentation"]
    images = []
    for ordered in (prims, prims[::-1]):
        with open_scene(tmp_path, device, [*ordered, View().usd("", sources)]) as sim:
            sim.step()
            images.append(np.concatenate([read(sim, source) for source in sources], -1))
    assert set(images[0][..., 0].ravel()) == {0, 2, 3}
    np.testing.assert_array_equal(*images)
