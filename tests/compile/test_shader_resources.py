"""What shaders' buffers and textures do at their edges, and between formats."""

import numpy as np
import pytest

import heddle
from support.scenes import write_scene

ENVS = 2


@pytest.fixture
def sim(device, tmp_path):
    with heddle.Runtime(write_scene(tmp_path, ""), ENVS, device=device) as runtime:
        yield runtime


def run(sim, source, groups=1, constants=None, **arrays):
    """Binds a buffer with each array's contents, runs the shader and gives them all back."""
    buffers = {}
    for name, array in arrays.items():
        buffers[name] = sim.buffer(name, array.shape, array.dtype)
        buffers[name].write(array)
    with sim.add_pass(
        source, language="slang", bindings=buffers, groups=groups, constants=constants
    ) as task:
        task.run()
        sim.sync()
    return {name: buffer.numpy() for name, buffer in buffers.items()}


def test_bytes_are_exact_fractions_and_stores_round_to_the_nearest(sim):
    levels = np.arange(256, dtype=np.uint8).reshape(8, 8, 4)
    fractions = np.random.default_rng(0).uniform(-0.2, 1.2, (8, 8, 4)).astype(np.float32)
    fractions[0, 0] = [np.nan, np.inf, -np.inf, 0.5]
    found = run(
        sim,
        """Texture2D<float4> levels, fractions;
        RWTexture2D<float4> widened, halves; [format("rgba8")] RWTexture2D<float4> rounded;
        [numthreads(8, 8, 1)] void main(uint2 at: SV_DispatchThreadID) {
            widened[at] = levels[at];
            rounded[at] = fractions[at];
            halves[at] = halves[at] + rounded[at];
        }""",
        levels=levels,
        fractions=fractions,
        widened=np.zeros_like(fractions),
        rounded=np.zeros_like(levels),
        halves=np.ones((8, 8, 4), np.float16),
    )
    rounded = np.rint(np.nan_to_num(fractions).clip(0, 1) * np.float32(255))
    assert (found["widened"] == levels / np.float32(255)).all()
    assert (found["rounded"] == rounded).all()
    assert (found["halves"] == (1 + rounded / np.float32(255)).astype(np.float16)).all()


def test_integers_widen_and_clamp_and_missing_lanes_are_0_0_1(sim):
    found = run(
        sim,
        """Texture2D<int4> narrow; RWTexture2D<int4> wide; RWTexture2D<int2> clamped;
        RWTexture2D<uint> unsigned_bytes;
        [numthreads(1, 1, 1)] void main() {
            wide[uint2(0)] = narrow[uint2(0)];
            clamped[uint2(0)] = int2(-70000, 70000);
            unsigned_bytes[uint2(0)] = 300;
        }""",
        narrow=np.int8([[[-5, 7]]]),
        wide=np.zeros((1, 1, 4), np.int32),
        clamped=np.zeros((1, 1, 2), np.int16),
        unsigned_bytes=np.zeros((1, 1, 1), np.uint8),
    )
    assert found["wide"].tolist() == [[[-5, 7, 0, 1]]]
    assert found["clamped"].tolist() == [[[-32768, 32767]]]
    assert found["unsigned_bytes"].item() == 255


def test_reads_outside_a_texture_are_zero_and_overhanging_threads_are_no_mistake(sim):
    image = np.arange(1, 16, dtype=np.float32).reshape(3, 5, 1)
    found = run(
        sim,
        """Texture2D<float> image; RWTexture2D<float> shifted;
        [numthreads(8, 8, 1)] void main(int2 at: SV_DispatchThreadID) {
            shifted[at] = image.Load(int3(at + int2(-1, 1), 0));
        }""",
        image=image,
        shifted=np.full_like(image, -1),
    )
    assert (found["shifted"] == np.pad(image, ((0, 1), (1, 0), (0, 0)))[1:, :-1]).all()
    assert sim.diagnostics() == []


def test_a_stray_texture_write_is_dropped_and_flagged(sim):
    found = run(
        sim,
        """RWTexture2D<float> image;
        [numthreads(1, 1, 1)] void main() { image[uint2(5, 0)] = 1; image[uint2(-1, 1)] = 1; }""",
        image=np.zeros((3, 5, 1), np.float32),
    )
    assert not found["image"].any()
    assert "a texture was written outside its bounds" in str(sim.diagnostics())


