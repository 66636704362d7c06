/* Choosing where a surface sends a path, in about the proportions of reflectance.kernel.h. */
#ifndef SENSORS_PATH_SCATTER_KERNEL_H
#define SENSORS_PATH_SCATTER_KERNEL_H

#include "geometry/pose.kernel.h"
#include "sensors/lights/reflectance.kernel.h"
#include "sensors/path/path.kernel.h"

/* A faint lobe can still hold a bright highlight, so it is chosen as if it had this albedo. */
#define LEAST_LOBE_WEIGHT 0.05F

typedef struct scatterer {
    reflector mirror;
    float diffuse_chance, base_chance, coat_chance; /* add up to 1 */
} scatterer;

/* What a surface does with light from one direction. */
typedef struct response {
    vector3 diffuse, specular; /* the BRDF times the cosine */
    float density;             /* with which `scatter` gives the direction, by solid angle */
} response;

typedef struct scattering {
    vector3 direction;
    float roughness; /* of the layer that was chosen */
} scattering;

KERNEL_FUNCTION basis basis_around(vector3 up) {
    vector3 other = fabsf(up.x) < 0.5F ? vector(1, 0, 0) : vector(0, 1, 0);
    vector3 across = normalize(cross(other, up));
    const basis made = {across, cross(up, across), up};
    return made;
}

/* At this distance from the z axis and height along it, and this share of a turn around it. */
KERNEL_FUNCTION vector3 point_on_ring(float radius, float height, float turn) {
    float sine, cosine;
    kernel_sine_cosine(2 * LIGHT_PI * turn, &sine, &cosine);
    return vector(radius * cosine, radius * sine, height);
}

/* Uniform over the part of the unit sphere that is within `depth` of its top. */
KERNEL_FUNCTION vector3 point_on_cap(float depth, sample_pair pair) {
    float drop = depth * pair.first;
    return point_on_ring(kernel_sqrt(kernel_max(drop * (2 - drop), 0)), 1 - drop, pair.second);
}

/* Gives the layer its measured albedo. `ratio` scales the light that reaches it. */
KERNEL_FUNCTION void correct_lobe(const facet_albedo *table, float facing, float ratio,
                                  lobe *layer) {
    const float last = ALBEDO_SIDE - 1;
    float x = clamp(kernel_sqrt(facing) * last, 0, last - 1e-3F);
    float y = clamp(layer->roughness * last, 0, last - 1e-3F);
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    const facet_albedo *corner = table + (row * ALBEDO_SIDE + column);
    float fresnel = layer->single = 0;
    KERNEL_UNROLLED
    for (uint32_t index = 0; index < 4; index++) {
        const facet_albedo entry = corner[index / 2 * ALBEDO_SIDE + index % 2];
        float across = x - (float)column, down = y - (float)row;
        float weight = (index % 2 ? across : 1 - across) * (index / 2 ? down : 1 - down);
        layer->single += weight * entry.single;
        fresnel += weight * entry.fresnel;
    }
    layer->share *= ratio;
    layer->albedo = scale(blend(layer->head_on, splat(layer->grazing), fresnel), layer->share);
}

/* The fits are off by a few percent, which bounces would add up. */
KERNEL_FUNCTION void correct_reflector(const facet_albedo *table, reflector *mirror) {
    const float least_left = 1e-3F;
    float fitted = mirror->coat.albedo.x, fitted_base = largest(mirror->base.albedo);
    float left = 1;
    if (mirror->has_coat) {
        correct_lobe(table, mirror->facing, 1, &mirror->coat);
        left -= mirror->coat.albedo.x;
    }
    if (mirror->has_base) {
        correct_lobe(table, mirror->facing,
                     left * kernel_reciprocal(kernel_max(1 - fitted, least_left)), &mirror->base);
        left -= largest(mirror->base.albedo);
    }
    float fitted_left = 1 - fitted - fitted_base;
    mirror->diffuse =
        scale(mirror->diffuse, kernel_max(left, least_left) *
                                   kernel_reciprocal(kernel_max(fitted_left, least_left)));
}

