/* One step of a path: from a surface, or the camera, to the next surface.
 *
 * Light reaches a surface in two ways: along rays that are aimed at the sources, and along the ray
 * that the surface scatters. The power heuristic shares it out between them. */
#ifndef SENSORS_PATH_TRANSPORT_KERNEL_H
#define SENSORS_PATH_TRANSPORT_KERNEL_H

#include "sensors/path/glow.kernel.h"
#include "sensors/path/sky.kernel.h"

/* Lamps are dealt into this many groups, and each surface aims at one lamp of each. */
enum { LAMP_GROUPS = 4, SURE_BOUNCES = 3 };

/* After a rough bounce, no surface is smoother than that one, or than this. It blurs caustics,
 * which would otherwise be scattered sparks. */
#define CAUSTIC_ROUGHNESS 0.4F
/* A shading normal is bent until it faces the eye by this much. */
#define LEAST_FACING 0.02F

/* What all of a pixel's paths share. */
typedef struct path_setting {
    const path_parameters *tracer;
    world view;
    uint32_t env;
    float exposure;
} path_setting;

typedef struct path_state {
    sequence numbers;
    beam cast;
    float near, far;
    departure from;
    uint32_t bounces; /* so far */
    vector3 point;    /* of the latest surface */
    /* That surface's, for `cast`. Its colours are scaled by what gets from there to the camera. */
    response carried;
    float least_roughness;
    vector3 total; /* exposed light, of all the paths so far */
} path_state;

/* `bounces` counts the surfaces that have reflected the light. */
KERNEL_FUNCTION void gather(const path_setting *setting, path_state *state, vector3 light,
                            uint32_t bounces) {
    vector3 exposed = scale(light, setting->exposure);
    float limit = setting->tracer->firefly_limit, peak = largest(exposed);
    if (bounces > 1 && peak > limit) {
        exposed = scale(exposed, limit * kernel_reciprocal(peak));
    }
    if (sum(absolute(exposed)) < 1e30F) {
        state->total = add(state->total, exposed);
    }
}

KERNEL_FUNCTION vector3 reflected_light(const response *reply, const light_ray *source) {
    return multiply(source->light, add_scaled(scale(reply->diffuse, source->diffuse),
                                              reply->specular, source->specular));
}

/* The share of an aimed ray. */
KERNEL_FUNCTION float aimed_share(float density, float extent) {
    float ratio = density * extent;
    return kernel_reciprocal(1 + ratio * ratio);
}

/* ---- Aimed rays ---- */

KERNEL_FUNCTION light_ray sample_group(const lighting *lights, uint32_t env, uint32_t group,
                                       vector3 point, lottery draw, sample_pair pair) {
    if (LIGHTING_COUNT <= LAMP_GROUPS) {
        const placed_light only = light_at(lights, env, group);
        return sample_lamp(lights, &only, point, pair);
    }
    KERNEL_ROLLED
    for (uint32_t index = group; index < LIGHTING_COUNT; index += LAMP_GROUPS) {
        const placed_light lamp = light_at(lights, env, index);
        enter_lottery(&draw, index, lamp_weight(lights, &lamp, point));
    }
    if (draw.total == 0) {
        return no_light();
    }
    const placed_light lamp = light_at(lights, env, draw.winner);
    light_ray aimed = sample_lamp(lights, &lamp, point, pair);
    aimed.light = scale(aimed.light, draw.total * kernel_reciprocal(draw.weight));
    return aimed;
}

/* A shading normal can send a ray into its own surface, which must then stop it. */
KERNEL_FUNCTION departure leaving(const surface *seen, vector3 direction) {
    departure from = surface_departure(seen, direction);
    from.ignored = dot(seen->flat_normal, direction) > 0 ? from.ignored : BVH_NONE;
    return from;
}

/* What arrives along the ray, for each unit of its `light`. `glowing` is the instance that it is
 * aimed at, or BVH_NONE. */
