/* The relocates of one layer stack: prims that arcs bring in, moved to other paths. */
#ifndef USD_COMPOSE_RELOCATIONS_H
#define USD_COMPOSE_RELOCATIONS_H

#include "usd/compose/composer.h"
#include "usd/compose/path_map.h"

typedef struct relocation {
    const char *source;
    const char *target;   /* NULL if the prim is only removed */
    const char *original; /* the source before any of its ancestors was moved */
    usd_place place;
} relocation;

/* Zeroed is empty. */
typedef struct relocation_table {
    ARRAY(relocation) list;
    string_map by_source, by_target; /* of relocation */
} relocation_table;

/* Adds those of a layer that is weaker than the ones before it. */
MUST_CHECK heddle_status relocations_add_layer(composer *state, relocation_table *table,
                                               const layer *source);
/* After the last layer: drops those that contradict each other, with a warning. */
MUST_CHECK heddle_status relocations_finish(composer *state, relocation_table *table);

/* Moves what is relocated from beneath the prim, and keeps all other paths. */
path_map relocations_beneath(arena *memory, const relocation_table *table, const char *prim_path);

#endif
