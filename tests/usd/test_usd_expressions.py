"""Compares variable expressions with OpenUSD's, on generated ones."""

import random
import subprocess

import pytest

pytest.importorskip("pxr")

from pxr import Sdf, Tf

VARIABLES = r"""
    string S = "shot"
    string NESTED = '`"x${S}"`'
    string LOOP = "`${LOOP}`"
    string NOTHING = "`None`"
    string BROKEN = "`(`"
    token TOKEN = "t"
    double REAL = 1.5
    int I = 1
    int64 WIDE = -9223372036854775807
    bool B = true
    string[] SS = ["a", "`1`"]
    string[] EMPTY = []
    int[] II = [1, -2]
    bool[] BB = [true]
"""
# For each type: its atoms, and the calls that give it, with a letter for each argument's type.
COMPARISONS = [
    f"{name}:{kind * 2}" for name in ("eq", "neq", "lt", "leq", "gt", "geq") for kind in "sib"
]
GRAMMAR = {
    "s": (
        r"""
        "" "a" 'B' "a${S}b" "${NESTED}${NOTHING}" "${X}" "${I}" ${S} ${NESTED} "S" 'a"b' "a`b"
        "\${S}\\\`\x41\101\q" "\\${S}" "$S{" "^s.o" "[a-c]+|t$" "(" None none
        """,
        ["if:bs", "if:bss", "at:si", "at:li"],
    ),
    "i": ("0 1 -1 007 ${I} ${WIDE} -9223372036854775808", ["len:s", "len:l", "if:bii", "at:ni"]),
    "b": (
        "true false True False ${B}",
        [
            *COMPARISONS,
            *("and:bb", "or:bbb", "not:b", "defined:s", "defined:ss", "contains:ss"),
            *("contains:ls", "contains:ni", "matches_regex:ss", "matches_regex:ls"),
        ],
    ),
    "l": ("${SS} ${EMPTY} []", ["[:s", "[:sss", "if:bll"]),
    "n": ("${II} []", ["[:ii"]),
    "x": (
        '${X} ${LOOP} ${BROKEN} ${TOKEN} ${REAL} ${BB} ${1} "open 1.5 9223372036854775808 word',
        ["if:b", "not:", "other:s", "[:si", "len:ss"],
    ),
}


def generate(generator, kind, depth):
    atoms, calls = GRAMMAR[generator.choice("siblnx") if generator.random() < 0.04 else kind]
    if generator.random() >= depth / 3:
        return generator.choice(atoms.split())
    name, kinds = generator.choice(calls).split(":")
    arguments = generator.choice([",", ", "]).join(generate(generator, k, depth - 1) for k in kinds)
    return f"[{arguments}]" if name == "[" else f"{name}({arguments})"


def evaluate(build_folder, path, variables, expressions):
    path.write_text(f"#usda 1.0\n(expressionVariables = {{\n{variables}\n}})\n")
    command = [build_folder / "tests" / "usd_expression", path]
    return subprocess.check_output(command, input="\n".join(expressions), text=True).splitlines()


def test_generated_expressions_match(build_folder, tmp_path):
    generator = random.Random(0)
    expressions = [f"`{generate(generator, 's', 1 + index % 4)}`" for index in range(4000)]
    expressions += [f"`if({generate(generator, 'b', 3)}, 'y', 'n')`" for _ in range(4000)]
    results = evaluate(build_folder, tmp_path / "a.usda", VARIABLES, expressions)
    variables = Sdf.Layer.FindOrOpen(str(tmp_path / "a.usda")).expressionVariables
    for expression, ours in zip(expressions, results, strict=True):
        try:
            theirs = Sdf.VariableExpression(expression).Evaluate(variables)
        except Tf.ErrorException:  # it fails a check of its own when it compares two lists
            continue
        if theirs.errors or not isinstance(theirs.value, str | None):
            assert ours.startswith("!"), (expression, theirs.errors)
        else:
            assert ours == ("None" if theirs.value is None else "=" + theirs.value), expression
    assert sum(result[0] == "=" for result in results) > len(results) / 3


def test_limits_are_stated(build_folder, tmp_path):
    doubling = "".join(f"string V{n} = '`\"${{V{n + 1}}}${{V{n + 1}}}\"`'\n" for n in range(50))
    cases = {
        "`${V0}`": "limit of 4 MiB",
        "`${LOOP}`": "does a variable name itself",
        f"`{'not(' * 5000}`": "limit of 128 levels",
        "`matches_regex('a', '((a{99}){99}){99}')`": "few repeats",
        r"`matches_regex('a', '(a*)\\1')`": "no back-references",
    }
    results = evaluate(build_folder, tmp_path / "a.usda", VARIABLES + doubling, cases)
    for fragment, result in zip(cases.values(), results, strict=True):
        assert fragment in result
