// Stands in for CUDA's header of this name: half precision, in software.
//
// Each operation is done in double and rounded once, which gives the correctly rounded result.
#pragma once

namespace heddle::host {

template <class T> inline T replace(T &variable, T value) {
    const T old = variable;
    variable = value;
    return old;
}

} // namespace heddle::host

struct __half_raw {
    unsigned short x;
};

struct alignas(4) __half2_raw {
    unsigned short x, y;
};

struct __half {
    __half() = default;
    constexpr __half(__half_raw raw) : __x(raw.x) {}
    operator __half_raw() const {
        return {__x};
    }
    operator float() const {
        return heddle::host::from_half_bits(__x);
    }
    operator bool() const {
        return (__x & 0x7fff) != 0;
    }

    // clang-format off
#define HEDDLE_HALF_FROM(T) __half(T value) : __x(heddle::host::to_half_bits(double(value))) {}
#define HEDDLE_HALF_TO(T)                                                                          \
    operator T() const { return heddle::host::to_integer<T, heddle::host::rounding::rz>(float(*this)); }
#define HEDDLE_HALF_INTEGERS(T)                                                                    \
    HEDDLE_HALF_FROM(T) HEDDLE_HALF_FROM(unsigned T) HEDDLE_HALF_TO(T) HEDDLE_HALF_TO(unsigned T)
    HEDDLE_HALF_FROM(float) HEDDLE_HALF_FROM(double)
    HEDDLE_HALF_TO(char) HEDDLE_HALF_TO(signed char) HEDDLE_HALF_TO(unsigned char)
    HEDDLE_HALF_INTEGERS(short) HEDDLE_HALF_INTEGERS(int)
    HEDDLE_HALF_INTEGERS(long) HEDDLE_HALF_INTEGERS(long long)

  protected:
    unsigned short __x;
    // clang-format on
};

struct alignas(4) __half2 {
    __half x, y;
    __half2() = default;
    constexpr __half2(const __half &x, const __half &y) : x(x), y(y) {}
    constexpr __half2(__half2_raw raw) : x(__half_raw{raw.x}), y(__half_raw{raw.y}) {}
    operator __half2_raw() const {
        return heddle::host::bit_cast<__half2_raw>(*this);
    }
};

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

HEDDLE_BIT_CAST(__half_as_short, short, __half);
HEDDLE_BIT_CAST(__half_as_ushort, unsigned short, __half);
HEDDLE_BIT_CAST(__short_as_half, __half, short);
HEDDLE_BIT_CAST(__ushort_as_half, __half, unsigned short);

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

// ---- Conversions ----

#define HEDDLE_TO_HALF(mode, name, T)                                                              \
    HEDDLE_FUNCTION(__half name##_##mode(T x),                                                     \
                    __half_raw{heddle::host::to_half_bits<heddle::host::rounding::mode>(x)})
#define HEDDLE_FROM_HALF(mode, name, T)                                                            \
    HEDDLE_FUNCTION(T name##_##mode(__half x),                                                     \
                    (heddle::host::to_integer<T, heddle::host::rounding::mode>(float(x))))
