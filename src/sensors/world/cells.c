/* A binary tree over a mesh's pairs, folded into forks of four. */
#include "sensors/world/cells.h"

#include <string.h>

#include "geometry/geometry.h"

/* The best ways to fold the tree beneath a binary node into at most 1 to 4 cells. */
typedef struct folding {
    double cost[CELL_CHILDREN + 1];  /* the summed areas of the forks that it takes */
    uint8_t left[CELL_CHILDREN + 1]; /* how many come from its first side; 0 if it is one fork */
} folding;

typedef struct cell_builder {
    arena *memory;
    cell_forest *forest;
    const triangle_pair *pairs;
    const bvh_item *items;
    const bvh_node *nodes;
    folding *foldings; /* [node] */
    uint32_t *order;   /* the next to be written */
} cell_builder;

typedef struct child_list {
    uint32_t links[CELL_CHILDREN];
    box boxes[CELL_CHILDREN];
    uint32_t count;
} child_list;

static double cost_of(const cell_builder *build, uint32_t link, uint32_t cells) {
    return link & BVH_LEAF ? 0 : build->foldings[link].cost[cells];
}

/* Its children have been folded. Every leaf is visited as often however the tree is folded. */
static void fold_node(const cell_builder *build, uint32_t index) {
    const bvh_node *node = &build->nodes[index];
    folding *best = &build->foldings[index];
    for (uint32_t cells = 2; cells <= CELL_CHILDREN; cells++) {
        for (uint32_t left = 1; left < cells; left++) {
            double cost =
                cost_of(build, node->links[0], left) + cost_of(build, node->links[1], cells - left);
            if (left == 1 || cost < best->cost[cells]) {
                best->cost[cells] = cost;
                best->left[cells] = (uint8_t)left;
            }
        }
    }
    vector3 half = box_union(node->boxes[0], node->boxes[1]).half;
    best->cost[1] = best->cost[CELL_CHILDREN] + (double)half.x * half.y + (double)half.y * half.z +
                    (double)half.z * half.x;
    for (uint32_t cells = 2; cells < CELL_CHILDREN; cells++) {
        if (best->cost[1] < best->cost[cells]) {
            best->cost[cells] = best->cost[1];
            best->left[cells] = 0;
        }
    }
}

static void gather_children(const cell_builder *build, uint32_t link, box bounds, uint32_t cells,
                            child_list *children) {
    uint32_t left = link & BVH_LEAF ? 0 : build->foldings[link].left[cells];
    if (!left) {
        children->links[children->count] = link;
        children->boxes[children->count++] = bounds;
        return;
    }
    const bvh_node *node = &build->nodes[link];
    gather_children(build, node->links[0], node->boxes[0], left, children);
    gather_children(build, node->links[1], node->boxes[1], cells - left, children);
}

/* The centre keeps 7 bits of its fraction, and the half size grows by what the rest may add. */
static uint32_t pack_interval(double center, double half) {
    const uint32_t low_bits = 0xffff;
    uint32_t half_bits = word_of_float((float)(half + fabs(center) / 127 + 1e-37)) / (low_bits + 1);
    return (word_of_float((float)center) & ~low_bits) | (half_bits + 1);
}

static cell fork_over(const child_list *children, vector3 origin, uint32_t first_child) {
    cell made = {.children = first_child << CELL_CHILDREN, .fork.origin = origin};
    for (uint32_t child = 0; child < CELL_CHILDREN; child++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            const box *bounds = &children->boxes[child];
            double center = (double)component(bounds->center, axis) - component(origin, axis);
            made.fork.boxes[child][axis] =
                child < children->count ? pack_interval(center, component(bounds->half, axis))
                                        : word_of_float(-INFINITY) >> 16U;
        }
    }
    return made;
}

static cell leaf_over(cell_builder *build, const triangle_pair *pair) {
    cell made = {.leaf.first_triangle = build->forest->triangle_count};
    memcpy(made.leaf.corners, pair->corners, sizeof pair->corners);
    for (size_t index = 0; index < COUNT_OF(pair->faces) && pair->faces[index] != BVH_NONE;
         index++) {
        *build->order++ = pair->faces[index];
        build->forest->triangle_count++;
    }
    return made;
}

static uint32_t add_cells(const cell_builder *build, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        ARRAY_PUSH(build->memory, &build->forest->cells, (cell){0});
    }
    return (uint32_t)build->forest->cells.count - count;
}

static void fill_cell(cell_builder *build, uint32_t index, uint32_t link, box bounds) {
    if (link & BVH_LEAF) {
        const triangle_pair *pair = &build->pairs[build->items[leaf_first(link)].index];
        build->forest->cells.items[index] = leaf_over(build, pair);
        return;
    }
    child_list children = {0};
    gather_children(build, link, bounds, CELL_CHILDREN, &children);
    uint32_t first = add_cells(build, children.count);
    build->forest->cells.items[index] = fork_over(&children, bounds.center, first);
    for (uint32_t child = 0; child < children.count; child++) {
        fill_cell(build, first + child, children.links[child], children.boxes[child]);
    }
}

/* Returns the box of them all. */
static box bound_pairs(const triangle_pair *pairs, uint32_t count, bvh_item *items) {
    vector3 low = splat(INFINITY);
    vector3 high = splat(-INFINITY);
    for (uint32_t index = 0; index < count; index++) {
        const vector3 *at = pairs[index].corners;
        items[index] = (bvh_item){minimum(minimum(at[0], at[1]), minimum(at[2], at[3])),
                                  maximum(maximum(at[0], at[1]), maximum(at[2], at[3])), index};
        low = minimum(low, items[index].low);
        high = maximum(high, items[index].high);
    }
    return box_between(low, high);
}

uint32_t cells_build(arena *memory, cell_forest *forest, const scene_mesh *mesh, uint32_t *order) {
    arena scratch = {0};
    triangle_pair *pairs = ARENA_NEW(&scratch, triangle_pair, mesh->triangle_count);
    uint32_t count = pair_triangles(&scratch, mesh, pairs);
    bvh_item *items = ARENA_NEW(&scratch, bvh_item, count);
    box bounds = bound_pairs(pairs, count, items);
    bvh_forest binary = {0};
    uint32_t top = bvh_build(&scratch, &binary, items, count, 1);
    cell_builder build = {memory,
                          forest,
                          pairs,
                          items,
                          binary.nodes.items,
                          ARENA_NEW(&scratch, folding, binary.nodes.count),
                          order};
    for (size_t node = binary.nodes.count; node--;) { /* children come after their parent */
        fold_node(&build, (uint32_t)node);
    }
    uint32_t root = add_cells(&build, 2) + 1;
    forest->cells.items[root - 1].bounds = bounds;
    fill_cell(&build, root, top, bounds);
    arena_free(&scratch);
    return root;
}
