/* The contacts of two convex solids. Seen along the normal, their outlines overlap in a polygon;
 * each of its corners is a contact, with the gap that the surfaces have there. */
#ifndef PHYSICS_COLLISION_CLIPPING_KERNEL_H
#define PHYSICS_COLLISION_CLIPPING_KERNEL_H

#include "physics/collision/separation.kernel.h"

typedef struct overlap {
    outline first, second;
    vector3 normal;
    float rounding;
    float lowest;      /* a smaller gap is raised to this, */
    float ignored;     /* and one below this is left out */
    bool only_corners; /* of the first outline */
    float least;       /* of the gaps so far */
} overlap;

/* How far along `normal` the point is from the plane of a face. */
KERNEL_FUNCTION float height_over(const outline *face, vector3 point, vector3 normal) {
    return dot(subtract(point, face->span.center), face->normal) *
           kernel_reciprocal(dot(normal, face->normal));
}

KERNEL_FUNCTION interval clip_to_cap(const outline *cap, vector3 start, vector3 end, vector3 normal,
                                     float slack) {
    start = add_scaled(start, normal, -height_over(cap, start, normal));
    vector3 edge = subtract(add_scaled(end, normal, -height_over(cap, end, normal)), start);
    start = subtract(start, cap->span.center);
    float radius = length(cap->span.u) + slack;
    float inverse = safe_reciprocal(dot(edge, edge));
    float middle = -dot(start, edge) * inverse;
    vector3 nearest = add_scaled(start, edge, middle);
    float room = radius * radius - dot(nearest, nearest);
    float reach = kernel_sqrt(kernel_max(room, 0) * inverse);
    return room < 0 ? interval_of(1, 0)
                    : interval_of(kernel_max(middle - reach, 0), kernel_min(middle + reach, 1));
}

/* The part of `span` that is behind the plane through `corner`. */
KERNEL_FUNCTION interval clip_behind(interval span, vector3 start, vector3 end, vector3 corner,
                                     vector3 outward, float slack) {
    float room = slack + 4e-7F * dot(absolute(corner), absolute(outward));
    return clip_below(span, dot(subtract(start, corner), outward) - room,
                      dot(subtract(end, start), outward));
}

/* The part of the edge from `start` (0) to `end` (1) that is over a face, seen along `normal`. */
KERNEL_FUNCTION interval clip_to_face(const outline *face, vector3 start, vector3 end,
                                      vector3 normal, float slack) {
    if (outline_is_cap(face)) {
        return clip_to_cap(face, start, end, normal, slack);
    }
    vector3 up = turned_towards(normal, face->normal);
    interval span = interval_of(0, 1);
    vector3 from = outline_corner(face, face->corner_count - 1);
    vector3 before = subtract(from, outline_corner(face, face->corner_count - 2));
    KERNEL_ROLLED
    for (uint32_t corner = 0; corner < face->corner_count && span.low <= span.high; corner++) {
        vector3 to = outline_corner(face, corner);
        vector3 edge = subtract(to, from);
        span = clip_behind(span, start, end, from, unit_or(cross(edge, up), splat(0)), slack);
        /* The slack would draw a sharp corner out into a long spike. */
        if (face->shape != OUTLINE_RECTANGLE && dot(across_axis(before, up), edge) < 0) {
            span = clip_behind(span, start, end, from, unit_or(across_axis(before, up), splat(0)),
                               slack);
        }
        before = edge;
        from = to;
    }
    return span;
}

/* Adds the ends of the edges of one outline, as far as they are over the other. `side` is 1 for the
 * edges of the first, and -1 for those of the second. */
KERNEL_CALLED void clip_outline(contact_patch *patch, overlap *both, float side) {
    const outline *own = side > 0 ? &both->first : &both->second;
    const outline *face = side > 0 ? &both->second : &both->first;
    vector3 normal = both->normal;
    vector3 end = outline_corner(own, own->corner_count - 1);
    KERNEL_ROLLED
    for (uint32_t corner = 0; corner < own->corner_count; corner++) {
        vector3 start = end;
        end = outline_corner(own, corner);
        interval span = clip_to_face(face, start, end, normal, 2 * patch->tolerance);
        /* A corner is added as the start of an edge. Where edges cross, the first outline's are
         * enough, unless they are the chords of a cap. */
        bool crosses =
            !both->only_corners && (side > 0 || own->corner_count < 3 || outline_is_cap(face));
        uint32_t wanted = span.low > span.high ? 0
                          : span.high < 1 && crosses && own->corner_count > 2
                              ? 2
                              : span.low == 0 || crosses;
        KERNEL_ROLLED
        for (uint32_t index = 0; index < wanted; index++) {
            vector3 point = add_scaled(start, subtract(end, start), index ? span.high : span.low);
            float height = height_over(face, point, normal);
            float gap = kernel_max(side * height, both->lowest);
            if (gap >= both->ignored) {
                vector3 on_first = side > 0 ? point : add_scaled(point, normal, -height);
                patch_add(patch, contact_below(on_first, both->rounding, normal, gap));
                both->least = kernel_min(both->least, gap);
            }
        }
    }
}

