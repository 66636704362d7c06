/* The local transform of a prim that has ops with a value for each environment. */
#ifndef SENSORS_ENTITIES_POSING_KERNEL_H
#define SENSORS_ENTITIES_POSING_KERNEL_H

#include "geometry/motion.kernel.h"
#include "sensors/tables.kernel.h"

typedef struct pose_op {
    motion_step step; /* without keys */
    /* One row of `step.width` floats, with x, y, z, w, and the note of a write; or zeros. */
    table_rows bound;
    double numbers[MOTION_MAX_WIDTH]; /* if it is not bound, as a key */
} pose_op;

KERNEL_FUNCTION const float *bound_row(const pose_op *op, uint64_t env) {
    return (const float *)op->bound.first + env * op->bound.stride * (op->step.width + 1);
}

KERNEL_FUNCTION bool op_is_written(const pose_op *op, uint64_t env) {
    return op->bound.first && ((const uint32_t *)bound_row(op, env))[op->step.width];
}

KERNEL_FUNCTION stance stance_of_op(const pose_op *op, uint64_t env) {
    if (!op->bound.first) {
        return stance_of_step(&op->step, op->numbers);
    }
    const float *row = bound_row(op, env);
    if (op->step.kind == MOTION_ORIENT) {
        const quaternion turn =
            quaternion_normalize(quaternion_of(vector(row[0], row[1], row[2]), row[3]));
        stance made = stance_identity();
        if (is_bounded(turn.imaginary)) {
            made.axes = basis_of(op->step.is_inverted ? conjugate(turn) : turn);
        }
        return made;
    }
    double numbers[MOTION_MAX_WIDTH] = {0};
    KERNEL_ROLLED
    for (uint32_t index = 0; index < op->step.width; index++) {
        numbers[index] = row[index];
    }
    return stance_of_step(&op->step, numbers);
}

/* The ops are outermost first. */
KERNEL_CALLED stance stance_of_ops(const pose_op *ops, uint32_t count, uint64_t env) {
    stance local = stance_identity();
    KERNEL_ROLLED
    for (uint32_t index = 0; index < count; index++) {
        const stance inner = stance_of_op(&ops[index], env);
        local = stance_multiply(&local, &inner);
    }
    return local;
}

#endif