KERNEL_FUNCTION vector3 follow_aim(const path_setting *setting, const surface *seen,
                                   const light_ray *aimed, uint32_t glowing) {
    const path_parameters *tracer = setting->tracer;
    bool is_glow = PATH_HAS_GLOWS && glowing != BVH_NONE;
    if (!(aimed->reach > 0)) {
        return splat(1);
    }
    beam cast = {surface_ray(seen, aimed->towards), 0, 0};
    const departure from = leaving(seen, aimed->towards);
    const hit found = trace(&setting->view, cast.path, 0, aimed->reach, from, !is_glow);
    if (!is_glow) {
        return splat(found.slot == BVH_NONE ? 1.0F : 0.0F);
    }
    if (found.slot == BVH_NONE || setting->view.placements[found.slot].solid.instance != glowing) {
        return splat(0);
    }
    cast.path = ray_for_slot(cast.path, &from, found.slot);
    return surface_at(&setting->view, &tracer->drawn.paint, setting->env, cast, found).emission;
}

/* One loop serves every kind of source, so that the kernel holds one copy of the tracing. */
KERNEL_FUNCTION void aim_at_sources(const path_setting *setting, path_state *state,
                                    const surface *seen, const scatterer *layers,
                                    vector3 throughput) {
    const path_parameters *tracer = setting->tracer;
    const lighting *lights = &tracer->drawn.lights;
    uint32_t groups = LIGHTING_COUNT < LAMP_GROUPS ? LIGHTING_COUNT : (uint32_t)LAMP_GROUPS;
    uint32_t placed = groups + (LIGHTING_HAS(LIGHTS_HAVE_MAPS) ? LIGHTING_DOME_COUNT : 0);
    bool has_lottery = LIGHTING_COUNT > LAMP_GROUPS || PATH_HAS_GLOWS;
    const lottery draw = lottery_of(has_lottery ? next_pair(&state->numbers).first : 0);
    KERNEL_ROLLED
    for (uint32_t source = 0; source != placed + (PATH_HAS_GLOWS ? 1 : 0); source++) {
        const sample_pair pair = next_pair(&state->numbers);
        uint32_t glowing = BVH_NONE;
        light_ray aimed = no_light();
        if (source < groups) {
            aimed = sample_group(lights, setting->env, source, seen->position, draw, pair);
        } else if (source < placed) {
            const placed_light dome = dome_at(lights, setting->env, source - groups);
            aimed = sample_dome(lights, tracer->skies, &dome, pair);
        } else if (PATH_HAS_GLOWS) {
            aimed = sample_glow(&tracer->glows, setting->env, seen->position, draw, pair, &glowing);
        }
        const response reply = respond(layers, aimed.towards);
        vector3 light = scale(multiply(throughput, reflected_light(&reply, &aimed)),
                              aimed_share(reply.density, aimed.extent));
        if (largest(light) > 0) {
            gather(setting, state, multiply(light, follow_aim(setting, seen, &aimed, glowing)),
                   state->bounces + 1);
        }
    }
}

/* ---- Scattered rays ---- */

/* The lights that the ray has passed on its way to `nearest`. They stop no ray. */
KERNEL_FUNCTION void meet_lights(const path_setting *setting, path_state *state, hit nearest) {
    const lighting *lights = &setting->tracer->drawn.lights;
    vector3 towards = state->cast.path.direction;
    KERNEL_ROLLED
    for (uint32_t index = 0; index != LIGHTING_COUNT + LIGHTING_DOME_COUNT; index++) {
        const placed_light light = light_at(lights, setting->env, index);
        light_ray met = no_light();
        if (index < LIGHTING_COUNT) {
            met = meet_lamp(lights, &light, state->point, towards);
        } else if (nearest.slot == BVH_NONE || !light.casts_shadows) {
            met = meet_dome(lights, setting->tracer->skies, &light, towards);
        }
        if (met.extent > 0 && met.reach <= nearest.t) {
            /* The other share, over the density, and over the extent that is in `light`. */
            float density = state->carried.density;
            float weight = density * met.extent * aimed_share(density, met.extent);
            met.light = scale(met.light, weight);
            gather(setting, state, reflected_light(&state->carried, &met), state->bounces);
        }
    }
}

