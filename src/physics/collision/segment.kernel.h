/* Points and line segments against a box that is centred on the origin and lies along the axes. */
#ifndef PHYSICS_COLLISION_SEGMENT_KERNEL_H
#define PHYSICS_COLLISION_SEGMENT_KERNEL_H

#include "geometry/pose.kernel.h"

typedef struct interval {
    float low, high; /* empty if low > high */
} interval;

/* The points center + t * axis, for t within `reach` of 0. */
typedef struct line_segment {
    vector3 center, axis;
    float reach;
} line_segment;

/* A unit vector, and how far apart two solids are along it. */
typedef struct parting {
    vector3 normal;
    float distance;
} parting;

KERNEL_FUNCTION interval interval_of(float low, float high) {
    interval made = {low, high};
    return made;
}

KERNEL_FUNCTION parting parting_of(vector3 normal, float distance) {
    parting made = {normal, distance};
    return made;
}

KERNEL_FUNCTION vector3 segment_at(line_segment line, float t) {
    return add_scaled(line.center, line.axis, t);
}

KERNEL_FUNCTION uint32_t largest_axis(vector3 a) {
    return a.z >= a.x && a.z >= a.y ? 2 : a.y >= a.x ? 1 : 0;
}

/* `a` or its opposite, whichever points along `direction`. */
KERNEL_FUNCTION vector3 turned_towards(vector3 a, vector3 direction) {
    return scale(a, copysignf(1, dot(a, direction)));
}

/* The part of `span` where start + t * rate is not above 0. */
KERNEL_FUNCTION interval clip_below(interval span, float start, float rate) {
    float crossing = -start * safe_reciprocal(rate);
    return rate < -TINY_DIVISOR ? interval_of(kernel_max(span.low, crossing), span.high)
                                : interval_of(span.low, kernel_min(span.high, crossing));
}

/* The part of `span` where start + t * rate is within `half` of 0. */
KERNEL_FUNCTION interval clip_to_slab(interval span, float start, float rate, float half) {
    float inverse = safe_reciprocal(rate);
    float first = (-half - start) * inverse;
    float second = (half - start) * inverse;
    return interval_of(kernel_max(span.low, kernel_min(first, second)),
                       kernel_min(span.high, kernel_max(first, second)));
}

/* From the nearest point of the box to `point`. */
KERNEL_FUNCTION vector3 beyond_box(vector3 point, vector3 half) {
    return subtract(point, minimum(maximum(point, negate(half)), half));
}

KERNEL_FUNCTION parting point_from_box(vector3 point, vector3 half) {
    vector3 beyond = beyond_box(point, half);
    float squared = dot(beyond, beyond);
    if (squared > TINY_DIVISOR) {
        float inverse = kernel_rsqrt(squared);
        return parting_of(scale(beyond, inverse), squared * inverse);
    }
    vector3 heights = subtract(absolute(point), half);
    return parting_of(turned_towards(axis_vector(largest_axis(heights)), point), largest(heights));
}

/* Where the segment is nearest to the box. The slope of the squared distance rises, and is linear
 * between the planes of the faces, so its root is bracketed by those and then interpolated. */
KERNEL_FUNCTION float segment_nearest_box(line_segment line, vector3 half) {
    interval span = interval_of(-line.reach, line.reach);
    float low_slope = dot(line.axis, beyond_box(segment_at(line, span.low), half));
    float high_slope = dot(line.axis, beyond_box(segment_at(line, span.high), half));
    if (low_slope >= 0 || high_slope <= 0) {
        return low_slope >= 0 ? span.low : span.high;
    }
    KERNEL_ROLLED
    for (uint32_t face = 0; face < 6; face++) {
        uint32_t axis = face / 2;
        float plane = face % 2 ? component(half, axis) : -component(half, axis);
        float t =
            (plane - component(line.center, axis)) * safe_reciprocal(component(line.axis, axis));
        if (t > span.low && t < span.high) {
            float slope = dot(line.axis, beyond_box(segment_at(line, t), half));
            span = slope < 0 ? interval_of(t, span.high) : interval_of(span.low, t);
            low_slope = slope < 0 ? slope : low_slope;
            high_slope = slope < 0 ? high_slope : slope;
        }
    }
    return span.low - (span.high - span.low) * low_slope * safe_reciprocal(high_slope - low_slope);
}

#endif
