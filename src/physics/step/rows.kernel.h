/* The rows of the solver: for what holds a dof, and for ties. */
#ifndef PHYSICS_STEP_ROWS_KERNEL_H
#define PHYSICS_STEP_ROWS_KERNEL_H

#include "physics/step/dynamics.kernel.h"
#include "physics/step/jacobian.kernel.h"
#include "physics/step/tuning.kernel.h"

/* The part of an error in position that one substep mends. That adds no velocity. */
#define LIMIT_MENDING 0.8F
/* A dof gets a row this near to a limit: a part of the range, as others may still push it there. */
#define LIMIT_MARGIN 0.03F
/* A slower dof, in radians or stage units per second, has its friction at rest. */
#define RESTING_DOF_SPEED 1e-3F
/* The give of a loop, relative to its mobility's scale, which tames redundant rows. */
#define LOOP_SOFTNESS 1e-5F
/* An actuator that takes less than this share of its speed in a substep is a plain force. */
#define LEAST_RESISTANCE 1e-9F

KERNEL_FUNCTION range range_less(range whole, float amount) {
    return range_of(whole.low - amount, whole.high - amount);
}

KERNEL_FUNCTION float clamp_to(float value, range allowed) {
    return clamp(value, allowed.low, allowed.high);
}

/* The velocities that keep a number within limits, given how far it may go either way. */
KERNEL_FUNCTION range velocities_within(const stepping *step, range room, float mending) {
    if (room.low >= room.high) {
        float back = 0.5F * (room.low + room.high) * mending * step->rate;
        return range_of(back, back);
    }
    return range_of((room.low > 0 ? mending * room.low : room.low) * step->rate,
                    (room.high < 0 ? mending * room.high : room.high) * step->rate);
}

KERNEL_FUNCTION float squared_length(const stepping *step, const quad *jacobian) {
    quad total = quad_of(0);
    for (uint32_t index = 0; index < step->sizes->row_quads; index++) {
        total = quad_multiply_add(jacobian[index], jacobian[index], total);
    }
    return quad_sum(total);
}

KERNEL_FUNCTION row_head open_row(tree_pair trees, uint32_t source, float impulse) {
    range any = range_of(-INFINITY, INFINITY);
    row_head made = {trees, source, impulse, 0, 0, 0, {any, any}, any, any, 0, 0, 0, 0};
    return made;
}

/* Adds an impulse of `resistance` times the way to the velocities `wanted`. */
KERNEL_FUNCTION void soften_row(const stepping *step, row_head *row, range wanted, float resistance,
                                range efforts) {
    row->soft = wanted;
    row->soft_impulses = range_of(efforts.low * step->seconds, efforts.high * step->seconds);
    row->soft_inertia = resistance / (1 + resistance * row->mobility);
    row->soft_at_rest =
        clamp_to(resistance * (clamp_to(row->rest, wanted) - row->rest), row->soft_impulses);
}

/* A ball's limits hold its rotation vector, whose rate is not its angular velocity. This gives the
 * velocities of one slot that have those rates, while the other two keep theirs. */
KERNEL_FUNCTION range ball_velocities(const stepping *step, const dof_model *dof, range rates) {
    const link_model *link = &step->tables->links[dof->link];
    const joint_slot *slots = step->work.joints + link->first_slot;
    const joint_slot *turns = slots + first_ball_slot(link);
    vector3 turn = ball_position(link, slots);
    vector3 axis = axis_vector(dof->axis - FIRST_TURN);
    /* Row `axis` of the inverse right Jacobian, from its series. */
    float curvature = 1.0F / 12 + dot(turn, turn) / 720;
    vector3 across = cross(axis, turn);
    vector3 weights = add_scaled(add_scaled(axis, across, 0.5F), cross(across, turn), curvature);
    vector3 others = multiply(vector(turns[0].velocity, turns[1].velocity, turns[2].velocity),
                              subtract(splat(1), axis));
    float inverse = 1 / kernel_max(dot(weights, axis), 0.25F);
    rates = range_less(rates, dot(weights, others));
    return range_of(rates.low * inverse, rates.high * inverse);
}

/* The velocities that the dof's limits and top speed allow. */
KERNEL_FUNCTION range dof_velocities(const stepping *step, uint32_t dof, float mending) {
    const dof_model *model = &step->tables->dofs[dof];
    float position = step->work.joints[model->slot].position;
    range allowed = velocities_within(step, range_less(step->own.limits[dof], position), mending);
    if (model->axis >= FIRST_TURN && is_ball(&step->tables->links[model->link])) {
        allowed = ball_velocities(step, model, allowed);
    }
    float top = step->own.max_velocities[dof];
    return range_of(clamp(allowed.low, -top, top), clamp(allowed.high, -top, top));
}

