/* A box against a plane, and against another box: separating axes, then one face clipped to
 * another. */
#ifndef PHYSICS_COLLISION_BOXES_KERNEL_H
#define PHYSICS_COLLISION_BOXES_KERNEL_H

#include "physics/collision/patch.kernel.h"
#include "physics/collision/segment.kernel.h"

typedef struct placed_box {
    basis axes;
    vector3 center, half;
} placed_box;

/* The corners are center +- u +- v. */
typedef struct box_face {
    vector3 center, u, v;
} box_face;

KERNEL_FUNCTION vector3 basis_axis(const basis *axes, uint32_t axis) {
    return axis == 0 ? axes->x : axis == 1 ? axes->y : axes->z;
}

/* The half sizes of the upright box around one that lies along `axes`. */
KERNEL_FUNCTION vector3 basis_reach(const basis *axes, vector3 half) {
    return combine(half, absolute(axes->x), absolute(axes->y), absolute(axes->z));
}

KERNEL_FUNCTION uint32_t next_axis(uint32_t axis) {
    return axis == 2 ? 0 : axis + 1;
}

KERNEL_FUNCTION vector3 box_arm(const placed_box *block, uint32_t axis) {
    return scale(basis_axis(&block->axes, axis), component(block->half, axis));
}

KERNEL_FUNCTION float box_reach(const placed_box *block, vector3 direction) {
    return dot(absolute(basis_apply_back(&block->axes, direction)), block->half);
}

/* The face that looks most nearly along `direction`; u x v points out of it. */
KERNEL_FUNCTION box_face box_face_towards(const placed_box *block, vector3 direction) {
    vector3 local = basis_apply_back(&block->axes, direction);
    uint32_t axis = largest_axis(absolute(local));
    float side = copysignf(1, component(local, axis));
    box_face face = {add_scaled(block->center, box_arm(block, axis), side),
                     scale(box_arm(block, next_axis(axis)), side),
                     box_arm(block, next_axis(next_axis(axis)))};
    return face;
}

/* Anticlockwise, and round again after 3. */
KERNEL_FUNCTION vector3 box_face_corner(box_face face, uint32_t corner) {
    return add_scaled(add_scaled(face.center, face.u, (corner + 1) & 2U ? -1.0F : 1.0F), face.v,
                      corner & 2U ? -1.0F : 1.0F);
}

KERNEL_FUNCTION uint32_t collide_box_plane(vector3 half, pose box_pose, pose plane_pose,
                                           float margin, contact_point *found) {
    vector3 normal = basis_of(plane_pose.rotation).z;
    placed_box block = {basis_of(box_pose.rotation), splat(0), half};
    box_face face = box_face_towards(&block, negate(normal));
    float height = dot(subtract(box_pose.position, plane_pose.position), normal);
    uint32_t count = 0;
    KERNEL_UNROLLED
    for (uint32_t index = 0; index < 4; index++) {
        vector3 corner = box_face_corner(face, index);
        float distance = height + dot(corner, normal);
        if (distance < margin) {
            found[count++] = contact_below(add(box_pose.position, corner), 0, normal, distance);
        }
    }
    return count;
}

KERNEL_FUNCTION parting boxes_along(const placed_box *first, const placed_box *second,
                                    vector3 axis) {
    float offset = dot(subtract(first->center, second->center), axis);
    return parting_of(scale(axis, copysignf(1, offset)),
                      fabsf(offset) - box_reach(first, axis) - box_reach(second, axis));
}

/* The best of the 15 axes. The second box's faces are preferred to the first's, and those to pairs
 * of edges, so that the choice holds still while boxes rest. The second lies along the axes. */
KERNEL_FUNCTION parting boxes_best_axis(const placed_box *first, const placed_box *second,
                                        float tolerance) {
    vector3 offset = subtract(first->center, second->center);
    vector3 reach = basis_reach(&first->axes, first->half);
    vector3 gaps = subtract(absolute(offset), add(reach, second->half));
    parting best =
        parting_of(turned_towards(axis_vector(largest_axis(gaps)), offset), largest(gaps));
    float to_beat = best.distance + 0.5F * tolerance;
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 3; axis++) {
        parting tried = boxes_along(first, second, basis_axis(&first->axes, axis));
        best = tried.distance > to_beat ? tried : best;
        to_beat = kernel_max(to_beat, tried.distance);
    }
    to_beat = best.distance + tolerance;
    KERNEL_ROLLED
    for (uint32_t own = 0; own < 3; own++) {
        KERNEL_UNROLLED
        for (uint32_t other = 0; other < 3; other++) {
            vector3 axis = cross(basis_axis(&first->axes, own), axis_vector(other));
            if (dot(axis, axis) > 1e-6F) {
                parting tried = boxes_along(first, second, normalize(axis));
                best = tried.distance > to_beat ? tried : best;
                to_beat = kernel_max(to_beat, tried.distance);
            }
        }
    }
    return best;
}

/* For boxes that `normal` separates: one of their nearest points lies on an edge. The distance is
 * `margin` if it is no less. */
KERNEL_FUNCTION parting boxes_distance(placed_box first, placed_box second, vector3 normal,
                                       float margin) {
    parting best = parting_of(normal, margin);
    KERNEL_ROLLED
    for (uint32_t index = 0; index < 24; index++) {
        float side = index < 12 ? 1.0F : -1.0F;
        placed_box own = index < 12 ? first : second;
        placed_box other = index < 12 ? second : first;
        uint32_t axis = index / 4 % 3;
        box_face middle = {subtract(own.center, other.center), box_arm(&own, next_axis(axis)),
                           box_arm(&own, next_axis(next_axis(axis)))};
        line_segment edge = {box_face_corner(middle, index), basis_axis(&own.axes, axis),
                             component(own.half, axis)};
        float least = side * dot(edge.center, normal) - box_reach(&other, normal) -
                      edge.reach * fabsf(dot(edge.axis, normal));
        if (least >= best.distance) {
            continue;
        }
        line_segment local = {basis_apply_back(&other.axes, edge.center),
                              basis_apply_back(&other.axes, edge.axis), edge.reach};
        float t = segment_nearest_box(local, other.half);
        parting found = point_from_box(segment_at(local, t), other.half);
        if (found.distance < best.distance) {
            best = parting_of(scale(basis_apply(&other.axes, found.normal), side), found.distance);
        }
    }
    return best;
}

