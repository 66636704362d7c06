/* Makes a product's views. An item is one tile of one env. */
#ifndef SENSORS_LENSES_AIM_KERNEL_H
#define SENSORS_LENSES_AIM_KERNEL_H

#include "sensors/lenses/view.kernel.h"

typedef struct KERNEL_ALIGNED tile_lens {
    camera_view view; /* all but its place and axes */
    uint32_t camera;
} tile_lens;

typedef struct aim_parameters {
    uint64_t item_count;
    const tile_lens *tiles;   /* [tile_count] */
    const affine *transforms; /* [env, camera_count] */
    camera_view *views;       /* [env, tile_count] */
    uint32_t tile_count, camera_count;
} aim_parameters;

KERNEL_DECLARE(aim_cameras);

#endif
