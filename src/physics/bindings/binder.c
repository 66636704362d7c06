/* The tables, kernels and buffers that bindings share, each made when it is first needed. */
#include "physics/bindings/shared.h"

#include <stdlib.h>

/* A first pass sorts short runs by counting; later ones search in each run that they merge. */
enum { FIRST_SORT_WAYS = 128, LATER_SORT_WAYS = 16 };

typedef struct membership {
    uint32_t group, member;
} membership;

typedef ARRAY(membership) membership_list;

static void enrol(arena *memory, membership_list *list, uint32_t group, uint32_t member) {
    if (group != NO_INDEX) {
        ARRAY_PUSH(memory, list, (membership){group, member});
    }
}

/* Keeps the order within each group, and empties the list. */
static grouping make_grouping(arena *memory, membership_list *list, size_t group_count) {
    uint32_t *starts = ARENA_NEW(memory, uint32_t, group_count + 2);
    uint32_t *members = ARENA_NEW(memory, uint32_t, list->count);
    for (size_t index = 0; index < list->count; index++) {
        starts[list->items[index].group + 2]++;
    }
    for (size_t group = 2; group < group_count + 2; group++) {
        starts[group] += starts[group - 1];
    }
    for (size_t index = 0; index < list->count; index++) {
        members[starts[list->items[index].group + 1]++] = list->items[index].member;
    }
    list->count = 0;
    return (grouping){starts, members};
}

static void group_columns(binder *shared) {
    const scene_physics *model = shared->model;
    arena scratch = {0};
    membership_list list = {0};
    membership_list by_tree = {0};
    for (uint32_t index = 0; index < model->colliders.count; index++) {
        uint32_t body = model->colliders.items[index].body;
        if (body != SCENE_NONE) {
            enrol(&scratch, &list, body, index);
            enrol(&scratch, &by_tree, model->bodies.items[body].tree, index);
        }
    }
    shared->body_colliders = make_grouping(&shared->memory, &list, model->bodies.count);
    shared->tree_colliders = make_grouping(&shared->memory, &by_tree, model->trees.count);
    for (uint32_t index = 0; index < model->fixed_tendons.count; index++) {
        enrol(&scratch, &list, model->fixed_tendons.items[index].tree, index);
    }
    shared->tree_fixed_tendons = make_grouping(&shared->memory, &list, model->trees.count);
    for (uint32_t index = 0; index < model->spatial_tendons.count; index++) {
        enrol(&scratch, &list, model->spatial_tendons.items[index].tree, index);
    }
    shared->tree_spatial_tendons = make_grouping(&shared->memory, &list, model->trees.count);
    arena_free(&scratch);
}

binder *binder_create(frame *owner, const usd_stage *stage, const physics *world) {
    static const scene_physics nothing;
    binder *shared = heap_allocate(sizeof *shared);
    *shared = (binder){.owner = owner,
                       .target = frame_describe(owner)->device,
                       .stage = stage,
                       .world = world,
                       .model = world ? &world->model->physics : &nothing};
    group_columns(shared);
    return shared;
}

void binder_destroy(binder *shared) {
    if (shared) {
        device_buffer_release(shared->sorted_contacts[0]);
        device_buffer_release(shared->sorted_contacts[1]);
        arena_free(&shared->memory);
        free(shared);
    }
}

/* ---- Kernels ---- */

