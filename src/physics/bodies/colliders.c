/* The keys with a row for each collider. */
#include "physics/bodies/keys.h"

enum { LAYER_COUNT = 32 };

_Static_assert(sizeof(broad_phase_record) == 32 && sizeof(geometry_record) == 48,
               "the sizes of the shaders' structs");

/* CRESSim-Neo numbers the sphere, the box and the capsule. The rest follow. */
static uint32_t shape_type(const shape_model *shape) {
    static const uint32_t types[] = {[KIND_SPHERE] = 0,   [KIND_BOX] = 1,      [KIND_CAPSULE] = 2,
                                     [KIND_CYLINDER] = 3, [KIND_CONE] = 4,     [KIND_HULL] = 5,
                                     [KIND_PLANE] = 6,    [KIND_TRIANGLES] = 7};
    return types[shape->form.kind];
}

static const shape_model *shapes_end(const physics *world) {
    return world->host.shapes + world->counts.shapes;
}

static uint32_t owner_step(const physics *world, const shape_model *shape) {
    return shape->link == NO_INDEX ? 0 : world->counts.links;
}

static void describe_owners(const physics *world, void *first, void *steps) {
    for (const shape_model *shape = world->host.shapes; shape < shapes_end(world); shape++) {
        ((uint32_t *)first)[shape->collider] = shape->link;
        ((uint32_t *)steps)[shape->collider] = owner_step(world, shape);
    }
}

static void describe_types(const physics *world, void *first, void *steps) {
    (void)steps;
    for (const shape_model *shape = world->host.shapes; shape < shapes_end(world); shape++) {
        ((uint32_t *)first)[shape->collider] = shape_type(shape);
    }
}

static uint32_t layer_of(uint32_t group) {
    return 1U << group % LAYER_COUNT;
}

/* Where groups share a layer, the mask has it if any of them is met. */
static uint32_t mask_of(const physics *world, uint32_t group) {
    uint32_t used = 0;
    uint32_t met = 0;
    for (uint32_t other = 0; other < world->counts.groups; other++) {
        bool meets = world->host.groups_collide[(size_t)group * world->counts.groups + other];
        used |= layer_of(other);
        met |= meets ? layer_of(other) : 0;
    }
    return met | ~used;
}

static void describe_broad_phase(const physics *world, void *first, void *steps) {
    for (const shape_model *shape = world->host.shapes; shape < shapes_end(world); shape++) {
        ((broad_phase_record *)first)[shape->collider] =
            (broad_phase_record){.owner_body = shape->link,
                                 .shape_type = shape_type(shape),
                                 .layer = layer_of(shape->group),
                                 .mask = mask_of(world, shape->group)};
        ((broad_phase_record *)steps)[shape->collider] =
            (broad_phase_record){.owner_body = owner_step(world, shape), .environment = 1};
    }
}

/* The engine measures a hull from a point inside it, which need not be the middle. */
static void measure_hull(const physics *world, uint32_t index, geometry_record *record) {
    const scene_collider *collider = &world->model->physics.colliders.items[index];
    const scene_hull *hull = &world->model->physics.hulls.items[collider->shape];
    vector3 low = hull->points[0];
    vector3 high = low;
    for (uint32_t point = 1; point < hull->point_count; point++) {
        low = minimum(low, hull->points[point]);
        high = maximum(high, hull->points[point]);
    }
    record->sizes.xyz = scale(subtract(high, low), 0.5F);
    record->position.xyz = pose_apply(collider->placed, add(low, record->sizes.xyz));
}

/* With the position in the frame of the body's prim. */
static geometry_record geometry_of(const physics *world, const shape_model *shape) {
    /* The engine's axis is Z. This undoes the scene's turn for a prim whose axis is Y. */
    const quaternion y_to_z = {{0.5F, 0.5F, 0.5F}, 0.5F};
    const solid *form = &shape->form;
    geometry_record record = {.position = {.xyz = shape->placed.position},
                              .orientation = {shape->placed.rotation}};
    if (form->kind == KIND_SPHERE) {
        record.sizes.xyz.x = form->size.x;
    } else if (form->kind == KIND_BOX || form->kind == KIND_TRIANGLES) {
        record.sizes.xyz = form->half;
    } else if (form->kind == KIND_HULL) {
        measure_hull(world, shape->collider, &record);
    } else {
        record.orientation.rotation = quaternion_multiply(shape->placed.rotation, y_to_z);
        record.sizes.xyz =
            form->kind == KIND_PLANE ? splat(0) : vector(form->size.x, form->size.z, 0);
    }
    return record;
}

static void describe_geometry(const physics *world, void *first, void *steps) {
    (void)steps;
    for (const shape_model *shape = world->host.shapes; shape < shapes_end(world); shape++) {
        ((geometry_record *)first)[shape->collider] = geometry_of(world, shape);
    }
}

static void find_owners(const physics *world, key_source *sources) {
    const model_tables *model = &world->host;
    for (const shape_model *shape = model->shapes; shape < shapes_end(world); shape++) {
        uint32_t link = shape->link;
        uint32_t root = link == NO_INDEX ? link : model->trees[model->links[link].tree].first_link;
        sources[shape->collider] = (key_source){
            .link = link, .root = root, .position = geometry_of(world, shape).position.xyz};
    }
}

void add_collider_keys(physics *world) {
    static const key_recipe recipes[] = {
        {.name = "collider.owner_body_indices",
         .code = kDLUInt,
         .words = 1,
         .describe = describe_owners},
        {.name = "collider.shape_types", .code = kDLUInt, .words = 1, .describe = describe_types},
        {.name = "collider.enabled_flags",
         .code = kDLUInt,
         .words = 1,
         .kernel_name = "show_enabled_flags",
         .kernel = show_enabled_flags,
         .find_sources = find_owners},
        {.name = "collider.broad_phase",
         .structure = "GpuColliderBroadPhaseData",
         .code = kDLUInt,
         .words = sizeof(broad_phase_record) / sizeof(uint32_t),
         .describe = describe_broad_phase,
         .kernel_name = "show_broad_phase",
         .kernel = show_broad_phase,
         .find_sources = find_owners},
        {.name = "collider.geometry",
         .structure = "GpuColliderGeometryData",
         .code = kDLUInt,
         .words = sizeof(geometry_record) / sizeof(uint32_t),
         .describe = describe_geometry,
         .kernel_name = "show_geometry",
         .kernel = show_geometry,
         .find_sources = find_owners}};
    for (size_t index = 0; world->counts.shapes && index < COUNT_OF(recipes); index++) {
        add_key(world, &recipes[index], world->counts.shapes,
                world->tensors[PHYSICS_materials]->desc.labels);
    }
}
