/* What a ray finds where it hits: normals, colours, and where further rays may start. */
#ifndef SENSORS_SURFACE_KERNEL_H
#define SENSORS_SURFACE_KERNEL_H

#include "sensors/looks/links.kernel.h"

/* Rays leave from above a surface by this fraction of the lengths that its position came from. */
#define SURFACE_CLEARANCE 1e-6F

/* Below this, a ray may be stopped by its own facet or the next although the surface is smooth. */
#define GRAZING_COSINE 0.2F
/* A facet whose normals lean further, such as a box's, is no piece of a curved surface. */
#define LEAST_CURVE_COSINE 0.8F

typedef struct surface {
    vector3 position;      /* just clear of the surface */
    vector3 flat_normal;   /* the geometry's; both normals are unit vectors on the ray's side */
    vector3 normal;        /* the one to shade with */
    vector3 smooth_normal; /* the same before any normal map, and so the same without textures */
    float bulge; /* how far from a facet the curved surface that its normals imply can be */
    uint32_t slot;
    bool is_convex;   /* no ray that leaves it can meet that instance again */
    vector3 color;    /* the base colour, unlit */
    vector3 emission; /* in the units of a light's intensity */
    /* How it reflects. Without a material it is matte: only `diffuse` is not 0. */
    vector3 diffuse;  /* the albedo beneath the specular layer; 0 for a metal */
    vector3 specular; /* the reflectance at normal incidence */
    float grazing;    /* the reflectance at grazing incidence: 1, or 0 without a specular layer */
    float roughness;  /* as authored; GGX's alpha is its square */
    float clearcoat, clearcoat_roughness;
    float occlusion; /* baked; scales the dome's light in the fast mode, and is 1 without a map */
} surface;

/* A hit's surface in shape space. */
typedef struct patch {
    vector3 flat_normal, normal;
    float bulge;
    float reach; /* the size, along the normal, of the coordinates that define it */
    bool is_convex;
} patch;

KERNEL_FUNCTION vector3 facing(vector3 normal, vector3 direction) {
    return dot(normal, direction) > 0 ? negate(normal) : normal;
}

KERNEL_FUNCTION void smooth_patch(patch *found, const triangle *face, const corner_values *normals,
                                  vector3 weights) {
    vector3 normal = combine(weights, normals->at[0], normals->at[1], normals->at[2]);
    if (!(dot(normal, normal) > 1e-6F)) {
        return;
    }
    float side = copysignf(1, dot(normal, found->flat_normal));
    vector3 point = combine(weights, face->corners[0], face->corners[1], face->corners[2]);
    vector3 heights = vector(dot(subtract(face->corners[0], point), normals->at[0]),
                             dot(subtract(face->corners[1], point), normals->at[1]),
                             dot(subtract(face->corners[2], point), normals->at[2]));
    found->normal = scale(normal, side);
    vector3 cosines =
        vector(dot(found->flat_normal, normals->at[0]), dot(found->flat_normal, normals->at[1]),
               dot(found->flat_normal, normals->at[2]));
    bool is_curved = smallest(absolute(cosines)) > LEAST_CURVE_COSINE;
    found->bulge = is_curved ? dot(weights, absolute(heights)) : 0;
}

/* Also completes the spot. */
KERNEL_FUNCTION patch mesh_patch(const world *view, const looks *paint, const look_part *part,
                                 ray local, hit_spot *at) {
    uint32_t index = at->part;
    const triangle face = kernel_load(&view->triangles[index]);
    vector3 normal = facing(face.normal, local.direction);
    vector3 extent = maximum(maximum(absolute(face.corners[0]), absolute(face.corners[1])),
                             absolute(face.corners[2]));
    patch found = {normal, normal, 0, dot(absolute(normal), extent), false};
    vector3 weights = triangle_weights(&face, local.origin, screen_of(local.direction));
    at->weights = scale(weights, kernel_reciprocal(sum(weights)));
    at->within_face = subtract(at->point, face.corners[0]);
    const part_outline outline = kernel_load(&part->outline);
    if (part_has(&outline, PART_HAS_NORMALS)) {
        const corner_values normals = kernel_load(&paint->normals[outline.normals_offset + index]);
        smooth_patch(&found, &face, &normals, at->weights);
    }
    return found;
}

KERNEL_FUNCTION patch shape_patch(solid_kind solid, ray local, hit nearest) {
    vector3 outward = shape_normal(solid.shape, solid.half_length, nearest.part % FACE_INSIDE,
                                   ray_at(local, nearest.t));
    bool is_plane = shape_is(solid.shape, SHAPE_PLANE);
    bool is_inside = nearest.part >= FACE_INSIDE;
    vector3 normal =
        is_plane ? facing(outward, local.direction) : scale(outward, is_inside ? -1.0F : 1.0F);
    patch found = {normal, normal, 0, is_plane ? 0.0F : 1.0F, !is_inside};
    return found;
}

