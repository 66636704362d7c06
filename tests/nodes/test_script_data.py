"""What a launch script passes, as the kernel sees it."""

import numpy as np
import pytest

import heddle
from support.packages import zipped
from support.scenes import COLOR, node_scene, random_colors

KEYS = np.array([0xA5, 0x5A, 0x12, 0x34], "<u4")

XOR = """
extern "C" __global__ void kernel(const unsigned *keys, cudaTextureObject_t in,
                                  cudaSurfaceObject_t out) {
    const int x = threadIdx.x, y = threadIdx.y;
    const uchar4 p = tex2D<uchar4>(in, x, y);
    surf2Dwrite(make_uchar4(p.x ^ keys[0], p.y ^ keys[1], p.z ^ keys[2], p.w ^ keys[3]),
                out, x * 4, y);
}"""


def launch(body, arguments, geometry="block = {8, 4}"):
    return f"""function kernel(inputs, outputs)
        {body}
        return cuda.kernel{{args = {{{arguments}}}, {geometry}}}
    end"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One folder, so that a kernel is compiled once for all its cases."""
    return tmp_path_factory.mktemp("script-data")


@pytest.mark.parametrize(
    ("keys", "is_packaged"),
    [
        ("cuda.array({0xA5, 0x5A, 0x12, 0x34}, cuda.uint)", False),
        ("cuda.static(function() return cuda.array({{165, 90, 18, 52}}, cuda.uint4) end)", False),
        ("cuda.array(inputs.listed)", False),
        ("cuda.array(inputs.lut, cuda.uint)", False),
        ("cuda.array(inputs.lut, cuda.uint)", True),
    ],
)
def test_a_key_is_exact_from_a_table_and_from_a_file(device, folder, keys, is_packaged):
    script = launch(
        "outputs.Out = cuda.image(8, 4, cuda.uchar4)",
        f"{keys}, cuda.TextureObject(inputs.{COLOR}), cuda.SurfaceObject(outputs.Out)",
    )
    extra = "uniform asset inputs:lut = @keys.bin@\nuint[] inputs:listed = [165, 90, 18, 52]"
    scene = node_scene(folder, XOR, script, extra=extra)
    KEYS.tofile(folder / "keys.bin")
    if is_packaged:
        names = [scene.name, "kernel.cu", "kernel.cu.lua", "keys.bin"]
        scene = folder / "scene.usdz"
        scene.write_bytes(zipped({name: (folder / name).read_bytes() for name in names}))
        (folder / "keys.bin").unlink()
    with heddle.Runtime(scene, 3, device=device, strict=True) as sim:
        for frame in range(4):
            colors = random_colors(3, 4, 8, frame)
            sim.feed(COLOR, colors)
            sim.step()
            np.testing.assert_array_equal(sim.tensor("Out").numpy(), colors ^ KEYS.astype("u1"))


def test_each_kind_of_data_reaches_its_parameter(device, tmp_path):
    source = """
    extern "C" __global__ void kernel(double *out, const char *word, const double *matrix,
                                      float4 turn, const float3 *points, const float *none,
                                      const short *filled, bool flag, int env, long long wide) {
        const double seen[] = {double(word[1]), double(word[4]), matrix[1], turn.x, turn.w,
                               points[1].z, double(none == nullptr), double(filled[14]),
                               double(flag), double(env), double(wide)};
        for (int index = 0; index < 11; index++) out[index] = seen[index];
    }"""
    script = launch(
        "outputs.Out = cuda.empty({11}, cuda.double)",
        """cuda.array(outputs.Out), cuda.array(inputs.word), cuda.array(inputs.matrix),
        cuda.float4(inputs.turn), cuda.array(inputs.points, cuda.float3), cuda.array(inputs.none),
        cuda.full({5}, -9, cuda.short3), cuda.bool(inputs.flag),
        cuda.int(heddle.env), heddle.env""",
        "block = {1}, grid = {1}",
    )
    extra = """token inputs:word = "fast"
        matrix2d inputs:matrix = ((1, 2), (3, 4))
        quatf inputs:turn = (8, 5, 6, 7)
        float[] inputs:points = [1, 2, 3, 4, 5, 6.5]
        float[] inputs:none = []
        bool inputs:flag = true"""
    scene = node_scene(tmp_path, source, script, inputs=(), extra=extra)
    with heddle.Runtime(scene, 2, device=device, first_env=40, strict=True) as sim:
        sim.step()
        expected = [[ord("a"), 0, 2, 5, 8, 6.5, 1, -9, 1, env, env] for env in (40, 41)]
        np.testing.assert_array_equal(sim.tensor("Out").numpy(), expected)


