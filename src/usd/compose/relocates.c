/* The arcs that lead from where a prim has been moved to where its opinions are. */
#include "usd/compose/indexer.h"

static bool is_source(const index_node *node) {
    return !node->muted_from &&
           string_map_get(&node->at.stack->relocations.by_source, node->at.path);
}

bool is_moved_away(const prim_index *index) {
    for (size_t position = 0; position < index->count; position++) {
        if (!index->items[position]->is_culled && is_source(index->items[position])) {
            return true;
        }
    }
    return false;
}

/* What other relocations take elsewhere must not show here too. */
static void cull_moved_beneath(index_node *node) {
    for (index_node *child = node->first_child; child; child = child->next_sibling) {
        if (child->via.kind == ARC_RELOCATE) {
            continue;
        }
        if (is_source(child)) {
            node_cull(child);
        } else {
            cull_moved_beneath(child);
        }
    }
}

heddle_status follow_relocates(indexer *work, index_node *node) {
    const relocation *moved = string_map_get(&node->at.stack->relocations.by_target, node->at.path);
    if (!moved || node->muted_from) {
        return HEDDLE_OK;
    }
    /* The moved prim replaces what the ancestors' arcs bring here, but variants may override it. */
    for (index_node *child = node->first_child; child; child = child->next_sibling) {
        if (child->via.kind != ARC_VARIANT) {
            node_cull(child);
        }
    }
    arc_request request = {.via = written_arc(ARC_RELOCATE, node, 0, moved->place),
                           .stack = node->at.stack,
                           .path = moved->source,
                           .is_muted = true,
                           .with_ancestors = true};
    index_node *source;
    TRY(add_arc(work, &request, &source));
    if (source) {
        cull_moved_beneath(source);
    }
    return HEDDLE_OK;
}

/* Marks the source in the next stack too, so that classes are implied there. */
heddle_status imply_relocates(indexer *work, index_node *node) {
    const arc *above = &node->via.parent->via;
    const char *path =
        above->parent && !node->is_ancestral
            ? path_map_outwards(work->state->working, &above->map, node->at.prim_path)
            : NULL;
    if (!path) {
        return HEDDLE_OK;
    }
    for (const index_node *child = above->parent->first_child; child; child = child->next_sibling) {
        if (child->via.kind == ARC_RELOCATE && string_equal(child->at.path, path)) {
            return HEDDLE_OK;
        }
    }
    arc_request request = {.via = written_arc(ARC_RELOCATE, above->parent, 0, node->via.place),
                           .stack = above->parent->at.stack,
                           .path = path,
                           .is_muted = true};
    request.via.origin = node;
    index_node *added;
    return add_arc(work, &request, &added);
}
