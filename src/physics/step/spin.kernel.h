/* A body that turns with no torque on it.
 *
 * Euler's method would feed a fast spin with energy. Splitting the motion into exact rotations
 * keeps the angular momentum, keeps the energy without drift, and is exact for a symmetric body. */
#ifndef PHYSICS_STEP_SPIN_KERNEL_H
#define PHYSICS_STEP_SPIN_KERNEL_H

#include "physics/step/inertia.kernel.h"

typedef struct spin {
    quaternion turn;  /* where the body's frame is after the substep, in the frame before it */
    vector3 velocity; /* in the frame after it */
} spin;

/* The rotation from the principal axes, by Jacobi's method. Leaves `inertia` diagonal. */
KERNEL_FUNCTION quaternion principal_axes(symmetric *inertia) {
    enum { MOST_ROTATIONS = 12 };
    quaternion axes = quaternion_of(splat(0), 1);
    KERNEL_ROLLED
    for (uint32_t done = 0; done < MOST_ROTATIONS; done++) {
        vector3 off = absolute(inertia->off);
        if (!(largest(off) > 1e-6F * smallest(inertia->diagonal))) {
            break;
        }
        uint32_t axis = off.x == largest(off) ? 0 : off.y == largest(off) ? 1 : 2;
        float spread = component(subtract(yzx(inertia->diagonal), zxy(inertia->diagonal)), axis);
        float angle = 0.5F * atan2f(2 * component(inertia->off, axis), spread);
        quaternion turn = rotation_about(axis_vector(axis), angle);
        basis columns = symmetric_columns(*inertia);
        *inertia = rotate_inertia(&columns, conjugate(turn));
        axes = quaternion_multiply(axes, turn);
    }
    return quaternion_normalize(axes);
}

KERNEL_CALLED spin turn_freely(symmetric inertia, vector3 velocity, float seconds) {
    quaternion axes = principal_axes(&inertia);
    vector3 moments = inertia.diagonal;
    vector3 momentum = multiply(moments, rotate_back(axes, velocity));
    float middle =
        clamp(moments.x, kernel_min(moments.y, moments.z), kernel_max(moments.y, moments.z));
    vector3 inverse = vector(1 / moments.x, 1 / moments.y, 1 / moments.z);
    vector3 excess = subtract(inverse, splat(1 / middle));
    quaternion turn = rotation_from_vector(scale(momentum, seconds / middle));
    /* About x, y, z, y and x. The middle axis has no excess. */
    KERNEL_ROLLED
    for (uint32_t part = 0; part < 5; part++) {
        uint32_t axis = part < 3 ? part : 4 - part;
        float angle =
            component(multiply(momentum, excess), axis) * (axis == 2 ? 1 : 0.5F) * seconds;
        if (angle != 0) {
            quaternion piece = rotation_about(axis_vector(axis), angle);
            momentum = rotate_back(piece, momentum);
            turn = quaternion_multiply(turn, piece);
        }
    }
    spin after = {quaternion_multiply(quaternion_multiply(axes, turn), conjugate(axes)),
                  rotate(axes, multiply(momentum, inverse))};
    return after;
}

#endif
