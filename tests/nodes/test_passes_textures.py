"""A shader's textures: layers, formats, and images that change."""

import numpy as np
import pytest

import heddle
from heddle import PassBinding
from support.scenes import (
    COLOR,
    DISTANCE,
    IDS,
    node_scene,
    product,
    random_colors,
    variable,
    write_scene,
)

COPY = """
Texture2DArray<float4> g_In;
RWTexture2DArray<float4> g_Out;
RWStructuredBuffer<uint3> g_Size;
[numthreads(8, 4, 1)] void main(uint3 id : SV_DispatchThreadID) {
    uint3 size;
    g_In.GetDimensions(size.x, size.y, size.z);
    g_Size[0] = size;
    if (all(id < size)) g_Out[id] = g_In.Load(int4(id, 0));
}"""
MANY = """
Texture2D<float4> plain; Texture2DArray<float4> layered; Texture2DArray<uint> whole;
RWTexture2DArray<float4> written; Texture3D<float> volume;
RWStructuredBuffer<float> g_Out;
[numthreads(1, 1, 1)] void main() { g_Out[0] = 1; }
"""


def copy(sim, source, target):
    bindings = {"g_In": source, "g_Out": target, "g_Size": sim.buffer("size", 3, "uint32")}
    return sim.add_pass(
        COPY, language="hlsl", bindings=bindings, groups=(1, 1, 3), stage="after_sensors"
    )


@pytest.mark.parametrize(
    ("first", "count", "per_env"), [(0, None, True), (1, None, False), (1, 1, True)]
)
def test_each_environment_is_a_layer_of_the_range(sim, first, count, per_env):
    colors = random_colors(3, 4, 8)
    sim.feed(COLOR, colors)
    out = sim.buffer("out", (3, 4, 8, 4)[per_env:], per_env=per_env)
    copy(sim, PassBinding(COLOR, first_layer=first, layer_count=count), out)
    sim.step()
    layers = count or 3 - first
    assert sim.tensor("size").numpy().tolist() == [8, 4, layers]
    assert out.numpy()[:layers] == pytest.approx(colors[first : first + layers] / 255, abs=1e-6)
    assert not out.numpy()[layers:].any()


def test_floats_are_written_as_bytes_to_the_layers_given_under_check_bounds(camera_scene):
    with heddle.Runtime(camera_scene, 3, device="cpu", check_bounds=True, strict=True) as sim:
        colors = random_colors(2, 4, 8)
        sim.buffer("in", colors.shape, "float16").write((colors / 255).astype(np.float16))
        out = sim.buffer("out", (4, 8, 4), "uint8", per_env=True)
        copy(sim, "in", PassBinding(out, first_layer=1)).run()
        assert (out.numpy()[1:] == colors).all()
        assert not out.numpy()[0].any()


def test_textures_of_each_rank_and_kind_of_texel(tmp_path, device):
    source = """
    Texture2D<float> depth; Texture2DArray<uint> ids; Texture2D<int2> table;
    Texture1D<float> ramp; Texture1DArray<float> ramps; Texture3D<float> volume;
    RWTexture3D<float4> first; RWTexture2D<float2> second;
    [numthreads(8, 4, 3)] void main(int3 id : SV_DispatchThreadID) {
        first[id] = float4(ids[id], ramp[id.x], ramps[id.xz], volume[id]);
        if (id.z == 0) second[id.xy] = float2(depth[id.xy], table[id.xy].y);
    }"""
    listed = variable(DISTANCE) + variable(IDS)
    scene = write_scene(tmp_path, product("Test", [DISTANCE, IDS], listed))
    random = np.random.default_rng(0)
    given = {
        "table": random.integers(-99, 99, (4, 8, 2), np.int16),
        "ramp": random.random(8, np.float32),
        "ramps": random.random((3, 8), np.float32),
        "volume": random.random((4, 8, 3), np.float32),
        "first": np.zeros((4, 8, 3, 4), np.float32),
        "second": np.zeros((4, 8, 2), np.float32),
    }
    depths = random.random((3, 4, 8, 1), np.float32)
    with heddle.Runtime(scene, 3, device=device, strict=True) as sim:
        for name, values in given.items():
            sim.buffer(name, values.shape, values.dtype).write(values)
        sim.feed(DISTANCE, depths)
        bindings = {name: name for name in given}
        bindings.update(ids=IDS, depth=PassBinding(DISTANCE, first_layer=1, layer_count=1))
        sim.add_pass(source, language="hlsl", bindings=bindings, stage="after_sensors")
        sim.step()
        ids = sim.tensor(IDS).numpy()[..., 0].transpose(1, 2, 0)
        parts = np.broadcast_arrays(ids, given["ramp"][:, None], given["ramps"].T, given["volume"])
        assert ids.any()
        assert (sim.tensor("first").numpy() == np.stack(parts, -1)).all()
        assert (
            sim.tensor("second").numpy() == np.dstack([depths[1], given["table"][..., 1]])
        ).all()


