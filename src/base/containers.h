/* Growable arrays and string-keyed maps that live in an arena, and the rounding of their sizes.
 * Zeroed means empty. */
#ifndef BASE_CONTAINERS_H
#define BASE_CONTAINERS_H

#include <stdint.h>

#include "base/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t divide_up(uint64_t total, uint64_t part) {
    return (total + part - 1) / part;
}

static inline uint64_t round_up(uint64_t total, uint64_t multiple) {
    return divide_up(total, multiple) * multiple;
}

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Appends a value. Growing moves the items, so do not keep pointers into a growing array. */
#define ARRAY_PUSH(memory, array, ...)                                                             \
    do {                                                                                           \
        (array)->items = array_reserve((memory), (array)->items, &(array)->capacity,               \
                                       (array)->count + 1, sizeof(__typeof__(*(array)->items)));   \
        (array)->items[(array)->count] = (__VA_ARGS__);                                            \
        (array)->count++;                                                                          \
    } while (0)

/* Returns `items`, or a larger copy, with room for `wanted` items. */
void *array_reserve(arena *memory, void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));

typedef ARRAY(const char *) string_list;

typedef struct string_map {
    struct string_map_slot *slots;
    size_t count, capacity;
} string_map;

/* NULL when the key is absent. */
void *string_map_get(const string_map *map, const char *key);
/* Adds or replaces. The key is not copied. */
void string_map_put(arena *memory, string_map *map, const char *key, void *value);
/* The copy shares the keys and values. */
string_map string_map_copy(arena *memory, const string_map *map);
/* In the order of their bytes. */
string_list string_map_keys(arena *memory, const string_map *map);

/* 64-bit FNV-1a: for tables and checksums, not for security. */
uint64_t hash_bytes(const void *data, size_t bytes);
uint64_t hash_text(const char *string);

/* Adds a word to a hash, quickly enough for every frame. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    hash = (hash ^ word) * golden_ratio;
    return hash ^ hash >> 32U;
}

#endif
