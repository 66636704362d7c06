/* Adds one to a count. It has one item. */
#ifndef NODES_PASS_COUNTER_KERNEL_H
#define NODES_PASS_COUNTER_KERNEL_H

#include "device/kernel.h"

typedef struct counter_parameters {
    uint64_t item_count;
    uint64_t *count;
} counter_parameters;

KERNEL_DECLARE(advance_counter);

#endif
