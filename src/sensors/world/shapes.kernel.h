/* Rays against the analytic shapes, each in a space where it is centred, has its axis along z and
 * reaches from -1 to 1. A capsule has radius 1, and a cone has its apex at z = 1. */
#ifndef SENSORS_SHAPES_KERNEL_H
#define SENSORS_SHAPES_KERNEL_H

#include "geometry/vector.kernel.h"

enum {
    SHAPE_MESH,
    SHAPE_SPHERE,
    SHAPE_CUBE,
    SHAPE_CAPSULE,
    SHAPE_CYLINDER,
    SHAPE_CONE,
    SHAPE_PLANE,
    SHAPE_HIDDEN
};

/* A bit for each shape that the scene has. */
#ifndef WORLD_SHAPES
#define WORLD_SHAPES 0xff
#endif

/* A flat face is named by the axis of its normal. FACE_INSIDE is added for its inner side. */
enum { FACE_X, FACE_Y, FACE_Z, FACE_CURVED, FACE_INSIDE };

/* All these shapes are convex, so a ray is inside one for a single stretch. It misses unless
 * enter <= leave. */
typedef struct span {
    float enter, leave;
    uint32_t enter_face, leave_face;
} span;

KERNEL_FUNCTION bool shape_is(uint32_t shape, uint32_t wanted) {
    return ((uint32_t)WORLD_SHAPES >> wanted & 1U) && shape == wanted;
}

KERNEL_FUNCTION span span_between(float enter, float leave, uint32_t face) {
    span made = {enter, leave, face, face};
    return made;
}

KERNEL_FUNCTION span span_missed(void) {
    return span_between(INFINITY, -INFINITY, FACE_CURVED);
}

KERNEL_FUNCTION span span_overlap(span a, span b) {
    span shared = {kernel_max(a.enter, b.enter), kernel_min(a.leave, b.leave),
                   a.enter > b.enter ? a.enter_face : b.enter_face,
                   a.leave < b.leave ? a.leave_face : b.leave_face};
    return shared;
}

KERNEL_FUNCTION span slab_span(float origin, float direction, uint32_t face) {
    float slope = safe_reciprocal(direction);
    float low = kernel_multiply(-1 - origin, slope);
    float high = kernel_multiply(1 - origin, slope);
    return span_between(kernel_min(low, high), kernel_max(low, high), face);
}

/* Works from the ray's closest approach, which keeps its precision far from the sphere. */
KERNEL_FUNCTION span sphere_span(vector3 origin, vector3 direction) {
    float inverse_square = kernel_reciprocal(kernel_max(dot(direction, direction), 1e-36F));
    float middle = kernel_multiply(-dot(origin, direction), inverse_square);
    vector3 closest = add_scaled(origin, direction, middle);
    float depth = 1 - dot(closest, closest);
    if (!(depth >= 0)) {
        return span_missed();
    }
    float half = kernel_sqrt(kernel_multiply(depth, inverse_square));
    return span_between(middle - half, middle + half, FACE_CURVED);
}

/* A cylinder without ends. */
KERNEL_FUNCTION span tube_span(ray path) {
    return sphere_span(vector(path.origin.x, path.origin.y, 0),
                       vector(path.direction.x, path.direction.y, 0));
}

KERNEL_FUNCTION span cube_span(ray path) {
    return span_overlap(span_overlap(slab_span(path.origin.x, path.direction.x, FACE_X),
                                     slab_span(path.origin.y, path.direction.y, FACE_Y)),
                        slab_span(path.origin.z, path.direction.z, FACE_Z));
}

/* From the nearest point of a capsule's spine to `point`. */
KERNEL_FUNCTION vector3 from_spine(vector3 point, float height, float half_length) {
    return vector(point.x, point.y, point.z - clamp(height, -half_length, half_length));
}

/* A ray crosses a capsule where it crosses the sphere on the spine that is closest to its crossing
 * of the tube. */
