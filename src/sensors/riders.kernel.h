/* Writes the transforms of the prims that ride on bodies. An item is one rider of one env. */
#ifndef SENSORS_RIDERS_KERNEL_H
#define SENSORS_RIDERS_KERNEL_H

#include "geometry/pose.kernel.h"

enum { RIDER_INSTANCE, RIDER_CAMERA, RIDER_KIND_COUNT };

typedef struct KERNEL_ALIGNED rider {
    basis axes;     /* the prim's, in the body, with their scale */
    vector3 origin; /* likewise */
    uint32_t body;
    uint32_t kind, row; /* of the transform that it writes */
} rider;

typedef struct KERNEL_ALIGNED body_row {
    vector3 xyz;
    float w;
} body_row;

typedef struct rider_parameters {
    uint64_t item_count;
    const rider *riders;
    const body_row *centers, *orientations; /* [env, body_count], like the mass frames */
    const pose *mass_frames;
    affine *transforms[RIDER_KIND_COUNT]; /* each [env, row_count] */
    uint32_t row_counts[RIDER_KIND_COUNT];
    uint32_t rider_count, body_count;
} rider_parameters;

KERNEL_DECLARE(carry_riders);

#endif
