/* Makes a product's views. An item is one tile of one env. */
#ifndef SENSORS_LENSES_AIM_KERNEL_H
#define SENSORS_LENSES_AIM_KERNEL_H

#include "geometry/lens.kernel.h"
#include "geometry/pose.kernel.h"
#include "sensors/lenses/view.kernel.h"
#include "sensors/tables.kernel.h"

typedef struct aim_parameters {
    uint64_t item_count;
    const uint32_t *cameras;  /* [tile_count] */
    table_rows lenses;        /* lens_settings [camera_count] */
    const affine *transforms; /* [env, camera_count] */
    camera_view *views;       /* [env, tile_count] */
    double aspect;
    uint32_t tile_count, camera_count;
    uint32_t width, height; /* of a tile, in pixels */
    uint32_t policy, unused;
} aim_parameters;

KERNEL_FUNCTION uint32_t lens_of_model(uint32_t model) {
    return lens_is_fisheye(model)        ? LENS_FISHEYE
           : model == MODEL_ORTHOGRAPHIC ? LENS_ORTHOGRAPHIC
                                         : LENS_PERSPECTIVE;
}

KERNEL_DECLARE(aim_cameras);

#endif
