/* Gathering the points where two solids touch, and choosing the few that hold them apart. */
#ifndef PHYSICS_COLLISION_PATCH_KERNEL_H
#define PHYSICS_COLLISION_PATCH_KERNEL_H

#include "physics/collision/solid.kernel.h"

enum { PATCH_CAPACITY = MAX_PAIR_CONTACTS + 4 };

/* Normals with a larger cosine between them belong to one surface, which needs four points. */
#define SAME_SURFACE_COSINE 0.97F

/* A later candidate has to win by this factor. If rounding chose between equals, they would take
 * turns. */
#define CLEARLY_MORE 1.02F

typedef struct contact_patch {
    contact_point points[PATCH_CAPACITY];
    uint32_t count;
    uint32_t limit; /* how many to keep; at most MAX_PAIR_CONTACTS */
    float margin;
    float tolerance; /* a length */
} contact_patch;

/* How far `point` lies outside the edge from `start` to `end` of a triangle about `normal`. */
KERNEL_FUNCTION float outside_edge(vector3 point, vector3 start, vector3 end, vector3 normal) {
    vector3 outward = cross(subtract(end, start), normal);
    return dot(subtract(point, start), outward) *
           kernel_rsqrt(dot(outward, outward) + TINY_DIVISOR);
}

/* How far a candidate lies from the point, segment or triangle that the first `chosen` points span
 * on its surface. INFINITY if it is the first on that surface, and 0 if it would be the fifth. */
KERNEL_FUNCTION float patch_gain(const contact_patch *patch, uint32_t chosen,
                                 const contact_point *candidate) {
    vector3 a = splat(0);
    vector3 b = a;
    vector3 c = a;
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < chosen; index++) {
        if (dot(patch->points[index].normal, candidate->normal) > SAME_SURFACE_COSINE) {
            c = b;
            b = a;
            a = patch->points[index].point;
            count++;
        }
    }
    vector3 point = candidate->point;
    if (count < 2) {
        return count ? length(cross(subtract(point, a), candidate->normal)) : INFINITY;
    }
    if (count == 2) {
        vector3 edge = subtract(b, a);
        float t = clamp(dot(subtract(point, a), edge) * safe_reciprocal(dot(edge, edge)), 0, 1);
        return length(cross(subtract(point, add_scaled(a, edge, t)), candidate->normal));
    }
    float area = dot(cross(subtract(b, a), subtract(c, a)), candidate->normal);
    vector3 up = scale(candidate->normal, copysignf(1, area));
    vector3 outside = vector(outside_edge(point, a, b, up), outside_edge(point, b, c, up),
                             outside_edge(point, c, a, up));
    return count == 3 ? largest(outside) : 0;
}

/* The first point of a surface: of those that are as deep as its deepest, an outermost one. */
KERNEL_FUNCTION uint32_t patch_start(const contact_patch *patch, uint32_t chosen,
                                     uint32_t deepest) {
    contact_point level = patch->points[deepest];
    uint32_t best = deepest;
    float most = -1;
    KERNEL_ROLLED
    for (uint32_t index = chosen; index < patch->count; index++) {
        const contact_point *candidate = &patch->points[index];
        if (candidate->separation <= level.separation + 0.5F * patch->tolerance &&
            dot(candidate->normal, level.normal) > 0.9999F) {
            level.point = most < 0 ? candidate->point : level.point;
            float distance = length(subtract(candidate->point, level.point));
            if (distance > most * CLEARLY_MORE) {
                best = index;
                most = distance;
            }
        }
    }
    return best;
}

/* The candidate to keep next, or `patch->count` if none is worth it. Every surface gets a point
 * before any gets a second. */
KERNEL_FUNCTION uint32_t patch_next(const contact_patch *patch, uint32_t chosen) {
    uint32_t best = patch->count;
    uint32_t deepest = patch->count;
    float most = 0;
    float least = INFINITY;
    float level = 5 * patch->tolerance;
    KERNEL_ROLLED
    for (uint32_t index = chosen; index < patch->count; index++) {
        const contact_point *candidate = &patch->points[index];
        float gain = patch_gain(patch, chosen, candidate);
        if (gain == INFINITY) {
            deepest = candidate->separation < least ? index : deepest;
            least = kernel_min(candidate->separation, least);
        } else if (gain > level) {
            /* A point that touches is worth more than one further out that does not. */
            float above = candidate->separation - patch->points[0].separation;
            gain *= kernel_reciprocal(kernel_max(above, level));
            if (gain > most * CLEARLY_MORE) {
                best = index;
                most = gain;
            }
        }
    }
    return deepest < patch->count ? patch_start(patch, chosen, deepest) : best;
}

KERNEL_CALLED void patch_reduce(contact_patch *patch) {
    uint32_t chosen = 0;
    KERNEL_ROLLED
    for (; chosen < patch->limit; chosen++) {
        uint32_t next = patch_next(patch, chosen);
        if (next == patch->count) {
            break;
        }
        contact_point held = patch->points[next];
        patch->points[next] = patch->points[chosen];
        patch->points[chosen] = held;
    }
    patch->count = chosen;
}

KERNEL_FUNCTION void patch_add(contact_patch *patch, contact_point added) {
    if (added.separation < patch->margin) {
        if (patch->count == PATCH_CAPACITY) {
            patch_reduce(patch);
        }
        patch->points[patch->count++] = added;
    }
}

#endif
