/* Fills memory with zeros, CLEAR_ITEM_BYTES per item. */
#ifndef FRAME_CLEAR_KERNEL_H
#define FRAME_CLEAR_KERNEL_H

#include "device/kernel.h"

enum { CLEAR_ITEM_BYTES = 16 };

typedef struct clear_parameters {
    uint64_t item_count;
    uint8_t *address; /* aligned to CLEAR_ITEM_BYTES */
    uint64_t bytes;
} clear_parameters;

KERNEL_DECLARE(clear_memory);

#endif
