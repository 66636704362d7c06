/* The settings of hinges and sliders. */
#ifndef PHYSICS_JOINT_KEYS_SINGLE_KERNEL_H
#define PHYSICS_JOINT_KEYS_SINGLE_KERNEL_H

#include "physics/joint_keys/settings.kernel.h"

/* The target velocity of a drive that has left MODE_VELOCITY, and must not be damped towards the
 * old one. A reset, or any other write, ends that by changing the sign. */
#define VELOCITY_SET_ASIDE (-0.0F)

KERNEL_FUNCTION bool is_set_aside(float velocity) {
    return velocity == 0 && copysignf(1, velocity) < 0;
}

KERNEL_FUNCTION float damping_for(const key_slot *slot, const joint_settings *settings) {
    if (settings->mode != MODE_VELOCITY || settings->damping > 0) {
        return settings->mode == MODE_NONE ? 0 : settings->damping;
    }
    return settings->compliance > 0 ? stiffness_of(settings->compliance)
                                    : RIGID_DAMPING * joint_of(slot)->axes[0].inertia;
}

KERNEL_FUNCTION range limits_for(const joint_settings *settings) {
    range none = {-INFINITY, INFINITY};
    return settings->has_limits != 0 ? settings->limits : none;
}

KERNEL_FUNCTION float top_speed_for(const key_slot *slot, const joint_settings *settings) {
    if (settings->is_speed_lifted) {
        return joint_of(slot)->axes[0].top_speed;
    }
    return settings->top_speed > 0 ? settings->top_speed : INFINITY;
}

KERNEL_FUNCTION void show_single(const key_slot *slot, joint_settings *shown) {
    axis_numbers engine = numbers_of(slot, 0);
    float stiffness = *engine.stiffness;
    float damping = *engine.damping;
    bool is_as_stiff = is_close(stiffness, stiffness_for(slot, 0, shown));
    if (!is_as_stiff || !is_close(damping, damping_for(slot, shown))) {
        shown->mode = stiffness > 0 ? MODE_POSITION : damping > 0 ? MODE_VELOCITY : MODE_NONE;
        shown->compliance = stiffness > 0 ? is_as_stiff ? shown->compliance : 1 / stiffness : 0;
        shown->damping = damping;
    }
    shown->position = *engine.position;
    if (shown->mode == MODE_VELOCITY || !is_set_aside(*engine.velocity)) {
        shown->velocity = *engine.velocity;
    }
    if (ranges_differ(*engine.limits, limits_for(shown))) {
        shown->has_limits = (float)is_limited(*engine.limits);
        shown->limits = shown->has_limits != 0 ? *engine.limits : shown->limits;
    }
    uint32_t dof = joint_of(slot)->axes[0].dof;
    float top_speed = dof == NO_INDEX ? INFINITY : slot->own.max_velocities[dof];
    if (top_speed != top_speed_for(slot, shown)) {
        shown->top_speed = top_speed < INFINITY ? top_speed : 0;
        shown->is_speed_lifted = false;
    }
}

/* A joint whose drive is switched off goes back to its authored top speed. */
KERNEL_FUNCTION void apply_top_speed(const key_slot *slot, const joint_settings *shown,
                                     joint_settings *wanted) {
    uint32_t dof = joint_of(slot)->axes[0].dof;
    bool is_new = wanted->top_speed != shown->top_speed;
    if (is_new && (dof == NO_INDEX || !(wanted->top_speed >= 0))) {
        refuse(slot, dof == NO_INDEX ? REFUSED_LOOP_SPEED : REFUSED_GAIN);
        wanted->top_speed = shown->top_speed;
        is_new = false;
    }
    if (dof != NO_INDEX && (is_new || wanted->mode != shown->mode)) {
        wanted->is_speed_lifted = !is_new && wanted->mode == MODE_NONE;
        slot->own.max_velocities[dof] = top_speed_for(slot, wanted);
    }
}

KERNEL_FUNCTION void apply_single(const key_slot *slot, const joint_settings *shown,
                                  joint_settings *wanted) {
    const uint32_t modes =
        1U << (uint32_t)MODE_NONE | 1U << (uint32_t)MODE_POSITION | 1U << (uint32_t)MODE_VELOCITY;
    axis_numbers engine = numbers_of(slot, 0);
    if (check_drive(slot, shown, wanted, modes)) {
        settle(engine.stiffness, stiffness_for(slot, 0, wanted));
        settle(engine.damping, damping_for(slot, wanted));
    }
    *engine.position = wanted->position;
    if (wanted->velocity != shown->velocity || wanted->mode == MODE_VELOCITY) {
        *engine.velocity = wanted->velocity;
    } else if (shown->mode == MODE_VELOCITY) {
        *engine.velocity = VELOCITY_SET_ASIDE;
    }
    if (check_limits(slot, shown, wanted)) {
        *engine.limits = limits_for(wanted);
    }
    apply_top_speed(slot, shown, wanted);
}

#endif
