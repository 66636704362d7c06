/* The articulated-body algorithm, in impulses. It factors the mass matrix in time and memory that
 * are linear in the links, and drives join the diagonal, so that any gain is stable. */
#ifndef PHYSICS_STEP_DYNAMICS_KERNEL_H
#define PHYSICS_STEP_DYNAMICS_KERNEL_H

#include "physics/step/actuators.kernel.h"
#include "physics/step/inertia.kernel.h"

/* A GPU gets the code for `takes_arc` only once that can be set. */
#ifndef MODEL_TAKES_ARCS
#define MODEL_TAKES_ARCS 1
#endif

/* Keeps products of gains finite. */
#define GREATEST_GAIN 1e15F

/* Radians that mending may turn a slot in a substep: its Jacobians hold only for small angles. */
#define WIDEST_MENDING 0.2F

/* A drive that would pass its cap becomes a row of the solver, which honours caps. That is guessed
 * at first. If a guess proves wrong the substep starts again, and the last time no guess is made.
 */
enum { ATTEMPT_GUESSING, ATTEMPT_CORRECTED, ATTEMPT_CERTAIN };

/* The efforts that a drive can give at the dof's present velocity. */
KERNEL_FUNCTION range drive_efforts(const stepping *step, uint32_t dof, float velocity) {
    drive_model motor = step->own.drive_models[dof];
    float most = step->own.max_forces[dof] - motor.effort_per_speed * fabsf(velocity);
    float spare = motor.top_speed - fabsf(velocity);
    float along = motor.speed_per_effort > 0 ? spare * kernel_reciprocal(motor.speed_per_effort)
                  : spare > 0                ? INFINITY
                                             : 0;
    most = kernel_max(most, 0);
    along = clamp(along, 0, most);
    range efforts = {velocity > 0 ? -most : -along, velocity < 0 ? most : along};
    return efforts;
}

KERNEL_FUNCTION bool is_outside(range allowed, float value) {
    return value < allowed.low || value > allowed.high;
}

/* How far the dof is from its target. A ball's slots are not the rates of its rotation vector, so
 * a stiff drive on the difference of those swings about a target that is turned far. */
KERNEL_FUNCTION float drive_error(const stepping *step, uint32_t dof) {
    const dof_model *model = &step->tables->dofs[dof];
    const link_model *link = &step->tables->links[model->link];
    if (!MODEL_TAKES_ARCS || !is_ball(link) || !step->own.takes_arc[dof]) {
        return step->own.position_targets[dof] - step->work.joints[model->slot].position;
    }
    const float *aim = step->own.position_targets + link->first_dof + first_ball_slot(link);
    quaternion arc = quaternion_multiply(
        conjugate(rotation_from_vector(ball_position(link, step->work.joints + link->first_slot))),
        rotation_from_vector(scale(vector(aim[0], aim[1], aim[2]), link->sign)));
    return link->sign * component(rotation_to_vector(arc), model->axis - FIRST_TURN);
}

KERNEL_FUNCTION void load_dof(const stepping *step, uint32_t dof) {
    const physics_state *own = &step->own;
    const dof_model *model = &step->tables->dofs[dof];
    const joint_slot *joint = &step->work.joints[model->slot];
    slot_work *slot = &step->work.slots[model->slot];
    float stiffness = clamp(own->stiffnesses[dof], 0, GREATEST_GAIN);
    float damping = clamp(own->dampings[dof], 0, GREATEST_GAIN);
    float viscous = own->frictions[dof].viscous;
    float resistance = damping + step->seconds * stiffness;
    float pull = stiffness * drive_error(step, dof) + damping * own->velocity_targets[dof];
    range efforts = drive_efforts(step, dof, joint->velocity);
    bool is_capped = resistance > 0 && (efforts.low > -INFINITY || efforts.high < INFINITY);
    bool is_near = is_outside(efforts, own->dof_memories[dof].drive) ||
                   is_outside(efforts, pull - resistance * joint->velocity);
    bool is_known = step->attempt == ATTEMPT_CERTAIN ||
                    (step->attempt == ATTEMPT_CORRECTED && slot->drive_is_row);
    slot->drive_is_row = is_capped && (is_near || is_known);
    slot->drive_is_capped = is_capped;
    slot->drive_scales = model->drive == DRIVE_KIND_ACCELERATION;
    slot->is_frozen = is_frozen(step, step->tables->links[model->link].tree);
    slot->whitening = own->armatures[dof] + step->seconds * viscous;
    slot->next = step->seconds * (own->dof_forces[dof] - viscous * joint->velocity);
    slot->resistance = step->seconds * resistance;
    slot->goal = resistance > 0 ? pull / resistance : 0;
    if (step->sizes->counts.aids) {
        load_dof_aid(step, dof, joint, slot);
    }
}