KERNEL_FUNCTION float dry_friction(const stepping *step, uint32_t dof) {
    dof_friction friction = step->own.frictions[dof];
    bool rests =
        fabsf(step->work.joints[step->tables->dofs[dof].slot].velocity) < RESTING_DOF_SPEED;
    return rests ? kernel_max(friction.at_rest, friction.sliding) : friction.sliding;
}

KERNEL_FUNCTION bool needs_row(const stepping *step, uint32_t dof) {
    uint32_t index = step->tables->dofs[dof].slot;
    const slot_work *slot = &step->work.slots[index];
    range limits = step->own.limits[dof];
    float position = step->work.joints[index].position;
    float reached = position + 1.5F * step->seconds * slot->next;
    float margin = LIMIT_MARGIN * kernel_min(limits.high - limits.low, 1);
    range clear = range_of(limits.low + margin, limits.high - margin);
    bool is_held = is_outside(clear, position) || is_outside(clear, reached) || margin <= 0 ||
                   2 * fabsf(slot->next) > step->own.max_velocities[dof] ||
                   step->own.dof_memories[dof].held != 0 || dry_friction(step, dof) > 0 ||
                   slot->drive_is_row;
    return is_held && !slot->is_frozen;
}

KERNEL_FUNCTION void build_dof_row(const stepping *step, uint32_t dof, row_head *stored) {
    const dof_model *model = &step->tables->dofs[dof];
    const slot_work *slot = &step->work.slots[model->slot];
    row_head row = open_row(trees_of(step->tables->links[model->link].tree, NO_INDEX), dof,
                            step->own.dof_memories[dof].held * step->seconds);
    quad *jacobian = (quad *)(stored + 1);
    spatial none = spatial_zero();
    clear_jacobians(step, jacobian, 1);
    whiten(step, row.trees, model->link, &none, 1, model->slot, 1, jacobian);
    row.mobility = squared_length(step, jacobian);
    row.inertia = kernel_reciprocal(row.mobility);
    row.hard[SWEEP_MENDING] = range_less(dof_velocities(step, dof, LIMIT_MENDING), slot->next);
    row.hard[SWEEP_SETTLING] = range_less(dof_velocities(step, dof, 0), slot->next);
    row.rest = -slot->next;
    row.friction = dry_friction(step, dof) * step->seconds;
    if (slot->drive_is_row) {
        float goal = slot->goal - slot->next;
        soften_row(step, &row, range_of(goal, goal), slot->resistance,
                   drive_efforts(step, dof, step->work.joints[model->slot].velocity));
    }
    *stored = row;
}

KERNEL_FUNCTION void limit_tie_row(const stepping *step, const tie_model *tie, float value,
                                   float velocity, row_head *row) {
    range room = range_less(range_of(tie->limits[0], tie->limits[1]), value);
    float stiffness = clamp(tie->stiffness, 0, GREATEST_GAIN);
    float damping = clamp(tie->damping, 0, GREATEST_GAIN);
    float resistance = damping + step->seconds * stiffness;
    if (resistance > 0) {
        float pull = damping * tie->target_velocity;
        /* A spring that is slack within its limits does not damp there either. */
        bool is_slack = room.low < room.high;
        range wanted =
            range_of(is_slack && room.low < 0 ? room.low * step->rate
                                              : (stiffness * room.low + pull) / resistance,
                     is_slack && room.high > 0 ? room.high * step->rate
                                               : (stiffness * room.high + pull) / resistance);
        resistance *= step->seconds * (tie->drives_acceleration ? row->inertia : 1);
        soften_row(step, row, range_less(wanted, velocity), resistance,
                   range_of(-tie->max_force, tie->max_force));
    } else if (tie->tendon == NO_INDEX) {
        row->hard[SWEEP_MENDING] =
            range_less(velocities_within(step, room, LIMIT_MENDING), velocity);
        row->hard[SWEEP_SETTLING] = range_less(velocities_within(step, room, 0), velocity);
    }
}

/* At the start of the substep. */
KERNEL_FUNCTION float tie_speed(const stepping *step, const tie_model *tie) {
    float speed = 0;
    KERNEL_ROLLED
    for (uint32_t part = 0; part < tie_share_count(tie); part++) {
        tie_share share = tie_share_at(step->tables, &step->own, tie, part);
        if (share.dof != NO_INDEX) {
            speed += share.effort * step->work.joints[step->tables->dofs[share.dof].slot].velocity;
        } else if (share.link != NO_INDEX) {
            speed += spatial_dot(share.wrench, step->work.links[share.link].velocity);
        }
    }
    return speed;
}

