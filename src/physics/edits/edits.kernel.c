/* Turns what users write to the rigid.* rows into state: dofs, and masses. */
#include "physics/edits/rows.kernel.h"

KERNEL_FUNCTION void remember_item(const edit_parameters *given, uint64_t item) {
    uint64_t env = item / given->counts.links;
    uint32_t link = (uint32_t)(item - env * given->counts.links);
    const edited_env at = edited_env_at(given, env);
    if (at.flags[link] & (POSE_ROWS | VELOCITY_ROWS)) {
        /* Half of a state can give large numbers that cancel, and so leave more rounding. */
        const float pose_rounding = given->is_copy ? 2e-5F : PLACING_ROUNDING;
        const float velocity_rounding = 1e-3F;
        if (has_row_moved_by(&at, link, ROW_POSITION, pose_rounding) ||
            has_row_moved_by(&at, link, ROW_ORIENTATION, pose_rounding)) {
            at.flags[link] &= IS_WEIGHED;
        } else if (has_row_moved_by(&at, link, ROW_LINEAR, velocity_rounding) ||
                   has_row_moved_by(&at, link, ROW_ANGULAR, velocity_rounding)) {
            at.flags[link] &= ~VELOCITY_ROWS;
        }
    }
    copy_link(&at, link);
    if (given->marks_velocities && given->tables.links[link].kind == LINK_JOINTED) {
        at.own.linear_velocities[link].w = -0.0F;
        at.own.angular_velocities[link].w = -0.0F;
    }
}

KERNEL(remember_links, edit_parameters, remember_item)

/* ---- Masses ---- */

/* A w of 0 or 1 is more often padding than a mass. And where the mass has been set in another way,
 * w is more often a stale copy. */
KERNEL_FUNCTION void adopt_mass(const edited_env *at, uint32_t link) {
    const edit_parameters *given = at->given;
    float inverse = at->own.positions[link].w;
    float mass = at->own.masses[link];
    if (is_same_number(inverse, at->seen[link * LINK_ROWS + ROW_POSITION].w) ||
        given->tables.links[link].weld == NO_INDEX || fabsf(inverse * mass - 1) < 1e-5F ||
        (given->weighs == WEIGHS_UNMOVED && is_row_changed(at, link, ROW_POSITION))) {
        return;
    }
    bool is_meant =
        (at->flags[link] & IS_WEIGHED) || (inverse != 1 && mass == given->authored_masses[link]);
    if (is_meant && inverse > 1 / HUGE_LENGTH && inverse < HUGE_LENGTH) {
        at->own.masses[link] = 1 / inverse;
        at->flags[link] |= IS_WEIGHED;
        return;
    }
    at->own.positions[link].w = 1 / mass;
    /* Outside shaders, people fill in w without a thought, or store rows that they kept from the
     * start, and that does no harm. */
    bool is_authored = fabsf(inverse * given->authored_masses[link] - 1) < 1e-5F;
    if (given->weighs == WEIGHS_ALL || (inverse != 0 && inverse != 1 && !is_authored)) {
        *given->unweighed_link = link + 1;
    }
}

/* ---- Joints ---- */

/* Takes a projection's result, but for one that is not finite or differs only by rounding. */
KERNEL_FUNCTION void settle_dof(const edited_env *at, uint32_t link, float *value, float before) {
    bool is_sound = fabsf(*value) < HUGE_LENGTH;
    if (!is_sound) {
        *at->given->unsound_link = link + 1;
    }
    if (!is_sound || (*value != 0 && fabsf(*value - before) < 1e-6F * (1 + fabsf(*value)))) {
        *value = before;
    }
}

/* The angle that a hinge's is to be nearest to, so that it lies within the limits if it can. */
KERNEL_FUNCTION float reference_angle(range limits, float wanted) {
    if (limits.high - limits.low < 2 * HALF_TURN) {
        return (limits.low + limits.high) / 2;
    }
    return clamp(fabsf(wanted) < HUGE_LENGTH ? wanted : 0, limits.low + HALF_TURN,
                 limits.high - HALF_TURN);
}

/* Whether a copy leaves the slot alone, as the row that decides it has not been written. */
KERNEL_FUNCTION bool is_left_out(const edited_env *at, uint32_t link, uint32_t slot,
                                 uint32_t rows) {
    const uint32_t turning_rows = 1U << (uint32_t)ROW_ORIENTATION | 1U << (uint32_t)ROW_ANGULAR;
    bool turns = slot_axis(&at->given->tables.links[link], slot) >= FIRST_TURN;
    return at->given->is_copy && !(rows & (turns ? turning_rows : ~turning_rows));
}

