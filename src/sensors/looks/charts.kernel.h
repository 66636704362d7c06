/* Texture coordinates at a hit, and how quickly they change across the ray. */
#ifndef SENSORS_LOOKS_CHARTS_KERNEL_H
#define SENSORS_LOOKS_CHARTS_KERNEL_H

#include "sensors/looks/looks.kernel.h"
#include "sensors/world/world.kernel.h"

/* A hit, in shape space. */
typedef struct hit_spot {
    const placement *placed;
    vector3 point, direction;
    vector3 flat_normal; /* of any length */
    vector3 within_face; /* of a mesh: the point, from the triangle's first corner */
    vector3 weights;     /* of a mesh: those of the triangle's corners */
    uint32_t part;       /* a triangle, or a shape's face */
    float width;         /* of the beam, in the world */
} hit_spot;

typedef struct uv_chart {
    float u, v;
    vector3 u_slope, v_slope; /* gradients */
} uv_chart;

KERNEL_FUNCTION uv_chart chart_along(vector3 point, vector3 u_slope, vector3 v_slope) {
    uv_chart made = {dot(point, u_slope) + 0.5F, dot(point, v_slope) + 0.5F, u_slope, v_slope};
    return made;
}

/* The whole picture on a flat face, as it is seen from outside: upright on the sides. */
KERNEL_FUNCTION uv_chart face_chart(vector3 point, vector3 outward) {
    vector3 up = outward.z != 0 ? vector(0, 0.5F, 0) : vector(0, 0, 0.5F);
    return chart_along(point, cross(up, outward), up);
}

/* u goes once around z, from -x. v goes evenly along the outline, from the bottom to the top. */
KERNEL_FUNCTION uv_chart curved_chart(solid_kind solid, vector3 point) {
    const float pi = 3.14159265F;
    float square = kernel_max(point.x * point.x + point.y * point.y, 1e-12F);
    float across = kernel_rsqrt(square);
    uv_chart made = {atan2f(point.y, point.x) * (0.5F / pi) + 0.5F, 0.5F * point.z + 0.5F,
                     scale(vector(-point.y, point.x, 0), across * across * (0.5F / pi)),
                     vector(0, 0, 0.5F)};
    if (shape_is(solid.shape, SHAPE_SPHERE) || shape_is(solid.shape, SHAPE_CAPSULE)) {
        float spine = clamp(point.z, -solid.half_length, solid.half_length);
        float height = point.z - spine;
        float pace = kernel_reciprocal(2 * solid.half_length + pi);
        made.v = (spine + atan2f(height, square * across)) * pace + 0.5F;
        made.v_slope = scale(vector(-height * point.x, -height * point.y, square), across * pace);
    }
    return made;
}

KERNEL_FUNCTION vector3 from_y_up(vector3 given, bool is_turned) {
    return is_turned ? vector(given.x, -given.z, given.y) : given;
}

KERNEL_FUNCTION vector3 to_y_up(vector3 given, bool is_turned) {
    return is_turned ? vector(given.x, given.z, -given.y) : given;
}

KERNEL_FUNCTION uv_chart shape_chart(const hit_spot *at, uint32_t kind) {
    bool is_turned = (kind & KIND_TURNED) != 0;
    uint32_t face = at->part % FACE_INSIDE;
    vector3 point = from_y_up(at->point, is_turned);
    uv_chart made;
    if (source_is(kind, SOURCE_ROUND) && face == FACE_CURVED) {
        made = curved_chart(at->placed->solid, point);
    } else {
        vector3 outward = shape_normal(SHAPE_CUBE, 0, face, at->point);
        made = face_chart(point, from_y_up(outward, is_turned));
    }
    made.u_slope = to_y_up(made.u_slope, is_turned);
    made.v_slope = to_y_up(made.v_slope, is_turned);
    return made;
}

/* Turns gradients along the surface, in shape space, into those for a shift of the ray, in the
 * world. They grow as the ray grazes, but only along the direction in which it does. */
