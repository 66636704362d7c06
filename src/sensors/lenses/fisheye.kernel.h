/* How far from a fisheye's centre a direction appears. Angles are from the view axis, in radians,
 * and radii are in the window, where the two are equal near the centre. */
#ifndef SENSORS_LENSES_FISHEYE_KERNEL_H
#define SENSORS_LENSES_FISHEYE_KERNEL_H

#include "geometry/vector.kernel.h"

enum { FISHEYE_TERMS = 4, FISHEYE_SOLVER_ROUNDS = 32 };

/* A polynomial that rises all the way to the rim. With t for the terms, it is one of
 *     radius = angle * (1 + t0 angle^2 + t1 angle^4 + t2 angle^6 + t3 angle^8)
 *     angle = first_angle + radius * (1 + t0 radius + t1 radius^2 + t2 radius^3 + t3 radius^4) */
typedef struct fisheye {
    float terms[FISHEYE_TERMS];
    float first_angle;
    uint32_t gives_angle;        /* it is the second */
    float rim_angle, rim_radius; /* of the image circle */
} fisheye;

KERNEL_FUNCTION float fisheye_value(const fisheye *curve, float at) {
    const float *terms = curve->terms;
    float power = curve->gives_angle ? at : at * at;
    float series =
        1 + power * (terms[0] + power * (terms[1] + power * (terms[2] + power * terms[3])));
    return curve->first_angle + at * series;
}

KERNEL_FUNCTION float fisheye_slope(const fisheye *curve, float at) {
    float power = curve->gives_angle ? at : at * at;
    float stride = curve->gives_angle ? 1.0F : 2.0F;
    float series = 0;
    KERNEL_UNROLLED
    for (int index = FISHEYE_TERMS; index > 0; index--) {
        series = power * (series + (1 + stride * (float)index) * curve->terms[index - 1]);
    }
    return 1 + series;
}

/* Where the polynomial has that value, from 0 to `high`: Newton's method, kept in a bracket. */
KERNEL_FUNCTION float fisheye_solve(const fisheye *curve, float value, float high) {
    float low = 0;
    float at = clamp(value - curve->first_angle, low, high);
    KERNEL_ROLLED
    for (int round = 0; round < FISHEYE_SOLVER_ROUNDS; round++) {
        float excess = fisheye_value(curve, at) - value;
        if (fabsf(excess) <= 2.5e-7F * fabsf(value)) {
            break;
        }
        low = excess < 0 ? at : low;
        high = excess < 0 ? high : at;
        float next = at - excess * kernel_reciprocal(fisheye_slope(curve, at));
        at = next >= low && next <= high ? next : 0.5F * (low + high);
    }
    return at;
}

/* Both of these are for what lies within the rim. */
KERNEL_FUNCTION float fisheye_angle(const fisheye *curve, float radius) {
    return curve->gives_angle ? fisheye_value(curve, radius)
                              : fisheye_solve(curve, radius, curve->rim_angle);
}

KERNEL_FUNCTION float fisheye_radius(const fisheye *curve, float angle) {
    return curve->gives_angle ? fisheye_solve(curve, angle, curve->rim_radius)
                              : fisheye_value(curve, angle);
}

#endif
