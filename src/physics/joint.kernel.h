/* Joints: from dofs to the motion of a link, and back.
 *
 * Every spatial vector has the world's axes and belongs to a link's own centre of mass, so that no
 * precision is lost far from the origin or at the end of a long chain. */
#ifndef PHYSICS_JOINT_KERNEL_H
#define PHYSICS_JOINT_KERNEL_H

#include "physics/state.kernel.h"

/* Set on a GPU. With the model's tables as constants, unrolled loops keep a link in registers. */
#ifndef MODEL_LOOP
#define MODEL_LOOP KERNEL_ROLLED
#endif
#ifndef MODEL_HAS_BALLS
#define MODEL_HAS_BALLS 1
#endif

KERNEL_FUNCTION spatial spatial_of(vector3 linear, vector3 angular) {
    spatial made = {linear, angular};
    return made;
}

KERNEL_FUNCTION spatial spatial_zero(void) {
    return spatial_of(splat(0), splat(0));
}

KERNEL_FUNCTION spatial spatial_add(spatial a, spatial b) {
    return spatial_of(add(a.linear, b.linear), add(a.angular, b.angular));
}

KERNEL_FUNCTION spatial spatial_scale(spatial a, float factor) {
    return spatial_of(scale(a.linear, factor), scale(a.angular, factor));
}

KERNEL_FUNCTION spatial spatial_add_scaled(spatial base, spatial a, float factor) {
    return spatial_of(add_scaled(base.linear, a.linear, factor),
                      add_scaled(base.angular, a.angular, factor));
}

