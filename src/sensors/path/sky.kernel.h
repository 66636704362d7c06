/* Domes: choosing rays to the bright parts of a texture. One without a texture is left to the rays
 * that surfaces scatter, which already follow its light. */
#ifndef SENSORS_PATH_SKY_KERNEL_H
#define SENSORS_PATH_SKY_KERNEL_H

#include "sensors/lights/dome.kernel.h"
#include "sensors/path/lamps.kernel.h"
#include "sensors/path/path.kernel.h"

/* The step of the sums that holds `*number`, which becomes the place within that step. */
KERNEL_FUNCTION uint32_t find_step(const float *sums, uint32_t count, float *number) {
    uint32_t low = 0, high = count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        bool is_past = sums[middle] <= *number;
        low = is_past ? middle : low;
        high = is_past ? high : middle;
    }
    *number = kernel_saturate((*number - sums[low]) * kernel_reciprocal(sums[high] - sums[low]));
    return low;
}

/* `sine` is that of the angle from the pole. */
KERNEL_FUNCTION float cell_extent(const sky_chances *grid, uint32_t row, uint32_t column,
                                  float sine) {
    const float *cells = grid->sums + sky_row_start(grid, row) + column;
    float chance = (grid->sums[row + 1] - grid->sums[row]) * (cells[1] - cells[0]);
    float density = chance * (float)(grid->width * grid->height) * (0.5F / (LIGHT_PI * LIGHT_PI));
    return kernel_max(sine, 1e-6F) * kernel_reciprocal(kernel_max(density, 1e-8F));
}

KERNEL_FUNCTION bool find_chances(const lighting *lights, const sky_chances *skies,
                                  const placed_light *dome, sky_chances *grid) {
    if (!LIGHTING_HAS(LIGHTS_HAVE_MAPS)) {
        return false;
    }
    *grid = kernel_load(&skies[dome->map]);
    return grid->sums != NULL;
}

KERNEL_FUNCTION light_ray ray_to_dome(const lighting *lights, const placed_light *dome,
                                      vector3 towards, float extent) {
    const light_ray made = {towards,       dome->casts_shadows ? HUGE_LENGTH : 0,
                            extent,        scale(dome_radiance(lights, dome, towards, 0), extent),
                            dome->diffuse, dome->specular};
    return made;
}

KERNEL_FUNCTION light_ray sample_dome(const lighting *lights, const sky_chances *skies,
                                      const placed_light *dome, sample_pair pair) {
    sky_chances grid;
    if (!find_chances(lights, skies, dome, &grid)) {
        return no_light();
    }
    uint32_t row = find_step(grid.sums, grid.height, &pair.first);
    uint32_t column = find_step(grid.sums + sky_row_start(&grid, row), grid.width, &pair.second);
    float down = ((float)row + pair.first) * kernel_reciprocal((float)grid.height);
    float along = ((float)column + pair.second) * kernel_reciprocal((float)grid.width);
    float sine, cosine;
    kernel_sine_cosine(LIGHT_PI * down, &sine, &cosine);
    vector3 local = point_on_ring(sine, cosine, 0.5F - along);
    vector3 towards = normalize(combine(local, dome->axis, dome->across, dome->along));
    return ray_to_dome(lights, dome, towards, cell_extent(&grid, row, column, sine));
}

KERNEL_FUNCTION uint32_t cell_at(float share, uint32_t count) {
    return (uint32_t)clamp(share * (float)count, 0, (float)(count - 1));
}

KERNEL_FUNCTION light_ray meet_dome(const lighting *lights, const sky_chances *skies,
                                    const placed_light *dome, vector3 towards) {
    const float never_sampled = 1e8F; /* an extent that leaves all the weight to scattered rays */
    sky_chances grid;
    float extent = never_sampled;
    if (find_chances(lights, skies, dome, &grid)) {
        vector3 local = direction_in_dome(dome, towards);
        float sine = kernel_sqrt(local.x * local.x + local.z * local.z);
        float down = angle_of(sine, local.y) * (1 / LIGHT_PI);
        float along = 0.5F - angle_of(local.x, local.z) * (0.5F / LIGHT_PI);
        extent = cell_extent(&grid, cell_at(down, grid.height), cell_at(along, grid.width), sine);
    }
    return ray_to_dome(lights, dome, towards, extent);
}

#endif
