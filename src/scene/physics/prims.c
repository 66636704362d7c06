/* The record of every prim, and the order of the steps that read it. */
#include "scene/physics/reader.h"

static bool starts_with_any(const char *name, const char *const *prefixes) {
    while (*prefixes && !(name[0] == **prefixes && string_starts_with(name, *prefixes))) {
        prefixes++;
    }
    return *prefixes != NULL;
}

bool is_physics_schema(const char *name) {
    static const char *const prefixes[] = {"Physics", "Physx", "PhysX", "Newton", "Mjc", NULL};
    /* Early drafts of the schema had types such as DistancePhysicsJoint. */
    return starts_with_any(name, prefixes) || string_ends_with(name, "PhysicsJoint");
}

bool is_physics_property(const char *name) {
    static const char *const prefixes[] = {"physics:",
                                           "physx",
                                           "newton:",
                                           "mjc:",
                                           "heddle:warnings",
                                           "drive:",
                                           "limit:",
                                           "state:",
                                           "collection:colliders:",
                                           "material:binding:collection:physics:",
                                           NULL};
    return starts_with_any(name, prefixes);
}

bool has_type(const physics_prim *at, const char *type) {
    return string_equal(usd_prim_type(at->prim), type);
}

uint32_t owning_body(const physics_prim *at) {
    return at && at->owner ? at->owner->body : SCENE_NONE;
}

uint32_t end_of_own_colliders(const physics_prim *at) {
    uint32_t count = at->pieces.count ? (uint32_t)at->pieces.count : 1;
    return at->first_collider + (at->collider == SCENE_NONE ? 0 : count);
}

bool is_dynamic_body(const physics_reader *reader, uint32_t body) {
    return body != SCENE_NONE && !reader->physics->bodies.items[body].is_kinematic;
}

static bool has_physics(const usd_prim *prim) {
    const string_list *schemas = usd_prim_api_schemas(prim);
    bool found = is_physics_schema(usd_prim_type(prim));
    for (size_t index = 0; !found && index < schemas->count; index++) {
        found = is_physics_schema(schemas->items[index]);
    }
    for (size_t index = 0; !found && index < usd_prim_property_count(prim); index++) {
        found = is_physics_property(usd_property_name(usd_prim_property_at(prim, index)));
    }
    return found;
}

static bool is_below_instancer(const usd_prim *prim) {
    do {
        prim = usd_prim_parent(prim);
    } while (prim && !string_equal(usd_prim_type(prim), "PointInstancer"));
    return prim != NULL;
}

void record_physics_prim(loader *load, visit *at) {
    if (at->instancer) {
        if (has_physics(at->prim) && !string_equal(usd_prim_type(at->prim), "Material") &&
            !(usd_prim_is_concrete(at->prim) && is_below_instancer(at->prim))) {
            omit(load, at->prim, "physics is not repeated by a PointInstancer; use references");
        }
        return;
    }
    physics_prim *record = ARENA_NEW(&load->scratch, physics_prim, 1);
    *record =
        (physics_prim){.prim = at->prim,
                       .transform = at->transform,
                       .parent = at->physics,
                       .motion = at->motion,
                       .resets_transform = at->resets_transform,
                       .binding_source = at->physics_binding_source ? at->physics_binding_source
                                                                    : at->binding_source,
                       .body = SCENE_NONE,
                       .joint = SCENE_NONE,
                       .collider = SCENE_NONE,
                       .entity = SCENE_NONE};
    record->is_prototype =
        at->physics && (at->physics->is_prototype || has_type(at->physics, "PointInstancer"));
    bool is_authored = has_physics(at->prim);
    if (is_authored && record->is_prototype && !has_type(record, "Material")) {
        omit(load, at->prim, "physics below a PointInstancer is ignored; use references");
    } else if (is_authored) {
        size_t count = usd_prim_property_count(at->prim) + usd_prim_api_schemas(at->prim)->count;
        record->readings = ARENA_NEW(&load->scratch, const char *, count);
    }
    ARRAY_PUSH(&load->scratch, &load->prims, record);
    at->physics = record;
}

static void index_prims(physics_reader *reader) {
    loader *load = reader->load;
    for (size_t index = 0; index < load->prims.count; index++) {
        if (load->prims.items[index]->readings) {
            ARRAY_PUSH(reader->scratch, &reader->authored, load->prims.items[index]);
        }
    }
    for (size_t index = 0; reader->authored.count && index < load->prims.count; index++) {
        physics_prim *at = load->prims.items[index];
        string_map_put(reader->scratch, &reader->prims_by_path, usd_prim_path(at->prim), at);
    }
}

heddle_status read_physics(loader *load) {
    static void (*const steps[])(physics_reader *) = {
        index_prims,       read_physics_scenes, read_rigid_bodies,       read_joint_prims,
        chain_joints,      form_joint_trees,    read_articulation_roots, read_collider_prims,
        read_body_masses,  weigh_spacers,       read_collision_groups,   read_filtered_pairs,
        read_mimic_joints, read_fixed_tendons,  read_spatial_tendons,    read_mujoco_tendons,
        read_actuators,    mount_on_bodies,     read_entities,           omit_unread_physics,
    };
    physics_reader reader = {.load = load,
                             .physics = &load->model->physics,
                             .memory = &load->model->memory,
                             .scratch = &load->scratch,
                             .meter = 1 / load->model->meters_per_unit,
                             .name = {.memory = &load->scratch}};
    for (size_t step = 0; step < COUNT_OF(steps) && reader.status == HEDDLE_OK; step++) {
        steps[step](&reader);
    }
    return reader.status;
}
