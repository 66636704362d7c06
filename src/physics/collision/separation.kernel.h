/* The direction in which two convex solids are furthest apart, or overlap least.
 *
 * Their difference is the set of all (point of the first) - (point of the second). GJK finds its
 * nearest point to the origin. If it holds the origin, a few steps of EPA find the way out roughly,
 * and GJK refines that on solids that are moved apart along it. Every direction that is tried is
 * measured on the solids themselves and the best is kept, so rounding or a limit on the steps can
 * make the distance too small, but never too large. */
#ifndef PHYSICS_COLLISION_SEPARATION_KERNEL_H
#define PHYSICS_COLLISION_SEPARATION_KERNEL_H

#include "physics/collision/convex.kernel.h"

enum {
    GJK_STEPS = 32,
    REFINING_ROUNDS = 6,
    EPA_POINTS = 20,
    EPA_FACES = 2 * EPA_POINTS - 4,
};

/* Distances are between cores. */
typedef struct convex_pair {
    convex first, second;
    float tolerance;
    parting best;
    vector3 witness; /* the point of the first that is nearest, or deepest */
} convex_pair;

typedef struct difference_point {
    vector3 at;
    vector3 on_first;
} difference_point;

typedef struct simplex {
    difference_point points[3];
    uint32_t count;
} simplex;

/* The point of the difference that is lowest along the unit vector `normal`. */
KERNEL_CALLED difference_point pair_probe(convex_pair *pair, vector3 normal) {
    vector3 on_first = convex_furthest(&pair->first, negate(normal));
    difference_point lowest = {subtract(on_first, convex_furthest(&pair->second, normal)),
                               on_first};
    if (dot(lowest.at, normal) > pair->best.distance) {
        pair->best = parting_of(normal, dot(lowest.at, normal));
    }
    return lowest;
}

/* A place on the simplex that a new point makes with two old ones. */
typedef struct simplex_place {
    vector3 at;
    float weights[2]; /* of the old points */
} simplex_place;

/* `at` is built from cross products, which keeps its direction true however short it is. */
KERNEL_FUNCTION simplex_place nearest_on_edge(vector3 start, vector3 edge) {
    float inverse = safe_reciprocal(dot(edge, edge));
    float t = clamp(-dot(start, edge) * inverse, 0, 1);
    simplex_place place = {t > 0 && t < 1 ? cross(scale(cross(edge, start), inverse), edge)
                                          : add_scaled(start, edge, t),
                           {t, 0}};
    return place;
}

/* At an infinite distance unless it is inside the triangle. */
KERNEL_FUNCTION simplex_place nearest_on_face(vector3 start, vector3 first, vector3 second) {
    vector3 normal = cross(first, second);
    float squared = dot(normal, normal);
    vector3 scaled = scale(normal, kernel_reciprocal(squared));
    simplex_place place = {scale(normal, dot(scaled, start)),
                           {dot(cross(second, start), scaled), dot(cross(start, first), scaled)}};
    bool is_inside = squared > 1e-11F * dot(first, first) * dot(second, second) &&
                     place.weights[0] > 0 && place.weights[1] > 0 &&
                     place.weights[0] + place.weights[1] <= 1;
    place.at = is_inside ? place.at : splat(INFINITY);
    return place;
}

KERNEL_FUNCTION bool simplex_encloses(const simplex *held, vector3 added, vector3 origin) {
    vector3 a = subtract(held->points[0].at, added);
    vector3 b = subtract(held->points[1].at, added);
    vector3 c = subtract(held->points[2].at, added);
    vector3 target = subtract(origin, added);
    vector3 weights =
        vector(dot(cross(b, c), target), dot(cross(c, a), target), dot(cross(a, b), target));
    return held->count == 3 && smallest(scale(weights, copysignf(1, dot(cross(a, b), c)))) >= 0;
}

/* Keeps `added` and the old points that span the place nearest to `origin`. Returns that place as
 * seen from there. */
