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

/* What the floats of one value must be, beyond each lying in its range. */
typedef enum knob_rule { KNOB_PLAIN, KNOB_ASCENDING, KNOB_QUATERNION, KNOB_AFFINE } knob_rule;

#endif
