"""Value-inputs: their types, connections and assets, and setting them between steps."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import heddle
from support.probe import NODE, open_probe, probe_scene, showing, step
from support.scenes import WORLD

X = f"{NODE}.inputs:x"
VALUE = "inputs.x.value"


def text(string):
    return list(string.encode())


@pytest.mark.parametrize(
    ("declaration", "authored", "given", "seen"),
    [
        ("bool inputs:x = false", [0], True, [1]),
        ("uchar inputs:x = 3", [3], np.uint8(255), [255]),
        ("int inputs:x = -3", [-3], 4.0, [4]),
        ("uint inputs:x = 3", [3], 2**32 - 1, [2**32 - 1]),
        ("int64 inputs:x = 3", [3], -(2**52), [-(2**52)]),
        ("uint64 inputs:x = 3", [3], 2**64 - 2, [-2]),
        ("half inputs:x = 0.5", [0.5], 0.1, [float(np.float16(0.1))]),
        ("float inputs:x = 0.5", [0.5], 0.1, [float(np.float32(0.1))]),
        ("double inputs:x = 0.5", [0.5], np.array(0.1), [0.1]),
        ("int2 inputs:x = (1, 2)", [1, 2], (3, 4), [3, 4]),
        ("color3f inputs:x = (1, 2, 3)", [1, 2, 3], [4, 5, 6], [4, 5, 6]),
        ("half4 inputs:x = (1, 2, 3, 4)", [1, 2, 3, 4], np.arange(4), [0, 1, 2, 3]),
        ("matrix2d inputs:x = ((1, 2), (3, 4))", [1, 2, 3, 4], [[5, 6], [7, 8]], [5, 6, 7, 8]),
        ("quatf inputs:x = (4, 1, 2, 3)", [1, 2, 3, 4], (5, 6, 7, 8), [5, 6, 7, 8]),
        ("quatd[] inputs:x = []", [], np.arange(8).reshape(2, 4), list(range(8))),
        ('token inputs:x = "ab"', text("ab"), "xyz", text("xyz")),
        ("float[] inputs:x = [1]", [1], [1, 2, 3, 4], [1, 2, 3, 4]),
        ("int[] inputs:x = [1, 2]", [1, 2], [], []),
        ("float2[] inputs:x = [(1, 2)]", [1, 2], np.ones((2, 2))[::-1], [1, 1, 1, 1]),
        ("float params:x = 1", [1], 2, [2]),
    ],
)
def test_each_type_is_set(device, tmp_path, declaration, authored, given, seen):
    with open_probe(tmp_path, device, VALUE, declaration, envs=5) as sim:
        assert step(sim) == authored
        sim.set(X, given)
        assert step(sim) == seen
        assert step(sim) == seen


def test_a_value_set_before_the_first_step_is_seen_by_either_spelling(device, tmp_path):
    inputs = "int inputs:x = 1\nint params:x = 2"
    with open_probe(tmp_path, device, f"{VALUE}, calls", inputs) as sim:
        sim.set(X, 3)
        assert step(sim) == [3, 1]
        sim.set(f"{NODE}.params:x", 4)
        assert step(sim) == [4, 2]


@pytest.mark.parametrize(
    ("path", "given", "message"),
    [
        (f"{NODE}.inputs:raduis", 1, "no such value-input; the nearest are: inputs:radius"),
        (f"{NODE}.inputs:radius", 1.5, "1.5 does not fit the type int"),
        (f"{NODE}.inputs:radius", 2**31, "does not fit the type int"),
        (f"{NODE}.inputs:radius", "3", "the type int takes 1 number"),
        (f"{NODE}.inputs:radius", [1, 2], "the type int takes 1 number"),
        (f"{NODE}.inputs:tint", (1, 2), "the type color3f takes 3 number"),
        (f"{NODE}.outputs:Out", 1, "it is a port"),
        ("/Render/Test/Nod.inputs:radius", 1, "/Render/Test/Node"),
        (NODE, 1, "not the path of an attribute"),
        ("/World/Ball.radius", 2, "does not follow this attribute.*Stage"),
        ("/World/Ball.radiu", 2, "no such attribute; the nearest are: radius"),
    ],
)
def test_a_bad_write_is_refused_and_changes_nothing(device, tmp_path, path, given, message):
    inputs = "int inputs:radius = 2\ncolor3f inputs:tint = (3, 4, 5)"
    with open_probe(tmp_path, device, "inputs.radius.value, inputs.tint.value", inputs) as sim:
        with pytest.raises(heddle.Error, match=message):
            sim.set(path, given)
        assert step(sim) == [2, 3, 4, 5]


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def test_setting_takes_no_more_memory_as_it_goes_on(device, tmp_path):
    with open_probe(tmp_path, device, "inputs.x.sourceShape", "float[] inputs:x = []") as sim:
        table = np.zeros(4096, np.float32)
        before = resident_bytes()
        for _ in range(5000):
            sim.set(X, table)
        assert step(sim) == [4096]
        assert resident_bytes() - before < 5000 * table.nbytes / 10


SOURCES = """
def Scope "Knobs" {
    double gain = 5
    double middle = 7
    double middle.connect = </Knobs.gain>
    double empty
    float3 triple = (1, 2, 3)
    double loop = 1
    double loop.connect = </Render/Test/Node.inputs:x>
}
"""


def connected(target, own="= 1", kind="int"):
    return f"{kind} inputs:x {own}\n{kind} inputs:x.connect = {target}"


@pytest.mark.parametrize("own", ["= 1", ""])
def test_a_connection_overrides_the_value_and_follows_its_source(device, tmp_path, own):
    inputs = connected("</Knobs.middle>", own)
    shows = f"{VALUE}, math.type({VALUE}) == 'integer'"
    with open_probe(tmp_path, device, shows, inputs, world=WORLD + SOURCES) as sim:
        assert step(sim) == [5, 1]
        sim.set("/Knobs.gain", 6)
        assert step(sim) == [6, 1]
        for path in (X, "/Knobs.middle"):
            with pytest.raises(heddle.Error, match=r"is connected.*set /Knobs\.gain instead"):
                sim.set(path, 9)
        with pytest.raises(heddle.Error, match=r"inputs:x cannot take the double.*6\.5"):
            sim.set("/Knobs.gain", 6.5)
        assert step(sim) == [6, 1]


def test_a_source_counts_once_it_has_a_value(device, tmp_path):
    inputs = connected("</Knobs.empty>")
    with open_probe(tmp_path, device, VALUE, inputs, world=WORLD + SOURCES) as sim:
        sim.set(X, 2)
        assert step(sim) == [2]
        sim.set("/Knobs.empty", 3)
        assert step(sim) == [3]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("</Knobs.loop>", "loop closes a loop of connections"),
        ("[</Knobs.gain>, </Knobs.empty>]", "inputs:x has 2 connections"),
        ("</Knobs.triple>", r"inputs:x cannot take the float3 of </Knobs\.triple>"),
        ("</Knobs.gian>", r"</Knobs\.gian> is none, so its connection is ignored"),
    ],
)
def test_a_bad_connection_is_reported(device, tmp_path, target, message):
    with pytest.raises(heddle.Error, match=r"scene\.usda:\d+: .*" + message):
        open_probe(tmp_path, device, VALUE, connected(target), world=WORLD + SOURCES)


ASSET = """
function kernel(inputs, outputs)
    outputs.Out = cuda.empty({64}, cuda.double)
    return cuda.kernel{
        args = {cuda.array(inputs.x, cuda.double), cuda.array(outputs.Out)}, block = {1}, grid = {1}
    }
