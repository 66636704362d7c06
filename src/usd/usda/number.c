#include "usd/usda/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "usd/scene_path.h"

enum {
    DECIDING_DIGITS = 768, /* later digits matter to a double only by not all being zero */
    EXACT_DIGITS = 15,     /* an integer of this length is exact in a double */
    EXACT_POWER = 22       /* and so is this power of ten */
};

/* The integer `digits` times ten to the `exponent`. */
typedef struct decimal {
    char digits[DECIDING_DIGITS + 32]; /* with room to print the exponent */
    int length;
    int64_t exponent;
} decimal;

static int64_t read_exponent(const char *at, const char *end) {
    bool is_negative = *at == '-';
    int64_t exponent = 0;
    for (at += !is_digit(*at); at < end && exponent < INT32_MAX; at++) {
        exponent = exponent * 10 + (*at - '0');
    }
    return is_negative ? -exponent : exponent;
}

static void read_decimal(const char *at, const char *end, decimal *number) {
    bool in_fraction = false;
    number->length = 0;
    number->exponent = 0;
    for (; at < end && *at != 'e' && *at != 'E'; at++) {
        if (*at == '.') {
            in_fraction = true;
            continue;
        }
        number->exponent -= in_fraction;
        if (number->length > DECIDING_DIGITS) {
            number->exponent++;
            number->digits[DECIDING_DIGITS] = *at == '0' ? number->digits[DECIDING_DIGITS] : '1';
        } else if (number->length || *at != '0') {
            number->digits[number->length++] = *at;
        }
    }
    if (at < end) {
        number->exponent += read_exponent(at + 1, end);
    }
}

static double decimal_to_double(decimal *number) {
    static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (!number->length) {
        return 0;
    }
    if (number->length <= EXACT_DIGITS && llabs(number->exponent) <= EXACT_POWER) {
        int64_t integer = 0;
        for (int index = 0; index < number->length; index++) {
            integer = integer * 10 + (number->digits[index] - '0');
        }
        double power = powers[llabs(number->exponent)];
        return number->exponent < 0 ? (double)integer / power : (double)integer * power;
    }
    /* With no decimal point in it, every locale reads the text alike. */
    snprintf(number->digits + number->length, sizeof number->digits - (size_t)number->length,
             "e%lld", (long long)number->exponent);
    return strtod(number->digits, NULL);
}

double number_to_double(const char *start, const char *end) {
    bool is_negative = *start == '-';
    if (start[is_negative] == 'i') {
        return -INFINITY;
    }
    decimal number;
    read_decimal(start + is_negative, end, &number);
    double magnitude = decimal_to_double(&number);
    return is_negative ? -magnitude : magnitude;
}

bool number_to_magnitude(const char *start, const char *end, uint64_t *magnitude) {
    *magnitude = 0;
    for (const char *at = start + (*start == '-'); at < end; at++) {
        if (!is_digit(*at) || __builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, *at - '0', magnitude)) {
            return false;
        }
    }
    return true;
}

float number_round_to_half(float number) {
    enum { SIGNIFICANT_BITS = 11, SMALLEST_STEP = -24, LARGEST = 65504 };
    if (!isfinite(number)) {
        return number;
    }
    int exponent;
    frexpf(number, &exponent);
    int step = exponent - SIGNIFICANT_BITS;
    step = step < SMALLEST_STEP ? SMALLEST_STEP : step;
    float rounded = ldexpf(nearbyintf(ldexpf(number, -step)), step);
    return fabsf(rounded) > LARGEST ? copysignf(INFINITY, number) : rounded;
}
