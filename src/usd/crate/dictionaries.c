/* Dictionaries, and the two kinds of map that a layer holds as one. */
#include <string.h>

#include "usd/crate/reader.h"
#include "usd/scene_path.h"

typedef struct dictionary {
    name_table entries;
    bool is_complete;
    int levels; /* its own included */
    uint64_t walk_cost;
} dictionary;

static const dictionary *find_dictionary(crate_reader *reader, crate_handle handle, int depth);

/* Replaces an entry of the same name. */
static void put_entry(crate_reader *reader, name_table *entries, field entry) {
    entry.place = reader->place;
    crate_count_walk(reader, WALK_ITEM + strlen(entry.name));
    if (crate_spend(reader, 1, sizeof entry + sizeof(usd_value) + TABLE_ITEM_BYTES)) {
        *field_define(reader->memory, entries, entry.name, entry.place) = entry;
    }
}

static void check_levels(crate_reader *reader, int levels) {
    if (levels > CRATE_NESTING_LIMIT) {
        crate_fail(reader, HEDDLE_ERROR_SCENE,
                   "dictionaries are nested beyond the limit of %d levels; nest them less",
                   CRATE_NESTING_LIMIT);
    }
}

static void read_entry(cursor *input, dictionary *outer, int depth) {
    crate_reader *reader = input->reader;
    field entry = {.name = crate_name(reader, take_string(input))};
    take_jump(input);
    crate_handle handle = crate_unwrap(reader, take_unsigned(input, 8));
    if (handle_type(handle) == CRATE_DICTIONARY) {
        const dictionary *inner = find_dictionary(reader, handle, depth + 1);
        entry.type_name = "dictionary";
        entry.entries = inner->entries;
        outer->levels = inner->levels < outer->levels ? outer->levels : inner->levels + 1;
        check_levels(reader, outer->levels);
    } else {
        entry.type_name = crate_value_type_name(handle);
        entry.value = crate_value(reader, handle);
    }
    if (entry.type_name) {
        put_entry(reader, &outer->entries, entry);
    }
}

static void read_entries(cursor *input, dictionary *result, int depth) {
    check_levels(input->reader, depth);
    result->levels = 1;
    for (size_t left = take_count(input, 20); left && crate_ok(input->reader); left--) {
        read_entry(input, result, depth);
    }
    result->is_complete = true;
}

static const dictionary *find_dictionary(crate_reader *reader, crate_handle handle, int depth) {
    dictionary *found = number_map_get(&reader->dictionaries, handle);
    if (!found) {
        crate_spend(reader, 1, sizeof *found + NUMBER_MAP_ITEM_BYTES);
        found = ARENA_NEW(reader->scratch, dictionary, 1);
        number_map_put(reader->scratch, &reader->dictionaries, handle, found);
        cursor input = crate_open(reader, handle, CRATE_DICTIONARY);
        uint64_t before = reader->walk_cost;
        read_entries(&input, found, depth);
        found->walk_cost = reader->walk_cost - before;
    } else if (found->is_complete) {
        crate_count_walk(reader, found->walk_cost);
    } else {
        crate_damaged(reader, "a dictionary contains itself");
    }
    return found;
}

name_table crate_dictionary(crate_reader *reader, crate_handle handle) {
    return find_dictionary(reader, handle, 1)->entries;
}

const name_table *take_custom_data(cursor *input) {
    dictionary data = {0};
    read_entries(input, &data, 1);
    return data.entries.count ? arena_copy(input->reader->memory, &data.entries, sizeof(name_table))
                              : NULL;
}

name_table crate_selections(crate_reader *reader, crate_handle handle) {
    cursor input = crate_open(reader, handle, CRATE_SELECTIONS);
    name_table entries = {0};
    for (size_t left = take_count(&input, 8); left && crate_ok(reader); left--) {
        field entry = {.name = crate_name(reader, take_string(&input)), .type_name = "string"};
        entry.value = value_from_text(reader->memory, crate_name(reader, take_string(&input)));
        put_entry(reader, &entries, entry);
    }
    return entries;
}

name_table crate_relocates(crate_reader *reader, crate_handle handle) {
    cursor input = crate_open(reader, handle, CRATE_RELOCATES);
    name_table entries = {0};
    for (size_t left = take_count(&input, 8); left && crate_ok(reader); left--) {
        const char *source = take_path(&input);
        const char *target = take_path(&input);
        if (!scene_path_is_prim(source) || (target[0] && !scene_path_is_prim(target))) {
            crate_fail(reader, HEDDLE_ERROR_SCENE,
                       "<%.200s> is relocated to <%.200s>; give both the path of a prim", source,
                       target);
        }
        const field *earlier = name_table_find(&entries, source);
        if (earlier && !string_equal(value_text(earlier->value), target)) {
            crate_fail(reader, HEDDLE_ERROR_SCENE,
                       "<%.200s> is relocated to two places; remove one", source);
        }
        put_entry(reader, &entries,
                  (field){.name = source, .value = value_from_text(reader->memory, target)});
    }
    return entries;
}
