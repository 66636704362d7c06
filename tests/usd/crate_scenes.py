"""Text layers with all that each version of the crate format holds, and their binary twins."""

import os
import subprocess
import sys
from pathlib import Path

INTEGERS = {
    "uchar": (0, 255),
    "int": (-(2**31), 2**31 - 1),
    "uint": (0, 2**32 - 1),
    "int64": (-(2**63), 2**63 - 1),
    "uint64": (0, 2**64 - 1),
}


def array(items):
    return f"[{', '.join(map(str, items))}]"


def integer_values(lowest, highest):
    """Inlined and not, and with differences of every width."""
    steps = [sign * 7**power for power in range(23) for sign in (1, -1)]
    mixed = [min(max(step, lowest), highest) for step in steps] + [lowest, highest, 0, 1, 2, 3]
    singles = [0, 5, lowest, highest, max(lowest, -3), min(highest, 2**31 + 1)]
    return singles, [[lowest, highest], mixed, range(100)]


def real_values():
    """Long arrays are stored as integers, through a table, or plainly."""
    singles = [0, 1.5, 0.1, -3, 6e-8, "inf", "-inf", "nan"]
    whole, few = range(-9, 11), [0.1, -2.5, 0.1, 1e-5] * 5
    return singles, [singles, whole, few, [index / 7 for index in range(20)]]


def tuple_values(size, is_real):
    """Small whole numbers are inlined."""
    singles = [tuple(range(-1, size - 1)), (-128, 127, 0, 1)[:size], (128, 2, -300, 4)[:size]]
    singles += [(0.1, -2.5, 3, 4)[:size]] * is_real
    return singles, [singles, singles * 6]


def matrix_values(size):
    """So is a diagonal of them."""
    indices = range(size)
    diagonal = tuple(tuple((row - 2) * (row == column) for column in indices) for row in indices)
    full = tuple(tuple(row * 0.3 + column for column in indices) for row in indices)
    return [diagonal, full], [[diagonal, full]]


def typed_values():
    """For each type: single values, and arrays."""
    values = {name: integer_values(*limits) for name, limits in INTEGERS.items()}
    values["bool"] = ([0, 1], [[1, 0, 0] * 6])
    for name in ("half", "float", "double"):
        values[name] = real_values()
        values[f"quat{name[0]}"] = tuple_values(4, True)
    for size in (2, 3, 4):
        for name in ("half", "float", "double", "int"):
            values[f"{name}{size}"] = tuple_values(size, name != "int")
        values[f"matrix{size}d"] = matrix_values(size)
    values["color3f"] = values["Vec3f"] = values["float3"]
    texts = ['""', '"word"', '"größe \\"x\\"\\n"']
    values["string"] = values["token"] = (texts, [texts * 6])
    assets = ["@@", "@./a.png@", "@../b/c.png@", "@/d.png@"]
    values["asset"] = (assets, [assets])
    return values


def typed_prim(name, singles, arrays):
    lines = [f"{name} single{index} = {value}" for index, value in enumerate(singles)]
    lines += [f"{name}[] array{index} = {array(items)}" for index, items in enumerate(arrays)]
    lines += [f"{name}[] empty = []", f"{name} blocked = None", f"custom uniform {name} bare"]
    lines += [f"{name} sampled.timeSamples = {{ 1: {singles[0]}, 2: {singles[1]}, 4: None }}"]
    lines += [f"{name}[] arrays.timeSamples = {{ -1.5: [], 3: {array(arrays[0])} }}"]
    return f'def "Type_{name}" {{\n' + "\n".join(lines) + "\n}\n"


HEADER = """(
    "A comment"
    customLayerData = {
        dictionary none = {}
        dictionary outer = { dictionary "in ner" = { asset file = @x.png@; int[] list = [1] } }
    }
    defaultPrim = "Lists"
    doc = "About"
    metersPerUnit = 0.5
    startTimeCode = 1
    subLayers = [@part.usda@ (offset = 3; scale = 2), @./other.usda@]
    upAxis = "Z"
%s)
"""

LISTS = """
def Xform "Lists" (
    active = true
    apiSchemas = ["PhysicsMassAPI", "CollectionAPI:all"]
    clips = { dictionary unused = { double2[] times = [(0, 1)]; string primPath = "/Part" } }
    inherits = <../Class>
    kind = "group"
    payload = @part.usda@</Part>
    permission = private
    references = [@part.usda@ (offset = 1; scale = 0.5), </Class> (customData = { int a = 1 })]
    specializes = [</Class>]
) {
    reorder nameChildren = ["Z", "A"]
    reorder properties = ["bare", "none"]
    rel none = None
    custom rel bare
    varying rel several = [<A>, <.none>, </Class>]
    add rel edited = <A>
    delete rel edited = <Z>
    reorder rel edited = [<Z>, <A>]
    float inputs:a = 1 (interpolation = "vertex"; elementSize = 2; doc = "About")
    float inputs:a.connect = <A.outputs:port>
    def "Größe" (payload = None; instanceable = false) {}
    def "A" {
        opaque outputs:port
    }
    over "Z" (delete references = @other.usda@</Part>; add inherits = </Class>) {}
    def PointInstancer "Off" (active = false; inactiveIds = [3, -1]) {}
}
class "Class" {}
"""

