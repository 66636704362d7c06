/* The lights as kernels see them. */
#ifndef SENSORS_LIGHTS_LIGHTS_KERNEL_H
#define SENSORS_LIGHTS_LIGHTS_KERNEL_H

#include "sensors/tables.kernel.h"
#include "sensors/textures/texture.kernel.h"

/* A kernel that is not specialised reads these from a `const lighting *lights`. */
#ifndef LIGHTING_COUNT
#define LIGHTING_COUNT (lights->count)
#define LIGHTING_DOME_COUNT (lights->dome_count)
#define LIGHTING_DOME_RAYS (lights->dome_rays)
#define LIGHTING_DOME_SETS (lights->dome_sets)
#define LIGHTING_KINDS (lights->kinds)
#define LIGHTING_FEATURES (lights->features)
#define LIGHTING_VARIES true
#define LIGHTING_IS_SPECIALISED false
#else
#define LIGHTING_IS_SPECIALISED true
#endif
#define LIGHTING_HAS(feature) ((LIGHTING_FEATURES & (uint32_t)(feature)) != 0)

#define LIGHT_PI 3.14159265F

/* In a dithered image, each pixel of a square this wide has its own set of dome axes. */
enum { DITHER_SIDE = 4, DITHER_SETS = DITHER_SIDE * DITHER_SIDE };

enum { LIGHT_DISTANT, LIGHT_SPHERE, LIGHT_RECT, LIGHT_DISK, LIGHT_DOME };

/* What some light has, in some environment. */
#define LIGHTS_CAST_SHADOWS 1U /* other than domes */
#define LIGHTS_ARE_WIDE 2U     /* a light that is enough more than a point to sink into a horizon */
#define LIGHTS_ARE_SHAPED 4U   /* a cone or a focus */
#define LIGHTS_HAVE_FACTORS 8U /* `diffuse` or `specular` is not 1 */
#define LIGHTS_HAVE_MAPS 16U   /* a textured dome */

/* A light as it stands in the world. All is finite, and one that is hidden is black and casts no
 * shadows. Light is in the units of a dome's intensity, which is a radiance. */
typedef struct KERNEL_ALIGNED placed_light {
    vector3 place; /* its centre; or of a distant one, the unit vector towards it */
    uint32_t kind;
    /* Of a white matte surface that faces it. For a sphere, rect or disk, that is at a distance of
     * 1 as if the light were a point. For a dome it is the radiance, which its map multiplies. */
    vector3 color;
    uint32_t casts_shadows;
    /* Of a sphere, or of the disk with a flat light's area. Of a distant light, the sine of half
     * its angle. So a light's radiance is color / radius^2; with a radius of 0 it is a point. */
    float radius;
    float diffuse, specular; /* scale those parts of what surfaces reflect of it */
    uint32_t map;            /* of a dome: an index into the maps */
    /* A unit vector along which it shines. A flat light is dark on its other side. Of a dome, the
     * direction of its map's centre. */
    vector3 axis;
    float cone_angle; /* in radians from the axis, beyond which it is dark */
    /* A rect is place + x * across + y * along, for x and y from -1 to 1, and a disk is the same
     * for x^2 + y^2 < 1. Of a distant light, they are unit vectors at right angles to `place`. Of
     * a dome, they are those to a quarter of its map's width, and to its top. */
    vector3 across;
    float cone_rate; /* 1 / the angle over which the cone fades */
    vector3 along;
    float focus;
    vector3 focus_tint;
    uint32_t is_shaped; /* if not, its cone and focus do nothing */
} placed_light;

/* Sixteen bytes, for one load. */
typedef struct KERNEL_ALIGNED dome_axis {
    vector3 direction;
} dome_axis;

typedef struct KERNEL_ALIGNED dome_texel {
    vector3 color;
} dome_texel;

/* A blurred level is a square of points that covers the sphere, folded as an octahedron. Level k
 * is what a roughness of (k + 1) / BLUR_LEVELS reflects, so the last is what a matte surface does.
 */
