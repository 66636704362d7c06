/* Decimal text to numbers and back, whatever the process's locale. */
#ifndef USD_USDA_NUMBER_H
#define USD_USDA_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Correctly rounded. The text is a number token. */
double number_to_double(const char *start, const char *end);
/* The same, quickly, for most numbers that are written in digits. Returns the number's end, or NULL
 * if that kind is not at `start`. */
const char *number_scan(const char *start, double *number);
/* The size of an integer, without its sign. False for any other number, or beyond 64 bits. */
bool number_to_magnitude(const char *start, const char *end, uint64_t *magnitude);
/* The nearest number that a 16-bit float holds. */
float number_round_to_half(float number);

enum { NUMBER_TEXT_CAPACITY = 32 };

/* The shortest text that reads back the same at a precision of 16, 32 or 64 bits. Returns its
 * length. */
int number_format(char output[NUMBER_TEXT_CAPACITY], double number, int bits);

#endif
