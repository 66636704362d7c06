"""Seeded random animation, which must have the same values as in OpenUSD.

HEDDLE_TIME_SEEDS=1000 tries that many scenes. A few in a thousand then differ in the last bit, at
times within rounding of a sample.
"""

import os
from random import Random
from zipfile import ZipFile

import pytest

pytest.importorskip("pxr")

from pxr import Sdf
from random_values import TYPES, edit, opinions, samples, spline, stack, value
from usd_reference import compare_stage, dump

SEEDS = int(os.environ.get("HEDDLE_TIME_SEEDS", "40"))


def write_layer(path, text, as_crate):
    if as_crate:
        layer = Sdf.Layer.CreateAnonymous(".usda")
        layer.ImportFromString(text)
        layer.Export(str(path), args={"format": "usdc"})
    else:
        path.write_text(text)


@pytest.fixture
def check(build_folder, tmp_path):
    """Compares the stage of the layer named "root", for each seed. Odd seeds are binary."""

    def check_seeds(make_layers, count=SEEDS):
        roots = []
        for seed in range(count):
            folder = tmp_path / str(seed)
            folder.mkdir()
            for name, text in make_layers(Random(seed)).items():
                write_layer(folder / f"{name}.usd", f"#usda 1.0\n{text}\n", seed % 2)
            roots.append(folder / "root.usd")
        times = ",".join(str(step * 1.75) for step in range(-9, 22))
        for ours, root in zip(dump(build_folder, "--times", times, *roots), roots, strict=True):
            try:
                compare_stage(ours, root)
            except AssertionError as error:
                raise AssertionError(f"{root}: {error}") from error

    return check_seeds


def sampled_layers(random):
    attributes = {f"one_{name}": name for name in TYPES}
    attributes |= {f"many_{name}": f"{name}[]" for name in TYPES}
    return stack(random, lambda: opinions(random, attributes))


