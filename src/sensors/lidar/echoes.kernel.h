/* The echoes of one beam, nearest first.
 *
 * A beam is one ray, or if it diverges five: its axis and its four edges. Each ends at the first
 * opaque surface. Hits that follow an echo within the least gap are part of it. */
#ifndef SENSORS_LIDAR_ECHOES_KERNEL_H
#define SENSORS_LIDAR_ECHOES_KERNEL_H

#include "sensors/lidar/cast.kernel.h"
#include "sensors/lidar/points.kernel.h"

enum { BEAM_RAYS = 5 };

/* A ray goes on from this multiple of the distance to a surface that it passes. */
#define PAST_SURFACE 1.00001F
/* In degrees: a beam this near the valid azimuths is within them. */
#define AZIMUTH_SLACK 1e-4F

typedef struct beam_search {
    hit hits[BEAM_RAYS];
    float power[BEAM_RAYS]; /* what is left of each ray at its hit; 0 once it has ended */
    float from;             /* the least distance of the next echo; negative before the first */
} beam_search;

KERNEL_FUNCTION uint32_t rays_in_beam(const lidar_shape *shape) {
    return lidar_has(shape, LIDAR_DIVERGES) ? BEAM_RAYS : 1;
}

KERNEL_FUNCTION bool is_fired(const lidar_parameters *parameters, const lidar_shape *shape,
                              const lidar_beam *fired) {
    float past = fired->azimuth - parameters->valid_start + AZIMUTH_SLACK;
    return !lidar_has(shape, LIDAR_LIMITS_AZIMUTH) ||
           past + (past < 0      ? 360.0F
                   : past >= 360 ? -360.0F
                                 : 0.0F) <=
               parameters->valid_span + 2 * AZIMUTH_SLACK;
}

KERNEL_FUNCTION ray ray_of_beam(const lidar_cast_parameters *parameters, const lidar_stand *stand,
                                const lidar_beam *fired, uint32_t index) {
    vector3 direction = fired->direction;
    if (index) {
        vector3 left = splat(0);
        kernel_sine_cosine(-fired->azimuth / DEGREES_PER_RADIAN, &left.x, &left.y);
        vector3 edge = index <= 2 ? scale(left, parameters->half_width)
                                  : scale(cross(direction, left), parameters->half_height);
        direction = normalize(add_scaled(direction, edge, index % 2 ? 1.0F : -1.0F));
    }
    const ray path = {stand->origin, basis_apply(&stand->axes, direction)};
    return path;
}

KERNEL_FUNCTION solid_kind solid_of_hit(const world *view, hit nearest) {
    return kernel_load(&view->placements[nearest.slot]).solid;
}

KERNEL_FUNCTION float opacity_of_hit(const lidar_cast_parameters *parameters,
                                     const lidar_shape *shape, const world *view, hit nearest) {
    return lidar_has(shape, LIDAR_SEES_THROUGH)
               ? kernel_load(&parameters->targets[solid_of_hit(view, nearest).look]).opacity
               : 1;
}

/* Takes a ray to its first hit that can start an echo. Distances are in stage units. */
KERNEL_FUNCTION void follow_ray(const lidar_cast_parameters *parameters, const lidar_shape *shape,
                                const world *view, ray path, float near, float far, float from,
                                hit *nearest, float *power) {
    bool is_new = from < 0;
    KERNEL_ROLLED
    while (is_new || (*power > 0 && (nearest->t < from ||
                                     opacity_of_hit(parameters, shape, view, *nearest) == 0))) {
        *power = is_new ? 1 : *power * (1 - opacity_of_hit(parameters, shape, view, *nearest));
        if (!(*power > 0)) {
            return;
        }
        float start = is_new ? near : nearest->t * PAST_SURFACE + TINY_DIVISOR;
        *nearest = trace(view, path, start, far, no_departure(), false);
        *power = nearest->slot == BVH_NONE ? 0 : *power;
        is_new = false;
        if (!lidar_has(shape, LIDAR_SEES_THROUGH) && from < 0) {
            return;
        }
    }
}

