#include "scene/binding.h"

#include <stdlib.h>
#include <string.h>

#define BINDING "material:binding"
#define BY_COLLECTION BINDING ":collection:"

/* In the order they are asked for. "" binds for all purposes. */
static const char *const purposes[] = {"full", "", "preview"};
enum { PURPOSE_COUNT = COUNT_OF(purposes) };

typedef struct binding {
    const char *name, *material;
    const string_map *members; /* NULL for a direct binding */
    bool is_stronger;          /* than those of descendants */
    size_t rank;               /* in the prim's "reorder properties" */
} binding;

typedef ARRAY(binding) binding_list;

/* A prim with bindings. */
typedef struct binder {
    const usd_prim *prim;
    const struct binder *above;
    binding direct[PURPOSE_COUNT];
    binding_list by_collection[PURPOSE_COUNT];
} binder;

/* PURPOSE_COUNT if the relationship binds nothing for a camera. */
static size_t purpose_of(const char *name) {
    const char *word = name + strlen(BINDING);
    size_t length = 0;
    if (string_starts_with(name, BY_COLLECTION)) {
        word = name + strlen(BY_COLLECTION);
        length = strchr(word, ':') ? strcspn(word, ":") : 0;
    } else if (*word == ':') {
        length = strlen(++word);
    } else if (*word) {
        return PURPOSE_COUNT;
    }
    size_t purpose = 0;
    while (purpose < PURPOSE_COUNT &&
           (strncmp(purposes[purpose], word, length) != 0 || purposes[purpose][length])) {
        purpose++;
    }
    return purpose;
}

/* A run of digits, which sorts by its value and ahead of letters, or one letter in lower case. */
static double take_piece(const char **name, double *number) {
    unsigned char first = (unsigned char)**name;
    *number = 0;
    if (first < '0' || first > '9') {
        *name += first != 0;
        return first >= 'A' && first <= 'Z' ? first - 'A' + 'a' : first;
    }
    for (; **name >= '0' && **name <= '9'; ++*name) {
        *number = *number * 10 + (**name - '0');
    }
    return '0';
}

/* USD's order of properties: the reordered ones, and then the rest as in a dictionary. */
static int compare_bindings(const void *left, const void *right) {
    const binding *pair[] = {left, right};
    if (pair[0]->rank != pair[1]->rank) {
        return pair[0]->rank < pair[1]->rank ? -1 : 1;
    }
    const char *rest[] = {pair[0]->name, pair[1]->name};
    while (*rest[0] || *rest[1]) {
        double numbers[2];
        double difference = take_piece(&rest[0], &numbers[0]) - take_piece(&rest[1], &numbers[1]);
        difference = difference != 0 ? difference : numbers[0] - numbers[1];
        if (difference != 0) {
            return difference < 0 ? -1 : 1;
        }
    }
    return strcmp(pair[0]->name, pair[1]->name);
}

static void sort_bindings(loader *load, const usd_prim *prim, binding_list *list) {
    string_list order = usd_prim_property_order(prim, &load->scratch);
    for (binding *next = list->items; next < list->items + list->count; next++) {
        while (next->rank < order.count && !string_equal(order.items[next->rank], next->name)) {
            next->rank++;
        }
    }
    qsort(list->items, list->count, sizeof(binding), compare_bindings);
}

static heddle_status add_binding(loader *load, binder *own, const usd_property *property,
                                 size_t purpose) {
    const string_list *targets = usd_property_targets(property);
    const char *strength = usd_property_metadata_text(property, "bindMaterialAs");
    binding read = {.name = usd_property_name(property),
                    .material = targets->items[0],
                    .is_stronger = strength && string_equal(strength, "strongerThanDescendants")};
    if (!string_starts_with(read.name, BY_COLLECTION)) {
        if (targets->count == 1) {
            own->direct[purpose] = read;
        } else {
            omit(load, own->prim, "a material binding with several targets is ignored; keep one");
        }
        return HEDDLE_OK;
    }
    if (targets->count == 2) {
        size_t collection = strchr(targets->items[0], '.') ? 0 : 1;
        read.material = targets->items[1 - collection];
        TRY(read_collection(load, targets->items[collection], &read.members));
    }
    if (read.members) {
        ARRAY_PUSH(&load->scratch, &own->by_collection[purpose], read);
    } else {
        omit(load, own->prim,
             "a binding by collection is ignored; it needs two targets, a collection and a "
             "material");
    }
    return HEDDLE_OK;
}

heddle_status add_bindings(loader *load, const usd_prim *prim, const binder **above) {
    binder *own = NULL;
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        const char *name = usd_property_name(property);
        size_t purpose = string_starts_with(name, BINDING) ? purpose_of(name) : PURPOSE_COUNT;
        if (purpose == PURPOSE_COUNT || !usd_property_targets(property)->count) {
            continue;
        }
        if (!own) {
            own = arena_copy(&load->scratch, &(binder){.prim = prim, .above = *above}, sizeof *own);
            *above = own;
        }
        TRY(add_binding(load, own, property, purpose));
    }
    for (size_t purpose = 0; own && purpose < PURPOSE_COUNT; purpose++) {
        if (own->by_collection[purpose].count > 1) {
            sort_bindings(load, prim, &own->by_collection[purpose]);
        }
    }
    return HEDDLE_OK;
}

heddle_status ancestors_bindings(loader *load, const usd_prim *prim, const binder **found) {
    ARRAY(const usd_prim *) ancestors = {0};
    for (prim = usd_prim_parent(prim); prim; prim = usd_prim_parent(prim)) {
        ARRAY_PUSH(&load->scratch, &ancestors, prim);
    }
    *found = NULL;
    while (ancestors.count) {
        TRY(add_bindings(load, ancestors.items[--ancestors.count], found));
    }
    return HEDDLE_OK;
}

/* On one prim, the first collection that holds `prim` beats the direct binding. */
static const binding *winner_at(const binder *at, size_t purpose, const usd_prim *prim,
                                bool is_bound_below) {
    const binding *direct = &at->direct[purpose];
    bool direct_wins = direct->material && (!is_bound_below || direct->is_stronger);
    const binding_list *list = &at->by_collection[purpose];
    for (size_t index = 0; index < list->count; index++) {
        const binding *next = &list->items[index];
        if ((!is_bound_below || direct_wins || next->is_stronger) &&
            collection_includes(next->members, prim)) {
            return next;
        }
    }
    return direct_wins ? direct : NULL;
}

const usd_prim *bound_material(loader *load, const binder *nearest, const usd_prim *prim) {
    const binding *best = NULL;
    const usd_prim *source = NULL;
    for (size_t purpose = 0; !best && purpose < PURPOSE_COUNT; purpose++) {
        for (const binder *at = nearest; at; at = at->above) {
            const binding *winner = winner_at(at, purpose, prim, best != NULL);
            best = winner ? winner : best;
            source = winner ? at->prim : source;
        }
    }
    const usd_prim *target = best ? usd_stage_prim(load->stage, best->material) : NULL;
    if (best && !(target && string_equal(usd_prim_type(target), "Material"))) {
        omit(load, source, "material:binding names no Material; displayColor is used");
        return NULL;
    }
    return target;
}