@pytest.mark.parametrize(
    ("name", "bound", "message"),
    [
        ("written", COLOR, "LdrColor is read-only, but .* declare that without RW"),
        ("layered", PassBinding(COLOR, access="read_write"), "read-only, but 'layered' asks"),
        ("layered", PassBinding(COLOR, layer_count=0), "layer_count is"),
        ("layered", PassBinding(COLOR, first_layer=-1), "first_layer is"),
        ("layered", PassBinding(COLOR, first_layer=3), "layers 3 to 3, but .*LdrColor has 3"),
        ("layered", PassBinding(COLOR, first_layer=1, layer_count=3), "layers 1 to 3, but"),
        ("layered", DISTANCE, f"there is no tensor '{DISTANCE}'"),
        ("plain", COLOR, "is one layer, but is bound to 3 of .* layer_count=1"),
        ("volume", COLOR, r"shape \[3, 4, 8, 4\], but .* needs \[layers, height, width, depth\]"),
        ("layered", "flat", r"shape \[3, 8\], but .* needs \[layers, height, width\]"),
        ("layered", "deep", "and then at most 4 channels"),
        ("whole", "floats", "it holds floats, and the shader takes integers"),
        ("layered", "ints", "it holds integers, and the shader takes floats"),
    ],
)
def test_a_texture_refuses_a_tensor_that_does_not_fit(sim, name, bound, message):
    sim.buffer("flat", 8, per_env=True)
    sim.buffer("deep", (4, 8, 5), per_env=True)
    sim.buffer("floats", (4, 8), per_env=True)
    sim.buffer("ints", (4, 8), "int32", per_env=True)
    with pytest.raises(heddle.Error, match=message):
        sim.add_pass(MANY, language="hlsl", bindings={"g_Out": sim.buffer("out", 1), name: bound})


def test_a_texture_follows_an_image_that_changes_size_and_format(tmp_path, device):
    script = """
    function kernel(inputs, outputs)
        local width = inputs.width.value
        outputs.Out = cuda.image(width, 4, width == 8 and cuda.uchar4 or cuda.float)
        return cuda.kernel({args = {cuda.array(outputs.Out)}, block = {width}, grid = {1}})
    end"""
    node = """__global__ void kernel(void *out) {
        for (int y = 0; y < 4; y++)
            ((unsigned *)out)[y * blockDim.x + threadIdx.x] = blockDim.x == 8 ? 51 : 0x3F000000;
    }"""
    scene = node_scene(tmp_path, node, script, [DISTANCE], extra="int inputs:width = 8")
    with heddle.Runtime(scene, 3, device=device) as sim:
        out = sim.buffer("out", (4, 8, 4), per_env=True)
        copy(sim, "Out", out)
        for width, red in [(8, 0.2), (5, 0.5), (8, 0.2)]:
            sim.set("/Render/Test/Node.inputs:width", width)
            sim.step()
            assert sim.tensor("size").numpy().tolist() == [width, 4, 3]
            assert out.numpy()[:, :, :width, 0] == pytest.approx(red)
