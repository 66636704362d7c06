/* Casts a lidar's beams. An item is a place in a group, so a warp's beams are neighbours. */
#ifndef SENSORS_LIDAR_CAST_KERNEL_H
#define SENSORS_LIDAR_CAST_KERNEL_H

#include "sensors/lidar/scan.kernel.h"
#include "sensors/looks/surface.kernel.h"

/* What a lidar knows of an instance or an alternative. */
typedef struct KERNEL_ALIGNED lidar_target {
    uint32_t body; /* of an instance, or MOTION_NONE */
    float opacity;
} lidar_target;

typedef struct lidar_cast_parameters {
    uint64_t item_count;
    lidar_parameters lidar;
    world view;
    looks paint;
    moving_bodies bodies;
    const lidar_target *targets;   /* [look] */
    float half_width, half_height; /* of a beam, at a distance of 1 */
} lidar_cast_parameters;

KERNEL_DECLARE(cast_beams);

#endif
