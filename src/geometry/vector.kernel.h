/* Vectors and rays. Every product is rounded explicitly, so that a ray meets the scene at the same
 * bits in every specialisation of a kernel. */
#ifndef GEOMETRY_VECTOR_KERNEL_H
#define GEOMETRY_VECTOR_KERNEL_H

#include "device/kernel.h"

/* World coordinates are below HUGE_LENGTH, so dividing one by TINY_DIVISOR cannot overflow. */
#define HUGE_LENGTH 1e17F
#define TINY_DIVISOR 1e-20F

typedef struct vector3 {
    float x, y, z;
} vector3;

/* The points origin + t * direction. The direction need not have unit length. */
typedef struct ray {
    vector3 origin, direction;
} ray;

/* A [3, 4] matrix that acts on columns. */
typedef struct KERNEL_ALIGNED affine {
    struct {
        vector3 linear;
        float translation;
    } rows[3];
} affine;

KERNEL_FUNCTION float clamp(float value, float low, float high) {
    return kernel_min(kernel_max(value, low), high);
}

/* Finite even for zero, so that a later product with zero is not NaN. */
KERNEL_FUNCTION float safe_reciprocal(float value) {
    return kernel_reciprocal(fabsf(value) > TINY_DIVISOR ? value : TINY_DIVISOR);
}

KERNEL_FUNCTION vector3 vector(float x, float y, float z) {
    vector3 made = {x, y, z};
    return made;
}

KERNEL_FUNCTION vector3 vector_from_doubles(const double *numbers) {
    return vector((float)numbers[0], (float)numbers[1], (float)numbers[2]);
}

KERNEL_FUNCTION vector3 splat(float value) {
    return vector(value, value, value);
}

KERNEL_FUNCTION float component(vector3 a, uint32_t axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

KERNEL_FUNCTION vector3 add(vector3 a, vector3 b) {
    return vector(a.x + b.x, a.y + b.y, a.z + b.z);
}

KERNEL_FUNCTION vector3 subtract(vector3 a, vector3 b) {
    return vector(a.x - b.x, a.y - b.y, a.z - b.z);
}

KERNEL_FUNCTION vector3 negate(vector3 a) {
    return vector(-a.x, -a.y, -a.z);
}

KERNEL_FUNCTION vector3 multiply(vector3 a, vector3 b) {
    return vector(kernel_multiply(a.x, b.x), kernel_multiply(a.y, b.y), kernel_multiply(a.z, b.z));
}

KERNEL_FUNCTION vector3 multiply_add(vector3 a, vector3 b, vector3 addend) {
    return vector(kernel_multiply_add(a.x, b.x, addend.x), kernel_multiply_add(a.y, b.y, addend.y),
                  kernel_multiply_add(a.z, b.z, addend.z));
}

KERNEL_FUNCTION vector3 scale(vector3 a, float factor) {
    return multiply(a, splat(factor));
}

KERNEL_FUNCTION vector3 add_scaled(vector3 base, vector3 a, float factor) {
    return multiply_add(a, splat(factor), base);
}

/* weights.x * a + weights.y * b + weights.z * c */
KERNEL_FUNCTION vector3 combine(vector3 weights, vector3 a, vector3 b, vector3 c) {
    return add_scaled(add_scaled(scale(a, weights.x), b, weights.y), c, weights.z);
}

KERNEL_FUNCTION vector3 absolute(vector3 a) {
    return vector(fabsf(a.x), fabsf(a.y), fabsf(a.z));
}

KERNEL_FUNCTION vector3 minimum(vector3 a, vector3 b) {
    return vector(kernel_min(a.x, b.x), kernel_min(a.y, b.y), kernel_min(a.z, b.z));
}

KERNEL_FUNCTION vector3 maximum(vector3 a, vector3 b) {
    return vector(kernel_max(a.x, b.x), kernel_max(a.y, b.y), kernel_max(a.z, b.z));
}

KERNEL_FUNCTION float smallest(vector3 a) {
    return kernel_min(kernel_min(a.x, a.y), a.z);
}

KERNEL_FUNCTION float largest(vector3 a) {
    return kernel_max(kernel_max(a.x, a.y), a.z);
}

KERNEL_FUNCTION float sum(vector3 a) {
    return a.x + a.y + a.z;
}

/* False for NaN too. */
KERNEL_FUNCTION bool is_bounded(vector3 a) {
    return sum(absolute(a)) < HUGE_LENGTH;
}

/* One NaN is as good as another. */
KERNEL_FUNCTION bool is_same_number(float first, float second) {
    return first == second || (isnan(first) && isnan(second));
}

KERNEL_FUNCTION bool is_same_vector(vector3 a, vector3 b) {
    return is_same_number(a.x, b.x) && is_same_number(a.y, b.y) && is_same_number(a.z, b.z);
}

KERNEL_FUNCTION float dot(vector3 a, vector3 b) {
    return kernel_multiply_add(a.z, b.z, kernel_multiply_add(a.y, b.y, kernel_multiply(a.x, b.x)));
}

KERNEL_FUNCTION vector3 cross(vector3 a, vector3 b) {
    vector3 subtrahend = multiply(vector(a.z, a.x, a.y), vector(b.y, b.z, b.x));
    return multiply_add(vector(a.y, a.z, a.x), vector(b.z, b.x, b.y), negate(subtrahend));
}

KERNEL_FUNCTION float length(vector3 a) {
    return kernel_sqrt(dot(a, a));
}

KERNEL_FUNCTION vector3 normalize(vector3 a) {
    return scale(a, kernel_rsqrt(dot(a, a)));
}

KERNEL_FUNCTION vector3 ray_at(ray path, float t) {
    return add_scaled(path.origin, path.direction, t);
}

KERNEL_FUNCTION vector3 affine_column(const affine *matrix, uint32_t axis) {
    return vector(component(matrix->rows[0].linear, axis), component(matrix->rows[1].linear, axis),
                  component(matrix->rows[2].linear, axis));
}

KERNEL_FUNCTION vector3 affine_translation(const affine *matrix) {
    return vector(matrix->rows[0].translation, matrix->rows[1].translation,
                  matrix->rows[2].translation);
}

/* Without the translation. */
KERNEL_FUNCTION vector3 affine_apply(const affine *matrix, vector3 a) {
    return vector(dot(matrix->rows[0].linear, a), dot(matrix->rows[1].linear, a),
                  dot(matrix->rows[2].linear, a));
}

KERNEL_FUNCTION vector3 affine_apply_transposed(const affine *matrix, vector3 a) {
    return combine(a, matrix->rows[0].linear, matrix->rows[1].linear, matrix->rows[2].linear);
}

#endif