/* What resists a change of length is implicit, and the rest of the law is taken as it is now.
 * `velocity` is the one that the tie would end the substep with, were nothing constrained. */
KERNEL_FUNCTION void actuate_tie_row(const stepping *step, const tie_model *tie, float value,
                                     float velocity, row_head *row) {
    const actuator_model *model = &step->tables->actuators[tie->tendon];
    float gear = model->gear;
    vector3 law = multiply(actuator_law(step, tie->tendon), vector(gear, gear * gear, gear * gear));
    float resistance =
        clamp(-law.z, 0, GREATEST_GAIN) + step->seconds * clamp(-law.y, 0, GREATEST_GAIN);
    float pull = law.x + law.y * value + (law.z > 0 ? law.z * tie_speed(step, tie) : 0);
    float low = gear * model->force_limits[gear < 0];
    float high = gear * model->force_limits[gear > 0];
    if (!(fabsf(pull) < INFINITY)) {
        row->impulse = pull; /* which makes the environment diverge */
        row->inertia = row->mobility = pull;
    } else if (step->seconds * resistance * row->mobility > LEAST_RESISTANCE) {
        float goal = pull / resistance - velocity;
        soften_row(step, row, range_of(goal, goal), step->seconds * resistance,
                   range_of(low, high));
    } else {
        float effort = clamp(pull - resistance * velocity, low, high);
        soften_row(step, row, range_of(0, 0), 1, range_of(effort, effort));
    }
}

KERNEL_FUNCTION void build_tie_row(const stepping *step, uint32_t index, row_head *stored) {
    const tie_model *model = &step->tables->ties[index];
    row_head row =
        open_row(trees_of(model->trees[0], model->trees[1]), step->sizes->counts.dofs + index, 0);
    quad *jacobian = (quad *)(stored + 1);
    clear_jacobians(step, jacobian, 1);
    float value = 0;
    float velocity = 0;
    float reference = 0;
    KERNEL_ROLLED
    for (uint32_t part = 0; part < tie_share_count(model); part++) {
        tie_share share = tie_share_at(step->tables, &step->own, model, part);
        uint32_t slot = share.dof == NO_INDEX ? NO_INDEX : step->tables->dofs[share.dof].slot;
        value += share.value;
        velocity += slot == NO_INDEX ? spatial_dot(share.wrench, free_velocity(step, share.link))
                                     : share.effort * step->work.slots[slot].next;
        reference += mobility_scale(step, row.trees, share.wrench);
        whiten(step, row.trees, share.link, &share.wrench, 1, slot, share.effort, jacobian);
    }
    row.mobility = squared_length(step, jacobian);
    if (row.mobility > LEAST_MOBILITY * reference && !is_frozen(step, row.trees.first) &&
        !is_frozen(step, row.trees.second) && !is_tie_off(step, index)) {
        bool is_actuator = tie_has_role(model, ROLE_ACTUATOR);
        tie_model tie = is_actuator ? *model : tie_in_env(step, index);
        row.inertia = kernel_reciprocal(row.mobility + LOOP_SOFTNESS * reference);
        row.impulse = step->own.tie_forces[index] * step->seconds;
        if (is_actuator) {
            actuate_tie_row(step, model, value, velocity, &row);
        } else {
            limit_tie_row(step, &tie, value, velocity, &row);
        }
    }
    *stored = row;
}

KERNEL_FUNCTION void build_rows(stepping *step) {
    const model_counts *counts = &step->sizes->counts;
    step->rows = 0;
    MODEL_LOOP
    for (uint32_t base = 0; base < counts->dofs; base += step->members.size) {
        uint32_t dof = base + step->members.member;
        bool is_needed = dof < counts->dofs && needs_row(step, dof);
        uint32_t row = team_place(&step->members, is_needed, &step->rows);
        if (is_needed) {
            build_dof_row(step, dof, row_at(step, row));
        }
    }
    KERNEL_ROLLED
    for (uint32_t base = 0; base < counts->ties; base += step->members.size) {
        uint32_t tie = base + step->members.member;
        bool is_needed = tie < counts->ties && needs_tie_row(step, tie);
        uint32_t row = counts->spare_ties ? team_place(&step->members, is_needed, &step->rows)
                                          : step->rows + tie;
        if (is_needed) {
            build_tie_row(step, tie, row_at(step, row));
        }
    }
    step->rows += counts->spare_ties ? 0 : counts->ties;
}

#endif