KERNEL_FUNCTION uv_chart chart_across_ray(const hit_spot *at, uv_chart local) {
    vector3 lean = scale(at->flat_normal, -safe_reciprocal(dot(at->flat_normal, at->direction)));
    const affine *to_shape = &at->placed->to_shape;
    local.u_slope = affine_apply_transposed(
        to_shape, add_scaled(local.u_slope, lean, dot(local.u_slope, at->direction)));
    local.v_slope = affine_apply_transposed(
        to_shape, add_scaled(local.v_slope, lean, dot(local.v_slope, at->direction)));
    return local;
}

/* The same, worked out for a plane's own x and y. */
KERNEL_FUNCTION uv_chart plane_chart(const hit_spot *at) {
    const affine *to_shape = &at->placed->to_shape;
    float lean = -kernel_reciprocal(at->direction.z);
    vector3 normal = to_shape->rows[2].linear;
    uv_chart made = {at->point.x, at->point.y,
                     add_scaled(to_shape->rows[0].linear, normal, at->direction.x * lean),
                     add_scaled(to_shape->rows[1].linear, normal, at->direction.y * lean)};
    return made;
}

/* Before the link's transform, with gradients as chart_across_ray gives them. */
KERNEL_FUNCTION uv_chart find_chart(const looks *paint, const look_link *linked,
                                    const link_head *head, const hit_spot *at) {
    if (source_is(head->kind, SOURCE_PLANE)) {
        return plane_chart(at);
    }
    uv_chart made = {0, 0, splat(0), splat(0)};
    if (source_is(head->kind, SOURCE_MESH)) {
        const triangle_chart own = kernel_load(&paint->charts[head->offset + at->part]);
        made.u = own.u + dot(own.u_slope, at->within_face);
        made.v = own.v + dot(own.v_slope, at->within_face);
        made.u_slope = own.u_slope;
        made.v_slope = own.v_slope;
    } else if (source_is(head->kind, SOURCE_CUBE) || source_is(head->kind, SOURCE_ROUND)) {
        made = shape_chart(at, head->kind);
    } else {
        if (source_is(head->kind, SOURCE_POINT)) {
            const vector3 point = kernel_load(&linked->tail).value;
            made.u = point.x;
            made.v = point.y;
        }
        return made;
    }
    return chart_across_ray(at, made);
}

KERNEL_FUNCTION uv_chart transform_chart(const map_transform *by, uv_chart given) {
    uv_chart made = {
        kernel_multiply_add(by->ss, given.u, kernel_multiply_add(by->st, given.v, by->s0)),
        kernel_multiply_add(by->ts, given.u, kernel_multiply_add(by->tt, given.v, by->t0)),
        add_scaled(scale(given.u_slope, by->ss), given.v_slope, by->st),
        add_scaled(scale(given.u_slope, by->ts), given.v_slope, by->tt)};
    return made;
}

/* Tilts the shading normal by one in the tangent space of the chart. All are in the world. */
KERNEL_FUNCTION vector3 mapped_normal(const uv_chart *on, vector3 flat_normal, vector3 normal,
                                      vector3 tilt) {
    vector3 along_u = cross(on->v_slope, flat_normal);
    vector3 along_v = cross(flat_normal, on->u_slope);
    along_u = scale(along_u, copysignf(1, dot(along_u, on->u_slope)));
    along_v = scale(along_v, copysignf(1, dot(along_v, on->v_slope)));
    vector3 tangent = normalize(add_scaled(along_u, normal, -dot(along_u, normal)));
    vector3 bitangent = cross(normal, tangent);
    tilt.y *= copysignf(1, dot(bitangent, along_v));
    vector3 tilted = normalize(combine(tilt, tangent, bitangent, normal));
    /* It is NaN where the chart has no area. */
    return dot(tilted, flat_normal) > 0 && is_bounded(tilted) ? tilted : normal;
}

#endif
