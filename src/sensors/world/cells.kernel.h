/* A mesh's tree, in cells of 64 bytes, and a ray's walk through it.
 *
 * A cell is a fork with up to four children, which lie side by side, or a leaf of two triangles
 * that share an edge. Rays of one warp part ways deep in a tree, and then the time goes into
 * loading. So cells are small, and a leaf holds its own corners. */
#ifndef SENSORS_WORLD_CELLS_KERNEL_H
#define SENSORS_WORLD_CELLS_KERNEL_H

#include "geometry/bvh.kernel.h"
#include "sensors/world/triangle.kernel.h"

#define CELL_CHILDREN 4U
#define CELL_ALL_CHILDREN ((1U << CELL_CHILDREN) - 1)

enum { MAX_CELLS = 1U << 28U };

typedef struct KERNEL_ALIGNED cell {
    /* Of a fork: its first child << CELL_CHILDREN, which is never 0. Of a leaf: 0. */
    uint32_t children;
    union {
        struct {
            vector3 origin;
            /* Along each axis, a child's box in one word. Read as a float, the word is the centre,
             * from `origin`. Its low 16 bits are the high ones of the half size. */
            uint32_t boxes[CELL_CHILDREN][3];
        } fork;
        struct {
            uint32_t first_triangle;
            /* That triangle has corners 0, 1 and 2, and the next 0, 2 and 3. Without a second, the
             * last corner repeats the first. */
            vector3 corners[4];
        } leaf;
        box bounds; /* of the mesh, in the cell before its root */
    };
} cell;

typedef union word_or_float {
    uint32_t word;
    float number;
} word_or_float;

KERNEL_FUNCTION float float_of_word(uint32_t word) {
    word_or_float value;
    value.word = word;
    return value.number;
}

KERNEL_FUNCTION uint32_t word_of_float(float number) {
    word_or_float value;
    value.number = number;
    return value.word;
}

KERNEL_FUNCTION box box_of_words(const uint32_t *words) {
    box made = {{float_of_word(words[0]), float_of_word(words[1]), float_of_word(words[2])},
                {float_of_word(words[0] << 16U), float_of_word(words[1] << 16U),
                 float_of_word(words[2] << 16U)}};
    return made;
}

/* A ray as boxes see it. Its t counts from `near` if that is negative, so the stretch that matters
 * is never negative, and its floats can be compared as integers: a recent GPU takes the largest of
 * three of those in one instruction. */
typedef struct box_probe {
    vector3 slope, intercept; /* it reaches coordinate c at t = slope * c + intercept */
    int32_t far;
} box_probe;

/* The stretch inside a box grows by this many last places, to outweigh rounding. */
enum { PROBE_SLACK = 16 };

KERNEL_FUNCTION int32_t rank_of(float t) {
    return (int32_t)word_of_float(t);
}

KERNEL_FUNCTION int32_t lower_rank(int32_t first, int32_t second) {
    return first < second ? first : second;
}

KERNEL_FUNCTION int32_t higher_rank(int32_t first, int32_t second) {
    return first > second ? first : second;
}

KERNEL_FUNCTION float probe_lead(float near) {
    return near < 0 ? -near : 0;
}

KERNEL_FUNCTION int32_t probe_far(float near, float far) {
    return rank_of(far + probe_lead(near)) + PROBE_SLACK;
}

/* `offset` leads from the ray's origin to that of the boxes. */
KERNEL_FUNCTION box_probe probe_from(vector3 offset, vector3 slope, float near, float far) {
    box_probe probe = {slope, multiply_add(offset, slope, splat(probe_lead(near))),
                       probe_far(near, far)};
    return probe;
}

KERNEL_FUNCTION bool probe_meets(const box_probe *probe, box bounds, int32_t *enter) {
    vector3 middle = multiply_add(bounds.center, probe->slope, probe->intercept);
    vector3 first = multiply_add(negate(bounds.half), absolute(probe->slope), middle);
    vector3 last = multiply_add(bounds.half, absolute(probe->slope), middle);
    *enter = higher_rank(
        higher_rank(higher_rank(rank_of(first.x), rank_of(first.y)), rank_of(first.z)), 0);
    int32_t leave = lower_rank(lower_rank(rank_of(last.x), rank_of(last.y)), rank_of(last.z));
    return *enter <= lower_rank(leave + PROBE_SLACK, probe->far);
}

/* No cell has this as its `children`. */
enum { WALK_IS_OVER = 1 };
/* More would keep rays that are at a leaf waiting, and fewer would test leaves for too few. */
enum { FORKS_IN_A_STEP = 2 };

typedef struct cell_walk {
    cell here;
    ray path; /* in the mesh's space */
    vector3 slope;
    ray_screen screen;
    bool takes_nearest; /* of a fork's children first, which a ray that stops at any hit need not */
    /* Cells that are put off: their fork's `children`, plus a bit for each. 0 for none. */
    uint32_t waiting;
    uint32_t *top; /* just past the earlier values of `waiting` */
} cell_walk;