#define HEDDLE_HALF_CONVERSIONS(name, T)                                                           \
    HEDDLE_EACH_MODE(HEDDLE_TO_HALF, __##name##2half, T)                                           \
    HEDDLE_EACH_MODE(HEDDLE_FROM_HALF, __half2##name, T)
HEDDLE_HALF_CONVERSIONS(short, short);
HEDDLE_HALF_CONVERSIONS(ushort, unsigned short);
HEDDLE_HALF_CONVERSIONS(int, int);
HEDDLE_HALF_CONVERSIONS(uint, unsigned);
HEDDLE_HALF_CONVERSIONS(ll, long long);
HEDDLE_HALF_CONVERSIONS(ull, unsigned long long);
HEDDLE_FROM_HALF(rz, __half2char, signed char);
HEDDLE_FROM_HALF(rz, __half2uchar, unsigned char);
HEDDLE_EACH_MODE(HEDDLE_TO_HALF, __float2half, float);
HEDDLE_FUNCTION(__half __float2half(float x), x);
HEDDLE_FUNCTION(__half __double2half(double x), x);
HEDDLE_FUNCTION(float __half2float(__half x), x);

HEDDLE_FUNCTION(__half2 make_half2(__half x, __half y), __half2(x, y));
HEDDLE_FUNCTION(__half2 __halves2half2(__half x, __half y), __half2(x, y));
HEDDLE_FUNCTION(__half2 __half2half2(__half x), __half2(x, x));
HEDDLE_FUNCTION(__half2 __float2half2_rn(float x), __half2(x, x));
HEDDLE_FUNCTION(__half2 __floats2half2_rn(float x, float y), __half2(x, y));
HEDDLE_FUNCTION(__half2 __float22half2_rn(float2 pair), __half2(pair.x, pair.y));
HEDDLE_FUNCTION(float2 __half22float2(__half2 pair), make_float2(pair.x, pair.y));
HEDDLE_FUNCTION(float __low2float(__half2 pair), pair.x);
HEDDLE_FUNCTION(float __high2float(__half2 pair), pair.y);
HEDDLE_FUNCTION(__half __low2half(__half2 pair), pair.x);
HEDDLE_FUNCTION(__half __high2half(__half2 pair), pair.y);
HEDDLE_FUNCTION(__half2 __low2half2(__half2 pair), __half2(pair.x, pair.x));
HEDDLE_FUNCTION(__half2 __high2half2(__half2 pair), __half2(pair.y, pair.y));
HEDDLE_FUNCTION(__half2 __lowhigh2highlow(__half2 pair), __half2(pair.y, pair.x));
HEDDLE_FUNCTION(__half2 __lows2half2(__half2 a, __half2 b), __half2(a.x, b.x));
HEDDLE_FUNCTION(__half2 __highs2half2(__half2 a, __half2 b), __half2(a.y, b.y));

// ---- Arithmetic ----

// Defines `one` for a half and `two` for a pair. `result` is an expression of the doubles a, b, c.
#define HEDDLE_HALF_UNARY(one, two, result)                                                        \
    HEDDLE_FUNCTION(__half one(__half x), [](double a) { return result; }(float(x)))               \
    HEDDLE_FUNCTION(__half2 two(__half2 a), __half2(one(a.x), one(a.y)))
#define HEDDLE_HALF_BINARY(one, two, result)                                                       \
    HEDDLE_FUNCTION(__half one(__half x, __half y),                                                \
                    [](double a, double b) { return result; }(float(x), float(y)))                 \
    HEDDLE_FUNCTION(__half2 two(__half2 a, __half2 b), __half2(one(a.x, b.x), one(a.y, b.y)))
#define HEDDLE_HALF_TERNARY(one, two, result)                                                      \
    HEDDLE_FUNCTION(__half one(__half x, __half y, __half z), [](double a, double b, double c) {   \
        return result;                                                                             \
    }(float(x), float(y), float(z)))                                                               \
    HEDDLE_FUNCTION(__half2 two(__half2 a, __half2 b, __half2 c),                                  \
                    __half2(one(a.x, b.x, c.x), one(a.y, b.y, c.y)))

#define HEDDLE_HALF_OPERATORS(T, symbol, function)                                                 \
    HEDDLE_FUNCTION(T operator symbol(const T &a, const T &b), function(a, b))                     \
    HEDDLE_FUNCTION(T &operator symbol## = (T & a, const T &b), a = function(a, b))
#define HEDDLE_HALF_ARITHMETIC(name, symbol)                                                       \
    HEDDLE_HALF_BINARY(name, name##2, a symbol b)                                                  \
    HEDDLE_HALF_BINARY(name##_rn, name##2_rn, a symbol b)                                          \
    HEDDLE_HALF_BINARY(name##_sat, name##2_sat, __saturatef(__half(a symbol b)))                   \
    HEDDLE_HALF_OPERATORS(__half, symbol, name)                                                    \
    HEDDLE_HALF_OPERATORS(__half2, symbol, name##2)
HEDDLE_HALF_ARITHMETIC(__hadd, +);
HEDDLE_HALF_ARITHMETIC(__hsub, -);
HEDDLE_HALF_ARITHMETIC(__hmul, *);
HEDDLE_HALF_BINARY(__hdiv, __h2div, a / b);
HEDDLE_HALF_OPERATORS(__half, /, __hdiv);
HEDDLE_HALF_OPERATORS(__half2, /, __h2div);
HEDDLE_HALF_BINARY(__hmin, __hmin2, fmin(a, b));
HEDDLE_HALF_BINARY(__hmax, __hmax2, fmax(a, b));
HEDDLE_HALF_BINARY(__hmin_nan, __hmin2_nan, a != a || b != b ? a + b : fmin(a, b));
HEDDLE_HALF_BINARY(__hmax_nan, __hmax2_nan, a != a || b != b ? a + b : fmax(a, b));
HEDDLE_HALF_TERNARY(__hfma, __hfma2, (a * b) + c);
HEDDLE_HALF_TERNARY(__hfma_sat, __hfma2_sat, __saturatef(__half((a * b) + c)));
HEDDLE_HALF_TERNARY(__hfma_relu, __hfma2_relu, (a * b) + c < 0 ? 0 : a * b + c);
HEDDLE_HALF_UNARY(__hneg, __hneg2, -a);
HEDDLE_HALF_UNARY(__habs, __habs2, fabs(a));
HEDDLE_HALF_UNARY(hrcp, h2rcp, 1 / a);

#define HEDDLE_HALF_MATH(name) HEDDLE_HALF_UNARY(h##name, h2##name, name(a))
// clang-format off
HEDDLE_HALF_MATH(sqrt); HEDDLE_HALF_MATH(rsqrt);
HEDDLE_HALF_MATH(sin); HEDDLE_HALF_MATH(cos); HEDDLE_HALF_MATH(tanh);
HEDDLE_HALF_MATH(exp); HEDDLE_HALF_MATH(exp2); HEDDLE_HALF_MATH(exp10);
HEDDLE_HALF_MATH(log); HEDDLE_HALF_MATH(log2); HEDDLE_HALF_MATH(log10);
HEDDLE_HALF_MATH(floor); HEDDLE_HALF_MATH(ceil); HEDDLE_HALF_MATH(trunc); HEDDLE_HALF_MATH(rint);
// clang-format on

#define HEDDLE_HALF_STEP(T, symbol, step)                                                          \
    HEDDLE_FUNCTION(T &operator symbol(T &a), a += step)                                           \
    HEDDLE_FUNCTION(T operator symbol(T &a, int), heddle::host::replace(a, a + step))
#define HEDDLE_HALF_SIGNS(T, negate, one)                                                          \
    HEDDLE_FUNCTION(T operator+(const T &a), a)                                                    \
    HEDDLE_FUNCTION(T operator-(const T &a), negate(a))                                            \
    HEDDLE_HALF_STEP(T, ++, one)                                                                   \
    HEDDLE_HALF_STEP(T, --, negate(one))                                                           \
    HEDDLE_FUNCTION(T atomicAdd(T *address, T value), HEDDLE_UPDATE(old + value))
HEDDLE_HALF_SIGNS(__half, __hneg, __half(1));
HEDDLE_HALF_SIGNS(__half2, __hneg2, __half2(1, 1));

// ---- Comparisons ----

#define HEDDLE_HALF_TEST(name, result)                                                             \
    HEDDLE_FUNCTION(bool __h##name(__half x, __half y),                                            \
                    [](float a, float b) { return result; }(x, y))                                 \
    HEDDLE_FUNCTION(bool __hb##name##2(__half2 a, __half2 b),                                      \
                    __h##name(a.x, b.x) && __h##name(a.y, b.y))                                    \
    HEDDLE_FUNCTION(__half2 __h##name##2(__half2 a, __half2 b),                                    \
                    __half2(int(__h##name(a.x, b.x)), int(__h##name(a.y, b.y))))
// With a NaN, the plain form is false and the form ending in u is true.
#define HEDDLE_HALF_COMPARISON(name, symbol, as_operator)                                          \
    HEDDLE_HALF_TEST(name, a == a && b == b && a symbol b)                                         \
    HEDDLE_HALF_TEST(name##u, a != a || b != b || a symbol b)                                      \
    HEDDLE_FUNCTION(bool operator symbol(const __half &a, const __half &b),                        \
                    __h##as_operator(a, b))                                                        \
    HEDDLE_FUNCTION(bool operator symbol(const __half2 &a, const __half2 &b),                      \
                    __hb##as_operator##2(a, b))
HEDDLE_HALF_COMPARISON(eq, ==, eq);
HEDDLE_HALF_COMPARISON(ne, !=, neu);
HEDDLE_HALF_COMPARISON(lt, <, lt);
HEDDLE_HALF_COMPARISON(le, <=, le);
HEDDLE_HALF_COMPARISON(gt, >, gt);
HEDDLE_HALF_COMPARISON(ge, >=, ge);
HEDDLE_FUNCTION(bool __hisnan(__half x), isnan(float(x)));
HEDDLE_FUNCTION(__half2 __hisnan2(__half2 pair), __hneu2(pair, pair));
HEDDLE_FUNCTION(int __hisinf(__half x), __builtin_isinf_sign(float(x)));
