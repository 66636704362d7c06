"""Taking up kernels, scripts and assets that change on disk."""

import os

import numpy as np
import pytest

import heddle
from support.graphs import ENVS, MIX, address, aov, host_bytes, level, mix, out
from support.scenes import product, shader, variable, write_scene

SOURCE = """#include "bias.h"
extern "C" __global__ void fill(const float *table, float scale, float *out) {
    out[threadIdx.x] = table[0] * scale + BIAS;
}
"""
SCRIPT = """
function fill(inputs, outputs)
    outputs.Out = cuda.empty({32}, cuda.float)
    local table = cuda.array(inputs.table, cuda.float)
    return cuda.kernel({args = {table, cuda.float(1), cuda.array(outputs.Out)}, block = {32}})
end
"""


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reload")


@pytest.fixture
def folder(shared_folder):
    """The same path for every test, so that the cache knows the kernels."""
    for name, content in {
        "Fill.cu": SOURCE,
        "Fill.cu.lua": SCRIPT,
        "bias.h": "#define BIAS 10\n",
        "Mix.cu": MIX.read_text(),
        "Mix.cu.lua": MIX.with_suffix(".cu.lua").read_text(),
    }.items():
        (shared_folder / name).write_text(content)
    np.float32([2]).tofile(shared_folder / "table.bin")
    return shared_folder


@pytest.fixture
def sim(folder, device):
    """Filled is 12, and Sum is that plus 100 for each frame."""
    children = shader("Fill", {}, ["Out"], "Fill.cu", "fill", "asset inputs:table = @table.bin@")
    children += variable("Filled", out("Fill")) + variable("Sum", out("Add"))
    children += mix("Add", aov("Filled"), file="Mix.cu", step=100, most=32)
    scene = write_scene(folder, product("P", ["Filled", "Sum"], children))
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as runtime:
        assert stepped(runtime) == 112
        yield runtime


def stepped(sim):
    sim.step()
    return level(sim, "Sum")


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "filled"),
    [
        ("Fill.cu", "+ BIAS", "- BIAS", -8),
        ("bias.h", "10", "20", 22),
        ("Fill.cu.lua", "float(1)", "float(3)", 16),
    ],
)
def test_an_edit_takes_effect_and_other_nodes_keep_their_memory(
    sim, folder, name, old, new, filled
):
    before = address(sim, "Filled")
    replace(folder / name, old, new)
    assert stepped(sim) == 212
    assert sim.reload() is True
    assert level(sim, "Filled") == 12
    assert stepped(sim) == 300 + filled
    assert address(sim, "Filled") == before
    assert sim.reload() is False
    replace(folder / name, new, old)
    assert sim.reload()
    assert stepped(sim) == 412


def test_files_that_are_only_touched_change_nothing(sim, folder):
    for name in ("Mix.cu", "Mix.cu.lua", "table.bin"):
        os.utime(folder / name, (1, 1))
    assert not sim.reload()
    assert stepped(sim) == 212


def test_the_asset_that_an_input_now_names_is_reloaded(sim, folder):
    np.float32([3]).tofile(folder / "table.bin")
    assert sim.reload()
    assert stepped(sim) == 213
    np.float32([4]).tofile(folder / "other.bin")
    sim.set("/Render/P/Fill.inputs:table", str(folder / "other.bin"))
    assert stepped(sim) == 314
    np.float32([5]).tofile(folder / "other.bin")
    assert sim.reload()
    assert stepped(sim) == 415
    np.float32([6]).tofile(folder / "table.bin")
    assert not sim.reload()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("Fill.cu", "+ BIAS", "+ BIASS", r"Fill\.cu\D3"),
        ("Fill.cu.lua", "local table", "local = table", r"Fill\.cu\.lua:4"),
        ("Fill.cu.lua", "inputs.table", "inputs.none.x", r"Fill\.cu\.lua:4"),
        ("Fill.cu.lua", "cuda.float(1), ", "--[[]]", r"/Render/P/Fill: .*3"),
        ("Fill.cu.lua", "empty({32}", "empty({64}", "/Render/P/Add: .*A is too large"),
    ],
)
def test_a_bad_edit_is_reported_once_and_the_last_good_node_runs(
    sim, folder, name, old, new, message
):
    before = address(sim, "Filled"), sim.memory_bytes
    replace(folder / name, old, new)
    with pytest.raises(heddle.Error, match=message):
        sim.reload()
    assert not sim.reload()
    assert (address(sim, "Filled"), sim.memory_bytes) == before
    assert stepped(sim) == 212
    replace(folder / name, new, old)
    replace(folder / "bias.h", "10", "20")
    assert sim.reload()
    assert stepped(sim) == 322


@pytest.mark.parametrize("name", ["Fill.cu", "Fill.cu.lua", "bias.h", "table.bin"])
def test_a_file_may_go_and_come_back(sim, folder, name):
    (folder / name).rename(folder / "away")
    with pytest.raises(heddle.Error, match=name):
        sim.reload()
    assert not sim.reload()
    assert stepped(sim) == 212
    (folder / "away").rename(folder / name)
    assert sim.reload()
    assert stepped(sim) == 312


def test_a_bad_edit_does_not_hold_back_a_good_one(sim, folder):
    replace(folder / "Fill.cu.lua", "local table", "local = table")
    replace(folder / "Mix.cu.lua", "inputs.offset, 0", "inputs.offset, 1000")
    with pytest.raises(heddle.Error, match=r"Fill\.cu\.lua:4"):
        sim.reload()
    assert stepped(sim) == 1112
    replace(folder / "Mix.cu.lua", "1000", "2000")
    assert sim.reload()
    assert stepped(sim) == 2112


def test_an_edit_that_its_reader_refused_comes_in_with_the_readers(sim, folder):
    replace(folder / "Fill.cu.lua", "32", "64")
    with pytest.raises(heddle.Error, match="A is too large"):
        sim.reload()
    replace(folder / "Mix.cu.lua", "inputs.most,", "nil,")
    generation = sim.tensor("Sum").generation
    assert sim.reload()
    assert stepped(sim) == 112
    assert sim.tensor("Sum").shape == (ENVS, 64)
    assert sim.tensor("Sum").generation > generation


def test_memory_stays_flat_over_many_reloads(sim, folder):
    def reload(times):
        for scale in range(times):
            (folder / "Fill.cu.lua").write_text(SCRIPT + "mistake")
            with pytest.raises(heddle.Error):
                sim.reload()
            (folder / "Fill.cu.lua").write_text(SCRIPT.replace("float(1)", f"float({scale})"))
            assert sim.reload()
            sim.step()
            assert level(sim, "Filled") == 2 * scale + 10
        return sim.memory_bytes, host_bytes()

    device_before, host_before = reload(5)
    device_after, host_after = reload(100)
    assert device_after == device_before
    if sim.device == "cpu":  # the driver keeps memory of its own
        assert host_after - host_before < 100 * 10_000
