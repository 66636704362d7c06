/* The keys with a row for each body, and the lists of their colliders. */
#include "physics/bodies/keys.h"

enum { BODY_STATIC, BODY_KINEMATIC, BODY_DYNAMIC };

/* A link that is welded to its root is of the root's kind. */
static void describe_types(const physics *world, void *first, void *steps) {
    (void)steps;
    uint32_t *types = first;
    for (uint32_t index = 0; index < world->counts.links; index++) {
        const link_model *link = &world->host.links[index];
        const link_model *root = &world->host.links[world->host.trees[link->tree].first_link];
        uint32_t welded = root->kind == LINK_KINEMATIC ? BODY_KINEMATIC : BODY_STATIC;
        types[index] = link->weld == NO_INDEX ? welded : BODY_DYNAMIC;
    }
}

static void find_pushed_links(const physics *world, key_source *sources) {
    for (uint32_t link = 0; link < world->counts.links; link++) {
        sources[link].link = world->host.links[link].weld == NO_INDEX ? NO_INDEX : link;
    }
}

static void find_first_colliders(const physics *world, key_source *sources) {
    for (uint32_t link = 0; link < world->counts.links; link++) {
        sources[link].collider = NO_INDEX;
    }
    for (uint32_t left = world->counts.shapes; left > 0; left--) {
        uint32_t body = world->model->physics.colliders.items[left - 1].body;
        if (body != NO_INDEX) {
            sources[body].collider = left - 1;
        }
    }
}

/* ---- Lists of colliders ---- */

/* Adds to every `stride`th word, and gives how many colliders have a body. */
static uint32_t count_colliders(const physics *world, uint32_t *counts, size_t stride) {
    uint32_t total = 0;
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        uint32_t body = world->model->physics.colliders.items[index].body;
        if (body != NO_INDEX) {
            counts[body * stride]++;
            total++;
        }
    }
    return total;
}

static uint32_t find_offsets(const physics *world, uint32_t *offsets, size_t stride) {
    uint32_t end = count_colliders(world, offsets, stride);
    uint32_t total = end;
    for (uint32_t left = world->counts.links; left > 0; left--) {
        end -= offsets[(left - 1) * stride];
        offsets[(left - 1) * stride] = end;
    }
    return total;
}

static void describe_spaced_offsets(const physics *world, uint32_t *first, uint32_t *steps,
                                    size_t stride) {
    uint32_t total = find_offsets(world, first, stride);
    for (uint32_t link = 0; link < world->counts.links; link++) {
        steps[link * stride] = total;
    }
}

static void describe_offsets(const physics *world, void *first, void *steps) {
    describe_spaced_offsets(world, first, steps, 1);
}

static void describe_counts(const physics *world, void *first, void *steps) {
    (void)steps;
    count_colliders(world, first, 1);
}

static void describe_ranges(const physics *world, void *first, void *steps) {
    describe_spaced_offsets(world, first, steps, 2);
    count_colliders(world, (uint32_t *)first + 1, 2);
}

static void describe_indices(const physics *world, void *first, void *steps) {
    arena scratch = {0};
    uint32_t *places = ARENA_NEW(&scratch, uint32_t, world->counts.links);
    find_offsets(world, places, 1);
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        uint32_t body = world->model->physics.colliders.items[index].body;
        if (body != NO_INDEX) {
            ((uint32_t *)steps)[places[body]] = world->counts.shapes;
            ((uint32_t *)first)[places[body]++] = index;
        }
    }
    arena_free(&scratch);
}

/* ---- Targets, where no body can follow one ---- */

static heddle_status open_targets(mirror *self) {
    for (int index = 0; index < MIRROR_MAX_KEYS; index++) {
        tensor_desc *key = &self->keys[index]->desc;
        key->is_saved = key->starts_as_zeros = key->is_cleared_by_reset = true;
    }
    const physics *world = self->desc.state;
    const physics_field sources[] = {PHYSICS_positions, PHYSICS_orientations};
    for (size_t index = 0; index < COUNT_OF(sources); index++) {
        const tensor_desc *source = &world->tensors[sources[index]]->desc;
        size_t bytes = layout_bytes(&source->form);
        padded_vector *rows = arena_copy(frame_memory(self->owner), source->initial, bytes);
        for (uint32_t link = 0; index == 0 && link < world->counts.links; link++) {
            rows[link].w = 0;
        }
        TRY(frame_add_constant(self->owner, rows, bytes, &self->keys[index]->desc.cleared_value));
        TRY(mirror_fill(self, self->keys[index], rows, NULL));
    }
    return HEDDLE_OK;
}

static void add_idle_targets(physics *world, const char *const *labels) {
    static const char *const names[] = {"rigid.kinematic_target_positions",
                                        "rigid.kinematic_target_orientations",
                                        "rigid.kinematic_target_flags"};
    mirror_desc desc = {.open = open_targets, .state = world};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        desc.keys[index] = (tensor_desc){.name = names[index],
                                         .form = mirror_layout(kDLFloat, world->counts.links, 4),
                                         .writable = true,
                                         .labels = labels};
    }
    desc.keys[2].form = mirror_layout(kDLUInt, world->counts.links, 1);
    frame_add_mirror(world->owner, &desc);
}

void add_rigid_keys(physics *world) {
    static const key_recipe recipes[] = {
        {.name = "rigid.inverse_inertia_local",
         .code = kDLFloat,
         .words = 4,
         .kernel_name = "show_inverse_inertias",
         .kernel = show_inverse_inertias,
         .find_sources = find_pushed_links},
        {.name = "rigid.proxy_particle_contact_materials",
         .code = kDLFloat,
         .words = 4,
         .kernel_name = "show_body_materials",
         .kernel = show_body_materials,
         .find_sources = find_first_colliders},
        {.name = "rigid.body_types", .code = kDLUInt, .words = 1, .describe = describe_types},
        {.name = "rigid.body_collider_offsets",
         .code = kDLUInt,
         .words = 1,
         .describe = describe_offsets},
        {.name = "rigid.body_collider_counts",
         .code = kDLUInt,
         .words = 1,
         .describe = describe_counts},
        {.name = "rigid.body_collider_ranges",
         .code = kDLUInt,
         .words = 2,
         .describe = describe_ranges}};
    static const key_recipe indices = {.name = "rigid.body_collider_indices",
                                       .code = kDLUInt,
                                       .words = 1,
                                       .describe = describe_indices};
    const char *const *labels = world->tensors[PHYSICS_positions]->desc.labels;
    if (!world->counts.kinematic_links) {
        add_idle_targets(world, labels);
    }
    for (size_t index = 0; index < COUNT_OF(recipes); index++) {
        add_key(world, &recipes[index], world->counts.links, labels);
    }
    size_t owned = 0;
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        owned += world->host.shapes[index].link != NO_INDEX;
    }
    add_key(world, &indices, owned, NULL);
}
