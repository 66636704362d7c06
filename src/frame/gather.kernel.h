/* Copies a strided tensor into a dense one, one run of adjacent bytes per item. */
#ifndef FRAME_GATHER_KERNEL_H
#define FRAME_GATHER_KERNEL_H

#include "device/kernel.h"

enum { GATHER_MAX_RANK = 10 };

typedef struct gather_parameters {
    uint64_t item_count;
    uint8_t *destination;
    const uint8_t *source;
    uint64_t run_bytes;
    int64_t rank;
    int64_t shape[GATHER_MAX_RANK];
    int64_t strides[GATHER_MAX_RANK]; /* of the source, in bytes; may be zero or negative */
} gather_parameters;

KERNEL_DECLARE(gather);

#endif
