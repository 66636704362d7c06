/* Spheres and capsules against each other, planes and boxes, in closed form. A sphere is a capsule
 * without length, so that a GPU's threads take one path for both. */
#ifndef PHYSICS_COLLISION_ROUNDED_KERNEL_H
#define PHYSICS_COLLISION_ROUNDED_KERNEL_H

#include "physics/collision/segment.kernel.h"
#include "physics/collision/solid.kernel.h"

/* The sine of the angle within which a capsule lies along another, or along a box's edge. */
#define ALONGSIDE_SINE 0.2F

/* A place on a capsule's core, and its distance from the other solid. */
typedef struct core_touch {
    float t;
    parting apart;
} core_touch;

/* The second has an infinite distance if there is only one. */
typedef struct core_touches {
    core_touch first, second;
} core_touches;

KERNEL_FUNCTION core_touch touch_of(float t, parting apart) {
    core_touch made = {t, apart};
    return made;
}

KERNEL_FUNCTION core_touches touches_of(core_touch first, core_touch second) {
    core_touches made = {first, second};
    return made;
}

KERNEL_FUNCTION core_touches touches_once(core_touch only) {
    return touches_of(only, touch_of(only.t, parting_of(only.apart.normal, INFINITY)));
}

/* The ends of the stretch that lies along the other solid. The nearest place stands in for the end
 * next to it, unless it is between them and no nearer, where it would wander. */
KERNEL_FUNCTION core_touches touches_along(core_touch nearest, core_touch low, core_touch high,
                                           float radius) {
    float ends = kernel_min(low.apart.distance, high.apart.distance);
    if (nearest.t > low.t && nearest.t < high.t &&
        ends <= nearest.apart.distance + CONTACT_TOLERANCE * radius) {
        return touches_of(low, high);
    }
    return 2 * nearest.t < low.t + high.t ? touches_of(nearest, high) : touches_of(low, nearest);
}

KERNEL_FUNCTION line_segment core_of(const solid *form, vector3 center, quaternion rotation) {
    line_segment core = {center, basis_of(rotation).z,
                         is_kind(form->kind, KIND_CAPSULE) ? form->size.z : 0};
    return core;
}

KERNEL_FUNCTION core_touches core_on_plane(line_segment core, vector3 normal) {
    float height = dot(core.center, normal);
    float rise = core.reach * dot(core.axis, normal);
    return touches_of(
        touch_of(-core.reach, parting_of(normal, height - rise)),
        touch_of(core.reach, parting_of(normal, core.reach > 0 ? height + rise : INFINITY)));
}

/* `other` is centred on the origin. `escape` is the normal where the two cores meet. */
KERNEL_FUNCTION core_touch touch_capsule(line_segment core, float t, line_segment other,
                                         float radius, vector3 escape) {
    vector3 point = segment_at(core, t);
    float along = clamp(dot(point, other.axis), -other.reach, other.reach);
    vector3 between = add_scaled(point, other.axis, -along);
    float distance = length(between);
    bool is_clear = distance > 1e-5F * (radius + other.reach);
    return touch_of(t, parting_of(is_clear ? scale(between, kernel_reciprocal(distance)) : escape,
                                  distance - radius));
}

KERNEL_FUNCTION core_touches core_on_capsule(line_segment core, line_segment other, float radius,
                                             float margin) {
    vector3 across = cross(core.axis, other.axis);
    float sine_squared = dot(across, across);
    float cosine = dot(core.axis, other.axis);
    float middle = -dot(core.center, core.axis);
    float t = dot(cross(other.axis, core.center), across) * safe_reciprocal(sine_squared);
    t = clamp(t, -core.reach, core.reach);
    float along = clamp(dot(core.center, other.axis) + t * cosine, -other.reach, other.reach);
    t = clamp(middle + along * cosine, -core.reach, core.reach);
    vector3 escape = sine_squared > 1e-8F ? scale(across, kernel_rsqrt(sine_squared))
                                          : perpendicular(other.axis);
    core_touch nearest = touch_capsule(core, t, other, radius, escape);
    float low = kernel_max(middle - fabsf(cosine) * other.reach, -core.reach);
    float high = kernel_min(middle + fabsf(cosine) * other.reach, core.reach);
    if (!HAS_KIND(KIND_CAPSULE) || sine_squared > ALONGSIDE_SINE * ALONGSIDE_SINE ||
        high - low <= 0.02F * core.reach || nearest.apart.distance >= margin) {
        return touches_once(nearest);
    }
    return touches_along(nearest, touch_capsule(core, low, other, radius, escape),
                         touch_capsule(core, high, other, radius, escape), radius);
}

/* The stretch of the core that lies over the box's face along `face_axis`, or along an edge of it
 * that `normal` leans over. */
