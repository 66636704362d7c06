/* Showing entities' poses, taking those that are written, and drawing them there. */
#include "sensors/entities/proposal.kernel.h"

/* ---- Showing ---- */

KERNEL_FUNCTION void show_key(const entity_parameters *given, uint32_t key, uint64_t slot,
                              vector3 xyz, float w) {
    const body_row shown = {xyz, w};
    given->keys[key][slot] = shown;
    given->shadows[key][slot] = shown;
}

KERNEL_FUNCTION quaternion shown_rotation(const entity_env *at, uint32_t entity, const basis *axes,
                                          quaternion written) {
    quaternion turn = rotation_of_axes(axes);
    if (!is_bounded(turn.imaginary)) { /* a scale of 0 */
        const stance unscaled = world_of(at, entity, CHAIN_UNSCALED);
        turn = rotation_of_axes(&unscaled.axes);
        turn = is_bounded(turn.imaginary) ? turn : written;
    }
    bool is_opposed = dot(turn.imaginary, written.imaginary) + turn.real * written.real < 0;
    return is_opposed ? quaternion_of(negate(turn.imaginary), -turn.real) : turn;
}

KERNEL_FUNCTION void show_item(const entity_parameters *given, uint64_t item) {
    const entity_env at = entity_env_at(given, item / given->entity_count);
    uint32_t entity = (uint32_t)(item - at.first);
    const entity_model *model = &given->entities[entity];
    const adjustment change = adjustment_of(&at, entity);
    pose placed;
    vector3 size;
    if (model->body != MOTION_NONE) {
        placed = pose_of_body(&at, model->body);
        size = multiply(scale_along(&model->local.axes, rotation_of_axes(&model->local.axes)),
                        change.scale);
    } else {
        const stance parent = world_of(&at, model->parent, CHAIN_ADJUSTED);
        const stance local = adjusted(plain_local(&at, model), &change);
        stance unscaled = stance_multiply(&parent, &local);
        stance world = scaled_stance(unscaled, change.scale);
        bool is_displaced = find_displacement(&at, model, &world);
        unscaled = is_displaced ? world : unscaled;
        placed = pose_of(world.origin, shown_rotation(&at, entity, &unscaled.axes, change.written));
        size = scale_along(&world.axes, placed.rotation);
    }
    show_key(given, KEY_POSITION, item, placed.position, 0);
    show_key(given, KEY_ORIENTATION, item, placed.rotation.imaginary, placed.rotation.real);
    show_key(given, KEY_SCALE, item, size, 0);
}

KERNEL(show_entities, entity_parameters, show_item)

/* ---- Writing ---- */

KERNEL_FUNCTION void propose_item(const entity_parameters *given, uint64_t item) {
    const entity_env at = entity_env_at(given, item / given->entity_count);
    uint32_t entity = (uint32_t)(item - at.first);
    uint32_t written = entity;
    KERNEL_ROLLED
    while (written != MOTION_NONE && !find_written(&at, written)) {
        written = given->entities[written].parent;
    }
    if (written == MOTION_NONE) {
        given->proposals[item].is_set = 0;
    } else {
        given->proposals[item] = propose(&at, entity);
    }
}

KERNEL(propose_entities, entity_parameters, propose_item)

KERNEL_FUNCTION void commit_item(const entity_parameters *given, uint64_t item) {
    KERNEL_UNROLLED
    for (uint32_t key = 0; key < ENTITY_KEYS; key++) {
        given->shadows[key][item] = given->keys[key][item];
    }
    if (!(given->proposals[item].is_set & ~PROPOSES_REDRAWING)) {
        return;
    }
    uint64_t env = item / given->entity_count;
    uint32_t body = given->entities[item - env * given->entity_count].body;
    adjustment proposal = given->proposals[item];
    uint64_t row = env * given->body_count + body;
    if (proposal.is_set & PROPOSES_BODY_TURN) {
        const body_row turn = {proposal.written.imaginary, proposal.written.real};
        given->orientations[row] = turn;
    }
    if (proposal.is_set & PROPOSES_BODY_POSE) {
        given->centers[row].xyz =
            pose_apply(pose_of(proposal.shift, proposal.written), given->mass_frames[row].position);
    }
    if (proposal.is_set & PROPOSES_ADJUSTMENT) {
        proposal.shift = body == MOTION_NONE ? proposal.shift : splat(0);
        proposal.is_set = 1;
        given->adjustments[item] = proposal;
    }
}

