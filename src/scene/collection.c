/* Collections of prims, as UsdCollectionAPI lists them. */
#include <string.h>

#include "scene/binding.h"

#define PREFIX "collection:"

/* Collections that one collection takes in, directly or not. */
enum { MAX_NESTED_COLLECTIONS = 1024 };

/* What a collection maps a path to. */
static char excluded, alone, with_descendants;

typedef struct gathering {
    loader *load;
    string_map *members;
    string_map open; /* the collections being read, which ends a cycle */
    size_t nested;
} gathering;

static const char *name_in(loader *load, const char *collection, const char *last) {
    return string_format(&load->scratch, "%s:%s", collection, last);
}

static heddle_status gather(gathering *state, const char *path) {
    static const char *const rules[] = {"expandPrims", "explicitOnly", "expandPrimsAndProperties",
                                        NULL};
    loader *load = state->load;
    const char *name;
    const usd_prim *prim = usd_stage_target(load->stage, path, &name);
    if (!prim || string_map_get(&state->open, path)) {
        return HEDDLE_OK;
    }
    if (++state->nested > MAX_NESTED_COLLECTIONS) {
        return USD_FAIL(prim, NULL, "%s is in a nest of over %d collections; list prims directly",
                        name, MAX_NESTED_COLLECTIONS);
    }
    int rule = 0;
    double includes_root = 0;
    TRY(read_choice(prim, name_in(load, name, "expansionRule"), rules, &rule));
    TRY(read_finite(prim, name_in(load, name, "includeRoot"), 1, &includes_root));
    if (has_value(prim, name_in(load, name, "membershipExpression"))) {
        omit(load, prim, "a collection's membershipExpression is ignored; list prims in includes");
    }
    char *mark = rule == 1 ? &alone : &with_descendants;
    string_map_put(&load->scratch, &state->open, path, state);
    const string_list *paths =
        usd_property_targets(usd_prim_property(prim, name_in(load, name, "includes")));
    for (size_t index = 0; index < paths->count; index++) {
        if (strstr(paths->items[index], "." PREFIX)) {
            TRY(gather(state, paths->items[index]));
        } else {
            string_map_put(&load->scratch, state->members, paths->items[index], mark);
        }
    }
    if (includes_root != 0 && mark != &alone) {
        string_map_put(&load->scratch, state->members, "/", mark);
    }
    paths = usd_property_targets(usd_prim_property(prim, name_in(load, name, "excludes")));
    for (size_t index = 0; index < paths->count; index++) {
        string_map_put(&load->scratch, state->members, paths->items[index], &excluded);
    }
    string_map_put(&load->scratch, &state->open, path, NULL);
    return HEDDLE_OK;
}

heddle_status read_collection(loader *load, const char *path, const string_map **members) {
    const char *name;
    *members = string_map_get(&load->collections_by_path, path);
    if (*members || !usd_stage_target(load->stage, path, &name) ||
        !string_starts_with(name, PREFIX)) {
        return HEDDLE_OK;
    }
    gathering state = {.load = load, .members = ARENA_NEW(&load->scratch, string_map, 1)};
    string_map_put(&load->scratch, &load->collections_by_path, path, state.members);
    *members = state.members;
    return gather(&state, path);
}

bool collection_includes(const string_map *members, const usd_prim *prim) {
    for (const usd_prim *at = prim; at; at = usd_prim_parent(at)) {
        const char *mark = string_map_get(members, usd_prim_path(at));
        if (mark && (mark != &alone || at == prim)) {
            return mark != &excluded;
        }
    }
    return false;
}
