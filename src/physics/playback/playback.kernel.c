#include "physics/playback/playback.kernel.h"

KERNEL_FUNCTION void advance_clock(const clock_parameters *parameters, uint64_t item) {
    parameters->seconds[item] += parameters->step_seconds;
}

KERNEL(advance_clocks, clock_parameters, advance_clock)

/* Drops the scale as the scene does for a body at rest: a mirror is -1 on every axis. */
KERNEL_FUNCTION quaternion rotation_of(const basis *axes) {
    vector3 z = normalize(cross(normalize(axes->x), axes->y));
    vector3 x = scale(normalize(axes->x), dot(z, axes->z) < 0 ? -1.0F : 1.0F);
    vector3 y = cross(z, x);
    /* Each of these is a multiple of the quaternion, and the one with the largest part is best. */
    vector3 turn = vector(y.z - z.y, z.x - x.z, x.y - y.x);
    quaternion best = quaternion_of(turn, 1 + x.x + y.y + z.z);
    if (best.real < 1 && x.x >= y.y && x.x >= z.z) {
        best = quaternion_of(vector(1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z), turn.x);
    } else if (best.real < 1 && y.y >= z.z) {
        best = quaternion_of(vector(x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y), turn.y);
    } else if (best.real < 1) {
        best = quaternion_of(vector(z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z), turn.z);
    }
    return quaternion_normalize(best);
}

KERNEL_FUNCTION void aim_body(const aim_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->body_count;
    const animated_body own = kernel_load(&parameters->bodies[item - env * parameters->body_count]);
    uint64_t row = env * parameters->link_count + own.link;
    if (parameters->target_flags[row] % 2) {
        return; /* the user has set a target */
    }
    const stance placed = motion_apply(&parameters->motion, own.step, MOTION_NONE,
                                       motion_time(&parameters->motion, env), own.offset);
    quaternion rotation = rotation_of(&placed.axes);
    vector3 center =
        pose_apply(pose_of(placed.origin, rotation), parameters->mass_frames[row].position);
    /* While its scale is 0 it has no rotation, and keeps its last target. */
    if (is_bounded(center) && is_bounded(rotation.imaginary)) {
        parameters->target_positions[row].xyz = center;
        parameters->target_orientations[row].rotation = rotation;
    }
}

KERNEL(aim_bodies, aim_parameters, aim_body)
