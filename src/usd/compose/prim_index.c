#include "usd/compose/prim_index.h"

#include <string.h>

#include "usd/layer_file.h"
#include "usd/scene_path.h"

enum { ARC_DEPTH_LIMIT = 128, PRIM_ARC_LIMIT = 10000 };

static const struct {
    const char *field, *noun;
} arc_names[] = {
    [ARC_REFERENCE] = {"references", "reference"},
    [ARC_PAYLOAD] = {"payload", "payload"},
};

/* An arc being followed. */
typedef struct arc_request {
    arc_kind kind;
    const list_item *item;
    index_node *owner;
    const layer_stack *stack; /* the target, once it is resolved */
    const char *path;
} arc_request;

static heddle_status add_arcs(composer *state, index_node *node);

index_node *index_create(composer *state, const layer_stack *stack) {
    index_node *node = ARENA_NEW(state->working, index_node, 1);
    *node = (index_node){.stack = stack,
                         .path = "/",
                         .pending = "",
                         .specs = ARENA_NEW(state->working, site_spec, stack->layers.count),
                         .spec_count = stack->layers.count};
    for (size_t index = 0; index < node->spec_count; index++) {
        node->specs[index] = (site_spec){stack->layers.items[index].source->root, index};
    }
    return node;
}

static void find_child_specs(arena *memory, const index_node *node, const char *name,
                             index_node *child) {
    ARRAY(site_spec) specs = {0};
    for (size_t index = 0; index < node->spec_count; index++) {
        const spec *found = name_table_find(&node->specs[index].source->prim.children, name);
        if (found) {
            ARRAY_PUSH(memory, &specs, (site_spec){found, node->specs[index].layer});
        }
    }
    child->specs = specs.items;
    child->spec_count = specs.count;
}

/* Copies a subtree one name deeper, without the branches that hold no opinions there. */
static index_node *descend(composer *state, const index_node *node, const char *name,
                           const char *pending, bool is_top) {
    index_node copy = *node;
    copy.is_ancestral = !is_top;
    copy.pending = pending;
    copy.first_child = copy.next_sibling = NULL;
    find_child_specs(state->working, node, name, &copy);
    state->opinions += 1 + node->spec_count;
    index_node **link = &copy.first_child;
    for (const index_node *child = node->first_child; child; child = child->next_sibling) {
        *link = descend(state, child, name, pending, false);
        link = *link ? &(*link)->next_sibling : link;
    }
    if (!is_top && !copy.spec_count && !copy.first_child) {
        return NULL;
    }
    copy.path = copy.spec_count ? copy.specs[0].source->prim.path
                                : scene_path_child(state->working, node->path, name);
    index_node *kept = arena_copy(state->working, &copy, sizeof copy);
    for (index_node *child = kept->first_child; child; child = child->next_sibling) {
        child->parent = kept;
    }
    return kept;
}

index_node *index_descend(composer *state, const index_node *parent, const char *name) {
    return descend(state, parent, name, "", true);
}

static const char *joined(arena *memory, const char *path, const char *pending) {
    return pending[0] ? string_format(memory, "%s%s", path, pending) : path;
}

/* An arc may not lead to, above or beneath a site through which it was reached. */
static bool closes_cycle(arena *memory, const arc_request *arc, const index_node *ancestor) {
    if (ancestor->stack != arc->stack) {
        return false;
    }
    const char *target = arc->path;
    const char *place = ancestor->path;
    if (!string_equal(ancestor->pending, arc->owner->pending)) {
        target = joined(memory, target, arc->owner->pending);
        place = joined(memory, place, ancestor->pending);
    }
    return scene_path_has_prefix(target, place) || scene_path_has_prefix(place, target);
}

