/* The end of a substep: new positions, and what the next one remembers. */
#ifndef PHYSICS_STEP_ADVANCE_KERNEL_H
#define PHYSICS_STEP_ADVANCE_KERNEL_H

#include "physics/step/dynamics.kernel.h"
#include "physics/step/kinematics.kernel.h"
#include "physics/step/spin.kernel.h"

/* In radians or stage units per second: beyond this, an environment has diverged. */
#define GREATEST_SPEED 1e8F

/* Whether all that this member would advance is finite. */
KERNEL_FUNCTION bool is_sound(const stepping *step) {
    bool sound = true;
    MODEL_FOR(index, step, step->sizes->counts.links) {
        const link_model *model = &step->tables->links[index];
        const link_work *link = &step->work.links[index];
        vector3 all = add(add(absolute(link->position), absolute(link->rotation.imaginary)),
                          add(absolute(link->velocity.linear), absolute(link->velocity.angular)));
        bool is_finite = is_bounded(all);
        MODEL_LOOP
        for (uint32_t slot = 0; slot < model->slot_count; slot++) {
            const slot_work *work = &step->work.slots[model->first_slot + slot];
            is_finite = is_finite && fabsf(work->next) + fabsf(work->drift) < GREATEST_SPEED;
        }
        sound = sound && (is_finite || is_frozen(step, model->tree));
    }
    return sound;
}

KERNEL_FUNCTION vector3 drift_velocity(const slot_work *slots) {
    return vector(slots[0].drift, slots[1].drift, slots[2].drift);
}

KERNEL_FUNCTION vector3 capped(vector3 a, float most) {
    return dot(a, a) > most * most ? scale(a, most * kernel_rsqrt(dot(a, a))) : a;
}

/* Returns what the caps and turning freely added to the velocity. */
KERNEL_FUNCTION spatial advance_root(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    const link_work *link = &step->work.links[index];
    spatial velocity = spatial_add(link->velocity, link->change);
    spatial drift = velocity, solved = velocity;
    if (model->kind == LINK_FREE) {
        const slot_work *slots = step->work.slots + model->first_slot;
        solved = spatial_of(next_velocity(slots), next_velocity(slots + FIRST_TURN));
        velocity = spatial_of(capped(solved.linear, model->max_linear_velocity),
                              capped(solved.angular, model->max_angular_velocity));
        drift = spatial_of(capped(drift_velocity(slots), model->max_linear_velocity),
                           capped(drift_velocity(slots + FIRST_TURN), model->max_angular_velocity));
    } else if (step->sizes->counts.kinematic_links) {
        step->own.had_target[index] = step->own.target_flags[index] % 2;
    }
    quaternion rotation = link->rotation;
    vector3 before = velocity.angular;
    if (spins_alone(step, index)) {
        const basis *local = &step->own.inertias[index];
        symmetric inertia = {{local->x.x, local->y.y, local->z.z},
                             {local->y.z, local->z.x, local->x.y}};
        quaternion frame_turn = step->own.mass_frames[index].rotation;
        quaternion axes = quaternion_normalize(quaternion_multiply(rotation, frame_turn));
        spin after = turn_freely(inertia, rotate_back(axes, before), step->seconds);
        axes = quaternion_normalize(quaternion_multiply(axes, after.turn));
        rotation = quaternion_multiply(axes, conjugate(frame_turn));
        velocity.angular = rotate(axes, after.velocity);
        drift.angular = subtract(drift.angular, before);
    }
    rotation = quaternion_normalize(
        quaternion_multiply(rotation_from_vector(scale(drift.angular, step->seconds)), rotation));
    store_link(step, index,
               pose_of(add_scaled(link->position, drift.linear, step->seconds), rotation), velocity,
               0);
    return spatial_of(subtract(velocity.linear, solved.linear),
                      subtract(velocity.angular, solved.angular));
}

/* The inertia of a link about its ball, in the ball's own frame. */
KERNEL_FUNCTION symmetric inertia_about_ball(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    pose mass_frame = pose_relative(model->joint.frames[1], step->own.mass_frames[index]);
    vector3 arm = mass_frame.position;
    float mass = step->own.masses[index];
    const float *armatures = step->own.armatures + model->first_dof;
    symmetric inertia = add_outer(rotate_inertia(&step->own.inertias[index], mass_frame.rotation),
                                  arm, scale(arm, -mass));
    inertia.diagonal = add(add(inertia.diagonal, splat(mass * dot(arm, arm))),
                           vector(armatures[0], armatures[1], armatures[2]));
    return inertia;
}

