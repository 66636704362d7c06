/* A mesh's tree, in cells of 64 bytes, and a ray's walk through it.
 *
 * A cell is a fork with up to four children, which lie side by side, or a leaf of two triangles
 * that share an edge. Rays of one warp part ways deep in a tree, and then the time goes into
 * loading. So cells are small, and every step loads one cell whatever its kind. */
#ifndef SENSORS_WORLD_CELLS_KERNEL_H
#define SENSORS_WORLD_CELLS_KERNEL_H

#include "geometry/bvh.kernel.h"
#include "sensors/world/triangle.kernel.h"

enum { CELL_CHILDREN = 4, CELL_ALL_CHILDREN = (1U << CELL_CHILDREN) - 1, MAX_CELLS = 1U << 28U };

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

typedef struct cell_walk {
    ray path; /* in the mesh's space */
    vector3 slope;
    ray_screen screen;
    uint32_t next; /* cell, or BVH_NONE when the mesh is done */
    /* Cells that are put off: their fork's `children`, plus a bit for each. 0 for none. */
    uint32_t waiting;
    uint32_t *top; /* just past the earlier values of `waiting` */
} cell_walk;

/* `stack` holds BVH_STACK_SIZE words. */
KERNEL_FUNCTION cell_walk cells_begin(uint32_t root, ray path, uint32_t *stack) {
    cell_walk walk = {path, slope_of(path.direction), screen_of(path.direction), root, 0, stack};
    return walk;
}

/* Goes on to the nearest child that the ray meets, or to any, and puts off the others. */
KERNEL_FUNCTION void cross_fork(cell_walk *walk, const cell *here, float near, float far,
                                bool any_will_do) {
    const bvh_walk from_origin = {
        NULL, walk->slope, multiply(subtract(here->fork.origin, walk->path.origin), walk->slope),
        NULL};
    uint32_t met = 0;
    float nearest = INFINITY; /* with the child's number in its lowest bits */
    KERNEL_UNROLLED
    for (uint32_t child = 0; child < CELL_CHILDREN; child++) {
        float enter;
        if (box_is_hit(&from_origin, box_of_words(here->fork.boxes[child]), near, far, &enter)) {
            met |= 1U << child;
            uint32_t marked = (word_of_float(enter) & ~(CELL_CHILDREN - 1U)) | child;
            nearest = kernel_min(nearest, float_of_word(marked));
        }
    }
    if (!met) {
        return;
    }
    uint32_t first = any_will_do ? kernel_lowest_bit(met) : word_of_float(nearest) % CELL_CHILDREN;
    walk->next = (here->children >> CELL_CHILDREN) + first;
    met ^= 1U << first;
    if (met) {
        *walk->top++ = walk->waiting;
        walk->waiting = here->children | met;
    }
}

/* A bit for each of the leaf's triangles that the ray passes through. */
KERNEL_FUNCTION uint32_t cross_leaf(const cell_walk *walk, const cell *here) {
    screen_point points[4];
    KERNEL_UNROLLED
    for (uint32_t corner = 0; corner < 4; corner++) {
        points[corner] = on_screen(here->leaf.corners[corner], walk->path.origin, walk->screen);
    }
    float shared = side_of_edge(points[2], points[0]);
    vector3 first =
        vector(side_of_edge(points[0], points[1]), side_of_edge(points[1], points[2]), shared);
    vector3 second =
        vector(side_of_edge(points[2], points[3]), side_of_edge(points[3], points[0]), -shared);
    return (weights_are_inside(first) ? 1U : 0U) | (weights_are_inside(second) ? 2U : 0U);
}

KERNEL_FUNCTION void resume_waiting(cell_walk *walk) {
    walk->next = (walk->waiting >> CELL_CHILDREN) + kernel_lowest_bit(walk->waiting);
    walk->waiting &= walk->waiting - 1;
    if (!(walk->waiting & CELL_ALL_CHILDREN)) {
        walk->waiting = *--walk->top;
    }
}

/* Visits one cell. Returns a triangle with near <= t < *far and shortens `*far`, or BVH_NONE. */
KERNEL_FUNCTION uint32_t cells_step(cell_walk *walk, const cell *cells, const triangle *triangles,
                                    float near, float *far, bool any_will_do) {
    const cell here = kernel_load(&cells[walk->next]);
    uint32_t found = BVH_NONE;
    walk->next = BVH_NONE;
    if (here.children) {
        cross_fork(walk, &here, near, *far, any_will_do);
    } else {
        for (uint32_t crossed = cross_leaf(walk, &here); crossed; crossed &= crossed - 1) {
            uint32_t index = here.leaf.first_triangle + (~crossed & 1U);
            const triangle face = kernel_load(&triangles[index]);
            float t = plane_distance(&face, walk->path);
            if (t >= near && t < *far) {
                *far = t;
                found = index;
            }
        }
    }
    if (walk->next == BVH_NONE && walk->waiting) {
        resume_waiting(walk);
    }
    return found;
}

#endif
