/* The settings of spherical joints. */
#ifndef PHYSICS_JOINT_KEYS_SPHERICAL_KERNEL_H
#define PHYSICS_JOINT_KEYS_SPHERICAL_KERNEL_H

#include "physics/joint_keys/settings.kernel.h"

/* From the key's X, Y and Z to the axes of the scene's joint; with `turns` of 3 less that, back. */
KERNEL_FUNCTION vector3 cycle_axes(vector3 a, uint32_t turns) {
    return combine(a, axis_vector(turns % 3), axis_vector((turns + 1) % 3),
                   axis_vector((turns + 2) % 3));
}

/* The positions of the key's three axes that give an orientation. A zero stands for no turn. */
KERNEL_FUNCTION vector3 angles_of(const joint_row *joint, quaternion turn) {
    const joint_frames in_turn = {
        {{{0, 0, 0}, {{0, 0, 0}, 1}}, {{0, 0, 0}, {{0, 0, 0}, 1}}}, {0, 1, 2}, 0};
    if (dot(turn.imaginary, turn.imaginary) + turn.real * turn.real < 1e-12F) {
        return splat(0);
    }
    turn = quaternion_normalize(turn);
    if (joint->is_ball) {
        return rotation_to_vector(turn);
    }
    turn.imaginary = cycle_axes(turn.imaginary, joint->axis);
    return cycle_axes(joint_angles(&in_turn, turn), AXIS_COUNT - joint->axis);
}

KERNEL_FUNCTION quaternion orientation_of(const joint_row *joint, vector3 angles) {
    if (joint->is_ball) {
        return rotation_from_vector(angles);
    }
    angles = cycle_axes(angles, joint->axis);
    quaternion turn = quaternion_of(splat(0), 1);
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 3; axis++) {
        turn =
            quaternion_multiply(turn, rotation_about(axis_vector(axis), component(angles, axis)));
    }
    turn.imaginary = cycle_axes(turn.imaginary, AXIS_COUNT - joint->axis);
    return turn;
}

/* Half a turn or more is no limit. */
KERNEL_FUNCTION range twist_for(const joint_settings *settings) {
    bool is_on = settings->has_limits != 0;
    range twist = {is_on && settings->limits.low > -HALF_TURN ? settings->limits.low : -INFINITY,
                   is_on && settings->limits.high < HALF_TURN ? settings->limits.high : INFINITY};
    return twist;
}

KERNEL_FUNCTION float swing_for(const joint_settings *settings, uint32_t side) {
    float swing = kernel_max(settings->swings[side], NARROWEST_CONE);
    return settings->has_limits != 0 && swing < HALF_TURN ? swing : INFINITY;
}

/* How far X may swing about Y, or about Z. */
KERNEL_FUNCTION float swing_of(const key_slot *slot, uint32_t side) {
    uint32_t cone = joint_of(slot)->tie;
    if (cone != NO_INDEX) {
        return side ? slot->own.settings[cone].limits.high : slot->own.settings[cone].limits.low;
    }
    range limits = *numbers_of(slot, 1 + side).limits;
    return kernel_max(-limits.low, limits.high);
}

KERNEL_FUNCTION void set_swing(const key_slot *slot, uint32_t side, float swing) {
    uint32_t cone = joint_of(slot)->tie;
    if (cone != NO_INDEX) {
        range *angles = &slot->own.settings[cone].limits;
        *(side ? &angles->high : &angles->low) = swing;
    } else {
        range limits = {-swing, swing};
        *numbers_of(slot, 1 + side).limits = limits;
    }
}

KERNEL_FUNCTION float finite_angle(float limit) {
    return fabsf(limit) < INFINITY ? limit : copysignf(HALF_TURN, limit);
}