KERNEL_FUNCTION span capsule_span(ray path, float half_length) {
    span tube = tube_span(path);
    if (!(tube.enter <= tube.leave)) {
        return tube;
    }
    vector3 first = from_spine(path.origin, ray_at(path, tube.enter).z, half_length);
    vector3 last = from_spine(path.origin, ray_at(path, tube.leave).z, half_length);
    return span_between(sphere_span(first, path.direction).enter,
                        sphere_span(last, path.direction).leave, FACE_CURVED);
}

KERNEL_FUNCTION float cone_product(vector3 a, vector3 b) {
    return dot(a, vector(b.x, b.y, kernel_multiply(b.z, -0.25F)));
}

/* A double cone without ends; a steep ray gets its stretch in the lower half. Works from the
 * ray's closest approach to the apex, where the roots are hardest to tell apart. */
KERNEL_FUNCTION span funnel_span(ray path) {
    vector3 origin = subtract(path.origin, vector(0, 0, 1));
    float pace = kernel_rsqrt(dot(path.direction, path.direction));
    vector3 direction = scale(path.direction, pace);
    float shift = -dot(origin, direction);
    origin = add_scaled(origin, direction, shift);
    float a = cone_product(direction, direction);
    float b = cone_product(origin, direction);
    float c = cone_product(origin, origin);
    float discriminant = kernel_multiply_add(b, b, -kernel_multiply(a, c));
    bool is_steep = a < -TINY_DIVISOR;
    if (!is_steep && !(discriminant >= 0)) {
        return span_missed();
    }
    float q = -b - copysignf(kernel_sqrt(kernel_max(discriminant, 0)), b);
    float first = kernel_multiply(kernel_multiply_add(q, safe_reciprocal(a), shift), pace);
    float second = kernel_multiply(kernel_multiply_add(c, safe_reciprocal(q), shift), pace);
    float low = kernel_min(first, second);
    float high = kernel_max(first, second);
    if (!is_steep) {
        return span_between(low, high, FACE_CURVED);
    }
    return direction.z < 0 ? span_between(high, INFINITY, FACE_CURVED)
                           : span_between(-INFINITY, low, FACE_CURVED);
}

KERNEL_FUNCTION span plane_span(ray path) {
    float t = kernel_multiply(-path.origin.z, kernel_reciprocal(path.direction.z));
    vector3 point = ray_at(path, t);
    return fabsf(point.x) <= 1 && fabsf(point.y) <= 1 ? span_between(t, t, FACE_Z) : span_missed();
}

/* `half_length` is that of a capsule's spine. */
KERNEL_FUNCTION span shape_span(uint32_t shape, float half_length, ray path) {
    if (shape_is(shape, SHAPE_PLANE)) {
        return plane_span(path);
    }
    if (shape_is(shape, SHAPE_SPHERE)) {
        return sphere_span(path.origin, path.direction);
    }
    if (shape_is(shape, SHAPE_CUBE)) {
        return cube_span(path);
    }
    if (shape_is(shape, SHAPE_CAPSULE)) {
        return capsule_span(path, half_length);
    }
    if (shape_is(shape, SHAPE_CYLINDER) || shape_is(shape, SHAPE_CONE)) {
        span side = shape_is(shape, SHAPE_CONE) ? funnel_span(path) : tube_span(path);
        return span_overlap(slab_span(path.origin.z, path.direction.z, FACE_Z), side);
    }
    return span_missed();
}

/* Points outwards, and has any length but 0. */
KERNEL_FUNCTION vector3 shape_normal(uint32_t shape, float half_length, uint32_t face,
                                     vector3 point) {
    if (face != FACE_CURVED) {
        float side = copysignf(1, component(point, face));
        return vector(face == FACE_X ? side : 0, face == FACE_Y ? side : 0,
                      face == FACE_Z ? side : 0);
    }
    if (shape_is(shape, SHAPE_CONE)) {
        return vector(point.x, point.y, 0.5F * length(vector(point.x, point.y, 0)) + 1e-7F);
    }
    return from_spine(point, point.z, shape_is(shape, SHAPE_CYLINDER) ? INFINITY : half_length);
}

#endif