/* Whether turn_freely turns it. A slow top is left to Euler's method, like any other joint. */
KERNEL_FUNCTION bool spins_alone(const stepping *step, uint32_t index) {
    const float slow = 0.01F; /* radians in a substep */
    const link_model *model = &step->tables->links[index];
    return step->sizes->spinning_links && model->spins_alone &&
           (model->kind == LINK_FREE ||
            length(step->work.links[index].velocity.angular) > slow * step->rate);
}

KERNEL_FUNCTION symmetric link_inertia(const stepping *step, uint32_t link) {
    return rotate_inertia(
        &step->own.inertias[link],
        quaternion_multiply(step->work.links[link].rotation, step->own.mass_frames[link].rotation));
}

KERNEL_FUNCTION vector3 bias_torque(const link_work *link, symmetric inertia) {
    return add(symmetric_apply(inertia, link->bias.angular),
               cross(link->turning, symmetric_apply(inertia, link->turning)));
}

/* The link's own inertia, and the impulse of all but its joints and contacts. */
KERNEL_FUNCTION void load_link(const stepping *step, uint32_t index) {
    const physics_state *own = &step->own;
    const link_model *model = &step->tables->links[index];
    link_work *link = &step->work.links[index];
    link_message *message = &step->work.messages[index];
    float mass = own->masses[index];
    symmetric inertia = link_inertia(step, index);
    vector3 momentum = symmetric_apply(inertia, link->velocity.angular);
    vector3 pull = own->ignores_gravity[index] ? splat(0) : *own->gravity;
    pull = add_scaled(pull, link->velocity.linear, -kernel_min(model->linear_damping, step->rate));
    vector3 torque = add_scaled(own->wrenches[index].angular, momentum,
                                -kernel_min(model->angular_damping, step->rate));
    if (!spins_alone(step, index)) { /* else turn_freely accounts for these */
        pull = subtract(pull, link->bias.linear);
        torque = subtract(torque, bias_torque(link, inertia));
    }
    articulated_inertia own_inertia = {
        symmetric_of(splat(mass), splat(0)), inertia, {splat(0), splat(0), splat(0)}};
    message->inertia = own_inertia;
    message->impulse = spatial_scale(
        spatial_of(add_scaled(own->wrenches[index].linear, pull, mass), torque), step->seconds);
}

/* Lets one slot give way, which takes its share out of the inertia and the impulse. */
KERNEL_FUNCTION void release_slot(const stepping *step, uint32_t index, bool is_dof,
                                  articulated_inertia *inertia, spatial *impulse) {
    const joint_slot *joint = &step->work.joints[index];
    slot_work *slot = &step->work.slots[index];
    spatial response = inertia_apply(inertia, joint->motion);
    float diagonal = spatial_dot(response, joint->motion);
    float pushed = spatial_dot(*impulse, joint->motion);
    if (is_dof) {
        diagonal += slot->whitening;
        pushed += slot->next;
        slot->resistance *= slot->drive_scales ? diagonal : 1;
        if (!slot->drive_is_row) {
            diagonal += slot->resistance;
            pushed += slot->resistance * (slot->goal - joint->velocity);
        }
    }
    float inverse = kernel_reciprocal(diagonal);
    spatial share = spatial_scale(response, inverse);
    slot->response = share;
    slot->whitening = kernel_sqrt(inverse);
    slot->next = pushed * inverse;
    *impulse = spatial_add_scaled(*impulse, share, -pushed);
    inertia_add_outer(inertia, response, spatial_scale(share, -1));
}

KERNEL_FUNCTION void factor_link(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    if (model->weld == NO_INDEX) {
        return;
    }
    link_work *link = &step->work.links[index];
    link_message *message = &step->work.messages[index];
    articulated_inertia inertia = message->inertia;
    spatial impulse = message->impulse;
    MODEL_LOOP
    for (uint32_t child = model->first_child; child != NO_INDEX;
         child = step->tables->links[child].next_sibling) {
        inertia_add(&inertia, &step->work.messages[child].inertia);
        impulse = spatial_add(impulse, step->work.messages[child].impulse);
    }
    MODEL_LOOP
    for (uint32_t left = model->slot_count; left > 0; left--) {
        release_slot(step, model->first_slot + left - 1, model->kind == LINK_JOINTED, &inertia,
                     &impulse);
    }
    if (model->parent != NO_INDEX) {
        inertia_from(&inertia, link->offset);
        message->inertia = inertia;
        message->impulse = wrench_from(impulse, link->offset);
    }
}

/* How much a slot's velocity changes, given what it would with all above it held still. Adds that
 * to the `change` of its link. */
KERNEL_FUNCTION float respond(const stepping *step, uint32_t slot, float alone, spatial *change) {
    float changed = alone - spatial_dot(step->work.slots[slot].response, *change);
    *change = spatial_add_scaled(*change, step->work.joints[slot].motion, changed);
    return changed;
}

