/* Rows of settings, as kernels find them. */
#ifndef SENSORS_TABLES_KERNEL_H
#define SENSORS_TABLES_KERNEL_H

#include "device/kernel.h"

typedef struct table_rows {
    const void *first;
    uint64_t stride; /* rows from one environment to the next; 0 while all share theirs */
} table_rows;

#define TABLE_ROW(type, rows, env, row)                                                            \
    ((const type *)(rows).first + ((env) * (rows).stride + (row)))

#endif