/* Segments that lie side by side touch along a line, so the second is widened into a face. */
KERNEL_FUNCTION void widen_if_alongside(overlap *both, float half_width) {
    vector3 own = unit_or(both->first.span.u, both->normal);
    vector3 other = unit_or(both->second.span.u, both->normal);
    vector3 sideways = cross(both->normal, other);
    if (both->first.corner_count == 2 && both->second.corner_count == 2 &&
        fabsf(dot(own, other)) > 0.995F && dot(sideways, sideways) > 0.5F) {
        sideways = normalize(sideways);
        both->second.span.v = scale(sideways, half_width);
        both->second.normal = cross(other, sideways);
        both->second.corner_count = 4;
    }
}

/* The line along a round side moves with any error in the normal. The witness does not. */
KERNEL_FUNCTION void move_side_to_witness(outline *shown, vector3 witness, vector3 normal) {
    if (has_round_side(shown->owner->kind) && shown->corner_count == 2) {
        vector3 sideways = unit_or(cross(shown->span.u, shown->normal), splat(0));
        sideways = across_axis(sideways, normal);
        shown->span.center = add_scaled(shown->span.center, sideways,
                                        dot(subtract(witness, shown->span.center), sideways));
    }
}

KERNEL_FUNCTION void overlap_begin(overlap *both, const convex_pair *pair, vector3 normal) {
    convex_outline(&pair->first, negate(normal), &both->first);
    convex_outline(&pair->second, normal, &both->second);
    both->normal = normal;
    both->rounding = pair->first.rounding;
    both->lowest = -INFINITY;
    both->ignored = -INFINITY;
    both->only_corners = false;
    both->least = INFINITY;
}

/* Takes the exact normal of a face or of a round side, the second solid's first, if it is as good
 * as the one that was found. */
KERNEL_CALLED void prefer_exact_normal(convex_pair *pair) {
    KERNEL_ROLLED
    for (uint32_t index = 0; index < 2; index++) {
        parting found = pair->best;
        outline shown;
        convex_outline(index ? &pair->first : &pair->second,
                       index ? negate(found.normal) : found.normal, &shown);
        vector3 normal = turned_towards(shown.normal, found.normal);
        float distance = dot(pair_probe(pair, normal).at, normal);
        if (distance >= found.distance - 0.05F * pair->tolerance) {
            pair->best = parting_of(normal, distance);
            if (shown.corner_count > 2) {
                return;
            }
        }
    }
}

/* Adds the contacts along the normal that has been found. */
KERNEL_CALLED void pair_add_contacts(contact_patch *patch, const convex_pair *pair) {
    parting apart = pair->best;
    overlap both;
    overlap_begin(&both, pair, apart.normal);
    both.lowest = apart.distance;
    bool has_face = both.first.corner_count > 2;
    if (!has_face || dot(both.first.normal, apart.normal) > -0.999999F) {
        move_side_to_witness(&both.second, pair->witness, apart.normal);
    }
    if (both.second.corner_count < 3 || fabsf(dot(both.second.normal, apart.normal)) < 0.999999F) {
        move_side_to_witness(&both.first, pair->witness, apart.normal);
    }
    widen_if_alongside(&both, 30 * patch->tolerance);
    if (both.second.corner_count > 2) {
        clip_outline(patch, &both, 1);
    }
    if (has_face) {
        clip_outline(patch, &both, -1);
    }
    if (both.least > apart.distance + 0.5F * patch->tolerance) {
        patch_add(patch, contact_below(pair->witness, both.rounding, apart.normal, apart.distance));
    }
}

/* From the second solid, which lies along the axes, towards the origin. */
KERNEL_FUNCTION vector3 guess_normal(const convex *second) {
    vector3 seen = negate(second->placed.center);
    if (!is_kind(second->kind, KIND_HULL)) {
        return point_from_box(seen, second->placed.half).normal;
    }
    parting best = parting_of(axis_vector(2), -INFINITY);
    KERNEL_ROLLED
    for (uint32_t index = 0; index < second->face_count; index++) {
        const hull_face face = kernel_load(&second->faces[index]);
        float distance = dot(face.normal, seen) - face.height;
        best = distance > best.distance ? parting_of(face.normal, distance) : best;
    }
    return best.normal;
}

/* The plane faces along z, and is `height` below the origin. */
KERNEL_FUNCTION void collide_convex_plane(contact_patch *patch, const convex *form, float height) {
    outline shown;
    convex_outline(form, vector(0, 0, -1), &shown);
    KERNEL_ROLLED
    for (uint32_t index = 0; index < shown.corner_count; index++) {
        vector3 corner = outline_corner(&shown, index);
        patch_add(patch, contact_below(corner, 0, axis_vector(2), height + corner.z));
    }
}

#endif
