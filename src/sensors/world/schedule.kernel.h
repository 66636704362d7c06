/* How a launch that casts rays fills a GPU. A walk through a mesh mostly waits for its loads, so
 * what counts is how many warps are at work, and that they load the same cells. */
#ifndef SENSORS_WORLD_SCHEDULE_KERNEL_H
#define SENSORS_WORLD_SCHEDULE_KERNEL_H

#include "sensors/world/shapes.kernel.h"

/* For KERNEL_WITHIN. The walk fits these, and what waits for it may spill. */
enum { CASTING_REGISTERS = 72 };

/* Some neighbouring rays of one environment, such as a tile of pixels. */
typedef struct ray_bundle {
    uint32_t env, index;
} ray_bundle;

/* The bundle at `order` of the `total` in a launch, of which each environment has `per_env`.
 *
 * Among meshes, one bundle of all environments comes before the next. Those mostly see the same
 * part of the same mesh, and take about as long, so a block's warps end together. */
KERNEL_FUNCTION ray_bundle bundle_at(uint32_t order, uint32_t total, uint32_t per_env) {
    bool has_meshes = shape_is(SHAPE_MESH, SHAPE_MESH);
    uint32_t envs = total / per_env;
    const ray_bundle bundle = {has_meshes ? order % envs : order / per_env,
                               has_meshes ? order / envs : order % per_env};
    return bundle;
}

#endif
