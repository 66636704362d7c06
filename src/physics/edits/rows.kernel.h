/* One environment's rigid.* rows and dofs, beside the copies from before a write. */
#ifndef PHYSICS_EDITS_ROWS_KERNEL_H
#define PHYSICS_EDITS_ROWS_KERNEL_H

#include "physics/edits/edits.kernel.h"
#include "physics/joint.kernel.h"

#define PLACING_ROUNDING 2e-6F

typedef struct edited_env {
    const edit_parameters *given;
    physics_state own;
    padded_vector *seen; /* [link, LINK_ROWS] before the write */
    /* The same shape: rows as they were written, until something else moves the link. So a pose
     * that arrives in two writes is projected as a whole. */
    padded_vector *wishes;
    uint32_t *flags;  /* [link] which rows have a wish, and IS_WEIGHED */
    float *seen_dofs; /* [dof, 2] position and velocity */
} edited_env;

KERNEL_FUNCTION edited_env edited_env_at(const edit_parameters *given, uint64_t env) {
    uint64_t rows = (uint64_t)given->counts.links * LINK_ROWS;
    padded_vector *seen = given->copies + env * copied_vectors(&given->counts);
    uint32_t *flags = (uint32_t *)(seen + 2 * rows);
    edited_env made = {given, state_of_env(&given->state, &given->counts, env),
                       seen,  seen + rows,
                       flags, (float *)(flags + given->counts.links)};
    return made;
}

KERNEL_FUNCTION padded_vector load_row(const edited_env *at, uint32_t link, uint32_t row) {
    if (row == ROW_ORIENTATION) {
        aligned_rotation turn = at->own.orientations[link];
        padded_vector made = {turn.rotation.imaginary, turn.rotation.real};
        return made;
    }
    return (row == ROW_POSITION ? at->own.positions
            : row == ROW_LINEAR ? at->own.linear_velocities
                                : at->own.angular_velocities)[link];
}

/* Leaves w alone where it is padding or a mass. */
KERNEL_FUNCTION void store_row(const edited_env *at, uint32_t link, uint32_t row,
                               padded_vector value) {
    if (row == ROW_ORIENTATION) {
        at->own.orientations[link].rotation = quaternion_of(value.xyz, value.w);
        return;
    }
    (row == ROW_POSITION ? at->own.positions
     : row == ROW_LINEAR ? at->own.linear_velocities
                         : at->own.angular_velocities)[link]
        .xyz = value.xyz;
}

KERNEL_FUNCTION bool is_row_changed(const edited_env *at, uint32_t link, uint32_t row) {
    padded_vector now = load_row(at, link, row);
    padded_vector before = at->seen[link * LINK_ROWS + row];
    return !is_same_vector(now.xyz, before.xyz) ||
           (row == ROW_ORIENTATION && !is_same_number(now.w, before.w));
}

KERNEL_FUNCTION bool has_row_moved_by(const edited_env *at, uint32_t link, uint32_t row,
                                      float rounding) {
    padded_vector now = load_row(at, link, row);
    padded_vector before = at->seen[link * LINK_ROWS + row];
    float distance = sum(absolute(subtract(now.xyz, before.xyz))) +
                     (row == ROW_ORIENTATION ? fabsf(now.w - before.w) : 0);
    return !(distance <= rounding * (1 + sum(absolute(before.xyz))));
}

/* By more than placing the link again, or normalising its rotation, would explain. */
KERNEL_FUNCTION bool has_row_moved(const edited_env *at, uint32_t link, uint32_t row) {
    return has_row_moved_by(at, link, row, PLACING_ROUNDING);
}

/* `kind` is 0 for positions and 1 for velocities. */
KERNEL_FUNCTION bool are_dofs_changed(const edited_env *at, uint32_t first, uint32_t count,
                                      uint32_t kind) {
    const float *values = kind ? at->own.dof_velocities : at->own.dof_positions;
    bool is_changed = false;
    KERNEL_ROLLED
    for (uint32_t dof = first; dof < first + count; dof++) {
        is_changed = is_changed || !is_same_number(values[dof], at->seen_dofs[2 * dof + kind]);
    }
    return is_changed;
}

KERNEL_FUNCTION void copy_link(const edited_env *at, uint32_t link) {
    const link_model *model = &at->given->tables.links[link];
    KERNEL_UNROLLED
    for (uint32_t row = 0; row < LINK_ROWS; row++) {
        at->seen[link * LINK_ROWS + row] = load_row(at, link, row);
    }
    uint32_t end = model->first_dof + (model->kind == LINK_JOINTED ? model->slot_count : 0);
    KERNEL_ROLLED
    for (uint32_t dof = model->first_dof; dof < end; dof++) {
        float *pair = at->seen_dofs + 2 * (uint64_t)dof;
        pair[0] = at->own.dof_positions[dof];
        pair[1] = at->own.dof_velocities[dof];
    }
}

#endif