enum { BLUR_LEVELS = 4, BLUR_CELLS = 48, BLUR_SIDE = BLUR_CELLS + 1 };

/* The first map has no texture, and map 1 + n is entry n of the scene's `dome_files`. */
typedef struct KERNEL_ALIGNED dome_map {
    texture_image image;       /* of latitude and longitude */
    const dome_texel *blurred; /* [BLUR_LEVELS, BLUR_SIDE, BLUR_SIDE]; NULL without a texture */
} dome_map;

typedef struct lighting {
    table_rows placed;          /* [count + dome_count] of placed_light; the domes are last */
    const dome_axis *dome_axes; /* [dome_sets, dome_rays], each set spread over a hemisphere */
    const dome_map *maps;
    uint32_t count, dome_count;
    uint32_t dome_rays;
    uint32_t dome_sets;              /* 1 or DITHER_SETS */
    uint32_t asked_rays, asked_sets; /* what those two are while a dome may cast shadows */
    uint32_t kinds;                  /* a bit for each among the first `count` */
    uint32_t features;
} lighting;

KERNEL_FUNCTION placed_light light_at(const lighting *lights, uint32_t env, uint32_t index) {
    return kernel_load(TABLE_ROW(placed_light, lights->placed, LIGHTING_VARIES ? env : 0, index));
}

KERNEL_FUNCTION placed_light dome_at(const lighting *lights, uint32_t env, uint32_t index) {
    return light_at(lights, env, LIGHTING_COUNT + index);
}

/* For a light that is no dome. It is a constant where the scene has one kind, or lacks this one. */
KERNEL_FUNCTION bool light_is(const lighting *lights, const placed_light *light, uint32_t kind) {
    return LIGHTING_KINDS == 1U << kind || ((LIGHTING_KINDS >> kind & 1U) && light->kind == kind);
}

KERNEL_FUNCTION vector3 blend(vector3 from, vector3 to, float share) {
    return add_scaled(from, subtract(to, from), share);
}

/* atan2, within 4e-6 of its size. */
KERNEL_FUNCTION float angle_of(float y, float x) {
    float run = fabsf(x), rise = fabsf(y);
    float slope =
        kernel_min(run, rise) * kernel_reciprocal(kernel_max(kernel_max(run, rise), 1e-36F));
    float square = slope * slope;
    float series = kernel_multiply_add(square, -0.01371962F, 0.05807481F);
    series = kernel_multiply_add(square, series, -0.12176132F);
    series = kernel_multiply_add(square, series, 0.19582213F);
    series = kernel_multiply_add(square, series, -0.33301781F);
    float angle = kernel_multiply(slope, kernel_multiply_add(square, series, 0.99999609F));
    angle = rise > run ? LIGHT_PI / 2 - angle : angle;
    return copysignf(x < 0 ? LIGHT_PI - angle : angle, y);
}

/* The light's `color` as its cone and focus leave it, for a point that has it in the direction of
 * the unit vector `towards`. */
KERNEL_FUNCTION vector3 shaped_color(const lighting *lights, const placed_light *light,
                                     vector3 towards) {
    if (!LIGHTING_HAS(LIGHTS_ARE_SHAPED) || !light->is_shaped) {
        return light->color;
    }
    float cosine = -dot(light->axis, towards);
    float angle = angle_of(length(cross(light->axis, towards)), cosine);
    float inside = clamp((light->cone_angle - angle) * light->cone_rate, 0, 1);
    vector3 color = scale(light->color, inside * inside * kernel_multiply_add(inside, -2, 3));
    if (light->focus > 0) {
        float kept = kernel_power(clamp(fabsf(cosine), TINY_DIVISOR, 1), light->focus);
        color = multiply(color, add_scaled(splat(kept), light->focus_tint, 1 - kept));
    }
    return color;
}

#endif
