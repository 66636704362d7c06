/* Beams, their echoes, and the points that those become. */
#ifndef SENSORS_LIDAR_POINTS_KERNEL_H
#define SENSORS_LIDAR_POINTS_KERNEL_H

#include "sensors/lidar/scan.kernel.h"

#define DEGREES_PER_RADIAN 57.2957795F

typedef struct lidar_beam {
    uint32_t index, tick, emitter, state, channel;
    uint32_t time;     /* in its scan */
    bool is_later;     /* of the scan under way, and not the one that is delivered */
    vector3 direction; /* in the sensor's frame, like the angles */
    float azimuth, elevation;
} lidar_beam;

KERNEL_FUNCTION float wrap_azimuth(float degrees) {
    return degrees > 180 ? degrees - 360 : degrees <= -180 ? degrees + 360 : degrees;
}

/* The one at this place in the cloud's order. */
KERNEL_FUNCTION lidar_beam find_beam(const lidar_parameters *parameters, const lidar_shape *shape,
                                     const lidar_window *window, uint32_t place, bool is_later) {
    lidar_beam found;
    found.index = place + (lidar_has(shape, LIDAR_IS_PARTIAL) ? window->first_beam : 0);
    found.index -= found.index >= lidar_beams(shape) ? lidar_beams(shape) : 0;
    found.tick = found.index / shape->emitters;
    found.emitter = found.index % shape->emitters;
    found.is_later = is_later;
    uint32_t cycle = (is_later ? window->later_state_tick : window->state_tick) + found.tick;
    found.state = shape->states > 1 ? cycle / shape->ticks_per_state % shape->states : 0;
    const lidar_tick head = kernel_load(&parameters->ticks[found.tick]);
    const lidar_emitter own =
        kernel_load(&parameters->emitters[found.state * shape->emitters + found.emitter]);
    uint32_t time = head.time + own.time;
    found.time = time < parameters->period ? time : parameters->period - 1;
    found.channel = own.channel;
    found.direction = combine(own.direction, vector(head.cosine, head.sine, 0),
                              vector(-head.sine, head.cosine, 0), vector(0, 0, 1));
    found.azimuth = wrap_azimuth(head.azimuth + own.azimuth);
    found.elevation = own.elevation;
    return found;
}

/* Whether the cloud has a beam from this place. */
KERNEL_FUNCTION bool find_delivered(const lidar_parameters *parameters, const lidar_shape *shape,
                                    const lidar_window *window, uint32_t place, lidar_beam *found) {
    *found = find_beam(parameters, shape, window, place, false);
    if (!lidar_has(shape, LIDAR_IS_PARTIAL) ||
        (found->time >= window->fresh_from && found->time < window->fresh_to)) {
        return true;
    }
    *found = find_beam(parameters, shape, window, place, true);
    return found->time < window->later_to;
}

/* ---- Echoes ---- */

/* In metres. Vectors are in the sensor's frame as it was then, or if anchored in the world's. */
typedef struct lidar_echo {
    float range;   /* negative if there is none, and then the rest is zeros */
    vector3 point; /* only if anchored */
    float intensity;
    vector3 normal, velocity;
    uint32_t instance, material;
} lidar_echo;

KERNEL_FUNCTION lidar_echo no_echo(void) {
    const lidar_echo none = {-1, {0, 0, 0}, 0, {0, 0, 0}, {0, 0, 0}, 0, 0};
    return none;
}

/* The words of an echo that are kept: one plane of a store each. */
KERNEL_FUNCTION uint32_t echo_words(const lidar_shape *shape) {
    return 1 + (lidar_has(shape, LIDAR_IS_ANCHORED) ? 3 : 0) + lidar_gives(shape, CLOUD_INTENSITY) +
           (lidar_gives(shape, CLOUD_NORMAL) ? 3 : 0) +
           (lidar_gives(shape, CLOUD_VELOCITY) ? 3 : 0) + lidar_gives(shape, CLOUD_OBJECT) +
           lidar_gives(shape, CLOUD_MATERIAL);
}

