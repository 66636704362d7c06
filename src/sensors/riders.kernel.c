/* A body that is not finite gives a transform that is not, which the renderer hides. */
#include "sensors/riders.kernel.h"

KERNEL_FUNCTION void carry_rider(const rider_parameters *parameters, uint64_t item) {
    uint64_t env = item / parameters->rider_count;
    const rider own = kernel_load(&parameters->riders[item - env * parameters->rider_count]);
    uint64_t body = env * parameters->body_count + own.body;
    const body_row center = kernel_load(&parameters->centers[body]);
    const body_row turn = kernel_load(&parameters->orientations[body]);
    const basis axes = basis_of(quaternion_normalize(quaternion_of(turn.xyz, turn.w)));

    vector3 from_center = subtract(own.origin, parameters->mass_frames[body].position);
    vector3 origin = add(center.xyz, basis_apply(&axes, from_center));
    vector3 x = basis_apply(&axes, own.axes.x);
    vector3 y = basis_apply(&axes, own.axes.y);
    vector3 z = basis_apply(&axes, own.axes.z);
    const affine carried = {
        {{{x.x, y.x, z.x}, origin.x}, {{x.y, y.y, z.y}, origin.y}, {{x.z, y.z, z.z}, origin.z}}};
    parameters->transforms[own.kind][env * parameters->row_counts[own.kind] + own.row] = carried;
}

KERNEL(carry_riders, rider_parameters, carry_rider)
