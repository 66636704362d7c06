"""Which nodes are fused, that they keep their meaning, and what memory their intermediates take."""

import numpy as np
import pytest

import heddle
from support.random_graphs import Node, compute_graph, write_graph
from support.scenes import COLOR, product, random_colors, shader, variable, write_scene

SIZE = (40, 24)
ENVS = 5


def chain(*reads, **last):
    """Nodes A, B, ..., each of which reads the one before at these coordinates."""
    names = "ABCDEF"[: len(reads)]
    sources = [COLOR, *names]
    nodes = [Node(name, [(sources[index], reads[index])]) for index, name in enumerate(names)]
    vars(nodes[-1]).update(is_published=True, **last)
    return nodes


def notes(path, device):
    passes = heddle.inspect(path, ENVS, device=device).passes
    return {each.name[-1]: each.note.replace("/Render/Test/", "") for each in passes if each.note}


def check_values(sim, nodes, seed=0):
    colors = random_colors(sim.envs, SIZE[1], SIZE[0], seed)
    sim.feed(COLOR, colors)
    sim.step()
    for name, expected in compute_graph(nodes, colors).items():
        np.testing.assert_array_equal(sim.tensor(name).numpy(), expected, name)


def launches(sim):
    return [
        each.name.replace("/Render/Test/", "") for each in sim.profile() if "Test/" in each.name
    ]


def test_a_chain_is_one_launch_up_to_a_node_that_reads_its_neighbours(device, tmp_path):
    nodes = chain("x + 1, y", "x + 0.5f, y + 0.5f", "x, y", "x, y - 1", "x, y", block=(7, 3))
    nodes[1].is_published = True
    path = write_graph(tmp_path, nodes, SIZE)
    found = notes(path, device)
    assert found["A"] == found["B"] == found["C"] == "fused: A + B + C"
    assert found["D"].startswith("fused: D + E; not fused with the nodes that it reads, because a")
    with heddle.Runtime(path, ENVS, device=device, strict=True) as sim:
        check_values(sim, nodes)
        assert launches(sim) == ["A + B + C", "D + E"]
        for gain in (0.5, 40, 24):
            nodes[2].gain = gain
            sim.set("/Render/Test/C.inputs:gain", gain)
            check_values(sim, nodes, 1)


def test_branches_that_meet_again_are_fused(device, tmp_path):
    nodes = [
        Node("A", [(COLOR, "x, y")], "float4"),
        Node("B", [("A", "x, y")], "half4", block=(32, 8)),
        Node("C", [(COLOR, "y, x")], "float"),
        Node("D", [("B", "x, y"), ("C", "x, y"), ("A", "x, y")], is_published=True),
    ]
    with heddle.Runtime(
        write_graph(tmp_path, nodes, SIZE), ENVS, device=device, strict=True
    ) as sim:
        check_values(sim, nodes)
        assert launches(sim) == ["A + B + C + D"]


@pytest.mark.parametrize(
    ("body", "reason"), [("shares", "cooperate|__shared__"), ("strides", "sizes of the images")]
)
def test_inspect_says_why_a_node_is_not_fused(device, tmp_path, body, reason):
    note = notes(write_graph(tmp_path, chain("x, y", "x, y", body=body), SIZE), device)["B"]
    assert any(words in note.partition("not fused")[2] for words in reason.split("|"))


def test_inspect_names_the_earlier_node_that_cannot_fuse(device, tmp_path):
    nodes = [chain("x, y", body="shares")[0], chain("x, y", "x, y")[1]]
    note = notes(write_graph(tmp_path, nodes, SIZE), device)["B"]
    assert "because A runs just before it, and cannot fuse (it" in note


def test_intermediates_take_turns_in_memory_or_need_none(device, tmp_path):
    envs = 512
    image = envs * SIZE[0] * SIZE[1] * 4

    def count_images(nodes):
        path = write_graph(tmp_path, nodes, SIZE)
        with heddle.Runtime(path, envs, device=device, strict=True) as sim:
            for seed in range(3):
                check_values(sim, nodes, seed)
            held = sim.memory_bytes // image
        assert heddle.inspect(path, envs, device=device).memory_bytes // image == held
        return held

    assert count_images(chain(*["x, y"] * 5)) == 2
    assert count_images(chain(*["x + 1, y"] * 5)) == 4
    nodes = chain(*["x + 1, y"] * 5)
    nodes[-1].reads.append(("A", "x, y - 1"))
    assert count_images(nodes) == 5


