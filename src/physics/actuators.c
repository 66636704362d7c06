/* Actuators, and the springs and motors that need no row of the solver. */
#include "physics/world.h"

_Static_assert((int)FOLLOWS_BY_INTEGRAL == (int)DYNAMICS_INTEGRATOR,
               "kernels number dynamics as the scene does");

static vector3 vector_of(const float *numbers) {
    return vector(numbers[0], numbers[1], numbers[2]);
}

static actuator_model model_of(const scene_actuator *authored) {
    actuator_model model = {
        .gain = vector_of(authored->gain),
        .bias = vector_of(authored->bias),
        .gear = authored->through.kind == TRANSMISSION_NONE ? 0 : authored->gear,
        .force_limits = {authored->force_limits[0], authored->force_limits[1]},
        .tie = NO_INDEX,
        .dynamics = authored->dynamics,
        .time_constant = authored->time_constant,
        .activation_limits = {authored->activation_limits[0], authored->activation_limits[1]}};
    if (model.gain.x != 0 && model.gain.y == 0 && model.gain.z == 0 &&
        model.dynamics != DYNAMICS_INTEGRATOR) {
        float per_force = -model.gear / model.gain.x;
        model.per_position = model.bias.y < 0 ? per_force * model.bias.y : 0;
        model.per_velocity = model.bias.y == 0 && model.bias.z < 0 ? per_force * model.bias.z : 0;
    }
    return model;
}

static bool is_motor(const actuator_model *model) {
    return model->gain.y == 0 && model->gain.z == 0 && model->bias.y == 0 && model->bias.z == 0;
}

actuator_model *build_actuators(physics *world) {
    const scene_physics *authored = &world->model->physics;
    arena *memory = frame_memory(world->owner);
    model_counts *counts = &world->counts;
    dof_aid *aids = ARENA_NEW(memory, dof_aid, counts->dofs);
    for (uint32_t dof = 0; dof < counts->dofs; dof++) {
        const scene_joint_axis *axis = axis_of_dof(world, dof);
        aids[dof] = (dof_aid){axis->spring_stiffness, axis->spring_position, NO_INDEX};
        counts->aids = axis->spring_stiffness > 0 ? counts->dofs : counts->aids;
    }
    counts->actuators = (uint32_t)authored->actuators.count;
    actuator_model *models = ARENA_NEW(memory, actuator_model, counts->actuators);
    for (uint32_t index = 0; index < counts->actuators; index++) {
        const scene_transmission *through = &authored->actuators.items[index].through;
        actuator_model *model = &models[index];
        *model = model_of(&authored->actuators.items[index]);
        dof_aid *aid = through->kind == TRANSMISSION_JOINT && is_motor(model)
                           ? &aids[dof_of_term(world, &through->term)]
                           : NULL;
        if (aid && aid->motor == NO_INDEX) {
            aid->motor = index;
            counts->aids = counts->dofs;
        } else if (model->gear != 0) {
            model->tie = 0;
        }
    }
    world->host.aids = aids;
    world->host.actuators = models;
    return models;
}