/* Fills in what the channels need of the surface. Vectors are left in the world's frame. */
KERNEL_FUNCTION void examine_hit(const lidar_cast_parameters *parameters, const lidar_shape *shape,
                                 const world *view, uint32_t env, ray path, hit nearest,
                                 lidar_echo *echo) {
    const lidar_plan *plan = &parameters->lidar.plans[env];
    if (lidar_gives(shape, CLOUD_INTENSITY) || lidar_gives(shape, CLOUD_NORMAL)) {
        const beam cast = {path, 0,
                           2 * kernel_max(parameters->half_width, parameters->half_height)};
        const surface seen = surface_at(view, &parameters->paint, env, cast, nearest);
        echo->normal = seen.flat_normal;
        echo->intensity = kernel_multiply(dot(seen.color, vector(0.2126F, 0.7152F, 0.0722F)),
                                          fabsf(dot(seen.flat_normal, path.direction)));
    }
    if (lidar_gives(shape, CLOUD_OBJECT) || lidar_gives(shape, CLOUD_VELOCITY)) {
        echo->instance = solid_of_hit(view, nearest).instance;
    }
    if (lidar_gives(shape, CLOUD_MATERIAL)) {
        uint32_t label = label_class(&parameters->lidar.names, solid_of_hit(view, nearest));
        echo->material = label == LABEL_NONE ? 0 : label;
    }
    if (lidar_gives(shape, CLOUD_VELOCITY)) {
        uint32_t body = kernel_load(&parameters->targets[echo->instance]).body;
        vector3 own = velocity_at(&parameters->bodies, env, body, ray_at(path, nearest.t));
        echo->velocity = scale(subtract(own, kernel_load(&plan->stand).velocity),
                               parameters->lidar.meters_per_unit);
    }
}

/* The share of the beam that comes back from before `rays->from`. */
KERNEL_FUNCTION float share_of_echo(const lidar_cast_parameters *parameters,
                                    const lidar_shape *shape, const world *view,
                                    const beam_search *rays) {
    float share = 0;
    for (uint32_t index = 0; index < rays_in_beam(shape); index++) {
        if (rays->power[index] > 0 && rays->hits[index].t < rays->from) {
            share = kernel_multiply_add(rays->power[index],
                                        opacity_of_hit(parameters, shape, view, rays->hits[index]),
                                        share);
        }
    }
    return kernel_multiply(share, 1.0F / (float)rays_in_beam(shape));
}

/* The true one, without noise. A new search has a negative `from`. */
KERNEL_FUNCTION lidar_echo next_echo(const lidar_cast_parameters *parameters,
                                     const lidar_shape *shape, uint32_t env,
                                     const lidar_beam *fired, beam_search *rays) {
    const world view = world_of_environment(&parameters->view, env);
    const lidar_plan *plan = &parameters->lidar.plans[env];
    const lidar_stand stand = kernel_load(&plan->stand);
    const lidar_optics optics = kernel_load(&plan->optics);
    float units = kernel_reciprocal(parameters->lidar.meters_per_unit);
    float far = kernel_min(optics.far * units, HUGE_LENGTH);
    lidar_echo echo = no_echo();
    uint32_t best = 0;
    hit nearest = {far, BVH_NONE, 0};
    KERNEL_ROLLED
    for (uint32_t index = 0; index < rays_in_beam(shape); index++) {
        follow_ray(parameters, shape, &view, ray_of_beam(parameters, &stand, fired, index),
                   optics.near * units, far, rays->from, &rays->hits[index], &rays->power[index]);
        if (rays->power[index] > 0 && rays->hits[index].t < nearest.t) {
            nearest = rays->hits[index];
            best = index;
        }
    }
    if (nearest.slot == BVH_NONE) {
        rays->from = 0;
        return echo;
    }
    rays->from =
        kernel_multiply_add(optics.echo_gap, units, nearest.t * PAST_SURFACE) + TINY_DIVISOR;
    examine_hit(parameters, shape, &view, env, ray_of_beam(parameters, &stand, fired, best),
                nearest, &echo);
    echo.range = kernel_multiply(nearest.t, parameters->lidar.meters_per_unit);
    float fading = kernel_multiply(echo.range, kernel_reciprocal(optics.intensity_range));
    echo.intensity *= share_of_echo(parameters, shape, &view, rays) *
                      kernel_reciprocal(kernel_multiply_add(fading, fading, 1));
    echo.intensity = clamp(echo.intensity, 0, 1) * (optics.intensity_percent * 0.01F);
    return echo;
}

#endif
