/* The path tracer's parameters. An item is a pixel, and a launch adds one round of samples to a
 * window of the batch's pixels. */
#ifndef SENSORS_PATH_PATH_KERNEL_H
#define SENSORS_PATH_PATH_KERNEL_H

#include "sensors/camera/picture.kernel.h"
#include "sensors/path/sequence.kernel.h"

/* A warp's pixels. */
enum { PATCH_WIDTH = 8, PATCH_HEIGHT = 4, PATCH_PIXELS = PATCH_WIDTH * PATCH_HEIGHT };

/* A table of these has a row for each roughness, and a column for each square root of the eye's
 * cosine. Both go evenly from 0 to 1. */
typedef struct facet_albedo {
    float single, fresnel; /* what single_bounce_albedo and mean_fresnel estimate */
} facet_albedo;

enum { ALBEDO_SIDE = 24 };

/* A grid over a dome's map, with the top row first. */
typedef struct KERNEL_ALIGNED sky_chances {
    /* Runs of sums that go from 0 to 1: [height + 1] of the rows' chances, and then for each row
     * [width + 1] of its cells'. NULL without a texture. */
    const float *sums;
    uint32_t width, height;
} sky_chances;

KERNEL_FUNCTION uint32_t sky_row_start(const sky_chances *grid, uint32_t row) {
    return grid->height + 1 + row * (grid->width + 1);
}

/* An emissive instance. */
typedef struct KERNEL_ALIGNED glow {
    vector3 center; /* in the prim's own coordinates, like `half_size` */
    uint32_t instance;
    vector3 half_size;
    float brightness;
} glow;

typedef struct glow_table {
    const glow *first;
    const affine *transforms; /* [env, instance_count] */
    uint32_t count, instance_count;
} glow_table;

typedef struct path_parameters {
    uint64_t item_count;
    uint64_t first_item; /* among [env, patch, PATCH_PIXELS] */
    picture drawn;
    const facet_albedo *albedos;
    const sky_chances *skies; /* like the lights' maps */
    glow_table glows;
    vector3 *totals; /* [item_count] of the earlier rounds; NULL if there is only one */
    uint64_t first_env;
    uint32_t key; /* from the seed */
    uint32_t first_sample, end_sample, samples;
    uint32_t bounces;
    float firefly_limit; /* in exposed light */
} path_parameters;

/* A kernel that is not specialised reads this from a `const path_parameters *tracer`. */
#ifndef PATH_HAS_GLOWS
#define PATH_HAS_GLOWS (tracer->glows.count != 0)
#endif

KERNEL_FUNCTION uint32_t patches_over(uint32_t pixels, uint32_t side) {
    return (pixels + side - 1) / side;
}

KERNEL_DECLARE(draw_paths);

#endif
