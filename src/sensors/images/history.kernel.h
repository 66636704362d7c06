/* Keeps two frames of what a camera saw. An item is one piece of a frame, in one environment. */
#ifndef SENSORS_IMAGES_HISTORY_KERNEL_H
#define SENSORS_IMAGES_HISTORY_KERNEL_H

#include "device/kernel.h"

/* A frame is a piece that marks it as held, and then these parts. */
enum { HISTORY_VIEWS, HISTORY_PLACEMENTS, HISTORY_NODES, HISTORY_PART_COUNT };

typedef struct KERNEL_ALIGNED history_piece {
    uint32_t words[4];
} history_piece;

typedef struct history_part {
    const history_piece *source; /* [env, pieces] */
    uint64_t pieces;
} history_part;

typedef struct history_parameters {
    uint64_t item_count;
    history_piece *frames; /* [env, 2, pieces]: the one before, and the latest */
    uint64_t pieces;
    history_part parts[HISTORY_PART_COUNT];
} history_parameters;

KERNEL_DECLARE(keep_frame);

#endif