static const engine_kernel sources[] = {
#define LIST_KERNEL(name, file)                                                                    \
    {#name, name, "physics/bindings/" file ".kernel.c", physics_embedded_files, NULL},
    BINDING_KERNELS(LIST_KERNEL)
#undef LIST_KERNEL
};

heddle_status binder_load_kernel(binder *shared, kernel_name name) {
    device_kernel *kernel = &shared->kernels[name];
    return kernel->host || kernel->cuda ? HEDDLE_OK
                                        : frame_load_kernel(shared->owner, &sources[name], kernel);
}

heddle_status binder_run(const binder *shared, kernel_name name, binding_parameters *parameters,
                         uint64_t item_count, device_stream stream) {
    parameters->item_count = item_count;
    device_launch launch = {.kernel = shared->kernels[name],
                            .parameters = parameters,
                            .parameter_bytes = sizeof *parameters,
                            .label = sources[name].name};
    TRY(shape_for_items(item_count, &launch.shape));
    return item_count ? device_run(shared->target, &launch, stream) : HEDDLE_OK;
}

/* ---- Contacts ---- */

static heddle_status upload_grouping(binder *shared, arena *scratch, membership_list *list,
                                     size_t group_count, grouping *uploaded) {
    grouping made = make_grouping(scratch, list, group_count);
    TRY(upload_array(shared->owner, made.members, made.starts[group_count], sizeof(uint32_t),
                     (const void **)&uploaded->members));
    return upload_array(shared->owner, made.starts, group_count + 1, sizeof(uint32_t),
                        (const void **)&uploaded->starts);
}

/* The first piece of a decomposed mesh is the party that stands for them all. */
static uint32_t first_piece(const scene_physics *model, uint32_t collider) {
    const scene_collider *colliders = model->colliders.items;
    while (collider && colliders[collider - 1].prim == colliders[collider].prim) {
        collider--;
    }
    return collider;
}

static heddle_status upload_groupings(binder *shared, arena *scratch) {
    const model_counts *counts = &shared->world->counts;
    const model_tables *tables = &shared->world->host;
    membership_list list = {0};
    for (uint32_t tie = 0; tie < counts->ties; tie++) {
        const uint32_t *trees = tables->ties[tie].trees;
        enrol(scratch, &list, trees[0], tie);
        enrol(scratch, &list, trees[1] == trees[0] ? NO_INDEX : trees[1], tie);
    }
    TRY(upload_grouping(shared, scratch, &list, counts->trees, &shared->tree_ties));
    for (uint32_t shape = 0; shape < counts->shapes; shape++) {
        enrol(scratch, &list, tables->shapes[shape].link, shape);
        enrol(scratch, &list,
              counts->links + first_piece(shared->model, tables->shapes[shape].collider), shape);
    }
    return upload_grouping(shared, scratch, &list, counts->links + shared->model->colliders.count,
                           &shared->party_shapes);
}

static uint64_t count_records(const binder *shared) {
    return (uint64_t)frame_describe(shared->owner)->envs * shared->world->counts.contacts;
}

heddle_status binder_prepare_contacts(binder *shared) {
    size_t buffers = shared->world->counts.contacts > FIRST_SORT_WAYS ? 2 : 1;
    for (size_t index = 0; index < buffers; index++) {
        if (!shared->sorted_contacts[index]) {
            TRY(device_allocate(shared->target, count_records(shared) * sizeof(uint64_t),
                                &shared->sorted_contacts[index]));
        }
    }
    TRY(binder_load_kernel(shared, RUN_sort_contacts));
    arena scratch = {0};
    heddle_status status =
        shared->party_shapes.starts ? HEDDLE_OK : upload_groupings(shared, &scratch);
    arena_free(&scratch);
    return status;
}

heddle_status binder_sort_contacts(binder *shared, binding_parameters *parameters,
                                   device_stream stream) {
    merge_pass *pass = &parameters->merge;
    *pass = (merge_pass){.run_length = 1, .ways = FIRST_SORT_WAYS};
    for (size_t turn = 0; turn == 0 || pass->run_length < parameters->counts.contacts; turn++) {
        pass->destination = shared->sorted_contacts[turn % 2]->address;
        TRY(binder_run(shared, RUN_sort_contacts, parameters, count_records(shared), stream));
        *pass = (merge_pass){.source = pass->destination,
                             .run_length = pass->run_length * pass->ways,
                             .ways = LATER_SORT_WAYS};
    }
    parameters->contacts_by_low = pass->source;
    parameters->party_shapes = shared->party_shapes;
    parameters->tree_ties = shared->tree_ties;
    return HEDDLE_OK;
}
