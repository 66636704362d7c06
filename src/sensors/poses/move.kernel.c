#include "sensors/poses/move.kernel.h"

KERNEL_FUNCTION void write_numbers(const move_parameters *parameters, uint64_t item) {
    for (uint32_t index = 0; index < MOVE_MAX_NUMBERS; index++) {
        if (index < parameters->count) {
            parameters->first[item * parameters->stride + index] = parameters->numbers[index];
        }
    }
}

KERNEL(write_placement, move_parameters, write_numbers)