def test_stray_buffer_reads_are_zero_and_writes_are_dropped_and_flagged(sim):
    found = run(
        sim,
        """StructuredBuffer<float4> given; RWStructuredBuffer<float> sums; RWByteAddressBuffer raw;
        [numthreads(1, 1, 1)] void main() {
            sums[2] = 5;
            sums[0] = given[0].y + given[1].x + given[-1].x + sums[2];
            raw.Store2(4, uint2(7, 8));
            raw.Store(1 << 30, 9);
            sums[1] = raw.Load(8) + raw.Load(5);
        }""",
        given=np.float32([[1, 2, 3, 4]]),
        sums=np.zeros(2, np.float32),
        raw=np.zeros(2, np.uint32),
    )
    assert found["sums"].tolist() == [2, 7] and found["raw"].tolist() == [0, 7]
    assert "a writable buffer was indexed beyond its end" in str(sim.diagnostics())


def test_a_read_ahead_of_its_guard_is_no_mistake(sim):
    found = run(
        sim,
        """StructuredBuffer<float> given; RWStructuredBuffer<float> sums;
        [numthreads(32, 1, 1)] void main(uint index: SV_DispatchThreadID) {
            float total = WaveActiveSum(given[index]);
            if (index == 0) sums[0] = total;
        }""",
        given=np.float32([1, 2, 4]),
        sums=np.zeros(1, np.float32),
    )
    assert found["sums"].item() == 7 and sim.diagnostics() == []


def test_every_kind_of_resource_knows_its_dimensions(sim):
    found = run(
        sim,
        """struct Odd { uint key; float4 value; };
        StructuredBuffer<Odd> odd; ByteAddressBuffer raw; Buffer<float> typed; Texture1D<float> row;
        Texture2DArray<float> layers; RWTexture3D<float> volume; RWStructuredBuffer<uint> sizes;
        uint area(Texture2DArray<float> image) {
            float width, height, count, levels;
            image.GetDimensions(0, width, height, count, levels);
            return uint(1000 * width + 100 * height + 10 * count + levels);
        }
        [numthreads(1, 1, 1)] void main() {
            odd.GetDimensions(sizes[0], sizes[1]);
            raw.GetDimensions(sizes[2]);
            typed.GetDimensions(sizes[3]);
            row.GetDimensions(sizes[4]);
            volume.GetDimensions(sizes[5], sizes[6], sizes[7]);
            sizes[8] = area(layers);
        }""",
        odd=np.zeros((3, 5), np.uint32),
        raw=np.zeros(6, np.uint32),
        typed=np.zeros((2, 7), np.float32),
        row=np.zeros((9, 1), np.float32),
        layers=np.zeros((2, 3, 4, 1), np.float32),
        volume=np.zeros((5, 6, 7, 1), np.float32),
        sizes=np.zeros(9, np.uint32),
    )
    assert found["sizes"].tolist() == [3, 20, 24, 14, 9, 6, 5, 7, 4321]


