// Scalar types, and the conversions between them.
#pragma once

#include "compile/prelude/node.cuh"

namespace heddle::shader {

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using intptr_t = long long;
using longlong = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
using uintptr_t = unsigned long long;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulonglong = unsigned long long;

// A parameter of type same<T> takes no part in deducing T, and so converts its argument.
template <class T> struct identity {
    using type = T;
};
template <class T> using same = typename identity<T>::type;

template <class A, class B> constexpr bool is_same = false;
template <class T> constexpr bool is_same<T, T> = true;

// HLSL's bool has four bytes, and any word but zero is true.
struct boolean {
    unsigned word;
    boolean() = default;
    HEDDLE_INLINE constexpr boolean(bool value) : word(value) {}
    HEDDLE_INLINE constexpr operator bool() const {
        return word != 0;
    }
};

struct __half;
template <class T>
constexpr bool is_real = is_same<T, float> || is_same<T, double> || is_same<T, __half>;
template <class T> constexpr bool is_truth = is_same<T, bool> || is_same<T, boolean>;

// Of an integer type.
template <class T> constexpr T lowest = T(-1) < 0 ? T(1ull << (8 * sizeof(T) - 1)) : 0;
template <class T> constexpr T highest = T(~lowest<T>);

// Rounds towards zero and saturates. NaN gives zero.
template <class Integer, class Real> HEDDLE_INLINE constexpr Integer saturated(Real x) {
#ifndef HEDDLE_HOST
    if constexpr (sizeof(Integer) == 4 && sizeof(Real) == 4) {
        if (!__builtin_is_constant_evaluated()) {
            return lowest<Integer> ? Integer(__float2int_rz(x)) : Integer(__float2uint_rz(x));
        }
    }
#endif
    if (x > Real(lowest<Integer>) && x < Real(highest<Integer>)) {
        return Integer(x);
    }
    return x > 0 ? highest<Integer> : x < 0 ? lowest<Integer> : 0;
}

// A GPU's tables are filled by the compiler, which cannot run the instruction.
HEDDLE_INLINE constexpr unsigned short constant_half_bits(double x) {
    const int sign = x < 0 ? 0x8000 : 0;
    double steps = (x < 0 ? -x : x) * 0x1p24;
    if (!(steps < 0x1p40)) {
        return x != x ? 0x7fff : sign | 0x7c00;
    }
    int binade = 0;
    for (; steps >= 2048; steps /= 2) {
        binade++;
    }
    const int whole = int(steps);
    return sign |
           ((binade << 10) + whole + (steps - whole > 0.5 || (steps - whole == 0.5 && whole % 2)));
}

// Rounds to the nearest, and ties to even.
template <class T> HEDDLE_INLINE unsigned short half_bits(T x) {
#ifdef HEDDLE_HOST
    return host::to_half_bits(double(x));
#else
    unsigned short bits;
    if constexpr (is_same<T, double>) {
        asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
    } else {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(float(x)));
    }
    return bits;
#endif
}

// Arithmetic goes through float, which has enough digits that rounding twice changes nothing.
struct __half {
    unsigned short bits;
    __half() = default;
    template <class T, class = decltype(double(T()))>
    HEDDLE_INLINE constexpr explicit __half(T x)
        : bits(__builtin_is_constant_evaluated() ? constant_half_bits(double(x)) : half_bits(x)) {}
    HEDDLE_INLINE operator float() const {
        return widen_half(bits);
    }
};
using half = __half;

#define HEDDLE_HALF_OPERATOR(symbol)                                                               \
    HEDDLE_INLINE half operator symbol(half a, half b) {                                           \
        return half(float(a) symbol float(b));                                                     \
    }
HEDDLE_HALF_OPERATOR(+)
HEDDLE_HALF_OPERATOR(-)
HEDDLE_HALF_OPERATOR(*)
HEDDLE_HALF_OPERATOR(/)
#undef HEDDLE_HALF_OPERATOR

HEDDLE_INLINE constexpr half operator-(half x) {
    x.bits ^= 0x8000;
    return x;
}

// HLSL's conversion.
template <class To, class From> HEDDLE_INLINE constexpr To convert(From x) {
    if constexpr (is_real<From> && !is_real<To> && !is_truth<To>) {
        return saturated<To>(+x);
    } else {
        return To(x);
    }
}

// The rewriter turns `(int)x` into `(int)(converted<int>)x`.
template <class To> struct converted {
    To value;
    template <class From> HEDDLE_INLINE constexpr converted(From x) : value(convert<To>(x)) {}
    HEDDLE_INLINE constexpr operator To() const {
        return value;
    }
};

template <class To, class From> HEDDLE_INLINE To slang_bit_cast(From value) {
    return from_bytes<To>(value);
}

// Slang applies this to locals and constants too, where a GPU's read-only load would fault.
template <class T> HEDDLE_INLINE T __ldg(const T *address) {
    return *address;
}

template <class T> HEDDLE_INLINE T _slang_select(bool condition, T a, same<T> b) {
    return condition ? a : b;
}

// Unary plus widens a half or a boolean as C's printf expects.
template <class... T> HEDDLE_INLINE void printf(const char *format, T... values) {
    ::printf(format, +values...);
}

} // namespace heddle::shader

// NVRTC builds a table from other tables only if they are constexpr, which on the host NaN is not.
#ifdef HEDDLE_HOST
#define HEDDLE_TABLE
#define SLANG_INFINITY __builtin_inff()
#else
#define HEDDLE_TABLE constexpr
#define SLANG_INFINITY (1.0f / 0.0f)
#endif
