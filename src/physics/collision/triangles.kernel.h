/* A convex solid against a mesh of two-sided triangles.
 *
 * Alone, a triangle would push a solid away from its edges too. In a mesh it may do so only where
 * its neighbours fall away; elsewhere it pushes along its own normal, and only on what is over it.
 * So nothing catches on the seams of a floor. */
#ifndef PHYSICS_COLLISION_TRIANGLES_KERNEL_H
#define PHYSICS_COLLISION_TRIANGLES_KERNEL_H

#include "physics/collision/clipping.kernel.h"

/* Radians. A normal this near to a triangle's, or to a right angle with an edge, is made exact. */
#define SQUARE_ANGLE 0.01F

/* Whether the way along `edge` rises in the direction of `normal`. */
KERNEL_FUNCTION bool edge_rises(vector3 edge, vector3 normal) {
    return dot(edge, normal) > FLAT_ANGLE * length(edge);
}

/* Whether the mesh falls away all round the part of the triangle that is furthest along the pair's
 * normal. */
KERNEL_FUNCTION bool is_exposed(const solid_tables *tables, const mesh_triangle *face,
                                convex_pair *pair) {
    const basis *corners = &pair->second.placed.axes;
    vector3 normal = pair->best.normal;
    if (fabsf(dot(normal, face->normal)) > 1 - 0.5F * SQUARE_ANGLE * SQUARE_ANGLE) {
        pair->best.normal = turned_towards(face->normal, normal);
        return true;
    }
    uint32_t edge = triangle_top_edge(corners, normal);
    vector3 along =
        normalize(subtract(basis_axis(corners, next_axis(edge)), basis_axis(corners, edge)));
    const mesh_vertex *top =
        &tables->vertices[face->corners[dot(along, normal) > 0 ? next_axis(edge) : edge]];
    if (fabsf(dot(along, normal)) < SQUARE_ANGLE) {
        pair->best.normal = normalize(across_axis(normal, along));
        vector3 wing = subtract(tables->vertices[face->wings[edge]].position, top->position);
        return !edge_rises(across_axis(wing, along), normal);
    }
    KERNEL_ROLLED
    for (uint32_t index = top[0].first_neighbour; index < top[1].first_neighbour; index++) {
        vector3 neighbour = tables->vertices[tables->neighbours[index]].position;
        if (edge_rises(subtract(neighbour, top->position), normal)) {
            return false;
        }
    }
    return true;
}

KERNEL_FUNCTION bool is_over_triangle(const basis *corners, vector3 normal, vector3 point) {
    return outside_edge(point, corners->x, corners->y, normal) <= 0 &&
           outside_edge(point, corners->y, corners->z, normal) <= 0 &&
           outside_edge(point, corners->z, corners->x, normal) <= 0;
}

/* Which points of a solid's outline a triangle pushes along its own normal. */
typedef enum pushed_points {
    PUSH_CORNERS,      /* amid flat ground, they span all that the solid could touch */
    PUSH_ALL_IF_LEVEL, /* a tilted outline that is cut short by an edge is about to slide past it */
    PUSH_ALL
} pushed_points;

KERNEL_FUNCTION bool outline_is_level(const outline *shown, vector3 up) {
    float tilt = shown->corner_count > 2 ? length(cross(shown->normal, up))
                                         : fabsf(dot(unit_or(shown->span.u, up), up));
    return tilt < 0.05F;
}

/* Adds what is over the triangle, on the side `up`, unless its gap is below `ignored`. */
KERNEL_CALLED void add_over_triangle(contact_patch *patch, const convex_pair *pair, vector3 up,
                                     float ignored, pushed_points pushed) {
    overlap both;
    overlap_begin(&both, pair, up);
    both.ignored = ignored + both.rounding;
    both.only_corners = pushed == PUSH_CORNERS || (pushed == PUSH_ALL_IF_LEVEL && !outline_is_level(&both.first, up));
    clip_outline(patch, &both, 1);
    if (both.first.corner_count > 2 && !both.only_corners) {
        clip_outline(patch, &both, -1);
    }
}