KERNEL(commit_entities, entity_parameters, commit_item)

/* The host has placed `forgotten` and all beneath it, knowing of no adjustment. */
KERNEL_FUNCTION void forget_item(const entity_parameters *given, uint64_t item) {
    const entity_env at = entity_env_at(given, item / given->entity_count);
    uint32_t forgotten = !given->forgets || given->forgets[at.env] ? given->forgotten : MOTION_NONE;
    bool is_beneath = false;
    bool is_adjusted = false;
    KERNEL_ROLLED
    for (uint32_t next = (uint32_t)(item - at.first); next != MOTION_NONE;
         next = placer_of(&given->entities[next])) {
        is_beneath = is_beneath || next == given->forgotten;
        is_adjusted =
            is_adjusted || (next != forgotten && given->adjustments[at.first + next].is_set);
    }
    given->proposals[item].is_set = is_beneath && is_adjusted ? PROPOSES_REDRAWING : 0;
    if (item - at.first == forgotten) {
        given->adjustments[item].is_set = 0;
    }
}

KERNEL(forget_entity, entity_parameters, forget_item)

/* ---- Drawing ---- */

/* Other rows keep what the user has written to them. Nobody can write a light's. */
KERNEL_FUNCTION bool pose_has_changed(const entity_env *at, const entity_row *own) {
    const entity_parameters *given = at->given;
    bool has_changed = own->kind == RIDER_LIGHT ||
                       (own->entity >= given->first_moved && own->entity < given->end_moved);
    KERNEL_ROLLED
    for (uint32_t next = own->entity; next != MOTION_NONE;
         next = placer_of(&given->entities[next])) {
        const entity_posing posing = given->entities[next].posing;
        for (uint32_t index = 0; index < posing.op_count; index++) {
            has_changed = has_changed || op_is_written(&posing.ops[index], at->env);
        }
    }
    return has_changed;
}

KERNEL_FUNCTION bool is_drawn(const entity_env *at, const entity_row *own) {
    const entity_parameters *given = at->given;
    uint32_t entity = own->entity;
    if (given->draws == DRAWS_POSED && !pose_has_changed(at, own)) {
        return false;
    }
    if (given->draws == DRAWS_PROPOSED) {
        return given->proposals[at->first + entity].is_set;
    }
    KERNEL_ROLLED
    while (entity != MOTION_NONE && !given->entities[entity].posing.ops &&
           !(given->draws == DRAWS_CHANGED && has_adjustment(at, entity))) {
        entity = placer_of(&given->entities[entity]);
    }
    return entity != MOTION_NONE;
}

KERNEL_FUNCTION void draw_item(const entity_parameters *given, uint64_t item) {
    const entity_env at = entity_env_at(given, item / given->drawn_count);
    const entity_row *own = &given->rows[item - at.env * given->drawn_count];
    if (!given->transforms[own->kind] || !is_drawn(&at, own)) {
        return;
    }
    affine *row = transform_at(&at, own->kind, own->row);
    stance offset = own->offset;
    if (own->motion != ROW_STANDS) {
        const stance carried = stance_of_affine(row);
        if (sum(add(add(absolute(carried.axes.x), absolute(carried.axes.y)),
                    absolute(carried.axes.z))) == 0) {
            return; /* animation hides it */
        }
        if (own->motion == ROW_RIDES_IN_ENTITY) {
            const stance plain = world_of(&at, own->entity, CHAIN_PLAIN);
            const stance back = stance_invert(&plain);
            offset = stance_multiply(&back, &carried);
        }
    }
    const stance world = world_of(&at, own->entity, CHAIN_ADJUSTED);
    *row = affine_of_stance(stance_multiply(&world, &offset));
}

KERNEL(draw_entities, entity_parameters, draw_item)
