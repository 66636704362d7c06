/* Matte shading under dome and distant lights. */
#ifndef SENSORS_LIGHTING_KERNEL_H
#define SENSORS_LIGHTING_KERNEL_H

#include "sensors/lights/lights.kernel.h"
#include "sensors/looks/surface.kernel.h"

/* Whatever hides part of the dome is taken to give back this share of its light. */
#define DOME_BOUNCE 0.3F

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

/* What a ray that hits nothing sees. */
KERNEL_FUNCTION vector3 background(const lighting *lights, uint32_t env, beam cast) {
    (void)env;
    (void)cast;
    return lights->dome;
}

/* The light that goes back along `path`. `dither` is the pixel's place in its square, below
 * DITHER_SETS. */
KERNEL_FUNCTION vector3 shade(const world *view, const lighting *lights, const surface *seen,
                              ray path, uint32_t env, uint32_t dither) {
    (void)path;
    vector3 light = add_scaled(lights->dome, lights->shadowed_dome,
                               -dome_occlusion(view, lights, seen, dither));
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_COUNT; index++) {
        placed_light sun = kernel_load(TABLE_ROW(placed_light, lights->placed, env, index));
        if (LIGHTING_MOVES) { /* a hidden one has a direction of NaN, and so lights nothing */
            const affine placed =
                kernel_load(&lights->transforms[(uint64_t)env * lights->row_count + sun.row]);
            sun.place = normalize(affine_column(&placed, 2));
        }
        float cosine = dot(seen->normal, sun.place);
        if (cosine > 0 &&
            (!sun.casts_shadows || reaches_light(view, index, surface_ray(seen, sun.place),
                                                 HUGE_LENGTH, seen->convex_slot))) {
            light = add_scaled(light, sun.color, cosine);
        }
    }
    return multiply_add(seen->color, light, seen->emission);
}

#endif
