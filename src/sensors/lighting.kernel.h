/* Matte shading under dome and distant lights, and its encoding as a pixel. */
#ifndef SENSORS_LIGHTING_KERNEL_H
#define SENSORS_LIGHTING_KERNEL_H

#include "sensors/surface.kernel.h"

#ifndef LIGHTING_DISTANT_COUNT
#define LIGHTING_DISTANT_COUNT (lights->distant_count)
#define LIGHTING_DOME_RAYS (lights->dome_rays)
#define LIGHTING_DOME_SETS (lights->dome_sets)
#endif
#ifndef LIGHTING_MOVES
#define LIGHTING_MOVES (lights->transforms != NULL)
#endif

/* Whatever hides part of the dome is taken to give back this share of its light. */
#define DOME_BOUNCE 0.3F

/* In a dithered image, each pixel of a square this wide has its own set of dome axes. */
enum { DITHER_SIDE = 4, DITHER_SETS = DITHER_SIDE * DITHER_SIDE };

typedef struct KERNEL_ALIGNED distant_light {
    vector3 direction; /* towards the light */
    vector3 color;     /* of a white surface that faces it */
    uint32_t casts_shadows;
    uint32_t row; /* of the transforms */
} distant_light;

typedef struct KERNEL_ALIGNED dome_axis {
    vector3 direction;
} dome_axis;

typedef struct lighting {
    const distant_light *distant; /* [distant_count] */
    const dome_axis *dome_axes;   /* [dome_sets, dome_rays], each set spread over a hemisphere */
    const affine *transforms;     /* [env, row_count], or NULL if no light is animated */
    uint32_t distant_count, dome_rays;
    uint32_t dome_sets; /* 1 or DITHER_SETS */
    uint32_t row_count;
    vector3 dome;          /* all domes together */
    vector3 shadowed_dome; /* those that cast shadows */
} lighting;

/* The share of the dome's light that does not arrive, along fixed axes, each in the sense that
 * leaves the surface. A warp's pixels share one set of them, so its rays stay parallel. */
KERNEL_FUNCTION float dome_occlusion(const world *view, const lighting *lights, const surface *seen,
                                     uint32_t dither) {
    uint32_t first = LIGHTING_DOME_SETS > 1 ? dither * LIGHTING_DOME_RAYS : 0;
    float total = TINY_DIVISOR;
    float hidden = 0;
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_DOME_RAYS; index++) {
        vector3 axis = kernel_load(&lights->dome_axes[first + index]).direction;
        float cosine = dot(seen->normal, axis);
        total += fabsf(cosine);
        if (!surface_sees(view, seen, cosine < 0 ? negate(axis) : axis)) {
            hidden += fabsf(cosine);
        }
    }
    return (1 - DOME_BOUNCE) * hidden * kernel_reciprocal(total);
}

/* `dither` is the pixel's place in its square, below DITHER_SETS. */
KERNEL_FUNCTION vector3 shade(const world *view, const lighting *lights, const surface *seen,
                              uint32_t env, uint32_t dither) {
    vector3 light = add_scaled(lights->dome, lights->shadowed_dome,
                               -dome_occlusion(view, lights, seen, dither));
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_DISTANT_COUNT; index++) {
        distant_light sun = kernel_load(&lights->distant[index]);
        if (LIGHTING_MOVES) { /* a hidden one has a direction of NaN, and so lights nothing */
            const affine placed =
                kernel_load(&lights->transforms[(uint64_t)env * lights->row_count + sun.row]);
            sun.direction = normalize(affine_column(&placed, 2));
        }
        float cosine = dot(seen->normal, sun.direction);
        if (cosine > 0 && (!sun.casts_shadows || surface_sees(view, seen, sun.direction))) {
            light = add_scaled(light, sun.color, cosine);
        }
    }
    return multiply_add(seen->color, light, seen->emission);
}

/* Narkowicz's fit of the ACES film curve, and then the sRGB transfer function. */
KERNEL_FUNCTION uint32_t encode_channel(float exposed) {
    float x = clamp(exposed, 0, 16);
    float curve = x * (2.51F * x + 0.03F) * kernel_reciprocal(x * (2.43F * x + 0.59F) + 0.14F);
    float linear = kernel_min(curve, 1);
    float encoded =
        linear <= 0.0031308F ? 12.92F * linear : 1.055F * kernel_power(linear, 1 / 2.4F) - 0.055F;
    return (uint32_t)rintf(255 * encoded);
}

/* The bytes R, G, B, 255. */
KERNEL_FUNCTION uint32_t encode_color(vector3 exposed) {
    return encode_channel(exposed.x) | encode_channel(exposed.y) << 8U |
           encode_channel(exposed.z) << 16U | 0xff000000U;
}

#endif