static heddle_status resolve_target(composer *state, arc_request *arc) {
    arc->stack = arc->owner->stack;
    arc->path = arc->item->prim;
    if (arc->item->asset) {
        TRY(layer_stack_open(state, arc->item->asset, !arc->path, &arc->stack));
    }
    if (!arc->path) {
        TRY(layer_default_prim(state->working, arc->stack->root, &arc->path));
    }
    int depth = 0;
    for (const index_node *ancestor = arc->owner; ancestor; ancestor = ancestor->parent) {
        if (closes_cycle(state->working, arc, ancestor)) {
            return FAIL(HEDDLE_ERROR_SCENE,
                        "%s in %s leads back to %s, which makes a cycle; remove one of its arcs",
                        arc->path, arc->stack->root->file, ancestor->path);
        }
        depth++;
    }
    if (depth > ARC_DEPTH_LIMIT || ++state->arcs_in_prim > PRIM_ARC_LIMIT) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "one prim's arcs exceed the limit of %d levels or %d in all; use fewer",
                    ARC_DEPTH_LIMIT, PRIM_ARC_LIMIT);
    }
    return HEDDLE_OK;
}

/* Indexes the target from its root prim down, because its ancestors' arcs reach it too. */
static heddle_status index_target(composer *state, const arc_request *arc, index_node **result) {
    index_node *node = index_create(state, arc->stack);
    node->arc = arc->kind;
    node->parent = arc->owner;
    node->to_parent = (path_mapping){arc->path, arc->owner->path, !arc->item->asset};
    const char *rest = arc->path;
    do {
        size_t length = strcspn(rest + 1, "/");
        const char *name = string_copy_length(state->working, rest + 1, length);
        rest += 1 + length;
        TRY(index_apply_instancing(state, node));
        node = descend(state, node, name, joined(state->working, rest, arc->owner->pending), true);
        TRY(composer_check_size(state, arc->item->place, arc->owner->path));
        TRY(add_arcs(state, node));
    } while (*rest && (node->spec_count || node->first_child));
    *result = node;
    return HEDDLE_OK;
}

static heddle_status fail_missing_prim(composer *state, const arc_request *arc) {
    arena *memory = state->working;
    const name_table *prims = &arc->stack->root->root->prim.children;
    string_list paths = {0};
    for (size_t index = 0; index < prims->count; index++) {
        ARRAY_PUSH(memory, &paths, ((const spec *)prims->items[index])->prim.path);
    }
    return FAIL(HEDDLE_ERROR_SCENE, "%s has no prim %s; correct %s (its root prims: %s)%s",
                arc->stack->root->file, arc->path, arc->item->prim ? "the path" : "its defaultPrim",
                string_join(memory, paths.items, paths.count),
                state->ignored_arcs ? ", or, if it comes from a variant or a class, " FLATTEN_CURE
                                    : "");
}

/* Among arcs of one kind, those written nearer the prim are stronger, then the earlier ones. */
static void attach(index_node *child) {
    index_node **link = &child->parent->first_child;
    while (*link &&
           ((*link)->arc < child->arc || ((*link)->arc == child->arc && !(*link)->is_ancestral))) {
        link = &(*link)->next_sibling;
    }
    child->next_sibling = *link;
    *link = child;
}

static heddle_status follow_arc(composer *state, arc_request *arc) {
    heddle_status status = resolve_target(state, arc);
    if (status == HEDDLE_OK) {
        index_node *target;
        TRY(index_target(state, arc, &target));
        if (target->spec_count || target->first_child) {
            attach(target);
            return HEDDLE_OK;
        }
        status = fail_missing_prim(state, arc);
    }
    return FAIL_AT(status, arc->item->place, "%s: cannot follow its %s: %s", arc->owner->path,
                   arc_names[arc->kind].noun, error_message());
}

static heddle_status add_arcs_of_kind(composer *state, index_node *node, arc_kind kind) {
    name_table items = {0};
    for (size_t index = node->spec_count; index--;) {
        const list_edit *edit = spec_list(node->specs[index].source, arc_names[kind].field);
        if (edit) {
            list_edit_apply(state->working, edit, &items);
        }
    }
    for (size_t index = 0; index < items.count; index++) {
        arc_request arc = {.kind = kind, .item = items.items[index], .owner = node};
        TRY(follow_arc(state, &arc));
    }
    return HEDDLE_OK;
}

