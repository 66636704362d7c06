/* What rides on bodies, and what animation means to physics. */
#include "scene/physics/reader.h"

static uint32_t step_of(const physics_prim *at) {
    return at && at->motion ? at->motion->step : MOTION_NONE;
}

/* Whether animation moves it in its body, or in the world if it has none. */
static bool moves_in_owner(const physics_prim *at) {
    return step_of(at) != step_of(at->owner);
}

static void mount(const physics_prim *at, scene_mount *mounted) {
    mounted->body = owning_body(at);
    /* An instancer's point may have steps that its prim lacks. */
    bool moves = mounted->motion && mounted->motion->step != step_of(at->owner);
    mounted->motion = moves ? mounted->motion : NULL;
}

static void mount_riders(const physics_reader *reader) {
    scene *model = reader->load->model;
    size_t instance = 0;
    size_t camera = 0;
    size_t light = 0;
    for (size_t index = 0; index < reader->load->prims.count; index++) {
        const physics_prim *at = reader->load->prims.items[index];
        while (instance < model->instances.count &&
               model->instances.items[instance].holder == at->prim) {
            mount(at, &model->instances.items[instance++].mount);
        }
        if (camera < model->cameras.count && model->cameras.items[camera].prim == at->prim) {
            mount(at, &model->cameras.items[camera++].mount);
        }
        if (light < model->lights.count && model->lights.items[light].prim == at->prim) {
            mount(at, &model->lights.items[light++].mount);
        }
    }
}

static void animate_body(physics_reader *reader, const physics_prim *at) {
    scene_body *body = &reader->physics->bodies.items[at->body];
    body->motion = at->motion;
    if (at->motion && !body->is_kinematic) {
        omit(reader->load, at->prim,
             "a dynamic body starts where its animation does, and then leaves it; to follow it, "
             "set physics:kinematicEnabled");
    } else if (at->motion && at->motion->changes_size) {
        omit(reader->load, at->prim, "a body keeps the scale that it has at the start time");
    }
}

static void omit_moving_anchors(physics_reader *reader, const physics_prim *at) {
    static const char *const names[] = {"physics:body0", "physics:body1"};
    for (size_t side = 0; side < COUNT_OF(names); side++) {
        const string_list *paths = usd_property_targets(usd_prim_property(at->prim, names[side]));
        const physics_prim *anchor =
            paths->count ? string_map_get(&reader->prims_by_path, paths->items[0]) : NULL;
        if (anchor && moves_in_owner(anchor)) {
            omit(reader->load, at->prim,
                 "a joint does not follow the animated prim that it is fixed to; make that prim a "
                 "kinematic body");
        }
    }
}

void mount_on_bodies(physics_reader *reader) {
    mount_riders(reader);
    for (size_t index = 0; index < reader->load->prims.count; index++) {
        const physics_prim *at = reader->load->prims.items[index];
        if (at->owner == at) {
            animate_body(reader, at);
        }
        if (at->collider != SCENE_NONE && moves_in_owner(at)) {
            omit(reader->load, at->prim,
                 "an animated collider is drawn moving, but collides where it starts; make the "
                 "animated prim a kinematic body");
        }
        if (at->joint != SCENE_NONE) {
            omit_moving_anchors(reader, at);
        }
    }
}
