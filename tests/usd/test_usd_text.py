"""Reads layers and writes them as text, and has OpenUSD compare the two."""

import math
import random
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("pxr")

from pxr import Sdf, Tf

SCENES = Path(__file__).parent / "scenes"
CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
MUTATIONS = 1000
TOKEN = re.compile(r'"[^"\n]*"|@[^@\n]*@|<[^>\n]*>|[\w.-]+|\s+|.')
# What OpenUSD accepts and Heddle refuses, as docs/usd.md lists.
REFUSED = ("a path needs '.connect'", "relocated to two places", "give it one type")
# The binary reader passes over unregistered metadata, of which the corpus has this.
UNREGISTERED = re.compile(r" \(\n *avar = true\n *\)")


def rewrite(build_folder, paths, folder="-"):
    output = subprocess.check_output([build_folder / "tests" / "usd_rewrite", folder, *paths])
    return output.decode(errors="replace").split("\0")[:-1]


def read_text(source):
    layer = Sdf.Layer.CreateAnonymous(".usda")
    assert layer.ImportFromString(source)
    return layer


def meaning(layer):
    """OpenUSD's own text for the layer, and the orders and the fields which that leaves out."""
    details = {}

    def visit(path):
        spec = layer.GetObjectAtPath(path)
        if isinstance(spec, Sdf.PrimSpec):
            orders = spec.properties.keys(), spec.nameChildrenOrder, spec.propertyOrder
            details[path] = [list(dict.fromkeys(order)) for order in orders]
        elif isinstance(spec, Sdf.AttributeSpec) and spec.HasInfo("spline"):
            knots = spec.GetInfo("spline").GetKnots().values()
            details[path] = [(knot.GetPreTanSlope(), knot.GetPostTanWidth()) for knot in knots]

    layer.Traverse("/", visit)
    return layer.ExportToString().splitlines(), details


def assert_survives(build_folder, path):
    (written,) = rewrite(build_folder, [path])
    assert written.startswith("#usda"), written
    ours, theirs = meaning(read_text(written)), meaning(Sdf.Layer.OpenAsAnonymous(str(path)))
    if path.read_bytes().startswith(b"PXR-USDC"):
        for lines, _ in (ours, theirs):
            lines[:] = UNREGISTERED.sub("", "\n".join(lines)).splitlines()
    assert ours == theirs, path


@pytest.mark.parametrize("name", ["grammar.usda", "syntax.usda", "composition.usda"])
def test_samples_survive(build_folder, name):
    assert_survives(build_folder, SCENES / name)


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus beside the repository")
def test_every_layer_of_the_corpus_survives(build_folder):
    paths = [path for path in CORPUS.rglob("*.usd*") if path.suffix in (".usd", ".usda", ".usdc")]
    for path in sorted(paths):
        assert_survives(build_folder, path)
    assert len(paths) > 300


def mutate(generator, tokens):
    tokens = list(tokens)
    for _ in range(generator.choice([1, 1, 2])):
        at = generator.randrange(1, len(tokens))
        alike = [token for token in tokens if token[:1].isalpha() == tokens[at][:1].isalpha()]
        other = generator.choice(alike)
        cut = generator.randrange(len(tokens[at]) + 1)
        tokens[at] = generator.choice(
            [
                "",
                other,
                other,
                other + " " + tokens[at],
                tokens[at] + generator.choice([" ", "\n", "\r\n", "\t", "/* */", "#\n", ";", ","]),
                tokens[at][:cut] + generator.choice("\\@:._-/0eé{}[]") + tokens[at][cut:],
            ]
        )
    return "".join(tokens)


