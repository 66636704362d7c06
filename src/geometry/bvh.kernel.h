/* Binary bounding volume hierarchies: the nodes of both levels, and a ray's walk through them. */
#ifndef GEOMETRY_BVH_KERNEL_H
#define GEOMETRY_BVH_KERNEL_H

#include "geometry/vector.kernel.h"

enum {
    BVH_MAX_DEPTH = 32, /* nodes above any leaf; the builder sees to it */
    BVH_STACK_SIZE = BVH_MAX_DEPTH + 1,
    BVH_MAX_ITEMS = 1U << 28U,
    BVH_MAX_LEAF_ITEMS = 4
};

/* A link is the index of a node, or BVH_LEAF + first item * BVH_MAX_LEAF_ITEMS + items - 1. */
#define BVH_LEAF 0x80000000U
#define BVH_NONE 0xffffffffU

/* Boxes, and the stretch of a ray inside them, grow by this fraction to outweigh rounding. */
#define BVH_SLACK 1e-6F

/* A ray is tested against this form with multiply-adds in place of half the comparisons. */
typedef struct box {
    vector3 center;
    vector3 half; /* -INFINITY if the box is empty */
} box;

typedef struct KERNEL_ALIGNED bvh_node {
    box boxes[2];
    uint32_t links[2];
    uint32_t parent;   /* 2 * node + side, or BVH_NONE */
    uint32_t arrivals; /* during a refit, 1 while only one of the boxes is written */
} bvh_node;

KERNEL_FUNCTION uint32_t leaf_first(uint32_t link) {
    return (link - BVH_LEAF) / BVH_MAX_LEAF_ITEMS;
}

KERNEL_FUNCTION uint32_t leaf_count(uint32_t link) {
    return link % BVH_MAX_LEAF_ITEMS + 1;
}

KERNEL_FUNCTION box box_empty(void) {
    box made = {splat(0), splat(-INFINITY)};
    return made;
}

KERNEL_FUNCTION box box_padded(vector3 center, vector3 half) {
    box made = {center, add(half, splat(BVH_SLACK * largest(add(absolute(center), half))))};
    return made;
}

KERNEL_FUNCTION box box_between(vector3 low, vector3 high) {
    if (low.x > high.x) {
        return box_empty();
    }
    return box_padded(scale(add(low, high), 0.5F), scale(subtract(high, low), 0.5F));
}

KERNEL_FUNCTION box box_union(box a, box b) {
    return box_between(minimum(subtract(a.center, a.half), subtract(b.center, b.half)),
                       maximum(add(a.center, a.half), add(b.center, b.half)));
}

/* A ray's progress through one tree. */
typedef struct bvh_walk {
    const bvh_node *nodes;
    vector3 slope, intercept; /* the ray reaches coordinate c at t = slope * c + intercept */
    uint32_t *top;            /* just past the last link that is put off */
} bvh_walk;

KERNEL_FUNCTION vector3 slope_of(vector3 direction) {
    return vector(safe_reciprocal(direction.x), safe_reciprocal(direction.y),
                  safe_reciprocal(direction.z));
}

/* `stack` holds BVH_STACK_SIZE links: one for each level, and the end mark. */
KERNEL_FUNCTION bvh_walk bvh_begin(const bvh_node *nodes, ray path, uint32_t *stack) {
    vector3 slope = slope_of(path.direction);
    stack[0] = BVH_NONE;
    bvh_walk walk = {nodes, slope, negate(multiply(path.origin, slope)), stack + 1};
    return walk;
}

KERNEL_FUNCTION uint32_t bvh_pop(bvh_walk *walk) {
    return *--walk->top;
}

KERNEL_FUNCTION bool box_is_hit(const bvh_walk *walk, box bounds, float near, float far,
                                float *enter) {
    vector3 middle = multiply_add(bounds.center, walk->slope, walk->intercept);
    vector3 rate = absolute(walk->slope);
    *enter = kernel_max(largest(multiply_add(negate(bounds.half), rate, middle)), near);
    float leave = kernel_min(smallest(multiply_add(bounds.half, rate, middle)), far);
    return *enter <= kernel_multiply_add(fabsf(leave), BVH_SLACK, leave);
}

/* From `link` on to the next leaf that the ray meets between `near` and `far`, or BVH_NONE. */
KERNEL_FUNCTION uint32_t bvh_next_leaf(bvh_walk *walk, uint32_t link, float near, float far) {
    while (!(link & BVH_LEAF)) {
        const bvh_node fork = kernel_load(&walk->nodes[link]);
        float enter_first;
        float enter_second;
        bool first = box_is_hit(walk, fork.boxes[0], near, far, &enter_first);
        bool second = box_is_hit(walk, fork.boxes[1], near, far, &enter_second);
        bool second_leads = !first || (second && enter_second < enter_first);
        link = second_leads ? fork.links[1] : fork.links[0];
        if (first && second) {
            *walk->top++ = second_leads ? fork.links[0] : fork.links[1];
        }
        if (!first && !second) {
            link = bvh_pop(walk);
        }
    }
    return link;
}

#endif
