"""Shaders' scalars, vectors and matrices, on each device, against NumPy and Python's integers."""

import ctypes
import itertools
import math

import numpy as np
import pytest

import heddle
from support.shader_cases import check_cases, run_shader

F16, F32, F64 = np.float16, np.float32, np.float64
ALL_ONES = 2**32 - 1
SAME_NAMES = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "exp2", "log", "log2", "log10")
NAMES_IN_NUMPY = {
    **{name: name for name in (*SAME_NAMES, "sqrt", "degrees", "radians")},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "tanh")},
}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, about NaN


def uniform(low, high, count=3):
    return np.random.default_rng(1).uniform(low, high, (count, 64)).astype(F32)


def pairs(values, dtype):
    """Every pair of the values, and a third column."""
    first, second = np.array(list(itertools.product(values, values)), dtype).T.copy()
    return first, second, np.roll(second, 3)


def each(function, *columns):
    return [function(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def wrapped(number, bits=32):
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def quotient(a, b):
    return wrapped(int(a / b)) if b else -1


def modulus(a, b):
    return int(math.fmod(a, b)) if b else -1


def saturated(x, dtype):
    limits = np.iinfo(dtype)
    return np.clip(np.trunc(np.where(np.isnan(x), 0, x.astype(F64))), limits.min, limits.max)


@pytest.mark.parametrize(("real", "rtol"), [("float16_t", 4e-3), ("float", 2e-6), ("double", 1e-7)])
def test_functions_of_reals(device, real, rtol):
    columns = uniform(0.1, 0.9).astype(F16).astype(F32)
    a, b, c = columns.astype(F64)
    cases = {f"{name}(a)": getattr(np, known)(a) for name, known in NAMES_IN_NUMPY.items()}
    cases |= {
        "acosh(a + 2)": np.arccosh(a + 2),
        "atan2(a, -b)": np.arctan2(a, -b),
        "pow(a, b)": a**b,
        "rsqrt(a) + rcp(b)": a**-0.5 + 1 / b,
        "mad(a, b, c)": a * b + c,
        "lerp(a, b, c)": a + (b - a) * c,
        "smoothstep(T(0), T(1), a)": a * a * (3 - 2 * a),
        "step(a, b) + clamp(a, min(b, c), max(b, c))": (b >= a) + np.median(columns, axis=0),
        "ldexp(a, T(3))": 8 * a,
        "-a % b": np.fmod(-a, b),
        "(vector<T, 2>(a, -a) % b).y": np.fmod(-a, b),
        "abs(-a) + sign(-a)": a - 1,
        "floor(-8 * a) + ceil(8 * b) + trunc(-8 * c)": -np.ceil(8 * a)
        + np.ceil(8 * b)
        - c // 0.125,
        "sine": np.sin(a),
        "cosine": np.cos(a),
        "whole": -(a // 0.125),
        "rest": np.modf(-8 * a)[0],
        "mantissa": np.frexp(a)[0],
        "exponent": np.frexp(a)[1],
        "exp(vector<T, 3>(a, b, c)).z": np.exp(c),
        "length(vector<T, 3>(a, b, c))": np.sqrt(a * a + b * b + c * c),
        "table[u % 2]": np.where(columns[0].view(np.uint32) % 2, -0.375, 1.5),
    }
    head = f"typedef {real} T; static const T table[2] = {{T(1.5), T(-0.375)}};"
    body = """T a = T(x), b = T(y), c = T(z), sine, cosine, whole; int exponent;
        sincos(a, sine, cosine);
        T rest = modf(-8 * a, whole), mantissa = frexp(a, exponent);"""
    check_cases(device, cases, columns, head, body, rtol=rtol)


def test_special_floats_and_conversions(device):
    values = [0, 0.5, 1.5, -2.5, -1, 300.7, 65519, 65520, 3e9, -3e9, 1e20, 1e-7, np.inf, np.nan]
    x, y, _ = columns = pairs(values, F32)
    cases = {
        "round(x)": np.rint(x),
        "frac(x)": x - np.floor(x),
        "min(x, y)": np.fmin(x, y),
        "max(x, y)": np.fmax(x, y),
        "saturate(x)": np.fmin(np.fmax(x, 0), 1),
        "sign(x)": np.sign(np.nan_to_num(x)),
        "fmod(x, y)": np.fmod(x, y),
        "x / y": x / y,
        "isnan(x) + 2 * isinf(x) + 4 * isfinite(x)": np.isnan(x)
        + 2 * np.isinf(x)
        + 4 * np.isfinite(x),
        "bool(x)": x != 0,
        "int(x)": saturated(x, np.int32),
        "uint(x)": saturated(x, np.uint32),
        "int(double(x))": saturated(x, np.int32),
        "int64_t(x)": saturated(x, np.int64),
        "uint64_t(x)": saturated(x, np.uint64),
        "int16_t(x)": saturated(x, np.int16),
        "int(float16_t(x))": saturated(x.astype(F16), np.int32),
        "int2(float2(x, y) * y).x": saturated(x * y, np.int32),
        "uint3(float3(y, y, x) + y).z": saturated(x + y, np.uint32),
        "int2x2(float2x2(x, y, y, x))[1][0]": saturated(y, np.int32),
        "float16_t(x)": x.astype(F16),
        "float16_t(x) * float16_t(y)": x.astype(F16) * y.astype(F16),
        "f16tof32(f32tof16(float2(x, y))).y": y.astype(F16),
        "asfloat16(asuint16(float16_t(x)))": x.astype(F16),
        "asdouble(low, high)": x,
        "limits[row % 2][row / 2 % 2]": np.resize([np.inf, np.nan, -np.inf, 2], len(x)),
    }
    head = "static const float limits[2][2] = {{1.0 / 0.0, -1.0 / 0.0}, {0.0 / 0.0, 2}};"
    check_cases(device, cases, columns, head, "uint low, high; asuint(double(x), low, high);")


def test_integers_and_bools(device):
    values = [0, 1, -1, 7, -7, 31, 32, 33, 0x12345678, 2**31 - 1, -(2**31)]
    i, j, k = columns = pairs(values, np.int32)
    u, v, w = (column.view(np.uint32) for column in columns)
    wide = u.astype(np.uint64) << 32 | v
    signed_bytes = [column.view(np.int8).reshape(-1, 4).astype(np.int32) for column in (i, j)]
    cases = {
        "i / j": each(quotient, i, j),
        "i % j": each(modulus, i, j),
        "u / v": each(lambda a, b: a // b if b else ALL_ONES, u, v),
        "u % v": each(lambda a, b: a % b if b else ALL_ONES, u, v),
        "u * w / v * 3": each(lambda a, b: a // b * 3 % 2**32 if b else 2**32 - 3, u * w, v),
        "(int2(k, i) / int2(1, j)).y": each(quotient, i, j),
        "(int2x2(i, i, i, i) % j)[1][1]": each(modulus, i, j),
        "int64_t(i) / j": each(lambda a, b: int(a / b) if b else -1, i, j),
        "i << j": i << (j & 31),
        "i >> j": i >> (j & 31),
        "u >> v << 1": u >> (v & 31) << 1,
        "(uint3(u, v, w) << v).z": w << (v & 31),
        "wide >> v": wide >> (v & 63),
        "abs(i)": np.abs(i),
        "sign(i) + min(i, j)": np.sign(i) + np.minimum(i, j),
        "max(u, v)": np.maximum(u, v),
        "mad(u, v, w)": u * v + w,
        "countbits(u)": each(int.bit_count, u),
        "countbits(wide)": each(int.bit_count, wide),
        "countbits(int16_t(i))": each(int.bit_count, u & 0xFFFF),
        "int(firstbithigh(u))": each(lambda a: a.bit_length() - 1, u),
        "int(firstbithigh(i))": each(lambda a: max(a, ~a).bit_length() - 1, i),
        "int(firstbithigh(wide))": each(lambda a: a.bit_length() - 1, wide),
        "int(firstbitlow(uint2(v, u)).y)": each(lambda a: (a & -a).bit_length() - 1, u),
        "int(firstbitlow(wide))": each(lambda a: (a & -a).bit_length() - 1, wide),
        "reversebits(u)": each(lambda a: int(f"{a:032b}"[::-1], 2), u),
        "dot4add_i8packed(u, v, 5)": (signed_bytes[0] * signed_bytes[1]).sum(1) + 5,
        "dot4add_u8packed(u, v, 5)": (signed_bytes[0] % 256 * (signed_bytes[1] % 256)).sum(1) + 5,
        "unpack_s8s32(int8_t4_packed(u)).w": signed_bytes[0][:, 3],
        "bit_cast<uint2>(wide).y": u,
        "reinterpret<vector<int8_t, 4>>(u).y": signed_bytes[0][:, 1],
        "uint16_t(u) + uint16_t(v)": (u + v).astype(np.uint16),
        "uint8_t(3) * uint8_t(u) / uint8_t(2)": (3 * u).astype(np.uint8) // 2,
        "(int16_t(i) * int16_t(j) ^ int16_t(k)) - 9": ((i * j ^ k) - 9).astype(np.int16),
        "~uint8_t(u) >> 1": (~u).astype(np.uint8) >> 1,
        "-uint16_t(u)": (-u).astype(np.uint16),
        "- -~i * !-j": ~i * (j == 0),
        "w + bitfieldInsert(u, v, 4, 8)": w + (u & ~np.uint32(0xFF0) | v << 4 & 0xFF0),
        "dot(bitfieldInsert(uint2(v, u), uint2(v), 0, 8), uint2(0, 1))": u >> 8 << 8 | v & 0xFF,
        "3 * bitfieldExtract(i, 4, 8)": 3 * (i << 20 >> 24),
        "int8_t(i)": i.astype(np.int8),
        "(vector<uint16_t, 2>(u) * uint16_t(v)).y": (u * v).astype(np.uint16),
        "(p ^ q) + 2 * (p == q) + 4 * (p ? q : true)": 1
        + ((i > 0) == (v > 9))
        + 4 * ((i <= 0) | (v > 9)),
        "select(int2(i, j) > 0, int2(j, k), -1).y": np.where(j > 0, k, -1),
        "any(int3(i, j, k)) + 2 * all(!(uint2(u, v) < 8))": (i | j | k != 0)
        + 2 * (np.minimum(u, v) >= 8),
        "and(bool2(p, q), bool2(q, true)).x": (i > 0) & (v > 9),
    }
    body = "uint64_t wide = uint64_t(u) << 32 | v; bool p = i > 0, q = v > 9;"
    check_cases(device, cases, columns, body=body)


def test_vectors_and_matrices(device):
    x, y, z = columns = uniform(-2, 2)
    a, b = columns.T.astype(F64), np.stack([z, x + 1, y * y], axis=1).astype(F64)
    m = np.stack([a, b, np.broadcast_to([1, 2, 4], a.shape)], axis=1)
    rows = np.arange(len(x))
    lane = rows % 3
    cases = {
        "dot(a, b)": (a * b).sum(1),
        "cross(a, b)[lane]": np.cross(a, b)[rows, lane],
        "normalize(a).y + distance(a, b)": y / np.linalg.norm(a, axis=1)
        + np.linalg.norm(a - b, axis=1),
        "reflect(a, b).z": z - 2 * (a * b).sum(1) * b[:, 2],
        "frexp(a, powers).y * exp2(powers.y) + frexp(z, power) * exp2(power)": y + z,
        "float4x4(a, 1, b, z, a, 3, b, 4)._m13 + float3x4(a, 1, b, 2, a, 3)._m21": z + y,
        "changed.y": np.where(lane == 1, 9, y),
        "mul(m, a)[lane]": np.einsum("nij,nj->ni", m, a)[rows, lane],
        "mul(a, m)[lane]": np.einsum("ni,nij->nj", a, m)[rows, lane],
        "mul(m, m)[lane][2]": (m @ m)[rows, lane, 2],
        "mul((float2x3)m, transpose((float2x3)m))._m01": (a * b).sum(1),
        "determinant(m)": np.linalg.det(m),
        "determinant(float4x4(float4(a, 0), float4(b, 0), float4(m[2], 0), (float4)2))": 2
        * np.linalg.det(m),
        "(m * m - m / 2 + -m)[1][lane]": (b * b - 1.5 * b)[rows, lane],
        "abs(m)._12 + m._m10_m22.y": np.abs(y) + 4,
        "(m > 0)[0][lane]": a[rows, lane] > 0,
        "all(m == m) + any(m != m)": 1,
        "((float4x2)x)[3].y": x,
        "swizzled[lane].x": np.where(lane == 1, 6, m[rows, lane, 0]),
        "dst(float4(a, 1), float4(b, 1)).y": y * b[:, 1],
        "turns[row % 2][1][0]": np.resize([3, 14], len(x)),
        "steps[row % 2].y": np.resize([0.5, 6], len(x)),
        "lights[row % 2].direction.y": np.resize([0.8, np.sin(1)], len(x)),
    }
    head = """
        static const float2x2 turns[2] = {float2x2(1, 2, 3, 4), 2 * float2x2(5, 6, 7, 8)};
        static const float2 steps[2] = {float2(1, 2) / 4, 3 * float2(1, 2)};
        struct Light { float2 direction; float ranges[2]; };
        static const Light lights[2] = {
            {normalize(float2(3, 4)), {1, 2}}, {float2(0, sin(1.0)), {asfloat(1u), 2}}};"""
    body = """float3 a = float3(x, y, z), b = float3(z, x + 1, y * y), changed = a;
        float3x3 m = float3x3(a, b, float3(1, 2, 4));
        uint lane = row % 3;
        changed[lane] = 9;
        float3 powers;
        float power;
        float3x3 swizzled = m;
        swizzled._m10_m22 = float2(6, 7);"""
    check_cases(device, cases, columns, head, body, rtol=1e-5)


def test_interfaces_generics_and_derivatives(device):
    head = """
        interface IShape { float area(); }
        struct Square : IShape {
            float side; bool is_hollow;
            float area() { return is_hollow ? 0 : side * side; }
        }
        struct Box : IShape { float2 sides; float area() { return sides.x * sides.y; } }
        IShape pick(float x, float y) {
            if (x > 0) return Square(x, y > 1);
            return Box(float2(x, y));
        }
        T twice<T : IArithmetic>(T value) { return value + value; }
        Optional<float> root(float x) { if (x < 0) return none; return sqrt(x); }
        enum Side { Left = 3, Right }
        [Differentiable] float curve(float2 p) {
            float total = 0;
            [MaxIters(3)] for (int power = 1; power < 3; power++) total += sin(p.x * power) * p.y;
            return total;
        }"""
    x, y, _ = columns = uniform(-2, 2)
    slope = (np.cos(x) + 2 * np.cos(2 * x)) * y
    cases = {
        "pick(x, y).area()": np.where(x > 0, x * x * (y <= 1), x * y),
        "twice(float2(x, y)).y + twice(3)": 2 * y + 6,
        "root(x).hasValue": x >= 0,
        "int(x < 0 ? Side.Left : Side.Right)": 3 + (x >= 0),
        "fwd_diff(curve)(diffPair(float2(x, y), float2(1, 0))).d": slope,
        "point.d.x": slope,
        "point.d.y": np.sin(x) + np.sin(2 * x),
    }
    body = "var point = diffPair(float2(x, y)); bwd_diff(curve)(point, 1);"
    check_cases(device, cases, columns, head, body, "slang", rtol=1e-5)


def test_any_word_but_zero_is_true_and_stray_indices_stay_inside(device):
    source = """
        struct Item { bool is_on; float3 place; bool2 flags; };
        RWStructuredBuffer<Item> items;
        RWStructuredBuffer<uint> found;
        groupshared uint tile[4];
        [numthreads(1, 1, 1)] void main() {
            Item item = items[0];
            uint local[2] = {1, 2}, stray = found[0];
            local[stray] = 5;
            tile[stray] = 6;
            found[0] = item.is_on + 2 * (item.is_on == item.flags.y) + 4 * item.flags.x;
            found[1] = local[0] + 10 * local[stray] + 100 * tile[stray];
            items[1].flags = !item.flags;
        }"""
    items = np.array([256, 0, 0, 0, 0, 2**31] + [9] * 6, np.uint32)
    after = run_shader(device, source, {"items": items, "found": np.uint32([10**9, 0])})
    assert after["found"].tolist() == [3, 651]
    assert after["items"][6:].tolist() == [9, 9, 9, 9, 1, 0]


@pytest.mark.parametrize(
    "statement",
    ["numbers[0] = ddx(numbers[1]);", "numbers[0] = float3x3((float3)1, (float3)2, 0, 1)._m00;"],
)
def test_what_is_missing_is_refused_with_its_line(device, statement):
    source = f"""RWStructuredBuffer<float> numbers;
        [numthreads(1, 1, 1)] void main() {{ {statement} }}"""
    with pytest.raises(heddle.Error, match=r"<source>:2:\d+: error"):
        run_shader(device, source, {"numbers": np.zeros(2, F32)})


def test_printf(device, capfd):
    source = r"""
        RWStructuredBuffer<int> numbers;
        [numthreads(1, 1, 1)] void main() {
            int n = numbers[0];
            printf("int(%d) / %.2f %d\n", n, float16_t(n) / 4, n > 0);
        }"""
    run_shader(device, source, {"numbers": np.int32([7])})
    ctypes.CDLL(None).fflush(None)  # a GPU's driver prints through the C library
    assert "int(7) / 1.75 1\n" in capfd.readouterr().out