KERNEL_FUNCTION void meet_emission(const path_setting *setting, path_state *state, hit nearest,
                                   vector3 light) {
    const path_parameters *tracer = setting->tracer;
    if (PATH_HAS_GLOWS && state->bounces && largest(light) > 0) {
        float extent = glow_extent(&tracer->glows, setting->env,
                                   setting->view.placements[nearest.slot].solid.instance,
                                   state->point, state->cast.path.direction);
        light = scale(light, extent > 0 ? 1 - aimed_share(state->carried.density, extent) : 1);
    }
    gather(setting, state, light, state->bounces);
}

/* Sends the path on from the surface. False if it ends there. */
KERNEL_FUNCTION bool bounce(path_state *state, const surface *seen, const scatterer *layers,
                            vector3 throughput, float distance) {
    state->bounces++;
    if (state->bounces > SURE_BOUNCES) {
        float survival = kernel_min(kernel_sqrt(largest(throughput)), 1);
        if (!(next_pair(&state->numbers).first < survival)) {
            return false;
        }
        throughput = scale(throughput, kernel_reciprocal(survival));
    }
    const scattering sent = scatter(layers, next_pair(&state->numbers));
    const response reply = respond(layers, sent.direction);
    state->carried.diffuse = multiply(throughput, reply.diffuse);
    state->carried.specular = multiply(throughput, reply.specular);
    state->carried.density = reply.density;
    state->cast.path = surface_ray(seen, sent.direction);
    state->cast.width += state->cast.spread * fabsf(distance);
    state->near = 0;
    state->far = HUGE_LENGTH;
    state->from = leaving(seen, sent.direction);
    state->point = seen->position;
    state->least_roughness = clamp(sent.roughness, state->least_roughness, CAUSTIC_ROUGHNESS);
    return reply.density > TINY_DIVISOR &&
           largest(add(state->carried.diffuse, state->carried.specular)) > 0;
}

KERNEL_FUNCTION void temper_surface(surface *seen, vector3 eye, float least_roughness) {
    float lack = LEAST_FACING - dot(seen->normal, eye);
    if (lack > 0) {
        seen->normal = normalize(add_scaled(seen->normal, eye, lack));
    }
    seen->roughness = kernel_max(seen->roughness, least_roughness);
    seen->clearcoat_roughness = kernel_max(seen->clearcoat_roughness, least_roughness);
}

/* Follows the state's ray. False if the path ends. */
KERNEL_FUNCTION bool extend_path(const path_setting *setting, path_state *state) {
    const picture *drawn = &setting->tracer->drawn;
    beam cast = state->cast;
    const hit nearest =
        trace(&setting->view, cast.path, state->near, state->far, state->from, false);
    vector3 eye = normalize(negate(cast.path.direction));
    if (state->bounces) {
        meet_lights(setting, state, nearest);
    } else if (nearest.slot == BVH_NONE) {
        float width = cast.spread * kernel_reciprocal(length(cast.path.direction));
        gather(setting, state, sky_radiance(&drawn->lights, setting->env, negate(eye), width), 0);
    }
    if (nearest.slot == BVH_NONE) {
        return false;
    }
    cast.path = ray_for_slot(cast.path, &state->from, nearest.slot);
    surface seen = surface_at(&setting->view, &drawn->paint, setting->env, cast, nearest);
    vector3 throughput = scale(add(state->carried.diffuse, state->carried.specular),
                               kernel_reciprocal(state->carried.density));
    meet_emission(setting, state, nearest, multiply(throughput, seen.emission));
    if (state->bounces == setting->tracer->bounces) {
        return false;
    }
    temper_surface(&seen, eye, state->least_roughness);
    const scatterer layers = scatterer_of(&seen, eye, setting->tracer->albedos);
    aim_at_sources(setting, state, &seen, &layers, throughput);
    return bounce(state, &seen, &layers, throughput, nearest.t);
}

#endif
