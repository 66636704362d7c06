/* The fast mode's shading: each light in closed form, with one hard shadow. */
#ifndef SENSORS_LIGHTS_SHADING_KERNEL_H
#define SENSORS_LIGHTS_SHADING_KERNEL_H

#include "sensors/lights/arrival.kernel.h"
#include "sensors/lights/dome.kernel.h"
#include "sensors/lights/reflectance.kernel.h"

/* Whatever hides part of the dome is taken to give back this share of its light. */
#define DOME_BOUNCE 0.3F
/* From this roughness on, a reflection is no longer hidden by what lies in its one direction. */
#define MIRROR_ROUGHNESS 0.4F

/* The shares of a dome's light that arrive. */
typedef struct openness {
    float diffuse, specular;
} openness;

/* Where the middle of a lobe points. A rough one leans towards the normal. */
KERNEL_FUNCTION vector3 lobe_direction(const reflector *mirror, float roughness) {
    vector3 mirrored = add_scaled(negate(mirror->eye), mirror->normal, 2 * mirror->facing);
    return blend(mirrored, mirror->normal, roughness * roughness);
}

/* Measured along fixed axes, each in the sense that leaves the surface. A warp's pixels share one
 * set of them, so its rays stay parallel. A smooth surface adds the ray of its reflection. */
KERNEL_FUNCTION openness dome_openness(const world *view, const lighting *lights,
                                       const surface *seen, const reflector *mirror,
                                       uint32_t dither) {
    openness open = {1, 1};
    if (LIGHTING_DOME_RAYS == 0) {
        return open;
    }
    float roughness = kernel_min(mirror->base.roughness, mirror->coat.roughness);
    bool is_smooth = roughness < MIRROR_ROUGHNESS;
    uint32_t first = LIGHTING_DOME_SETS > 1 ? dither * LIGHTING_DOME_RAYS : 0;
    float total = TINY_DIVISOR;
    float hidden = 0;
    bool is_blocked = false;
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_DOME_RAYS + is_smooth; index++) {
        bool is_axis = !is_smooth || index < LIGHTING_DOME_RAYS;
        vector3 axis = is_axis ? kernel_load(&lights->dome_axes[first + index]).direction
                               : normalize(lobe_direction(mirror, 0));
        float cosine = dot(seen->normal, axis);
        float weight = is_axis ? fabsf(cosine) : 0;
        is_blocked = !surface_sees(view, seen, cosine < 0 ? negate(axis) : axis);
        total += weight;
        hidden += is_blocked ? weight : 0;
    }
    open.diffuse = kernel_multiply_add((DOME_BOUNCE - 1) * hidden, kernel_reciprocal(total), 1);
    float blur = kernel_min(roughness * (1 / MIRROR_ROUGHNESS), 1);
    open.specular = kernel_multiply_add(blur * blur, open.diffuse - (is_blocked ? DOME_BOUNCE : 1),
                                        is_blocked ? DOME_BOUNCE : 1);
    return open;
}

KERNEL_FUNCTION vector3 dome_in_lobe(const lighting *lights, const placed_light *dome,
                                     const reflector *mirror, const lobe *layer) {
    vector3 direction = lobe_direction(mirror, layer->roughness);
    return multiply(layer->albedo, dome_reflection(lights, dome, direction, layer->roughness));
}

/* Whether all layers of a surface see the same of a dome. */
KERNEL_FUNCTION bool domes_are_even(const lighting *lights) {
    return LIGHTING_DOME_RAYS == 0 && !LIGHTING_HAS(LIGHTS_HAVE_MAPS | LIGHTS_HAVE_FACTORS);
}

KERNEL_FUNCTION vector3 whole_albedo(const reflector *mirror) {
    vector3 albedo = mirror->has_base ? add(mirror->diffuse, mirror->base.albedo) : mirror->diffuse;
    return mirror->has_coat ? add(albedo, mirror->coat.albedo) : albedo;
}

KERNEL_FUNCTION vector3 light_of_dome(const lighting *lights, const placed_light *dome,
                                      const reflector *mirror, openness open) {
    if (LIGHTING_DOME_COUNT > 1 || LIGHTING_VARIES) {
        open.diffuse = dome->casts_shadows ? open.diffuse : 1;
        open.specular = dome->casts_shadows ? open.specular : 1;
    }
    if (LIGHTING_HAS(LIGHTS_HAVE_FACTORS)) {
        open.diffuse *= dome->diffuse;
        open.specular *= dome->specular;
    }
    vector3 diffused = multiply(mirror->diffuse, dome_diffusion(lights, dome, mirror->normal));
    vector3 light = scale(diffused, open.diffuse);
    if (mirror->has_base) {
        light = add_scaled(light, dome_in_lobe(lights, dome, mirror, &mirror->base), open.specular);
    }
    if (mirror->has_coat) {
        light = add_scaled(light, dome_in_lobe(lights, dome, mirror, &mirror->coat), open.specular);
    }
    return light;
}

