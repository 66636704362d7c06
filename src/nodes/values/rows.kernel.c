#include "nodes/values/rows.kernel.h"

/* A negative one becomes too large. */
KERNEL_FUNCTION uint64_t index_at(const rows_parameters *parameters, uint64_t slot) {
    return (uint64_t)(parameters->has_wide_indices ? ((const int64_t *)parameters->indices)[slot]
                                                   : ((const int32_t *)parameters->indices)[slot]);
}

KERNEL_FUNCTION void copy_value_byte(const rows_parameters *parameters, uint64_t item) {
    if (parameters->work == ROWS_CHECK) {
        if (index_at(parameters, item) >= parameters->envs * parameters->columns) {
            *parameters->verdict = 1;
            *parameters->flag = 1;
        }
        return;
    }
    uint64_t slot = item / parameters->bytes;
    uint64_t byte = item - slot * parameters->bytes;
    uint64_t row = parameters->indices ? index_at(parameters, slot)
                                       : slot * parameters->columns + parameters->column;
    if ((parameters->indices && *parameters->verdict) ||
        row % parameters->columns != parameters->column ||
        (parameters->mask && !parameters->mask[row])) {
        return;
    }
    uint8_t *own = &parameters->own[row / parameters->columns * parameters->bytes + byte];
    uint64_t first = parameters->work == ROWS_FILL ? 0 : row * parameters->bytes;
    if (parameters->work == ROWS_READ) {
        parameters->array[first + byte] = *own;
    } else {
        *own = parameters->array[first + byte];
    }
}

KERNEL(copy_value_rows, rows_parameters, copy_value_byte)
