/* How the bodies move, as lidars and IMUs read it: in stage units, in the world. */
#ifndef SENSORS_MOVING_KERNEL_H
#define SENSORS_MOVING_KERNEL_H

#include "sensors/poses/riders.kernel.h"

typedef struct moving_bodies {
    const body_row *centers, *orientations, *velocities, *spins; /* [env, count] */
    uint64_t count;
} moving_bodies;

/* Of a point that the body carries. Without a body, which is MOTION_NONE, it stands still. */
KERNEL_FUNCTION vector3 velocity_at(const moving_bodies *bodies, uint64_t env, uint32_t body,
                                    vector3 point) {
    if (body == MOTION_NONE) {
        return splat(0);
    }
    uint64_t row = env * bodies->count + body;
    vector3 arm = subtract(point, kernel_load(&bodies->centers[row]).xyz);
    return add(kernel_load(&bodies->velocities[row]).xyz,
               cross(kernel_load(&bodies->spins[row]).xyz, arm));
}

#endif
