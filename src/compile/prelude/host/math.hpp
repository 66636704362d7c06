// Mathematical functions, with CUDA's overloads.
#pragma once

#include "compile/prelude/host/language.hpp"

// The C library's function for each precision, and the overload for float.
#define HEDDLE_LIBRARY(name, Result, parameters, arguments)                                        \
    extern "C" Result(double) name parameters(double) noexcept;                                    \
    extern "C" Result(float) name##f parameters(float) noexcept;                                   \
    HEDDLE_BUILTIN Result(float) name parameters(float) {                                          \
        return name##f arguments;                                                                  \
    }
#define HEDDLE_REAL(T) T
#define HEDDLE_INT(T) int
#define HEDDLE_LONG(T) long
#define HEDDLE_LONG_LONG(T) long long
#define HEDDLE_X(T) (T x)
#define HEDDLE_XY(T) (T x, T y)
#define HEDDLE_XYZ(T) (T x, T y, T z)
#define HEDDLE_X_INT(T) (T x, int y)
#define HEDDLE_X_LONG(T) (T x, long y)
#define HEDDLE_INT_Y(T) (int x, T y)
#define HEDDLE_X_TO_INT(T) (T x, int *y)
#define HEDDLE_X_TO_REAL(T) (T x, T * y)
#define HEDDLE_XY_TO_INT(T) (T x, T y, int *z)
#define HEDDLE_UNARY(name) HEDDLE_LIBRARY(name, HEDDLE_REAL, HEDDLE_X, (x))
#define HEDDLE_BINARY(name, parameters) HEDDLE_LIBRARY(name, HEDDLE_REAL, parameters, (x, y))

// clang-format off
HEDDLE_UNARY(sin); HEDDLE_UNARY(cos); HEDDLE_UNARY(tan);
HEDDLE_UNARY(asin); HEDDLE_UNARY(acos); HEDDLE_UNARY(atan);
HEDDLE_UNARY(sinh); HEDDLE_UNARY(cosh); HEDDLE_UNARY(tanh);
HEDDLE_UNARY(asinh); HEDDLE_UNARY(acosh); HEDDLE_UNARY(atanh);
HEDDLE_UNARY(exp); HEDDLE_UNARY(exp2); HEDDLE_UNARY(exp10); HEDDLE_UNARY(expm1);
HEDDLE_UNARY(log); HEDDLE_UNARY(log2); HEDDLE_UNARY(log10); HEDDLE_UNARY(log1p); HEDDLE_UNARY(logb);
HEDDLE_UNARY(sqrt); HEDDLE_UNARY(cbrt); HEDDLE_UNARY(fabs);
HEDDLE_UNARY(floor); HEDDLE_UNARY(ceil); HEDDLE_UNARY(trunc);
HEDDLE_UNARY(round); HEDDLE_UNARY(rint); HEDDLE_UNARY(nearbyint);
HEDDLE_UNARY(erf); HEDDLE_UNARY(erfc); HEDDLE_UNARY(lgamma); HEDDLE_UNARY(tgamma);
HEDDLE_UNARY(j0); HEDDLE_UNARY(j1); HEDDLE_UNARY(y0); HEDDLE_UNARY(y1);
// clang-format on
HEDDLE_BINARY(atan2, HEDDLE_XY);
HEDDLE_BINARY(copysign, HEDDLE_XY);
HEDDLE_BINARY(fdim, HEDDLE_XY);
HEDDLE_BINARY(fmod, HEDDLE_XY);
HEDDLE_BINARY(hypot, HEDDLE_XY);
HEDDLE_BINARY(nextafter, HEDDLE_XY);
HEDDLE_BINARY(pow, HEDDLE_XY);
HEDDLE_BINARY(remainder, HEDDLE_XY);
HEDDLE_BINARY(ldexp, HEDDLE_X_INT);
HEDDLE_BINARY(scalbn, HEDDLE_X_INT);
HEDDLE_BINARY(scalbln, HEDDLE_X_LONG);
HEDDLE_BINARY(jn, HEDDLE_INT_Y);
HEDDLE_BINARY(yn, HEDDLE_INT_Y);
HEDDLE_BINARY(frexp, HEDDLE_X_TO_INT);
HEDDLE_BINARY(modf, HEDDLE_X_TO_REAL);
HEDDLE_LIBRARY(fma, HEDDLE_REAL, HEDDLE_XYZ, (x, y, z));
HEDDLE_LIBRARY(remquo, HEDDLE_REAL, HEDDLE_XY_TO_INT, (x, y, z));
HEDDLE_LIBRARY(ilogb, HEDDLE_INT, HEDDLE_X, (x));
HEDDLE_LIBRARY(lrint, HEDDLE_LONG, HEDDLE_X, (x));
HEDDLE_LIBRARY(lround, HEDDLE_LONG, HEDDLE_X, (x));
HEDDLE_LIBRARY(llrint, HEDDLE_LONG_LONG, HEDDLE_X, (x));
HEDDLE_LIBRARY(llround, HEDDLE_LONG_LONG, HEDDLE_X, (x));