/* Which part of the run that begins at `first` has the triangle. */
KERNEL_FUNCTION const look_part *part_of(const looks *paint, const look_part *first,
                                         uint32_t index) {
    const part_outline outline = kernel_load(&first->outline);
    return part_has(&outline, PART_HAS_SUBSETS)
               ? first + paint->subsets[kernel_load(&first->origin).subsets_offset + index]
               : first;
}

KERNEL_FUNCTION void set_reflection(surface *seen, const material_values *values) {
    seen->color = seen->diffuse = values->color;
    seen->specular = LOOKS_HAVE_SPECULAR ? values->reflectance : splat(0);
    if (LOOKS_HAVE_METAL) {
        float rest = 1 - values->metallic;
        seen->diffuse = scale(values->color, rest);
        seen->specular = add_scaled(scale(seen->specular, rest), values->color, values->metallic);
    }
    float shine = sum(values->reflectance) + (LOOKS_HAVE_METAL ? values->metallic : 0);
    seen->grazing = LOOKS_HAVE_SPECULAR && shine > 0 ? 1.0F : 0.0F;
    seen->roughness = values->roughness;
    seen->emission = LOOKS_HAVE_EMISSION ? values->emission : splat(0);
    seen->occlusion = LOOKS_HAVE_OCCLUSION ? values->occlusion : 1;
    seen->clearcoat = LOOKS_HAVE_CLEARCOAT ? values->clearcoat : 0;
    seen->clearcoat_roughness = values->clearcoat_roughness;
}

KERNEL_FUNCTION surface surface_at(const world *view, const looks *paint, uint32_t env, beam cast,
                                   hit nearest) {
    const ray path = cast.path;
    const placement placed = kernel_load(&view->placements[nearest.slot]);
    const appearance look = kernel_load(TABLE_ROW(
        appearance, paint->appearances, LOOKS_TURNING & TURNS_COLORS ? env : 0, placed.solid.look));
    const look_part *part = &paint->parts[look.part];
    ray local = ray_in_shape(&placed, path);
    hit_spot at = {&placed,         ray_at(local, nearest.t),
                   local.direction, splat(0),
                   splat(0),        splat(0),
                   nearest.part,    kernel_multiply_add(cast.spread, fabsf(nearest.t), cast.width)};
    patch found = shape_is(placed.solid.shape, SHAPE_MESH)
                      ? mesh_patch(view, paint, part, local, &at)
                      : shape_patch(placed.solid, local, nearest);
    at.flat_normal = found.flat_normal;

    vector3 gradient = affine_apply_transposed(&placed.to_shape, found.flat_normal);
    float to_world = kernel_rsqrt(dot(gradient, gradient)); /* for heights above the surface */
    surface seen;
    seen.flat_normal = scale(gradient, to_world);
    seen.normal = WORLD_HAS_NORMALS
                      ? normalize(affine_apply_transposed(&placed.to_shape, found.normal))
                      : seen.flat_normal;
    /* Only error along the normal counts, so a wide floor needs no more clearance than a tile. */
    vector3 lengths =
        add_scaled(add(absolute(path.origin), absolute(affine_translation(&placed.to_shape))),
                   absolute(path.direction), fabsf(nearest.t));
    float reach = dot(absolute(seen.flat_normal), lengths) + found.reach * to_world;
    /* Backing along the ray keeps a point in a corner on this side of the other wall too. */
    vector3 point = ray_at(path, nearest.t - SURFACE_CLEARANCE * fabsf(nearest.t));
    seen.position =
        add_scaled(point, seen.flat_normal, SURFACE_CLEARANCE * (reach + fabsf(nearest.t)));
    seen.bulge = found.bulge * to_world;
    seen.slot = nearest.slot;
    seen.is_convex = found.is_convex;
    seen.smooth_normal = seen.normal;
    const material_values values = material_at(paint, env, part_of(paint, part, nearest.part),
                                               look.color, &at, seen.flat_normal, &seen.normal);
    set_reflection(&seen, &values);
    return seen;
}

/* A ray that leaves the surface along a unit vector. */
KERNEL_FUNCTION ray surface_ray(const surface *seen, vector3 direction) {
    const ray path = {seen->position, direction};
    return path;
}

/* Starting on the bulge keeps a mesh's own facets out of a shadow's edge. */
KERNEL_FUNCTION departure surface_departure(const surface *seen, vector3 direction) {
    bool is_lifted = WORLD_HAS_NORMALS && dot(seen->flat_normal, direction) < GRAZING_COSINE;
    const departure from = {seen->is_convex ? seen->slot : BVH_NONE,
                            is_lifted ? seen->slot : BVH_NONE,
                            scale(seen->flat_normal, seen->bulge)};
    return from;
}

/* Whether nothing lies in this direction from the surface. */
KERNEL_FUNCTION bool surface_sees(const world *view, const surface *seen, vector3 direction) {
    return trace(view, surface_ray(seen, direction), 0, HUGE_LENGTH,
                 surface_departure(seen, direction), true)
               .slot == BVH_NONE;
}

#endif
