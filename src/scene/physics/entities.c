/* The prims that users can move in each environment, and what physics keeps in place beneath them.
 */
#include "scene/physics/reader.h"

static bool has_animation(const physics_prim *at) {
    return at->motion && usd_transform_is_animated(at->prim);
}

/* Also adds those above it that are missing. Prims come in order, so the entities do. */
static uint32_t add_entity(physics_reader *reader, physics_prim *at, physics_prim_list *missing) {
    scene *model = reader->load->model;
    for (physics_prim *next = at; next && next->entity == SCENE_NONE; next = next->parent) {
        ARRAY_PUSH(reader->scratch, missing, next);
    }
    while (missing->count) {
        physics_prim *next = missing->items[--missing->count];
        scene_entity added = {
            .prim = next->prim,
            .parent = next->parent && !next->resets_transform ? next->parent->entity : SCENE_NONE,
            .body = next->owner == next ? next->body : SCENE_NONE,
            .first_step = has_animation(next) ? next->motion->step : MOTION_NONE,
            .end_step = has_animation(next) ? next->motion->beyond : MOTION_NONE};
        next->entity = (uint32_t)model->entities.count;
        ARRAY_PUSH(reader->memory, &model->entities, added);
    }
    return at->entity;
}

static void list_entities(physics_reader *reader) {
    scene *model = reader->load->model;
    physics_prim_list missing = {0};
    size_t instance = 0, camera = 0, light = 0;
    for (size_t index = 0; index < reader->load->prims.count; index++) {
        physics_prim *at = reader->load->prims.items[index];
        if (at->owner == at) {
            add_entity(reader, at, &missing);
        }
        while (instance < model->instances.count &&
               model->instances.items[instance].holder == at->prim) {
            model->instances.items[instance++].mount.entity = add_entity(reader, at, &missing);
        }
        if (camera < model->cameras.count && model->cameras.items[camera].prim == at->prim) {
            model->cameras.items[camera++].mount.entity = add_entity(reader, at, &missing);
        }
        if (light < model->lights.count && model->lights.items[light].prim == at->prim) {
            scene_mount *own = &model->lights.items[light++].mount;
            bool moves = mount_is_animated(own) || own->body != SCENE_NONE;
            own->entity = moves ? add_entity(reader, at, &missing) : SCENE_NONE;
        }
    }
}

/* Bindings move and hide these too. They come last, so that the keys need not show them. */
static void list_still_lights(physics_reader *reader) {
    scene *model = reader->load->model;
    physics_prim_list missing = {0};
    model->keyed_entities = model->entities.count;
    for (size_t index = 0, light = 0;
         light < model->lights.count && index < reader->load->prims.count; index++) {
        physics_prim *at = reader->load->prims.items[index];
        if (model->lights.items[light].prim == at->prim) {
            model->lights.items[light++].mount.entity = add_entity(reader, at, &missing);
        }
    }
}

/* ---- What physics holds ---- */

static const physics_prim *placer_of(const physics_prim *at) {
    return at->resets_transform ? NULL : at->parent;
}

/* From `at` upwards. `carrier` is the body through which the solid can be moved, or NULL. */
static void mark_holders(scene *model, const physics_prim *at, const usd_prim *carrier) {
    bool stays = true;
    for (; at; at = placer_of(at)) {
        stays = stays && at->owner != at && !usd_prim_is_within(carrier, at->prim);
        if (at->entity != SCENE_NONE) {
            model->entities.items[at->entity].holds_solid = true;
            model->entities.items[at->entity].holds_fixture |= stays;
        }
    }
}

static bool is_carried(const scene_physics *physics, const scene_body *body) {
    bool is_tied = body->parent != SCENE_NONE || (body->is_kinematic && body->motion);
    for (int axis = 0; body->joint != SCENE_NONE && axis < JOINT_AXIS_COUNT; axis++) {
        is_tied = is_tied || physics->joints.items[body->joint].axes[axis].moves;
    }
    return !is_tied;
}

void read_entities(physics_reader *reader) {
    scene *model = reader->load->model;
    const scene_physics *physics = reader->physics;
    list_entities(reader);
    list_still_lights(reader);
    /* Without a body nothing collides. */
    for (size_t index = 0; physics->bodies.count && index < reader->load->prims.count; index++) {
        const physics_prim *at = reader->load->prims.items[index];
        if (at->collider != SCENE_NONE) {
            mark_holders(model, at, NULL);
        }
        if (at->owner == at) {
            const scene_body *body = &physics->bodies.items[at->body];
            const scene_body *root =
                &physics->bodies.items[physics->trees.items[body->tree].first_body];
            model->entities.items[at->entity].is_carried = is_carried(physics, body);
            mark_holders(model, placer_of(at), is_carried(physics, root) ? root->prim : NULL);
        }
    }
}