typedef struct echo_cursor {
    float *word;
    uint32_t stride;
    bool stores;
} echo_cursor;

KERNEL_FUNCTION void move_number(echo_cursor *at, float *number) {
    if (at->stores) {
        *at->word = *number;
    } else {
        *number = *at->word;
    }
    at->word += at->stride;
}

KERNEL_FUNCTION void move_vector(echo_cursor *at, vector3 *numbers) {
    move_number(at, &numbers->x);
    move_number(at, &numbers->y);
    move_number(at, &numbers->z);
}

/* A plane holds only floats or only integers. */
KERNEL_FUNCTION void move_index(echo_cursor *at, uint32_t *index) {
    if (at->stores) {
        *(uint32_t *)at->word = *index;
    } else {
        *index = *(const uint32_t *)at->word;
    }
    at->word += at->stride;
}

/* To or from a store, so that the two directions cannot disagree. */
KERNEL_FUNCTION void move_echo(const lidar_shape *shape, float *store, uint64_t env, uint32_t slot,
                               bool stores, lidar_echo *echo) {
    uint32_t stride = shape->echoes * lidar_beams(shape);
    echo_cursor at = {NULL, stride, stores};
    at.word = store + env * echo_words(shape) * stride + slot;
    move_number(&at, &echo->range);
    if (echo->range < 0) {
        return;
    }
    if (lidar_has(shape, LIDAR_IS_ANCHORED)) {
        move_vector(&at, &echo->point);
    }
    if (lidar_gives(shape, CLOUD_INTENSITY)) {
        move_number(&at, &echo->intensity);
    }
    if (lidar_gives(shape, CLOUD_NORMAL)) {
        move_vector(&at, &echo->normal);
    }
    if (lidar_gives(shape, CLOUD_VELOCITY)) {
        move_vector(&at, &echo->velocity);
    }
    if (lidar_gives(shape, CLOUD_OBJECT)) {
        move_index(&at, &echo->instance);
    }
    if (lidar_gives(shape, CLOUD_MATERIAL)) {
        move_index(&at, &echo->material);
    }
}

KERNEL_FUNCTION lidar_echo load_echo(const lidar_shape *shape, float *store, uint64_t env,
                                     uint32_t place, uint32_t number) {
    lidar_echo echo = no_echo();
    if (number < shape->echoes) {
        move_echo(shape, store, env, number * lidar_beams(shape) + place, false, &echo);
    }
    return echo;
}

KERNEL_FUNCTION void store_echo(const lidar_shape *shape, float *store, uint64_t env,
                                uint32_t place, uint32_t number, lidar_echo echo) {
    if (number < shape->echoes) {
        move_echo(shape, store, env, number * lidar_beams(shape) + place, true, &echo);
    }
}

/* ---- Points ---- */

KERNEL_FUNCTION vector3 spherical_of(vector3 point) {
    float level = kernel_sqrt(dot(vector(point.x, point.y, 0), point));
    return vector(kernel_multiply(atan2f(point.y, point.x), DEGREES_PER_RADIAN),
                  kernel_multiply(atan2f(point.z, level), DEGREES_PER_RADIAN), length(point));
}

