/* Single numbers of any of DLPack's scalar types, in the host's byte order, at any address. */
#ifndef CLI_FORMATS_NUMBERS_H
#define CLI_FORMATS_NUMBERS_H

#include "console.h"

double number_read(DLDataType type, const unsigned char *lane);

/* Rounds to the nearest value of a floating-point type. False if the type cannot hold the number:
 * it is out of range, or has a fraction that an integer would lose. */
bool number_write(DLDataType type, double number, unsigned char *lane);

/* Between linear light and sRGB's levels, both from 0 to 1. */
double srgb_decode(double level);
double srgb_encode(double light); /* clamps; NaN gives 0 */

static inline bool is_unsigned_of(DLDataType type, int bits) {
    return type.code == kDLUInt && type.bits == bits;
}

typedef struct dtype_name {
    char text[16];
} dtype_name;

/* Such as "float32". */
dtype_name name_dtype(DLDataType type);

#endif
