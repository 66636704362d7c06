/* Any convex solid, as the general method sees it: its furthest point in a direction, and the
 * point, edge or face that it shows there. Of a sphere or a capsule, that is its core's. */
#ifndef PHYSICS_COLLISION_CONVEX_KERNEL_H
#define PHYSICS_COLLISION_CONVEX_KERNEL_H

#include "physics/collision/boxes.kernel.h"

/* A face that is turned further from a direction than this cosine shows only an edge. */
#define GRAZING_COSINE 0.3F

/* Radians. A cap's corners turn with its solid while it stands, and lead downhill beyond this. */
#define CAP_TILT 2e-3F

enum { CAP_CORNERS = 8 };

typedef struct convex {
    /* `half` is the solid's size. A triangle has its corners in `axes`, and its normal in `half`.
     */
    placed_box placed;
    uint32_t kind;
    float rounding;
    uint32_t first_point, point_count, face_count;
    const vector3 *points; /* of all hulls */
    const hull_face *faces;
} convex;

typedef enum outline_shape {
    OUTLINE_RECTANGLE, /* a segment lacks v, and a point u too */
    OUTLINE_CAP,       /* u and v are radii */
    OUTLINE_HULL_FACE,
    OUTLINE_TRIANGLE
} outline_shape;

typedef struct outline {
    box_face span;
    vector3 normal; /* the corners run anticlockwise about it */
    outline_shape shape;
    uint32_t corner_count, first_corner;
    const convex *owner;
} outline;

KERNEL_FUNCTION bool has_round_side(uint32_t kind) {
    return is_kind(kind, KIND_CYLINDER) || is_kind(kind, KIND_CONE);
}

KERNEL_FUNCTION vector3 unit_or(vector3 a, vector3 otherwise) {
    float squared = dot(a, a);
    return squared > 1e-30F ? scale(a, kernel_rsqrt(squared)) : otherwise;
}

/* The part of `a` at right angles to the unit vector `axis`. */
KERNEL_FUNCTION vector3 across_axis(vector3 a, vector3 axis) {
    return add_scaled(a, axis, -dot(a, axis));
}

KERNEL_FUNCTION vector3 convex_apply(const convex *form, vector3 local) {
    return add(form->placed.center, basis_apply(&form->placed.axes, local));
}

KERNEL_FUNCTION vector3 hull_point(const convex *form, uint32_t index) {
    return form->points[form->first_point + index];
}

KERNEL_FUNCTION uint32_t hull_furthest(const convex *form, vector3 local) {
    uint32_t best = 0;
    float most = -INFINITY;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < form->point_count; index++) {
        float reach = dot(hull_point(form, index), local);
        best = reach > most ? index : best;
        most = kernel_max(reach, most);
    }
    return best;
}

KERNEL_FUNCTION vector3 convex_furthest(const convex *form, vector3 direction) {
    vector3 local = basis_apply_back(&form->placed.axes, direction);
    vector3 size = form->placed.half;
    if (is_kind(form->kind, KIND_TRIANGLES)) {
        return basis_axis(&form->placed.axes, largest_axis(local));
    }
    vector3 point = vector(0, 0, copysignf(size.z, local.z));
    if (is_kind(form->kind, KIND_BOX)) {
        point = vector(copysignf(size.x, local.x), copysignf(size.y, local.y), point.z);
    } else if (is_kind(form->kind, KIND_HULL)) {
        point = hull_point(form, hull_furthest(form, local));
    } else if (has_round_side(form->kind)) {
        vector3 rim = scale(unit_or(vector(local.x, local.y, 0), splat(0)), size.x);
        if (is_kind(form->kind, KIND_CONE)) {
            bool is_tip = 2 * size.z * local.z > dot(rim, local);
            point = is_tip ? vector(0, 0, size.z) : vector(rim.x, rim.y, -size.z);
        } else {
            point = add(point, rim);
        }
    }
    return convex_apply(form, point);
}

KERNEL_FUNCTION void outline_set_segment(outline *shown, vector3 start, vector3 end) {
    box_face span = {scale(add(start, end), 0.5F), scale(subtract(start, end), 0.5F), splat(0)};
    shown->span = span;
    shown->shape = OUTLINE_RECTANGLE;
    shown->corner_count = 2;
}

/* The edge of a triangle that leaves its furthest corner most nearly level. Edge k starts at
 * corner k. */
KERNEL_FUNCTION uint32_t triangle_top_edge(const basis *corners, vector3 direction) {
    uint32_t top = largest_axis(basis_apply_back(corners, direction));
    uint32_t before = next_axis(next_axis(top));
    vector3 start = basis_axis(corners, top);
    vector3 ahead = normalize(subtract(basis_axis(corners, next_axis(top)), start));
    vector3 behind = normalize(subtract(basis_axis(corners, before), start));
    return dot(ahead, direction) >= dot(behind, direction) ? top : before;
}

KERNEL_FUNCTION void triangle_outline(const convex *form, vector3 direction, outline *shown) {
    const basis *corners = &form->placed.axes;
    if (fabsf(dot(form->placed.half, direction)) < GRAZING_COSINE) {
        uint32_t edge = triangle_top_edge(corners, direction);
        outline_set_segment(shown, basis_axis(corners, edge), basis_axis(corners, next_axis(edge)));
        return;
    }
    shown->span.center = corners->x;
    shown->normal = form->placed.half;
    shown->shape = OUTLINE_TRIANGLE;
    shown->corner_count = 3;
}

