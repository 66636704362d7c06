/* A convex solid against a mesh of two-sided triangles.
 *
 * Alone, a triangle would push a solid away from its edges too. In a mesh it may do so only where
 * its neighbours fall away; elsewhere it pushes along its own normal, and only on what is over it.
 * So nothing catches on the seams of a floor, as long as triangles meet corner to corner.
 *
 * A mesh has no inside, so once a solid has sunk in at a sharp edge or peak, the depth that is
 * found may be too small, or a few times too large. */
#ifndef PHYSICS_COLLISION_TRIANGLES_KERNEL_H
#define PHYSICS_COLLISION_TRIANGLES_KERNEL_H

#include "physics/collision/clipping.kernel.h"

/* Radians. A normal this near to a triangle's, or to a right angle with an edge, is made exact. */
#define SQUARE_ANGLE 0.01F

/* In tolerances: an overlap that is taken at face value, and one that may not be an overlap at all,
 * because the solid reaches round the mesh. */
#define SHALLOW_DEPTH 10.0F
#define GREAT_DEPTH 500.0F

enum { LEVELLING_ROUNDS = 8 };

/* Takes out of `normal` the part along which `edge` rises. False if there is none. */
KERNEL_FUNCTION bool level_with_edge(vector3 *normal, vector3 edge) {
    vector3 along = unit_or(edge, splat(0));
    bool rises = dot(along, *normal) > FLAT_ANGLE;
    *normal = rises ? across_axis(*normal, along) : *normal;
    return rises;
}

/* Whether the mesh falls away all round the part of the triangle that is furthest along `normal`.
 * If not, `normal` loses what rises there, and with it some of its length. */
KERNEL_CALLED bool is_exposed(const solid_tables *tables, const mesh_triangle *face,
                              const basis *corners, vector3 *normal) {
    if (fabsf(dot(*normal, face->normal)) > 1 - 0.5F * SQUARE_ANGLE * SQUARE_ANGLE) {
        *normal = turned_towards(face->normal, *normal);
        return true;
    }
    uint32_t edge = triangle_top_edge(corners, *normal);
    vector3 along =
        normalize(subtract(basis_axis(corners, next_axis(edge)), basis_axis(corners, edge)));
    const mesh_vertex *top =
        &tables->vertices[face->corners[dot(along, *normal) > 0 ? next_axis(edge) : edge]];
    if (fabsf(dot(along, *normal)) < SQUARE_ANGLE) {
        *normal = normalize(across_axis(*normal, along));
        vector3 wing = subtract(tables->vertices[face->wings[edge]].position, top->position);
        return !level_with_edge(normal, across_axis(wing, along));
    }
    KERNEL_ROLLED
    for (uint32_t round = 0; round < LEVELLING_ROUNDS; round++) {
        bool rises = false;
        KERNEL_ROLLED
        for (uint32_t index = top[0].first_neighbour; index < top[1].first_neighbour; index++) {
            vector3 neighbour = tables->vertices[tables->neighbours[index]].position;
            rises = level_with_edge(normal, subtract(neighbour, top->position)) || rises;
        }
        if (!rises) {
            return round == 0;
        }
    }
    return false;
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

/* Adds what is over the triangle, on the side `up`, unless its gap is below `ignored`. False if
 * there is nothing. */
KERNEL_CALLED bool add_over_triangle(contact_patch *patch, const convex_pair *pair, vector3 up,
                                     float ignored, pushed_points pushed) {
    overlap both;
    overlap_begin(&both, pair, up);
    both.ignored = ignored + both.rounding;
    both.only_corners = pushed == PUSH_CORNERS ||
                        (pushed == PUSH_ALL_IF_LEVEL && !outline_is_level(&both.first, up));
    clip_outline(patch, &both, 1);
    if (both.first.corner_count > 2 && !both.only_corners) {
        clip_outline(patch, &both, -1);
    }
    return both.least < INFINITY;
}

/* For a solid that may meet the triangle's edges. It reaches down to `height` along `up`. */
KERNEL_FUNCTION void collide_triangle_edges(contact_patch *patch, const solid_tables *tables,
                                            const mesh_triangle *face, convex_pair *pair,
                                            vector3 up, float height) {
    if (!pair_separate(pair, up, patch->margin)) {
        return;
    }
    parting apart = pair->best;
    prefer_exact_normal(pair);
    /* The solid's own face may be as good for this triangle, and yet cut into the next. */
    vector3 levelled = pair->best.normal;
    bool is_right = is_exposed(tables, face, &pair->second.placed.axes, &levelled);
    apart = is_right ? pair->best : apart;
    if (!is_right) {
        levelled = apart.normal;
        is_right = is_exposed(tables, face, &pair->second.placed.axes, &levelled);
    }
    bool has_direction = dot(levelled, levelled) > 0.1F;
    levelled = unit_or(levelled, up);
    if (is_right || (has_direction && dot(pair_probe(pair, levelled).at, levelled) >
                                          apart.distance - 0.25F * patch->tolerance)) {
        pair->best = parting_of(levelled, apart.distance);
        pair_add_contacts(patch, pair);
        return;
    }
    bool is_cut = apart.distance < 0;
    if (height < -GREAT_DEPTH * patch->tolerance &&
        (!is_cut || fabsf(dot(apart.normal, up)) > 0.5F)) {
        up = turned_towards(up, apart.normal);
    }
    /* What is much deeper than the overlap is beside the triangle, not in it. */
    float ignored =
        3 * kernel_min(apart.distance - pair->first.rounding, 0) - SHALLOW_DEPTH * patch->tolerance;
    bool is_held =
        add_over_triangle(patch, pair, up, ignored, is_cut ? PUSH_ALL : PUSH_ALL_IF_LEVEL);
    /* Around a peak that is inside the solid, each triangle may see a way out that another blocks.
     */
    if (apart.distance < patch->tolerance && !is_held && face->edges && has_direction &&
        dot(levelled, up) > 0) {
        patch_add(patch,
                  contact_below(pair->witness, pair->first.rounding, levelled, apart.distance));
    }
}

/* The triangle is the pair's second solid. */
KERNEL_FUNCTION void collide_triangle(contact_patch *patch, const solid_tables *tables,
                                      const mesh_triangle *face, convex_pair *pair) {
    const basis *corners = &pair->second.placed.axes;
    bool is_in_front = dot(corners->x, face->normal) <= 0;
    vector3 up = is_in_front ? face->normal : negate(face->normal);
    difference_point lowest = pair_probe(pair, up);
    float height = dot(lowest.at, up) - pair->first.rounding;
    if (!(height < patch->margin)) {
        return;
    }
    bool has_ridge = (face->edges & (is_in_front ? RIDGE_IN_FRONT : RIDGE_BEHIND)) != 0;
    if (height < -SHALLOW_DEPTH * patch->tolerance ||
        (has_ridge && !is_over_triangle(corners, face->normal, lowest.on_first))) {
        collide_triangle_edges(patch, tables, face, pair, up, height);
    } else {
        add_over_triangle(patch, pair, up, -INFINITY,
                          face->edges ? PUSH_ALL_IF_LEVEL : PUSH_CORNERS);
    }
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
