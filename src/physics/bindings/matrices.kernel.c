/* What follows from an articulation's pose alone. An item of a matrix is one unknown's column. */
#include "physics/bindings/tree.kernel.h"

KERNEL_FUNCTION void center_item(const binding_parameters *parameters, uint64_t item) {
    tree_view tree = view_tree(parameters, cell_of(parameters, item, 1));
    vector3 offset = tree_center(&tree);
    quaternion rotation = body_pose(&tree.own, tree.root).rotation;
    ((vector3 *)parameters->arrays[0])[item] =
        parameters->format == FORMAT_WORLD_CENTER
            ? add(center_of(&tree, tree.root), offset)
            : add(tree.own.mass_frames[tree.root].position, rotate_back(rotation, offset));
}

KERNEL(find_centers, binding_parameters, center_item)

/* What one unit of an unknown does: links [link, end) move as one body. */
typedef struct unit_move {
    uint32_t link, end;
    spatial motion; /* of the first link's centre */
} unit_move;

KERNEL_FUNCTION unit_move move_unknown(const tree_view *tree, uint32_t unknown) {
    uint32_t link = unknown < tree->base_unknowns
                        ? tree->root
                        : tree->tables->dofs[tree->first_dof + unknown - tree->base_unknowns].link;
    uint32_t end = link + 1;
    while (end < tree->end && tree->tables->links[end].parent >= link) {
        end++;
    }
    spatial motions[AXIS_COUNT];
    link_motions(tree->tables, &tree->own, link, motions);
    unit_move move = {link, end, motions[unknown - first_unknown(tree, link)]};
    return move;
}

/* About the first link's centre. */
KERNEL_FUNCTION spatial momentum_of(const tree_view *tree, const unit_move *move) {
    spatial total = spatial_zero();
    for (uint32_t link = move->link; link < move->end; link++) {
        vector3 arm = arm_between(tree, move->link, link);
        spatial motion = motion_at(move->motion, arm);
        spatial own = spatial_of(scale(motion.linear, tree->own.masses[link]),
                                 apply_inertia(tree, link, motion.angular));
        total = spatial_add(total, wrench_from(own, arm));
    }
    return total;
}

KERNEL_FUNCTION void jacobian_item(const binding_parameters *parameters, uint64_t item) {
    uint64_t columns = parameters->columns;
    cell at = cell_of(parameters, item, parameters->columns);
    tree_view tree = view_tree(parameters, at);
    unit_move move = move_unknown(&tree, at.column);
    uint32_t first = tree.root + (tree.tables->links[tree.root].slot_count == 0);
    float *top = (float *)parameters->arrays[0] +
                 (uint64_t)at.row * (tree.end - first) * AXIS_COUNT * columns + at.column;
    for (uint32_t link = first; link < tree.end; link++, top += AXIS_COUNT * columns) {
        bool moves = link >= move.link && link < move.end;
        store_column(top, columns,
                     moves ? motion_at(move.motion, arm_between(&tree, move.link, link))
                           : spatial_zero());
    }
}

KERNEL(fill_jacobians, binding_parameters, jacobian_item)

/* Fills a zeroed matrix where this unknown meets those above it, on both sides of the diagonal. */
KERNEL_FUNCTION void mass_item(const binding_parameters *parameters, uint64_t item) {
    uint64_t columns = parameters->columns;
    cell at = cell_of(parameters, item, parameters->columns);
    tree_view tree = view_tree(parameters, at);
    unit_move move = move_unknown(&tree, at.column);
    spatial momentum = momentum_of(&tree, &move);
    float *matrix = (float *)parameters->arrays[0] + at.row * columns * columns;
    for (uint32_t link = move.link; link != NO_INDEX; link = tree.tables->links[link].parent) {
        uint32_t count = tree.tables->links[link].slot_count;
        if (count == 0) {
            continue;
        }
        spatial motions[AXIS_COUNT];
        link_motions(tree.tables, &tree.own, link, motions);
        spatial here = wrench_from(momentum, arm_between(&tree, link, move.link));
        uint32_t first = first_unknown(&tree, link);
        for (uint32_t other = first; other < first + count && other <= at.column; other++) {
            matrix[other * columns + at.column] = matrix[at.column * columns + other] =
                spatial_dot(motions[other - first], here);
        }
    }
    if (at.column >= tree.base_unknowns) {
        matrix[at.column * columns + at.column] +=
            tree.own.armatures[tree.first_dof + at.column - tree.base_unknowns];
    }
}

KERNEL(fill_mass_matrices, binding_parameters, mass_item)

/* The centroidal matrix, without the bias that makes its last column. */
KERNEL_FUNCTION void momentum_item(const binding_parameters *parameters, uint64_t item) {
    uint64_t columns = parameters->columns + 1;
    cell at = cell_of(parameters, item, parameters->columns);
    tree_view tree = view_tree(parameters, at);
    unit_move move = move_unknown(&tree, at.column);
    vector3 arm = subtract(arm_between(&tree, tree.root, move.link), tree_center(&tree));
    store_column((float *)parameters->arrays[0] + at.row * columns * AXIS_COUNT + at.column,
                 columns, wrench_from(momentum_of(&tree, &move), arm));
}

KERNEL(fill_momenta, binding_parameters, momentum_item)
