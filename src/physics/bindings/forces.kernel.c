/* Inverse dynamics. An item is an articulation, whose scratch memory has a wrench for each link. */
#include "physics/bindings/contacts.kernel.h"
#include "physics/bindings/tree.kernel.h"
#include "physics/tie.kernel.h"

KERNEL_FUNCTION spatial *wrenches_of(const binding_parameters *parameters, const tree_view *tree,
                                     uint64_t row) {
    return (spatial *)parameters->scratch + row * (tree->end - tree->root);
}

/* What it takes to give a link this acceleration. */
KERNEL_FUNCTION spatial inertial_wrench(const tree_view *tree, uint32_t link,
                                        spatial acceleration) {
    vector3 turning = tree->own.angular_velocities[link].xyz;
    return spatial_of(scale(acceleration.linear, tree->own.masses[link]),
                      add(apply_inertia(tree, link, acceleration.angular),
                          cross(turning, apply_inertia(tree, link, turning))));
}

KERNEL_FUNCTION spatial weight_of(const tree_view *tree, uint32_t link) {
    float mass = tree->own.ignores_gravity[link] ? 0 : tree->own.masses[link];
    return spatial_of(scale(*tree->own.gravity, mass), splat(0));
}

/* From what each link needs to what its joint carries: that, and the needs of all below it. */
KERNEL_FUNCTION void sum_towards_root(const tree_view *tree, spatial *wrenches) {
    for (uint32_t link = tree->end - 1; link > tree->root; link--) {
        uint32_t parent = tree->tables->links[link].parent;
        spatial carried = wrench_from(wrenches[link - tree->root], arm_between(tree, parent, link));
        wrenches[parent - tree->root] = spatial_add(wrenches[parent - tree->root], carried);
    }
}

/* Gives the effort along each unknown from `skipped` on. */
KERNEL_FUNCTION void project(const tree_view *tree, const spatial *wrenches, uint32_t skipped,
                             float *efforts) {
    for (uint32_t link = tree->root; link < tree->end; link++) {
        spatial motions[AXIS_COUNT];
        link_motions(tree->tables, &tree->own, link, motions);
        for (uint32_t slot = 0; slot < tree->tables->links[link].slot_count; slot++) {
            uint32_t unknown = first_unknown(tree, link) + slot;
            if (unknown >= skipped) {
                efforts[unknown - skipped] =
                    spatial_dot(motions[slot], wrenches[link - tree->root]);
            }
        }
    }
}

/* ---- The forces that keep every unknown from accelerating ---- */

KERNEL_FUNCTION void resist_motion(const tree_view *tree, spatial *wrenches) {
    for (uint32_t link = tree->root; link < tree->end; link++) {
        uint32_t parent = tree->tables->links[link].parent;
        wrenches[link - tree->root] =
            link_bias(tree->tables, &tree->own, link,
                      parent == NO_INDEX ? spatial_zero() : wrenches[parent - tree->root]);
    }
    for (uint32_t link = tree->root; link < tree->end; link++) {
        wrenches[link - tree->root] = inertial_wrench(tree, link, wrenches[link - tree->root]);
    }
}

KERNEL_FUNCTION void bias_item(const binding_parameters *parameters, uint64_t item) {
    tree_view tree = view_tree(parameters, cell_of(parameters, item, 1));
    spatial *wrenches = wrenches_of(parameters, &tree, item);
    if (parameters->format == FORMAT_GRAVITY) {
        for (uint32_t link = tree.root; link < tree.end; link++) {
            wrenches[link - tree.root] = spatial_scale(weight_of(&tree, link), -1);
        }
    } else {
        resist_motion(&tree, wrenches);
    }
    sum_towards_root(&tree, wrenches);
    float *out = (float *)parameters->arrays[0];
    uint64_t columns = parameters->columns;
    if (parameters->format == FORMAT_CENTROIDAL) {
        store_column(out + item * AXIS_COUNT * (columns + 1) + columns, columns + 1,
                     wrench_from(wrenches[0], negate(tree_center(&tree))));
    } else {
        project(&tree, wrenches, 0, out + item * columns);
    }
}

KERNEL(find_bias_forces, binding_parameters, bias_item)

/* ---- The forces that the joints carried in the latest substep ---- */

