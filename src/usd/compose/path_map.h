/* How an arc carries paths and times from the site it leads to, to the site it leaves. */
#ifndef USD_COMPOSE_PATH_MAP_H
#define USD_COMPOSE_PATH_MAP_H

#include "base/base.h"
#include "usd/time/mapping.h"

typedef enum map_side { MAP_INNER, MAP_OUTER } map_side;

/* If the outer side is NULL, paths beneath the inner one have no counterpart. */
typedef struct path_pair {
    const char *side[2]; /* [map_side], without variant selections */
} path_pair;

/* One to one: the longest prefix decides, and a path has no image if that would map back to another
 * path. The pair "/", "/" keeps all paths that no other pair takes. */
typedef struct path_map {
    const path_pair *pairs;
    size_t count;
    time_mapping time; /* inner to outer */
} path_map;

path_map path_map_identity(void);
path_map path_map_of_pair(arena *memory, const char *inner, const char *outer);
path_map path_map_keeping_others(arena *memory, const path_map *map);
/* Applies `inner` first, on the way outwards. */
path_map path_map_chain(arena *memory, const path_map *outer, const path_map *inner);
/* A map between paths of one stack, as it is between their images under `transfer`. */
path_map path_map_across(arena *memory, const path_map *map, const path_map *transfer);
bool path_map_equal(const path_map *left, const path_map *right);

/* NULL if the path has no counterpart. */
const char *path_map_outwards(arena *memory, const path_map *map, const char *path);
const char *path_map_inwards(arena *memory, const path_map *map, const char *path);

#endif