extern "C" double nan(const char *) noexcept;
extern "C" float nanf(const char *) noexcept;

// Defines `name` for double and float, and `name`f. The body may use T, and `parameters` too.
#define HEDDLE_FOR_TYPE(name, Type, Result, parameters, ...)                                       \
    template <class T = Type> inline Result(Type) name parameters(Type) {                          \
        __VA_ARGS__;                                                                               \
    }
#define HEDDLE_MATH_OF(name, Result, parameters, ...)                                              \
    HEDDLE_FOR_TYPE(name, double, Result, parameters, __VA_ARGS__)                                 \
    HEDDLE_FOR_TYPE(name, float, Result, parameters, __VA_ARGS__)                                  \
    HEDDLE_FOR_TYPE(name##f, float, Result, parameters, __VA_ARGS__)
#define HEDDLE_MATH(name, parameters, result)                                                      \
    HEDDLE_MATH_OF(name, HEDDLE_REAL, parameters, return result)
#define HEDDLE_VOID(T) void
#define HEDDLE_X_TO_PAIR(T) (T x, T * sine, T * cosine)
#define HEDDLE_XYZW(T) (T x, T y, T z, T w)
#define HEDDLE_COUNTED(T) (int count, const T *values)

namespace heddle::host {

constexpr double PI = 3.14159265358979323846;

// Unlike the C library's these are inlined, and put -0 below +0 as a GPU does.
template <class T> inline T least(T x, T y) {
    const T ordered = x < y || y != y ? x : y;
    return x == y && __builtin_copysign(1, x) < 0 ? x : ordered;
}

template <class T> inline T greatest(T x, T y) {
    const T ordered = x > y || y != y ? x : y;
    return x == y && __builtin_copysign(1, x) > 0 ? x : ordered;
}

// Reducing the argument before multiplying by pi keeps the zeros exact.
inline double sine_of_half_turns(double x) {
    const double reduced = remainder(x, 2.0);
    const double folded = fabs(reduced) > 0.5 ? copysign(1.0, reduced) - reduced : reduced;
    return folded == 0 ? copysign(0.0, x) : sin(PI * folded);
}

inline double cosine_of_half_turns(double x) {
    return sin(PI * (0.5 - fabs(remainder(x, 2.0))));
}

template <class T> inline double length(int count, const T *values) {
    double total = 0;
    for (int index = 0; index < count; index++) {
        total = hypot(total, double(values[index]));
    }
    return total;
}

// The squares of floats cannot overflow a double.
inline double length(float x, float y, float z, float w = 0) {
    if (__builtin_isinf(x) || __builtin_isinf(y) || __builtin_isinf(z) || __builtin_isinf(w)) {
        return __builtin_inf();
    }
    return sqrt(double(x) * x + double(y) * y + double(z) * z + double(w) * w);
}

inline double length(double x, double y, double z, double w = 0) {
    return hypot(hypot(x, y), hypot(z, w));
}

} // namespace heddle::host

HEDDLE_MATH(fmin, HEDDLE_XY, heddle::host::least<T>(x, y));
HEDDLE_MATH(fmax, HEDDLE_XY, heddle::host::greatest<T>(x, y));
HEDDLE_MATH(fdivide, HEDDLE_XY, x / y);
HEDDLE_MATH(rsqrt, HEDDLE_X, 1 / sqrt(x));
HEDDLE_MATH(rcbrt, HEDDLE_X, 1 / cbrt(x));
HEDDLE_MATH(rhypot, HEDDLE_XY, 1 / hypot(x, y));
HEDDLE_MATH(sinpi, HEDDLE_X, heddle::host::sine_of_half_turns(x));
HEDDLE_MATH(cospi, HEDDLE_X, heddle::host::cosine_of_half_turns(x));
HEDDLE_MATH(norm, HEDDLE_COUNTED, heddle::host::length(count, values));
HEDDLE_MATH(norm3d, HEDDLE_XYZ, heddle::host::length(x, y, z));
HEDDLE_MATH(norm4d, HEDDLE_XYZW, heddle::host::length(x, y, z, w));
HEDDLE_MATH(rnorm, HEDDLE_COUNTED, 1 / heddle::host::length(count, values));
HEDDLE_MATH(rnorm3d, HEDDLE_XYZ, 1 / heddle::host::length(x, y, z));
HEDDLE_MATH(rnorm4d, HEDDLE_XYZW, 1 / heddle::host::length(x, y, z, w));
HEDDLE_MATH_OF(sincos, HEDDLE_VOID, HEDDLE_X_TO_PAIR, *sine = sin(x), *cosine = cos(x));
HEDDLE_MATH_OF(sincospi, HEDDLE_VOID, HEDDLE_X_TO_PAIR, *sine = sinpi(x), *cosine = cospi(x));

#define HEDDLE_FUNCTION(declaration, result)                                                       \
    HEDDLE_BUILTIN declaration {                                                                   \
        return result;                                                                             \
    }

#define HEDDLE_REAL_OVERLOADS(T)                                                                   \
    HEDDLE_FUNCTION(int isnan(T x), x != x)                                                        \
    HEDDLE_FUNCTION(int isinf(T x), __builtin_isinf(x) != 0)                                       \
    HEDDLE_FUNCTION(int isfinite(T x), __builtin_isfinite(x))                                      \
    HEDDLE_FUNCTION(int signbit(T x), __builtin_signbit(x) != 0)                                   \
    HEDDLE_FUNCTION(T abs(T x), fabs(x))                                                           \
    HEDDLE_FUNCTION(T pow(T x, int y), pow(x, T(y)))
HEDDLE_REAL_OVERLOADS(float);
HEDDLE_REAL_OVERLOADS(double);

HEDDLE_MATH_OF(__isnan, HEDDLE_INT, HEDDLE_X, return isnan(x));
HEDDLE_MATH_OF(__isinf, HEDDLE_INT, HEDDLE_X, return isinf(x));
HEDDLE_MATH_OF(__finite, HEDDLE_INT, HEDDLE_X, return isfinite(x));
HEDDLE_MATH_OF(__signbit, HEDDLE_INT, HEDDLE_X, return signbit(x));

#define HEDDLE_REAL_PAIR(Result, X, Y)                                                             \
    HEDDLE_FUNCTION(Result min(X x, Y y), heddle::host::least<Result>(x, y))                       \
    HEDDLE_FUNCTION(Result max(X x, Y y), heddle::host::greatest<Result>(x, y))
HEDDLE_REAL_PAIR(float, float, float);
HEDDLE_REAL_PAIR(double, double, double);
HEDDLE_REAL_PAIR(double, float, double);
HEDDLE_REAL_PAIR(double, double, float);
HEDDLE_FUNCTION(double copysign(float x, double y), copysign(double(x), y));
HEDDLE_FUNCTION(double copysign(double x, float y), copysign(x, double(y)));

// The fast approximations are exact here.
HEDDLE_FUNCTION(float __sinf(float x), sinf(x));
HEDDLE_FUNCTION(float __cosf(float x), cosf(x));
HEDDLE_FUNCTION(float __tanf(float x), tanf(x));
HEDDLE_FUNCTION(float __tanhf(float x), tanhf(x));
HEDDLE_FUNCTION(float __expf(float x), expf(x));
HEDDLE_FUNCTION(float __exp10f(float x), exp10f(x));
HEDDLE_FUNCTION(float __logf(float x), logf(x));
HEDDLE_FUNCTION(float __log2f(float x), log2f(x));
HEDDLE_FUNCTION(float __log10f(float x), log10f(x));
HEDDLE_FUNCTION(float __fdividef(float x, float y), x / y);
HEDDLE_FUNCTION(void __sincosf(float x, float *sine, float *cosine), sincosf(x, sine, cosine));
// A GPU takes the logarithm of the base.
HEDDLE_FUNCTION(float __powf(float x, float y), x < 0 ? __builtin_nanf("") : powf(x, y));
HEDDLE_FUNCTION(float __saturatef(float x), x > 0 ? (x < 1 ? x : 1) : 0);
