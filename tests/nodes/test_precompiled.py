"""Precompiled kernels at work."""

import numpy as np
import pytest

import heddle
from support.packages import zipped
from support.precompiled import architecture, build, compile_cuda, write_node
from support.scenes import random_colors

FORMS = ["ptx", "cubin", "fatbin", "packed"]

VALUES = """
extern "C" __global__ void kernel(bool flag, float4 four, int env, double wide, float3 three,
                                  long long big, const float *table, const int *in, double *out) {
    double values[] = {double(flag), four.w, double(env), wide, three.y, double(big), table[1]};
    for (int i = 0; i < 7; i++) out[i] = values[i];
    out[7] = in[2];
}
"""
VALUES_SCRIPT = """
function kernel(inputs, outputs)
    outputs.Out = cuda.empty({8}, cuda.double)
    return cuda.kernel{block = {1}, grid = {1}, args = {
        cuda.bool(true), cuda.float4(1, 2, 3, 4), cuda.int(heddle.env), cuda.double(inputs.wide),
        cuda.float3(5, 6, 7), cuda.int64(1 << 40), cuda.array({8, 9}, cuda.float),
        cuda.array(inputs.In), cuda.array(outputs.Out)}}
end
"""

# Reads from beyond two edges, and between texels.
IMAGES = """
template <class Read, class Written>
__device__ void shift(int width, int height, cudaTextureObject_t in, cudaSurfaceObject_t out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        Written texel = tex2D<Read>(in, x + 1.75f, y - 1.0f);
        surf2Dwrite(texel, out, x * sizeof texel, y);
    }
}
#define SHIFT(name, type) extern "C" __global__ void name(int width, int height, \\
    cudaTextureObject_t in, cudaSurfaceObject_t out) { shift<type, type>(width, height, in, out); }
SHIFT(as_uchar, unsigned char) SHIFT(as_uchar4, uchar4) SHIFT(as_ushort, unsigned short)
SHIFT(as_int2, int2) SHIFT(as_float, float) SHIFT(as_float4, float4)

extern "C" __global__ void as_sum(int width, int height, cudaTextureObject_t in,
                                  cudaSurfaceObject_t out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        surf2Dwrite(surf2Dread<float>(out, x * 4, y) + tex2D<float>(in, x, y), out, x * 4, y);
    }
}
"""
IMAGES_SCRIPT = """
function {function}(inputs, outputs)
    local height, width = table.unpack(inputs.In.shape)
    outputs.Out = cuda.image(width, height, {dtype})
    return cuda.kernel{{args = {{cuda.int(width), cuda.int(height),
        cuda.TextureObject(inputs.In), cuda.SurfaceObject(outputs.Out)}}}}
end
"""


@pytest.fixture(params=FORMS)
def form(request, device):
    if device == "cpu" and request.param != "ptx":
        pytest.skip("the CPU runs no machine code")
    return request.param


def image_node(folder, form, kernel, dtype=None):
    function = f"as_{kernel}"
    script = IMAGES_SCRIPT.format(function=function, dtype=dtype or f"cuda.{kernel}")
    name, code = build(IMAGES, form)
    return write_node(folder, name, code, script, "opaque inputs:In", function=function)


def shifted(images):
    height, width = images.shape[1:3]
    rows, columns = (
        np.maximum(np.arange(height) - 1, 0),
        np.minimum(np.arange(width) + 1, width - 1),
    )
    return images[:, rows][:, :, columns]


def test_values_and_arrays_reach_each_environment(tmp_path, device, form):
    ports = "opaque inputs:In\ndouble inputs:wide = 0.1"
    path = write_node(tmp_path, *build(VALUES, form), VALUES_SCRIPT, ports)
    data = np.arange(9, dtype=np.int32).reshape(3, 3)
    with heddle.Node(path, device, envs=3, strict=True) as node:
        for wide in (0.1, 0.1, -2.5):
            expected = [[1, 4, env, wide, 6, 2**40, 9, data[env, 2]] for env in range(3)]
            np.testing.assert_array_equal(node.run({"In": data, "wide": wide})["Out"], expected)


@pytest.mark.parametrize(
    ("kernel", "dtype", "lanes"),
    [
        ("uchar", "uint8", 1),
        ("uchar4", "uint8", 4),
        ("ushort", "uint16", 1),
        ("int2", "int32", 2),
        ("float", "float32", 1),
        ("float4", "float16", 4),
        ("float4", "float32", 3),
    ],
)
def test_textures_floor_clamp_and_widen(tmp_path, device, form, kernel, dtype, lanes):
    with heddle.Node(image_node(tmp_path, form, kernel), device, envs=3, strict=True) as node:
        for seed, size in enumerate([(5, 19), (5, 19), (33, 2)]):
            images = random_colors(3, *size, seed)[..., :lanes].astype(dtype)
            result = node.run({"In": images})["Out"]
            np.testing.assert_array_equal(result[..., :lanes], shifted(images))
            assert not result[..., lanes:].any()


