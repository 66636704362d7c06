/* Inherits and specializes.
 *
 * A class stays live across other arcs: each stack between the class and the stage is searched for
 * it too, by an implied arc. A specialize beneath the root is only a muted marker, whose opinions
 * count through a lifted copy that is weaker than every other arc. */
#include <string.h>

#include "usd/compose/indexer.h"
#include "usd/scene_path.h"

/* The path of an implied class, inside the heir's variant if it lies there. */
static const char *implied_path(arena *memory, const arc *via) {
    const site *heir = &via->parent->at;
    const char *path = path_map_inwards(memory, &via->map, heir->prim_path);
    const char *selection = strrchr(heir->path, '}');
    if (!path || !selection) {
        return path;
    }
    const char *variant =
        string_copy_length(memory, heir->path, (size_t)(selection + 1 - heir->path));
    const char *owner = scene_path_without_variants(memory, variant);
    return scene_path_has_prefix(path, owner) ? scene_path_move(memory, path, owner, variant)
                                              : path;
}

/* Beneath a relocation, classes of different arcs can have one site, so there the arcs decide. */
static index_node *find_twin(const arc_request *request, arc_kind parent_kind) {
    const arc *via = &request->via;
    for (index_node *child = via->parent->first_child; child; child = child->next_sibling) {
        if (child->is_culled) {
            continue;
        }
        if (parent_kind != ARC_RELOCATE
                ? same_site(child, request->stack, request->path)
                : child->via.kind == via->kind && path_map_equal(&child->via.map, &via->map) &&
                      node_descent(child->via.origin) == node_descent(via->origin)) {
            return child;
        }
    }
    return NULL;
}

/* Whether the class is implied beneath a relocation only on its way up. */
static bool is_passing_through(const index_node *node) {
    const index_node *parent = node->via.parent;
    return parent != node->via.origin && parent->via.kind == ARC_RELOCATE &&
           same_site(parent, node->at.stack, node->at.path);
}

/* The node from which a new class is to be implied upwards. */
static index_node *start_of_implication(arena *memory, index_node *node) {
    while (is_class_arc(node->via.kind)) {
        index_node *first_class;
        node = heir_of(node, &first_class);
        if (is_class_arc(node->via.kind) &&
            scene_path_has_prefix(first_class->at.path, node_first_path(memory, node))) {
            break; /* the class is nested in another, and has a counterpart in that one's heir */
        }
    }
    return node;
}

static heddle_status add_class_arc(indexer *work, arc_request *request, index_node **added) {
    request->skips_duplicate = !request->is_muted;
    request->with_ancestors = !request->is_muted && scene_path_length(request->path) > 1;
    return add_arc(work, request, added);
}

static heddle_status lift(indexer *work, index_node *marker, index_node **lifted) {
    index_node *root = work->index->items[0];
    arc_request request = {
        .via = written_arc(ARC_SPECIALIZE, root, (size_t)marker->via.order, marker->via.place),
        .stack = marker->at.stack,
        .path = marker->at.path};
    request.via.origin = marker;
    request.via.map = node_map_to_root(work->state->working, marker);
    *lifted = find_twin(&request, ARC_ROOT);
    return *lifted ? HEDDLE_OK : add_class_arc(work, &request, lifted);
}

heddle_status lift_specializes(indexer *work, index_node *node) {
    if (is_passing_through(node)) {
        return HEDDLE_OK;
    }
    index_node *lifted;
    TRY(node->via.kind == ARC_SPECIALIZE ? lift(work, node, &lifted) : HEDDLE_OK);
    for (index_node *child = node->first_child; child; child = child->next_sibling) {
        TRY(lift_specializes(work, child));
    }
    return HEDDLE_OK;
}

/* A specialize that was implied or lifted gives way to the same class from a stronger origin. */
static bool outranks(composer *state, const arc *later, const index_node *earlier) {
    return later->kind == ARC_SPECIALIZE && later->origin != later->parent &&
           earlier->via.kind == ARC_SPECIALIZE && earlier->via.origin != earlier->via.parent &&
           compare_in_tree(state, later->origin, earlier->via.origin) < 0;
}

/* `path` may be NULL. `*added` is the node that stands for the class, old or new, or NULL. */
static heddle_status add_class(indexer *work, const arc *via, const char *path,
                               index_node **added) {
    index_node *parent = via->parent;
    arc_request request = {.via = *via, .stack = parent->at.stack, .path = path};
    arc_kind parent_kind =
        parent->via.parent || !work->outer ? parent->via.kind : work->request->via.kind;
    *added = path ? find_twin(&request, parent_kind) : NULL;
    if (!path) {
        return HEDDLE_OK;
    }
    bool is_marker = via->kind == ARC_SPECIALIZE && (parent->via.parent || work->outer);
    request.is_muted = is_marker || same_site(parent, request.stack, path) ||
                       same_site(via->origin, request.stack, path);
    if (*added) {
        if (request.is_muted || !outranks(work->state, via, *added)) {
            return HEDDLE_OK;
        }
        node_cull(*added);
    }
    TRY(add_class_arc(work, &request, added));
    index_node *lifted = NULL;
    if (is_marker && *added && !work->outer && !is_passing_through(*added)) {
        TRY(lift(work, *added, &lifted));
    }
    if (lifted) {
        add_task(work, start_of_implication(work->state->working, *added), TASK_IMPLIED_CLASSES);
        *added = lifted;
    }
    return HEDDLE_OK;
}