def test_samples(check):
    check(sampled_layers, SEEDS // 4)


def moving_layers(random):
    ops = {"xformOp:translate": "double3", "xformOp:orient": "quatf", "xformOp:rotateX": "float"}

    def prim(depth):
        order = random.sample([*ops, "!resetXformStack!"], random.randint(0, 3))
        declared = "\n".join(f"{type_name} {name}" for name, type_name in ops.items())
        head = random.choice(["Xform", "Xform", "Cube", "Camera", "Scope", "", "Unknown"])
        body = [declared, opinions(random, ops), f"uniform token[] xformOpOrder = {order}"]
        return "\n".join([f'def {head} "B" {{', *body, prim(depth - 1) if depth else "", "}"])

    return stack(random, lambda: prim(3))


def test_world_transforms(check):
    check(moving_layers, SEEDS // 4)


# ---- Splines ----


def curved_layers(random):
    types = ["double"] * 8 + ["float", "half", "timecode", "duration"]
    attributes = {f"a{index}": name for index, name in enumerate(types)}

    def body():
        curved = random.sample(sorted(attributes.items()), 6)
        lines = [f"{type_name} {name}.spline = {spline(random)}" for name, type_name in curved]
        return "\n".join([*lines, opinions(random, dict(curved[:1]))])

    return stack(random, body)


def test_splines(check):
    check(curved_layers)


# ---- Array edits ----


def edited_layers(random):
    """OpenUSD looks through blocked samples, and interpolates wrongly where edited samples meet a
    default or lie three deep. So the scenes have none of those."""
    doubles = iter([["double"], [], ["double"], []])

    def opinion(name):
        def either(block):
            plain = value(random, f"{name}[]").replace("None", block)
            return edit(random, name) if random.random() < 0.6 else plain

        if name in ("float3", "timecode") or (name != "double" and random.random() < 0.5):
            return f"{name}[] a_{name} = {either('None')}"
        times = random.sample(range(-4, 20), random.randint(1, 3))
        listed = ", ".join(f"{time}: {either('[]')}" for time in times)
        return f"{name}[] a_{name}.timeSamples = {{{listed}}}"

    names = ["int", "float3", "token", "timecode", "bool"]
    return stack(
        random, lambda: "\n".join(opinion(name) for name in names + next(doubles)), is_exact=True
    )


def test_array_edits(check):
    check(edited_layers)


# ---- Value clips ----

CLIPPED = {
    "a": "double",
    "b": "float3",
    "c": "int",
    "d": "quatf",
    "e": "double[]",
    "f": "asset",
    "g": "timecode",
}


def clip_layer(random, is_manifest=False):
    def body():
        lines = []
        for name, type_name in random.sample(sorted(CLIPPED.items()), 5):
            uniform = "uniform " * (is_manifest and random.random() < 0.1)
            default = f" = {value(random, type_name)}" * (random.random() < 0.3)
            lines.append(f"{uniform}{type_name} {name}{default}")
            if not is_manifest:
                lines.append(f"{type_name} {name}.timeSamples = {samples(random, type_name)}")
            elif not uniform and random.random() < 0.3:
                lines.append(f"{type_name} {name}.timeSamples = {{0: None, 4: None}}")
        if random.random() < 0.7:
            lines.append(f"double curve.spline = {'{}' if is_manifest else spline(random, False)}")
        return "\n".join(lines)

    return f'def "Model" {{\n{body()}\ndef "B" {{\n{body()}\n}}\n}}'


def clip_set(random, is_template):
    keys = {"string primPath": random.choice(['"/Model"'] * 5 + ['"/Model/B"'])}
    if is_template:
        stride = random.choice([1, 2, 1.5])
        keys["string templateAssetPath"] = '"./clip.##.#.usd"' if stride == 1.5 else '"clip.#.usd"'
        keys["double templateStartTime"] = random.choice([0, 3])
        keys["double templateEndTime"] = random.randint(3, 12)
        keys["double templateStride"] = stride
        if random.random() < 0.4:
            keys["double templateActiveOffset"] = random.choice([-0.5, 0.25])
    else:
        keys["asset[] assetPaths"] = "[@./clip.0.usd@, @clip.3.usd@, @./clip.7.usd@]"
        starts = random.sample(range(-4, 20, 2), random.randint(1, 4))
        keys["double2[] active"] = [(start, random.randrange(3)) for start in starts]
        if random.random() < 0.7:
            times = random.sample([*range(-4, 24, 4)] * 2, random.randint(1, 6))
            keys["double2[] times"] = [(time, random.randint(-2, 10) * 2) for time in times]
    if random.random() < 0.5:
        keys["asset manifestAssetPath"] = "@./manifest.usd@"
    share = random.choice([1, 1, 1, 0.5])  # the rest may come from weaker opinions
    return "\n".join(f"{key} = {text}" for key, text in keys.items() if random.random() < share)


def clipped_layers(random):
    def metadata():
        names = random.sample(["first", "second", "third"], random.choice([0, 0, 1, 1, 2]))
        sets = "\n".join(
            f"dictionary {name} = {{\n{clip_set(random, name == 'third')}\n}}" for name in names
        )
        order = random.choice(["", "prepend ", "append ", "delete "])
        listed = random.sample(["first", "second", "third"], 2)
        lines = [f"clips = {{\n{sets}\n}}"] * bool(names)
        return "\n".join(lines + [f"{order}clipSets = {listed}"] * (random.random() < 0.2))

    def attributes():
        declared = [f"{type_name} {name}" for name, type_name in CLIPPED.items()]
        authored = dict(random.sample(sorted(CLIPPED.items()), 1))
        return "\n".join([*declared, "double curve", opinions(random, authored)])

    def body():
        own = metadata() if random.random() < 0.3 else ""
        child = f'def "B" (\n{own}\n) {{\n{attributes()}\n}}'
        return f"{attributes()}\n{child * (random.random() < 0.7)}"

    frames = ["0", "3", "4", "7", "00.0", "03.0", "04.5", "07.5"]
    layers = {f"clip.{frame}": clip_layer(random) for frame in frames}
    return layers | {"manifest": clip_layer(random, True)} | stack(random, body, metadata, True)


def test_clips(check):
    check(clipped_layers)


def gapped_layers(random):
    """Each clip has samples only while it is active: OpenUSD loses sight of the last of those if
    later ones follow."""
    layers = {}
    for start in range(0, 20, 4):
        lines = []
        for name, type_name in random.sample(sorted(CLIPPED.items()), 3):
            times = random.sample(range(start, start + 4), random.randint(1, 2))
            listed = ", ".join(f"{time}: {value(random, type_name)}" for time in times)
            lines.append(f"{type_name} {name}.timeSamples = {{{listed}}}")
        if random.random() < 0.5:
            lines.append(f"double curve.spline = {spline(random, False)}")
        layers[f"clip.{start}"] = "\n".join(['def "Model" {', *lines, "}"])
    listed = [
        f"asset[] assetPaths = [{', '.join(f'@{name}.usd@' for name in layers)}]",
        f"double2[] active = {[(4 * index, index) for index in range(5)]}",
    ]
    template = ['string templateAssetPath = "clip.#.usd"', "double templateStride = 2"]
    template += ["double templateStartTime = 0", "double templateEndTime = 18"]
    keys = ['string primPath = "/Model"', "bool interpolateMissingClipValues = true"]
    keys += random.choice([listed, template])
    keys += ["asset manifestAssetPath = @manifest.usd@"] * random.randint(0, 1)
    clips = "\n".join(["clips = { dictionary default = {", *keys, "}}"])
    declared = "\n".join(f"{type_name} {name}" for name, type_name in CLIPPED.items())
    heading = '(expressionVariables = { string NAME = "name" })'
    root = f'{heading}\ndef "A" (\n{clips}\n) {{\n{declared}\ndouble curve\n}}'
    return layers | {"manifest": clip_layer(random, True), "root": root}


def test_clips_with_missing_values(check):
    check(gapped_layers)


def test_clips_in_other_folders_and_in_a_package(build_folder, tmp_path):
    """The manifest is named by a layer in one folder, and the clips by a layer in another."""
    clip = 'def "M" {{ asset a.timeSamples = {{ {0}: @./picture.png@ }}\n}}'
    template = 'string templateAssetPath = "../cache/clip.##.usda"; string primPath = "/M"'
    frames = "double templateStartTime = 1; double templateEndTime = 3; double templateStride = 1"
    files = {
        "root.usda": "(subLayers = [@./shot/shot.usda@])\n"
        'over "A" (clips = { dictionary default = { asset manifestAssetPath = @./list.usda@ }}) {}',
        "shot/shot.usda": f'def "A" (clips = {{ dictionary default = {{ {template}; {frames} }}}})'
        " { asset a; int b\n}",
        "list.usda": 'def "M" { asset a; int b = 1\n}',
        "shot/list.usda": 'def "M" { asset a; int b = 2\n}',
        "cache/clip.01.usda": clip.format(1),
        "cache/clip.03.usda": clip.format(3),
        "cache/picture.png": "",
    }
    with ZipFile(tmp_path / "all.usdz", "w") as package:
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(f"#usda 1.0\n{text}\n")
            package.write(tmp_path / name, name)
    for root in (tmp_path / "root.usda", tmp_path / "all.usdz"):
        (ours,) = dump(build_folder, root)
        compare_stage(ours, root)
        assert ours["prims"][1]["properties"]["a"]["sample_times"] == [1, 3]