KERNEL = """%s
extern "C" __global__ void kernel(int width, int height, cudaTextureObject_t in,
                                  cudaSurfaceObject_t out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float v = tex2D<float>(in, x, y);
    surf2Dwrite((float)(%s), out, x * 4, y);
}
"""
SCRIPT = """function kernel(inputs, outputs)
    local height, width = table.unpack(inputs.In.shape)
    outputs.Out = cuda.image(width, height, cuda.float)
    local args = {cuda.int(%s), cuda.int(height), inputs.In, outputs.Out}
    return cuda.kernel{block = {8, 4}, args = args}
end
"""


def write_pair(folder, first, second, last_width="width"):
    """Each node is (the text before its kernel, an expression of v), in a folder of its own."""
    children = variable(COLOR) + variable("Out", "B.outputs:Out")
    for name, parts, source in (
        ("A", first, f"{COLOR}.omni:rtx:aov"),
        ("B", second, "A.outputs:Out"),
    ):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "k.cu").write_text(KERNEL % parts)
        (folder / name / "k.cu.lua").write_text(SCRIPT % (last_width if name == "B" else "width"))
        children += shader(name, {"In": source}, ["Out"], f"{name}/k.cu")
    return write_scene(folder, product("Test", [COLOR, "Out"], children, SIZE))


def run_pair(path, device):
    with heddle.Runtime(path, ENVS, device=device, strict=True) as sim:
        sim.feed(COLOR, np.full((ENVS, SIZE[1], SIZE[0], 4), 255, np.uint8))
        assert launches(sim) == ["A + B"]
        return sim.tensor("Out").numpy()[..., 0]


def test_a_helper_still_overloads_the_built_in_of_its_name_and_only_its_own(device, tmp_path):
    first = ("__device__ float fmaxf(float a, int) { return 100; }", "fmaxf(v, 2.5f) + fmaxf(v, 2)")
    assert (run_pair(write_pair(tmp_path, first, ("", "v + fmaxf(v, 2)")), device) == 205).all()


def test_macros_and_included_files_stay_with_their_node(device, tmp_path):
    (tmp_path / "both.cuh").write_text("#pragma once\n#define SHARED 1000\n")
    for name, number in (("A", 10), ("B", 100)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "own.cuh").write_text(f"__device__ float own() {{ return {number}; }}\n")
    includes = '#include "own.cuh"\n#include "../both.cuh"\n'
    first = (includes + "#define EXTRA 3", "v + own() + EXTRA")
    second = (
        includes
        + "#ifndef EXTRA\n#define EXTRA 0\n#endif\n#ifndef SHARED\n#define SHARED 0\n#endif",
        "v + own() + EXTRA + SHARED",
    )
    assert (run_pair(write_pair(tmp_path, first, second), device) == 1114).all()


def test_each_node_sees_its_own_block_and_grid(device, tmp_path):
    first = ("", "threadIdx.x + 10 * blockIdx.y + 100 * blockDim.y")
    second = ("", "v + 1000 * threadIdx.y + 10000 * blockIdx.x + 100000 * gridDim.x")
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    expected = x % 8 + 10 * (y // 4) + 400 + 1000 * (y % 4) + 10000 * (x // 8) + 500000
    assert (run_pair(write_pair(tmp_path, first, second), device) == expected).all()


def test_a_fused_node_that_leaves_pixels_unwritten_is_still_found(device, tmp_path):
    path = write_pair(tmp_path, ("", "v"), ("", "v"), last_width="height")
    with heddle.Runtime(path, ENVS, device=device) as sim:
        assert launches(sim) == ["A + B"]
        sim.step()
        sim.sync()
        (warning,) = sim.diagnostics()
    assert "/Render/Test/B" in warning and "Out" in warning


def test_a_reload_compiles_no_new_fusion(device, tmp_path):
    nodes = chain("x, y", "x, y", "x + 1, y", "x, y")
    path = write_graph(tmp_path, nodes, SIZE)
    with heddle.Runtime(path, ENVS, device=device, strict=True) as sim:
        assert launches(sim) == ["A + B", "C + D"]
        nodes[3].reads = [("C", "(float)x, (float)y")]
        (tmp_path / "D.cu").write_text(nodes[3].source())
        assert sim.reload()
        check_values(sim, nodes)
        assert launches(sim) == ["A + B", "C", "D"]


def test_an_unknown_tier_is_refused(device, tmp_path, monkeypatch):
    monkeypatch.setenv("HEDDLE_NODE_TIER", "fast")
    with pytest.raises(heddle.Error, match="HEDDLE_NODE_TIER is 'fast'; use serial, batched"):
        heddle.Runtime(write_graph(tmp_path, chain("x, y"), SIZE), device=device)
