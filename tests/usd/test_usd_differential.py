"""Holds the reader to OpenUSD: each scene must compose to the same stage in both."""

from pathlib import Path

import pytest

pytest.importorskip("pxr")

from hypothesis import given, settings
from hypothesis import strategies as st
from pxr import Sdf, Tf
from usd_reference import compare_stage, dump

SCENES = Path(__file__).parent / "scenes"
HEADER = "#usda 1.0\n"
REPEATABLE = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def check(build_folder, tmp_path_factory):
    """Writes the layers to a fresh folder, and compares the stage of the first."""

    def check_layers(root, **others):
        folder = tmp_path_factory.mktemp("usd")
        for name, text in {"root": root, **others}.items():
            (folder / f"{name}.usda").write_text(HEADER + text, encoding="utf-8")
        (ours,) = dump(build_folder, folder / "root.usda")
        compare_stage(ours, folder / "root.usda")
        return ours

    return check_layers


@pytest.mark.parametrize("name", ["syntax", "composition"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_sample_scene(build_folder, tmp_path, name, line_end):
    for source in SCENES.rglob("*.usda"):
        copy = tmp_path / source.relative_to(SCENES)
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(source.read_bytes().replace(b"\n", line_end))
    path = tmp_path / f"{name}.usda"
    assert compare_stage(dump(build_folder, path)[0], path) > 5


def literal(type_name):
    default = type_name.defaultValue
    if isinstance(default, str):
        return '"text"'
    if isinstance(default, Sdf.AssetPath):
        return "@./folder/../file.png@"
    numbers = [f"{index + 1.1}" for index in range(16)]
    if str(type_name).startswith(("matrix", "frame")):
        size = len(default)
        rows = (", ".join(numbers[row * size :][:size]) for row in range(size))
        return "(" + ", ".join(f"({row})" for row in rows) + ")"
    size = 4 if "quat" in str(type_name) else getattr(default, "dimension", 0)
    return f"({', '.join(numbers[:size])})" if size else "7.3"


def test_every_value_type(check):
    lines = []
    for name in dir(Sdf.ValueTypeNames):
        type_name = getattr(Sdf.ValueTypeNames, name)
        valueless = name in ("Opaque", "Group", "PathExpression")
        if isinstance(type_name, Sdf.ValueTypeName) and type_name.isScalar and not valueless:
            value = literal(type_name)
            lines.append(f"{type_name} one{name} = {value}")
            lines.append(f"{type_name}[] two{name} = [{value}, {value}]")
    ours = check('def "A" {\n' + "\n".join(lines) + "\n}")
    assert len(ours["prims"][1]["properties"]) > 100


DECIMALS = st.from_regex(r"-?[0-9]{1,22}(\.[0-9]{0,22})?([eE][-+]?[0-9]{1,2})?", fullmatch=True)
HALVES = st.floats(-70000, 70000) | st.floats(-1e-4, 1e-4)


@REPEATABLE
@given(st.lists(DECIMALS | st.floats().map(repr) | HALVES.map(repr), min_size=8, max_size=24))
def test_numbers_round_alike(check, numbers):
    array = f"[{', '.join(numbers)}]"
    check(f'def "A" {{\n double[] d = {array}\n float[] f = {array}\n half[] h = {array}\n}}')


@pytest.mark.parametrize(
    "statement",
    [
        "int a = 3000000000",
        "uchar a = 256",
        "uint a = -1",
        "int a = true",
        'float a = "1"',
        "float a = +1",
        'bool a = "maybe"',
        "token a = word",
        "string a = 1",
        "string a = @file@",
        "float3 a = (1, 2)",
        "float3 a = (1, 2, 3, 4)",
        "float[] a = 1",
        "float a = [1]",
        "float3[] a = [1, 2, 3]",
        "matrix2d a = (1, 2, 3, 4)",
        "opaque a = 1",
        "float a = 1; double a = 2",
        "float a = 1 float b = 2",
        "rel a = [</A>, </A>]",
        "rel a = <../../B>",
        "rel a = </A{set=choice}B>",
        "rel a = </A/>",
        'def "1B" {}',
        'def "B" {}\n over "B" {}',
        'def "B" (references = </A.size>) {}',
    ],
)
def test_both_refuse(build_folder, tmp_path, statement):
    path = tmp_path / "bad.usda"
    path.write_text(f'{HEADER}def "A" {{ {statement}\n}}\n')
    with pytest.raises(Tf.ErrorException):
        Sdf.Layer.FindOrOpen(str(path))
    assert dump(build_folder, path)[0]["error"].startswith((f"{path}:2:", f"{path}:3:"))


# ---- Transform ops ----


def tuples(element, size):
    return st.tuples(*[element] * size)


AMOUNTS = st.floats(-400, 400)
FACTORS = st.floats(0.25, 4) | st.floats(-4, -0.25)
PARTS = st.floats(-1, 1).map(lambda part: round(part, 3))
MATRICES = tuples(PARTS, 16).map(  # a heavy diagonal keeps them invertible
    lambda parts: tuple(
        tuple(parts[4 * row + column] + 5 * (row == column) for column in range(4))
        for row in range(4)
    )
)
OPS = {
    "translate": ("{}3", tuples(AMOUNTS, 3)),
    "scale": ("{}3", tuples(FACTORS, 3)),
    "orient": ("quat{0[0]}", tuples(PARTS, 4)),
    "transform": ("matrix4d", MATRICES),
    **{f"translate{axis}": ("{}", AMOUNTS) for axis in "XYZ"},
    **{f"scale{axis}": ("{}", FACTORS) for axis in "XYZ"},
    **{f"rotate{axis}": ("{}", AMOUNTS) for axis in "XYZ"},
    **{
        f"rotate{order}": ("{}3", tuples(AMOUNTS, 3))
        for order in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
    },
}


@st.composite
def transform_ops(draw):
    lines, order = [], []
    for index, op in enumerate(draw(st.lists(st.sampled_from(sorted(OPS)), max_size=6))):
        pattern, values = OPS[op]
        type_name = pattern.format(draw(st.sampled_from(["double", "float", "half"])))
        name = f"xformOp:{op}:step{index}" if index else f"xformOp:{op}"
        lines.append(f"{type_name} {name} = {draw(values)}")
        uses = [[name], [f"!invert!{name}"], [name, f"!invert!{name}"]]
        # OpenUSD negates a single-axis scale instead of inverting it; test_transform.c covers it.
        order += draw(st.sampled_from(uses[:1] if op[:-1] == "scale" else uses))
    order += ["!resetXformStack!"] * draw(st.sampled_from([0, 0, 1]))
    return "\n".join([*lines, f"uniform token[] xformOpOrder = {draw(st.permutations(order))}"])


@REPEATABLE
@given(st.lists(transform_ops(), min_size=3, max_size=3))
def test_transform_ops(check, bodies):
    check("".join(f'def Xform "X{index}" {{\n{body}\n}}\n' for index, body in enumerate(bodies)))
