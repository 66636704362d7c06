/* Rotations and rigid transforms. */
#ifndef GEOMETRY_POSE_KERNEL_H
#define GEOMETRY_POSE_KERNEL_H

#include "geometry/vector.kernel.h"

#define HALF_TURN 3.14159265F

typedef struct quaternion {
    vector3 imaginary;
    float real;
} quaternion;

/* Maps a point p to position + rotation * p. In memory: px py pz qx qy qz qw. */
typedef struct pose {
    vector3 position;
    quaternion rotation;
} pose;

/* The images of the three unit vectors under a rotation. */
typedef struct basis {
    vector3 x, y, z;
} basis;

KERNEL_FUNCTION vector3 axis_vector(uint32_t axis) {
    return vector(axis == 0 ? 1.0F : 0.0F, axis == 1 ? 1.0F : 0.0F, axis == 2 ? 1.0F : 0.0F);
}

/* A unit vector at right angles to the unit vector `a`. */
KERNEL_FUNCTION vector3 perpendicular(vector3 a) {
    float sign = copysignf(1, a.z);
    float factor = -kernel_reciprocal(sign + a.z) * sign * a.x;
    return vector(1 + factor * a.x, factor * a.y, -sign * a.x);
}

KERNEL_FUNCTION quaternion quaternion_of(vector3 imaginary, float real) {
    quaternion made = {imaginary, real};
    return made;
}

KERNEL_FUNCTION quaternion conjugate(quaternion q) {
    return quaternion_of(negate(q.imaginary), q.real);
}

/* The rotation `second`, then `first`. */
KERNEL_FUNCTION quaternion quaternion_multiply(quaternion first, quaternion second) {
    vector3 crossed = cross(first.imaginary, second.imaginary);
    return quaternion_of(
        add_scaled(add_scaled(crossed, first.imaginary, second.real), second.imaginary, first.real),
        first.real * second.real - dot(first.imaginary, second.imaginary));
}

KERNEL_FUNCTION quaternion quaternion_normalize(quaternion q) {
    float factor = kernel_rsqrt(dot(q.imaginary, q.imaginary) + q.real * q.real);
    return quaternion_of(scale(q.imaginary, factor), q.real * factor);
}

KERNEL_FUNCTION vector3 rotate(quaternion q, vector3 a) {
    vector3 half = add_scaled(cross(q.imaginary, a), a, q.real);
    return add_scaled(a, cross(q.imaginary, half), 2);
}

KERNEL_FUNCTION vector3 rotate_back(quaternion q, vector3 a) {
    return rotate(conjugate(q), a);
}

/* By `angle` radians about a unit vector. */
KERNEL_FUNCTION quaternion rotation_about(vector3 axis, float angle) {
    float sine;
    float cosine;
    kernel_sine_cosine(0.5F * angle, &sine, &cosine);
    return quaternion_of(scale(axis, sine), cosine);
}

/* From a rotation vector: the axis times the angle. */
KERNEL_FUNCTION quaternion rotation_from_vector(vector3 turn) {
    float angle = kernel_max(length(turn), 1e-12F);
    return rotation_about(scale(turn, kernel_reciprocal(angle)), angle);
}

/* The rotation vector of at most half a turn. */
KERNEL_FUNCTION vector3 rotation_to_vector(quaternion q) {
    float sine = kernel_max(length(q.imaginary), 1e-12F);
    float angle = 2 * atan2f(sine, fabsf(q.real));
    return scale(q.imaginary, copysignf(angle, q.real) * kernel_reciprocal(sine));
}

KERNEL_FUNCTION basis basis_of(quaternion q) {
    vector3 v = q.imaginary;
    vector3 twice = add(v, v);
    vector3 real = scale(twice, q.real);
    basis made = {
        {1 - twice.y * v.y - twice.z * v.z, twice.x * v.y + real.z, twice.x * v.z - real.y},
        {twice.x * v.y - real.z, 1 - twice.x * v.x - twice.z * v.z, twice.y * v.z + real.x},
        {twice.x * v.z + real.y, twice.y * v.z - real.x, 1 - twice.x * v.x - twice.y * v.y}};
    return made;
}

/* Drops the scale as the scene does for a body at rest: a mirror is -1 on every axis. Not finite
 * if x or y has no length. */
KERNEL_FUNCTION quaternion rotation_of_axes(const basis *axes) {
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

KERNEL_FUNCTION vector3 basis_apply(const basis *axes, vector3 a) {
    return combine(a, axes->x, axes->y, axes->z);
}

KERNEL_FUNCTION vector3 basis_apply_back(const basis *axes, vector3 a) {
    return vector(dot(axes->x, a), dot(axes->y, a), dot(axes->z, a));
}

KERNEL_FUNCTION pose pose_of(vector3 position, quaternion rotation) {
    pose made = {position, rotation};
    return made;
}

KERNEL_FUNCTION vector3 pose_apply(pose outer, vector3 point) {
    return add(outer.position, rotate(outer.rotation, point));
}

/* `inner`, which is given in the frame `outer`, in the frame that `outer` is given in. */
KERNEL_FUNCTION pose pose_multiply(pose outer, pose inner) {
    return pose_of(pose_apply(outer, inner.position),
                   quaternion_multiply(outer.rotation, inner.rotation));
}

/* `other` as seen from `outer`. */
KERNEL_FUNCTION pose pose_relative(pose outer, pose other) {
    return pose_of(rotate_back(outer.rotation, subtract(other.position, outer.position)),
                   quaternion_multiply(conjugate(outer.rotation), other.rotation));
}

#endif
