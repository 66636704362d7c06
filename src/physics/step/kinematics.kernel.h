/* Placing the links from the roots and the dofs. */
#ifndef PHYSICS_STEP_KINEMATICS_KERNEL_H
#define PHYSICS_STEP_KINEMATICS_KERNEL_H

#include "physics/step/work.kernel.h"

/* The velocity that takes a kinematic root to its target by the end of the step. */
KERNEL_FUNCTION spatial velocity_to_target(const stepping *step, uint32_t index, uint32_t substep) {
    const link_work *link = &step->work.links[index];
    quaternion target = quaternion_normalize(step->own.target_orientations[index].rotation);
    spatial way =
        spatial_of(subtract(step->own.target_positions[index].xyz, link->position),
                   rotation_to_vector(quaternion_multiply(target, conjugate(link->rotation))));
    return spatial_scale(way, step->rate / (float)(step->given->substeps - substep));
}

KERNEL_FUNCTION void load_root(const stepping *step, uint32_t index, uint32_t substep) {
    const link_model *model = &step->tables->links[index];
    link_work *link = &step->work.links[index];
    link->position = step->own.positions[index].xyz;
    link->rotation = quaternion_normalize(step->own.orientations[index].rotation);
    link->offset = splat(0);
    link->bias = spatial_zero();
    spatial velocity =
        model->kind == LINK_FIXED ? spatial_zero() : body_velocity(&step->own, index);
    if (step->sizes->counts.kinematic_links && model->kind == LINK_KINEMATIC &&
        substep < step->given->end_substep && step->own.target_flags[index] % 2) {
        velocity = velocity_to_target(step, index, substep);
    }
    link->velocity = velocity;
    if (model->kind == LINK_FREE) {
        KERNEL_UNROLLED
        for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
            joint_slot *slot = &step->work.joints[model->first_slot + axis];
            slot->motion = free_motion(axis);
            slot->velocity = component(axis < FIRST_TURN ? velocity.linear : velocity.angular,
                                       axis % FIRST_TURN);
        }
    }
}

KERNEL_FUNCTION void place_link(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    if (model->kind != LINK_JOINTED) {
        return;
    }
    moving_frame moved = {quaternion_of(splat(0), 1), splat(0), spatial_zero(), spatial_zero()};
    vector3 origin = splat(0);
    vector3 parent_center = splat(0);
    if (model->parent != NO_INDEX) {
        const link_work *parent = &step->work.links[model->parent];
        moved.rotation = parent->rotation;
        moved.velocity = parent->velocity;
        moved.bias = parent->bias;
        origin = parent->position;
        parent_center = parent->center;
    }
    link_work *link = &step->work.links[index];
    cross_joint(model, parent_center, link->center, step->work.joints + model->first_slot, &moved);
    link->rotation = moved.rotation;
    link->position = add(origin, moved.offset);
    link->offset = moved.offset;
    link->velocity = moved.velocity;
    link->bias = moved.bias;
}

KERNEL_FUNCTION void place_links(const stepping *step, uint32_t substep) {
    MODEL_FOR(dof, step, step->sizes->counts.dofs) {
        joint_slot *slot = &step->work.joints[step->tables->dofs[dof].slot];
        slot->position = step->own.dof_positions[dof];
        slot->velocity = step->own.dof_velocities[dof];
    }
    MODEL_FOR(link, step, step->sizes->counts.links) {
        step->work.links[link].center = step->own.mass_frames[link].position;
        if (step->tables->links[link].kind != LINK_JOINTED) {
            load_root(step, link, substep);
        }
    }
    team_sync(&step->members);
    KERNEL_ROLLED
    for (uint32_t level = 0; level < level_count(step); level++) {
        MODEL_FOR(index, step, level_size(step, level)) {
            place_link(step, level_link(step, level, index));
        }
        team_sync(&step->members);
    }
}

KERNEL_FUNCTION padded_vector padded(vector3 xyz, float w) {
    padded_vector made = {xyz, w};
    return made;
}

KERNEL_FUNCTION void store_link(const stepping *step, uint32_t link, pose placed, spatial velocity,
                                float inverse_mass) {
    aligned_rotation rotation = {placed.rotation};
    step->own.positions[link] = padded(placed.position, inverse_mass);
    step->own.orientations[link] = rotation;
    step->own.linear_velocities[link] = padded(velocity.linear, 0);
    step->own.angular_velocities[link] = padded(velocity.angular, 0);
}

/* Roots are state, so they keep their bits. */
KERNEL_FUNCTION void publish_links(const stepping *step) {
    MODEL_FOR(index, step, step->sizes->counts.links) {
        const link_model *model = &step->tables->links[index];
        const link_work *link = &step->work.links[index];
        float inverse_mass = model->weld == NO_INDEX ? 0 : 1 / step->own.masses[index];
        if (model->kind == LINK_JOINTED) {
            store_link(step, index, pose_of(link->position, link->rotation), link->velocity,
                       inverse_mass);
        } else {
            step->own.positions[index].w = inverse_mass;
        }
        if (model->kind == LINK_FIXED) {
            step->own.linear_velocities[index] = padded(splat(0), 0);
            step->own.angular_velocities[index] = padded(splat(0), 0);
        }
    }
    team_sync(&step->members);
}

#endif