/* Also turns the echo's vectors into the cloud's frame. */
KERNEL_FUNCTION vector3 locate_echo(const lidar_shape *shape, const lidar_plan *plan,
                                    const lidar_beam *fired, lidar_echo *echo) {
    bool is_spherical = lidar_has(shape, LIDAR_IS_SPHERICAL);
    if (is_spherical && !lidar_has(shape, LIDAR_IS_ANCHORED | LIDAR_IS_TRANSFORMED)) {
        return vector(fired->azimuth, fired->elevation, kernel_max(echo->range, 0));
    }
    if (echo->range < 0) {
        return splat(0);
    }
    vector3 point =
        lidar_has(shape, LIDAR_IS_ANCHORED) ? echo->point : scale(fired->direction, echo->range);
    if (lidar_has(shape, LIDAR_IS_TRANSFORMED)) {
        const affine to_cloud = kernel_load(&plan->to_cloud);
        point = add(affine_apply(&to_cloud, point), affine_translation(&to_cloud));
        echo->normal = affine_apply(&to_cloud, echo->normal);
        echo->velocity = affine_apply(&to_cloud, echo->velocity);
    }
    return is_spherical ? spherical_of(point) : point;
}

KERNEL_FUNCTION uint32_t time_in_cloud(const lidar_parameters *parameters, const lidar_shape *shape,
                                       const lidar_window *window, const lidar_beam *fired) {
    if (lidar_has(shape, LIDAR_IS_INSTANT) || window->is_still) {
        return 0;
    }
    return lidar_has(shape, LIDAR_IS_PARTIAL)
               ? fired->time + (fired->is_later ? parameters->period : 0) - window->fresh_from
               : fired->time;
}

#define WRITE_CHANNEL(type, channel, index, value)                                                 \
    if (lidar_gives(shape, channel) && parameters->fields[channel]) {                              \
        ((__typeof__(type) *)parameters->fields[channel])[index] = (value);                        \
    }

/* Writes a beam's return `number` as the environment's point `entry`. */
KERNEL_FUNCTION void write_point(const lidar_parameters *parameters, const lidar_shape *shape,
                                 const lidar_window *window, uint64_t env, uint32_t entry,
                                 const lidar_beam *fired, uint32_t number, lidar_echo echo) {
    const stable_id nothing = {{0, 0, 0, 0}};
    uint64_t capacity = (uint64_t)lidar_beams(shape) * shape->returns;
    uint64_t at = env * capacity + entry;
    bool is_valid = echo.range >= 0;
    vector3 coordinates = locate_echo(shape, &parameters->plans[env], fired, &echo);
    WRITE_CHANNEL(float, CLOUD_COORDINATES, at + 2 * env * capacity, coordinates.x)
    WRITE_CHANNEL(float, CLOUD_COORDINATES, at + (2 * env + 1) * capacity, coordinates.y)
    WRITE_CHANNEL(float, CLOUD_COORDINATES, at + (2 * env + 2) * capacity, coordinates.z)
    WRITE_CHANNEL(
        uint8_t, CLOUD_FLAGS, at,
        (uint8_t)((is_valid ? POINT_IS_VALID : 0) + (fired->is_later ? POINT_IS_OF_NEXT_SCAN : 0)))
    WRITE_CHANNEL(float, CLOUD_INTENSITY, at, echo.intensity)
    WRITE_CHANNEL(uint32_t, CLOUD_TIME, at, time_in_cloud(parameters, shape, window, fired))
    WRITE_CHANNEL(uint32_t, CLOUD_EMITTER, at, fired->emitter)
    WRITE_CHANNEL(uint32_t, CLOUD_CHANNEL, at, fired->channel)
    WRITE_CHANNEL(uint32_t, CLOUD_TICK, at, fired->tick)
    WRITE_CHANNEL(uint32_t, CLOUD_MATERIAL, at, echo.material)
    WRITE_CHANNEL(uint8_t, CLOUD_ECHO, at, (uint8_t)number)
    WRITE_CHANNEL(uint8_t, CLOUD_STATE, at, (uint8_t)fired->state)
    WRITE_CHANNEL(stable_id, CLOUD_OBJECT, at,
                  is_valid ? kernel_load(&parameters->names.instance_ids[echo.instance]) : nothing)
    WRITE_CHANNEL(vector3, CLOUD_NORMAL, at, echo.normal)
    WRITE_CHANNEL(vector3, CLOUD_VELOCITY, at, echo.velocity)
}

#endif
