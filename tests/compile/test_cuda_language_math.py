"""CUDA's built-in functions, on each device, against NumPy and Python's integers."""

import math
from statistics import NormalDist

import numpy as np
import pytest

F32 = np.float32
RANDOM_ROWS = 200
ROUNDINGS = {"rn": np.rint, "rz": np.trunc, "rd": np.floor, "ru": np.ceil}


@pytest.fixture
def check(run_kernel):
    """Evaluates each CUDA expression on rows of three words, and compares with its expectation.

    An expression sees the words as floats x, y, z, as unsigned u, v, w and as ints i, j, k.
    """

    def run(cases, columns, head="", rtol=0.0, atol=0.0):
        rows = np.stack(columns, axis=1).view(F32)
        stores = "\n".join(f"*out++ = (double)({expression});" for expression in cases)
        source = f"""{head}
            extern "C" __global__ void kernel(const float *in, double *out) {{
                in += 3 * blockIdx.x;
                out += {len(cases)} * blockIdx.x;
                const float x = in[0], y = in[1], z = in[2];
                const unsigned u = __float_as_uint(x), v = __float_as_uint(y);
                const unsigned w = __float_as_uint(z);
                const int i = __float_as_int(x), j = __float_as_int(y), k = __float_as_int(z);
                {stores}
            }}"""
        shape = (len(rows), len(cases))
        found = run_kernel(
            source, rows.reshape(1, -1), dtype="double", shape=shape, block=(1,), grid=shape[:1]
        )
        for column, (expression, expected) in zip(found[0].T, cases.items(), strict=True):
            expected = np.asarray(expected, dtype=np.float64)
            np.testing.assert_allclose(column, expected, rtol, atol, err_msg=expression)

    return run


def uniform(low, high, seed):
    return np.random.default_rng(seed).uniform(low, high, RANDOM_ROWS).astype(F32)


def each(function, *columns):
    return np.array([function(*row) for row in zip(*(c.tolist() for c in columns), strict=True)])


def directed(exact, dtype, mode):
    """Rounds doubles to a narrower type in one of CUDA's modes."""
    nearest = exact.astype(dtype)
    below = np.where(nearest > exact, np.nextafter(nearest, dtype(-np.inf)), nearest)
    above = np.where(nearest < exact, np.nextafter(nearest, dtype(np.inf)), nearest)
    return {"rn": nearest, "rd": below, "ru": above, "rz": np.where(exact < 0, above, below)}[mode]