KERNEL_FUNCTION vector3 highlight(const lighting *lights, const reflector *mirror,
                                  const lobe *layer, const arrival *from, float cosine) {
    if (LIGHTING_HAS(LIGHTS_ARE_WIDE)) {
        return wide_lobe_reflection(mirror, layer, from->mean, cosine, from->sine);
    }
    /* With this much more spread, a mirror that faces the light shows it as bright as it is. */
    return lobe_reflection(mirror, layer, from->mean, cosine,
                           kernel_multiply(0.25F * from->sine, from->sine));
}

/* What the surface gives back of a light's `color`, for each unit of cosine and strength. */
KERNEL_FUNCTION vector3 response_to(const lighting *lights, const placed_light *light,
                                    const reflector *mirror, const arrival *from, float cosine) {
    vector3 specular =
        mirror->has_base ? highlight(lights, mirror, &mirror->base, from, cosine) : splat(0);
    if (mirror->has_coat) {
        specular = add(specular, highlight(lights, mirror, &mirror->coat, from, cosine));
    }
    if (LIGHTING_HAS(LIGHTS_HAVE_FACTORS)) {
        return add_scaled(scale(mirror->diffuse, light->diffuse), specular, light->specular);
    }
    return mirror->has_base || mirror->has_coat ? add(mirror->diffuse, specular) : mirror->diffuse;
}

/* `total`, and what one of the placed lights adds to it. */
KERNEL_FUNCTION vector3 add_light(const world *view, const lighting *lights, const surface *seen,
                                  const reflector *mirror, uint32_t env, uint32_t index,
                                  vector3 total) {
    const placed_light light = light_at(lights, env, index);
    const arrival from = arrival_at(lights, &light, seen->position);
    float cosine = dot(seen->normal, from.mean);
    if (LIGHTING_HAS(LIGHTS_ARE_WIDE) && fabsf(cosine) < from.sine) {
        cosine = sunken_cosine(cosine, from.sine);
    }
    /* A normal map may tilt towards a light that is behind the surface. */
    bool is_behind = (LOOKS_INPUTS >> (uint32_t)LINK_NORMAL & 1U) &&
                     dot(seen->smooth_normal, from.mean) <= -from.sine;
    if (is_behind || !(cosine > 0 && from.strength > 0)) {
        return total;
    }
    vector3 color = shaped_color(lights, &light, from.towards);
    if (LIGHTING_HAS(LIGHTS_ARE_SHAPED) && !(largest(color) > 0)) {
        return total;
    }
    /* Shading before the ray leaves few values to hold while it is traced. */
    vector3 lit = multiply_add(response_to(lights, &light, mirror, &from, cosine),
                               scale(color, cosine * from.strength), total);
    bool is_lit = !LIGHTING_HAS(LIGHTS_CAST_SHADOWS) || !light.casts_shadows ||
                  reaches_light(view, index, surface_ray(seen, from.towards), from.reach,
                                surface_departure(seen, from.towards));
    return is_lit ? lit : total;
}

/* What a ray that hits nothing sees. */
KERNEL_FUNCTION vector3 background(const lighting *lights, uint32_t env, beam cast) {
    vector3 direction = cast.path.direction;
    return sky_radiance(lights, env, direction,
                        cast.spread * kernel_rsqrt(dot(direction, direction)));
}

/* The light that goes back along `path`. `dither` is the pixel's place in its square, below
 * DITHER_SETS. */
KERNEL_FUNCTION vector3 shade(const world *view, const lighting *lights, const surface *seen,
                              ray path, uint32_t env, uint32_t dither) {
    /* On a GPU, branching around so little costs a glossy pixel a good part of what it saves a
     * matte one. */
    bool has_base = (LIGHTING_IS_SPECIALISED && domes_are_even(lights)) || seen->grazing > 0;
    const reflector mirror = layered_reflector(seen, normalize(negate(path.direction)), has_base);
    const openness open = dome_openness(view, lights, seen, &mirror, dither);
    vector3 total = seen->emission;
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_DOME_COUNT; index++) {
        const placed_light dome = dome_at(lights, env, index);
        if (domes_are_even(lights)) {
            vector3 albedo = whole_albedo(&mirror);
            albedo = LOOKS_HAVE_OCCLUSION ? scale(albedo, seen->occlusion) : albedo;
            total = multiply_add(albedo, dome.color, total);
        } else {
            total = add_scaled(total, light_of_dome(lights, &dome, &mirror, open), seen->occlusion);
        }
    }
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_COUNT; index++) {
        total = add_light(view, lights, seen, &mirror, env, index, total);
    }
    return total;
}

#endif