static heddle_status follow(indexer *work, index_node *node, arc_kind kind, const char *name) {
    size_t count = node->muted_from ? 0 : node->at.spec_count;
    name_table items = compose_list(work->state, node->at.specs, count, name);
    for (size_t index = 0; index < items.count; index++) {
        const list_item *item = items.items[index];
        arc via = written_arc(kind, node, index, item->place);
        via.map = map_to_node(work->state, item->text, node);
        via.map = path_map_keeping_others(work->state->working, &via.map);
        index_node *added;
        TRY(add_class(work, &via, item->text, &added));
    }
    return HEDDLE_OK;
}

heddle_status follow_inherits(indexer *work, index_node *node) {
    return follow(work, node, ARC_INHERIT, "inherits");
}

heddle_status follow_specializes(indexer *work, index_node *node) {
    return follow(work, node, ARC_SPECIALIZE, "specializes");
}

/* ---- Implied classes ---- */

/* The node that holds this one's children: its lifted copy, if it is a marker with one. */
static index_node *stand_in(const indexer *work, index_node *node) {
    index_node *child =
        node->via.kind == ARC_SPECIALIZE ? work->index->items[0]->first_child : NULL;
    while (child && !(child->via.origin == node && is_lifted(child))) {
        child = child->next_sibling;
    }
    return child ? child : node;
}

static bool has_class(const index_node *node) {
    const index_node *child = node->first_child;
    while (child && !is_class_arc(child->via.kind)) {
        child = child->next_sibling;
    }
    return child != NULL;
}

/* Gives `heir` the counterpart of a class, across `transfer`. */
static heddle_status imply_class(indexer *work, index_node *heir, index_node *class_node,
                                 const path_map *transfer, index_node **implied) {
    const arc *source = &class_node->via;
    arc via = written_arc(source->kind, heir, (size_t)source->order, source->place);
    via.origin = class_node;
    work->state->context_uses++;
    via.map = path_map_across(work->state->working, &source->map, transfer);
    work->state->opinions += 1 + via.map.count * via.map.count;
    TRY(composer_check_size(work->state, source->place, heir->at.prim_path));
    for (*implied = heir->first_child; *implied; *implied = (*implied)->next_sibling) {
        if ((*implied)->via.origin == class_node && !is_lifted(*implied) &&
            path_map_equal(&(*implied)->via.map, &via.map)) {
            return HEDDLE_OK;
        }
    }
    return add_class(work, &via, implied_path(work->state->working, &via), implied);
}

/* Repeats the classes beneath `source` beneath `heir`. */
static heddle_status imply_tree(indexer *work, index_node *heir, index_node *source,
                                const path_map *transfer, bool is_top) {
    arena *memory = work->state->working;
    if (heir->via.kind == ARC_RELOCATE) {
        path_map above = path_map_keeping_others(memory, &heir->via.map);
        path_map further = path_map_chain(memory, &above, transfer);
        TRY(imply_tree(work, heir->via.parent, source, &further, is_top));
        add_task(work, heir, TASK_IMPLIED_CLASSES);
        return HEDDLE_OK;
    }
    for (index_node *child = stand_in(work, source)->first_child; child;
         child = child->next_sibling) {
        /* The classes of a class go up together with it, from the heir of them all. */
        bool goes_with_source =
            is_top && is_class_arc(source->via.kind) && node_descent(source) == node_descent(child);
        if (!is_class_arc(child->via.kind) || goes_with_source) {
            continue;
        }
        index_node *implied;
        TRY(imply_class(work, heir, child, transfer, &implied));
        if (implied) {
            TRY(imply_tree(work, stand_in(work, implied), child, transfer, false));
        }
    }
    return HEDDLE_OK;
}

heddle_status imply_classes(indexer *work, index_node *node) {
    if (!node->via.parent || !has_class(stand_in(work, node))) {
        return HEDDLE_OK;
    }
    path_map transfer = path_map_keeping_others(work->state->working, &node->via.map);
    return imply_tree(work, node->via.parent, node, &transfer, true);
}

void add_class_tasks(indexer *work, index_node *added) {
    /* A marker is implied further only once it has a lifted copy, or along with another arc. */
    bool is_marker =
        added->via.kind == ARC_SPECIALIZE && (added->via.parent->via.parent || work->outer);
    if (!is_marker && (is_class_arc(added->via.kind) || has_class(added))) {
        add_task(work, start_of_implication(work->state->working, added), TASK_IMPLIED_CLASSES);
    }
    for (const index_node *node = added->first_child; node && !work->outer;
         node = node_next(node, added)) {
        if (node->via.kind == ARC_SPECIALIZE) {
            add_task(work, added, TASK_LIFT_SPECIALIZES);
        }
    }
}
