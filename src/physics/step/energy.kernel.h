/* Keeps fast trees from gaining energy.
 *
 * Centrifugal and Coriolis forces do no work, but Euler's method lets them do some, and in a chain
 * that whips about that feeds on itself. So a fast substep takes them from its middle, and
 * the tree is then slowed to the energy that the real forces gave it. Slower ones are left exactly
 * as Euler's method has them. */
#ifndef PHYSICS_STEP_ENERGY_KERNEL_H
#define PHYSICS_STEP_ENERGY_KERNEL_H

#include "physics/step/dynamics.kernel.h"

/* Radians in a substep: of a link, and of a floating base, which may tumble for a long time. */
#define FAST_TURN 0.15F
#define FAST_TUMBLE 0.04F

KERNEL_FUNCTION bool has_joints(const stepping *step) {
    return step->sizes->counts.dofs || step->sizes->counts.links > step->sizes->counts.trees;
}

KERNEL_FUNCTION bool is_fast(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    const link_work *link = &step->work.links[index];
    bool is_base = model->kind == LINK_FREE && model->first_child != NO_INDEX;
    float most = (is_base ? FAST_TUMBLE : FAST_TURN) * step->rate;
    vector3 turning = add(link->velocity.angular, link->change.angular);
    return (is_base || model->kind == LINK_JOINTED) && dot(turning, turning) > most * most;
}

KERNEL_FUNCTION bool sees_fast_link(const stepping *step) {
    bool found = false;
    MODEL_FOR(link, step, step->sizes->counts.links) {
        found |= is_fast(step, link);
    }
    return found;
}

/* The velocity that a tree's energy is measured against: a floating one's mean, or its root's. */
KERNEL_FUNCTION vector3 carrying_velocity(const stepping *step, const tree_model *tree) {
    if (step->tables->links[tree->first_link].kind == LINK_KINEMATIC) {
        return step->work.links[tree->first_link].velocity.linear;
    }
    vector3 momentum = splat(0);
    float mass = 0;
    MODEL_LOOP
    for (uint32_t link = tree->first_link; link < tree->first_link + tree->link_count; link++) {
        const link_work *work = &step->work.links[link];
        momentum = add_scaled(momentum, add(work->velocity.linear, work->change.linear),
                              step->own.masses[link]);
        mass += step->own.masses[link];
    }
    return scale(momentum, step->tables->links[tree->first_link].kind == LINK_FREE ? 1 / mass : 0);
}

/* The kinetic energy that a link has, or with `seconds` above 0, should have after the substep. */
KERNEL_FUNCTION float link_energy(const stepping *step, uint32_t index, vector3 carrying,
                                  float seconds) {
    const link_work *link = &step->work.links[index];
    spatial before = spatial_of(subtract(link->velocity.linear, carrying), link->velocity.angular);
    spatial after = seconds > 0 ? spatial_add(before, link->change) : before;
    /* Moving the joints changes the energy by the power of the bias. */
    spatial mean = spatial_scale(spatial_add(before, after), 0.5F * seconds);
    symmetric inertia = link_inertia(step, index);

    return step->own.masses[index] *
               (0.5F * dot(after.linear, after.linear) + dot(link->bias.linear, mean.linear)) +
           0.5F * dot(after.angular, symmetric_apply(inertia, after.angular)) +
           dot(bias_torque(link, inertia), mean.angular);
}

KERNEL_FUNCTION float tree_energy(const stepping *step, const tree_model *tree, float seconds) {
    vector3 carrying = step->work.messages[tree->first_link].carrying;
    float energy = 0;
    MODEL_LOOP
    for (uint32_t link = tree->first_link; link < tree->first_link + tree->link_count; link++) {
        if (step->tables->links[link].weld != NO_INDEX) {
            energy += link_energy(step, link, carrying, seconds);
        }
    }
    return energy;
}

/* Call it with the velocities solved, before the links are placed again. */
KERNEL_FUNCTION void allow_energies(const stepping *step) {
    MODEL_FOR(index, step, step->sizes->counts.trees) {
        const tree_model *tree = &step->tables->trees[index];
        link_work *root = &step->work.links[tree->first_link];
        bool needs_guard = false;
        MODEL_LOOP
        for (uint32_t link = tree->first_link; link < tree->first_link + tree->link_count; link++) {
            needs_guard |= is_fast(step, link);
        }
        root->allowed_energy = INFINITY;
        if (needs_guard && !is_frozen(step, index)) {
            step->work.messages[tree->first_link].carrying = carrying_velocity(step, tree);
            root->allowed_energy = kernel_max(tree_energy(step, tree, step->seconds), 0);
        }
    }
}

KERNEL_FUNCTION bool restrain_tree(const stepping *step, const tree_model *tree) {
    const float rounding = 1e-5F;
    const link_work *root = &step->work.links[tree->first_link];
    float energy = root->allowed_energy < INFINITY ? tree_energy(step, tree, 0) : 0;
    float excess = energy - root->allowed_energy;
    if (!(excess > rounding * energy)) {
        return false;
    }
    float *velocities = step->own.dof_velocities;
    KERNEL_ROLLED
    for (uint32_t dof = tree->first_dof; dof < tree->first_dof + tree->dof_count; dof++) {
        energy += 0.5F * step->own.armatures[dof] * velocities[dof] * velocities[dof];
    }
    float factor = kernel_sqrt(kernel_max(1 - excess / energy, 0));
    KERNEL_ROLLED
    for (uint32_t dof = tree->first_dof; dof < tree->first_dof + tree->dof_count; dof++) {
        velocities[dof] *= factor;
    }
    if (step->tables->links[tree->first_link].kind == LINK_FREE) {
        vector3 carrying = step->work.messages[tree->first_link].carrying;
        step->own.linear_velocities[tree->first_link].xyz =
            add_scaled(carrying, subtract(root->velocity.linear, carrying), factor);
        step->own.angular_velocities[tree->first_link].xyz = scale(root->velocity.angular, factor);
    }
    return true;
}

/* Call it once the links are placed again. Says whether this member slowed a tree. */
KERNEL_FUNCTION bool restrain_trees(const stepping *step) {
    bool slowed = false;
    MODEL_FOR(tree, step, step->sizes->counts.trees) {
        slowed |= restrain_tree(step, &step->tables->trees[tree]);
    }
    return slowed;
}

#endif