KERNEL_FUNCTION difference_point simplex_advance(simplex *held, difference_point added,
                                                 vector3 origin) {
    vector3 start = subtract(added.at, origin);
    simplex_place best = {start, {0, 0}};
    difference_point kept[2] = {added, added};
    KERNEL_ROLLED
    for (uint32_t index = 0; index < held->count; index++) {
        difference_point own = held->points[index];
        difference_point next = held->points[index + 1 < held->count ? index + 1 : 0];
        vector3 edge = subtract(own.at, added.at);
        simplex_place place = nearest_on_face(start, edge, subtract(next.at, added.at));
        bool is_face = place.at.x < INFINITY;
        place = is_face ? place : nearest_on_edge(start, edge);
        /* A face is never further than its edges, whatever rounding says. */
        float bias = is_face ? 0.999999F : best.weights[1] > 0 ? 1.000001F : 1.0F;
        if (dot(place.at, place.at) * bias <= dot(best.at, best.at)) {
            best = place;
            kept[0] = own;
            kept[1] = next;
        }
    }
    held->points[0] = added;
    held->points[1] = kept[0];
    held->points[2] = kept[1];
    held->count = best.weights[1] > 0 ? 3 : best.weights[0] > 0 ? 2 : 1;
    vector3 weights =
        vector(1 - best.weights[0] - best.weights[1], best.weights[0], best.weights[1]);
    difference_point nearest = {
        best.at, combine(weights, added.on_first, kept[0].on_first, kept[1].on_first)};
    return nearest;
}

/* GJK: how far the difference is from `origin` at most. Stops once the pair is `enough` apart. */
KERNEL_FUNCTION float pair_approach(convex_pair *pair, simplex *held, vector3 origin,
                                    float enough) {
    vector3 normal = pair->best.normal;
    float precision = 1e-3F * pair->tolerance;
    float distance = INFINITY;
    float least = INFINITY;
    held->count = 0;
    KERNEL_ROLLED
    for (uint32_t step = 0; step < GJK_STEPS; step++) {
        difference_point added = pair_probe(pair, normal);
        vector3 seen = subtract(added.at, origin);
        if (pair->best.distance >= enough ||
            distance - dot(seen, normal) <=
                precision + 3e-7F * dot(absolute(seen), absolute(normal))) {
            break;
        }
        bool is_apart = pair->best.distance > dot(origin, pair->best.normal);
        if (!is_apart && simplex_encloses(held, added.at, origin)) {
            return 0;
        }
        difference_point nearest = simplex_advance(held, added, origin);
        distance = length(nearest.at);
        if (distance <= least * 1.000001F) {
            least = distance;
            pair->witness = nearest.on_first;
        }
        if (!(distance > precision)) {
            break;
        }
        normal = scale(nearest.at, kernel_reciprocal(distance));
    }
    return least;
}

/* Inside the difference. A face holds three indices in its bytes, clockwise from outside. */
typedef struct polytope {
    vector3 points[EPA_POINTS];
    uint32_t faces[EPA_FACES];
    uint32_t point_count, face_count;
} polytope;

KERNEL_FUNCTION uint32_t polytope_face(uint32_t first, uint32_t second, uint32_t third) {
    return first | second << 8U | third << 16U;
}

KERNEL_FUNCTION uint32_t polytope_corner(uint32_t face, uint32_t corner) {
    return face >> (8 * corner) & 0xffU;
}

/* The face's inward normal, and how far `point` is outside it; -INFINITY if it has no area. */
KERNEL_FUNCTION parting polytope_side(const polytope *inner, uint32_t face, vector3 point) {
    vector3 start = inner->points[polytope_corner(face, 0)];
    vector3 first = subtract(inner->points[polytope_corner(face, 1)], start);
    vector3 second = subtract(inner->points[polytope_corner(face, 2)], start);
    vector3 normal = cross(first, second);
    bool has_area = dot(normal, normal) > 1e-12F * dot(first, first) * dot(second, second);
    normal = normalize(normal);
    return parting_of(normal, has_area ? dot(subtract(start, point), normal) : -INFINITY);
}

