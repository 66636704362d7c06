#include "formats/numbers.h"

#include <math.h>
#include <stdio.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00 };

/* Every lane starts at the first byte, so integers of any width share `bits` (little-endian). */
typedef union lane_value {
    uint64_t bits;
    float single;
    double real;
} lane_value;

static double half_to_double(unsigned half) {
    unsigned exponent = half / 1024U % 32, fraction = half % 1024U;
    double size = exponent ? ldexp(1024 + fraction, (int)exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) {
        size = fraction ? NAN : INFINITY;
    }
    return half >= HALF_SIGN ? -size : size;
}

static unsigned half_from_double(double number) {
    double size = fabs(number);
    unsigned sign = signbit(number) ? HALF_SIGN : 0;
    if (!(size < 65520)) {
        return sign + (isnan(number) ? HALF_NAN : HALF_INFINITY);
    }
    /* A fraction that rounds up to 2048 carries into the exponent. */
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign + (unsigned)(exponent + 14) * 1024 + (unsigned)lrint(ldexp(size, 10 - exponent));
}

double number_read(DLDataType type, const unsigned char *lane) {
    lane_value stored = {0};
    memcpy(&stored, lane, type.bits / 8);
    if (type.code == kDLFloat) {
        return type.bits == 16   ? half_to_double(stored.bits)
               : type.bits == 32 ? stored.single
                                 : stored.real;
    }
    if (type.code == kDLInt) {
        uint64_t sign = 1ULL << (type.bits - 1U);
        return (double)(int64_t)((stored.bits ^ sign) - sign);
    }
    return (double)stored.bits;
}

bool number_write(DLDataType type, double number, unsigned char *lane) {
    lane_value stored = {.real = number};
    bool fits = true;
    if (type.code != kDLFloat) {
        double end = type.code == kDLBool ? 2 : ldexp(1, type.bits - (type.code == kDLInt));
        fits =
            number >= (type.code == kDLInt ? -end : 0) && number < end && floor(number) == number;
        stored.bits = !fits ? 0 : number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    } else if (type.bits == 16) {
        stored.bits = half_from_double(number);
        fits = isinf(number) || stored.bits % HALF_SIGN != HALF_INFINITY;
    } else if (type.bits == 32) {
        stored.single = (float)number;
        fits = isinf(number) || !isinf(stored.single);
    }
    memcpy(lane, &stored, type.bits / 8);
    return fits;
}

double srgb_decode(double level) {
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

double srgb_encode(double light) {
    if (!(light > 0.0031308)) {
        return light > 0 ? 12.92 * light : 0;
    }
    return light < 1 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 1;
}

dtype_name name_dtype(DLDataType type) {
    dtype_name name = {"bool"};
    if (type.code != kDLBool) {
        const char *kind = type.code == kDLFloat ? "float" : type.code == kDLInt ? "int" : "uint";
        snprintf(name.text, sizeof name.text, "%s%d", kind, type.bits);
    }
    return name;
}
