/* Finding tensors by name. */
#include "frame/state.h"

#include <string.h>

void frame_set_entries(frame *owner, const tensor_entry *entries, size_t count) {
    arena *memory = &owner->entries_memory;
    arena_free(memory);
    owner->entries = entries;
    owner->entry_count = count;
    owner->entries_by_name = (string_map){0};
    owner->second_names = (string_list){0};
    for (size_t index = 0; index < count; index++) {
        const tensor_entry *next = &entries[index];
        string_map_put(memory, &owner->entries_by_name, next->name, (void *)next);
        if (!string_equal(next->name, next->shown->desc.name)) {
            ARRAY_PUSH(memory, &owner->second_names, next->name);
        }
    }
}

const char *frame_entry_name(const frame *owner, size_t index) {
    if (index < owner->published.count) {
        return owner->published.items[index]->desc.name;
    }
    index -= owner->published.count;
    return index < owner->second_names.count ? owner->second_names.items[index] : NULL;
}

static bool find_by_full_name(const frame *owner, const char *name, tensor_entry *found) {
    const tensor_entry *entry = string_map_get(&owner->entries_by_name, name);
    tensor *shown = string_map_get(&owner->tensors_by_name, name);
    if (entry) {
        *found = *entry;
    } else if (shown) {
        *found = (tensor_entry){.name = shown->desc.name,
                                .product = shown->desc.product,
                                .shown = shown,
                                .fed = shown->desc.feedable ? shown : NULL};
    }
    return entry || shown;
}

/* Entries that show one tensor count once. */
static string_list match_source_names(arena *memory, const frame *owner, const char *name) {
    string_list matching = {0};
    const tensor *first = NULL;
    for (size_t index = 0; index < owner->entry_count; index++) {
        const tensor_entry *next = &owner->entries[index];
        if (next->source_name && string_equal(next->source_name, name) && next->shown != first) {
            ARRAY_PUSH(memory, &matching, next->name);
            first = first ? first : next->shown;
        }
    }
    return matching;
}

/* Words that lead up to "the scene has". */
static const char *explain_absence(const frame *owner, const char *name) {
    static const char *const unsimulated[] = {
        "particle.",         "soft.", "strand.", "suturing.", "constraint.rigid_particle_",
        "constraint.strand_"};
    if (strstr(name, ".outputs:")) {
        return "to read a node's output, connect a RenderVar in orderedVars to it. So far ";
    }
    for (size_t index = 0; index < COUNT_OF(unsimulated); index++) {
        if (string_starts_with(name, unsimulated[index])) {
            return "Heddle simulates no particles, soft bodies, strands or sutures, and ";
        }
    }
    if (string_starts_with(name, "rigid.") || string_starts_with(name, "collider.")) {
        bool has_bodies = string_map_get(&owner->tensors_by_name, "rigid.positions") != NULL;
        return has_bodies ? "" : "nothing is simulated until a prim has PhysicsRigidBodyAPI, and ";
    }
    return string_starts_with(name, "joint.") || string_starts_with(name, "constraint.")
               ? "a key exists only if the scene has a joint or constraint of its kind, and "
               : "";
}

static bool is_field_of(const char *field, const char *whole) {
    return field && string_starts_with(field, whole) && field[strlen(whole)] == '.';
}

/* Those of a composite, by any of the names that would find a tensor. */
static string_list list_fields(arena *memory, const frame *owner, const char *name) {
    string_list fields = {0};
    for (size_t index = 0; index < owner->entry_count; index++) {
        const tensor_entry *next = &owner->entries[index];
        if (is_field_of(next->name, name)) {
            ARRAY_PUSH(memory, &fields, next->name);
        } else if (is_field_of(path_name(next->name), name) ||
                   (strchr(next->name, '.') && is_field_of(next->source_name, name))) {
            ARRAY_PUSH(memory, &fields, path_name(next->name));
        }
    }
    return fields;
}

static heddle_status find_by_short_name(arena *memory, const frame *owner, const char *name,
                                        tensor_entry *found) {
    string_list all = {0};
    string_list matching = {0};
    for (size_t index = 0; frame_entry_name(owner, index); index++) {
        const char *candidate = frame_entry_name(owner, index);
        ARRAY_PUSH(memory, &all, candidate);
        if (string_equal(path_name(candidate), name)) {
            ARRAY_PUSH(memory, &matching, candidate);
        }
    }
    matching = matching.count ? matching : match_source_names(memory, owner, name);
    if (matching.count > 1) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "several tensors are named '%s'; use a full name: %s",
                    name, string_join(memory, matching.items, matching.count));
    }
    string_list fields = matching.count ? (string_list){0} : list_fields(memory, owner, name);
    if (fields.count) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "%s is a composite, whose fields are tensors of their own; use one of: %s",
                    name, string_join(memory, fields.items, fields.count));
    }
    if (matching.count == 0 || !find_by_full_name(owner, matching.items[0], found)) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND, "there is no tensor '%s'; %sthe scene has: %s", name,
                    explain_absence(owner, name), string_join(memory, all.items, all.count));
    }
    return HEDDLE_OK;
}

heddle_status frame_find_entry(const frame *owner, const char *name, tensor_entry *found) {
    if (find_by_full_name(owner, name, found)) {
        return HEDDLE_OK;
    }
    arena scratch = {0};
    heddle_status status = find_by_short_name(&scratch, owner, name, found);
    arena_free(&scratch);
    return status;
}

heddle_status frame_find_tensor(const frame *owner, const char *name, tensor **found) {
    tensor_entry entry = {0};
    heddle_status status = frame_find_entry(owner, name, &entry);
    *found = entry.shown;
    return status == HEDDLE_OK ? tensor_bind(entry.shown) : status;
}
