/* Turns prim indexes into the stage's tree of prims. */
#include "usd/stage.h"

enum { PRIM_DEPTH_LIMIT = 256, PRIM_LIMIT = 2000000, OPINION_LIMIT = 30000000 };

static heddle_status compose_children(composer *state, const index_node *index, usd_prim *prim,
                                      int depth);

static opinion_list gather_opinions(arena *memory, const index_node *index) {
    size_t count = 0;
    for (const index_node *node = index; node; node = index_next(node)) {
        count += node->spec_count;
    }
    opinion_list opinions = {ARENA_NEW(memory, opinion, count), count, count};
    for (const index_node *node = index; node; node = index_next(node)) {
        for (size_t position = 0; position < node->spec_count; position++) {
            opinions.items[--count] = (opinion){.source = node->specs[position], .node = node};
        }
    }
    return opinions;
}

/* The strongest opinion on a boolean field in one node, or NULL. */
static const usd_value *node_flag(const index_node *node, const char *name) {
    const usd_value *value = NULL;
    for (size_t position = 0; !value && position < node->spec_count; position++) {
        value = spec_value(node->specs[position], name);
    }
    return value;
}

static bool resolve_flag(const index_node *index, const char *name, bool fallback) {
    for (const index_node *node = index; node; node = index_next(node)) {
        const usd_value *value = node_flag(node, name);
        if (value) {
            return usd_value_number(value, 0) != 0;
        }
    }
    return fallback;
}

static void resolve_metadata(arena *memory, const opinion_list *opinions, usd_prim *prim) {
    specifier strongest = SPECIFIER_OVER;
    name_table schemas = {0};
    for (size_t position = 0; position < opinions->count; position++) {
        const spec *source = opinions->items[position].source;
        prim->place = source->place;
        if (source->type_name[0]) {
            prim->type_name = source->type_name;
        }
        if (source->prim.specifier != SPECIFIER_OVER) {
            strongest = source->prim.specifier;
        }
        const list_edit *edit = spec_list(source, "apiSchemas");
        if (edit) {
            list_edit_apply(memory, edit, &schemas);
        }
    }
    prim->is_concrete = prim->parent->is_concrete && strongest == SPECIFIER_DEF;
    prim->api_schemas = list_texts(memory, &schemas);
}

/* Beneath an instance, only what its own arcs bring in counts. */
static heddle_status drop_unshared_opinions(composer *state, index_node *index) {
    const index_node *direct = index;
    while (direct && !index_is_direct(direct)) {
        direct = index_next(direct);
    }
    for (index_node *node = index; direct && node; node = index_next(node)) {
        while (node->spec_count && !index_is_direct(node)) {
            const name_table *children = &node->specs[--node->spec_count]->prim.children;
            if (children->count) {
                const spec *child = children->items[0];
                TRY(composer_warn(state, child->place, index->path,
                                  "prims written beneath an instance are ignored; to apply them, "
                                  "set `instanceable = false`"));
            }
        }
    }
    return HEDDLE_OK;
}

static heddle_status check_limits(composer *state, const usd_prim *prim, int depth) {
    if (depth > PRIM_DEPTH_LIMIT) {
        return USD_FAIL(prim, NULL,
                        "prims are nested beyond the limit of %d levels; nest them less",
                        PRIM_DEPTH_LIMIT);
    }
    if (++state->prims > PRIM_LIMIT || state->opinions > OPINION_LIMIT) {
        return USD_FAIL(prim, NULL,
                        "the stage exceeds the limit of %d prims or %d opinions; look for "
                        "references that multiply, and make copies with environments",
                        PRIM_LIMIT, OPINION_LIMIT);
    }
    return HEDDLE_OK;
}

static heddle_status compose_child(composer *state, const index_node *parent_index,
                                   usd_prim *parent, const spec *named, int depth) {
    index_node *index = index_descend(state, parent_index, named->name);
    usd_prim *prim = ARENA_NEW(state->memory, usd_prim, 1);
    *prim = (usd_prim){.name = named->name,
                       .path = index->path,
                       .type_name = "",
                       .place = named->place,
                       .parent = parent};
    TRY(check_limits(state, prim, depth));
    /* No arc outweighs a local opinion, so a prim switched off there may have broken arcs. */
    const usd_value *locally_active = node_flag(index, "active");
    if (!locally_active || usd_value_number(locally_active, 0) != 0) {
        TRY(index_add_arcs(state, index));
    }
    if (!resolve_flag(index, "active", true)) {
        return HEDDLE_OK;
    }
    name_table_add(state->memory, &parent->children, prim);
    opinion_list opinions = gather_opinions(state->memory, index);
    resolve_metadata(state->memory, &opinions, prim);
    TRY(compose_properties(state, &opinions, prim));
    prim->is_instanceable = resolve_flag(index, "instanceable", false);
    if (prim->is_instanceable) {
        TRY(drop_unshared_opinions(state, index));
    }
    return compose_children(state, index, prim, depth);
}

static heddle_status compose_children(composer *state, const index_node *index, usd_prim *prim,
                                      int depth) {
    opinion_list opinions = gather_opinions(state->memory, index);
    name_table named = {0}; /* of spec: the weakest one for each child */
    for (size_t position = 0; position < opinions.count; position++) {
        const spec *source = opinions.items[position].source;
        for (size_t child = 0; child < source->prim.children.count; child++) {
            spec *candidate = source->prim.children.items[child];
            if (!name_table_find(&named, candidate->name)) {
                name_table_add(state->memory, &named, candidate);
            }
        }
        const list_edit *order = spec_list(source, "primOrder");
        if (order) {
            name_table_reorder(state->memory, &named, &order->items[LIST_REORDER]);
        }
    }
    for (size_t child = 0; child < named.count; child++) {
        TRY(compose_child(state, index, prim, named.items[child], depth + 1));
    }
    return HEDDLE_OK;
}

heddle_status compose_prims(composer *state, const layer_stack *stack, usd_prim *root) {
    *root = (usd_prim){.name = "",
                       .path = "/",
                       .type_name = "",
                       .place = stack->root->root->place,
                       .is_concrete = true};
    return compose_children(state, index_create(state, stack), root, 0);
}
