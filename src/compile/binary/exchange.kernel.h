/* Copies one image between linear memory and a surface, a pixel per item. */
#ifndef COMPILE_BINARY_EXCHANGE_KERNEL_H
#define COMPILE_BINARY_EXCHANGE_KERNEL_H

#include "device/kernel.h"

typedef struct exchange_parameters {
    uint64_t item_count;
    uint8_t *pixels; /* dense, and aligned to a texel unless that is padded */
    uint64_t surface;
    uint32_t width;
    uint32_t pixel_bytes;
    uint32_t texel_bytes; /* a power of two: more than a pixel of three lanes */
    uint32_t is_to_surface;
} exchange_parameters;

#endif
