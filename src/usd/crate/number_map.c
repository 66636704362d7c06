#include "usd/crate/number_map.h"

struct number_map_slot {
    uint64_t key;
    void *value;
};

static size_t capacity_of(const number_map *map) {
    return map->slots ? (size_t)1 << map->bits : 0;
}

/* The slot that holds `key`, or the empty one where it belongs. */
static struct number_map_slot *slot_for(const number_map *map, uint64_t key) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t mixed = key * golden_ratio;
    size_t index = ((mixed ^ (mixed >> 32U)) * golden_ratio) >> (64 - map->bits);
    while (map->slots[index].value && map->slots[index].key != key) {
        index = (index + 1) & (capacity_of(map) - 1);
    }
    return &map->slots[index];
}

void *number_map_get(const number_map *map, uint64_t key) {
    return map->slots ? slot_for(map, key)->value : NULL;
}

void number_map_put(arena *memory, number_map *map, uint64_t key, void *value) {
    if (!map->slots || map->count * 2 >= capacity_of(map)) {
        number_map larger = {.count = map->count, .bits = map->slots ? map->bits + 1 : 6};
        larger.slots = ARENA_NEW(memory, struct number_map_slot, (size_t)1 << larger.bits);
        for (size_t index = 0; index < capacity_of(map); index++) {
            if (map->slots[index].value) {
                *slot_for(&larger, map->slots[index].key) = map->slots[index];
            }
        }
        *map = larger;
    }
    struct number_map_slot *slot = slot_for(map, key);
    map->count += !slot->value;
    *slot = (struct number_map_slot){key, value};
}