/* All that acted on a link, but for joints and ties. */
KERNEL_FUNCTION spatial outer_wrench(const binding_parameters *parameters, const tree_view *tree,
                                     uint32_t env, uint32_t link) {
    const link_model *model = &tree->tables->links[link];
    spatial velocity = body_velocity(&tree->own, link);
    spatial drag =
        spatial_of(scale(velocity.linear, -model->linear_damping * tree->own.masses[link]),
                   scale(apply_inertia(tree, link, velocity.angular), -model->angular_damping));
    spatial total =
        spatial_add(spatial_add(weight_of(tree, link), drag), tree->own.spent_wrenches[link]);
    contact_walk walk = walk_contacts(parameters, env, link);
    for (touch felt; next_touch(&walk, &felt);) {
        total = spatial_add(total, wrench_from(spatial_of(felt.force, splat(0)),
                                               subtract(felt.point, center_of(tree, link))));
    }
    return total;
}

/* Couplings, fixed tendons and the cone of a link's own ball act within joints, as drives do. */
KERNEL_FUNCTION bool acts_within_joints(const model_tables *tables, const tie_model *tie) {
    if (tie->kind != TIE_CONE) {
        return tie->kind == TIE_COUPLING || tie->kind == TIE_FIXED_TENDON;
    }
    const uint32_t *links = tables->loops[tie->first].links;
    for (uint32_t side = 0; side < 2; side++) {
        if (links[side] != NO_INDEX && is_ball(&tables->links[links[side]]) &&
            tables->links[links[side]].parent == links[1 - side]) {
            return true;
        }
    }
    return false;
}

KERNEL_FUNCTION void subtract_tie(const tree_view *tree, uint32_t index, spatial *wrenches) {
    const tie_model *tie = &tree->tables->ties[index];
    uint32_t count = acts_within_joints(tree->tables, tie) ? 0 : tie_share_count(tie);
    for (uint32_t part = 0; part < count; part++) {
        tie_share share = tie_share_at(tree->tables, &tree->own, tie, part);
        if (share.link >= tree->root && share.link < tree->end) {
            spatial *wrench = &wrenches[share.link - tree->root];
            *wrench = spatial_add_scaled(*wrench, share.wrench, -tree->own.tie_forces[index]);
        }
    }
}

KERNEL_FUNCTION spatial in_joint_frame(const tree_view *tree, uint32_t link, spatial wrench) {
    const link_model *model = &tree->tables->links[link];
    if (model->kind == LINK_FREE) {
        return spatial_zero();
    }
    pose joint = model->joint.frames[1];
    quaternion body = body_pose(&tree->own, link).rotation;
    spatial local = spatial_of(rotate_back(body, wrench.linear), rotate_back(body, wrench.angular));
    local = wrench_from(local, subtract(tree->own.mass_frames[link].position, joint.position));
    return spatial_of(rotate_back(joint.rotation, local.linear),
                      rotate_back(joint.rotation, local.angular));
}

KERNEL_FUNCTION void joint_item(const binding_parameters *parameters, uint64_t item) {
    cell at = cell_of(parameters, item, 1);
    tree_view tree = view_tree(parameters, at);
    spatial *wrenches = wrenches_of(parameters, &tree, item);
    for (uint32_t link = tree.root; link < tree.end; link++) {
        wrenches[link - tree.root] =
            spatial_add_scaled(inertial_wrench(&tree, link, tree.own.accelerations[link]),
                               outer_wrench(parameters, &tree, at.env, link), -1);
    }
    const uint32_t *ties = &parameters->tree_ties.starts[parameters->subjects[at.match]];
    for (uint32_t index = ties[0]; index < ties[1]; index++) {
        subtract_tie(&tree, parameters->tree_ties.members[index], wrenches);
    }
    sum_towards_root(&tree, wrenches);
    if (parameters->format == FORMAT_JOINT_EFFORT) {
        project(&tree, wrenches, tree.base_unknowns,
                (float *)parameters->arrays[0] + item * parameters->columns);
        return;
    }
    spatial *out = (spatial *)parameters->arrays[0] + item * parameters->columns;
    for (uint32_t link = tree.root; link < tree.end; link++) {
        out[link - tree.root] = in_joint_frame(&tree, link, wrenches[link - tree.root]);
    }
}

KERNEL(find_joint_forces, binding_parameters, joint_item)
