/* A body that is not finite gives a transform that is not, which the renderer hides. It hides one
 * of zeros too. */
#include "sensors/poses/riders.kernel.h"

#ifndef RIDERS_ARE_ANIMATED
#define RIDERS_ARE_ANIMATED 1
#endif

KERNEL_FUNCTION stance on_body(const rider_parameters *parameters, uint64_t body, stance seat) {
    const body_row center = kernel_load(&parameters->centers[body]);
    const body_row turn = kernel_load(&parameters->orientations[body]);
    const stance carrier = {basis_of(quaternion_normalize(quaternion_of(turn.xyz, turn.w))),
                            center.xyz};
    seat.origin = subtract(seat.origin, parameters->mass_frames[body].position);
    return stance_multiply(&carrier, &seat);
}

KERNEL_FUNCTION void carry_rider(const rider_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->rider_count;
    const rider own = kernel_load(&parameters->riders[item - env * parameters->rider_count]);
    affine *row =
        &parameters->transforms[own.kind][env * parameters->row_counts[own.kind] + own.row];
    stance placed = own.seat;
    if (RIDERS_ARE_ANIMATED && own.track != MOTION_NONE) {
        const rider_track track = kernel_load(&parameters->tracks[own.track]);
        double time = motion_time(&parameters->motion, env);
        if (!motion_is_visible(&parameters->motion, track.visibility, time)) {
            const affine hidden = {{{{0, 0, 0}, 0}, {{0, 0, 0}, 0}, {{0, 0, 0}, 0}}};
            *row = hidden;
            return;
        }
        const stance moved =
            motion_apply(&parameters->motion, track.first, track.end, time, track.offset);
        placed = stance_multiply(&own.seat, &moved);
    }
    if (own.body != MOTION_NONE) {
        placed = on_body(parameters, env * parameters->body_count + own.body, placed);
    }
    *row = affine_of_stance(placed);
}

KERNEL(carry_riders, rider_parameters, carry_rider)