/* `stack` holds BVH_STACK_SIZE words. The rest is set by cells_begin. */
KERNEL_FUNCTION void cells_prepare(cell_walk *walk, uint32_t *stack, bool takes_nearest) {
    const cell_walk idle = {{WALK_IS_OVER, {{{0, 0, 0}, {{0}}}}},
                            {splat(0), splat(0)},
                            splat(0),
                            {splat(0), splat(0)},
                            takes_nearest,
                            0,
                            stack};
    *walk = idle;
}

KERNEL_FUNCTION bool cells_remain(const cell_walk *walk) {
    return walk->here.children != WALK_IS_OVER;
}

KERNEL_FUNCTION void cells_begin(cell_walk *walk, const cell *root, ray path) {
    walk->here = kernel_load(root);
    walk->path = path;
    walk->slope = slope_of(path.direction);
    walk->screen = screen_of(path.direction);
}

/* Returns a child that the ray meets, or BVH_NONE, and puts off the others. */
KERNEL_FUNCTION uint32_t cross_fork(cell_walk *walk, float near, float far) {
    const cell *here = &walk->here;
    const box_probe probe =
        probe_from(subtract(here->fork.origin, walk->path.origin), walk->slope, near, far);
    uint32_t met = 0;
    int32_t nearest = rank_of(INFINITY); /* with the child's number in its lowest bits */
    KERNEL_UNROLLED
    for (uint32_t child = 0; child < CELL_CHILDREN; child++) {
        int32_t enter;
        if (probe_meets(&probe, box_of_words(here->fork.boxes[child]), &enter)) {
            met |= 1U << child;
            nearest =
                lower_rank(nearest, (int32_t)(((uint32_t)enter & ~(CELL_CHILDREN - 1U)) | child));
        }
    }
    uint32_t first = walk->takes_nearest ? (uint32_t)nearest % CELL_CHILDREN
                                         : kernel_lowest_bit(met | 1U << (CELL_CHILDREN - 1));
    uint32_t others = met & ~(1U << first);
    if (others) {
        *walk->top++ = walk->waiting;
        walk->waiting = here->children | others;
    }
    return met ? (here->children >> CELL_CHILDREN) + first : BVH_NONE;
}

/* A bit for each of the leaf's triangles that the ray passes through. */
KERNEL_FUNCTION uint32_t cross_leaf(const cell_walk *walk) {
    screen_point points[4];
    KERNEL_UNROLLED
    for (uint32_t corner = 0; corner < 4; corner++) {
        points[corner] =
            on_screen(walk->here.leaf.corners[corner], walk->path.origin, walk->screen);
    }
    float shared = side_of_edge(points[2], points[0]);
    vector3 first =
        vector(side_of_edge(points[0], points[1]), side_of_edge(points[1], points[2]), shared);
    vector3 second =
        vector(side_of_edge(points[2], points[3]), side_of_edge(points[3], points[0]), -shared);
    return (weights_are_inside(first) ? 1U : 0U) | (weights_are_inside(second) ? 2U : 0U);
}

/* Loads the cell, or for BVH_NONE the latest that was put off. */
KERNEL_FUNCTION void go_to_cell(cell_walk *walk, const cell *cells, uint32_t next) {
    if (next == BVH_NONE && walk->waiting) {
        next = (walk->waiting >> CELL_CHILDREN) + kernel_lowest_bit(walk->waiting);
        walk->waiting &= walk->waiting - 1;
        if (!(walk->waiting & CELL_ALL_CHILDREN)) {
            walk->waiting = *--walk->top;
        }
    }
    walk->here.children = WALK_IS_OVER;
    if (next != BVH_NONE) {
        walk->here = kernel_load(&cells[next]);
    }
}

/* Visits forks and then a leaf, where they are next. Returns a triangle with near <= t < *far and
 * shortens `*far`, or returns BVH_NONE. */
KERNEL_FUNCTION uint32_t cells_step(cell_walk *walk, const cell *cells, const triangle *triangles,
                                    float near, float *far) {
    KERNEL_UNROLLED
    for (uint32_t fork = 0; fork < FORKS_IN_A_STEP && walk->here.children > WALK_IS_OVER; fork++) {
        go_to_cell(walk, cells, cross_fork(walk, near, *far));
    }
    uint32_t found = BVH_NONE;
    if (!walk->here.children) {
        for (uint32_t crossed = cross_leaf(walk); crossed; crossed &= crossed - 1) {
            uint32_t index = walk->here.leaf.first_triangle + (~crossed & 1U);
            const triangle face = kernel_load(&triangles[index]);
            float t = plane_distance(&face, walk->path);
            if (t >= near && t < *far) {
                *far = t;
                found = index;
            }
        }
        go_to_cell(walk, cells, BVH_NONE);
    }
    return found;
}

#endif