KERNEL_FUNCTION void project_pose(const edited_env *at, uint32_t link, uint32_t rows) {
    const link_model *model = &at->given->tables.links[link];
    bool is_turned = has_row_moved(at, link, ROW_ORIENTATION);
    bool turns = is_turned || (rows & 1U << (uint32_t)ROW_ORIENTATION) ||
                 (model->parent != NO_INDEX && has_row_moved(at, model->parent, ROW_ORIENTATION));
    /* A new pose with a new velocity is a reset, which forgets whole turns. */
    bool is_reset = (rows & VELOCITY_ROWS) &&
                    (is_turned || (at->flags[link] & 1U << (uint32_t)ROW_ORIENTATION));
    float *positions = at->own.dof_positions + model->first_dof;
    KERNEL_ROLLED
    for (uint32_t slot = 0; slot < model->slot_count; slot++) {
        positions[slot] = reference_angle(at->own.limits[model->first_dof + slot],
                                          is_reset ? 0 : positions[slot]);
    }
    adopt_pose(&at->given->tables, &at->own, link);
    KERNEL_ROLLED
    for (uint32_t slot = 0; slot < model->slot_count; slot++) {
        uint64_t dof = model->first_dof + slot;
        float before = at->seen_dofs[2 * dof];
        if ((!turns && slot_axis(model, slot) >= FIRST_TURN) ||
            is_left_out(at, link, slot, rows & POSE_ROWS)) {
            positions[slot] = before;
            continue;
        }
        settle_dof(at, link, &positions[slot], before);
        if (positions[slot] != before) { /* the solver's efforts were for another place */
            const dof_memory nothing = {0, 0};
            at->own.dof_memories[dof] = nothing;
        }
    }
}

KERNEL_FUNCTION void project_velocity(const edited_env *at, uint32_t link, uint32_t rows) {
    const link_model *model = &at->given->tables.links[link];
    adopt_velocity(&at->given->tables, &at->own, link);
    KERNEL_ROLLED
    for (uint32_t slot = 0; slot < model->slot_count; slot++) {
        uint64_t dof = model->first_dof + slot;
        float *velocity = &at->own.dof_velocities[dof], before = at->seen_dofs[2 * dof + 1];
        if (is_left_out(at, link, slot, rows & VELOCITY_ROWS)) {
            *velocity = before;
        } else {
            settle_dof(at, link, velocity, before);
        }
    }
}

/* A bit for each row whose numbers have changed. One that is not finite is put back. */
KERNEL_FUNCTION uint32_t find_changed_rows(const edited_env *at, uint32_t link) {
    uint32_t changed = 0;
    KERNEL_UNROLLED
    for (uint32_t row = 0; row < LINK_ROWS; row++) {
        if (!is_row_changed(at, link, row)) {
            continue;
        }
        padded_vector value = load_row(at, link, row);
        float size = dot(value.xyz, value.xyz) + value.w * value.w;
        if (row == ROW_ORIENTATION ? size > 1e-30F && size < 1e30F : is_bounded(value.xyz)) {
            changed |= 1U << row;
        } else {
            *at->given->unsound_link = link + 1;
            store_row(at, link, row, at->seen[link * LINK_ROWS + row]);
        }
    }
    return changed;
}

KERNEL_FUNCTION bool is_stored(padded_vector velocity) {
    return copysignf(1, velocity.w) > 0;
}

/* A velocity that a pass has stored unchanged matters only if its surroundings have changed. */
KERNEL_FUNCTION uint32_t find_stored_rows(const edited_env *at, uint32_t link, uint32_t changed) {
    uint32_t parent = at->given->tables.links[link].parent;
    bool matters =
        (changed & POSE_ROWS) || (parent != NO_INDEX && (has_row_moved(at, parent, ROW_LINEAR) ||
                                                         has_row_moved(at, parent, ROW_ANGULAR)));
    uint32_t stored = (uint32_t)is_stored(at->own.linear_velocities[link]) << (uint32_t)ROW_LINEAR |
                      (uint32_t)is_stored(at->own.angular_velocities[link])
                          << (uint32_t)ROW_ANGULAR;
    return matters ? stored : 0;
}

/* Keeps the rows just written, and brings back those among `revived` that were written before.
 * Gives the bits of both. */
KERNEL_FUNCTION uint32_t merge_wishes(const edited_env *at, uint32_t link, uint32_t written,
                                      uint32_t revived) {
    uint32_t rows = written | (at->flags[link] & revived);
    KERNEL_UNROLLED
    for (uint32_t row = 0; row < LINK_ROWS; row++) {
        padded_vector *wish = &at->wishes[link * LINK_ROWS + row];
        if (written & 1U << row) {
            *wish = load_row(at, link, row);
        } else if (rows & 1U << row) {
            store_row(at, link, row, *wish);
        }
    }
    return rows;
}

