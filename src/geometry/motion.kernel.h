/* Transforms that change with time. A chain of steps leads from a prim outwards, and each step has
 * keys of its own numbers. So an angle is interpolated as an angle, as in USD. */
#ifndef GEOMETRY_MOTION_KERNEL_H
#define GEOMETRY_MOTION_KERNEL_H

#include "geometry/pose.kernel.h"

#define MOTION_NONE 0xffffffffU

/* In time codes. A sum of steps that is this short of a key has reached it. */
#define MOTION_SLACK 1e-6

#define MOTION_AXIS_BITS 2U

enum { MOTION_MAX_WIDTH = 16 };

typedef enum motion_kind {
    MOTION_TRANSLATE,
    MOTION_SCALE,
    MOTION_ROTATE,    /* in degrees */
    MOTION_ORIENT,    /* w, x, y, z */
    MOTION_MATRIX,    /* as a matrix4 */
    MOTION_VISIBILITY /* 1 or 0. These form chains of their own. */
} motion_kind;

typedef struct KERNEL_ALIGNED motion_step {
    uint32_t kind;
    uint32_t outer; /* the next in the chain, or MOTION_NONE */
    uint32_t width; /* numbers in a key */
    uint32_t axes;  /* 1 + each axis that it acts on, in turn from the lowest bits */
    uint32_t is_inverted;
    /* Its keys in the table: [key_count] times that never fall, then [key_count, width] values.
     * Two keys at one time make a jump. */
    uint32_t first_number, key_count;
} motion_step;

typedef struct motion_tables {
    const motion_step *steps;
    const double *numbers;
    const double *seconds; /* [env] */
    double start_time, time_codes_per_second;
} motion_tables;

/* Any affine transform. */
typedef struct stance {
    basis axes;
    vector3 origin;
} stance;

KERNEL_FUNCTION stance stance_identity(void) {
    stance made = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};
    return made;
}

/* `inner` is applied first. */
KERNEL_FUNCTION stance stance_multiply(const stance *outer, const stance *inner) {
    stance made = {{basis_apply(&outer->axes, inner->axes.x),
                    basis_apply(&outer->axes, inner->axes.y),
                    basis_apply(&outer->axes, inner->axes.z)},
                   add(outer->origin, basis_apply(&outer->axes, inner->origin))};
    return made;
}

/* Not finite if it is singular. */
KERNEL_FUNCTION stance stance_invert(const stance *forward) {
    const basis *axes = &forward->axes;
    float factor = 1 / dot(axes->x, cross(axes->y, axes->z));
    vector3 x = scale(cross(axes->y, axes->z), factor);
    vector3 y = scale(cross(axes->z, axes->x), factor);
    vector3 z = scale(cross(axes->x, axes->y), factor);
    stance made = {{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}},
                   {-dot(x, forward->origin), -dot(y, forward->origin), -dot(z, forward->origin)}};
    return made;
}

/* ---- Keys ---- */

/* Linear, but for quaternions, which take the shorter arc. */
KERNEL_FUNCTION void motion_blend(const motion_step *step, const double *earlier,
                                  const double *later, double fraction, double *blended) {
    double first = 1 - fraction;
    double second = fraction;
    if (step->kind == MOTION_ORIENT) {
        double cosine = earlier[0] * later[0] + earlier[1] * later[1] + earlier[2] * later[2] +
                        earlier[3] * later[3];
        if (1 - fabs(cosine) > 1e-5) {
            double angle = acos(fabs(cosine));
            first = sin(first * angle) / sin(angle);
            second = sin(second * angle) / sin(angle);
        }
        second = cosine < 0 ? -second : second;
    }
    KERNEL_ROLLED
    for (uint32_t index = 0; index < step->width; index++) {
        blended[index] = first * earlier[index] + second * later[index];
    }
}

