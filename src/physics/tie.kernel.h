/* What ties measure, and how their forces act. The links in the tensors must be placed. */
#ifndef PHYSICS_TIE_KERNEL_H
#define PHYSICS_TIE_KERNEL_H

#include "physics/joint.kernel.h"

/* A bit for each kind and role, set on a GPU to those of the scene, so that no others are compiled.
 */
#ifndef TIE_KINDS
#define TIE_KINDS 0xffU
#define TIE_ROLES 0xffU
#endif

/* One link's part in a tie. A unit force of the tie is `wrench` on the link, about its centre of
 * mass, or `effort` on one of its dofs. */
typedef struct tie_share {
    uint32_t link; /* NO_INDEX for the world */
    uint32_t dof;  /* or NO_INDEX */
    spatial wrench;
    float effort;
    float value; /* the shares' add up to the number that the tie measures */
} tie_share;

KERNEL_FUNCTION bool tie_is(const tie_model *tie, uint32_t kind) {
    return (TIE_KINDS >> kind) % 2 && tie->kind == kind;
}

KERNEL_FUNCTION bool tie_has_role(const tie_model *tie, uint32_t role) {
    return (TIE_ROLES >> role) % 2 && tie->role == role;
}

KERNEL_FUNCTION bool is_of_loop(const tie_model *tie) {
    return TIE_KINDS >> (uint32_t)TIE_AXIS && tie->kind >= TIE_AXIS;
}

KERNEL_FUNCTION uint32_t tie_share_count(const tie_model *tie) {
    return tie->kind < TIE_AXIS ? tie->count : 2;
}

KERNEL_FUNCTION vector3 direction_or_zero(vector3 a) {
    return scale(a, kernel_rsqrt(kernel_max(dot(a, a), TINY_DIVISOR)));
}

KERNEL_FUNCTION vector3 attachment_point(const physics_state *own, const attachment_model *at) {
    return frame_in_world(own, at->link, pose_of(at->position, quaternion_of(splat(0), 1)))
        .position;
}

/* Each attachment measures the stretch that leads to it. */
KERNEL_FUNCTION vector3 share_path(const model_tables *tables, const physics_state *own,
                                   const tie_model *tie, uint32_t index, tie_share *share) {
    const attachment_model *here = &tables->attachments[tie->first + index];
    vector3 point = attachment_point(own, here);
    share->link = here->link;
    if (index > 0) {
        vector3 stretch = subtract(point, attachment_point(own, here - 1));
        share->value = here->factor * length(stretch);
        share->wrench.linear = scale(direction_or_zero(stretch), here->factor);
    }
    if (index + 1 < tie->count) {
        vector3 stretch = subtract(point, attachment_point(own, here + 1));
        share->wrench.linear =
            add_scaled(share->wrench.linear, direction_or_zero(stretch), here[1].factor);
    }
    return point;
}

/* The torque, in frame 0, whose power is the rate of one of joint_angles. */
KERNEL_FUNCTION vector3 angle_gradient(const joint_frames *joint, quaternion turn, uint32_t axis) {
    vector3 first = axis_vector(joint->order[0]);
    vector3 last = rotate(turn, axis_vector(joint->order[2]));
    float leaning = dot(first, last);
    float spread = kernel_reciprocal(kernel_max(1 - leaning * leaning, 1e-4F));
    if (axis == joint->order[1]) {
        float parity = dot(cross(first, axis_vector(axis)), axis_vector(joint->order[2]));
        return scale(cross(last, first), parity * kernel_sqrt(spread));
    }
    return scale(axis == joint->order[0] ? add_scaled(first, last, -leaning)
                                         : add_scaled(last, first, -leaning),
                 spread);
}

/* How far an axis has swung beyond an elliptical cone, and the gradient of that in frame 0. */
KERNEL_FUNCTION float measure_cone(const tie_model *tie, range angles, quaternion turn,
                                   vector3 *gradient) {
    vector3 upright = axis_vector(tie->count);
    vector3 swung = rotate(turn, upright);
    vector3 hinge = cross(upright, swung);
    float sine = kernel_max(length(hinge), 1e-6F);
    float angle = atan2f(sine, dot(upright, swung));
    hinge = scale(hinge, 1 / sine);
    vector3 weights =
        combine(vector(0, 1 / (angles.low * angles.low), 1 / (angles.high * angles.high)), upright,
                axis_vector((tie->count + 1) % 3), axis_vector((tie->count + 2) % 3));
    vector3 outward = multiply(hinge, weights);
    float allowed = kernel_min(kernel_rsqrt(dot(outward, hinge)), 2 * HALF_TURN);
    outward = direction_or_zero(outward);
    float radial = dot(outward, hinge);
    *gradient = add_scaled(scale(hinge, radial), cross(swung, hinge),
                           dot(outward, cross(upright, hinge)) * kernel_min(angle / sine, 10));
    return (angle - allowed) * radial;
}

KERNEL_FUNCTION vector3 share_loop(const model_tables *tables, const physics_state *own,
                                   const tie_model *tie, uint32_t side, tie_share *share) {
    const loop_model *loop = &tables->loops[tie->first];
    pose first = frame_in_world(own, loop->links[0], loop->joint.frames[0]);
    pose second = frame_in_world(own, loop->links[1], loop->joint.frames[1]);
    pose across = pose_relative(first, second);
    spatial local = spatial_zero();
    float value = 0;
    if (tie_is(tie, TIE_DISTANCE)) {
        value = length(across.position);
        local.linear = direction_or_zero(across.position);
    } else if (tie_is(tie, TIE_CONE)) {
        value = measure_cone(tie, own->settings[tie - tables->ties].limits, across.rotation,
                             &local.angular);
    } else if (tie_is(tie, TIE_AXIS) && tie->count < FIRST_TURN) {
        value = component(across.position, tie->count);
        local.linear = axis_vector(tie->count);
    } else if (tie_is(tie, TIE_AXIS)) {
        value = component(joint_angles(&loop->joint, across.rotation), tie->count - FIRST_TURN);
        local.angular = angle_gradient(&loop->joint, across.rotation, tie->count - FIRST_TURN);
    }
    share->link = loop->links[side];
    share->value = side ? value : 0;
    share->wrench = spatial_scale(
        spatial_of(rotate(first.rotation, local.linear), rotate(first.rotation, local.angular)),
        side ? 1.0F : -1.0F);
    return second.position;
}

/* Share `index` of tie_share_count. */
KERNEL_FUNCTION tie_share tie_share_at(const model_tables *tables, const physics_state *own,
                                       const tie_model *tie, uint32_t index) {
    tie_share share = {NO_INDEX, NO_INDEX, spatial_zero(), 0, 0};
    if (tie_is(tie, TIE_COUPLING) || tie_is(tie, TIE_FIXED_TENDON)) {
        const term_model *term = &tables->terms[tie->first + index];
        share.link = tables->dofs[term->dof].link;
        share.dof = term->dof;
        share.effort = term->factor;
        share.value = term->factor * own->dof_positions[term->dof];
    } else if (TIE_KINDS >> (uint32_t)TIE_PATH) {
        vector3 point = tie_is(tie, TIE_PATH) ? share_path(tables, own, tie, index, &share)
                                              : share_loop(tables, own, tie, index, &share);
        if (share.link != NO_INDEX) {
            share.wrench =
                wrench_from(share.wrench, subtract(point, own->positions[share.link].xyz));
        }
    }
    return share;
}

#endif
