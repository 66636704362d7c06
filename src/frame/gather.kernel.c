#include "frame/gather.kernel.h"

KERNEL_FUNCTION void gather_run(const gather_parameters *parameters, uint64_t item) {
    const uint8_t *source = parameters->source;
    uint64_t remaining = item;
    for (int64_t axis = parameters->rank - 1; axis >= 0; axis--) {
        uint64_t extent = (uint64_t)parameters->shape[axis];
        source += (int64_t)(remaining % extent) * parameters->strides[axis];
        remaining /= extent;
    }
    uint8_t *destination = parameters->destination + item * parameters->run_bytes;
    for (uint64_t index = 0; index < parameters->run_bytes; index++) {
        destination[index] = source[index];
    }
}

KERNEL(gather, gather_parameters, gather_run)
