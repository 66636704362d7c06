/* Describes the variant sets of a composed prim. */
#include <stdlib.h>
#include <string.h>

#include "usd/stage.h"

static int compare_names(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static string_list list_variants(composer *state, const prim_contents *contents, const char *name) {
    name_table found = {0}; /* of spec */
    string_list variants = {0};
    for (size_t position = 0; position < contents->specs.count; position++) {
        const spec *set =
            name_table_find(&contents->specs.items[position]->prim.variant_sets, name);
        for (size_t index = 0; set && index < set->prim.children.count; index++) {
            spec *variant = set->prim.children.items[index];
            if (!name_table_find(&found, variant->name)) {
                name_table_add(state->working, &found, variant);
                ARRAY_PUSH(state->memory, &variants, variant->name);
            }
        }
    }
    state->opinions += contents->specs.count + variants.count;
    if (variants.count) {
        qsort((void *)variants.items, variants.count, sizeof(const char *), compare_names);
    }
    return variants;
}

static const char *find_selection(composer *state, const prim_index *index, const char *name) {
    state->opinions += index->count;
    for (const index_node *node = index->items[0]; node; node = node_next(node, NULL)) {
        const char *selection = node->via.kind == ARC_VARIANT
                                    ? variant_selected(state->memory, node->at.path, name)
                                    : NULL;
        if (selection) {
            return selection;
        }
    }
    return "";
}

static heddle_status describe_set(composer *state, const prim_index *index, const usd_prim *prim,
                                  const char *name, usd_variant_set *set) {
    *set = (usd_variant_set){name, find_selection(state, index, name),
                             list_variants(state, prim->contents, name)};
    if (!set->selection[0] || !set->variants.count ||
        string_list_contains(&set->variants, set->selection)) {
        return HEDDLE_OK;
    }
    return composer_warn(state, prim->place, prim->path,
                         "the variant set %s has no variant \"%s\", so it adds nothing; select one "
                         "of %s",
                         name, set->selection,
                         string_join(state->working, set->variants.items, set->variants.count));
}

heddle_status compose_variant_sets(composer *state, const prim_index *index, usd_prim *prim) {
    name_table names = {0}; /* of list_item */
    for (const index_node *node = index->items[0]; node; node = node_next(node, NULL)) {
        size_t count = node->muted_from ? 0 : node->at.spec_count;
        name_table own = compose_list(state, node->at.specs, count, "variantSets");
        for (size_t position = 0; position < own.count; position++) {
            if (!name_table_find(&names, ((const list_item *)own.items[position])->text)) {
                name_table_add(state->working, &names, own.items[position]);
            }
        }
    }
    if (!names.count) {
        return HEDDLE_OK;
    }
    variant_set_list sets = {ARENA_NEW(state->memory, usd_variant_set, names.count), names.count,
                             names.count};
    for (size_t position = 0; position < names.count; position++) {
        const list_item *named = names.items[position];
        TRY(describe_set(state, index, prim, named->text, &sets.items[position]));
    }
    prim->variant_sets = arena_copy(state->memory, &sets, sizeof sets);
    return HEDDLE_OK;
}
