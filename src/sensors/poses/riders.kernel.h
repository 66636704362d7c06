/* Writes the transforms of the prims that ride on bodies or are animated. An item is one rider of
 * one env. */
#ifndef SENSORS_RIDERS_KERNEL_H
#define SENSORS_RIDERS_KERNEL_H

#include "geometry/motion.kernel.h"

enum { RIDER_INSTANCE, RIDER_CAMERA, RIDER_LIGHT, RIDER_KIND_COUNT };

typedef struct KERNEL_ALIGNED rider {
    stance seat;   /* in the body or the world: of the prim, or of the outer end of its track */
    uint32_t body; /* or MOTION_NONE, like the track */
    uint32_t track;
    uint32_t kind, row; /* of the transform that it writes */
} rider;

/* The animation between a prim and its seat. */
typedef struct KERNEL_ALIGNED rider_track {
    stance offset;       /* of the prim, in the first step */
    uint32_t first, end; /* steps */
    uint32_t visibility;
} rider_track;

typedef struct KERNEL_ALIGNED body_row {
    vector3 xyz;
    float w;
} body_row;

typedef struct rider_parameters {
    uint64_t item_count;
    const rider *riders;
    const rider_track *tracks;
    motion_tables motion;
    const body_row *centers, *orientations; /* [env, body_count], like the mass frames */
    const pose *mass_frames;
    affine *transforms[RIDER_KIND_COUNT]; /* each [env, row_count] */
    uint32_t row_counts[RIDER_KIND_COUNT];
    uint32_t rider_count, body_count;
    uint32_t track_count;
} rider_parameters;

KERNEL_FUNCTION affine affine_of_stance(stance placed) {
    const basis axes = placed.axes;
    affine made = {{{{axes.x.x, axes.y.x, axes.z.x}, placed.origin.x},
                    {{axes.x.y, axes.y.y, axes.z.y}, placed.origin.y},
                    {{axes.x.z, axes.y.z, axes.z.z}, placed.origin.z}}};
    return made;
}

KERNEL_DECLARE(carry_riders);

#endif
