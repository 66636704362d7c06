#include "usd/usda/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "usd/scene_path.h"

enum {
    DECIDING_DIGITS = 768, /* later digits matter to a double only by not all being zero */
    SCANNED_DIGITS = 19,   /* these fit 64 bits */
    EXACT_POWER = 22,      /* of ten, in a double */
    DIVISOR_POWER = 27     /* of five, in 63 bits */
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
    if (!number->length) {
        return 0;
    }
    /* With no decimal point in it, every locale reads the text alike. */
    snprintf(number->digits + number->length, sizeof number->digits - (size_t)number->length,
             "e%lld", (long long)number->exponent);
    return strtod(number->digits, NULL);
}

/* digits / 10^places, from a quotient with spare bits, of which the last marks a remainder. */
static double divide_exactly(uint64_t digits, int places) {
    uint64_t divisor = 1;
    for (int left = places; left; left--) {
        divisor *= 5;
    }
    int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(divisor);
    unsigned __int128 dividend = (unsigned __int128)digits << (unsigned)shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    bool is_inexact = (unsigned __int128)quotient * divisor != dividend;
    return ldexp((double)(quotient | is_inexact), -shift - places);
}

static bool scale_exactly(uint64_t digits, int64_t exponent, double *number) {
    static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (digits <= 1ULL << 53U && llabs(exponent) <= EXACT_POWER) {
        double power = powers[llabs(exponent)];
        *number = exponent < 0 ? (double)digits / power : (double)digits * power;
        return true;
    }
    if (!digits || exponent > 0 || exponent < -DIVISOR_POWER) {
        return false;
    }
    *number = divide_exactly(digits, (int)-exponent);
    return true;
}

/* `length` counts the digits from the first that is not zero. */
static const char *scan_digits(const char *at, uint64_t *digits, int *length) {
    for (; is_digit(*at) && *length <= SCANNED_DIGITS; at++) {
        *digits = *digits * 10 + (uint64_t)(*at - '0');
        *length += *length || *at != '0';
    }
    return at;
}

const char *number_scan(const char *start, double *number) {
    const char *at = start + (*start == '-');
    if (!is_digit(*at)) {
        return NULL;
    }
    uint64_t digits = 0;
    int length = 0;
    int64_t exponent = 0;
    at = scan_digits(at, &digits, &length);
    if (*at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &digits, &length);
        exponent = fraction - at;
    }
    if (*at == 'e' || *at == 'E') {
        const char *sign = at + 1;
        at = sign + (*sign == '-' || *sign == '+');
        if (!is_digit(*at)) {
            return NULL;
        }
        at += strspn(at, "0123456789");
        exponent += read_exponent(sign, at);
    }
    if (length > SCANNED_DIGITS || !scale_exactly(digits, exponent, number)) {
        return NULL;
    }
    *number = *start == '-' ? -*number : *number;
    return at;
}

double number_to_double(const char *start, const char *end) {
    double scanned = 0;
    if (number_scan(start, &scanned) == end) {
        return scanned;
    }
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
