#include "nodes/half.h"

#include <math.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7E00,
    HALF_BINADE = 0x400, /* values with one exponent */
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -14
};

uint16_t half_from_double(double number) {
    int sign = signbit(number) ? HALF_SIGN : 0;
    double size = fabs(number);
    if (!(size < 0x1p16)) {
        return sign + (isnan(number) ? HALF_NAN : HALF_INFINITY);
    }
    int exponent = size < 0x1p-14 ? HALF_LEAST_EXPONENT : ilogb(size);
    /* The leading one, and any carry from rounding, spill into the exponent field. */
    int steps = (int)nearbyint(ldexp(size, HALF_FRACTION_BITS - exponent));
    return sign + (exponent - HALF_LEAST_EXPONENT) * HALF_BINADE + steps;
}

double half_to_double(uint16_t half) {
    int magnitude = half % HALF_SIGN, field = magnitude / HALF_BINADE;
    double size = ldexp(magnitude % HALF_BINADE, HALF_LEAST_EXPONENT - HALF_FRACTION_BITS);
    if (magnitude >= HALF_INFINITY) {
        size = magnitude > HALF_INFINITY ? NAN : INFINITY;
    } else if (field) {
        size = ldexp(size + 0x1p-14, field - 1);
    }
    return half >= HALF_SIGN ? -size : size;
}
