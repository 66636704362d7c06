// Functions of scalars. Slang loops over the lanes of vectors itself, and puts the scalar's type in
// the name: F32_sin, U64_countbits. As templates they cost nothing until they are called.
#pragma once

#include "compile/prelude/shader/vector.cuh"

namespace heddle::shader {

// A NaN gives way to the other value.
template <class T> HEDDLE_INLINE T least(T x, T y) {
    if constexpr (is_real<T>) {
        return T(::fmin(+x, +y));
    } else {
        return x < y ? x : y;
    }
}

template <class T> HEDDLE_INLINE T greatest(T x, T y) {
    if constexpr (is_real<T>) {
        return T(::fmax(+x, +y));
    } else {
        return x > y ? x : y;
    }
}

#define HEDDLE_TYPED(name, Type, Result, parameters, ...)                                          \
    template <class T = Type> HEDDLE_INLINE Result name parameters {                               \
        __VA_ARGS__;                                                                               \
    }
#define HEDDLE_REAL_FUNCTION(name, ...)                                                            \
    HEDDLE_TYPED(F16_##name, half, __VA_ARGS__)                                                    \
    HEDDLE_TYPED(F32_##name, float, __VA_ARGS__) HEDDLE_TYPED(F64_##name, double, __VA_ARGS__)
// Unary plus widens a half to float.
#define HEDDLE_OF_ONE(name, result) HEDDLE_REAL_FUNCTION(name, T, (same<T> x), return T(result))
#define HEDDLE_OF_TWO(name, result)                                                                \
    HEDDLE_REAL_FUNCTION(name, T, (same<T> x, same<T> y), return T(result))
#define HEDDLE_AS_IN_C(name) HEDDLE_OF_ONE(name, ::name(+x))

// clang-format off
HEDDLE_AS_IN_C(sin) HEDDLE_AS_IN_C(cos) HEDDLE_AS_IN_C(tan)
HEDDLE_AS_IN_C(asin) HEDDLE_AS_IN_C(acos) HEDDLE_AS_IN_C(atan)
HEDDLE_AS_IN_C(sinh) HEDDLE_AS_IN_C(cosh) HEDDLE_AS_IN_C(tanh)
HEDDLE_AS_IN_C(asinh) HEDDLE_AS_IN_C(acosh) HEDDLE_AS_IN_C(atanh)
HEDDLE_AS_IN_C(exp) HEDDLE_AS_IN_C(exp2)
HEDDLE_AS_IN_C(log) HEDDLE_AS_IN_C(log2) HEDDLE_AS_IN_C(log10)
HEDDLE_AS_IN_C(floor) HEDDLE_AS_IN_C(ceil) HEDDLE_AS_IN_C(trunc)
HEDDLE_AS_IN_C(sqrt) HEDDLE_AS_IN_C(rsqrt)
    // clang-format on
    HEDDLE_OF_ONE(abs, ::fabs(+x)) HEDDLE_OF_ONE(round, ::rint(+x)) HEDDLE_OF_ONE(frac,
                                                                                  +x - ::floor(+x))
        HEDDLE_OF_TWO(min, least(x, y)) HEDDLE_OF_TWO(max, greatest(x, y))
            HEDDLE_OF_TWO(atan2, ::atan2(+x, +y)) HEDDLE_OF_TWO(fmod, ::fmod(+x, +y))
                HEDDLE_OF_TWO(pow,
                              ::pow(+x, +y)) HEDDLE_REAL_FUNCTION(fma, T,
                                                                  (same<T> x, same<T> y, same<T> z),
                                                                  return T(::fma(+x, +y, +z)))
                    HEDDLE_REAL_FUNCTION(sign, int, (same<T> x), return (x > 0) - (x < 0))
                        HEDDLE_REAL_FUNCTION(isnan, boolean, (same<T> x), return x != x)
                            HEDDLE_REAL_FUNCTION(isinf, boolean, (same<T> x),
                                                 return ::fabs(+x) == SLANG_INFINITY)
                                HEDDLE_REAL_FUNCTION(isfinite, boolean, (same<T> x),
                                                     return ::fabs(+x) < SLANG_INFINITY)
                                    HEDDLE_REAL_FUNCTION(frexp, T, (same<T> x, int *exponent),
                                                         return T(::frexp(+x, exponent)))
                                        HEDDLE_REAL_FUNCTION(modf, T, (same<T> x, T *whole),
                                                             auto wide = +x;
                                                             const T rest = T(::modf(+x, &wide));
                                                             *whole = T(wide); return rest)
                                            HEDDLE_REAL_FUNCTION(sincos, void,
                                                                 (same<T> x, T *sine, T *cosine),
                                                                 *sine = T(::sin(+x));
                                                                 *cosine = T(::cos(+x)))

    // The bits of `x`, with zeros above them.
    template <class T>
    HEDDLE_INLINE auto unsigned_bits(T x) {
    using wide = decltype(x + 0u);
    if constexpr (sizeof(T) == 8) {
        return uint64_t(x);
    } else {
        return wide(x) & (~0u >> (32 - 8 * sizeof(T)));
    }
}

template <class T> HEDDLE_INLINE uint count_bits(T x) {
    return sizeof(T) == 8 ? __popcll(unsigned_bits(x)) : __popc(unsigned_bits(x));
}

// All ones if there is none. In a negative number it is the highest zero that counts.
template <class T> HEDDLE_INLINE uint highest_bit(T x) {
    const auto bits = unsigned_bits(x < 0 ? T(~x) : x);
    return sizeof(T) == 8 ? 63 - __clzll(bits) : 31 - __clz(bits);
}

template <class T> HEDDLE_INLINE uint lowest_bit(T x) {
    return (sizeof(T) == 8 ? __ffsll(x) : __ffs(x)) - 1;
}

template <class T> HEDDLE_INLINE T reverse_bits(T x) {
    if constexpr (sizeof(T) == 8) {
        return T(__brevll(x));
    } else {
        return T(__brev(x) >> (32 - 8 * sizeof(T)));
    }
}

#define HEDDLE_INTEGER_FUNCTIONS(prefix, Type)                                                     \
    HEDDLE_TYPED(prefix##_abs, Type, T, (same<T> x), return x < 0 ? T(0ull - x) : x)               \
    HEDDLE_TYPED(prefix##_min, Type, T, (same<T> x, same<T> y), return least(x, y))                \
    HEDDLE_TYPED(prefix##_max, Type, T, (same<T> x, same<T> y), return greatest(x, y))             \
    HEDDLE_TYPED(prefix##_fma, Type, T, (same<T> x, same<T> y, same<T> z), return x * y + z)       \
    HEDDLE_TYPED(prefix##_sign, Type, int, (same<T> x), return (x > 0) - (x < 0))                  \
    HEDDLE_TYPED(prefix##_countbits, Type, uint, (same<T> x), return count_bits(x))                \
    HEDDLE_TYPED(prefix##_firstbithigh, Type, uint, (same<T> x), return highest_bit(x))            \
    HEDDLE_TYPED(prefix##_firstbitlow, Type, uint, (same<T> x), return lowest_bit(x))              \
    HEDDLE_TYPED(prefix##_reversebits, Type, T, (same<T> x), return reverse_bits(x))
HEDDLE_INTEGER_FUNCTIONS(I8, int8_t)
HEDDLE_INTEGER_FUNCTIONS(U8, uint8_t)
HEDDLE_INTEGER_FUNCTIONS(I16, int16_t)
HEDDLE_INTEGER_FUNCTIONS(U16, uint16_t)
HEDDLE_INTEGER_FUNCTIONS(I32, int32_t)
HEDDLE_INTEGER_FUNCTIONS(U32, uint32_t)
HEDDLE_INTEGER_FUNCTIONS(I64, int64_t)
HEDDLE_INTEGER_FUNCTIONS(U64, uint64_t)
HEDDLE_INTEGER_FUNCTIONS(IPTR, intptr_t)
HEDDLE_INTEGER_FUNCTIONS(UPTR, uintptr_t)

// For a scalar or each lane of a vector.
#define HEDDLE_CAST(name, From, result)                                                            \
    template <class T = From> HEDDLE_INLINE auto name(same<T> x) {                                 \
        return result;                                                                             \
    }                                                                                              \
    template <int lanes> HEDDLE_INLINE auto name(vector<From, lanes> v) {                          \
        return each_lane([](auto x) { return result; }, v);                                        \
    }
HEDDLE_CAST(F32_asuint, float, from_bytes<uint>(x))
HEDDLE_CAST(F32_asint, float, from_bytes<int>(x))
HEDDLE_CAST(U32_asfloat, uint, from_bytes<float>(x))
HEDDLE_CAST(U32_asint, uint, int(x))
HEDDLE_CAST(I32_asfloat, int, from_bytes<float>(x))
HEDDLE_CAST(I32_asuint, int, uint(x))
HEDDLE_CAST(F16_asuint, half, x.bits)
HEDDLE_CAST(F16_asint, half, short(x.bits))
HEDDLE_CAST(__half_as_ushort, half, x.bits)
HEDDLE_CAST(__half_as_short, half, short(x.bits))
HEDDLE_CAST(__ushort_as_half, ushort, from_bytes<half>(x))
HEDDLE_CAST(__short_as_half, short, from_bytes<half>(x))
HEDDLE_CAST(__half2float, half, float(x))
HEDDLE_CAST(__float2half, float, half(x))

HEDDLE_TYPED(U32_asdouble, uint, double, (T low, T high), return __hiloint2double(high, low))
HEDDLE_TYPED(I32_asdouble, int, double, (T low, T high), return __hiloint2double(high, low))
HEDDLE_TYPED(F64_asuint, uint, void, (double x, T *low, T *high), *low = __double2loint(x);
             *high = __double2hiint(x))

template <class T> HEDDLE_INLINE vector<T, 4> dst(vector<T, 4> a, vector<T, 4> b) {
    return {T(1), T(a.y * b.y), a.z, b.w};
}

#undef HEDDLE_TYPED
#undef HEDDLE_REAL_FUNCTION
#undef HEDDLE_OF_ONE
#undef HEDDLE_OF_TWO
#undef HEDDLE_AS_IN_C
#undef HEDDLE_INTEGER_FUNCTIONS
#undef HEDDLE_CAST

} // namespace heddle::shader