def test_single_lanes_and_atomics_reach_texels(sim):
    found = run(
        sim,
        """RWTexture2D<float4> color; RWTexture2DArray<uint> counts; RWBuffer<int> least;
        RWTexture2D<uint2> words;
        [numthreads(4, 2, 1)] void main(uint2 at: SV_DispatchThreadID) {
            color[at][at.x / 4 + 1] = 1;
            color[at].wx = float2(0.2, 0.4);
            color[at].z += 0.2;
            words[at].x >>= 4;
            words[at].y /= 3;
            InterlockedAdd(counts[uint3(at.x % 2, 0, at.y)], at.x + 1);
            InterlockedMin(least[0], -int(at.x));
        }""",
        color=np.full((2, 4, 4), 9, np.uint8),
        counts=np.zeros((2, 1, 2, 1), np.uint32),
        words=np.full((2, 4, 2), 2**32 - 1, np.uint32),
        least=np.zeros(1, np.int32),
    )
    assert (found["color"] == [102, 255, 60, 51]).all()
    assert (found["words"] == [2**28 - 1, (2**32 - 1) // 3]).all()
    assert found["counts"].reshape(2, 2).tolist() == [[4, 6], [4, 6]]
    assert found["least"].item() == -3 and sim.diagnostics() == []


def test_samplers_filter_linearly_and_clamp(sim):
    generator = np.random.default_rng(1)
    image = generator.random((3, 4, 1), np.float32)
    places = generator.uniform(-0.2, 1.2, (32, 2)).astype(np.float32)
    found = run(
        sim,
        """Texture2D<float> image; SamplerState linear_clamp; StructuredBuffer<float2> places;
        RWStructuredBuffer<float> samples; RWStructuredBuffer<float4> corners;
        [numthreads(32, 1, 1)] void main(uint index: SV_DispatchThreadID) {
            samples[index] = image.SampleLevel(linear_clamp, places[index], 0);
            corners[0] = image.Gather(linear_clamp, float2(0.5, 1.0 / 3));
        }""",
        image=image,
        places=places,
        samples=np.zeros(32, np.float32),
        corners=np.zeros((1, 4), np.float32),
    )
    rows = [np.interp(places[:, 0] * 4 - 0.5, range(4), row) for row in image[..., 0]]
    expected = [
        np.interp(place[1] * 3 - 0.5, range(3), column)
        for place, column in zip(places, np.transpose(rows), strict=True)
    ]
    np.testing.assert_allclose(found["samples"], expected, atol=1e-6)
    assert (found["corners"][0] == image[[1, 1, 0, 0], [1, 2, 2, 1], 0]).all()


def test_resources_and_data_can_stand_anywhere(sim):
    source = """
        enum Mode { Off, On };
        struct Nothing {};
        struct Pair { StructuredBuffer<float> values; float gain; };
        struct Material {
            float bias; Nothing none; Pair pair; ConstantBuffer<float2> inner; Mode mode;
        };
        ParameterBlock<Material> material;
        StructuredBuffer<float> several[2];
        [vk::constant_id(0)] const int fixed = -3;
        static float running = 100;
        [numthreads(1, 1, 1)]
        void main(uint3 at: SV_GroupID, uniform RWStructuredBuffer<float> out,
                  uniform float2x2 turn) {
            running += material.pair.values[0] * material.pair.gain + material.bias;
            out[0] = running;
            out[1] = material.mode == Mode.On ? material.inner.y : 0;
            out[2] = several[at.x + 1][0] + turn[0][1];
            out[3] = fixed;
        }"""
    buffers = {}
    for index, name in enumerate(["material.pair.values", "several[0]", "several[1]", "out"]):
        buffers[name] = sim.buffer(f"buffer{index}", 4)
        buffers[name].write(np.full(4, index + 2, np.float32))
    constants = {"bias": 1, "pair.gain": 10, "mode": 1, "material.inner": [5, 6], "fixed": -3}
    constants["turn"] = [[0, 0.5], [0.25, 0]]
    sim.add_pass(source, language="slang", bindings=buffers, constants=constants).run()
    assert buffers["out"].numpy().tolist() == [121, 6, 4.5, -3]


@pytest.mark.parametrize("order", ["row_major", "column_major"])
def test_a_matrix_keeps_its_rows_wherever_it_is_declared(sim, order):
    names = ["loose", "nested.inner", "listed", "mixed.inner", "given", "boxed.inner", "held.inner"]
    matrices = np.arange(6 * len(names), dtype=np.float32).reshape(-1, 2, 3)
    reads = "".join(
        f"out[{index}] = {name.replace('listed', 'listed[0]')};" for index, name in enumerate(names)
    )
    source = f"""
        #define Kept {order} float2x3
        struct Box {{ Kept inner; }};
        struct Mixed {{ Kept inner; SamplerState unused; }};
        struct Rows {{ float3 top, bottom; __init(float2x3 m) {{ top = m[0]; bottom = m[1]; }} }};
        uniform Kept loose; uniform Box nested; ParameterBlock<Mixed> mixed;
        cbuffer Many {{ Kept listed[1]; }};
        RWStructuredBuffer<Rows> out;
        [numthreads(1, 1, 1)]
        void main(uniform Kept given, uniform Box boxed, uniform ConstantBuffer<Box> held) {{
            {reads.replace("= ", "= Rows(").replace(";", ");")}
        }}"""
    found = run(sim, source, 1, dict(zip(names, matrices, strict=True)), out=0 * matrices)
    assert (found["out"] == matrices).all()


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ("AppendStructuredBuffer<float> odd;", "a buffer with a hidden counter"),
        ("TextureCube<float4> odd;", "a cube map"),
        ("Texture2D<float4> odd[];", "an array with no length"),
        ("struct Huge { float4 all[1025]; }; StructuredBuffer<Huge> odd;", "over 16 KiB"),
        ("cbuffer odd { float4 all[4097]; };", "over 65536 bytes"),
    ],
)
def test_what_cannot_be_bound_is_refused_by_name(sim, declaration, words):
    with pytest.raises(heddle.Error, match=f"'odd' has .*{words}"):
        sim.add_pass(f"{declaration}\n[numthreads(1, 1, 1)] void main() {{}}", language="slang")
