/* How the light of a whole lamp arrives at a point, in closed form. */
#ifndef SENSORS_LIGHTS_ARRIVAL_KERNEL_H
#define SENSORS_LIGHTS_ARRIVAL_KERNEL_H

#include "sensors/lights/lights.kernel.h"

/* A shadow ray stops this far along, so that a light may lie flush with a ceiling or a bulb. */
#define SHADOW_REACH 0.999F
/* From further than this many of its corner's distances, a rect is a point to within 0.1%. */
#define RECT_POINT_DISTANCE 40.0F

/* Every kind of light is reduced to the round one that would light a surface alike. */
typedef struct arrival {
    vector3 towards; /* the unit vector to its centre */
    float reach;     /* how far along that an obstacle counts */
    vector3 mean;    /* the unit normal of the surface that it would light most */
    float strength;  /* scales its `color` for that surface; not above 0 if no light arrives */
    float sine;      /* of half the angle that it spans */
} arrival;

/* A flux, here, is the sum of the unit vectors towards all parts of a light, by solid angle, over
 * pi and over the square of its `radius`. `offset` leads to the centre, from `height` in front. */
KERNEL_FUNCTION vector3 disk_flux(const placed_light *light, vector3 offset, float height) {
    float square = kernel_multiply(light->radius, light->radius);
    float beyond = dot(offset, offset) - square;
    float rims = kernel_sqrt(kernel_multiply_add(beyond, beyond, 4 * square * height * height));
    float inverse = kernel_reciprocal(rims);
    /* Two forms of one quantity, each of which cancels where the other is used. */
    float forward = beyond > 0 ? 2 * height * height * inverse * kernel_reciprocal(rims + beyond)
                               : 0.5F * (rims - beyond) * inverse * kernel_reciprocal(square);
    float aside = 2 * height * inverse * kernel_reciprocal(rims + beyond + 2 * square);
    return add_scaled(scale(add_scaled(offset, light->axis, height), aside), light->axis, -forward);
}

/* Lambert's sum over the edges. */
KERNEL_FUNCTION vector3 rect_flux(const placed_light *light, vector3 offset) {
    vector3 corner = subtract(subtract(offset, light->across), light->along);
    vector3 edge = scale(light->across, 2), next_edge = scale(light->along, 2);
    vector3 total = splat(0);
    KERNEL_UNROLLED
    for (uint32_t side = 0; side != 4; side++) {
        vector3 end = add(corner, edge);
        vector3 normal = cross(corner, edge);
        float square = dot(normal, normal);
        float inverse = kernel_rsqrt(kernel_max(square, 1e-36F));
        total = add_scaled(total, normal, angle_of(square * inverse, dot(corner, end)) * inverse);
        vector3 back = negate(edge);
        corner = end;
        edge = next_edge;
        next_edge = back;
    }
    float size = kernel_reciprocal(2 * LIGHT_PI * light->radius * light->radius);
    return scale(total, copysignf(size, -dot(total, light->axis)));
}

KERNEL_FUNCTION void arrive_from_flat(const lighting *lights, const placed_light *light,
                                      vector3 offset, arrival *found) {
    float height = -dot(light->axis, offset);
    float extent = dot(light->across, light->across) + dot(light->along, light->along);
    if (!(height > 0) || dot(offset, offset) > RECT_POINT_DISTANCE * RECT_POINT_DISTANCE * extent) {
        found->strength *= -dot(light->axis, found->towards);
        return;
    }
    vector3 flux = light_is(lights, light, LIGHT_RECT) ? rect_flux(light, offset)
                                                       : disk_flux(light, offset, height);
    float square = dot(flux, flux);
    float inverse = kernel_rsqrt(square);
    found->mean = scale(flux, inverse);
    found->strength = square * inverse;
    found->sine = kernel_min(light->radius * kernel_sqrt(found->strength), 1);
}

KERNEL_FUNCTION arrival arrival_at(const lighting *lights, const placed_light *light,
                                   vector3 point) {
    arrival found = {light->place, HUGE_LENGTH, light->place, 1, light->radius};
    if (light_is(lights, light, LIGHT_DISTANT)) {
        return found;
    }
    vector3 offset = subtract(light->place, point);
    float square = dot(offset, offset);
    float inverse = kernel_rsqrt(kernel_max(square, TINY_DIVISOR));
    found.towards = found.mean = scale(offset, inverse);
    found.strength = inverse * inverse;
    found.sine = light->radius * inverse;
    if (light_is(lights, light, LIGHT_SPHERE)) {
        found.reach = SHADOW_REACH * kernel_multiply_add(square, inverse, -light->radius);
        found.strength = found.sine < 1 ? found.strength : 0; /* it shines outwards only */
    } else {
        found.reach = SHADOW_REACH * square * inverse;
        arrive_from_flat(lights, light, offset, &found);
    }
    return found;
}

/* Stands for max(cosine, 0) where a round light is partly below the horizon. It is a parabola with
 * the true value and slope where the centre is on the horizon, and is good to 0.02. */
KERNEL_FUNCTION float sunken_cosine(float cosine, float sine) {
    float rest = 1 - kernel_multiply(fabsf(cosine), kernel_reciprocal(sine));
    float width = kernel_sqrt(kernel_max(kernel_multiply_add(-sine, sine, 1), 0));
    float level = kernel_reciprocal(kernel_multiply_add(width, 2.71F, 2));
    float slope = kernel_multiply_add(rest, 0.5F - level, kernel_multiply_add(level, 2, -0.5F));
    return kernel_multiply_add(sine * rest, kernel_max(slope, 0), kernel_max(cosine, 0));
}

#endif
