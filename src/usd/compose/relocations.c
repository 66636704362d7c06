#include "usd/compose/relocations.h"

#include "usd/scene_path.h"
#include "usd/value_type.h"

enum { RELOCATION_LIMIT = 4096 };

static heddle_status warn_ignored(composer *state, const relocation *moved, const char *problem) {
    return composer_warn(state, moved->place, moved->source,
                         "its relocation is ignored, because %s; correct the relocates", problem);
}

/* NULL if it has none. */
static const char *own_fault(const relocation *moved) {
    if (!scene_path_parent_length(moved->source)) {
        return "a root prim cannot be moved";
    }
    if (moved->target && (scene_path_has_prefix(moved->target, moved->source) ||
                          scene_path_has_prefix(moved->source, moved->target))) {
        return "its target is the prim itself, an ancestor or a descendant";
    }
    return NULL;
}

heddle_status relocations_add_layer(composer *state, relocation_table *table, const layer *source) {
    const field *written = spec_field(source->root, "relocates");
    for (size_t index = 0; written && index < written->entries.count; index++) {
        const field *entry = written->entries.items[index];
        const char *target = value_text(entry->value);
        relocation moved = {.source = entry->name,
                            .target = target && target[0] ? target : NULL,
                            .place = entry->place};
        if (table->list.count == RELOCATION_LIMIT) {
            return FAIL_AT(HEDDLE_ERROR_SCENE, entry->place,
                           "relocates exceed the limit of %d in a layer stack; " FLATTEN_CURE,
                           RELOCATION_LIMIT);
        }
        if (own_fault(&moved)) {
            TRY(warn_ignored(state, &moved, own_fault(&moved)));
        } else if (!string_map_get(&table->by_source, moved.source)) {
            ARRAY_PUSH(state->memory, &table->list, moved);
            string_map_put(state->memory, &table->by_source, moved.source, (void *)entry);
        }
    }
    return HEDDLE_OK;
}

/* NULL if they agree. */
static const char *conflict(const relocation *moved, const relocation *other) {
    if (scene_path_has_prefix(moved->source, other->source) ||
        (moved->target && scene_path_has_prefix(moved->target, other->source))) {
        return "it names a path that another relocation leaves empty";
    }
    if (other->target && (string_equal(other->target, moved->source) ||
                          (moved->target && string_equal(other->target, moved->target)))) {
        return "another relocation has its source or its target as a target";
    }
    return NULL;
}

/* Undoes the relocations of the path's ancestors, nearest first. */
static const char *original_path(arena *memory, const relocation_table *table, const char *path) {
    for (size_t undone = 0; undone < table->list.count; undone++) {
        const relocation *nearest = NULL;
        for (const char *above = path; above[1]; above = scene_path_parent(memory, above)) {
            const relocation *found = string_map_get(&table->by_target, above);
            nearest = nearest ? nearest : found;
        }
        if (!nearest) {
            break;
        }
        path = scene_path_move(memory, path, nearest->target, nearest->source);
        if (scene_path_length(path) > PRIM_DEPTH_LIMIT) {
            break;
        }
    }
    return path;
}

heddle_status relocations_finish(composer *state, relocation_table *table) {
    relocation_table all = *table;
    *table = (relocation_table){0};
    state->opinions += all.list.count * all.list.count;
    for (size_t index = 0; index < all.list.count; index++) {
        const relocation *moved = &all.list.items[index];
        const char *problem = NULL;
        for (size_t other = 0; !problem && other < all.list.count; other++) {
            problem = other == index ? NULL : conflict(moved, &all.list.items[other]);
        }
        if (problem) {
            TRY(warn_ignored(state, moved, problem));
        } else {
            ARRAY_PUSH(state->memory, &table->list, *moved);
        }
    }
    for (size_t index = 0; index < table->list.count; index++) {
        relocation *moved = &table->list.items[index];
        string_map_put(state->memory, &table->by_source, moved->source, moved);
        if (moved->target) {
            string_map_put(state->memory, &table->by_target, moved->target, moved);
        }
    }
    for (size_t index = 0; index < table->list.count; index++) {
        relocation *moved = &table->list.items[index];
        arena scratch = {0};
        moved->original = string_copy(state->memory, original_path(&scratch, table, moved->source));
        arena_free(&scratch);
    }
    return HEDDLE_OK;
}

path_map relocations_beneath(arena *memory, const relocation_table *table, const char *prim_path) {
    ARRAY(path_pair) pairs = {0};
    ARRAY_PUSH(memory, &pairs, *path_map_identity().pairs);
    for (size_t index = 0; index < table->list.count; index++) {
        const relocation *moved = &table->list.items[index];
        bool is_whole = scene_path_has_prefix(moved->original, prim_path);
        if (moved->target && (is_whole || scene_path_has_prefix(moved->source, prim_path))) {
            path_pair pair = {{is_whole ? moved->original : moved->source, moved->target}};
            ARRAY_PUSH(memory, &pairs, pair);
        }
    }
    return (path_map){pairs.items, pairs.count, TIME_UNCHANGED};
}