/* The ends hold, and a time that is NaN is before them. */
KERNEL_FUNCTION void motion_sample(const motion_tables *tables, const motion_step *step,
                                   double time, double *numbers) {
    const double *times = tables->numbers + step->first_number;
    uint32_t low = 0;
    uint32_t high = step->key_count;
    KERNEL_ROLLED
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (times[middle] <= time + MOTION_SLACK) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const double *earlier = times + step->key_count + (uint64_t)low * step->width;
    bool is_between = high < step->key_count && time > times[low];
    motion_blend(step, earlier, is_between ? earlier + step->width : earlier,
                 is_between ? (time - times[low]) / (times[high] - times[low]) : 0, numbers);
}

KERNEL_FUNCTION double motion_time(const motion_tables *tables, uint64_t env) {
    return tables->start_time + tables->seconds[env] * tables->time_codes_per_second;
}

/* ---- Steps ---- */

KERNEL_FUNCTION stance stance_along_axis(uint32_t kind, uint32_t axis, double amount) {
    stance made = stance_identity();
    if (kind == MOTION_TRANSLATE) {
        made.origin = scale(axis_vector(axis), (float)amount);
    } else if (kind == MOTION_SCALE) {
        made.axes.x.x = axis == 0 ? (float)amount : 1;
        made.axes.y.y = axis == 1 ? (float)amount : 1;
        made.axes.z.z = axis == 2 ? (float)amount : 1;
    } else {
        double turns = amount / 360;
        made.axes = basis_of(
            rotation_about(axis_vector(axis), (float)(turns - rint(turns)) * (2 * HALF_TURN)));
    }
    return made;
}

/* As in OpenUSD, the real part alone gives the angle, and the rest only the axis. */
KERNEL_FUNCTION basis basis_of_orient(const double *numbers) {
    double size = sqrt(numbers[1] * numbers[1] + numbers[2] * numbers[2] + numbers[3] * numbers[3]);
    if (!(size > 1e-10 && fabs(numbers[0]) < 1)) {
        return stance_identity().axes;
    }
    float factor = (float)(sqrt(1 - numbers[0] * numbers[0]) / size);
    return basis_of(
        quaternion_of(scale(vector_from_doubles(numbers + 1), factor), (float)numbers[0]));
}

KERNEL_FUNCTION stance stance_of_step(const motion_step *step, const double *numbers) {
    stance made = stance_identity();
    if (step->kind == MOTION_ORIENT) {
        made.axes = basis_of_orient(numbers);
    } else if (step->kind == MOTION_MATRIX) {
        made.axes.x = vector_from_doubles(numbers);
        made.axes.y = vector_from_doubles(numbers + 4);
        made.axes.z = vector_from_doubles(numbers + 8);
        made.origin = vector_from_doubles(numbers + 12);
    }
    KERNEL_ROLLED
    for (uint32_t axes = step->axes; axes; axes >>= MOTION_AXIS_BITS) {
        uint32_t axis = axes % (1U << MOTION_AXIS_BITS) - 1;
        stance next = stance_along_axis(step->kind, axis, numbers[step->width == 1 ? 0 : axis]);
        made = stance_multiply(&next, &made);
    }
    return step->is_inverted ? stance_invert(&made) : made;
}

/* Applies to `inner` the chain from `first` outwards, short of `end`. */
KERNEL_FUNCTION stance motion_apply(const motion_tables *tables, uint32_t first, uint32_t end,
                                    double time, stance inner) {
    KERNEL_ROLLED
    for (uint32_t index = first; index != end && index != MOTION_NONE;) {
        const motion_step step = kernel_load(&tables->steps[index]);
        double numbers[MOTION_MAX_WIDTH] = {0};
        motion_sample(tables, &step, time, numbers);
        const stance outer = stance_of_step(&step, numbers);
        inner = stance_multiply(&outer, &inner);
        index = step.outer;
    }
    return inner;
}

KERNEL_FUNCTION bool motion_is_visible(const motion_tables *tables, uint32_t first, double time) {
    KERNEL_ROLLED
    for (uint32_t index = first; index != MOTION_NONE;) {
        const motion_step step = kernel_load(&tables->steps[index]);
        double numbers[MOTION_MAX_WIDTH] = {0};
        motion_sample(tables, &step, time, numbers);
        if (numbers[0] < 0.5) {
            return false;
        }
        index = step.outer;
    }
    return true;
}

#endif