def test_filled_outputs_are_filled_again_in_every_frame(device, tmp_path):
    source = """extern "C" __global__ void kernel(int *zeros, int *ones, unsigned char *full) {
        atomicAdd(zeros, 2), atomicAdd(ones + 1, 2), full[4] += 2;
    }"""
    script = launch(
        """outputs.Zeros, outputs.Ones = cuda.zeros({2}, cuda.int), cuda.ones({3}, cuda.int)
        outputs.Full = cuda.full({3}, {7, 8, 9}, cuda.uchar3)""",
        "cuda.array(outputs.Zeros), cuda.array(outputs.Ones), cuda.array(outputs.Full)",
        "block = {1}, grid = {1}",
    )
    scene = node_scene(tmp_path, source, script, inputs=(), outputs=("Zeros", "Ones", "Full"))
    with heddle.Runtime(scene, 5, device=device, strict=True) as sim:
        for _ in range(3):
            sim.step()
            assert sim.tensor("Zeros").numpy().tolist() == [[2, 0]] * 5
            assert sim.tensor("Ones").numpy().tolist() == [[1, 3, 1]] * 5
            assert sim.tensor("Full").numpy().tolist() == [[[7, 8, 9], [7, 10, 9], [7, 8, 9]]] * 5


def test_narrow_integers_work_as_images_buffers_and_values(device, tmp_path):
    """Each lane of each image is `first + step * (its place in the row)`, and is then read back."""
    lanes = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2"}
    kinds = [(lane, count) for lane in lanes for count in (1, 2, 3, 4)]
    names = [lane + str(count).strip("1") for lane, count in kinds]
    first = {"char": -128, "uchar": 200, "short": -32768, "ushort": 65000}
    source = """
    template <class Lane, class T> __device__ void fill(T first, cudaSurfaceObject_t image) {
        for (int x = 0; x < 4; x++) {
            T texel = first;
            Lane *lanes = reinterpret_cast<Lane *>(&texel);
            const int count = sizeof(T) / sizeof(Lane);
            for (int lane = 0; lane < count; lane++) lanes[lane] += 3 * (x * count + lane);
            surf2Dwrite(texel, image, x * sizeof(T), 0);
        }
    }
    typedef unsigned char uchar;
    typedef unsigned short ushort;
    extern "C" __global__ void kernel(PARAMETERS, short3 *buffer, int4 *wide, float *fraction) {
        FILLS
        buffer[0] = first_short3;
        READS
        *fraction = tex2D<float>(in_char, 1, 0);
    }
    """
    texture = {name: name if name[-1].isdigit() else name + "1" for name in names}
    source = (
        source.replace(
            "PARAMETERS",
            ", ".join(
                f"{texture[name]} first_{name}, cudaSurfaceObject_t out_{name}, "
                f"cudaTextureObject_t in_{name}"
                for name in names
            ),
        )
        .replace(
            "FILLS",
            "".join(f"fill<{name.rstrip('234')}>(first_{name}, out_{name});" for name in names),
        )
        .replace(
            "READS",
            "".join(f"wide[{i}] = tex2D<int4>(in_{name}, 1, 0);" for i, name in enumerate(names)),
        )
    )
    script = launch(
        "".join(f"outputs.{name} = cuda.image(4, 1, cuda.{name})\n" for name in names)
        + """outputs.Buffer = cuda.empty({1}, cuda.short3)
        outputs.Wide, outputs.Fraction = cuda.empty({16}, cuda.int4), cuda.empty({}, cuda.float)""",
        "".join(
            f"cuda.{name}({first[name.rstrip('234')]}), cuda.SurfaceObject(outputs.{name}), "
            f"cuda.TextureObject(outputs.{name}), "
            for name in names
        )
        + "outputs.Buffer, outputs.Wide, outputs.Fraction",
        "block = {1}, grid = {1}",
    )
    outputs = (*names, "Buffer", "Wide", "Fraction")
    scene = node_scene(tmp_path, source, script, inputs=(), outputs=outputs)
    with heddle.Runtime(scene, 3, device=device, strict=True) as sim:
        sim.step()
        wide = sim.tensor("Wide").numpy()
        for index, (name, (lane, count)) in enumerate(zip(names, kinds, strict=True)):
            row = first[lane] + 3 * np.arange(4 * count).reshape(4, count)
            tensor = sim.tensor(name)
            image = np.from_dlpack(tensor) if device == "cpu" else tensor.numpy()
            assert image.dtype == lanes[lane]
            np.testing.assert_array_equal(image, np.broadcast_to(row, (3, 1, 4, count)))
            assert wide[:, index].tolist() == [[*row[1], *[0] * (4 - count)]] * 3
        assert sim.tensor("Buffer").numpy().tolist() == [[[-32768] * 3]] * 3
        np.testing.assert_allclose(sim.tensor("Fraction").numpy(), [-125 / 127] * 3, rtol=1e-6)