end
"""


def table(*numbers):
    return np.array([len(numbers), *numbers, *[0] * (63 - len(numbers))], np.float64).tobytes()


def test_assets_come_from_files_packages_and_the_resolver(device, tmp_path):
    (tmp_path / "first.bin").write_bytes(table(1, 0, 2))
    with zipfile.ZipFile(tmp_path / "tables.usdz", "w") as package:
        package.writestr("inner.bin", table(3))
    scene = probe_scene(tmp_path, ASSET, "asset inputs:x = @first.bin@")
    with heddle.Runtime(scene, 2, device=device, strict=True, resolver=lambda _: table(4)) as sim:
        assert step(sim) == [1, 0, 2]
        sim.set(X, f"{tmp_path}/tables.usdz[inner.bin]")
        assert step(sim) == [3]
        sim.set(X, "store://tables/remote.bin")
        assert step(sim) == [4]
        for number in (5, 6):
            (tmp_path / "first.bin").write_bytes(table(number))
            sim.set(X, tmp_path / "first.bin" if number == 5 else "first.bin")
            assert step(sim) == [number]
        with pytest.raises(heddle.Error, match=r"inputs:x: .*absent\.bin"):
            sim.set(X, tmp_path / "absent.bin")
        assert step(sim) == [6]


def test_an_asset_is_raw_bytes_of_any_size(device, tmp_path):
    shows = "#cuda.array(inputs.x, cuda.uint)"
    (tmp_path / "bytes.bin").write_bytes(bytes(8))
    with open_probe(tmp_path, device, shows, "asset inputs:x = @bytes.bin@") as sim:
        assert step(sim) == [2]
        (tmp_path / "bytes.bin").write_bytes(b"\xef\xbb\xbf\0" * 5)  # a byte-order mark
        sim.set(X, "bytes.bin")
        assert step(sim) == [5]


def test_an_unloadable_asset_is_an_error_with_its_place(device, tmp_path):
    scene = probe_scene(tmp_path, showing(""), "asset inputs:x = @absent.bin@")
    message = rf"scene\.usda:\d+: {NODE}: cannot load the asset of inputs:x: .*absent\.bin"
    with pytest.raises(heddle.Error, match=message):
        heddle.Runtime(scene, device=device)
