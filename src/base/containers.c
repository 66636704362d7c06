#include "base/containers.h"

#include <stdlib.h>
#include <string.h>

struct string_map_slot {
    const char *key;
    void *value;
};

void *array_reserve(arena *memory, void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (items && wanted <= *capacity) {
        return items;
    }
    size_t larger = *capacity ? *capacity * 2 : 4;
    larger = larger < wanted ? wanted : larger;
    void *moved = arena_allocate(memory, larger, item_size);
    if (items) {
        memcpy(moved, items, *capacity * item_size);
    }
    *capacity = larger;
    return moved;
}

uint64_t hash_bytes(const void *data, size_t bytes) {
    const unsigned char *octets = data;
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t index = 0; index < bytes; index++) {
        hash = (hash ^ octets[index]) * 0x100000001b3U;
    }
    return hash;
}

uint64_t hash_text(const char *string) {
    return hash_bytes(string, strlen(string));
}

/* The slot that holds `key`, or the empty one where it belongs. */
static struct string_map_slot *find_slot(const string_map *map, const char *key) {
    size_t mask = map->capacity - 1;
    size_t index = hash_text(key) & mask;
    while (map->slots[index].key && strcmp(map->slots[index].key, key) != 0) {
        index = (index + 1) & mask;
    }
    return &map->slots[index];
}

static void grow(arena *memory, string_map *map) {
    string_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->slots = ARENA_NEW(memory, struct string_map_slot, map->capacity);
    for (size_t index = 0; index < old.capacity; index++) {
        if (old.slots[index].key) {
            *find_slot(map, old.slots[index].key) = old.slots[index];
        }
    }
}

void *string_map_get(const string_map *map, const char *key) {
    return map->count ? find_slot(map, key)->value : NULL;
}

void string_map_put(arena *memory, string_map *map, const char *key, void *value) {
    if (map->count * 2 >= map->capacity) {
        grow(memory, map);
    }
    struct string_map_slot *slot = find_slot(map, key);
    map->count += slot->key == NULL;
    *slot = (struct string_map_slot){key, value};
}

string_map string_map_copy(arena *memory, const string_map *map) {
    string_map copy = *map;
    copy.slots = arena_copy(memory, map->slots, map->capacity * sizeof *map->slots);
    return copy;
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

string_list string_map_keys(arena *memory, const string_map *map) {
    string_list keys = {ARENA_NEW(memory, const char *, map->count), 0, map->count};
    for (size_t index = 0; index < map->capacity; index++) {
        if (map->slots[index].key) {
            keys.items[keys.count++] = map->slots[index].key;
        }
    }
    qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    return keys;
}
