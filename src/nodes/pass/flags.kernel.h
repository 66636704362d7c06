/* Copies flags between bytes and the words that a structured buffer has. An item is a flag. */
#ifndef NODES_PASS_FLAGS_KERNEL_H
#define NODES_PASS_FLAGS_KERNEL_H

#include "device/kernel.h"

typedef struct flags_parameters {
    uint64_t item_count;
    uint8_t *bytes;
    uint32_t *words;
    uint64_t narrows; /* from the words to the bytes */
} flags_parameters;

KERNEL_DECLARE(convert_flags);

#endif
