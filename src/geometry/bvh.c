#include "geometry/bvh.h"

enum { BIN_COUNT = 16 };

/* Of visiting a node, where testing an item costs 1. */
#define NODE_COST 1.0

typedef struct builder {
    arena *memory;
    bvh_forest *forest;
    bvh_item *items;
    uint32_t leaf_items;
} builder;

typedef struct group {
    vector3 low, high;
    uint32_t count;
} group;

/* Items whose centres fall in bins below `bin` go to the first child. */
typedef struct split {
    uint32_t axis;
    double start, bins_per_unit;
    int bin;
    double cost;
} split;

static group group_empty(void) {
    return (group){splat(INFINITY), splat(-INFINITY), 0};
}

static void group_add(group *whole, vector3 low, vector3 high, uint32_t count) {
    *whole = (group){minimum(whole->low, low), maximum(whole->high, high), whole->count + count};
}

static double group_area(const group *whole) {
    vector3 size = subtract(whole->high, whole->low);
    return (double)size.x * size.y + (double)size.y * size.z + (double)size.z * size.x;
}

static vector3 center_of(const bvh_item *item) {
    return scale(add(item->low, item->high), 0.5F);
}

static int bin_of(const split *cut, const bvh_item *item) {
    int bin = (int)((component(center_of(item), cut->axis) - cut->start) * cut->bins_per_unit);
    return bin < BIN_COUNT ? bin : BIN_COUNT - 1;
}

/* The cheapest split along one axis that leaves at most `capacity` items on either side. */
static split split_along(const bvh_item *items, const group *centers, uint32_t axis,
                         uint64_t capacity) {
    split cut = {.axis = axis, .start = component(centers->low, axis), .cost = INFINITY};
    double width = component(centers->high, axis) - cut.start;
    if (width <= 0) {
        return cut;
    }
    cut.bins_per_unit = BIN_COUNT / width;
    group bins[BIN_COUNT];
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        bins[bin] = group_empty();
    }
    for (uint32_t index = 0; index < centers->count; index++) {
        group_add(&bins[bin_of(&cut, &items[index])], items[index].low, items[index].high, 1);
    }
    double cost_from[BIN_COUNT];
    group above = group_empty();
    for (int bin = BIN_COUNT - 1; bin > 0; bin--) {
        group_add(&above, bins[bin].low, bins[bin].high, bins[bin].count);
        cost_from[bin] = above.count <= capacity ? group_area(&above) * above.count : INFINITY;
    }
    /* The first and last bins hold the outermost centres, so neither side is ever empty. */
    group below = group_empty();
    for (int bin = 1; bin < BIN_COUNT; bin++) {
        group_add(&below, bins[bin - 1].low, bins[bin - 1].high, bins[bin - 1].count);
        double cost = group_area(&below) * below.count + cost_from[bin];
        if (below.count <= capacity && cost < cut.cost) {
            cut.cost = cost;
            cut.bin = bin;
        }
    }
    return cut;
}

static void swap_items(bvh_item *first, bvh_item *second) {
    bvh_item held = *first;
    *first = *second;
    *second = held;
}

static uint32_t partition(bvh_item *items, uint32_t count, const split *cut) {
    uint32_t below = 0;
    for (uint32_t index = 0; index < count; index++) {
        if (bin_of(cut, &items[index]) < cut->bin) {
            swap_items(&items[index], &items[below++]);
        }
    }
    return below;
}

/* Binning by centre cannot set a floor apart from the things that stand in the middle of it. So
 * one more candidate puts the largest item alone; this finds that item, and returns the cost. */
static double cost_of_largest_alone(const bvh_item *items, uint32_t count, uint32_t *chosen) {
    double largest_area = -1;
    for (uint32_t index = 0; index < count; index++) {
        double area = group_area(&(group){items[index].low, items[index].high, 1});
        if (area > largest_area) {
            largest_area = area;
            *chosen = index;
        }
    }
    group rest = group_empty();
    for (uint32_t index = 0; index < count; index++) {
        if (index != *chosen) {
            group_add(&rest, items[index].low, items[index].high, 1);
        }
    }
    return largest_area + group_area(&rest) * rest.count;
}

/* Reorders the items, and returns how many go to the first child, or 0 to make a leaf. */
static uint32_t divide(const builder *build, bvh_item *items, const group *whole, int depth) {
    uint32_t count = whole->count;
    if (count == 1 || depth == BVH_MAX_DEPTH) {
        return 0;
    }
    /* What a child can hold if it is halved at every level that remains. */
    uint64_t capacity = (uint64_t)1 << (uint32_t)(BVH_MAX_DEPTH - 1 - depth);
    group centers = group_empty();
    for (uint32_t index = 0; index < count; index++) {
        group_add(&centers, center_of(&items[index]), center_of(&items[index]), 1);
    }
    split best = {.cost = INFINITY};
    for (uint32_t axis = 0; axis < 3; axis++) {
        split cut = split_along(items, &centers, axis, capacity);
        best = cut.cost < best.cost ? cut : best;
    }
    if (count <= build->leaf_items && group_area(whole) * (count - NODE_COST) <= best.cost) {
        return 0;
    }
    uint32_t alone = 0;
    if (count - 1 <= capacity &&
        cost_of_largest_alone(items, count, &alone) < fmin(best.cost, group_area(whole) * count)) {
        swap_items(&items[0], &items[alone]);
        return 1;
    }
    return isfinite(best.cost) ? partition(items, count, &best) : count / 2;
}

static uint32_t build_subtree(const builder *build, uint32_t first, uint32_t count, int depth,
                              uint32_t parent) {
    bvh_forest *forest = build->forest;
    bvh_item *items = build->items + first;
    group whole = group_empty();
    for (uint32_t index = 0; index < count; index++) {
        group_add(&whole, items[index].low, items[index].high, 1);
    }
    if (parent != BVH_NONE) {
        forest->nodes.items[parent / 2].boxes[parent % 2] = box_between(whole.low, whole.high);
    }
    uint32_t below = divide(build, items, &whole, depth);
    if (!below) {
        return BVH_LEAF + (forest->item_count + first) * BVH_MAX_LEAF_ITEMS + count - 1;
    }
    uint32_t node = (uint32_t)forest->nodes.count;
    ARRAY_PUSH(build->memory, &forest->nodes, (bvh_node){.parent = parent});
    uint32_t left = build_subtree(build, first, below, depth + 1, 2 * node);
    uint32_t right = build_subtree(build, first + below, count - below, depth + 1, 2 * node + 1);
    forest->nodes.items[node].links[0] = left;
    forest->nodes.items[node].links[1] = right;
    return node;
}

uint32_t bvh_build(arena *memory, bvh_forest *forest, bvh_item *items, uint32_t count,
                   uint32_t leaf_items) {
    builder build = {memory, forest, items, leaf_items};
    uint32_t root = count ? build_subtree(&build, 0, count, 0, BVH_NONE) : BVH_NONE;
    forest->item_count += count;
    return root;
}
