#include "usd/compose/index.h"

#include <string.h>

#include "usd/scene_path.h"

/* `element` is a name, or "{set=choice}". */
static const spec *spec_beneath(arena *memory, const spec *parent, const char *element) {
    if (element[0] != '{') {
        return name_table_find(&parent->prim.children, element);
    }
    char *set_name = string_copy_length(memory, element + 1, strlen(element) - 2);
    char *choice = strchr(set_name, '=');
    *choice++ = '\0';
    const spec *set = name_table_find(&parent->prim.variant_sets, set_name);
    return set ? name_table_find(&set->prim.children, choice) : NULL;
}

static size_t descend_specs(composer *state, const site_spec **specs, size_t count,
                            const char *element) {
    const site_spec *parents = *specs;
    site_spec *found = NULL;
    size_t found_count = 0;
    for (size_t index = 0; index < count; index++) {
        const spec *child = spec_beneath(state->working, parents[index].source, element);
        if (child) {
            found = found ? found : ARENA_NEW(state->working, site_spec, count - index);
            found[found_count++] = (site_spec){child, parents[index].layer};
        }
    }
    state->opinions += 1 + count;
    *specs = found;
    return found_count;
}

size_t find_specs(composer *state, const layer_stack *stack, const char *path,
                  const site_spec **specs) {
    size_t count = stack->layers.count;
    site_spec *roots = ARENA_NEW(state->working, site_spec, count);
    for (size_t index = 0; index < count; index++) {
        roots[index] = (site_spec){stack->layers.items[index].source->root, index};
    }
    *specs = roots;
    for (char *rest = path[1] ? string_copy(state->working, path + 1) : NULL; rest && count;) {
        count = descend_specs(state, specs, count, strsep(&rest, "/"));
    }
    return count;
}

static void note_clips(index_node *node) {
    for (size_t position = 0; !node->has_clips && position < node->at.spec_count; position++) {
        node->has_clips = spec_field(node->at.specs[position].source, "clips") != NULL;
    }
}

index_node *node_create(composer *state, const layer_stack *stack, const char *path) {
    index_node *node = ARENA_NEW(state->working, index_node, 1);
    node->at = (site){.stack = stack,
                      .path = path,
                      .prim_path = scene_path_without_variants(state->working, path)};
    node->at.spec_count = find_specs(state, stack, path, &node->at.specs);
    node->depth = scene_path_length(node->at.prim_path);
    note_clips(node);
    return node;
}

void node_descend(composer *state, index_node *node, const char *name) {
    site *at = &node->at;
    bool has_variants = at->path != at->prim_path;
    at->spec_count = descend_specs(state, &at->specs, at->spec_count, name);
    at->prim_path = at->spec_count ? at->specs[0].source->prim.path
                                   : scene_path_child(state->working, at->prim_path, name);
    at->path = has_variants ? scene_path_child(state->working, at->path, name) : at->prim_path;
    node->depth++;
    node->is_ancestral = node->via.parent != NULL;
    node->choices = NULL;
    note_clips(node);
}

void node_mute(index_node *node) {
    node->muted_from = node->muted_from ? node->muted_from : scene_path_length(node->at.path);
}

void node_cull(index_node *node) {
    for (index_node *beneath = node; beneath; beneath = node_next(beneath, node)) {
        beneath->muted_from = 1;
        beneath->is_culled = true;
    }
}

index_node *node_after(const index_node *node, const index_node *top) {
    while (node != top && !node->next_sibling) {
        node = node->via.parent;
    }
    return node == top ? NULL : node->next_sibling;
}

index_node *node_next(const index_node *node, const index_node *top) {
    return node->first_child ? node->first_child : node_after(node, top);
}

int node_descent(const index_node *node) {
    return node->via.parent ? node->via.parent->depth - node->via.depth : 0;
}

const char *node_first_path(arena *memory, const index_node *node) {
    const char *path = node->at.path;
    for (int left = node_descent(node); left > 0 && path[1];) {
        left -= !string_ends_with(path, "}");
        path = scene_path_parent(memory, path);
    }
    return path;
}

path_map node_map_to_root(arena *memory, const index_node *node) {
    if (!node->via.parent) {
        return path_map_identity();
    }
    path_map outer = node_map_to_root(memory, node->via.parent);
    return path_map_chain(memory, &outer, &node->via.map);
}

const char *variant_selected(arena *memory, const char *path, const char *set) {
    const char *element = path_name(path);
    size_t length = strlen(set);
    if (element[0] != '{' || strncmp(element + 1, set, length) != 0 || element[1 + length] != '=') {
        return NULL;
    }
    return string_copy_length(memory, element + length + 2, strlen(element) - length - 3);
}

name_table compose_list(composer *state, const site_spec *specs, size_t count, const char *name) {
    name_table items = {0};
    while (count--) {
        const list_edit *edit = spec_list(specs[count].source, name);
        if (edit) {
            list_edit_apply(state->working, edit, &items);
            state->opinions += items.count;
        }
    }
    return items;
}

bool index_flag(const prim_index *index, const char *name, bool fallback) {
    for (const index_node *node = index->items[0]; node; node = node_next(node, NULL)) {
        for (size_t position = 0; !node->muted_from && position < node->at.spec_count; position++) {
            const usd_value *value = spec_value(node->at.specs[position].source, name);
            if (value) {
                return usd_value_number(value, 0) != 0;
            }
        }
    }
    return fallback;
}

site_list index_sites(arena *memory, const prim_index *index) {
    site_list sites = {ARENA_NEW(memory, const site *, index->count), 0, index->count};
    for (const index_node *node = index->items[0]; node; node = node_next(node, NULL)) {
        if (!node->muted_from && !node->is_culled) {
            sites.items[sites.count++] = &node->at;
        }
    }
    return sites;
}