/* Replaces the faces that see `added` by a fan from it to their rim. */
KERNEL_FUNCTION void polytope_grow(polytope *inner, vector3 added, float precision) {
    uint32_t edges[EPA_POINTS]; /* bit j of word i: a face that goes had the edge from i to j */
    KERNEL_ROLLED
    for (uint32_t index = 0; index < inner->point_count; index++) {
        edges[index] = 0;
    }
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < inner->face_count; index++) {
        uint32_t face = inner->faces[index];
        if (polytope_side(inner, face, added).distance > precision) {
            KERNEL_UNROLLED
            for (uint32_t corner = 0; corner < 3; corner++) {
                edges[polytope_corner(face, corner)] |= 1U
                                                        << polytope_corner(face, next_axis(corner));
            }
        } else {
            inner->faces[count++] = face;
        }
    }
    KERNEL_ROLLED
    for (uint32_t from = 0; from < inner->point_count; from++) {
        KERNEL_ROLLED
        for (uint32_t to = 0; edges[from] >> to && count < EPA_FACES; to++) {
            if (edges[from] >> to & ~(edges[to] >> from) & 1U) {
                inner->faces[count++] = polytope_face(from, to, inner->point_count);
            }
        }
    }
    inner->face_count = count;
    inner->points[inner->point_count++] = added;
}

/* A point of the difference well away from the line through two others. */
KERNEL_FUNCTION vector3 pair_point_beside(convex_pair *pair, vector3 start, vector3 end) {
    vector3 axis = unit_or(subtract(end, start), axis_vector(2));
    vector3 normal = perpendicular(axis);
    vector3 best = start;
    float most = 0;
    KERNEL_ROLLED
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        vector3 point = pair_probe(pair, normal).at;
        float reach = dot(subtract(start, point), normal);
        best = reach > most ? point : best;
        most = kernel_max(reach, most);
        normal = cross(axis, normal);
    }
    return best;
}

/* EPA, from the two sides of GJK's last triangle. */
KERNEL_CALLED void pair_find_way_out(convex_pair *pair, basis corners, bool has_third) {
    polytope inner;
    inner.points[0] = corners.x;
    inner.points[1] = corners.y;
    inner.points[2] = has_third ? corners.z : pair_point_beside(pair, corners.x, corners.y);
    inner.faces[0] = polytope_face(0, 1, 2);
    inner.faces[1] = polytope_face(0, 2, 1);
    inner.point_count = 3;
    inner.face_count = 2;
    for (;;) {
        parting nearest = parting_of(splat(0), -INFINITY);
        KERNEL_ROLLED
        for (uint32_t index = 0; index < inner.face_count; index++) {
            parting side = polytope_side(&inner, inner.faces[index], splat(0));
            nearest = side.distance > nearest.distance ? side : nearest;
        }
        if (nearest.distance == -INFINITY) {
            return;
        }
        vector3 added = pair_probe(pair, nearest.normal).at;
        if (nearest.distance - pair->best.distance < 0.1F * pair->tolerance ||
            inner.point_count == EPA_POINTS) {
            return;
        }
        polytope_grow(&inner, added, 1e-3F * pair->tolerance);
    }
}

/* Sets `best` and `witness`, starting from a guess at the normal. False if the solids are no nearer
 * than `margin`. */
KERNEL_CALLED bool pair_separate(convex_pair *pair, vector3 guess, float margin) {
    float enough = margin + pair->first.rounding;
    float tolerance = pair->tolerance;
    pair->best = parting_of(guess, -INFINITY);
    pair->witness = splat(0);
    simplex held = {{{guess, guess}, {guess, guess}, {guess, guess}}, 0};
    vector3 origin = splat(0);
    KERNEL_ROLLED
    for (uint32_t round = 0; round <= REFINING_ROUNDS; round++) {
        float before = pair->best.distance;
        float at_most = pair_approach(pair, &held, origin, enough);
        float reached = pair->best.distance;
        if (reached >= kernel_min(enough, 10 * tolerance) || reached - before < 0.02F * tolerance) {
            break;
        }
        if (round == 0 && reached < kernel_min(at_most - 0.1F * tolerance, 0)) {
            basis corners = {held.points[0].at, held.points[1].at, held.points[2].at};
            pair_find_way_out(pair, corners, held.count == 3);
        }
        origin = scale(pair->best.normal, pair->best.distance - 20 * tolerance);
    }
    return pair->best.distance < enough && pair->best.distance > -INFINITY;
}

#endif
