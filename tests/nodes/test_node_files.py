"""A node's kernel, script and includes: in packages, behind a resolver, and as people save them."""

import os
import zipfile

import numpy as np
import pytest

import heddle
from support.packages import LFS_POINTER, write_files, zipped
from support.scenes import DISTANCE, WORLD, array_script, product, shader, variable

KERNEL = """#include <cuda_fp16.h>
#include "shared/gain.cuh"
  # include <offset.cuh>
#if __has_include("offset.cuh") && !__has_include("absent.cuh")
#define SCALED(x) \\
\t((x) * GAIN + offset())
#endif
__global__ void kernel(const float *in, float *out) { out[0] = SCALED(in[0]); }"""


def node_files(**changes):
    children = variable(DISTANCE) + variable("Out", "Node.outputs:Out")
    children += shader("Node", {DISTANCE: f"{DISTANCE}.omni:rtx:aov"}, ["Out"], "node/kernel.cu")
    render = product("Test", [DISTANCE, "Out"], children, (1, 1))
    files = {
        "scene.usda": f'#usda 1.0\n{WORLD}def Scope "Render" {{\n{render}}}',
        "node/kernel.cu": KERNEL,
        "node/kernel.cu.lua": array_script().strip(),
        "node/shared/gain.cuh": '#include "../offset.cuh"\n#define GAIN 2.5f',
        "node/offset.cuh": "#pragma once\n__device__ float offset() { return 1; }",
    }
    for name, contents in changes.items():
        files[next(path for path in files if os.path.basename(path) == name)] = contents
    return files


def on_disk(folder, files):
    return write_files(folder / "mes scènes", files), None


def in_package(folder, files):
    inner = zipped(files, zipfile.ZIP_DEFLATED)
    return write_files(folder, {"scene.usdz": zipped({"inner.usdz": inner})}), None


def behind_resolver(folder, files):
    return "store://host/scene.usda", lambda uri: files[uri.removeprefix("store://host/")].encode()


@pytest.fixture(params=[on_disk, in_package, behind_resolver])
def run(request, device, tmp_path):
    def run_on_two(files):
        scene, resolver = request.param(tmp_path, files)
        with heddle.Runtime(scene, device=device, resolver=resolver) as sim:
            sim.feed(DISTANCE, np.full((1, 1, 1, 1), 2, np.float32))
            sim.step()
            return sim.tensor("Out").numpy().item()

    return run_on_two


def test_files_as_windows_saves_them_give_the_same_result(run):
    files = {
        name: "\ufeff"
        + text.replace("\n", "\r\n").replace("shared/", "shared\\").replace("@node/", "@node\\")
        for name, text in node_files().items()
    }
    assert run(files) == 2 * 2.5 + 1


@pytest.mark.parametrize("run", [in_package], indirect=True)
def test_the_cache_follows_the_includes_in_a_package(run):
    kernel = {"kernel.cu": KERNEL.replace("#if __has", "#if 1 //").replace("_include(", "(")}
    assert run(node_files(**kernel)) == 6
    gain = '#include "../offset.cuh"\n#define GAIN 3.5f'
    assert run(node_files(**kernel, **{"gain.cuh": gain})) == 8


def test_errors_name_the_included_file_and_its_line(run):
    with pytest.raises(heddle.Error, match=r"node/shared/gain\.cuh\]*:2:.*error"):
        run(node_files(**{"gain.cuh": "\nnonsense here;"}))


@pytest.mark.parametrize("name", ["kernel.cu", "kernel.cu.lua", "gain.cuh"])
def test_a_git_lfs_pointer_is_named(run, name):
    with pytest.raises(heddle.Error, match=rf"{name}\]* is a Git LFS pointer.*`git lfs pull`"):
        run(node_files(**{name: LFS_POINTER}))


@pytest.mark.parametrize("run", [on_disk, in_package], indirect=True)
@pytest.mark.parametrize("right", ["node/Kernel.cu", "node/kernel.cu.LUA", "node/Shared/gain.cuh"])
def test_the_wrong_letter_case_gets_the_right_spelling(run, right):
    files = {right if name == right.lower() else name: text for name, text in node_files().items()}
    with pytest.raises(heddle.Error, match=rf"{right.lower()}\]* does not exist, but .*{right}"):
        run(files)


def test_the_resolver_is_asked_once_for_each_file_and_never_by_a_step(device):
    _, serve = behind_resolver(None, node_files())
    asked = []
    resolver = lambda uri: asked.append(uri) or serve(uri)  # noqa: E731
    with heddle.Runtime("store://host/scene.usda", device=device, resolver=resolver) as sim:
        loaded = list(asked)
        sim.step()
    assert asked == loaded and len(set(asked)) == len(asked)


def test_the_file_of_a_pass_is_read_like_a_nodes(device, tmp_path):
    source = "\ufeff__global__ void fill(float *out) {\r\n\tout[0] = 1.5f;\r\n}"
    files = {"scene.usda": "#usda 1.0", "Fill.cu": source, "pointer.cu": LFS_POINTER}
    with heddle.Runtime(write_files(tmp_path, files), device=device) as sim:
        out = sim.buffer("out", shape=(1,), dtype="float32")
        options = {"bindings": {"out": "out"}, "groups": (1, 1, 1)}
        sim.add_pass(path=tmp_path / "Fill.cu", **options).run()
        assert out.numpy() == 1.5
        with pytest.raises(heddle.Error, match=r"but .*Fill\.cu does"):
            sim.add_pass(path=tmp_path / "fill.cu", **options)
        with pytest.raises(heddle.Error, match="git lfs pull"):
            sim.add_pass(path=tmp_path / "pointer.cu", **options)


def test_includes_without_end_are_refused():
    files = node_files(**{"kernel.cu": '#include "0.cuh"\n' + KERNEL})
    files.update({f"node/{number}.cuh": f'#include "{number + 1}.cuh"' for number in range(5000)})
    path, resolver = behind_resolver(None, files)
    with pytest.raises(heddle.Error, match="more than the limit of 4096 files"):
        heddle.Runtime(path, device="cpu", resolver=resolver)
