/* What users can change of a joint, and the engine's numbers for that. Each `show_` brings settings
 * up to date with the engine. Each `apply_` gives it what differs between `shown` and `wanted`, and
 * takes out of `wanted` what it refuses. */
#ifndef PHYSICS_JOINT_KEYS_SETTINGS_KERNEL_H
#define PHYSICS_JOINT_KEYS_SETTINGS_KERNEL_H

#include "physics/joint_keys/parameters.kernel.h"

enum { MODE_NONE, MODE_POSITION, MODE_VELOCITY, MODE_ORIENTATION };

/* A rigid drive's gains, for a unit of inertia. Greater ones would lose the effort to rounding, and
 * so pass the drive's cap. */
#define RIGID_STIFFNESS 1e8F
#define RIGID_DAMPING 1e6F

typedef union KERNEL_ALIGNED joint_settings {
    uint32_t words[JOINT_SETTINGS_WORDS];
    struct {
        uint32_t enabled, mode;
        float compliance, damping;
        float has_limits;
        range limits; /* of a spherical joint, its twist */
        float swings[2];
        float top_speed;          /* 0 for none */
        uint32_t is_speed_lifted; /* the cap came with a drive, which is now off */
        float position;           /* a target, like the next two */
        union {
            float velocity;
            quaternion orientation;
        };
    };
} joint_settings;

/* Where the engine has an axis's numbers. */
typedef struct axis_numbers {
    float *stiffness, *damping, *position, *velocity;
    range *limits;
} axis_numbers;

KERNEL_FUNCTION axis_numbers numbers_of(const key_slot *slot, uint32_t axis) {
    const physics_state *own = &slot->own;
    const joint_axis_row *row = &joint_of(slot)->axes[axis];
    if (row->dof == NO_INDEX) {
        axis_numbers of_ties = {
            &own->settings[row->drive].stiffness, &own->settings[row->drive].damping,
            &own->tie_targets[row->drive].position, &own->tie_targets[row->drive].velocity,
            &own->settings[row->limit].limits};
        return of_ties;
    }
    axis_numbers of_dof = {own->stiffnesses + row->dof, own->dampings + row->dof,
                           own->position_targets + row->dof, own->velocity_targets + row->dof,
                           own->limits + row->dof};
    return of_dof;
}

KERNEL_FUNCTION bool ranges_differ(range a, range b) {
    return a.low != b.low || a.high != b.high;
}

KERNEL_FUNCTION bool is_limited(range limits) {
    return limits.low > -INFINITY || limits.high < INFINITY;
}

KERNEL_FUNCTION void show_enabled(const key_slot *slot, joint_settings *shown) {
    uint32_t loop = joint_of(slot)->loop;
    shown->enabled = shown_switch(shown->enabled, loop == NO_INDEX || !slot->own.is_loop_off[loop]);
}

KERNEL_FUNCTION void apply_enabled(const key_slot *slot, const joint_settings *wanted) {
    uint32_t loop = joint_of(slot)->loop;
    if (loop != NO_INDEX) {
        slot->own.is_loop_off[loop] = !wanted->enabled;
    } else if (!wanted->enabled) {
        refuse(slot, REFUSED_DISABLING);
    }
}

KERNEL_FUNCTION float stiffness_for(const key_slot *slot, uint32_t axis,
                                    const joint_settings *settings) {
    if (settings->mode != MODE_POSITION && settings->mode != MODE_ORIENTATION) {
        return 0;
    }
    return settings->compliance > 0 ? stiffness_of(settings->compliance)
                                    : RIGID_STIFFNESS * joint_of(slot)->axes[axis].inertia;
}

/* Says whether the drive has changed. `modes` has a bit for each that the joint can be given. */
KERNEL_FUNCTION bool check_drive(const key_slot *slot, const joint_settings *shown,
                                 joint_settings *wanted, uint32_t modes) {
    if (wanted->mode != shown->mode &&
        (wanted->mode > MODE_ORIENTATION || (modes >> wanted->mode) % 2 == 0)) {
        refuse(slot, REFUSED_MODE);
        wanted->mode = shown->mode;
    }
    if (!(wanted->compliance >= 0 && wanted->damping >= 0)) {
        refuse(slot, REFUSED_GAIN);
        wanted->compliance = wanted->compliance >= 0 ? wanted->compliance : shown->compliance;
        wanted->damping = wanted->damping >= 0 ? wanted->damping : shown->damping;
    }
    return wanted->mode != shown->mode || wanted->compliance != shown->compliance ||
           wanted->damping != shown->damping;
}

/* Says whether the limits have changed. */
KERNEL_FUNCTION bool check_limits(const key_slot *slot, const joint_settings *shown,
                                  joint_settings *wanted) {
    if (wanted->has_limits == shown->has_limits && !ranges_differ(wanted->limits, shown->limits) &&
        wanted->swings[0] == shown->swings[0] && wanted->swings[1] == shown->swings[1]) {
        return false;
    }
    if (wanted->has_limits == 0 || (wanted->limits.low <= wanted->limits.high &&
                                    wanted->swings[0] >= 0 && wanted->swings[1] >= 0)) {
        return true;
    }
    refuse(slot, REFUSED_LIMITS);
    wanted->has_limits = shown->has_limits;
    wanted->limits = shown->limits;
    wanted->swings[0] = shown->swings[0];
    wanted->swings[1] = shown->swings[1];
    return false;
}

#endif