KERNEL_FUNCTION interval core_over_face(line_segment core, vector3 half, uint32_t face_axis,
                                        vector3 normal) {
    interval span = interval_of(-core.reach, core.reach);
    KERNEL_UNROLLED
    for (uint32_t axis = 0; axis < 3; axis++) {
        float rate = component(core.axis, axis);
        if (axis != face_axis && (component(normal, axis) == 0 || fabsf(rate) > ALONGSIDE_SINE)) {
            span = clip_to_slab(span, component(core.center, axis), rate, component(half, axis));
        }
    }
    return span;
}

/* For a core that enters the box: the shortest way out is across a face, or past an edge. */
KERNEL_FUNCTION core_touches core_in_box(line_segment core, vector3 half, float inside) {
    parting best = parting_of(axis_vector(2), -INFINITY);
    KERNEL_ROLLED
    for (uint32_t index = 0; index < 6; index++) {
        vector3 axis = index < 3 ? axis_vector(index) : cross(axis_vector(index - 3), core.axis);
        if (dot(axis, axis) > 1e-6F) {
            axis = turned_towards(normalize(axis), core.center);
            float distance = dot(axis, core.center) - dot(absolute(axis), half) -
                             core.reach * fabsf(dot(axis, core.axis));
            best = distance > best.distance ? parting_of(axis, distance) : best;
        }
    }
    uint32_t face = largest_axis(absolute(best.normal));
    interval span = core_over_face(core, half, face, splat(0));
    span = interval_of(kernel_min(span.low, inside), kernel_max(span.high, inside));
    float lean = component(best.normal, face);
    float height = lean * component(core.center, face) - fabsf(lean) * component(half, face);
    float rise = lean * component(core.axis, face);
    float deepest = rise > 0 ? span.low : span.high;
    float other = rise > 0 ? span.high : span.low;
    if (span.high - span.low <= 0.02F * core.reach) {
        return touches_once(touch_of(deepest, best));
    }
    return touches_of(touch_of(deepest, best),
                      touch_of(other, parting_of(best.normal, height + other * rise)));
}

KERNEL_FUNCTION core_touch touch_box(line_segment core, float t, vector3 half) {
    return touch_of(t, point_from_box(segment_at(core, t), half));
}

/* In the box's frame. */
KERNEL_FUNCTION core_touches core_on_box(line_segment core, float radius, vector3 half) {
    if (!HAS_KIND(KIND_CAPSULE) || core.reach == 0) {
        return touches_once(touch_box(core, 0, half));
    }
    core_touch nearest = touch_box(core, segment_nearest_box(core, half), half);
    if (nearest.apart.distance < CONTACT_TOLERANCE * radius + 1e-6F * core.reach) {
        return core_in_box(core, half, nearest.t);
    }
    vector3 normal = nearest.apart.normal;
    interval span = core_over_face(core, half, largest_axis(absolute(normal)), normal);
    if (span.high - span.low <= 0.02F * core.reach) {
        return touches_once(nearest);
    }
    return touches_along(nearest, touch_box(core, span.low, half), touch_box(core, span.high, half),
                         radius);
}

/* The second solid is a sphere, a capsule, a box or a plane. */
KERNEL_FUNCTION uint32_t collide_rounded(const solid *first, pose first_pose, const solid *second,
                                         pose second_pose, float margin, contact_point *found) {
    float radius = first->size.x;
    line_segment core =
        core_of(first, subtract(first_pose.position, second_pose.position), first_pose.rotation);
    core_touches both;
    if (is_kind(second->kind, KIND_PLANE)) {
        both = core_on_plane(core, basis_of(second_pose.rotation).z);
    } else if (is_kind(second->kind, KIND_BOX)) {
        basis axes = basis_of(second_pose.rotation);
        line_segment local = {basis_apply_back(&axes, core.center),
                              basis_apply_back(&axes, core.axis), core.reach};
        both = core_on_box(local, radius, second->size);
        both.first.apart.normal = basis_apply(&axes, both.first.apart.normal);
        both.second.apart.normal = basis_apply(&axes, both.second.apart.normal);
    } else {
        both = core_on_capsule(core, core_of(second, splat(0), second_pose.rotation),
                               second->size.x, margin + radius);
    }
    bool has_first = both.first.apart.distance - radius < margin;
    bool has_second = both.second.apart.distance - radius < margin;
    core_touch leading = has_first ? both.first : both.second;
    core.center = first_pose.position;
    found[0] = contact_below(segment_at(core, leading.t), radius, leading.apart.normal,
                             leading.apart.distance);
    if (has_first && has_second) {
        found[1] = contact_below(segment_at(core, both.second.t), radius, both.second.apart.normal,
                                 both.second.apart.distance);
    }
    return (uint32_t)has_first + (uint32_t)has_second;
}

#endif
