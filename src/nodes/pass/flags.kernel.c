#include "nodes/pass/flags.kernel.h"

KERNEL_FUNCTION void convert_item(const flags_parameters *parameters, uint64_t item) {
    if (parameters->narrows) {
        parameters->bytes[item] = parameters->words[item] != 0;
    } else {
        parameters->words[item] = parameters->bytes[item];
    }
}

KERNEL(convert_flags, flags_parameters, convert_item)
