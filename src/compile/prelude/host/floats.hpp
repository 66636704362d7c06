// Floating-point intrinsics: bit casts, and conversions and arithmetic in each rounding mode.
#pragma once

#include "compile/prelude/host/math.hpp"

namespace heddle::host {

// Named by CUDA's suffixes. The values are those of <fenv.h>.
#ifdef __aarch64__
enum class rounding { rn = 0, ru = 0x400000, rd = 0x800000, rz = 0xc00000 };
#else
enum class rounding { rn = 0, rd = 0x400, ru = 0x800, rz = 0xc00 };
#endif
int set_rounding(rounding mode) __asm__("fesetround");

// Keeps the compiler from moving work on `value` across this point.
template <class T> inline void pin(T &value) {
    __asm__ volatile("" : "+m"(value) : : "memory");
}

template <rounding mode, class Operation, class... T>
inline auto rounded(Operation operation, T... operands) {
    if constexpr (mode == rounding::rn) {
        return operation(operands...);
    } else {
        set_rounding(mode);
        (pin(operands), ...);
        auto result = operation(operands...);
        pin(result);
        set_rounding(rounding::rn);
        return result;
    }
}

// Saturates. NaN gives 0, or the top bit alone when either type has 64 bits.
template <class Integer, rounding mode, class Real> inline Integer to_integer(Real x) {
    constexpr Integer top = Integer(1ull << (8 * sizeof(Integer) - 1));
    constexpr Integer lowest = top < 0 ? top : 0, highest = Integer(~lowest);
    x = mode == rounding::rn   ? rint(x)
        : mode == rounding::rd ? floor(x)
        : mode == rounding::ru ? ceil(x)
                               : x;
    if (x != x) {
        return sizeof(Integer) == 8 || sizeof(Real) == 8 ? top : 0;
    }
    return x <= Real(lowest) ? lowest : x >= Real(highest) ? highest : Integer(x);
}

inline float from_half_bits(unsigned short bits) {
    const unsigned shifted = unsigned(bits & 0x7fff) << 13;
    // Scaling by the difference of the exponent biases also normalises subnormal numbers.
    const float magnitude = (bits & 0x7c00) == 0x7c00 ? bit_cast<float>(shifted | 0x7f800000)
                                                      : bit_cast<float>(shifted) * 0x1p112f;
    return bits & 0x8000 ? -magnitude : magnitude;
}

template <rounding mode = rounding::rn> inline unsigned short to_half_bits(double x) {
    constexpr int LARGEST = 0x7bff, INFINITE = 0x7c00, NOT_A_NUMBER = 0x7fff;
    if (x != x) {
        return NOT_A_NUMBER;
    }
    const int sign = __builtin_signbit(x) ? 0x8000 : 0;
    const bool is_outward = mode == (sign ? rounding::rd : rounding::ru);
    x = fabs(x);
    if (x >= 0x1p16) {
        return sign |
               (mode == rounding::rn || is_outward || __builtin_isinf(x) ? INFINITE : LARGEST);
    }
    // Counts steps of the binade's spacing. A carry out of the fraction raises the exponent.
    const int exponent = x < 0x1p-14 ? -14 : int(bit_cast<long long>(x) >> 52) - 1023;
    const double steps = x * bit_cast<double>((1023ll + 10 - exponent) << 52);
    const int whole = int(mode == rounding::rn ? rint(steps) : is_outward ? ceil(steps) : steps);
    return sign | (((exponent + 14) << 10) + whole);
}

} // namespace heddle::host

#define HEDDLE_EACH_MODE(define, ...)                                                              \
    define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)

#define HEDDLE_TO_INTEGER(mode, name, Integer, Real)                                               \
    HEDDLE_FUNCTION(Integer name##_##mode(Real x),                                                 \
                    (heddle::host::to_integer<Integer, heddle::host::rounding::mode>(x)))

#define HEDDLE_ROUNDED(mode, name, Result, parameters, result, ...)                                \
    template <auto chosen = heddle::host::rounding::mode> inline Result name##_##mode parameters { \
        return heddle::host::rounded<chosen>([] parameters { return Result(result); },             \
                                             __VA_ARGS__);                                         \
    }

#define HEDDLE_CONVERSIONS(name, Integer)                                                          \
    HEDDLE_EACH_MODE(HEDDLE_TO_INTEGER, __float2##name, Integer, float)                            \
    HEDDLE_EACH_MODE(HEDDLE_TO_INTEGER, __double2##name, Integer, double)                          \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, __##name##2float, float, (Integer x), x, x)                   \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, __##name##2double, double, (Integer x), x, x)
HEDDLE_CONVERSIONS(int, int);
HEDDLE_CONVERSIONS(uint, unsigned);
HEDDLE_CONVERSIONS(ll, long long);
HEDDLE_CONVERSIONS(ull, unsigned long long);
HEDDLE_EACH_MODE(HEDDLE_ROUNDED, __double2float, float, (double x), x, x);

#define HEDDLE_ARITHMETIC(prefix, T)                                                               \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, prefix##add, T, (T x, T y), x + y, x, y)                      \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, prefix##sub, T, (T x, T y), x - y, x, y)                      \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, prefix##mul, T, (T x, T y), (x * y), x, y)                    \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, prefix##div, T, (T x, T y), x / y, x, y)                      \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, prefix##rcp, T, (T x), 1 / x, x)                              \
    HEDDLE_EACH_MODE(HEDDLE_ROUNDED, prefix##sqrt, T, (T x), sqrt(x), x)
HEDDLE_ARITHMETIC(__f, float);
HEDDLE_ARITHMETIC(__d, double);
HEDDLE_EACH_MODE(HEDDLE_ROUNDED, __fmaf, float, (float x, float y, float z), fmaf(x, y, z), x, y,
                 z);
HEDDLE_EACH_MODE(HEDDLE_ROUNDED, __fma, double, (double x, double y, double z), fma(x, y, z), x, y,
                 z);
HEDDLE_FUNCTION(float __frsqrt_rn(float x), rsqrt(double(x)));

#define HEDDLE_BIT_CAST(name, To, From)                                                            \
    HEDDLE_FUNCTION(To name(From x), heddle::host::bit_cast<To>(x))
HEDDLE_BIT_CAST(__float_as_int, int, float);
HEDDLE_BIT_CAST(__float_as_uint, unsigned, float);
HEDDLE_BIT_CAST(__int_as_float, float, int);
HEDDLE_BIT_CAST(__uint_as_float, float, unsigned);
HEDDLE_BIT_CAST(__double_as_longlong, long long, double);
HEDDLE_BIT_CAST(__longlong_as_double, double, long long);
HEDDLE_FUNCTION(int __double2hiint(double x), int(__double_as_longlong(x) >> 32));
HEDDLE_FUNCTION(int __double2loint(double x), int(__double_as_longlong(x)));
HEDDLE_FUNCTION(double __hiloint2double(int high, int low),
                __longlong_as_double((unsigned long long)high << 32 | unsigned(low)));
