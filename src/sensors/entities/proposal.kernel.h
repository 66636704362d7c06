/* From what was written to the keys to adjustments, and poses of bodies. */
#ifndef SENSORS_ENTITIES_PROPOSAL_KERNEL_H
#define SENSORS_ENTITIES_PROPOSAL_KERNEL_H

#include "device/refusal.h"
#include "sensors/entities/chain.kernel.h"

#define WROTE_POSITION 1U
#define WROTE_ORIENTATION 2U
#define WROTE_SCALE 4U

KERNEL_FUNCTION uint32_t find_written(const entity_env *at, uint32_t entity) {
    uint32_t written = 0;
    KERNEL_UNROLLED
    for (uint32_t key = 0; key < ENTITY_KEYS; key++) {
        const body_row now = at->given->keys[key][at->first + entity];
        const body_row shown = at->given->shadows[key][at->first + entity];
        bool differs = !is_same_vector(now.xyz, shown.xyz) ||
                       (key == KEY_ORIENTATION && !is_same_number(now.w, shown.w));
        written |= (uint32_t)differs << key;
    }
    return written;
}

typedef struct wish {
    uint32_t written;
    pose placed;
    vector3 scale;
} wish;

/* One entity on the way down from the top. */
typedef struct descent {
    stance before, after; /* its transform in the world */
    bool is_moved;        /* it, or one above it */
    adjustment proposal;
    uint32_t refusal; /* or MOTION_NONE */
} descent;

KERNEL_FUNCTION wish read_wish(const entity_env *at, uint32_t entity, descent *down) {
    body_row *const *keys = at->given->keys;
    uint64_t slot = at->first + entity;
    const body_row turn = keys[KEY_ORIENTATION][slot];
    wish made = {find_written(at, entity),
                 pose_of(keys[KEY_POSITION][slot].xyz,
                         quaternion_normalize(quaternion_of(turn.xyz, turn.w))),
                 keys[KEY_SCALE][slot].xyz};
    quaternion unit = made.placed.rotation;
    if (((made.written & WROTE_POSITION) && !is_bounded(made.placed.position)) ||
        ((made.written & WROTE_SCALE) && !is_bounded(made.scale)) ||
        ((made.written & WROTE_ORIENTATION) &&
         !(fabsf(dot(unit.imaginary, unit.imaginary) + unit.real * unit.real - 1) < 0.01F))) {
        down->refusal = REFUSED_NUMBERS;
        made.written = 0;
    }
    return made;
}

/* A pass may store what it read with some rounding, which deserves no warning. */
KERNEL_FUNCTION uint32_t find_moved(const entity_env *at, uint32_t entity, const wish *wanted) {
    body_row *const *shown = at->given->shadows;
    uint64_t slot = at->first + entity;
    const body_row turn = shown[KEY_ORIENTATION][slot];
    quaternion change =
        quaternion_multiply(wanted->placed.rotation, conjugate(quaternion_of(turn.xyz, turn.w)));
    return wanted->written &
           ((are_apart(wanted->placed.position, shown[KEY_POSITION][slot].xyz, 1) ? WROTE_POSITION
                                                                                  : 0) |
            (are_apart(change.imaginary, splat(0), 1) ? WROTE_ORIENTATION : 0) |
            (are_apart(wanted->scale, shown[KEY_SCALE][slot].xyz, 0) ? WROTE_SCALE : 0));
}

KERNEL_FUNCTION vector3 scale_to_reach(vector3 wanted, const basis *axes) {
    vector3 present = scale_along(axes, rotation_of_axes(axes));
    return vector(wanted.x / present.x, wanted.y / present.y, wanted.z / present.z);
}

/* Turning keeps any shear that the prim has. */
KERNEL_FUNCTION adjustment adjust_to(const wish *wanted, const stance *parent, const stance *local,
                                     adjustment change) {
    const stance frame = stance_of_axes(stance_multiply(parent, local).axes);
    stance unscaled = adjusted(frame, &change);
    if (wanted->written & WROTE_POSITION) {
        const stance back = stance_invert(parent);
        vector3 place = basis_apply(&back.axes, subtract(wanted->placed.position, parent->origin));
        change.shift = subtract(place, local->origin);
    }
    if (wanted->written & WROTE_ORIENTATION) {
        const stance back = stance_invert(&frame);
        const stance turn = stance_of_axes(basis_of(quaternion_multiply(
            wanted->placed.rotation, conjugate(rotation_of_axes(&unscaled.axes)))));
        unscaled = stance_multiply(&turn, &unscaled);
        change.axes = stance_multiply(&back, &unscaled).axes;
        change.written = wanted->placed.rotation;
    }
    if (wanted->written & WROTE_SCALE) {
        change.scale = scale_to_reach(wanted->scale, &unscaled.axes);
    }
    return change;
}

KERNEL_FUNCTION bool is_sound_adjustment(const adjustment *change) {
    return is_bounded(change->axes.x) && is_bounded(change->axes.y) && is_bounded(change->axes.z) &&
           is_bounded(change->shift) && is_bounded(change->scale);
}

