/* The geometry as kernels see it, and the casting of one ray through it.
 *
 * The top level is a tree of instances in each environment, with one in each leaf. An instance's
 * slot is its position among the leaves. The bottom level is a tree of triangles for each mesh. */
#ifndef SENSORS_WORLD_KERNEL_H
#define SENSORS_WORLD_KERNEL_H

#include "geometry/bvh.kernel.h"
#include "sensors/world/shapes.kernel.h"
#include "sensors/world/triangle.kernel.h"

typedef struct solid_kind {
    uint32_t shape;
    union {
        uint32_t root;     /* of a mesh: the link to its tree */
        float half_length; /* of a capsule's spine, in radii; 0 for other shapes */
    };
    uint32_t instance; /* an index into the scene's instances */
    uint32_t look;     /* what it shows: the instance, or past the last, one of the alternatives */
} solid_kind;

/* An instance in one environment. */
typedef struct KERNEL_ALIGNED placement {
    /* The linear part maps world to shape space. The translation is the shape's world position,
     * and is subtracted first so that nothing is lost far from the origin. */
    affine to_shape;
    solid_kind solid;
} placement;

typedef struct world {
    const bvh_node *top_nodes;   /* [env, top_node_count] */
    const placement *placements; /* [env, instance_count] by slot */
    const bvh_node *mesh_nodes;
    const triangle *triangles;
    uint32_t top_node_count, instance_count;
    uint32_t top_root; /* a link */
    float meters_per_unit;
} world;

typedef struct hit {
    float t;
    uint32_t slot; /* BVH_NONE for a miss */
    uint32_t part; /* a triangle, or a shape's face */
} hit;

/* A ray with the width of what it stands for, such as a pixel: width + spread * t, in the world. */
typedef struct beam {
    ray path;
    float width, spread;
} beam;

KERNEL_FUNCTION world world_of_environment(const world *all, uint32_t env) {
    world one = *all;
    if (one.instance_count) {
        one.top_nodes += (uint64_t)env * one.top_node_count;
        one.placements += (uint64_t)env * one.instance_count;
    }
    return one;
}

/* Distances along the ray keep their meaning. */
KERNEL_FUNCTION ray ray_in_shape(const placement *placed, ray path) {
    vector3 offset = subtract(path.origin, affine_translation(&placed->to_shape));
    ray local = {affine_apply(&placed->to_shape, offset),
                 affine_apply(&placed->to_shape, path.direction)};
    return local;
}

KERNEL_FUNCTION void keep_if_nearer(hit *nearest, float near, float t, uint32_t slot,
                                    uint32_t part) {
    if (t >= near && t < nearest->t) {
        nearest->t = t;
        nearest->slot = slot;
        nearest->part = part;
    }
}

KERNEL_FUNCTION void trace_mesh(const world *view, uint32_t slot, uint32_t root, ray path,
                                float near, bool any_will_do, hit *nearest) {
    uint32_t stack[BVH_STACK_SIZE];
    bvh_walk walk = bvh_begin(view->mesh_nodes, path, stack);
    ray_screen screen = screen_of(path.direction);
    for (uint32_t link = root;; link = bvh_pop(&walk)) {
        link = bvh_next_leaf(&walk, link, near, nearest->t);
        if (link == BVH_NONE) {
            return;
        }
        uint32_t end = leaf_first(link) + leaf_count(link);
        KERNEL_ROLLED
        for (uint32_t index = leaf_first(link); index < end; index++) {
            const triangle face = kernel_load(&view->triangles[index]);
            keep_if_nearer(nearest, near, triangle_distance(&face, path, screen), slot, index);
        }
        if (any_will_do && nearest->slot != BVH_NONE) {
            return;
        }
    }
}

KERNEL_FUNCTION void trace_instance(const world *view, uint32_t slot, ray path, float near,
                                    bool any_will_do, hit *nearest) {
    const placement placed = kernel_load(&view->placements[slot]);
    ray local = ray_in_shape(&placed, path);
    if (shape_is(placed.solid.shape, SHAPE_MESH)) {
        trace_mesh(view, slot, placed.solid.root, local, near, any_will_do, nearest);
        return;
    }
    span inside = shape_span(placed.solid.shape, placed.solid.half_length, local);
    if (inside.enter <= inside.leave) {
        bool enters = inside.enter >= near;
        keep_if_nearer(nearest, near, enters ? inside.enter : inside.leave, slot,
                       enters ? inside.enter_face : inside.leave_face + FACE_INSIDE);
    }
}

/* The nearest surface with near <= t < far, from either side, apart from the `ignored` slot. */
KERNEL_FUNCTION hit trace(const world *view, ray path, float near, float far, uint32_t ignored,
                          bool any_will_do) {
    hit nearest = {far, BVH_NONE, 0};
    uint32_t stack[BVH_STACK_SIZE];
    bvh_walk walk = bvh_begin(view->top_nodes, path, stack);
    for (uint32_t link = view->top_root;; link = bvh_pop(&walk)) {
        link = bvh_next_leaf(&walk, link, near, nearest.t);
        if (link == BVH_NONE) {
            break;
        }
        if (leaf_first(link) != ignored) {
            trace_instance(view, leaf_first(link), path, near, any_will_do, &nearest);
        }
        if (any_will_do && nearest.slot != BVH_NONE) {
            break;
        }
    }
    return nearest;
}

/* Whether nothing lies on the path, which leads to the centre of a placed light and gets there at
 * `far`. */
KERNEL_FUNCTION bool reaches_light(const world *view, uint32_t light, ray path, float far,
                                   uint32_t ignored) {
    (void)light;
    return trace(view, path, 0, far, ignored, true).slot == BVH_NONE;
}

#endif