def test_what_third_party_nodes_rely_on(device, tmp_path):
    """A large table in the source, two-lane textures, a barrier, a port as another dtype, the
    geometry from value-inputs, and memory that the host names by its address."""
    table = np.random.default_rng(0).integers(0, 1000, 240_000) / 8
    source = f"""
    __device__ const float table[{len(table)}] = {{{", ".join(f"{entry}f" for entry in table)}}};
    extern "C" __global__ void kernel(const unsigned *colors, const float *offsets, float scale,
                                      cudaSurfaceObject_t pairs, cudaTextureObject_t written,
                                      float *out) {{
        __shared__ float looked_up[8];
        const int x = threadIdx.x, y = blockIdx.y;
        looked_up[x] = table[colors[y * 8 + x] % {len(table)}];
        __syncthreads();
        surf2Dwrite(make_float2(looked_up[7 - x], offsets ? offsets[x] : 0), pairs, x * 8, y);
        const float2 pair = tex2D<float2>(written, x, y);
        out[y * 8 + x] = pair.x * scale + pair.y;
    }}"""
    script = launch(
        """outputs.Out = cuda.empty({32}, cuda.float)
        self.memory.pairs = cuda.image(8, 4, cuda.float2)
        local scale = cuda.float(inputs.scales.value[2]).value * 2""",
        f"""cuda.array(inputs.{COLOR}, cuda.uint), cuda.uint64(inputs.address), cuda.float(scale),
        cuda.SurfaceObject(self.memory.pairs), cuda.TextureObject(self.memory.pairs),
        outputs.Out""",
        "stage = 'compute'",
    )
    extra = """uint64 inputs:address = 0
        float2 inputs:scales = (9, 1.5)
        int inputs:blockDimX = 8
        int inputs:gridDimY = 4"""
    scene = node_scene(tmp_path, source, script, extra=extra)
    colors, offsets = random_colors(2, 4, 8), np.arange(8, dtype=np.float32)
    with heddle.Runtime(scene, 2, device=device, strict=True) as sim:
        held = sim.buffer("offsets", shape=(8,), dtype="float32")
        held.write(offsets)
        sim.set("/Render/Test/Node.inputs:address", held.address)
        sim.feed(COLOR, colors)
        sim.step()
        expected = table[colors.view("<u4")[:, :, ::-1, 0] % len(table)] * 3 + offsets
        np.testing.assert_array_equal(sim.tensor("Out").numpy(), expected.reshape(2, 32))


def test_the_default_grid_covers_the_output_that_is_declared_first(device, tmp_path):
    source = """extern "C" __global__ void kernel(unsigned *zebra, unsigned *apple) {
        if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y + blockIdx.z == 0) {
            apple[0] = gridDim.x, apple[1] = gridDim.y, apple[2] = gridDim.z;
            apple[3] = blockDim.x, apple[4] = blockDim.y;
        }
    }"""
    script = launch(
        """outputs.Apple = cuda.empty({5}, cuda.uint)
        outputs.Zebra = cuda.zeros({17, 33, 2, 3}, cuda.uint)""",
        "outputs.Zebra, outputs.Apple",
        "",
    )
    scene = node_scene(tmp_path, source, script, inputs=(), outputs=("Zebra", "Apple"))
    with heddle.Runtime(scene, 2, device=device, strict=True) as sim:
        sim.step()
        assert sim.tensor("Apple").numpy().tolist() == [[3, 2, 6, 16, 16]] * 2
