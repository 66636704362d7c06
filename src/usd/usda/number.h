/* Decimal text to numbers, whatever the process's locale. The text is a number token. */
#ifndef USD_USDA_NUMBER_H
#define USD_USDA_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Correctly rounded. */
double number_to_double(const char *start, const char *end);
/* The size of an integer, without its sign. False for any other number, or beyond 64 bits. */
bool number_to_magnitude(const char *start, const char *end, uint64_t *magnitude);
/* The nearest number that a 16-bit float holds. */
float number_round_to_half(float number);

#endif