VARIANTS = """
def "Variants" (variantSets = "look"; variants = { string look = "red-1" }) {
    variantSet "look" = {
        "red-1" (kind = "group"; variantSets = "inner"; variants = { string inner = "2" }) {
            rel down = <Inside>
            def Cube "Inside" (variantSets = "look") {
                variantSet "look" = { ".a|b" {} }
            }
            variantSet "inner" = {
                "2" {
                    int two = 2
                }
            }
        }
        "blue" {}
    }
}
"""

PREPENDED = """
def "Prepended" (prepend apiSchemas = ["PhysicsMassAPI"]; append references = @part.usda@) {
    prepend rel both = </A>
    append rel both = </B>
    add rel both = </C>
    delete rel both = </D>
}
"""

PAYLOADS = """
def "Payloads" (prepend payload = [@part.usda@ (offset = 2), @part.usda@</Part>]) {}
"""

SPLINES = """
def "Splines" {
    double empty.spline = {}
    double ends.spline = { pre: sloped(2), post: sloped(-1), 1: 2; post linear, 3: 4 & 5, }
    float curve.spline = {
        pre: none, post: loop oscillate,
        1: 2; pre (0.5, 4); post curve (1, 0.1); { string note = "first" },
        4: 3; pre (1.5, -1); post none,
    }
    half smooth.spline = { hermite, pre: linear, 1: 0.1; post curve (3), 5: 2; pre (-1), }
    double looped.spline = { loop: (1, 3, 1, 2, 0.5), 1: 0; post linear, 2: 1; post held, }
    float still = AnimationBlock
}
"""

TANGENTS = """
def "Tangents" {
    float eased.spline = { 1: 2; pre (1, 4, custom); post curve (1, 0, autoEase), 4: 3, }
}
"""

EDITS = """
def "Edits" (references = @part.usda@) {
    int[] list = edit [
        write 7 to [0]; write [0] to [-1]; insert 8 at [1]; insert [2] at [0]; erase [1]
        prepend 4; append 5; append 6; append [0]
        minsize 9; minsize 11 fill 3; resize 12; resize 14 fill 2; maxsize 13
    ]
    token[] same = edit []
    def "Off" (active = false) {
        float3[] points.timeSamples = { 1: edit [append (1, 2, 3)], 2: [(0, 0, 1)] }
        asset[] files = edit [append @x.png@]
    }
}
"""

BOUNDARIES = """
def "Boundaries" {
    half both.spline = { pre: loop reset(2), post: loop repeat(3), 1: 1, 2: 4, 3: 2, 4: 0, }
    float one.spline = { pre: sloped(2), post: loop oscillate(1), 1: 1; post linear, 2: 4, }
    timecode code.spline = { 1: 2; post linear, 3: 8, }
}
"""

DURATIONS = 'def "Spans" {\n duration span.spline = { 1: 2; post linear, 3: 8, }\n}\n'
EXPRESSIONS = ['"/A //B"', '"/A/* - /A/B"', '""']

# By the minor version that first holds them. Relocates, in 11, are part of the header.
CONSTRUCTS = {
    0: [LISTS, VARIANTS, *(typed_prim(name, *values) for name, values in typed_values().items())],
    2: [PREPENDED],
    8: [PAYLOADS],
    9: [typed_prim("timecode", *real_values())],
    10: [typed_prim("pathExpression", EXPRESSIONS, [EXPRESSIONS])],
    12: [SPLINES],
    13: [TANGENTS],
    14: [EDITS],
    15: [BOUNDARIES],
    16: [DURATIONS, typed_prim("duration", *real_values())],
}

PART = """#usda 1.0
(defaultPrim = "Part")
def "Part" {
    int[] list = [1, 2, 3]
    token[] same = ["a"]
    double size.timeSamples = { 0: 1, 8: 5 }
    def "Old" {}
    def "Gone" {}
}
"""


def header(minor):
    relocates = "relocates = { </Lists/Old>: </Lists/New>, </Lists/Gone>: <> }\n"
    return "#usda 1.0\n" + HEADER % (relocates if minor >= 11 else "")


def constructs(minor):
    return [text for since, texts in CONSTRUCTS.items() if since <= minor for text in texts]


def whole_scene(minor):
    """It needs part.usda and other.usda beside it."""
    return header(minor) + 'reorder rootPrims = ["Variants"]\n' + "".join(constructs(minor))


def small_scenes(minor):
    return [header(minor), *("#usda 1.0\n" + text for text in constructs(minor))]


def write_crates(folder, version, texts):
    """Each text as a .usda and a .usdc file. A process writes just one version."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{version}-{index}.usdc" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.with_suffix(".usda").write_text(text, encoding="utf-8")
    environment = os.environ | {"USD_WRITE_NEW_USDC_FILES_AS_VERSION": version}
    command = [sys.executable, __file__, *paths]
    child = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    return paths


def export(path):
    from pxr import Sdf, Tf

    try:
        Sdf.Layer.FindOrOpen(str(path.with_suffix(".usda"))).Export(str(path))
    except Tf.ErrorException as error:
        # OpenUSD writes the versions before 0.4, and then refuses to read them back.
        if "obsolete version" not in str(error):
            raise


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        export(Path(argument))