/* The best aligned of the faces that hold the furthest point, and the most level edge from it. */
KERNEL_FUNCTION void hull_outline(const convex *form, vector3 local, outline *shown) {
    uint32_t top = hull_furthest(form, local);
    uint32_t next = top;
    float most = -INFINITY;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < form->point_count; index++) {
        vector3 edge = subtract(hull_point(form, index), hull_point(form, top));
        float slope = dot(unit_or(edge, scale(local, -2)), local);
        next = slope > most ? index : next;
        most = kernel_max(slope, most);
    }
    uint32_t best = 0;
    most = -INFINITY;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < form->face_count; index++) {
        const hull_face face = kernel_load(&form->faces[index]);
        uint32_t held = 2 * (uint32_t)(face.members >> top & 1U) + (face.members >> next & 1U);
        float score = dot(face.normal, local) + 2 * (float)held;
        best = score > most ? index : best;
        most = kernel_max(score, most);
    }
    const hull_face face = kernel_load(&form->faces[best]);
    if (dot(face.normal, local) < GRAZING_COSINE) {
        outline_set_segment(shown, convex_apply(form, hull_point(form, top)),
                            convex_apply(form, hull_point(form, next)));
        return;
    }
    shown->span.center = convex_apply(form, form->points[face.first_corner]);
    shown->normal = basis_apply(&form->placed.axes, face.normal);
    shown->shape = OUTLINE_HULL_FACE;
    shown->corner_count = face.corner_count;
    shown->first_corner = face.first_corner;
}

/* A cap, or the straight line along the side. */
KERNEL_FUNCTION void round_outline(const convex *form, vector3 local, outline *shown) {
    const basis *axes = &form->placed.axes;
    float radius = form->placed.half.x;
    float half = form->placed.half.z;
    bool is_cone = is_kind(form->kind, KIND_CONE);
    vector3 tilt = vector(local.x, local.y, 0);
    vector3 outward = unit_or(tilt, axis_vector(0));
    vector3 side =
        is_cone ? normalize(vector(2 * half * outward.x, 2 * half * outward.y, radius)) : outward;
    float end = is_cone ? -1 : copysignf(1, local.z);
    if (dot(side, local) > end * local.z) {
        vector3 rim = scale(outward, radius);
        vector3 top = is_cone ? vector(0, 0, half) : vector(rim.x, rim.y, half);
        outline_set_segment(shown, convex_apply(form, top),
                            convex_apply(form, vector(rim.x, rim.y, -half)));
        shown->normal = basis_apply(axes, side);
        return;
    }
    vector3 lead = add_scaled(vector(CAP_TILT * CAP_TILT, 0, 0), tilt, length(tilt));
    shown->normal = scale(axes->z, end);
    shown->span.center = add_scaled(form->placed.center, shown->normal, half);
    shown->span.u = basis_apply(axes, scale(unit_or(lead, outward), radius));
    shown->span.v = cross(shown->normal, shown->span.u);
    shown->shape = OUTLINE_CAP;
    shown->corner_count = CAP_CORNERS;
}

KERNEL_CALLED void convex_outline(const convex *form, vector3 direction, outline *shown) {
    const placed_box *placed = &form->placed;
    vector3 local = basis_apply_back(&placed->axes, direction);
    outline point = {
        {placed->center, splat(0), splat(0)}, direction, OUTLINE_RECTANGLE, 1, 0, form};
    *shown = point;
    if (is_kind(form->kind, KIND_CAPSULE)) {
        shown->span.u = box_arm(placed, 2);
        shown->normal = unit_or(across_axis(direction, placed->axes.z), direction);
        shown->corner_count = 2;
    } else if (is_kind(form->kind, KIND_BOX)) {
        shown->span = box_face_towards(placed, direction);
        shown->normal =
            turned_towards(basis_axis(&placed->axes, largest_axis(absolute(local))), direction);
        shown->corner_count = 4;
    } else if (has_round_side(form->kind)) {
        round_outline(form, local, shown);
    } else if (is_kind(form->kind, KIND_HULL)) {
        hull_outline(form, local, shown);
    } else if (is_kind(form->kind, KIND_TRIANGLES)) {
        triangle_outline(form, direction, shown);
    }
}

KERNEL_FUNCTION bool outline_is_cap(const outline *shown) {
    return (HAS_KIND(KIND_CYLINDER) || HAS_KIND(KIND_CONE)) && shown->shape == OUTLINE_CAP;
}

/* Of so many eighths of a turn. */
KERNEL_FUNCTION float cosine_of_eighths(uint32_t eighths) {
    float size = eighths % 2 ? 0.70710678F : eighths % 4 ? 0.0F : 1.0F;
    return (eighths + 2) & 4U ? -size : size;
}

KERNEL_FUNCTION vector3 outline_corner(const outline *shown, uint32_t corner) {
    const convex *owner = shown->owner;
    if (HAS_KIND(KIND_HULL) && shown->shape == OUTLINE_HULL_FACE) {
        return convex_apply(owner, owner->points[shown->first_corner + corner]);
    }
    if (HAS_KIND(KIND_TRIANGLES) && shown->shape == OUTLINE_TRIANGLE) {
        return basis_axis(&owner->placed.axes, corner);
    }
    if (outline_is_cap(shown)) {
        return add_scaled(add_scaled(shown->span.center, shown->span.u, cosine_of_eighths(corner)),
                          shown->span.v, cosine_of_eighths(corner + 6));
    }
    return box_face_corner(shown->span, corner);
}

#endif
