/* Distant, sphere, rect and disk lights: choosing a ray to one, and meeting one by chance. */
#ifndef SENSORS_PATH_LAMPS_KERNEL_H
#define SENSORS_PATH_LAMPS_KERNEL_H

#include "sensors/lights/arrival.kernel.h"
#include "sensors/path/scatter.kernel.h"

/* One direction from which a source's light may come. */
typedef struct light_ray {
    vector3 towards; /* a unit vector */
    float reach;     /* how far along that an obstacle counts; 0 if none does */
    /* The solid angle that it stands for when the source is sampled: 1 over the density. For a
     * point that is 0, so `light` is the radiance times it, and stays finite. */
    float extent;
    vector3 light;
    float diffuse, specular; /* scale those parts of what is reflected */
} light_ray;

/* The directions in which a sphere is seen. */
typedef struct cone {
    vector3 axis;
    float sine_squared, cosine; /* of half its angle */
} cone;

KERNEL_FUNCTION light_ray no_light(void) {
    const light_ray none = {{0, 0, 1}, 0, 0, {0, 0, 0}, 1, 1};
    return none;
}

KERNEL_FUNCTION cone cone_around(vector3 axis, float sine) {
    const cone made = {axis, sine * sine, kernel_sqrt(kernel_max(1 - sine * sine, 0))};
    return made;
}

/* 1 - cosine, without the cancellation. The solid angle is 2 pi times this. */
KERNEL_FUNCTION float cone_depth(const cone *seen) {
    return seen->sine_squared * kernel_reciprocal(1 + seen->cosine);
}

KERNEL_FUNCTION vector3 direction_in_cone(const cone *seen, sample_pair pair) {
    const basis axes = basis_around(seen->axis);
    return basis_apply(&axes, point_on_cap(cone_depth(seen), pair));
}

KERNEL_FUNCTION bool cone_holds(const cone *seen, vector3 direction) {
    vector3 aside = cross(seen->axis, direction);
    return dot(seen->axis, direction) > 0 && dot(aside, aside) < seen->sine_squared;
}

KERNEL_FUNCTION bool lamp_is_round(const lighting *lights, const placed_light *lamp) {
    return light_is(lights, lamp, LIGHT_DISTANT) || light_is(lights, lamp, LIGHT_SPHERE);
}

/* `strength` times the lamp's `color` is the ray's `light`. */
KERNEL_FUNCTION light_ray ray_to_lamp(const lighting *lights, const placed_light *lamp,
                                      vector3 towards, float distance, float strength) {
    const light_ray made = {towards,
                            lamp->casts_shadows ? SHADOW_REACH * distance : 0,
                            strength * lamp->radius * lamp->radius,
                            scale(shaped_color(lights, lamp, towards), strength),
                            lamp->diffuse,
                            lamp->specular};
    return made;
}

/* If `pair` is not NULL it chooses the direction, in place of `towards`. */
KERNEL_FUNCTION light_ray round_lamp_ray(const lighting *lights, const placed_light *lamp,
                                         vector3 point, vector3 towards, const sample_pair *pair) {
    bool is_distant = light_is(lights, lamp, LIGHT_DISTANT);
    vector3 offset = is_distant ? lamp->place : subtract(lamp->place, point);
    float inverse = kernel_rsqrt(kernel_max(dot(offset, offset), TINY_DIVISOR));
    const cone seen = cone_around(scale(offset, inverse), lamp->radius * inverse);
    if ((!is_distant && seen.sine_squared >= 1) || (!pair && !cone_holds(&seen, towards))) {
        return no_light();
    }
    towards = pair ? direction_in_cone(&seen, *pair) : towards;
    vector3 aside = cross(offset, towards);
    float within = kernel_sqrt(kernel_max(lamp->radius * lamp->radius - dot(aside, aside), 0));
    return ray_to_lamp(lights, lamp, towards,
                       is_distant ? HUGE_LENGTH : dot(offset, towards) - within,
                       2 * LIGHT_PI * inverse * inverse * kernel_reciprocal(1 + seen.cosine));
}

/* `offset` leads to a point on the lamp. */
KERNEL_FUNCTION light_ray flat_lamp_ray(const lighting *lights, const placed_light *lamp,
                                        vector3 offset) {
    float square = kernel_max(dot(offset, offset), TINY_DIVISOR);
    float inverse = kernel_rsqrt(square);
    vector3 towards = scale(offset, inverse);
    float cosine = kernel_max(-dot(lamp->axis, towards), 0);
    return ray_to_lamp(lights, lamp, towards, square * inverse,
                       LIGHT_PI * cosine * inverse * inverse);
}

KERNEL_FUNCTION light_ray sample_lamp(const lighting *lights, const placed_light *lamp,
                                      vector3 point, sample_pair pair) {
    if (lamp_is_round(lights, lamp)) {
        return round_lamp_ray(lights, lamp, point, lamp->axis, &pair);
    }
    vector3 within = light_is(lights, lamp, LIGHT_RECT)
                         ? vector(2 * pair.first - 1, 2 * pair.second - 1, 1)
                         : point_on_ring(kernel_sqrt(pair.first), 1, pair.second);
    return flat_lamp_ray(lights, lamp,
                         combine(within, lamp->across, lamp->along, subtract(lamp->place, point)));
}

KERNEL_FUNCTION light_ray meet_lamp(const lighting *lights, const placed_light *lamp, vector3 point,
                                    vector3 towards) {
    if (lamp_is_round(lights, lamp)) {
        return round_lamp_ray(lights, lamp, point, towards, NULL);
    }
    vector3 centre = subtract(lamp->place, point);
    float height = -dot(lamp->axis, centre), climb = -dot(lamp->axis, towards);
    if (!(height > 0 && climb > 0 && lamp->radius > 0)) {
        return no_light();
    }
    vector3 offset = scale(towards, height * kernel_reciprocal(climb));
    vector3 within = subtract(offset, centre);
    float inverse = kernel_reciprocal(dot(cross(lamp->across, lamp->along), lamp->axis));
    float x = dot(cross(within, lamp->along), lamp->axis) * inverse;
    float y = dot(cross(lamp->across, within), lamp->axis) * inverse;
    bool is_met =
        light_is(lights, lamp, LIGHT_RECT) ? fabsf(x) < 1 && fabsf(y) < 1 : x * x + y * y < 1;
    return is_met ? flat_lamp_ray(lights, lamp, offset) : no_light();
}

/* About how much it lights the point. It is 0 only if the lamp does not. */
KERNEL_FUNCTION float lamp_weight(const lighting *lights, const placed_light *lamp, vector3 point) {
    if (light_is(lights, lamp, LIGHT_DISTANT)) {
        return largest(lamp->color);
    }
    vector3 offset = subtract(lamp->place, point);
    float square = kernel_max(dot(offset, offset) + lamp->radius * lamp->radius, TINY_DIVISOR);
    bool is_behind = !lamp_is_round(lights, lamp) && dot(lamp->axis, offset) >= 0;
    return is_behind ? 0 : largest(lamp->color) * kernel_reciprocal(square);
}

#endif