/* So that its children are projected from where it ends up. */
KERNEL_FUNCTION void place_from_dofs(const edited_env *at, uint32_t link) {
    uint32_t parent = at->given->tables.links[link].parent;
    joint_slot slots[AXIS_COUNT];
    moving_frame moved = follow_joint(&at->given->tables, &at->own, link, spatial_zero(), slots);
    const padded_vector linear = {moved.velocity.linear, 0}, angular = {moved.velocity.angular, 0};
    at->own.positions[link].xyz =
        parent == NO_INDEX ? moved.offset : add(at->own.positions[parent].xyz, moved.offset);
    at->own.orientations[link].rotation = moved.rotation;
    at->own.linear_velocities[link] = linear;
    at->own.angular_velocities[link] = angular;
}

/* Where both a joint's dofs and its link's rows were written, the dofs count. */
KERNEL_FUNCTION void adopt_link(const edited_env *at, uint32_t link, bool trusts_marks,
                                bool is_reposed) {
    const link_model *model = &at->given->tables.links[link];
    uint32_t written = find_changed_rows(at, link);
    written |= trusts_marks ? find_stored_rows(at, link, written) : 0;
    bool revives = written || is_reposed;
    uint32_t earlier = at->flags[link];
    uint32_t rows =
        merge_wishes(at, link, written, revives ? VELOCITY_ROWS | (is_reposed ? 0 : POSE_ROWS) : 0);
    rows &= are_dofs_changed(at, model->first_dof, model->slot_count, 0) ? ~POSE_ROWS : ~0U;
    rows &= are_dofs_changed(at, model->first_dof, model->slot_count, 1) ? ~VELOCITY_ROWS : ~0U;
    if (rows & POSE_ROWS) {
        project_pose(at, link, rows);
    }
    at->flags[link] = (at->flags[link] & IS_WEIGHED) | rows;
    if ((rows & VELOCITY_ROWS) && at->given->is_copy) { /* a row that is not written is stale */
        place_from_dofs(at, link);
        merge_wishes(at, link, 0, VELOCITY_ROWS);
    }
    if (rows & VELOCITY_ROWS) {
        project_velocity(at, link, rows);
    }
    place_from_dofs(at, link);
    /* One row of a state may happen to be right already. */
    if (at->given->is_copy && !revives && !has_row_moved(at, link, ROW_POSITION) &&
        !has_row_moved(at, link, ROW_ORIENTATION)) {
        at->flags[link] = earlier;
    }
}

KERNEL_FUNCTION void adopt_tree(const edited_env *at, const tree_model *tree, bool is_reposed) {
    uint32_t end = tree->first_link + tree->link_count;
    bool trusts_marks =
        at->given->marks_velocities && !are_dofs_changed(at, tree->first_dof, tree->dof_count, 1);
    KERNEL_ROLLED
    for (uint32_t link = tree->first_link; link < end; link++) {
        uint32_t kind = at->given->tables.links[link].kind;
        if (kind == LINK_JOINTED) {
            adopt_link(at, link, trusts_marks, is_reposed);
        } else if (kind == LINK_FIXED) {
            at->own.linear_velocities[link].xyz = at->own.angular_velocities[link].xyz = splat(0);
        }
    }
    KERNEL_ROLLED
    for (uint32_t link = tree->first_link; link < end; link++) {
        copy_link(at, link);
    }
}

KERNEL_FUNCTION void adopt_item(const edit_parameters *given, uint64_t item) {
    uint64_t env = item / given->counts.trees;
    const tree_model *tree = &given->tables.trees[item - env * given->counts.trees];
    const edited_env at = edited_env_at(given, env);
    bool is_changed = false;
    KERNEL_ROLLED
    for (uint32_t link = tree->first_link; link < tree->first_link + tree->link_count; link++) {
        if (given->weighs != WEIGHS_NOTHING) {
            adopt_mass(&at, link);
        }
        KERNEL_UNROLLED
        for (uint32_t row = 0; row < LINK_ROWS; row++) {
            is_changed |= is_row_changed(&at, link, row);
        }
    }
    /* Velocities that were written ahead of the dofs' positions are projected again. */
    bool is_reposed = given->is_copy && are_dofs_changed(&at, tree->first_dof, tree->dof_count, 0);
    if ((is_changed || is_reposed) && tree->dof_count) {
        adopt_tree(&at, tree, is_reposed);
    }
}

KERNEL(adopt_links, edit_parameters, adopt_item)
