"""Values that composition computes, against OpenUSD's: path expressions, and edits of fallbacks."""

import pytest
from stage_reference import Usd, compare

import heddle
from support.packages import write_files

EXPRESSIONS = [
    *["", "/", "//", "//Lamp", "Child", ".", ".//", "..//X*", "../D.size", "a*", "{model}"],
    *["/Lib/R/C//", "/Lib/R/X*/Y", "/Lib/R*", "/Lib//C", "/Lib/R.x*", "/Lib/R/[a-c]x", "/L*"],
    *["/Other /Lib/R", "/Lib/R - /Other", "~/Other", "/Lib/R/a+/Lib/R/b", "a/b{c}/d", "a.b:c"],
    *["(a  b) & ~c", "(a)", "a - (b - c)", "a & b c + d", "(a - b) c", "~(a b)", "// - a"],
    *["%_", "a %_", "%/Lib/R/C:name", "%:name", "%..:name", "//*{a(1) and not c}"],
]
STRONGER = [None, "x", "x %_", "%_ - x", "~%_", "%_ & %_"]


def attributes(texts):
    return "".join(
        f'pathExpression e{index} = "{text}"\n' for index, text in texts if text is not None
    )


@pytest.mark.parametrize("arc", ["references = @lib.usda@", "references = ", "inherits = "])
def test_path_expressions_follow_arcs(tmp_path, arc):
    values = attributes(enumerate(EXPRESSIONS)) + 'pathExpression[] many = ["a", "../b//"]\n'
    library = f'#usda 1.0\ndef "Lib" {{\ndef "R" {{\ndef "C" {{\n{values}}}\n}}\n}}\n'
    scene = library
    for number, stronger in enumerate(STRONGER):
        overs = attributes((index, stronger) for index in range(len(EXPRESSIONS)))
        scene += f'def "A{number}" ({arc}</Lib/R>) {{\nover "C" {{\n{overs}}}\n}}\n'
    for number in range(2):
        scene += f'def "I{number}" (instanceable = true; {arc}</Lib/R>) {{}}\n'
    path = write_files(tmp_path, {"scene.usda": scene, "lib.usda": library})
    ours, theirs = heddle.Stage(path), Usd.Stage.Open(str(path))
    names = [
        f"{prim}.e{index}"
        for prim in ours.prims()
        if prim.endswith("/C")
        for index in range(len(EXPRESSIONS))
    ]
    pairs = {
        name: (ours.get(name), theirs.GetAttributeAtPath(name).Get().GetText()) for name in names
    }
    assert {name: pair for name, pair in pairs.items() if pair[0] != pair[1]} == {}
    compare(ours, theirs, (None, 1))
    assert any("matches nothing" in line for line in ours.diagnostics()) == ("@" in arc)


@pytest.mark.parametrize(
    "written", [' = "a +"', ' = "(a"', f' = "{"(" * 99}a{")" * 99}"', '.timeSamples = {0: "a"}']
)
def test_a_path_expression_that_stays_as_written_gets_a_warning(written):
    stage = heddle.Stage(text=f'def "A" {{\npathExpression e{written}\n}}')
    assert f'"{stage.get("/A.e", 0)}"' in written
    assert "as written" in stage.diagnostics()[0]


def test_an_array_edit_changes_the_fallback(tmp_path):
    edit = "edit [append (5, 5, 5)]"
    scene = f"""#usda 1.0
def Cube "Default" {{\nfloat3[] extent = {edit}\n}}
def Cube "Sampled" {{\nfloat3[] extent.timeSamples = {{1: {edit}}}\n}}
def Cube "Blocked" (references = </Block>) {{\nfloat3[] extent = {edit}\n}}
def "Block" {{\nfloat3[] extent = None\n}}
"""
    path = write_files(tmp_path, {"scene.usda": scene})
    stage = heddle.Stage(path)
    assert stage.get("/Default.extent")[:, 0].tolist() == [-1, 1, 5]
    compare(stage, path, (None, 1))
