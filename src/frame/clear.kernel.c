#include "frame/clear.kernel.h"

typedef struct KERNEL_ALIGNED clear_piece {
    uint32_t words[CLEAR_ITEM_BYTES / sizeof(uint32_t)];
} clear_piece;

KERNEL_FUNCTION void clear_item(const clear_parameters *parameters, uint64_t item) {
    uint64_t first = item * CLEAR_ITEM_BYTES;
    if (first + CLEAR_ITEM_BYTES <= parameters->bytes) {
        const clear_piece zeros = {{0}};
        ((clear_piece *)parameters->address)[item] = zeros;
        return;
    }
    for (uint64_t index = first; index < parameters->bytes; index++) {
        parameters->address[index] = 0;
    }
}

KERNEL(clear_memory, clear_parameters, clear_item)