KERNEL_FUNCTION scatterer scatterer_of(const surface *seen, vector3 eye,
                                       const facet_albedo *albedos) {
    scatterer made;
    made.mirror = reflector_of(seen, eye);
    correct_reflector(albedos, &made.mirror);
    const reflector *mirror = &made.mirror;
    float diffuse = kernel_max(largest(mirror->diffuse), TINY_DIVISOR);
    float base = mirror->has_base ? kernel_max(largest(mirror->base.albedo), LEAST_LOBE_WEIGHT) : 0;
    float coat = mirror->has_coat ? kernel_max(mirror->coat.albedo.x, LEAST_LOBE_WEIGHT) : 0;
    float inverse = kernel_reciprocal(diffuse + base + coat);
    made.diffuse_chance = diffuse * inverse;
    made.base_chance = base * inverse;
    made.coat_chance = coat * inverse;
    return made;
}

/* Of reflections off the facets that the eye sees. The falloff is rounded as in lobe_reflection,
 * so that its error in a narrow lobe cancels. */
KERNEL_FUNCTION float lobe_density(const reflector *mirror, const lobe *layer, vector3 towards) {
    vector3 halfway = add(towards, mirror->eye);
    float size = dot(halfway, halfway);
    float height = dot(mirror->normal, halfway);
    float falloff = kernel_multiply_add(height * height, layer->alpha_squared - 1, size);
    float masking = mirror->facing + masking_root(layer->alpha_squared, mirror->facing);
    return layer->alpha_squared * size * size *
           kernel_reciprocal(2 * LIGHT_PI * falloff * falloff * masking + TINY_DIVISOR);
}

KERNEL_FUNCTION response respond(const scatterer *layers, vector3 towards) {
    const reflector *mirror = &layers->mirror;
    response made = {{0, 0, 0}, {0, 0, 0}, 0};
    float cosine = dot(mirror->normal, towards);
    if (!(cosine > 0)) {
        return made;
    }
    float lambert = cosine * (1 / LIGHT_PI);
    made.diffuse = scale(mirror->diffuse, lambert);
    made.specular = scale(specular_reflection(mirror, towards, cosine, 0), lambert);
    made.density = layers->diffuse_chance * lambert;
    if (mirror->has_base) {
        made.density += layers->base_chance * lobe_density(mirror, &mirror->base, towards);
    }
    if (mirror->has_coat) {
        made.density += layers->coat_chance * lobe_density(mirror, &mirror->coat, towards);
    }
    return made;
}

/* Stretched by 1 / alpha, GGX's facets form a hemisphere, which reflects the eye evenly over a cap
 * of the sphere. */
KERNEL_FUNCTION vector3 reflect_off_facet(const basis *axes, vector3 eye, float alpha,
                                          sample_pair pair) {
    const vector3 stretch = vector(alpha, alpha, 1);
    vector3 local = vector(dot(eye, axes->x), dot(eye, axes->y), dot(eye, axes->z));
    vector3 stretched = normalize(multiply(local, stretch));
    vector3 halfway = add(point_on_cap(1 + stretched.z, pair), stretched);
    vector3 facet = normalize(basis_apply(axes, multiply(halfway, stretch)));
    return add_scaled(negate(eye), facet, 2 * dot(eye, facet));
}

/* The direction may be below the horizon, where the surface does not respond. */
KERNEL_FUNCTION scattering scatter(const scatterer *layers, sample_pair pair) {
    const reflector *mirror = &layers->mirror;
    const basis axes = basis_around(mirror->normal);
    float glossy = layers->base_chance + layers->coat_chance;
    scattering made = {{0, 0, 0}, 1};
    if ((mirror->has_base || mirror->has_coat) && take_chance(&pair.first, glossy)) {
        bool is_coat = mirror->has_coat &&
                       take_chance(&pair.first, layers->coat_chance * kernel_reciprocal(glossy));
        made.roughness = is_coat ? mirror->coat.roughness : mirror->base.roughness;
        made.direction =
            reflect_off_facet(&axes, mirror->eye, made.roughness * made.roughness, pair);
    } else {
        made.direction =
            basis_apply(&axes, point_on_ring(kernel_sqrt(pair.first), kernel_sqrt(1 - pair.first),
                                             pair.second));
    }
    made.direction = normalize(made.direction);
    return made;
}

#endif
