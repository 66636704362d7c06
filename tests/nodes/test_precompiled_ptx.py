"""PTX gives what its source gives, on the CPU too."""

import numpy as np
import pytest

import heddle
from support.precompiled import compile_cuda, write_node

HEAD = """
#include <cuda_fp16.h>
__device__ const short table[5] = {3, -1, 4, -1, 5};
__constant__ float scale = 0.375f;
extern "C" __global__ void kernel(const int4 *in, double *out) {
    const int thread = threadIdx.x + blockIdx.x * blockDim.x;
    const int i = in[thread].x, j = in[thread].y;
    const unsigned u = i, v = j;
    const long long l = i * (1LL << 29) ^ j;
    const float x = __int_as_float(in[thread].z), y = __int_as_float(in[thread].w);
    const double d = x * 1.000001;
    int list[7];
    for (int k = 0; k < 7; k++) list[k] = i ^ k * v;
    __shared__ float tile[64];
    __shared__ unsigned total;
    tile[threadIdx.x] = x;
    total = 0;
    __syncthreads();
    atomicAdd(&total, u);
    __syncthreads();
"""
EXACT = """
    int(u + v); u * v; i / (j | 1); i % (j | 1); u / 7; i / 9; u % (v | 1); l / (j | 1); l * 3 >> 40
    __mulhi(i, j); __umulhi(u, v); __umul64hi(l, l * 3) >> 12; (long long)i * j >> 11; abs(i / 2)
    min(i, j); max(u, v); i >> (j & 31); u >> (v & 31); u << (v & 31); l >> (j & 63); ~i & j | 5
    (signed char)i; (short)i * (unsigned char)j; u >> 5 & 127; (int)(u << 7) >> 20; __popc(u)
    __clz(i >> 9); __clzll(l); __brev(u); __byte_perm(u, v, 0x7035); __funnelshift_l(u, v, u)
    __funnelshift_rc(u, v, u & 63); i < j && u > v; (i < 0) != (j < 0) || !(x < y); x != y; x >= y
    x + y; x * y; x / y; fmaf(x, y, x); sqrtf(fabsf(x)); -x; fminf(x, y); fmaxf(x, y); 1 / y
    __fadd_rd(x, y); __fmul_ru(x, y); __fmaf_rz(x, y, y); __saturatef(x); copysignf(x, y); isnan(x)
    floorf(x); ceilf(x); truncf(x); rintf(x); roundf(x); __float2int_rz(x); __float2uint_ru(x)
    __float2int_rn(x * 1e9f); (float)i; (float)u; __int2float_rd(i); (float)l; (float)(d * d)
    d / 3 + sqrt(fabs(d)); __double2hiint(i * 0.1)
    __hiloint2double(i >> 12 & 0xfffff | 0x40000000, j)
    __half2float(__float2half(x)); table[u % 5] * scale; list[v % 7]; tile[63 - threadIdx.x]; total
    gridDim.x * 100 + blockDim.x + threadIdx.y; fmodf(x, 1.5f)
"""
APPROXIMATE = """
    expf(x / 8); logf(fabsf(x)); sinf(x); cosf(x * 1e5f); powf(fabsf(x), y / 16); atan2f(x, y)
    tanhf(x); rsqrtf(fabsf(x)); __fdividef(x, y); exp(d / 8); log(fabs(d)); cbrtf(x); erff(x)
"""
SCRIPT = """
function kernel(inputs, outputs)
    outputs.Out = cuda.empty({128, %d}, cuda.double)
    return cuda.kernel{block = {64}, grid = {2},
                       args = {cuda.array(inputs.In), cuda.array(outputs.Out)}}
end
"""


def split(listed):
    return [part.strip() for line in listed.strip().splitlines() for part in line.split(";")]


def run(folder, device, name, code, count, data):
    path = write_node(folder, name, code, SCRIPT % count, "opaque inputs:In")
    with heddle.Node(path, device, envs=len(data), strict=True) as node:
        return node.run({"In": data}, buffers={"In": 4})["Out"]


def operands():
    """[2, 128, 4]: two integers, then the bits of two floats."""
    random = np.random.default_rng(0)
    integers = random.integers(-(2**31), 2**31, (2, 128, 2)).astype(np.int32)
    floats = random.normal(0, 9, (2, 128, 2)).astype(np.float32)
    integers[0, :5] = [(0, 0), (-1, 1), (2**31 - 1, -1), (-(2**31), 2), (7, 32)]
    floats[0, :5] = [(np.nan, 1), (2.5, np.nan), (np.inf, -1), (-0.5, 3), (1e-40, 1)]
    return np.concatenate([integers, floats.view(np.int32)], axis=-1)


@pytest.mark.parametrize("options", [(), ("--generate-line-info",)])
def test_instructions_match_the_source(tmp_path, device, options):
    exact, expressions = len(split(EXACT)), split(EXACT) + split(APPROXIMATE)
    count = len(expressions)
    lines = (f"out[thread * {count} + {at}] = {text};\n" for at, text in enumerate(expressions))
    source = HEAD + "".join(lines) + "}"
    ptx = compile_cuda(source, "compute_75", "--fmad=false", *options)
    expected = run(tmp_path, device, "kernel.cu", source.encode(), count, operands())
    result = run(tmp_path, device, "kernel.ptx", ptx, count, operands())
    for at, text in enumerate(expressions):
        tolerance = 0 if at < exact else 2e-6
        np.testing.assert_allclose(result[..., at], expected[..., at], tolerance, err_msg=text)
    np.testing.assert_array_equal(result[..., 0], operands()[..., :2].sum(-1, dtype=np.int32))


@pytest.mark.parametrize(
    ("statement", "refused"),
    [
        ("*out = __shfl_xor_sync(~0u, in->x, 1);", "shfl.sync.bfly.b32"),
        ('printf("%d", in->x);', r"\.param"),
        ("*out = clock();", "%clock64"),
        ("extern __shared__ int held[]; *out = held[in->x];", "held"),
    ],
)
def test_the_cpu_names_what_it_cannot_run(tmp_path, statement, refused):
    source = f'extern "C" __global__ void kernel(const int4 *in, double *out) {{ {statement} }}'
    message = rf"kernel.ptx:\d+: the CPU cannot run PTX with '{refused}'; choose the device cuda"
    with pytest.raises(heddle.Error, match=message):
        run(tmp_path, "cpu", "kernel.ptx", compile_cuda(source, "compute_75"), 1, operands())
