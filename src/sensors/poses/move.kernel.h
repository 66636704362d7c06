/* Writes a few numbers to each of some places, with no copy from the host. An item is a place. */
#ifndef SENSORS_MOVE_KERNEL_H
#define SENSORS_MOVE_KERNEL_H

#include "device/kernel.h"

enum { MOVE_MAX_NUMBERS = 12 };

typedef struct move_parameters {
    uint64_t item_count;
    float *first;
    uint64_t stride, count; /* floats */
    float numbers[MOVE_MAX_NUMBERS];
} move_parameters;

KERNEL_DECLARE(write_placement);

#endif
