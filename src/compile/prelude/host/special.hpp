// Special functions that CUDA has and the C library lacks. All are computed in double.
#pragma once

#include "compile/prelude/host/math.hpp"

namespace heddle::host {

constexpr double ROOT_PI = 1.77245385090551602730, ROOT_TWO = 1.41421356237309504880;

// exp(x^2) erfc(x). Where erfc underflows, by its asymptotic series.
inline double scaled_erfc(double x) {
    if (x < 25) {
        const double square = x * x;
        return square > 710 ? __builtin_inf() : exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    }
    double term = 1, sum = 1;
    for (int index = 1; index < 10; index++) {
        term *= (1 - 2 * index) / (2 * x * x);
        sum += term;
    }
    return sum / (x * ROOT_PI);
}

// For |y| <= 0.5: Newton's method from the tangent at zero.
inline double central_inverse_erf(double y) {
    double x = y * ROOT_PI / 2;
    for (int step = 0; step < 5; step++) {
        x -= (erf(x) - y) * exp(x * x) * ROOT_PI / 2;
    }
    return x;
}

// For y <= 0.5: Newton's method on log erfc, which is concave and never underflows.
inline double tail_inverse_erfc(double y) {
    if (y == 0) {
        return __builtin_inf();
    }
    const double target = log(y);
    double x = sqrt(-target);
    for (int step = 0; step < 6; step++) {
        const double scaled = scaled_erfc(x);
        x += (log(scaled) - x * x - target) * scaled * ROOT_PI / 2;
    }
    return x;
}

inline double inverse_erf(double y) {
    return fabs(y) <= 0.5 ? central_inverse_erf(y) : copysign(tail_inverse_erfc(1 - fabs(y)), y);
}

inline double inverse_erfc(double y) {
    return y < 0.5 ? tail_inverse_erfc(y) : inverse_erf(1 - y);
}

// The modified Bessel function of order 0 or 1, by its power series, whose terms share one sign.
inline double bessel_i(int order, double x) {
    double term = order ? x / 2 : 1, sum = term;
    for (int index = 1; fabs(term) > fabs(sum) * 1e-17; index++) {
        term *= x * x / (4.0 * index * (index + order));
        sum += term;
    }
    return sum;
}

} // namespace heddle::host

HEDDLE_MATH(erfcx, HEDDLE_X, heddle::host::scaled_erfc(x));
HEDDLE_MATH(erfinv, HEDDLE_X, heddle::host::inverse_erf(x));
HEDDLE_MATH(erfcinv, HEDDLE_X, heddle::host::inverse_erfc(x));
HEDDLE_MATH(normcdf, HEDDLE_X, erfc(-x / heddle::host::ROOT_TWO) / 2);
HEDDLE_MATH(normcdfinv, HEDDLE_X, -heddle::host::ROOT_TWO *heddle::host::inverse_erfc(2.0 * x));
HEDDLE_MATH(cyl_bessel_i0, HEDDLE_X, heddle::host::bessel_i(0, x));
HEDDLE_MATH(cyl_bessel_i1, HEDDLE_X, heddle::host::bessel_i(1, x));
