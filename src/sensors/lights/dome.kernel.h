/* The light of domes, sharp and blurred. No direction here need have unit length. */
#ifndef SENSORS_LIGHTS_DOME_KERNEL_H
#define SENSORS_LIGHTS_DOME_KERNEL_H

#include "sensors/lights/lights.kernel.h"

/* The dome's own axes have Y to the top of its map, and Z to the centre. */
KERNEL_FUNCTION vector3 direction_in_dome(const placed_light *dome, vector3 direction) {
    return vector(dot(dome->across, direction), dot(dome->along, direction),
                  dot(dome->axis, direction));
}

/* The map's texture along the dome's own axes, averaged over `width` radians. */
KERNEL_FUNCTION vector3 map_sharp(const dome_map *map, vector3 local, float width) {
    float level = kernel_sqrt(kernel_multiply_add(local.x, local.x, local.z * local.z));
    texture_lookup at;
    at.s = kernel_multiply_add(angle_of(local.x, local.z), -0.5F / LIGHT_PI, 0.5F);
    at.t = kernel_multiply_add(angle_of(local.y, level), 1 / LIGHT_PI, 0.5F);
    at.s_width = width * (0.5F / LIGHT_PI);
    at.t_width = width * (1 / LIGHT_PI);
    at.wrap_s = WRAP_REPEAT;
    at.wrap_t = WRAP_CLAMP;
    return maximum(texture_sample(&map->image, at).color, splat(0));
}

/* Where a direction falls among the points of a blurred level. */
typedef struct blur_square {
    uint32_t first;
    float across, down; /* from 0 to 1 */
} blur_square;

KERNEL_FUNCTION blur_square blur_square_of(vector3 local) {
    const float half = 0.5F * BLUR_CELLS;
    vector3 point = scale(local, half * kernel_reciprocal(sum(absolute(local))));
    float fold = kernel_max(-point.y, 0); /* the lower half lies in the square's corners */
    float x = clamp(point.x + copysignf(fold, point.x) + half, 0, BLUR_CELLS - 1e-3F);
    float y = clamp(point.z + copysignf(fold, point.z) + half, 0, BLUR_CELLS - 1e-3F);
    float column = floorf(x), row = floorf(y);
    const blur_square square = {(uint32_t)kernel_multiply_add(row, BLUR_SIDE, column), x - column,
                                y - row};
    return square;
}

KERNEL_FUNCTION vector3 map_blurred(const dome_map *map, blur_square square, uint32_t level) {
    const dome_texel *corner = map->blurred + (level * (BLUR_SIDE * BLUR_SIDE) + square.first);
    vector3 upper = blend(kernel_load(corner).color, kernel_load(corner + 1).color, square.across);
    vector3 lower = blend(kernel_load(corner + BLUR_SIDE).color,
                          kernel_load(corner + BLUR_SIDE + 1).color, square.across);
    return blend(upper, lower, square.down);
}

/* False for a dome that is the same all over. */
KERNEL_FUNCTION bool find_map(const lighting *lights, const placed_light *dome, dome_map *map) {
    if (!LIGHTING_HAS(LIGHTS_HAVE_MAPS)) {
        return false;
    }
    *map = kernel_load(&lights->maps[dome->map]);
    return map->blurred != NULL;
}

/* One dome's radiance from a direction, averaged over `width` radians. */
KERNEL_FUNCTION vector3 dome_radiance(const lighting *lights, const placed_light *dome,
                                      vector3 direction, float width) {
    dome_map map;
    if (!find_map(lights, dome, &map)) {
        return dome->color;
    }
    return multiply(dome->color, map_sharp(&map, direction_in_dome(dome, direction), width));
}

/* That of all domes together. */
KERNEL_FUNCTION vector3 sky_radiance(const lighting *lights, uint32_t env, vector3 direction,
                                     float width) {
    vector3 total = splat(0);
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_DOME_COUNT; index++) {
        const placed_light dome = dome_at(lights, env, index);
        total = add(total, dome_radiance(lights, &dome, direction, width));
    }
    return total;
}

/* What a white matte surface with this normal gives back of a dome. */
KERNEL_FUNCTION vector3 dome_diffusion(const lighting *lights, const placed_light *dome,
                                       vector3 normal) {
    dome_map map;
    if (!find_map(lights, dome, &map)) {
        return dome->color;
    }
    blur_square square = blur_square_of(direction_in_dome(dome, normal));
    return multiply(dome->color, map_blurred(&map, square, BLUR_LEVELS - 1));
}

/* What a white metal gives back of a dome, if its lobe points in this direction. */
KERNEL_FUNCTION vector3 dome_reflection(const lighting *lights, const placed_light *dome,
                                        vector3 direction, float roughness) {
    const float lobe_width = 2; /* radians, for an alpha of 1 */
    dome_map map;
    if (!find_map(lights, dome, &map)) {
        return dome->color;
    }
    vector3 local = direction_in_dome(dome, direction);
    blur_square square = blur_square_of(local);
    float place = kernel_multiply(roughness, BLUR_LEVELS);
    float step = kernel_min(floorf(place), BLUR_LEVELS - 1);
    uint32_t rougher = (uint32_t)step;
    vector3 smooth = rougher ? map_blurred(&map, square, rougher - 1)
                             : map_sharp(&map, local, lobe_width * roughness * roughness);
    float share = rougher ? place - step : place * place;
    return multiply(dome->color, blend(smooth, map_blurred(&map, square, rougher), share));
}

#endif