KERNEL_FUNCTION float spatial_dot(spatial a, spatial b) {
    return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

/* The same motion, of the point that lies `arm` further on. */
KERNEL_FUNCTION spatial motion_at(spatial motion, vector3 arm) {
    return spatial_of(add(motion.linear, cross(motion.angular, arm)), motion.angular);
}

/* The same wrench, about the point from which `arm` leads to the present one. */
KERNEL_FUNCTION spatial wrench_from(spatial wrench, vector3 arm) {
    return spatial_of(wrench.linear, add(wrench.angular, cross(arm, wrench.linear)));
}

typedef struct KERNEL_ALIGNED joint_slot {
    spatial motion; /* of the link, for a unit velocity of the slot */
    float position, velocity;
} joint_slot;

/* A frame on its way from a parent's centre of mass to its child's. */
typedef struct moving_frame {
    quaternion rotation;
    vector3 offset; /* from the parent's centre */
    spatial velocity;
    spatial bias; /* its acceleration when no slot accelerates */
} moving_frame;

KERNEL_FUNCTION uint32_t slot_axis(const link_model *link, uint32_t index) {
    return (link->axes >> (AXIS_BITS * index)) % (1U << AXIS_BITS);
}

KERNEL_FUNCTION bool is_ball(const link_model *link) {
    return MODEL_HAS_BALLS && link->joint.is_ball;
}

/* Which of a ball's slots is the first of its three turns. */
KERNEL_FUNCTION uint32_t first_ball_slot(const link_model *link) {
    return link->sign < 0 ? 0 : link->slot_count - 3;
}

KERNEL_FUNCTION vector3 ball_position(const link_model *link, const joint_slot *slots) {
    const joint_slot *turns = slots + first_ball_slot(link);
    /* NOLINTNEXTLINE(clang-analyzer-*): a ball has at least three slots */
    return scale(vector(turns[0].position, turns[1].position, turns[2].position), link->sign);
}

KERNEL_FUNCTION void move_frame(moving_frame *moved, vector3 arm) {
    vector3 swept = cross(moved->velocity.angular, arm);
    moved->offset = add(moved->offset, arm);
    moved->velocity.linear = add(moved->velocity.linear, swept);
    moved->bias.linear =
        add(motion_at(moved->bias, arm).linear, cross(moved->velocity.angular, swept));
}

/* Takes `moved` across the joint, and fills in the slots' motions. The two centres of mass are
 * given in their own links. */
KERNEL_FUNCTION void cross_joint(const link_model *link, vector3 parent_center, vector3 center,
                                 joint_slot *slots, moving_frame *moved) {
    const pose *frames = link->joint.frames;
    move_frame(moved, rotate(moved->rotation, subtract(frames[0].position, parent_center)));
    moved->rotation = quaternion_multiply(moved->rotation, frames[0].rotation);
    vector3 pivot = moved->offset;
    vector3 carrying = moved->velocity.angular; /* what turns the next axis */
    MODEL_LOOP
    for (uint32_t index = 0; index < link->slot_count; index++) {
        uint32_t axis = slot_axis(link, index);
        vector3 local = scale(axis_vector(axis % FIRST_TURN), link->sign);
        if (is_ball(link) && axis == FIRST_TURN) {
            quaternion turn = rotation_from_vector(ball_position(link, slots));
            moved->rotation = quaternion_multiply(moved->rotation, turn);
        }
        vector3 along = rotate(moved->rotation, local);
        vector3 rate = scale(along, slots[index].velocity);
        if (axis < FIRST_TURN) {
            move_frame(moved, scale(along, slots[index].position));
            moved->velocity.linear = add(moved->velocity.linear, rate);
            moved->bias.linear =
                add_scaled(moved->bias.linear, cross(moved->velocity.angular, rate), 2);
            slots[index].motion = spatial_of(along, splat(0));
            continue;
        }
        pivot = moved->offset;
        moved->bias.angular = add(moved->bias.angular, cross(carrying, rate));
        moved->velocity.angular = add(moved->velocity.angular, rate);
        slots[index].motion = spatial_of(splat(0), along);
        if (!is_ball(link)) {
            carrying = moved->velocity.angular;
            moved->rotation =
                quaternion_multiply(moved->rotation, rotation_about(local, slots[index].position));
        }
    }
    moved->rotation =
        quaternion_normalize(quaternion_multiply(moved->rotation, conjugate(frames[1].rotation)));
    move_frame(moved, rotate(moved->rotation, subtract(center, frames[1].position)));
    MODEL_LOOP
    for (uint32_t index = 0; index < link->slot_count; index++) {
        slots[index].motion = motion_at(slots[index].motion, subtract(moved->offset, pivot));
    }
}

KERNEL_FUNCTION spatial free_motion(uint32_t slot) {
    return spatial_of(axis_vector(slot), axis_vector(slot - FIRST_TURN));
}

/* ---- From the tensors, outside a step ---- */

KERNEL_FUNCTION spatial body_velocity(const physics_state *own, uint32_t link) {
    return link == NO_INDEX
               ? spatial_zero()
               : spatial_of(own->linear_velocities[link].xyz, own->angular_velocities[link].xyz);
}

/* A frame of a link or of the world, in the world. */
KERNEL_FUNCTION pose frame_in_world(const physics_state *own, uint32_t link, pose local) {
    return link == NO_INDEX ? local : pose_multiply(body_pose(own, link), local);
}

KERNEL_FUNCTION moving_frame follow_joint(const model_tables *tables, const physics_state *own,
                                          uint32_t index, spatial parent_bias,
                                          joint_slot slots[AXIS_COUNT]) {
    const link_model *link = &tables->links[index];
    for (uint32_t slot = 0; slot < link->slot_count; slot++) {
        slots[slot].position = own->dof_positions[link->first_dof + slot];
        slots[slot].velocity = own->dof_velocities[link->first_dof + slot];
    }
    moving_frame moved = {quaternion_of(splat(0), 1), splat(0), body_velocity(own, link->parent),
                          parent_bias};
    vector3 parent_center = splat(0);
    if (link->parent != NO_INDEX) {
        moved.rotation = quaternion_normalize(own->orientations[link->parent].rotation);
        parent_center = own->mass_frames[link->parent].position;
    }
    cross_joint(link, parent_center, own->mass_frames[index].position, slots, &moved);
    return moved;
}

/* The motion of a link for a unit velocity of each of its slots. */
KERNEL_FUNCTION void link_motions(const model_tables *tables, const physics_state *own,
                                  uint32_t link, spatial motions[AXIS_COUNT]) {
    joint_slot slots[AXIS_COUNT];
    bool is_jointed = tables->links[link].kind == LINK_JOINTED;
    if (is_jointed) {
        follow_joint(tables, own, link, spatial_zero(), slots);
    }
    for (uint32_t slot = 0; slot < tables->links[link].slot_count; slot++) {
        motions[slot] = is_jointed ? slots[slot].motion : free_motion(slot);
    }
}

/* The acceleration of a link when no slot accelerates. */
KERNEL_FUNCTION spatial link_bias(const model_tables *tables, const physics_state *own,
                                  uint32_t link, spatial parent_bias) {
    joint_slot slots[AXIS_COUNT];
    return tables->links[link].kind == LINK_JOINTED
               ? follow_joint(tables, own, link, parent_bias, slots).bias
               : spatial_zero();
}

/* The angles about x, y and z that make up `turn` when they are applied in the joint's order. */
KERNEL_FUNCTION vector3 joint_angles(const joint_frames *joint, quaternion turn) {
    vector3 first = axis_vector(joint->order[0]);
    vector3 middle = axis_vector(joint->order[1]);
    vector3 last = axis_vector(joint->order[2]);
    float parity = dot(cross(first, middle), last);
    vector3 column = rotate(turn, last);
    vector3 row = rotate_back(turn, first);
    vector3 angles = vector(atan2f(-parity * dot(column, middle), dot(column, last)),
                            asinf(clamp(parity * dot(column, first), -1, 1)),
                            atan2f(-parity * dot(row, middle), dot(row, first)));
    return combine(angles, first, middle, last);
}

/* Sets a jointed link's dofs to those that come nearest to its own and its parent's pose. Of the
 * angles that are whole turns apart, a hinge takes the one nearest to its present angle. */
KERNEL_FUNCTION void adopt_pose(const model_tables *tables, const physics_state *own,
                                uint32_t index) {
    const link_model *link = &tables->links[index];
    pose above = frame_in_world(own, link->parent, link->joint.frames[0]);
    pose below = frame_in_world(own, index, link->joint.frames[1]);
    pose across = link->sign < 0 ? pose_relative(below, above) : pose_relative(above, below);
    vector3 angles = is_ball(link) ? rotation_to_vector(across.rotation)
                                   : joint_angles(&link->joint, across.rotation);
    for (uint32_t slot = 0; link->kind == LINK_JOINTED && slot < link->slot_count; slot++) {
        uint32_t axis = slot_axis(link, slot);
        float *position = &own->dof_positions[link->first_dof + slot];
        float found = component(axis < FIRST_TURN ? across.position : angles, axis % FIRST_TURN);
        if (axis >= FIRST_TURN && !is_ball(link) && fabsf(*position) < HUGE_LENGTH) {
            found += 2 * HALF_TURN * rintf((*position - found) / (2 * HALF_TURN));
        }
        *position = found;
    }
}

/* The same for its velocities. The dofs' positions must be up to date. */
KERNEL_FUNCTION void adopt_velocity(const model_tables *tables, const physics_state *own,
                                    uint32_t index) {
    const link_model *link = &tables->links[index];
    if (link->kind != LINK_JOINTED) {
        return;
    }
    joint_slot slots[AXIS_COUNT];
    vector3 offset = follow_joint(tables, own, index, spatial_zero(), slots).offset;
    spatial left = spatial_add_scaled(body_velocity(own, index),
                                      motion_at(body_velocity(own, link->parent), offset), -1);
    float *velocities = own->dof_velocities + link->first_dof;
    for (uint32_t slot = 0; slot < link->slot_count; slot++) {
        vector3 axis = slots[slot].motion.angular;
        vector3 apart = axis; /* from the other turns, of which only one can lean towards it */
        for (uint32_t other = 0; other < link->slot_count; other++) {
            vector3 leaning = slots[other].motion.angular;
            apart = add_scaled(apart, leaning, other == slot ? 0 : -dot(axis, leaning));
        }
        velocities[slot] = dot(apart, left.angular) / kernel_max(dot(apart, axis), 1e-6F);
        left.linear = add_scaled(left.linear, slots[slot].motion.linear, -velocities[slot]);
    }
    for (uint32_t slot = 0; slot < link->slot_count; slot++) {
        if (slot_axis(link, slot) < FIRST_TURN) {
            velocities[slot] = dot(slots[slot].motion.linear, left.linear);
        }
    }
}

#endif
