/* What a ray finds where it hits: normals, colours, and where further rays may start. */
#ifndef SENSORS_SURFACE_KERNEL_H
#define SENSORS_SURFACE_KERNEL_H

#include "sensors/world/world.kernel.h"

#ifndef WORLD_HAS_NORMALS
#define WORLD_HAS_NORMALS 1
#define WORLD_HAS_COLORS 1
#endif
#ifndef LOOKS_HAVE_SPECULAR
#define LOOKS_HAVE_SPECULAR 1
#define LOOKS_HAVE_CLEARCOAT 1
#endif
#ifndef WORLD_HAS_EMISSIONS
#define WORLD_HAS_EMISSIONS 1
#endif

/* Rays leave from above a surface by this fraction of the lengths that its position came from. */
#define SURFACE_CLEARANCE 1e-6F

/* Below this, a ray may be stopped by its own facet or the next although the surface is smooth. */
#define GRAZING_COSINE 0.2F

typedef struct KERNEL_ALIGNED appearance {
    vector3 color, emission;
    uint32_t first_triangle;
    uint32_t first_normals, first_colors, first_emissions; /* in corner_values, or BVH_NONE */
} appearance;

typedef struct KERNEL_ALIGNED corner_values {
    vector3 at[3];
} corner_values;

typedef struct looks {
    const corner_values *corners;  /* normals and colours, in the order of their triangles */
    const appearance *appearances; /* by solid_kind.look */
} looks;

typedef struct surface {
    vector3 position;    /* just clear of the surface */
    vector3 flat_normal; /* the geometry's; both normals are unit vectors on the ray's side */
    vector3 normal;      /* the one to shade with */
    float bulge;         /* how far from a facet the curved surface that its normals imply can be */
    uint32_t convex_slot; /* an instance that no ray leaving here can meet again, or BVH_NONE */
    vector3 color;        /* the base colour, unlit */
    vector3 emission;     /* in the units of a light's intensity */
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
    vector3 flat_normal, normal, color;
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
    found->bulge = dot(weights, absolute(heights));
}

KERNEL_FUNCTION patch mesh_patch(const world *view, const looks *paint, const appearance *look,
                                 ray local, uint32_t index) {
    const triangle face = kernel_load(&view->triangles[index]);
    vector3 normal = facing(face.normal, local.direction);
    vector3 extent = maximum(maximum(absolute(face.corners[0]), absolute(face.corners[1])),
                             absolute(face.corners[2]));
    patch found = {normal, normal, look->color, 0, dot(absolute(normal), extent), false};
    vector3 weights = triangle_weights(&face, local.origin, screen_of(local.direction));
    weights = scale(weights, kernel_reciprocal(sum(weights)));
    uint32_t within_mesh = index - look->first_triangle;
    if (WORLD_HAS_NORMALS && look->first_normals != BVH_NONE) {
        const corner_values normals =
            kernel_load(&paint->corners[look->first_normals + within_mesh]);
        smooth_patch(&found, &face, &normals, weights);
    }
    if (WORLD_HAS_COLORS && look->first_colors != BVH_NONE) {
        const corner_values colors = kernel_load(&paint->corners[look->first_colors + within_mesh]);
        found.color = combine(weights, colors.at[0], colors.at[1], colors.at[2]);
    }
    return found;
}

KERNEL_FUNCTION patch shape_patch(solid_kind solid, const appearance *look, ray local,
                                  hit nearest) {
    vector3 outward = shape_normal(solid.shape, solid.half_length, nearest.part % FACE_INSIDE,
                                   ray_at(local, nearest.t));
    bool is_plane = shape_is(solid.shape, SHAPE_PLANE);
    bool is_inside = nearest.part >= FACE_INSIDE;
    vector3 normal =
        is_plane ? facing(outward, local.direction) : scale(outward, is_inside ? -1.0F : 1.0F);
    patch found = {normal, normal, look->color, 0, is_plane ? 0.0F : 1.0F, !is_inside};
    return found;
}

KERNEL_FUNCTION surface surface_at(const world *view, const looks *paint, uint32_t env, beam cast,
                                   hit nearest) {
    (void)env;
    const ray path = cast.path;
    const placement placed = kernel_load(&view->placements[nearest.slot]);
    const appearance look = kernel_load(&paint->appearances[placed.solid.look]);
    ray local = ray_in_shape(&placed, path);
    patch found = shape_is(placed.solid.shape, SHAPE_MESH)
                      ? mesh_patch(view, paint, &look, local, nearest.part)
                      : shape_patch(placed.solid, &look, local, nearest);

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
    seen.convex_slot = found.is_convex ? nearest.slot : BVH_NONE;
    seen.color = seen.diffuse = found.color;
    seen.specular = splat(0);
    seen.grazing = seen.clearcoat = 0;
    seen.roughness = seen.clearcoat_roughness = seen.occlusion = 1;
    seen.emission = look.emission;
    if (WORLD_HAS_EMISSIONS && look.first_emissions != BVH_NONE) {
        uint32_t face = look.first_emissions + (nearest.part - look.first_triangle);
        seen.emission = kernel_load(&paint->corners[face]).at[0];
    }
    return seen;
}

/* A ray that leaves the surface along a unit vector. It may ignore `convex_slot`. */
KERNEL_FUNCTION ray surface_ray(const surface *seen, vector3 direction) {
    /* Starting on the bulge keeps the facets out of a shadow's edge. */
    float lift = dot(seen->flat_normal, direction) < GRAZING_COSINE ? seen->bulge : 0;
    ray path = {WORLD_HAS_NORMALS ? add_scaled(seen->position, seen->flat_normal, lift)
                                  : seen->position,
                direction};
    return path;
}

/* Whether nothing lies in this direction from the surface. */
KERNEL_FUNCTION bool surface_sees(const world *view, const surface *seen, vector3 direction) {
    return trace(view, surface_ray(seen, direction), 0, HUGE_LENGTH, seen->convex_slot, true)
               .slot == BVH_NONE;
}

#endif
