/* The names of a prim's children, which build up from the weakest opinion to the strongest. */
#include <stdlib.h>
#include <string.h>

#include "usd/scene_path.h"
#include "usd/stage.h"

typedef struct name_builder {
    composer *state;
    const char *only;
    name_table names;     /* of child_name */
    string_map forbidden; /* names that a relocation leaves empty */
} name_builder;

static void add_name(arena *memory, name_table *names, const char *name, usd_place place) {
    if (!name_table_find(names, name)) {
        child_name added = {name, place};
        name_table_add(memory, names, arena_copy(memory, &added, sizeof added));
    }
}

static bool is_child_of(const char *path, const char *parent) {
    return path && scene_path_has_prefix(path, parent) &&
           scene_path_parent_length(path) == (parent[1] ? strlen(parent) : 0);
}

static int compare_targets(const void *first, const void *second) {
    return strcmp(((const relocation *)first)->target, ((const relocation *)second)->target);
}

/* A renamed child keeps its position, and those that arrive from elsewhere come last, by name. */
static void relocate_names(name_builder *builder, const site *at) {
    arena *memory = builder->state->working;
    const relocation_table *table = &at->stack->relocations;
    name_table names = {0};
    builder->state->opinions += (table->list.count + builder->names.count) / 4;
    for (size_t index = 0; index < builder->names.count; index++) {
        const child_name *child = builder->names.items[index];
        const relocation *moved =
            string_map_get(&table->by_source, scene_path_child(memory, at->path, child->name));
        if (!moved || (is_child_of(moved->target, at->path) &&
                       !name_table_find(&builder->names, path_name(moved->target)))) {
            add_name(memory, &names, moved ? path_name(moved->target) : child->name, child->place);
        }
    }
    ARRAY(relocation) arriving = {0};
    for (size_t index = 0; index < table->list.count; index++) {
        relocation *moved = &table->list.items[index];
        if (is_child_of(moved->source, at->path)) {
            string_map_put(memory, &builder->forbidden, path_name(moved->source), moved);
        } else if (is_child_of(moved->target, at->path)) {
            ARRAY_PUSH(memory, &arriving, *moved);
        }
    }
    if (arriving.count) {
        qsort(arriving.items, arriving.count, sizeof(relocation), compare_targets);
    }
    for (size_t index = 0; index < arriving.count; index++) {
        add_name(memory, &names, path_name(arriving.items[index].target),
                 arriving.items[index].place);
    }
    builder->names = names;
}

static void add_written_names(name_builder *builder, const spec *source) {
    arena *memory = builder->state->working;
    const name_table *children = &source->prim.children;
    if (builder->only) {
        const spec *child = name_table_find(children, builder->only);
        if (child) {
            add_name(memory, &builder->names, child->name, child->place);
        }
        return;
    }
    for (size_t index = 0; index < children->count; index++) {
        const spec *child = children->items[index];
        add_name(memory, &builder->names, child->name, child->place);
    }
    const list_edit *order = spec_list(source, "primOrder");
    if (order) {
        name_table_reorder(memory, &builder->names, &order->items[LIST_REORDER]);
        builder->state->opinions += builder->names.count;
    }
    builder->state->opinions += children->count;
}

name_table compose_child_names(composer *state, const prim_index *index, const char *only) {
    name_builder builder = {.state = state, .only = only};
    ARRAY(const index_node *) nodes = {ARENA_NEW(state->working, const index_node *, index->count),
                                       0, index->count};
    for (const index_node *node = index->items[0]; node; node = node_next(node, NULL)) {
        if (!node->is_culled && !node->muted_from) {
            nodes.items[nodes.count++] = node;
            builder.only = node->at.stack->relocations.list.count ? NULL : builder.only;
        }
    }
    while (nodes.count) {
        const index_node *node = nodes.items[--nodes.count];
        if (node->at.stack->relocations.list.count) {
            relocate_names(&builder, &node->at);
        }
        for (size_t position = node->at.spec_count; position--;) {
            add_written_names(&builder, node->at.specs[position].source);
        }
    }
    if (!builder.forbidden.count) {
        return builder.names;
    }
    name_table allowed = {0};
    for (size_t position = 0; position < builder.names.count; position++) {
        child_name *child = builder.names.items[position];
        if (!string_map_get(&builder.forbidden, child->name)) {
            name_table_add(state->working, &allowed, child);
        }
    }
    return allowed;
}