static bool has_contents(const field *metadata) {
    for (int operation = 0; metadata->list && operation < LIST_OPERATION_COUNT; operation++) {
        if (operation != LIST_DELETE && metadata->list->items[operation].count) {
            return true;
        }
    }
    return metadata->entries.count > 0;
}

static heddle_status warn_of_ignored_arcs(composer *state, const index_node *node,
                                          const spec *prim) {
    static const struct {
        const char *field, *noun;
    } ignored[] = {{"variants", "variant selections"},
                   {"inherits", "inherits"},
                   {"specializes", "specializes"},
                   {"relocates", "relocates"},
                   {"clips", "value clips"}};
    for (size_t index = 0; prim->fields.count && index < COUNT_OF(ignored); index++) {
        const field *metadata = spec_field(prim, ignored[index].field);
        if (metadata && has_contents(metadata)) {
            state->ignored_arcs = true;
            const char *path = index_map_to_stage(state->working, node, node->path);
            TRY(composer_warn(state, metadata->place, path ? path : node->path,
                              "%s are ignored; to apply them, " FLATTEN_CURE, ignored[index].noun));
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_arcs(composer *state, index_node *node) {
    /* These children come from ancestors. Those added below arrive complete. */
    for (index_node *child = node->first_child; child; child = child->next_sibling) {
        TRY(add_arcs(state, child));
    }
    for (size_t index = 0; index < node->spec_count; index++) {
        TRY(warn_of_ignored_arcs(state, node, node->specs[index].source));
    }
    TRY(add_arcs_of_kind(state, node, ARC_REFERENCE));
    return add_arcs_of_kind(state, node, ARC_PAYLOAD);
}

heddle_status index_add_arcs(composer *state, index_node *root) {
    state->arcs_in_prim = 0;
    return add_arcs(state, root);
}

static bool has_own_arc(const index_node *node) {
    for (const index_node *child = node->first_child; child; child = child->next_sibling) {
        if (!child->is_ancestral || has_own_arc(child)) {
            return true;
        }
    }
    return false;
}

static heddle_status drop_unshared_opinions(composer *state, index_node *node, const char *path) {
    while (node->spec_count) {
        const name_table *children = &node->specs[--node->spec_count].source->prim.children;
        if (children->count) {
            TRY(composer_warn(state, ((const spec *)children->items[0])->place, path,
                              "prims written beneath an instance are ignored; to apply them, "
                              "set `instanceable = false`"));
        }
    }
    for (index_node *child = node->first_child; child; child = child->next_sibling) {
        if (child->is_ancestral) {
            TRY(drop_unshared_opinions(state, child, path));
        }
    }
    return HEDDLE_OK;
}

heddle_status index_apply_instancing(composer *state, index_node *top) {
    bool is_instance = has_own_arc(top) && index_flag(top, "instanceable", false);
    return is_instance ? drop_unshared_opinions(state, top, top->path) : HEDDLE_OK;
}

index_node *index_next(const index_node *node) {
    if (node->first_child) {
        return node->first_child;
    }
    while (node && !node->next_sibling) {
        node = node->parent;
    }
    return node ? node->next_sibling : NULL;
}

static const usd_value *strongest_value(const index_node *node, const char *name) {
    const usd_value *value = NULL;
    for (size_t index = 0; !value && index < node->spec_count; index++) {
        value = spec_value(node->specs[index].source, name);
    }
    for (const index_node *child = node->first_child; !value && child;
         child = child->next_sibling) {
        value = strongest_value(child, name);
    }
    return value;
}

bool index_flag(const index_node *node, const char *name, bool fallback) {
    const usd_value *value = strongest_value(node, name);
    return value ? usd_value_number(value, 0) != 0 : fallback;
}

const char *index_map_to_stage(arena *memory, const index_node *node, const char *path) {
    for (; node->parent; node = node->parent) {
        const path_mapping *mapping = &node->to_parent;
        if (scene_path_has_prefix(path, mapping->source)) {
            path = joined(memory, mapping->target, path + strlen(mapping->source));
        } else if (!mapping->keeps_others || scene_path_has_prefix(path, mapping->target)) {
            return NULL;
        }
    }
    return path;
}
