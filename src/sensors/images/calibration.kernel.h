/* Reports the views that a product was drawn with. An item is one tile of one environment. */
#ifndef SENSORS_IMAGES_CALIBRATION_KERNEL_H
#define SENSORS_IMAGES_CALIBRATION_KERNEL_H

#include "sensors/images/kinds.kernel.h"

/* The terms, the first angle, whether the curve gives the angle, and the rim's angle. */
enum { FISHEYE_NUMBERS = FISHEYE_TERMS + 3 };

typedef struct calibration_parameters {
    uint64_t item_count;
    const camera_view *views; /* [env, tile] */
    const uint8_t *mask;      /* [env], or NULL */
    /* Each is [env, tile, ...], or NULL if it is not wanted. */
    float *intrinsics, *view, *projection, *clipping, *unit, *curve;
    int32_t *resolution, *lens;
    uint32_t tile_count, width, height;
    float meters_per_unit;
} calibration_parameters;

KERNEL_DECLARE(report_calibration);

#endif
