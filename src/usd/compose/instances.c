/* Instances. Beneath one, only what its own arcs bring in counts, so all instances with the same
 * arcs have the same prims. So do plain references with nothing written beneath them. Those prims
 * are composed once, and mirrored where somebody looks. */
#include <string.h>

#include "usd/scene_path.h"
#include "usd/stage.h"

/* Whether an arc written on the prim itself, and not on an ancestor, leads to the node. */
static bool is_reached_directly(const index_node *node) {
    while (node->via.parent && (node->is_ancestral || is_lifted(node))) {
        node = is_lifted(node) ? node->via.origin : node->via.parent;
    }
    return node->via.parent != NULL;
}

static bool is_shared(const index_node *node) {
    return node->at.spec_count && !node->muted_from && is_reached_directly(node);
}

static heddle_status warn_of_children(composer *state, const index_node *node, const char *path) {
    for (size_t position = 0; !node->muted_from && position < node->at.spec_count; position++) {
        const name_table *children = &node->at.specs[position].source->prim.children;
        if (children->count) {
            TRY(composer_warn(state, ((const spec *)children->items[0])->place, path,
                              "prims written beneath an instance are ignored; to apply them, "
                              "set `instanceable = false`"));
        }
    }
    return HEDDLE_OK;
}

bool index_is_instance(const prim_index *index) {
    size_t position = 1;
    while (position < index->count && !is_shared(index->items[position])) {
        position++;
    }
    return position < index->count && index_flag(index, "instanceable", false);
}

heddle_status index_mute_unshared(composer *state, const prim_index *index) {
    for (size_t position = 0; position < index->count; position++) {
        index_node *node = index->items[position];
        if (!is_shared(node)) {
            TRY(warn_of_children(state, node, index->items[0]->at.prim_path));
            node_mute(node);
        }
    }
    return HEDDLE_OK;
}

bool has_only_shared_children(const prim_index *index) {
    bool has_children = false;
    for (size_t position = 0; position < index->count; position++) {
        const index_node *node = index->items[position];
        if (node->is_culled) {
            continue;
        }
        if (node->at.stack->relocations.list.count) {
            return false;
        }
        for (size_t at = 0; !node->muted_from && at < node->at.spec_count; at++) {
            const spec *source = node->at.specs[at].source;
            bool adds_children = source->prim.children.count || spec_field(source, "primOrder");
            if (adds_children && !is_reached_directly(node)) {
                return false;
            }
            has_children = has_children || adds_children;
        }
    }
    return has_children;
}

static void append_path(text *key, char mark, const char *path) {
    text_append_bytes(key, &mark, 1);
    text_append_bytes(key, path ? path : "", path ? strlen(path) : 0);
}

/* The part of a map that leads into the instance, or with `with_outside` all of it. */
static void append_map(text *key, const path_map *map, const char *instance, bool with_outside) {
    for (size_t index = 0; index < map->count; index++) {
        const char *outer = map->pairs[index].side[MAP_OUTER];
        bool is_inside = outer && scene_path_has_prefix(outer, instance);
        if (is_inside || with_outside || !outer || !outer[1]) {
            append_path(key, '<', map->pairs[index].side[MAP_INNER]);
            append_path(key, is_inside ? '+' : '=', is_inside ? outer + strlen(instance) : outer);
        }
    }
}

const char *instance_key(composer *state, const prim_index *index, const usd_prim *prim,
                         bool with_outside) {
    text key = {.memory = state->working};
    KEY_APPEND(&key, with_outside);
    KEY_APPEND(&key, prim->is_instance);
    KEY_APPEND(&key, prim->clips);
    for (const index_node *node = index->items[0]; node; node = node_next(node, NULL)) {
        if (is_shared(node)) {
            append_path(&key, '>', node->at.path);
            append_map(&key, &node->to_root, prim->path, with_outside);
            append_path(&key, ';', NULL);
            KEY_APPEND(&key, node->via.kind);
            KEY_APPEND(&key, node->at.stack);
            KEY_APPEND(&key, node->at.time);
        } else if (with_outside && !node->is_culled) {
            append_path(&key, '|', NULL);
            KEY_APPEND(&key, node->at.stack); /* classes are implied in it */
        }
    }
    return key.data;
}

void mirror_children(arena *memory, usd_prim *prim, const usd_prim *original) {
    mirror how = {memory, original->path, prim->path};
    prim->original = original;
    prim->mirror = arena_copy(memory, &how, sizeof how);
}

static const string_list *mirrored_targets(const mirror *how, const string_list *targets) {
    if (!targets) {
        return NULL;
    }
    string_list moved = {ARENA_NEW(how->memory, const char *, targets->count), targets->count,
                         targets->count};
    for (size_t index = 0; index < targets->count; index++) {
        const char *target = targets->items[index];
        moved.items[index] = scene_path_has_prefix(target, how->from)
                                 ? scene_path_move(how->memory, target, how->from, how->to)
                                 : target;
    }
    return arena_copy(how->memory, &moved, sizeof moved);
}

static usd_prim *mirrored_child(const usd_prim *parent, const usd_prim *original) {
    const mirror *how = parent->mirror;
    usd_prim *child = arena_copy(how->memory, original, sizeof *original);
    child->path = scene_path_child(how->memory, parent->path, original->name);
    child->parent = parent;
    child->is_concrete = parent->is_concrete && original->is_def;
    child->children = (name_table){0};
    child->original = original;
    child->mirror = how;
    size_t links = original->contents->linked.count;
    child->linked = arena_copy(how->memory, original->linked, links * sizeof(usd_property));
    for (size_t link = 0; link < links; link++) {
        child->linked[link].targets = mirrored_targets(how, original->linked[link].targets);
        mirror_path_expressions(how, &child->linked[link]);
    }
    return child;
}

const usd_prim *prim_original(const usd_prim *prim) {
    while (prim->original) {
        prim = prim->original;
    }
    return prim;
}

const name_table *prim_children(const usd_prim *prim) {
    if (prim->original) {
        const name_table *originals = prim_children(prim->original);
        arena *memory = prim->mirror->memory;
        name_table children = {.items = ARENA_NEW(memory, void *, originals->count),
                               .capacity = originals->count};
        for (size_t index = 0; index < originals->count; index++) {
            name_table_add(memory, &children, mirrored_child(prim, originals->items[index]));
        }
        usd_prim *filled = (usd_prim *)prim;
        filled->children = children;
        filled->original = NULL;
    }
    return &prim->children;
}