/* The triangle is the pair's second solid. */
KERNEL_FUNCTION void collide_triangle(contact_patch *patch, const solid_tables *tables,
                                      const mesh_triangle *face, convex_pair *pair) {
    const basis *corners = &pair->second.placed.axes;
    vector3 normal = pair->second.placed.half;
    bool is_in_front = dot(corners->x, normal) <= 0;
    vector3 up = is_in_front ? normal : negate(normal);
    difference_point lowest = pair_probe(pair, up);
    float height = dot(lowest.at, up) - pair->first.rounding;
    if (!(height < patch->margin)) {
        return;
    }
    bool has_ridge = (face->edges & (is_in_front ? RIDGE_IN_FRONT : RIDGE_BEHIND)) != 0;
    float shallow = (has_ridge ? -10.0F : -50.0F) * patch->tolerance;
    float ignored = -INFINITY;
    pushed_points pushed = face->edges ? PUSH_ALL_IF_LEVEL : PUSH_CORNERS;
    if (height < shallow || (has_ridge && !is_over_triangle(corners, normal, lowest.on_first))) {
        if (!pair_find_normal(pair, up, patch->margin)) {
            return;
        }
        parting apart = pair->best;
        if (is_exposed(tables, face, pair)) {
            pair_add_contacts(patch, pair);
            return;
        }
        /* A long solid may reach under a triangle that its centre is above. A tip that has sunk in
         * a little has not. */
        if (height < -500 * patch->tolerance && (apart.distance > 0 || fabsf(dot(apart.normal, normal)) > 0.5F)) {
            up = turned_towards(normal, apart.normal);
        }
        /* What is much deeper than the overlap is beside the triangle, not in it. */
        ignored = shallow + 4 * kernel_min(apart.distance - pair->first.rounding, 0);
        pushed = apart.distance < 0 ? PUSH_ALL : PUSH_ALL_IF_LEVEL;
    }
    add_over_triangle(patch, pair, up, ignored, pushed);
}

/* A slot is 2 * node + side. This is the next one that is not beneath `slot`, or BVH_NONE. */
KERNEL_FUNCTION uint32_t slot_after(const bvh_node *nodes, uint32_t slot) {
    while (slot != BVH_NONE && slot % 2) {
        slot = nodes[slot / 2].parent;
    }
    return slot == BVH_NONE ? slot : slot + 1;
}

/* The link to the next leaf that meets `wanted`, or BVH_NONE. It climbs by the nodes' parents, so
 * it needs no stack. */
KERNEL_FUNCTION uint32_t next_leaf_within(const bvh_node *nodes, uint32_t *slot, box wanted) {
    while (*slot != BVH_NONE) {
        box bounds = nodes[*slot / 2].boxes[*slot % 2];
        uint32_t link = nodes[*slot / 2].links[*slot % 2];
        vector3 offset = absolute(subtract(bounds.center, wanted.center));
        bool meets = largest(subtract(offset, add(bounds.half, wanted.half))) <= 0;
        *slot = meets && !(link & BVH_LEAF) ? 2 * link : slot_after(nodes, *slot);
        if (meets && link & BVH_LEAF) {
            return link;
        }
    }
    return BVH_NONE;
}

/* The first solid is at the centre of `wanted`, which holds it and its margin. */
KERNEL_FUNCTION void collide_triangles(contact_patch *patch, const solid_tables *tables,
                                       convex_pair *pair, uint32_t root, box wanted) {
    uint32_t slot = root & BVH_LEAF ? BVH_NONE : 2 * root;
    uint32_t leaf = root & BVH_LEAF ? root : BVH_NONE;
    for (;; leaf = BVH_NONE) {
        leaf = leaf == BVH_NONE ? next_leaf_within(tables->nodes, &slot, wanted) : leaf;
        if (leaf == BVH_NONE) {
            return;
        }
        KERNEL_ROLLED
        for (uint32_t index = 0; index < leaf_count(leaf); index++) {
            const mesh_triangle *face = &tables->triangles[leaf_first(leaf) + index];
            basis corners = {subtract(tables->vertices[face->corners[0]].position, wanted.center),
                             subtract(tables->vertices[face->corners[1]].position, wanted.center),
                             subtract(tables->vertices[face->corners[2]].position, wanted.center)};
            vector3 low = minimum(minimum(corners.x, corners.y), corners.z);
            vector3 high = maximum(maximum(corners.x, corners.y), corners.z);
            if (largest(subtract(maximum(low, negate(high)), wanted.half)) <= 0) {
                pair->second.placed.axes = corners;
                pair->second.placed.half = face->normal;
                collide_triangle(patch, tables, face, pair);
            }
        }
    }
}

#endif
