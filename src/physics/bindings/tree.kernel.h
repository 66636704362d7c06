/* One articulation of one environment, for the types that are computed from its state.
 *
 * Its unknowns are the columns of its matrices: six for a floating base, and then the dofs. */
#ifndef PHYSICS_BINDINGS_TREE_KERNEL_H
#define PHYSICS_BINDINGS_TREE_KERNEL_H

#include "physics/bindings/parameters.kernel.h"
#include "physics/joint.kernel.h"

typedef struct tree_view {
    const model_tables *tables;
    physics_state own;
    uint32_t root, end; /* its links */
    uint32_t first_dof, base_unknowns;
} tree_view;

KERNEL_FUNCTION tree_view view_tree(const binding_parameters *parameters, cell at) {
    const tree_model *tree = &parameters->tables.trees[parameters->subjects[at.match]];
    bool floats = parameters->tables.links[tree->first_link].kind == LINK_FREE;
    tree_view view = {&parameters->tables, state_at(parameters, at),
                      tree->first_link,    tree->first_link + tree->link_count,
                      tree->first_dof,     floats ? (uint32_t)AXIS_COUNT : 0U};
    return view;
}

KERNEL_FUNCTION uint32_t first_unknown(const tree_view *tree, uint32_t link) {
    const link_model *model = &tree->tables->links[link];
    return model->kind == LINK_FREE ? 0 : tree->base_unknowns + model->first_dof - tree->first_dof;
}

KERNEL_FUNCTION vector3 center_of(const tree_view *tree, uint32_t link) {
    return tree->own.positions[link].xyz;
}

KERNEL_FUNCTION vector3 arm_between(const tree_view *tree, uint32_t from, uint32_t to) {
    return subtract(center_of(tree, to), center_of(tree, from));
}

/* Relative to the root's centre, which keeps its precision far from the origin. */
KERNEL_FUNCTION vector3 tree_center(const tree_view *tree) {
    vector3 moment = splat(0);
    float mass = 0;
    for (uint32_t link = tree->root; link < tree->end; link++) {
        moment = add_scaled(moment, arm_between(tree, tree->root, link), tree->own.masses[link]);
        mass += tree->own.masses[link];
    }
    return scale(moment, 1 / mass);
}

/* The link's inertia times a vector, both in the world. */
KERNEL_FUNCTION vector3 apply_inertia(const tree_view *tree, uint32_t link, vector3 turn) {
    quaternion axes = quaternion_normalize(quaternion_multiply(
        tree->own.orientations[link].rotation, tree->own.mass_frames[link].rotation));
    return rotate(axes, basis_apply(&tree->own.inertias[link], rotate_back(axes, turn)));
}

/* Into six rows of a matrix that has `columns`. */
KERNEL_FUNCTION void store_column(float *top, uint64_t columns, spatial value) {
    for (uint32_t axis = 0; axis < FIRST_TURN; axis++) {
        top[axis * columns] = component(value.linear, axis);
        top[(FIRST_TURN + axis) * columns] = component(value.angular, axis);
    }
}

#endif
