/* Ties as one environment has tuned them. */
#ifndef PHYSICS_STEP_TUNING_KERNEL_H
#define PHYSICS_STEP_TUNING_KERNEL_H

#include "physics/step/work.kernel.h"
#include "physics/tie.kernel.h"

KERNEL_FUNCTION range range_of(float low, float high) {
    range made = {low, high};
    return made;
}

KERNEL_FUNCTION tie_model loop_tie_in_env(const stepping *step, uint32_t index, tie_model tie) {
    tie_settings own = step->own.settings[index];
    range limits = tie_is(&tie, TIE_CONE) ? range_of(-INFINITY, 0) : own.limits;
    if (tie_has_role(&tie, ROLE_DRIVE)) {
        tie_target target = step->own.tie_targets[index];
        limits = own.stiffness > 0 || own.damping > 0 ? range_of(target.position, target.position)
                                                      : range_of(-INFINITY, INFINITY);
        tie.target_velocity = target.velocity;
    }
    tie.limits[0] = limits.low;
    tie.limits[1] = limits.high;
    tie.stiffness = own.stiffness;
    tie.damping = own.damping;
    return tie;
}

/* The tie, with the numbers of this environment. */
KERNEL_FUNCTION tie_model tie_in_env(const stepping *step, uint32_t index) {
    tie_model tie = step->tables->ties[index];
    spring_properties spring = {0, 0, 0, 0};
    range limits = {0, 0};
    bool is_hard = tie_has_role(&tie, ROLE_HARD_LIMIT);
    if (tie_is(&tie, TIE_FIXED_TENDON)) {
        tendon_properties own = step->own.fixed_tendons[tie.tendon];
        spring_properties of_fixed = {own.stiffness, own.damping, own.limit_stiffness, own.offset};
        spring = of_fixed;
        limits = tie.role ? own.limits : range_of(own.rest_length, own.rest_length);
    } else if (tie_is(&tie, TIE_PATH)) {
        spring = step->own.spatial_tendons[tie.tendon];
        limits = step->own.settings[index].limits;
        is_hard = step->own.settings[index].is_hard;
    } else {
        return is_of_loop(&tie) ? loop_tie_in_env(step, index, tie) : tie;
    }
    tie.limits[0] = limits.low - spring.offset;
    tie.limits[1] = limits.high - spring.offset;
    tie.stiffness = tie.role ? spring.limit_stiffness : spring.stiffness;
    tie.damping = tie.role || (is_hard && tie.stiffness == 0) ? 0 : spring.damping;
    tie.tendon = is_hard ? NO_INDEX : tie.tendon;
    return tie;
}

KERNEL_FUNCTION bool is_tie_off(const stepping *step, uint32_t index) {
    const tie_model *tie = &step->tables->ties[index];
    return is_of_loop(tie) ? step->own.is_loop_off[tie->first]
                           : tie_is(tie, TIE_PATH) && step->own.settings[index].is_off;
}

/* A spare tie that is idle needs a row only to forget its force. */
KERNEL_FUNCTION bool needs_tie_row(const stepping *step, uint32_t index) {
    const model_counts *counts = &step->sizes->counts;
    if (index < counts->ties - counts->spare_ties) {
        return true;
    }
    tie_settings own = step->own.settings[index];
    bool acts = step->tables->ties[index].role == ROLE_DRIVE
                    ? own.stiffness > 0 || own.damping > 0
                    : own.limits.low > -INFINITY || own.limits.high < INFINITY;
    return acts || step->own.tie_forces[index] != 0;
}

#endif
