"""Binary layers that are damaged, or that would expand without end."""

import resource
import subprocess
from struct import pack

import crate_builder as kinds
import pytest
from crate_builder import Crate, inlined, vector

SCENE, UNSUPPORTED = 4, 11
CASES = {}


def refused(message, status=SCENE):
    return lambda build: CASES.setdefault(build.__name__, (build, status, message))


def read(build_folder, tmp_path, contents):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    path = tmp_path / "layer.usdc"
    path.write_bytes(contents)
    command = [build_folder / "tests" / "usd_layer", path]
    child = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_memory)
    return child.returncode, child.stdout


@refused("a dictionary contains itself")
def dictionary_cycle(crate):
    crate.prim(customData=crate.dictionary(inner=crate.next_handle(kinds.DICTIONARY)))


@refused("a value contains itself")
def wrapper_cycle(crate):
    itself = crate.next_handle(kinds.WRAPPED)
    crate.attribute("int", default=crate.value(kinds.WRAPPED, pack("<QQ", 8, itself)))


@refused("runs past its end")
def backward_jump(crate):
    crate.prim(customData=crate.value(kinds.DICTIONARY, vector([pack("<IqQ", 0, -4, 0)])))


def nested_dictionaries(crate, levels, keys):
    handle = inlined(kinds.INT, 1)
    for _ in range(levels):
        handle = crate.dictionary(**dict.fromkeys(keys, handle))
    return handle


@refused("dictionaries are nested beyond the limit of 256")
def deep_dictionary(crate):
    crate.prim(customData=nested_dictionaries(crate, 257, "a"))


@refused("dictionaries are nested beyond the limit of 256")
def deep_dictionary_from_shallow_ones(crate):
    inner = nested_dictionaries(crate, 256, "a")
    crate.prim(assetInfo=inner, customData=crate.dictionary(a=inner))


@refused("expands beyond the limit", UNSUPPORTED)
def doubling_dictionary(crate):
    crate.prim(customData=nested_dictionaries(crate, 60, "ab"))


def many_prims(crate, **fields):
    names = [f"P{index}" for index in range(2000)]
    crate.spec((), kinds.PSEUDO_ROOT, primChildren=crate.names(*names))
    shared = crate.field_set(**fields)
    for name in names:
        crate.spec((name,), kinds.PRIM, shared)


@refused("expands beyond the limit", UNSUPPORTED)
def large_dictionary_on_every_prim(crate):
    many_prims(crate, customData=nested_dictionaries(crate, 20, "ab"))


@refused("expands beyond the limit", UNSUPPORTED)
def many_assets_in_every_sample(crate):
    assets = crate.array(kinds.ASSET, "I", [crate.token("a.png")] * 30000)
    times = crate.array(kinds.DOUBLE, "d", range(30000))
    samples = pack("<QQQ", 8, times, 8) + vector([pack("<Q", assets)] * 30000)
    crate.attribute("asset[]", timeSamples=crate.value(kinds.SAMPLES, samples))


@refused("expands beyond the limit", UNSUPPORTED)
def long_name_many_times(crate):
    name = pack("<I", crate.token("x" * 1_000_000))
    crate.prim(apiSchemas=crate.value(kinds.TOKEN_EDIT, b"\3" + vector([name] * 100_000)))


def nested_prims(crate, levels):
    crate.spec((), kinds.PSEUDO_ROOT, primChildren=crate.names("A"))
    for level in range(1, levels):
        crate.spec(("A",) * level, kinds.PRIM, primChildren=crate.names("A"))
    crate.spec(("A",) * levels, kinds.PRIM)


@refused("limit of 256 levels")
def deep_prims(crate):
    nested_prims(crate, 257)


@refused("runs past its end")
def count_beyond_the_file(crate):
    array = crate.value(kinds.FLOAT, pack("<II", 1, 2**32 - 1), kinds.ARRAY)
    crate.attribute("float[]", default=array)


@refused("a count is too large for its data")
def count_beyond_any_compression(crate):
    array = crate.value(kinds.INT, pack("<IIQ", 1, 2**32 - 1, 4), kinds.ARRAY | kinds.COMPRESSED)
    crate.attribute("int[]", default=array)


@refused("compressed data does not expand")
def false_compression(crate):
    data = pack("<IIQ", 1, 20, 4) + b"\0\xff\xff\xff"
    crate.attribute("int[]", default=crate.value(kinds.INT, data, kinds.ARRAY | kinds.COMPRESSED))


@refused("a name's number is out of range")
def missing_token(crate):
    crate.attribute("token", default=inlined(kinds.TOKEN, 1000))


@refused("a field's number is out of range")
def missing_field_set(crate):
    crate.spec((), kinds.PSEUDO_ROOT, 1000)


@refused("it has no root")
def no_root(crate):
    crate.spec(("A",), kinds.PRIM)


@refused("that it does not hold")
def missing_child(crate):
    crate.prim(primChildren=crate.names("B"))


