/* The force laws of actuators, and the springs and motors that act straight on a dof. */
#ifndef PHYSICS_STEP_ACTUATORS_KERNEL_H
#define PHYSICS_STEP_ACTUATORS_KERNEL_H

#include "physics/step/work.kernel.h"

/* Lets a NaN through, so that it flags its environment. */
KERNEL_FUNCTION float bounded_by(float value, float low, float high) {
    float raised = value < low ? low : value;
    return raised > high ? high : raised;
}

/* A servo on joints adds the control that would bring them to their targets. */
KERNEL_FUNCTION float whole_control(const stepping *step, uint32_t index) {
    const actuator_model *model = &step->tables->actuators[index];
    float control = step->own.controls[index];
    const tie_model *tie = model->tie == NO_INDEX ? NULL : &step->tables->ties[model->tie];
    KERNEL_ROLLED
    for (uint32_t part = 0; tie && tie->kind == TIE_FIXED_TENDON && part < tie->count; part++) {
        const term_model *term = &step->tables->terms[tie->first + part];
        control += term->factor * (model->per_position * step->own.position_targets[term->dof] +
                                   model->per_velocity * step->own.velocity_targets[term->dof]);
    }
    range allowed = step->own.control_ranges[index];
    return bounded_by(control, allowed.low, allowed.high);
}

/* Before its limits, the force is x + y * length + z * speed. */
KERNEL_FUNCTION vector3 actuator_law(const stepping *step, uint32_t index) {
    const actuator_model *model = &step->tables->actuators[index];
    float input = model->dynamics == FOLLOWS_AT_ONCE ? whole_control(step, index)
                                                     : step->own.activations[index];
    return add_scaled(model->bias, model->gain, input);
}

KERNEL_FUNCTION float motor_force(const stepping *step, uint32_t index) {
    const float *limits = step->tables->actuators[index].force_limits;
    return bounded_by(actuator_law(step, index).x, limits[0], limits[1]);
}

/* Adds to the impulse and the inertia that load_dof has left in the slot. The spring is implicit.
 */
KERNEL_FUNCTION void load_dof_aid(const stepping *step, uint32_t dof, const joint_slot *joint,
                                  slot_work *slot) {
    const dof_aid *aid = &step->tables->aids[dof];
    float reached = joint->position + step->seconds * joint->velocity;
    float effort = aid->stiffness * (aid->rest - reached);
    if (aid->motor != NO_INDEX) {
        effort += step->tables->actuators[aid->motor].gear * motor_force(step, aid->motor);
    }
    slot->next += step->seconds * effort;
    slot->whitening += step->seconds * step->seconds * aid->stiffness;
}

KERNEL_FUNCTION void advance_activation(const stepping *step, uint32_t index) {
    const actuator_model *model = &step->tables->actuators[index];
    float activation = step->own.activations[index];
    float control = whole_control(step, index);
    float elapsed = step->seconds / model->time_constant;
    /* In a long substep, Euler's method would overshoot. */
    float share = model->dynamics == FOLLOWS_BY_FILTER ? kernel_min(elapsed, 1) : -expm1f(-elapsed);
    activation += model->dynamics == FOLLOWS_BY_INTEGRAL ? step->seconds * control
                                                         : share * (control - activation);
    step->own.activations[index] =
        bounded_by(activation, model->activation_limits[0], model->activation_limits[1]);
}

/* The team must have met since the solver stored the ties' forces. */
KERNEL_FUNCTION void advance_actuators(const stepping *step) {
    TEAM_FOR(index, &step->members, step->sizes->counts.actuators) {
        const actuator_model *model = &step->tables->actuators[index];
        float force = 0;
        if (model->gear != 0) {
            force = model->tie == NO_INDEX ? motor_force(step, index)
                                           : step->own.tie_forces[model->tie] / model->gear;
        }
        step->own.actuator_forces[index] = force;
        if (model->dynamics != FOLLOWS_AT_ONCE) {
            advance_activation(step, index);
        }
    }
}

#endif