/* Returns what turning freely added to the link's velocity. */
KERNEL_FUNCTION spatial advance_ball(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    uint32_t first = first_ball_slot(model);
    const joint_slot *joints = step->work.joints + model->first_slot;
    const slot_work *slots = step->work.slots + model->first_slot + first;
    quaternion rotation = rotation_from_vector(ball_position(model, joints));
    vector3 velocity = scale(next_velocity(slots), model->sign);
    vector3 drift = scale(drift_velocity(slots), model->sign);
    vector3 added = splat(0);
    if (spins_alone(step, index)) {
        spin after = turn_freely(inertia_about_ball(step, index), velocity, step->seconds);
        rotation = quaternion_multiply(rotation, after.turn);
        drift = rotate_back(after.turn, subtract(drift, velocity));
        added = scale(subtract(rotate(after.turn, after.velocity), velocity), model->sign);
        velocity = after.velocity;
    }
    vector3 position = rotation_to_vector(
        quaternion_multiply(rotation, rotation_from_vector(scale(drift, step->seconds))));
    spatial change = spatial_zero();
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t dof = model->first_dof + first + axis;
        step->own.dof_positions[dof] = model->sign * component(position, axis);
        step->own.dof_velocities[dof] = model->sign * component(velocity, axis);
        change = spatial_add_scaled(change, joints[first + axis].motion, component(added, axis));
    }
    return change;
}

KERNEL_FUNCTION void advance_link(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    const link_work *link = &step->work.links[index];
    if (is_frozen(step, model->tree)) {
        step->own.accelerations[index] = spatial_zero();
        return;
    }
    spatial change = link->change;
    if (model->kind == LINK_FREE || model->kind == LINK_KINEMATIC) {
        change = spatial_add(change, advance_root(step, index));
    } else if (is_ball(model)) {
        change = spatial_add(change, advance_ball(step, index));
    }
    step->own.accelerations[index] = spatial_add_scaled(link->bias, change, step->rate);
}

KERNEL_FUNCTION void advance_dof(const stepping *step, uint32_t dof) {
    const dof_model *model = &step->tables->dofs[dof];
    const slot_work *slot = &step->work.slots[model->slot];
    step->own.dof_memories[dof].drive = slot->resistance * (slot->goal - slot->next) * step->rate;
    bool is_in_ball = model->axis >= FIRST_TURN && is_ball(&step->tables->links[model->link]);
    if (!is_in_ball && !slot->is_frozen) {
        step->own.dof_positions[dof] =
            step->work.joints[model->slot].position + step->seconds * slot->drift;
        step->own.dof_velocities[dof] = slot->next;
    }
}

KERNEL_FUNCTION void advance(const stepping *step) {
    MODEL_FOR(link, step, step->sizes->counts.links) {
        advance_link(step, link);
    }
    MODEL_FOR(dof, step, step->sizes->counts.dofs) {
        advance_dof(step, dof);
    }
    advance_actuators(step);
}

/* The state stays as it was. The solver forgets it, so that writing a sound one is a cure. */
KERNEL_FUNCTION void flag_divergence(const stepping *step, uint32_t env) {
    const dof_memory nothing = {0, 0};
    TEAM_FOR(dof, &step->members, step->sizes->counts.dofs) {
        step->own.dof_memories[dof] = nothing;
    }
    TEAM_FOR(tie, &step->members, step->sizes->counts.ties) {
        step->own.tie_forces[tie] = 0;
    }
    if (step->members.member == 0) {
        if (!*step->own.has_diverged) {
            *step->given->alarms.diverged = env + 1;
        }
        *step->own.has_diverged = 1;
        *step->own.contact_count = 0;
    }
}

KERNEL_FUNCTION void spend_wrenches(const stepping *step) {
    MODEL_FOR(link, step, step->sizes->counts.links) {
        step->own.spent_wrenches[link] = step->own.wrenches[link];
        step->own.wrenches[link] = spatial_zero();
    }
}

#endif
