#include "physics/playback/playback.kernel.h"

KERNEL_FUNCTION void advance_clock(const clock_parameters *parameters, uint64_t item) {
    parameters->seconds[item] += parameters->step_seconds;
}

KERNEL(advance_clocks, clock_parameters, advance_clock)

KERNEL_FUNCTION void aim_body(const aim_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->body_count;
    const animated_body own = kernel_load(&parameters->bodies[item - env * parameters->body_count]);
    uint64_t row = env * parameters->link_count + own.link;
    if (parameters->target_flags[row] % 2) {
        return; /* the user has set a target */
    }
    const stance placed = motion_apply(&parameters->motion, own.step, MOTION_NONE,
                                       motion_time(&parameters->motion, env), own.offset);
    quaternion rotation = rotation_of_axes(&placed.axes);
    vector3 center =
        pose_apply(pose_of(placed.origin, rotation), parameters->mass_frames[row].position);
    /* While its scale is 0 it has no rotation, and keeps its last target. */
    if (is_bounded(center) && is_bounded(rotation.imaginary)) {
        parameters->target_positions[row].xyz = center;
        parameters->target_orientations[row].rotation = rotation;
    }
}

KERNEL(aim_bodies, aim_parameters, aim_body)
