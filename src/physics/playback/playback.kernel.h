/* An item of `advance_clocks` is an environment, and one of `aim_bodies` is one animated kinematic
 * body of one environment. */
#ifndef PHYSICS_PLAYBACK_PLAYBACK_KERNEL_H
#define PHYSICS_PLAYBACK_PLAYBACK_KERNEL_H

#include "geometry/motion.kernel.h"
#include "physics/state.kernel.h"

typedef struct clock_parameters {
    uint64_t item_count;
    double *seconds; /* [env] */
    double step_seconds;
} clock_parameters;

typedef struct KERNEL_ALIGNED animated_body {
    stance offset; /* of the body's prim, in the step */
    uint32_t step, link;
} animated_body;

typedef struct aim_parameters {
    uint64_t item_count;
    const animated_body *bodies;
    motion_tables motion;
    const pose *mass_frames; /* [env, link_count], like the targets */
    const uint32_t *target_flags;
    padded_vector *target_positions;
    aligned_rotation *target_orientations;
    uint32_t body_count, link_count;
} aim_parameters;

KERNEL_DECLARE(advance_clocks);
KERNEL_DECLARE(aim_bodies);

#endif