/* What a kinematic root's velocity gains, so that it is at its target by the end of the step. One
 * whose target has just been taken away stops. */
KERNEL_FUNCTION spatial steer_root(const stepping *step, uint32_t index) {
    const link_work *link = &step->work.links[index];
    if (step->own.target_flags[index] % 2 == 0 && !step->tables->links[index].is_animated) {
        return spatial_scale(link->velocity, step->own.had_target[index] ? -1.0F : 0.0F);
    }
    quaternion target = quaternion_normalize(step->own.target_orientations[index].rotation);
    spatial way =
        spatial_of(subtract(step->own.target_positions[index].xyz, link->position),
                   rotation_to_vector(quaternion_multiply(target, conjugate(link->rotation))));
    float rate = step->rate / (float)(step->given->substeps - step->substep);
    return spatial_add_scaled(spatial_scale(way, rate), link->velocity, -1);
}

KERNEL_FUNCTION void move_link_freely(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    link_work *link = &step->work.links[index];
    spatial change = model->parent == NO_INDEX
                         ? spatial_zero()
                         : motion_at(step->work.links[model->parent].change, link->offset);
    if (step->sizes->counts.kinematic_links && model->kind == LINK_KINEMATIC) {
        change = steer_root(step, index);
    }
    MODEL_LOOP
    for (uint32_t slot = model->first_slot; slot < model->first_slot + model->slot_count; slot++) {
        slot_work *work = &step->work.slots[slot];
        work->next = step->work.joints[slot].velocity + respond(step, slot, work->next, &change);
        work->drift = work->next;
    }
    link->change = change;
}

/* Finds the velocities that the substep would end with if nothing were constrained. */
KERNEL_FUNCTION void move_freely(const stepping *step) {
    MODEL_FOR(dof, step, step->sizes->counts.dofs) {
        load_dof(step, dof);
    }
    MODEL_FOR(link, step, step->sizes->counts.links) {
        if (step->tables->links[link].weld != NO_INDEX) {
            load_link(step, link);
        }
    }
    team_sync(&step->members);
    KERNEL_ROLLED
    for (uint32_t level = level_count(step); level > 0; level--) {
        uint32_t size = level_size(step, level - 1);
        MODEL_FOR(index, step, size) {
            factor_link(step, level_link(step, level - 1, size - 1 - index));
        }
        team_sync(&step->members);
    }
    KERNEL_ROLLED
    for (uint32_t level = 0; level < level_count(step); level++) {
        MODEL_FOR(index, step, level_size(step, level)) {
            move_link_freely(step, level_link(step, level, index));
        }
        team_sync(&step->members);
    }
}

KERNEL_FUNCTION void hold_link(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    link_work *link = &step->work.links[index];
    spatial held = spatial_zero();
    spatial drift = spatial_zero();
    if (model->parent != NO_INDEX) {
        held = motion_at(step->work.messages[model->parent].held, link->offset);
        drift = motion_at(step->work.messages[model->parent].drift, link->offset);
    }
    MODEL_LOOP
    for (uint32_t slot = model->first_slot; slot < model->first_slot + model->slot_count; slot++) {
        slot_work *work = &step->work.slots[slot];
        float drifting = step->work.held[slot / QUAD].at[slot % QUAD];
        float holding = step->work.settled[slot / QUAD].at[slot % QUAD];
        float drifted = work->next + respond(step, slot, work->whitening * drifting, &drift);
        work->next += respond(step, slot, work->whitening * holding, &held);
        vector3 axis = step->work.joints[slot].motion.angular;
        float most = dot(axis, axis) > 0 ? WIDEST_MENDING * step->rate : INFINITY;
        work->drift = clamp(drifted, work->next - most, work->next + most);
    }
    step->work.messages[index].held = held;
    step->work.messages[index].drift = drift;
    link->change = spatial_add(link->change, held);
}

/* Adds what the solver found to the velocities. */
KERNEL_FUNCTION void apply_constraints(const stepping *step) {
    KERNEL_ROLLED
    for (uint32_t level = 0; level < level_count(step); level++) {
        MODEL_FOR(index, step, level_size(step, level)) {
            hold_link(step, level_link(step, level, index));
        }
        team_sync(&step->members);
    }
}

/* Marks the drives that passed their caps, and says whether this member found any. */
KERNEL_FUNCTION bool mark_capped_drives(const stepping *step) {
    bool found = false;
    MODEL_FOR(dof, step, step->sizes->counts.dofs) {
        uint32_t index = step->tables->dofs[dof].slot;
        slot_work *slot = &step->work.slots[index];
        if (slot->drive_is_capped && !slot->drive_is_row &&
            is_outside(drive_efforts(step, dof, step->work.joints[index].velocity),
                       slot->resistance * (slot->goal - slot->next) * step->rate)) {
            slot->drive_is_row = true;
            found = true;
        }
    }
    return found;
}

#endif
