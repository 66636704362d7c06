#include "nodes/pass/counter.kernel.h"

KERNEL_FUNCTION void advance_item(const counter_parameters *parameters, uint64_t item) {
    parameters->count[item]++;
}

KERNEL(advance_counter, counter_parameters, advance_item)