@refused("paths do not form a tree")
def path_twice(crate):
    crate.prim()
    crate.paths[("A", "B")] = crate.path("A")


@refused('"B/C" in /A is not a valid name')
def slash_in_prim(crate):
    crate.prim(primChildren=crate.names("B/C"))
    crate.spec(("A", "B/C"), kinds.PRIM)


@refused('"{a=b}" in / is not a valid name')
def prim_named_as_variant(crate):
    crate.prim("{a=b}")


@refused('"a.b" in /A is not a valid name')
def dot_in_property(crate):
    crate.attribute("int", "a.b")


@refused('"b}C" in /A is not a valid name')
def brace_in_variant(crate):
    crate.prim(variantSetChildren=crate.names("a"))
    crate.spec(("A", "{a=}"), kinds.VARIANT_SET, variantChildren=crate.names("b}C"))
    crate.spec(("A", "{a=b}C}"), kinds.VARIANT)


@refused("</B/..> is not a valid path")
def malformed_path(crate):
    crate.prim(inheritPaths=crate.path_list("B/.."))


@refused("'inherits' names </B.c>")
def inherits_a_property(crate):
    crate.prim(inheritPaths=crate.path_list("B", ".c"))


@refused("'references' holds a value of the wrong type")
def references_that_are_paths(crate):
    crate.prim(references=crate.path_list("B"))


@refused("'active' holds a value of the wrong type")
def active_that_is_text(crate):
    crate.prim(active=crate.word("no"))


@refused("/A.a is declared float3, but holds int[]")
def value_of_another_shape(crate):
    crate.attribute("float3", default=crate.array(kinds.INT, "i", [1, 2, 3]))


@refused("/A.a is declared int, but holds double")
def value_that_would_change(crate):
    crate.attribute("int", default=crate.value(kinds.DOUBLE, pack("<d", 1.5)))


@refused("/A.a is declared float, but holds something else")
def value_of_an_unknown_type(crate):
    crate.attribute("float", default=inlined(200, 0))


@pytest.mark.parametrize("name", CASES)
def test_refusal(build_folder, tmp_path, name):
    build, status, message = CASES[name]
    crate = Crate()
    build(crate)
    got, output = read(build_folder, tmp_path, crate.finish())
    assert output.startswith(f"{tmp_path}/layer.usdc: ") and message in output
    assert got == status


def test_the_limits_themselves_are_read(build_folder, tmp_path):
    deep, nested = Crate(), Crate()
    nested_prims(deep, 256)
    nested.prim(customData=nested_dictionaries(nested, 256, "a"))
    assert f'path "{"/A" * 256}"' in read(build_folder, tmp_path, deep.finish())[1]
    assert '"a" ' * 256 + '"int"' in read(build_folder, tmp_path, nested.finish())[1]


def test_a_value_takes_its_declared_type(build_folder, tmp_path):
    crate = Crate()
    crate.attribute("float[]", default=crate.array(kinds.DOUBLE, "d", [0.1, 2]))
    assert "= 0.10000000149011612 2\n" in read(build_folder, tmp_path, crate.finish())[1]


def test_text_that_the_writer_did_not_know_is_parsed(build_folder, tmp_path):
    def kept(text):
        handle = inlined(kinds.STRING, crate.token(text))
        return crate.value(kinds.UNREGISTERED, pack("<QQ", 8, handle))

    crate = Crate()
    crate.attribute("duration[]", default=kept("[1, 2.5]"), elementSize=kept("7"))
    output = read(build_folder, tmp_path, crate.finish())[1]
    assert "= 1 2.5\n" in output and "= 7\n" in output


def test_a_block_may_come_in_chunks(build_folder, tmp_path):
    """OpenUSD writes these beyond 2 GB. Here they hold 16 integers that each rise by 3."""
    chunks = [b"\x40" + pack("<i", 3), b"\x40" + bytes(4)]
    block = b"\2" + b"".join(pack("<I", len(chunk)) + chunk for chunk in chunks)
    data = pack("<IIQ", 1, 16, len(block)) + block
    crate = Crate()
    crate.attribute("int[]", default=crate.value(kinds.INT, data, kinds.ARRAY | kinds.COMPRESSED))
    expected = " ".join(str(number) for number in range(3, 51, 3))
    assert f"= {expected}\n" in read(build_folder, tmp_path, crate.finish())[1]


def test_only_listed_children_count_and_only_once(build_folder, tmp_path):
    crate = Crate()
    crate.spec((), kinds.PSEUDO_ROOT, primChildren=crate.names("C", "A", "C"))
    for name in "ABC":
        crate.spec((name,), kinds.PRIM, unheardOf=inlined(200, 0))
    lines = read(build_folder, tmp_path, crate.finish())[1].splitlines()
    assert [line.split()[0] for line in lines if " number " in line] == ["/", "//C", "//A"]
