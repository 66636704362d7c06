#include "sensors/images/history.kernel.h"

KERNEL_FUNCTION void keep_piece(const history_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->pieces;
    uint64_t place = item - env * parameters->pieces;
    history_piece piece = {{1, 0, 0, 0}};
    uint64_t first = 1;
    KERNEL_UNROLLED
    for (uint32_t index = 0; index < HISTORY_PART_COUNT; index++) {
        const history_part part = parameters->parts[index];
        if (place >= first && place < first + part.pieces) {
            piece = kernel_load(&part.source[env * part.pieces + (place - first)]);
        }
        first += part.pieces;
    }
    history_piece *before = &parameters->frames[2 * env * parameters->pieces + place];
    before[0] = before[parameters->pieces];
    before[parameters->pieces] = piece;
}

KERNEL(keep_frame, history_parameters, keep_piece)
