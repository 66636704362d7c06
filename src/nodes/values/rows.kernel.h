/* Copies between one value's rows and an array that holds those of several. An item is a byte. */
#ifndef NODES_VALUES_ROWS_KERNEL_H
#define NODES_VALUES_ROWS_KERNEL_H

#include "device/kernel.h"

enum {
    ROWS_READ,
    ROWS_WRITE,
    ROWS_FILL, /* writes the array's one row to every environment */
    ROWS_CHECK /* an item is an index */
};

typedef struct rows_parameters {
    uint64_t item_count;
    uint8_t *own;   /* [env, bytes] */
    uint8_t *array; /* [env, columns, bytes] */
    uint64_t bytes, envs, columns, column;
    const uint8_t *mask; /* [env, columns], or NULL */
    const void *indices; /* of the array's rows, or NULL */
    uint32_t *verdict;   /* non-zero if one of them is bad */
    volatile uint32_t *flag;
    uint32_t work, has_wide_indices;
} rows_parameters;

KERNEL_DECLARE(copy_value_rows);

#endif
