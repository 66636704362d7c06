/* A map with 64-bit keys that lives in an arena. Zeroed means empty. */
#ifndef USD_CRATE_NUMBER_MAP_H
#define USD_CRATE_NUMBER_MAP_H

#include "base/base.h"

/* What an item takes in the end, with empty slots and the arrays that were outgrown. */
enum { NUMBER_MAP_ITEM_BYTES = 96 };

typedef struct number_map {
    struct number_map_slot *slots;
    size_t count;
    unsigned bits; /* there are 2^bits slots */
} number_map;

/* NULL when the key is absent. */
void *number_map_get(const number_map *map, uint64_t key);
/* Adds or replaces. `value` is not NULL. */
void number_map_put(arena *memory, number_map *map, uint64_t key, void *value);

#endif
