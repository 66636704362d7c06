/* The local transform of a prim that has ops with a value for each environment. */
#ifndef SENSORS_ENTITIES_POSING_KERNEL_H
#define SENSORS_ENTITIES_POSING_KERNEL_H

#include "geometry/motion.kernel.h"
#include "sensors/tables.kernel.h"

typedef struct pose_op {
    motion_step step; /* without keys */
    table_rows bound; /* one row of `step.width` floats, with x, y, z, w; or zeros */
    double numbers[MOTION_MAX_WIDTH]; /* if it is not bound, as a key */
} pose_op;

KERNEL_FUNCTION stance stance_of_op(const pose_op *op, uint64_t env) {
    if (!op->bound.first) {
        return stance_of_step(&op->step, op->numbers);
    }
    const float *row = (const float *)op->bound.first + env * op->bound.stride * op->step.width;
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
