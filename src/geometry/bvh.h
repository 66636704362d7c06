/* Building a hierarchy on the host. */
#ifndef GEOMETRY_BVH_H
#define GEOMETRY_BVH_H

#include "base/base.h"
#include "geometry/bvh.kernel.h"

typedef struct bvh_item {
    vector3 low, high; /* finite */
    uint32_t index;    /* the caller's */
} bvh_item;

/* Trees that share one array of nodes, and number their items in one sequence. */
typedef struct bvh_forest {
    ARRAY(bvh_node) nodes;
    uint32_t item_count; /* the caller keeps it within BVH_MAX_ITEMS */
} bvh_forest;

/* Adds a tree, chosen by the surface area heuristic, and returns the link to it. Sorts `items`
 * into the order in which its leaves count them. `leaf_items` is at most BVH_MAX_LEAF_ITEMS. */
uint32_t bvh_build(arena *memory, bvh_forest *forest, bvh_item *items, uint32_t count,
                   uint32_t leaf_items);

#endif
