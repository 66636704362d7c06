/* Turns prim indexes into the stage's tree of prims. */
#include "usd/stage.h"

/* A fresh arena block for every prim would cost more than composing it. */
enum { PRIMS_BETWEEN_FREES = 32 };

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
            opinions.items[--count] =
                (opinion){.source = node->specs[position].source, .node = node};
        }
    }
    return opinions;
}

static void resolve_metadata(composer *state, const opinion_list *opinions, usd_prim *prim) {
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
            list_edit_apply(state->working, edit, &schemas);
            state->opinions += schemas.count;
        }
    }
    prim->is_concrete = prim->parent->is_concrete && strongest == SPECIFIER_DEF;
    prim->api_schemas = list_texts(state->memory, &schemas);
}

static heddle_status compose_child(composer *state, const index_node *parent_index,
                                   usd_prim *parent, const spec *named, int depth) {
    index_node *index = index_descend(state, parent_index, named->name);
    usd_prim *prim = ARENA_NEW(state->memory, usd_prim, 1);
    *prim = (usd_prim){.name = named->name,
                       .path = string_copy(state->memory, index->path),
                       .type_name = "",
                       .place = named->place,
                       .parent = parent};
    state->prims++;
    TRY(composer_check_size(state, prim->place, prim->path));
    /* No arc outweighs a local opinion, so a prim switched off there may have broken arcs. */
    index_node local = {.specs = index->specs, .spec_count = index->spec_count};
    if (index_flag(&local, "active", true)) {
        TRY(index_add_arcs(state, index));
    }
    if (!index_flag(index, "active", true)) {
        return HEDDLE_OK;
    }
    name_table_add(state->memory, &parent->children, prim);
    opinion_list opinions = gather_opinions(state->working, index);
    resolve_metadata(state, &opinions, prim);
    site_list sites = {0};
    for (const index_node *node = index; node; node = index_next(node)) {
        site found = {node->stack, node->path,       node->path,
                      node->specs, node->spec_count, TIME_UNCHANGED};
        ARRAY_PUSH(state->working, &sites, arena_copy(state->working, &found, sizeof found));
    }
    prim->clips = parent->clips;
    TRY(resolve_clips(state, prim->path, &sites, &prim->clips));
    TRY(compose_properties(state, &opinions, &sites, prim));
    prim->is_instanceable = index_flag(index, "instanceable", false);
    TRY(index_apply_instancing(state, index));
    return compose_children(state, index, prim, depth);
}

static heddle_status compose_children(composer *state, const index_node *index, usd_prim *prim,
                                      int depth) {
    opinion_list opinions = gather_opinions(state->working, index);
    name_table named = {0}; /* of spec: the weakest one for each child */
    for (size_t position = 0; position < opinions.count; position++) {
        const spec *source = opinions.items[position].source;
        for (size_t child = 0; child < source->prim.children.count; child++) {
            spec *candidate = source->prim.children.items[child];
            if (!name_table_find(&named, candidate->name)) {
                name_table_add(state->working, &named, candidate);
            }
        }
        const list_edit *order = spec_list(source, "primOrder");
        if (order) {
            name_table_reorder(state->working, &named, &order->items[LIST_REORDER]);
        }
    }
    if (named.count && depth == PRIM_DEPTH_LIMIT) {
        return USD_FAIL(prim, NULL,
                        "prims are nested beyond the limit of %d levels; nest them less",
                        PRIM_DEPTH_LIMIT);
    }
    for (size_t child = 0; child < named.count; child++) {
        working_level *level = &state->levels[depth + 1];
        state->working = &level->memory;
        TRY(compose_child(state, index, prim, named.items[child], depth + 1));
        if (++level->prims % PRIMS_BETWEEN_FREES == 0) {
            arena_free(&level->memory);
        }
    }
    return HEDDLE_OK;
}

heddle_status compose_prims(composer *state, const layer_stack *stack, usd_prim *root) {
    *root = (usd_prim){.name = "",
                       .path = "/",
                       .type_name = "",
                       .place = stack->root->root->place,
                       .is_concrete = true};
    state->working = &state->levels[0].memory;
    return compose_children(state, index_create(state, stack), root, 0);
}