KERNEL_FUNCTION void descend_to_prim(const entity_env *at, uint32_t entity, wish wanted,
                                     descent *down) {
    const entity_model *model = &at->given->entities[entity];
    const stance local = plain_local(at, model);
    adjustment change = adjustment_of(at, entity);
    stance step = scaled_stance(adjusted(local, &change), change.scale);
    down->before = stance_multiply(&down->before, &step);
    stance drawn = down->before;
    if (wanted.written && find_displacement(at, model, &drawn)) { /* the keys show that row */
        wanted.written = WROTE_POSITION | WROTE_ORIENTATION | WROTE_SCALE;
    }
    if (wanted.written) {
        const adjustment next = adjust_to(&wanted, &down->after, &local, change);
        if (is_sound_adjustment(&next)) {
            change = down->proposal = next;
            down->proposal.is_set = PROPOSES_ADJUSTMENT;
            down->is_moved = true;
        } else {
            down->refusal = REFUSED_COLLAPSE;
        }
    }
    step = scaled_stance(adjusted(local, &change), change.scale);
    down->after = stance_multiply(&down->after, &step);
}

/* Where the move of what is above a body takes it. A body keeps its size. */
KERNEL_FUNCTION pose carry_pose(const descent *down, pose placed) {
    const stance back = stance_invert(&down->before);
    vector3 place = basis_apply(&back.axes, subtract(placed.position, down->before.origin));
    quaternion turn = quaternion_multiply(rotation_of_axes(&down->after.axes),
                                          conjugate(rotation_of_axes(&down->before.axes)));
    pose carried =
        pose_of(stance_apply(&down->after, place), quaternion_multiply(turn, placed.rotation));
    return is_bounded(carried.position) && is_bounded(turn.imaginary) ? carried : placed;
}

KERNEL_FUNCTION void descend_to_body(const entity_env *at, uint32_t entity, wish wanted,
                                     descent *down) {
    const entity_model *model = &at->given->entities[entity];
    if ((model->flags & ENTITY_IS_STEERED) && (wanted.written & ~WROTE_SCALE)) {
        if (find_moved(at, entity, &wanted) & ~WROTE_SCALE) {
            down->refusal = REFUSED_STEERING;
        }
        wanted.written &= WROTE_SCALE;
    }
    pose placed = pose_of_body(at, model->body);
    bool is_carried = down->is_moved;
    placed = is_carried ? carry_pose(down, placed) : placed;
    placed.position = wanted.written & WROTE_POSITION ? wanted.placed.position : placed.position;
    placed.rotation = wanted.written & WROTE_ORIENTATION ? wanted.placed.rotation : placed.rotation;

    adjustment change = adjustment_of(at, entity);
    down->before = scaled_stance(plain_local(at, model), change.scale);
    if (wanted.written & WROTE_SCALE) {
        change.scale = scale_to_reach(wanted.scale, &model->local.axes);
        down->proposal.is_set = PROPOSES_ADJUSTMENT;
    }
    if ((wanted.written & WROTE_ORIENTATION) ||
        (is_carried && (model->flags & ENTITY_IS_CARRIED))) {
        down->proposal.is_set |= PROPOSES_BODY_POSE | PROPOSES_BODY_TURN;
    } else if (wanted.written & WROTE_POSITION) {
        down->proposal.is_set |= PROPOSES_BODY_POSE;
    }
    down->proposal.scale = change.scale;
    down->proposal.shift = placed.position;
    down->proposal.written = placed.rotation;
    const stance carrier = stance_of_pose(placed);
    down->after = scaled_stance(stance_multiply(&carrier, &model->local), change.scale);
    down->is_moved = is_carried || wanted.written;
}

/* Each entity works out all those above it again, so that none has to wait for another. */
KERNEL_FUNCTION adjustment propose(const entity_env *at, uint32_t entity) {
    const entity_model *entities = at->given->entities;
    descent down = {stance_identity(), stance_identity(), false, no_adjustment(), MOTION_NONE};
    uint32_t moved = 0;
    KERNEL_ROLLED
    for (uint32_t level = 0; level <= entities[entity].depth; level++) {
        uint32_t next = entity;
        KERNEL_ROLLED
        while (entities[next].depth > level) {
            next = entities[next].parent;
        }
        down.proposal = no_adjustment();
        down.refusal = MOTION_NONE;
        const wish wanted = read_wish(at, next, &down);
        moved = find_moved(at, next, &wanted);
        if (entities[next].body == MOTION_NONE) {
            descend_to_prim(at, next, wanted, &down);
        } else {
            descend_to_body(at, next, wanted, &down);
        }
    }
    uint32_t flags = entities[entity].flags;
    if (down.refusal == MOTION_NONE && (moved & ~WROTE_SCALE) && (flags & ENTITY_HOLDS_FIXTURE)) {
        down.refusal = LEFT_FIXTURE;
    }
    if (down.refusal == MOTION_NONE && (moved & WROTE_SCALE) && (flags & ENTITY_HOLDS_SOLID)) {
        down.refusal = LEFT_SIZE;
    }
    if (down.refusal != MOTION_NONE) {
        mirror_refuse(at->given->alarm, down.refusal, at->first + entity);
    }
    down.proposal.is_set |= down.is_moved ? PROPOSES_REDRAWING : 0;
    return down.proposal;
}

#endif
