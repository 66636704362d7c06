/* Placing the links from the roots and the dofs. */
#ifndef PHYSICS_STEP_KINEMATICS_KERNEL_H
#define PHYSICS_STEP_KINEMATICS_KERNEL_H

#include "physics/step/work.kernel.h"

KERNEL_FUNCTION vector3 next_velocity(const slot_work *slots) {
    return vector(slots[0].next, slots[1].next, slots[2].next);
}

KERNEL_FUNCTION void load_root(const stepping *step, uint32_t index) {
    const link_model *model = &step->tables->links[index];
    link_work *link = &step->work.links[index];
    link->position = step->own.positions[index].xyz;
    link->rotation = quaternion_normalize(step->own.orientations[index].rotation);
    link->offset = splat(0);
    link->bias = spatial_zero();
    spatial velocity =
        model->kind == LINK_FIXED ? spatial_zero() : body_velocity(&step->own, index);
    if (model->kind == LINK_FREE && step->bias == BIAS_PEEKING) {
        const slot_work *slots = step->work.slots + model->first_slot;
        spatial next = spatial_of(next_velocity(slots), next_velocity(slots + FIRST_TURN));
        velocity = spatial_scale(spatial_add(velocity, next), 0.5F);
    }
    link->velocity = velocity;
    if (step->bias != BIAS_AT_MIDDLE) {
        link->turning = velocity.angular;
    }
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
    if (step->bias != BIAS_AT_MIDDLE) {
        link->bias = moved.bias;
        link->turning = moved.velocity.angular;
    }
}

KERNEL_FUNCTION void place_links(const stepping *step) {
    MODEL_FOR(dof, step, step->sizes->counts.dofs) {
        uint32_t slot = step->tables->dofs[dof].slot;
        float velocity = step->own.dof_velocities[dof];
        step->work.joints[slot].position = step->own.dof_positions[dof];
        step->work.joints[slot].velocity =
            step->bias == BIAS_PEEKING ? 0.5F * (velocity + step->work.slots[slot].next) : velocity;
    }
    MODEL_FOR(link, step, step->sizes->counts.links) {
        step->work.links[link].center = step->own.mass_frames[link].position;
        if (step->tables->links[link].kind != LINK_JOINTED) {
            load_root(step, link);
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