def math_cases(x, y, z):
    """{call with `~` for the precision's suffix: value}, for x in (-1, 1), y > 0, z in (0, 1)."""
    quantile = NormalDist().inv_cdf
    root = math.sqrt(2)
    same_name = ["sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "exp2", "expm1", "log1p"]
    return {
        **{f"{name}~(x)": getattr(np, name)(x) for name in [*same_name, "cbrt", "fabs"]},
        **{f"{name}~(y)": getattr(np, name)(y) for name in ["log", "log2", "log10", "sqrt"]},
        **{f"a{name}~(x)": getattr(np, f"arc{name}")(x) for name in ["sin", "cos", "tan", "tanh"]},
        "atan2~(x, y)": np.arctan2(x, y),
        "pow~(y, x)": y**x,
        "pow~(x, 3)": x**3,
        "exp10~(x)": 10**x,
        "fmod~(y, z)": np.fmod(y, z),
        "ldexp~(x, 5)": x * 32,
        "rsqrt~(y)": y**-0.5,
        "rcbrt~(y)": y ** (-1 / 3),
        "rhypot~(x, y)": 1 / np.hypot(x, y),
        "norm3d~(x, y, z)": np.sqrt(x * x + y * y + z * z),
        "rnorm4d~(x, y, z, z)": (x * x + y * y + 2 * z * z) ** -0.5,
        "sinpi~(y)": np.sin(np.pi * y),
        "cospi~(y)": np.cos(np.pi * y),
        "erf~(x)": each(math.erf, x),
        "tgamma~(y)": each(math.gamma, y),
        "erfinv~(x)": each(quantile, (x + 1) / 2) / root,
        "erfcinv~(z * 0x1p-90f)": -each(quantile, z * 2.0**-91) / root,
        "erfcx~(y)": np.exp(y * y) * each(math.erfc, y),
        "normcdf~(x)": each(NormalDist().cdf, x),
        "normcdfinv~(z)": each(quantile, z),
        "cyl_bessel_i0~(y)": np.i0(y),
    }


@pytest.mark.parametrize("precision", ["float", "double"])
def test_math_functions(check, precision):
    columns = [uniform(-0.99, 0.99, 1), uniform(0.1, 6, 2), uniform(0.01, 0.99, 3)]
    x, y, z = (column.astype(np.float64) for column in columns)
    calls = math_cases(x, y, z)
    if precision == "double":
        # An immediately called lambda gives the same names to doubles.
        widened = "[](double x, double y, double z) {{ return {}; }}(x, y, z)"
        cases = {widened.format(call.replace("~", "")): value for call, value in calls.items()}
        check(cases, columns, rtol=1e-12, atol=1e-14)
        return
    cases = {call.replace("~", "f"): value for call, value in calls.items()}
    cases |= {call.replace("~", ""): value for call, value in calls.items()}
    cases |= {
        "__expf(x)": np.exp(x),
        "__logf(y)": np.log(y),
        "__sinf(x)": np.sin(x),
        "__powf(y, x)": y**x,
        "__fdividef(x, y)": x / y,
        "[=] { float s, c; sincosf(y, &s, &c); return s + 2 * c; }()": np.sin(y) + 2 * np.cos(y),
    }
    check(cases, columns, rtol=1e-5, atol=2e-6)


@np.errstate(all="ignore")
def test_rounding_and_special_values(check):
    special = [0, -0.0, 0.5, 1.5, 2.5, -0.5, -2.5, 2**31, -3e9, 5e9, np.inf, -np.inf, np.nan]
    columns = [np.append(uniform(-300, 300, 4), special).astype(F32)]
    columns += [np.append(uniform(1, 9, seed), [3] * len(special)).astype(F32) for seed in (5, 6)]
    x, y, z = (column.astype(np.float64) for column in columns)
    cases = {
        "x * y + z": columns[0] * columns[1] + columns[2],  # not contracted
        "fminf(x, y)": np.fmin(x, y),
        "max(y, x)": np.fmax(x, y),
        "min(x, 0.1)": np.fmin(x, 0.1),
        "signbit(fminf(0.0f * y, -0.0f * y)) && !signbit(fmaxf(-0.0f * y, 0.0f * y))": 1,
        "__saturatef(x)": np.clip(np.nan_to_num(x), 0, 1),
        "roundf(x)": np.trunc(x + np.copysign(0.5, x)),
        "abs(x)": np.abs(x),
        "isnan(x) != 0": np.isnan(x),
        "__isinff(x) != 0": np.isinf(x),
        "isfinite(x) != 0": np.isfinite(x),
        "sinpif(truncf(y)) + cospif(truncf(y) + 0.5f)": 0,
        "__hiloint2double(__double2hiint(x), __double2loint(x))": x,
        "sizeof(sqrt(x)) + 10 * sizeof(min(x, 1.0)) + 100 * sizeof(pow(x, 2))": 484,
        "CUDART_PI_F": F32(np.pi),
        "CUDART_L2E": 1 / math.log(2),
    }
    for mode, to_whole in ROUNDINGS.items():
        whole = np.nan_to_num(to_whole(x))
        cases |= {
            f"__float2int_{mode}(x)": np.clip(whole, -(2**31), 2**31 - 1),
            f"__float2uint_{mode}(x)": np.clip(whole, 0, 2**32 - 1),
            f"__double2ll_{mode}(y * -1e9)": to_whole(y * -1e9),
            f"__int2float_{mode}(i)": directed(columns[0].view(np.int32) * 1.0, F32, mode),
            f"__double2float_{mode}(x * 0.1)": directed(x * 0.1, F32, mode),
            f"__fadd_{mode}(x, y)": directed(x + y, F32, mode),
            f"__fmul_{mode}(x, y)": directed(x * y, F32, mode),
            f"__fdiv_{mode}(x, y)": directed(x / y, F32, mode),
            f"__fsqrt_{mode}(y)": directed(np.sqrt(y), F32, mode),
            f"__fmaf_{mode}(y, z, y)": directed(y * z + y, F32, mode),
        }
    check(cases, columns, head="#include <math_constants.h>")


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def test_integer_intrinsics(check):
    edges = np.array([0, 1, 32, 2**31, 2**32 - 1], np.uint32)
    random = np.random.default_rng(7).integers(0, 2**32, (3, RANDOM_ROWS), np.uint32)
    columns = [np.append(row, np.roll(edges, shift)) for shift, row in enumerate(random)]
    u, v, w = (column.astype(object) for column in columns)
    i, j = signed(u), signed(v)
    joined = v << 32 | u
    u_bytes, v_bytes = (c.view(np.uint8).reshape(-1, 4).astype(np.int64) for c in columns[:2])
    places = 256 ** np.arange(4)
    selected = sum((joined >> 8 * (w >> 4 * n & 7) & 255) << 8 * n for n in range(4))
    cases = {
        "min(i, j)": np.minimum(i, j),
        "max(i, v)": np.maximum(u, v),
        "min((long long)i, 5ll)": np.minimum(i, 5),
        "abs(i / 2)": abs(i) // 2,
        "__popc(u)": each(int.bit_count, u),
        "__clz(i)": 32 - each(int.bit_length, u),
        "__clzll(u)": 64 - each(int.bit_length, u),
        "__ffs(i)": each(int.bit_length, u & -u),
        "__brev(u)": each(lambda word: int(f"{word:032b}"[::-1], 2), u),
        "__byte_perm(u, v, w & 0x7777)": selected,
        "__mul24(i, j)": signed(signed(u, 24) * signed(v, 24)),
        "__umul24(u, v)": (u % 2**24) * (v % 2**24) % 2**32,
        "__mulhi(i, j)": i * j >> 32,
        "__umulhi(u, v)": u * v >> 32,
        "__umul64hi(u, ~0ull - v)": u * (2**64 - 1 - v) >> 64,
        "__hadd(i, j)": (i + j) >> 1,
        "__urhadd(u, v)": (u + v + 1) >> 1,
        "__sad(i, j, w)": (abs(i - j) + w) % 2**32,
        "__funnelshift_l(u, v, w)": (joined << w % 32 >> 32) % 2**32,
        "__funnelshift_r(u, v, w)": (joined >> w % 32) % 2**32,
        "__funnelshift_rc(u, v, w & 63)": (joined >> np.minimum(w % 64, 32)) % 2**32,
        "__dp4a(u, v, 1u)": (u_bytes * v_bytes).sum(axis=1) + 1,
        "__vaddus4(u, v)": np.minimum(u_bytes + v_bytes, 255) @ places,
        "__vsub4(u, v)": (u_bytes - v_bytes) % 256 @ places,
        "__vmaxs4(u, v)": np.maximum(signed(u_bytes, 8), signed(v_bytes, 8)) % 256 @ places,
        "__vsadu4(u, v)": abs(u_bytes - v_bytes).sum(axis=1),
    }
    check(cases, columns)


@np.errstate(all="ignore")
def test_half_precision(check):
    random = np.random.default_rng(8)
    halves = random.integers(0, 2**16, (3, 2000), np.uint16).view(np.float16)
    # Exactly between two halves, then anywhere, then at the ends of the range.
    ties = (halves[0].astype(F32) + np.nextafter(halves[0], np.float16(0))) / 2
    wide = ties * random.uniform(0.5, 2, len(ties)).astype(F32)
    ends = [65504, 65519.99, 65520, -65520, 1e9, np.inf, 2**-24, 2**-25, 2**-25 * 1.01, -1e-30]
    columns = [np.concatenate([ties[:1000], wide[1000 + len(ends) :], np.array(ends, F32)])]
    columns += [halves[1].astype(F32), halves[2].astype(F32)]
    x, y, z = (column.astype(np.float64) for column in columns)
    a, b = halves[1:]
    cases = {
        "float(half(x))": x.astype(np.float16),
        "float(__double2half(x * 1.0000000001))": (x * 1.0000000001).astype(np.float16),
        "float(half(y) + half(z))": a + b,
        "float(__hmul(y, z))": a * b,
        "float(-half(y) - half(z))": -a - b,
        "float(__hfma(y, z, z))": (y * z + z).astype(np.float16),
        "float(__hmax(y, z))": np.fmax(a, b),
        "float(hfloor(y))": np.floor(a),
        "half(y) < half(z)": a < b,
        "half(y) != half(z)": a != b,
        "__hgeu(y, z)": ~(a < b),
        "__hisnan(y)": np.isnan(a),
        "__half2int_rn(y)": np.clip(np.nan_to_num(np.rint(y)), -(2**31), 2**31 - 1),
        "__high2float(__floats2half2_rn(y, z) * __float2half2_rn(y))": a * b,
        "__half22float2(__hadd2(make_half2(y, z), __half2half2(z))).x": a + b,
        "[=] { half sum = y; sum += half(z); return __half2float(sum); }()": a + b,
        "sizeof(half) + 10 * alignof(half2)": 42,
    }
    for mode in ROUNDINGS:
        cases[f"float(__float2half_{mode}(x))"] = directed(x, np.float16, mode)
    check(cases, columns, head="#include <cuda_fp16.h>")