def test_what_openusd_accepts_means_the_same(build_folder, tmp_path):
    generator = random.Random(0)
    header, body = (SCENES / "grammar.usda").read_text().split("\n", 1)
    tokens = [header + "\n", *TOKEN.findall(body)]
    accepted = {}
    for index in range(MUTATIONS):
        source = mutate(generator, tokens)
        try:
            accepted[tmp_path / f"{index}.usda"] = source, meaning(read_text(source))
        except (Tf.ErrorException, AssertionError):
            continue
        (tmp_path / f"{index}.usda").write_text(source, newline="")
    assert len(accepted) > MUTATIONS / 5
    for path, written in zip(accepted, rewrite(build_folder, accepted), strict=True):
        if not any(reason in written for reason in REFUSED):
            assert written.startswith("#usda"), written
            assert meaning(read_text(written)) == accepted[path][1], path


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_text_as_editors_save_it(build_folder, tmp_path, line_end):
    source = (SCENES / "grammar.usda").read_text().replace(",\non two", ", on two")
    (tmp_path / "plain.usda").write_text(source)
    saved = "\ufeff" + source.strip().replace("    ", "\t").replace("\n", line_end)
    (tmp_path / "saved.usda").write_text(saved, newline="")
    plain, other = rewrite(build_folder, [tmp_path / "plain.usda", tmp_path / "saved.usda"])
    assert plain.startswith("#usda 1.3") and plain == other


@pytest.mark.parametrize(
    ("type_name", "dtype"), [("half", np.float16), ("float", np.float32), ("double", np.float64)]
)
def test_numbers_round_correctly_and_are_written_short(build_folder, tmp_path, type_name, dtype):
    generator = random.Random(1)
    texts = [repr(struct.unpack("d", generator.randbytes(8))[0]) for _ in range(2000)]
    texts += [
        f"{generator.uniform(-1, 1) * 10 ** generator.randint(-12, 12):.{1 + index % 21}g}"
        for index in range(20000)
    ]
    texts += [f"{generator.randrange(2**52, 2**53)}.5" for _ in range(500)]  # ties
    texts = [text for text in texts if math.isfinite(float(text))]
    path = tmp_path / "a.usda"
    path.write_text(f'#usda 1.0\ndef "A" {{ {type_name}[] a = [{", ".join(texts)}] }}')
    written = re.search(r"= \[(.*)\]", rewrite(build_folder, [path])[0])[1].split(", ")
    with np.errstate(over="ignore"):
        expected = np.array(list(map(float, texts)))
        expected = expected if dtype is np.float64 else expected.astype(np.float32).astype(dtype)
    assert np.array_equal(np.array(list(map(float, written))).astype(dtype), expected)

    def digits(text):
        return len(re.sub(r"e.*|\D", "", text).strip("0"))

    longer = [
        text
        for text, number in zip(written, expected, strict=True)
        if digits(text) > digits(str(number))
    ]
    # At a power of two, the shortest text need not be the nearest of its length.
    assert all(math.frexp(abs(dtype(text)))[0] == 0.5 for text in longer)


def test_asset_paths_follow_the_folder(build_folder, tmp_path):
    (tmp_path / "from").mkdir()
    (tmp_path / "from" / "found.png").touch()
    cases = {
        "./part.usda": "../from/part.usda",
        "../from there/a.usdz[b/c.png]": "../from there/a.usdz[b/c.png]",
        "../to/near.png": "../to/near.png",
        "./../to/deep/../a.png": "./../to/deep/../a.png",
        "found.png": "../from/found.png",
        "skin.<UDIM>.png": "../from/skin.<UDIM>.png",
        "OmniPBR.mdl": "OmniPBR.mdl",
        "/opt/a.png": "/opt/a.png",
        "file:///opt/a.png": "file:///opt/a.png",
        '`"./${A}"`': '`"./${A}"`',
        "": "",
    }
    path = tmp_path / "from" / "a.usda"
    listed = ", ".join(f"@{asset}@" for asset in cases)
    path.write_text(f'#usda 1.0\ndef "A" (references = @./b.usda@) {{ asset[] a = [{listed}] }}')
    moved = read_text(rewrite(build_folder, [path], tmp_path / "to")[0])
    assert [asset.path for asset in moved.GetAttributeAtPath("/A.a").default] == [*cases.values()]
    assert "references = @./from/b.usda@" in rewrite(build_folder, [path], tmp_path)[0]