KERNEL_FUNCTION void show_swing_and_twist(const key_slot *slot, joint_settings *shown) {
    range twist = *numbers_of(slot, 0).limits;
    float swings[2] = {swing_of(slot, 0), swing_of(slot, 1)};
    if (!ranges_differ(twist, twist_for(shown)) && swings[0] == swing_for(shown, 0) &&
        swings[1] == swing_for(shown, 1)) {
        return;
    }
    shown->has_limits = (float)(is_limited(twist) || kernel_min(swings[0], swings[1]) < INFINITY);
    if (shown->has_limits != 0) {
        shown->limits.low = finite_angle(twist.low);
        shown->limits.high = finite_angle(twist.high);
        shown->swings[0] = finite_angle(swings[0]);
        shown->swings[1] = finite_angle(swings[1]);
    }
}

KERNEL_FUNCTION void show_spherical(const key_slot *slot, joint_settings *shown) {
    float stiffness = 0;
    float damping = 0;
    float targets[3];
    bool is_as_stiff = true;
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 3; axis++) {
        axis_numbers engine = numbers_of(slot, axis);
        stiffness = kernel_max(stiffness, *engine.stiffness);
        damping = kernel_max(damping, *engine.damping);
        targets[axis] = *engine.position;
        is_as_stiff = is_as_stiff && is_close(*engine.stiffness, stiffness_for(slot, axis, shown));
    }
    shown->mode = stiffness > 0 ? MODE_ORIENTATION : damping > 0 ? MODE_VELOCITY : MODE_NONE;
    if (!is_as_stiff) {
        shown->compliance = stiffness > 0 ? 1 / stiffness : 0;
    }
    vector3 angles = vector(targets[0], targets[1], targets[2]);
    vector3 error = subtract(angles, angles_of(joint_of(slot), shown->orientation));
    bool is_blank =
        shown->orientation.real == 0 && largest(absolute(shown->orientation.imaginary)) == 0;
    if (is_blank || !(sum(absolute(error)) < 3e-6F)) {
        shown->orientation = orientation_of(joint_of(slot), angles);
    }
    show_swing_and_twist(slot, shown);
}

/* The key has no damping, so a drive that is switched on gets the authored one. */
KERNEL_FUNCTION void apply_spherical_drive(const key_slot *slot, const joint_settings *shown,
                                           joint_settings *wanted) {
    const joint_row *joint = joint_of(slot);
    bool is_retuned = check_drive(slot, shown, wanted,
                                  1U << (uint32_t)MODE_NONE | 1U << (uint32_t)MODE_ORIENTATION);
    bool is_turned =
        words_differ(wanted->words, shown->words, JOINT_SETTINGS_WORDS - 4, JOINT_SETTINGS_WORDS);
    vector3 angles = angles_of(joint, wanted->orientation);
    bool drives_all = true;
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 3; axis++) {
        axis_numbers engine = numbers_of(slot, axis);
        if (is_retuned) {
            settle(engine.stiffness, stiffness_for(slot, axis, wanted));
        }
        if (wanted->mode != shown->mode && wanted->mode == MODE_NONE) {
            *engine.damping = 0;
        } else if (wanted->mode != shown->mode && shown->mode == MODE_NONE) {
            *engine.damping = joint->axes[axis].damping;
        }
        *engine.position = is_turned ? component(angles, axis) : *engine.position;
        drives_all = drives_all && *engine.stiffness > 0;
    }
    for (uint32_t axis = 0; joint->is_ball && (is_retuned || is_turned) && axis < 3; axis++) {
        slot->own.takes_arc[joint->axes[axis].dof] = drives_all;
    }
}

KERNEL_FUNCTION void apply_spherical(const key_slot *slot, const joint_settings *shown,
                                     joint_settings *wanted) {
    apply_spherical_drive(slot, shown, wanted);
    if (!check_limits(slot, shown, wanted)) {
        return;
    }
    /* The key cannot show all that the axes can hold, so each keeps what is not written. */
    bool is_switched = wanted->has_limits != shown->has_limits;
    if (is_switched || ranges_differ(wanted->limits, shown->limits)) {
        *numbers_of(slot, 0).limits = twist_for(wanted);
    }
    KERNEL_UNROLLED
    for (uint32_t side = 0; side < 2; side++) {
        if (is_switched || wanted->swings[side] != shown->swings[side]) {
            set_swing(slot, side, swing_for(wanted, side));
        }
    }
}

#endif
