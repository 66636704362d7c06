/* References and payloads. */
#include "usd/compose/indexer.h"

#include "usd/layer_file.h"
#include "usd/scene_path.h"

/* The strongest layer that lists the item, whose time it is written in. */
static const stacked_layer *layer_listing(const site *at, const char *name, const list_item *item) {
    for (size_t position = 0;; position++) {
        const list_edit *edit = spec_list(at->specs[position].source, name);
        for (int operation = 0; edit && operation < LIST_OPERATION_COUNT; operation++) {
            if (name_table_find(&edit->items[operation], item->text)) {
                return &at->stack->layers.items[at->specs[position].layer];
            }
        }
    }
}

/* Leaves the path NULL if an expression names no layer. */
static heddle_status resolve_target(composer *state, const stacked_layer *owner,
                                    const list_item *item, arc_request *request) {
    const index_node *node = request->via.parent;
    const char *asset;
    TRY(layer_stack_asset(state, node->at.stack, owner->source, item, &asset));
    if (item->asset && !asset) {
        return HEDDLE_OK;
    }
    request->stack = node->at.stack;
    request->path = item->prim;
    if (asset) {
        TRY(layer_stack_open(state, node->at.stack, asset, !item->prim, &request->stack));
    }
    if (!item->prim) {
        TRY(layer_default_prim(state->working, request->stack->root, &request->path));
    }
    path_map *map = &request->via.map;
    *map = map_to_node(state, request->path, node);
    if (!asset) {
        *map = path_map_keeping_others(state->working, map);
    }
    TRY(layer_time_mapping(owner->source, item, asset ? request->stack->root : owner->source,
                           &map->time));
    /* Within a stack, the target's layers bring their own offsets. */
    map->time = asset ? time_mapping_chain(owner->time, map->time) : map->time;
    request->via.names_prim = item->prim != NULL;
    request->with_ancestors = scene_path_parent_length(request->path) > 0;
    return HEDDLE_OK;
}

static heddle_status follow(indexer *work, index_node *node, arc_kind kind, const char *name) {
    size_t count = node->muted_from ? 0 : node->at.spec_count;
    name_table items = compose_list(work->state, node->at.specs, count, name);
    for (size_t index = 0; index < items.count; index++) {
        const list_item *item = items.items[index];
        arc_request request = {.via = written_arc(kind, node, index, item->place)};
        heddle_status status =
            resolve_target(work->state, layer_listing(&node->at, name, item), item, &request);
        if (status != HEDDLE_OK) {
            return fail_arc(status, &request.via);
        }
        index_node *added;
        TRY(request.path ? add_arc(work, &request, &added) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

heddle_status follow_references(indexer *work, index_node *node) {
    return follow(work, node, ARC_REFERENCE, "references");
}

heddle_status follow_payloads(indexer *work, index_node *node) {
    return follow(work, node, ARC_PAYLOAD, "payload");
}

static heddle_status fail_missing_prim(arena *memory, const index_node *target) {
    const layer *root = target->at.stack->root;
    string_list paths = {0};
    for (size_t position = 0; position < target->at.stack->layers.count; position++) {
        const name_table *prims =
            &target->at.stack->layers.items[position].source->root->prim.children;
        for (size_t index = 0; index < prims->count; index++) {
            ARRAY_PUSH(memory, &paths, ((const spec *)prims->items[index])->prim.path);
        }
    }
    error_set("%s has no prim %s; correct %s (its root prims: %s)", root->file, target->at.path,
              target->via.names_prim ? "the path" : "its defaultPrim",
              string_join(memory, paths.items, paths.count));
    return fail_arc(HEDDLE_ERROR_SCENE, &target->via);
}

heddle_status check_targets(const indexer *work) {
    for (size_t position = 1; position < work->index->count; position++) {
        const index_node *target = work->index->items[position];
        /* Deeper targets may be in variants, which only the outermost indexer chooses. */
        if ((target->via.kind != ARC_REFERENCE && target->via.kind != ARC_PAYLOAD) ||
            target->is_ancestral || (work->outer && target->depth > 1)) {
            continue;
        }
        const index_node *node = target;
        while (node && !node->at.spec_count && node->via.kind != ARC_SPECIALIZE) {
            node = node_next(node, target);
        }
        if (node) {
            continue;
        }
        if (target->at.stack != target->via.parent->at.stack) {
            return fail_missing_prim(work->state->working, target);
        }
        /* Isaac Sim's URDF importer writes one for each link that has no shapes. */
        TRY(composer_warn(work->state, target->via.place, target->via.parent->at.prim_path,
                          "its internal reference or payload brings in nothing, as there is no "
                          "prim %s; correct the path, or remove it",
                          target->at.path));
    }
    return HEDDLE_OK;
}
