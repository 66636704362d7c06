/* Numbers to decimal text. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "usd/scene_path.h"
#include "usd/usda/number.h"

enum { LARGEST_PLAIN_EXPONENT = 15, SMALLEST_PLAIN_EXPONENT = -5, MOST_DIGITS = 17 };

/* Only the digits and the exponent are taken from printf, whose decimal point is the locale's. */
static int format_digits(char *output, double number, int precision) {
    char printed[2 * NUMBER_TEXT_CAPACITY];
    snprintf(printed, sizeof printed, "%.*e", precision - 1, number);
    const char *mark = strrchr(printed, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    char digits[MOST_DIGITS + 1] = "";
    int count = 0;
    for (const char *at = printed; at < mark && count < precision; at++) {
        digits[count] = *at;
        count += is_digit(*at);
    }
    while (count > 1 && digits[count - 1] == '0') {
        count--;
    }
    bool is_plain = exponent >= SMALLEST_PLAIN_EXPONENT && exponent <= LARGEST_PLAIN_EXPONENT;
    int units = is_plain ? exponent : 0; /* the index of the digit before the point */
    char *end = output;
    if (signbit(number)) {
        *end++ = '-';
    }
    for (int index = units < 0 ? units : 0; index < count || index <= units; index++) {
        if (index == units + 1) {
            *end++ = '.';
        }
        *end++ = (char)(index >= 0 && index < count ? digits[index] : '0');
    }
    *end = '\0';
    int length = (int)(end - output);
    return length + (is_plain ? 0 : snprintf(end, NUMBER_TEXT_CAPACITY - length, "e%d", exponent));
}

static double round_to_bits(double number, int bits) {
    return bits == 64 ? number : bits == 32 ? (float)number : number_round_to_half((float)number);
}

int number_format(char output[NUMBER_TEXT_CAPACITY], double number, int bits) {
    number = round_to_bits(number, bits);
    if (!isfinite(number)) {
        const char *word = isnan(number) ? "nan" : number < 0 ? "-inf" : "inf";
        return snprintf(output, NUMBER_TEXT_CAPACITY, "%s", word);
    }
    /* Shorter text is found too, as text of this length that ends in zeros. */
    int precision = bits == 64 ? DBL_DIG : FLT_DIG;
    if (bits == 16 || fabs(number) < (bits == 64 ? DBL_MIN : FLT_MIN)) {
        precision = 1;
    }
    for (;; precision++) {
        int length = format_digits(output, number, precision);
        if (precision == MOST_DIGITS ||
            round_to_bits(number_to_double(output, output + length), bits) == number) {
            return length;
        }
    }
}
