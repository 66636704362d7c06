/* Emissive instances. A ray is aimed into the sphere around one, and takes the emission that it
 * finds there. So any shape, texture or pose will do, and a wrong sphere costs only noise. */
#ifndef SENSORS_PATH_GLOW_KERNEL_H
#define SENSORS_PATH_GLOW_KERNEL_H

#include "sensors/path/lamps.kernel.h"
#include "sensors/path/path.kernel.h"

/* It is empty from within the sphere, where scattered rays do well enough. */
KERNEL_FUNCTION cone cone_of_glow(const glow_table *glows, uint32_t env, const glow *source,
                                  vector3 point) {
    const affine transform =
        kernel_load(&glows->transforms[(uint64_t)env * glows->instance_count + source->instance]);
    vector3 offset = subtract(
        add(affine_apply(&transform, source->center), affine_translation(&transform)), point);
    vector3 x = multiply(transform.rows[0].linear, source->half_size);
    vector3 y = multiply(transform.rows[1].linear, source->half_size);
    vector3 z = multiply(transform.rows[2].linear, source->half_size);
    float inverse = kernel_rsqrt(dot(offset, offset));
    float sine = kernel_sqrt(dot(x, x) + dot(y, y) + dot(z, z)) * inverse;
    return cone_around(scale(offset, inverse), sine < 1 ? sine : 0);
}

/* Its `light` is still to be multiplied by the emission of `*instance`, if that is what it hits. */
KERNEL_FUNCTION light_ray sample_glow(const glow_table *glows, uint32_t env, vector3 point,
                                      lottery draw, sample_pair pair, uint32_t *instance) {
    KERNEL_ROLLED
    for (uint32_t index = 0; index != glows->count; index++) {
        const glow source = kernel_load(&glows->first[index]);
        enter_lottery(&draw, index,
                      source.brightness * cone_of_glow(glows, env, &source, point).sine_squared);
    }
    if (draw.total == 0) {
        return no_light();
    }
    const glow source = kernel_load(&glows->first[draw.winner]);
    const cone seen = cone_of_glow(glows, env, &source, point);
    float extent = 2 * LIGHT_PI * cone_depth(&seen);
    vector3 light = splat(extent * draw.total * kernel_reciprocal(draw.weight));
    const light_ray made = {direction_in_cone(&seen, pair), HUGE_LENGTH, extent, light, 1, 1};
    *instance = source.instance;
    return made;
}

/* The extent that sample_glow would give a ray that hits this instance; 0 if it gives none such. */
KERNEL_FUNCTION float glow_extent(const glow_table *glows, uint32_t env, uint32_t instance,
                                  vector3 point, vector3 towards) {
    KERNEL_ROLLED
    for (uint32_t index = 0; index != glows->count; index++) {
        const glow source = kernel_load(&glows->first[index]);
        if (source.instance == instance) {
            const cone seen = cone_of_glow(glows, env, &source, point);
            return cone_holds(&seen, towards) ? 2 * LIGHT_PI * cone_depth(&seen) : 0;
        }
    }
    return 0;
}

#endif
