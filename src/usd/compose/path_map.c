#include "usd/compose/path_map.h"

#include <string.h>

#include "usd/scene_path.h"

static const path_pair keeps_others = {{"/", "/"}};

static bool sides_equal(const char *left, const char *right) {
    return left && right ? string_equal(left, right) : left == right;
}

static bool has_pair(const path_map *map, const path_pair *wanted) {
    for (size_t index = 0; index < map->count; index++) {
        if (sides_equal(map->pairs[index].side[MAP_INNER], wanted->side[MAP_INNER]) &&
            sides_equal(map->pairs[index].side[MAP_OUTER], wanted->side[MAP_OUTER])) {
            return true;
        }
    }
    return false;
}

/* The pair whose `side` is the longest prefix of the path, or NULL. */
static const path_pair *nearest_pair(const path_map *map, map_side side, const char *path) {
    const path_pair *nearest = NULL;
    for (size_t index = 0; index < map->count; index++) {
        const char *prefix = map->pairs[index].side[side];
        if (prefix && scene_path_has_prefix(path, prefix) &&
            (!nearest || strlen(prefix) >= strlen(nearest->side[side]))) {
            nearest = &map->pairs[index];
        }
    }
    return nearest;
}

static const char *translate(arena *memory, const path_map *map, map_side from, const char *path) {
    map_side to = from == MAP_INNER ? MAP_OUTER : MAP_INNER;
    const path_pair *pair = path ? nearest_pair(map, from, path) : NULL;
    if (!pair || !pair->side[to]) {
        return NULL;
    }
    const char *image = scene_path_move(memory, path, pair->side[from], pair->side[to]);
    const path_pair *back = map->count > 1 ? nearest_pair(map, to, image) : pair;
    return string_equal(back->side[to], pair->side[to]) ? image : NULL;
}

const char *path_map_outwards(arena *memory, const path_map *map, const char *path) {
    return translate(memory, map, MAP_INNER, path);
}

const char *path_map_inwards(arena *memory, const path_map *map, const char *path) {
    return translate(memory, map, MAP_OUTER, path);
}

/* Drops the pairs that add nothing, so that equal maps have equal pairs. */
static path_map simplified(arena *memory, path_pair *pairs, size_t count, time_mapping time) {
    for (size_t index = count; index--;) {
        path_pair candidate = pairs[index];
        pairs[index] = pairs[count - 1];
        path_map others = {.pairs = pairs, .count = count - 1};
        if (sides_equal(path_map_outwards(memory, &others, candidate.side[MAP_INNER]),
                        candidate.side[MAP_OUTER])) {
            count--;
        } else {
            pairs[index] = candidate;
        }
    }
    return (path_map){pairs, count, time};
}

path_map path_map_identity(void) {
    return (path_map){&keeps_others, 1, TIME_UNCHANGED};
}

path_map path_map_of_pair(arena *memory, const char *inner, const char *outer) {
    path_pair pair = {{inner, outer}};
    return (path_map){arena_copy(memory, &pair, sizeof pair), 1, TIME_UNCHANGED};
}

path_map path_map_keeping_others(arena *memory, const path_map *map) {
    if (has_pair(map, &keeps_others)) {
        return *map;
    }
    path_pair *pairs = ARENA_NEW(memory, path_pair, map->count + 1);
    pairs[0] = keeps_others;
    memcpy(pairs + 1, map->pairs, map->count * sizeof *pairs);
    return simplified(memory, pairs, map->count + 1, map->time);
}

static bool keeps_all_paths(const path_map *map) {
    return map->count == 1 && has_pair(map, &keeps_others);
}

/* `pairs` has room for it. A pair with no inner side says nothing. */
static void add_pair(path_pair *pairs, size_t *count, const char *inner, const char *outer) {
    path_pair pair = {{inner, outer}};
    if (inner && !has_pair(&(path_map){.pairs = pairs, .count = *count}, &pair)) {
        pairs[(*count)++] = pair;
    }
}

path_map path_map_chain(arena *memory, const path_map *outer, const path_map *inner) {
    time_mapping time = time_mapping_chain(outer->time, inner->time);
    if (keeps_all_paths(outer) || keeps_all_paths(inner)) {
        const path_map *other = keeps_all_paths(outer) ? inner : outer;
        return (path_map){other->pairs, other->count, time};
    }
    path_pair *pairs = ARENA_NEW(memory, path_pair, inner->count + outer->count);
    size_t count = 0;
    for (size_t index = 0; index < inner->count; index++) {
        const char *const *side = inner->pairs[index].side;
        add_pair(pairs, &count, side[MAP_INNER], path_map_outwards(memory, outer, side[MAP_OUTER]));
    }
    for (size_t index = 0; index < outer->count; index++) {
        const char *const *side = outer->pairs[index].side;
        add_pair(pairs, &count, path_map_inwards(memory, inner, side[MAP_INNER]), side[MAP_OUTER]);
    }
    return simplified(memory, pairs, count, time);
}

path_map path_map_across(arena *memory, const path_map *map, const path_map *transfer) {
    if (keeps_all_paths(transfer)) {
        return *map;
    }
    path_pair *pairs = ARENA_NEW(memory, path_pair, 1 + map->count + transfer->count);
    size_t count = 0;
    add_pair(pairs, &count, "/", "/");
    for (size_t index = 0; index < map->count; index++) {
        const char *const *side = map->pairs[index].side;
        add_pair(pairs, &count, path_map_outwards(memory, transfer, side[MAP_INNER]),
                 path_map_outwards(memory, transfer, side[MAP_OUTER]));
    }
    for (size_t index = 0; index < transfer->count; index++) {
        const char *const *side = transfer->pairs[index].side;
        const char *inner = path_map_inwards(memory, map, side[MAP_INNER]);
        add_pair(pairs, &count, path_map_outwards(memory, transfer, inner), side[MAP_OUTER]);
    }
    return simplified(memory, pairs, count, map->time);
}

bool path_map_equal(const path_map *left, const path_map *right) {
    bool is_equal = left->count == right->count;
    for (size_t index = 0; is_equal && index < left->count; index++) {
        is_equal = has_pair(right, &left->pairs[index]);
    }
    return is_equal;
}
