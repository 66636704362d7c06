/* From an entity's chain of parents to its pose in one environment. */
#ifndef SENSORS_ENTITIES_CHAIN_KERNEL_H
#define SENSORS_ENTITIES_CHAIN_KERNEL_H

#include "sensors/entities/entities.kernel.h"

typedef struct entity_env {
    const entity_parameters *given;
    uint64_t env;
    uint64_t first; /* slot */
} entity_env;

KERNEL_FUNCTION entity_env entity_env_at(const entity_parameters *given, uint64_t env) {
    entity_env made = {given, env, env * given->entity_count};
    return made;
}

KERNEL_FUNCTION adjustment no_adjustment(void) {
    adjustment made = {stance_identity().axes, splat(0), splat(1), quaternion_of(splat(0), 1), 0};
    return made;
}

KERNEL_FUNCTION bool has_adjustment(const entity_env *at, uint32_t entity) {
    return at->given->adjustments && entity < at->given->entity_count &&
           at->given->adjustments[at->first + entity].is_set;
}

KERNEL_FUNCTION adjustment adjustment_of(const entity_env *at, uint32_t entity) {
    return has_adjustment(at, entity) ? at->given->adjustments[at->first + entity]
                                      : no_adjustment();
}

KERNEL_FUNCTION stance stance_of_pose(pose placed) {
    stance made = {basis_of(placed.rotation), placed.position};
    return made;
}

KERNEL_FUNCTION stance stance_of_axes(basis axes) {
    stance made = {axes, splat(0)};
    return made;
}

KERNEL_FUNCTION stance scaled_stance(stance placed, vector3 factors) {
    stance made = {{scale(placed.axes.x, factors.x), scale(placed.axes.y, factors.y),
                    scale(placed.axes.z, factors.z)},
                   placed.origin};
    return made;
}

KERNEL_FUNCTION vector3 stance_apply(const stance *outer, vector3 point) {
    return add(outer->origin, basis_apply(&outer->axes, point));
}

/* The frame of the body's prim. */
KERNEL_FUNCTION pose pose_of_body(const entity_env *at, uint32_t body) {
    uint64_t row = at->env * at->given->body_count + body;
    const body_row turn = at->given->orientations[row];
    quaternion rotation = quaternion_normalize(quaternion_of(turn.xyz, turn.w));
    vector3 center = rotate(rotation, at->given->mass_frames[row].position);
    return pose_of(subtract(at->given->centers[row].xyz, center), rotation);
}

/* As the riders' pass has it. A body's is in the world. */
KERNEL_CALLED stance modelled_local(const entity_env *at, const entity_model *model) {
    if (model->body != MOTION_NONE) {
        const stance carrier = stance_of_pose(pose_of_body(at, model->body));
        return stance_multiply(&carrier, &model->local);
    }
    if (model->first_step == MOTION_NONE) {
        return model->local;
    }
    const motion_tables *motion = &at->given->motion;
    return motion_apply(motion, model->first_step, model->end_step, motion_time(motion, at->env),
                        stance_identity());
}

/* Without its adjustment. */
KERNEL_FUNCTION stance plain_local(const entity_env *at, const entity_model *model) {
    return model->posing.ops
               ? stance_of_ops(model->posing.ops, (uint32_t)model->posing.op_count, at->env)
               : modelled_local(at, model);
}

/* Short of the adjustment's scale. */
KERNEL_FUNCTION stance adjusted(stance local, const adjustment *change) {
    const stance inner = stance_of_axes(change->axes);
    stance made = stance_multiply(&local, &inner);
    made.origin = add(made.origin, change->shift);
    return made;
}

/* The entity that places this one, or MOTION_NONE. */
KERNEL_FUNCTION uint32_t placer_of(const entity_model *model) {
    return model->body == MOTION_NONE ? model->parent : MOTION_NONE;
}

typedef enum chain_kind { CHAIN_PLAIN, CHAIN_UNSCALED, CHAIN_ADJUSTED } chain_kind;

/* Gives the identity for MOTION_NONE. */
KERNEL_CALLED stance world_of(const entity_env *at, uint32_t entity, chain_kind kind) {
    stance placed = stance_identity();
    KERNEL_ROLLED
    for (; entity != MOTION_NONE; entity = placer_of(&at->given->entities[entity])) {
        const adjustment change = kind == CHAIN_PLAIN ? no_adjustment() : adjustment_of(at, entity);
        const entity_model *model = &at->given->entities[entity];
        stance local = adjusted(
            kind == CHAIN_PLAIN ? modelled_local(at, model) : plain_local(at, model), &change);
        local = kind == CHAIN_UNSCALED ? local : scaled_stance(local, change.scale);
        placed = stance_multiply(&local, &placed);
    }
    return placed;
}

KERNEL_FUNCTION affine *transform_at(const entity_env *at, uint32_t kind, uint32_t row) {
    return &at->given->transforms[kind][at->env * at->given->row_counts[kind] + row];
}

KERNEL_FUNCTION stance stance_of_affine(const affine *placed) {
    stance made = {{affine_column(placed, 0), affine_column(placed, 1), affine_column(placed, 2)},
                   affine_translation(placed)};
    return made;
}

/* By more than rounding. */
KERNEL_FUNCTION bool are_apart(vector3 first, vector3 second, float size) {
    return !(sum(absolute(subtract(first, second))) <= 1e-5F * (size + sum(absolute(first))));
}

/* Replaces `*placed` if the user has written something else to the entity's row of a transform
 * tensor. */
KERNEL_FUNCTION bool find_displacement(const entity_env *at, const entity_model *model,
                                       stance *placed) {
    if (model->kind == MOTION_NONE || !at->given->transforms[model->kind]) {
        return false;
    }
    const stance drawn = stance_of_affine(transform_at(at, model->kind, model->row));
    if (!are_apart(drawn.origin, placed->origin, 1) &&
        !are_apart(drawn.axes.x, placed->axes.x, 0) &&
        !are_apart(drawn.axes.y, placed->axes.y, 0) &&
        !are_apart(drawn.axes.z, placed->axes.z, 0)) {
        return false;
    }
    *placed = drawn;
    return true;
}

/* Signed, so a mirror shows. */
KERNEL_FUNCTION vector3 scale_along(const basis *axes, quaternion rotation) {
    const basis unit = basis_of(rotation);
    return vector(dot(unit.x, axes->x), dot(unit.y, axes->y), dot(unit.z, axes->z));
}

#endif