/* One box's face, with a face of the other box given in its frame. */
typedef struct face_pair {
    basis axes; /* x and y lie in the face; z is the contacts' normal, turned out of it */
    vector3 center;
    float half_x, half_y;
    box_face other;
} face_pair;

KERNEL_FUNCTION face_pair boxes_facing(const placed_box *first, const placed_box *second,
                                       vector3 normal, float tolerance) {
    bool is_on_first = largest(absolute(basis_apply_back(&first->axes, normal))) >
                       largest(absolute(normal)) + 1e-6F;
    box_face upper = box_face_towards(first, negate(normal));
    box_face lower = box_face_towards(second, normal);
    box_face own = is_on_first ? upper : lower;
    box_face other = is_on_first ? lower : upper;
    basis axes = {normalize(own.u), normalize(own.v), is_on_first ? negate(normal) : normal};
    vector3 outward = cross(axes.x, axes.y);
    vector3 height = scale(outward, kernel_reciprocal(dot(outward, axes.z)));
    basis inverse = {add_scaled(axes.x, height, -dot(axes.x, axes.z)),
                     add_scaled(axes.y, height, -dot(axes.y, axes.z)), height};
    /* With room to spare, so that a face of the same size keeps its four corners. */
    face_pair pair = {axes,
                      own.center,
                      dot(own.u, axes.x) + tolerance,
                      dot(own.v, axes.y) + tolerance,
                      {basis_apply_back(&inverse, subtract(other.center, own.center)),
                       basis_apply_back(&inverse, other.u), basis_apply_back(&inverse, other.v)}};
    return pair;
}

/* Adds a point of the other face, and returns its separation, which is at least the boxes'. */
KERNEL_FUNCTION float add_over_face(contact_patch *patch, const face_pair *pair, parting apart,
                                    vector3 point) {
    float separation = kernel_max(point.z, apart.distance);
    vector3 midway = basis_apply(&pair->axes, vector(point.x, point.y, 0.5F * separation));
    patch_add(patch, contact_of(add(pair->center, midway), apart.normal, separation));
    return separation;
}

/* Adds the corners of the overlap of the two faces, and returns their least separation. */
KERNEL_FUNCTION float clip_box_faces(contact_patch *patch, const face_pair *pair, parting apart) {
    box_face other = pair->other;
    float least = INFINITY;
    bool is_cut = false;
    KERNEL_ROLLED
    for (uint32_t corner = 0; corner < 4; corner++) {
        vector3 start = box_face_corner(other, corner);
        vector3 edge = subtract(box_face_corner(other, corner + 1), start);
        interval span = clip_to_slab(interval_of(0, 1), start.x, edge.x, pair->half_x);
        span = clip_to_slab(span, start.y, edge.y, pair->half_y);
        is_cut = is_cut || span.low > 0 || span.high < 1;
        uint32_t ends = span.low > span.high ? 0 : span.high < 1 ? 2 : 1;
        KERNEL_ROLLED
        for (uint32_t end = 0; end < ends; end++) {
            vector3 point = add_scaled(start, edge, end ? span.high : span.low);
            least = kernel_min(least, add_over_face(patch, pair, apart, point));
        }
    }
    float inverse = safe_reciprocal(other.u.x * other.v.y - other.u.y * other.v.x);
    KERNEL_ROLLED
    for (uint32_t corner = 0; is_cut && corner < 4; corner++) {
        float x = ((corner + 1) & 2U ? -pair->half_x : pair->half_x) - other.center.x;
        float y = (corner & 2U ? -pair->half_y : pair->half_y) - other.center.y;
        float u = (x * other.v.y - y * other.v.x) * inverse;
        float v = (y * other.u.x - x * other.u.y) * inverse;
        if (fabsf(u) <= 1 && fabsf(v) <= 1) {
            vector3 point = add_scaled(add_scaled(other.center, other.u, u), other.v, v);
            least = kernel_min(least, add_over_face(patch, pair, apart, point));
        }
    }
    return least;
}

/* The second box lies along the axes. */
KERNEL_FUNCTION void collide_boxes(contact_patch *patch, const placed_box *first,
                                   const placed_box *second) {
    float tolerance = patch->tolerance;
    parting apart = parting_of(axis_vector(2), 0);
    /* An axis is right if the faces are as near as it says. If not, a face was preferred that the
     * other box passes by; or the boxes are apart, past an edge or a corner. */
    KERNEL_ROLLED
    for (uint32_t attempt = 0; attempt < 3; attempt++) {
        bool is_exact = attempt > 0 && apart.distance > 0;
        if (attempt == 2 && !is_exact) {
            return;
        }
        patch->count = 0;
        apart = is_exact ? boxes_distance(*first, *second, apart.normal, patch->margin)
                         : boxes_best_axis(first, second, attempt ? 0 : tolerance);
        if (!(apart.distance < patch->margin)) {
            return;
        }
        face_pair pair = boxes_facing(first, second, apart.normal, tolerance);
        if (clip_box_faces(patch, &pair, apart) <= apart.distance + tolerance || is_exact) {
            return;
        }
    }
}

#endif