def test_ptx_that_reads_bytes_as_floats_gets_fractions(tmp_path, device):
    images = random_colors(2, 5, 7)
    with heddle.Node(image_node(tmp_path, "ptx", "float4"), device, envs=2) as node:
        np.testing.assert_allclose(node.run({"In": images})["Out"], shifted(images) / 255, 1e-6)


def test_a_stateful_surface_lasts_in_each_environment(tmp_path, device, form):
    images = random_colors(3, 5, 19)[..., :1].astype(np.float32)
    path = image_node(tmp_path, form, "sum", "cuda.float, cuda.stateful")
    with heddle.Node(path, device, envs=3, strict=True) as node:
        for count in (1, 2, 3):
            np.testing.assert_array_equal(node.run({"In": images})["Out"], count * images)
        node.reset()
        np.testing.assert_array_equal(node.run({"In": images})["Out"], images)


def test_a_kernel_runs_from_a_package(tmp_path, device, form):
    path, images = image_node(tmp_path, form, "uchar4"), random_colors(1, 5, 7)
    members = [path, *tmp_path.glob("kernel.*")]
    package = tmp_path / "node.usdz"
    package.write_bytes(zipped({member.name: member.read_bytes() for member in members}))
    for member in members:
        member.unlink()
    with heddle.Node(package, device, envs=1, strict=True) as node:
        np.testing.assert_array_equal(node.run({"In": images})["Out"], shifted(images))


def test_dynamic_shared_memory_and_launch_bounds(tmp_path, gpu):
    source = """
    extern "C" __global__ void __launch_bounds__(64) kernel(const int *in, int *out) {
        extern __shared__ int held[];
        held[15000 + threadIdx.x] = in[threadIdx.x];
        __syncthreads();
        out[threadIdx.x] = held[15000 + blockDim.x - 1 - threadIdx.x];
    }"""
    script = """function kernel(inputs, outputs)
        outputs.Out = cuda.empty(inputs.In.shape, cuda.int)
        return cuda.kernel{block = inputs.In.shape, sharedMemSize = 61000,
                           args = {cuda.array(inputs.In), cuda.array(outputs.Out)}}
    end"""
    path = write_node(tmp_path, *build(source, "cubin"), script, "opaque inputs:In")
    data = np.arange(64, dtype=np.int32)
    with heddle.Node(path, gpu, strict=True) as node:
        np.testing.assert_array_equal(node.run({"In": data})["Out"], data[::-1])
        with pytest.raises(heddle.Error, match=r"block has 65 threads, but .* for 64 at most"):
            node.run({"In": np.zeros(65, np.int32)})


def run_values(folder, device, name, code, script=VALUES_SCRIPT, function="kernel"):
    ports = "opaque inputs:In\ndouble inputs:wide = 0"
    with heddle.Node(
        write_node(folder, name, code, script, ports, function=function), device
    ) as node:
        return node.run({"In": np.zeros(3, np.int32)})["Out"]


def test_what_a_plain_launch_gets_right_is_accepted(tmp_path, device, form, caplog):
    script = VALUES_SCRIPT.replace("cuda.bool(true)", "cuda.int(1)")
    script = script.replace("cuda.array(outputs.Out)", "cuda.array(outputs.Out), cuda.int(0)")
    assert list(run_values(tmp_path, device, *build(VALUES, form), script)[:2]) == [1, 4]
    assert "args has 10 entries, but the kernel takes 9, so the rest are ignored" in caplog.text


def test_a_file_that_the_driver_refuses_leaves_the_gpu_working(tmp_path, gpu):
    other = 75 if architecture() >= 80 else 90
    ptx = compile_cuda(VALUES, "compute_75")
    for name, code, message in [
        ("a.cubin", compile_cuda(VALUES, f"sm_{other}"), f"a.cubin: .* has code for sm_{other}"),
        ("b.ptx", ptx.replace(b"ret;", b"retire;"), "(?s)b.ptx: .*retire"),
    ]:
        with pytest.raises(heddle.Error, match=message) as raised:
            run_values(tmp_path, gpu, name, code)
        assert raised.value.status == "compile"
    assert run_values(tmp_path, gpu, "c.ptx", ptx)[1] == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cuda.bool(true),", "", "args has 8 entries, but the kernel takes 9"),
        ("cuda.bool", "cuda.double", r"args\[1\] is cuda.double"),
        ("function kernel", "function lost", "has no kernel 'lost'"),
    ],
)
def test_the_driver_describes_a_compressed_kernel(tmp_path, gpu, old, new, message):
    function = "lost" if "lost" in new else "kernel"
    with pytest.raises(heddle.Error, match=message):
        run_values(
            tmp_path, gpu, *build(VALUES, "packed"), VALUES_SCRIPT.replace(old, new), function
        )
