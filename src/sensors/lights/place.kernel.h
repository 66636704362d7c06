/* From a light's settings and transform to the form that shading reads, on the host or a device. */
#ifndef SENSORS_LIGHTS_PLACE_KERNEL_H
#define SENSORS_LIGHTS_PLACE_KERNEL_H

#include "sensors/knobs/showing.kernel.h"
#include "sensors/lights/lights.kernel.h"

/* Kelvin. */
#define COLDEST_LIGHT 1000.0F
#define WHITE_LIGHT 6500.0F
#define HOTTEST_LIGHT 10000.0F
/* Leaves room in a float for the strongest highlight. */
#define BRIGHTEST_COLOR 1e24F

/* A light's attributes as they are authored: angles are in degrees. */
typedef struct KERNEL_ALIGNED light_settings {
    vector3 color;
    float intensity, exposure, temperature;
    uint32_t uses_temperature, normalizes, casts_shadows;
    float diffuse, specular;
    float radius, width, height, angle;
    float cone_angle, cone_softness, focus;
    vector3 focus_tint;
    uint32_t file; /* of a dome, counted from `first_map` */
    /* The rest cannot be bound. */
    uint32_t first_map;
    uint32_t kind, is_point, has_z_pole;
    uint32_t row; /* among the scene's lights */
    float gain;   /* for a scene that takes an intensity of 1 for white */
} light_settings;

typedef struct place_parameters {
    uint64_t item_count;   /* envs * light_count */
    table_rows settings;   /* of light_settings */
    table_rows transforms; /* of affine, by a light's `row` */
    visibility_rows visibility;
    placed_light *placed; /* [env, light_count] */
    uint32_t light_count;
    float meters_per_unit;
} place_parameters;

/* Linear sRGB with a luminance of 1, by Krystek's fit of the Planckian locus in CIE 1960. */
KERNEL_FUNCTION vector3 black_body(float kelvin) {
    float t = clamp(kelvin, COLDEST_LIGHT, HOTTEST_LIGHT) / 1000;
    float u = (0.860117757F + t * (0.154118254F + t * 0.128641212F)) /
              (1 + t * (0.842420235F + t * 0.708145163F));
    float v = (0.317398726F + t * (0.0422806245F + t * 0.0420481691F)) /
              (1 + t * (-0.0289741816F + t * 0.161456053F));
    vector3 xyz = vector(1.5F * u / v, 1, (2 - 0.5F * u - 5 * v) / v);
    return vector(dot(vector(3.2406F, -1.5372F, -0.4986F), xyz),
                  dot(vector(-0.9689F, 1.8758F, 0.0415F), xyz),
                  dot(vector(0.0557F, -0.2040F, 1.0570F), xyz));
}

KERNEL_FUNCTION vector3 emitted_color(const light_settings *set) {
    vector3 color = set->color;
    if (set->uses_temperature) {
        vector3 own = maximum(black_body(set->temperature), splat(0));
        vector3 white = black_body(WHITE_LIGHT);
        vector3 tint = vector(own.x / white.x, own.y / white.y, own.z / white.z);
        color = multiply(color, scale(tint, 1 / dot(tint, vector(0.2126F, 0.7152F, 0.0722F))));
    }
    return scale(color, clamp(set->intensity * exp2f(set->exposure) * set->gain, 0, 1e18F));
}

/* Each of these fills in the geometry, and gives the factor from the emitted colour to `color`. */
KERNEL_FUNCTION float place_dome(const light_settings *set, const affine *transform,
                                 placed_light *light) {
    vector3 y = normalize(affine_column(transform, 1)), z = normalize(affine_column(transform, 2));
    light->across = normalize(affine_column(transform, 0));
    light->along = set->has_z_pole ? z : y;
    light->axis = set->has_z_pole ? negate(y) : z;
    light->map = set->first_map + set->file;
    return 1;
}

KERNEL_FUNCTION float place_distant(const light_settings *set, placed_light *light) {
    float cosine;
    kernel_sine_cosine(clamp(set->angle, 0, 180) * (LIGHT_PI / 360), &light->radius, &cosine);
    light->place = negate(light->axis);
    vector3 other = fabsf(light->place.x) < 0.5F ? vector(1, 0, 0) : vector(0, 1, 0);
    light->across = normalize(cross(other, light->place));
    light->along = cross(light->place, light->across);
    return 1 / LIGHT_PI;
}

/* An ellipsoid becomes the sphere of about its area. */
KERNEL_FUNCTION float place_sphere(const light_settings *set, const affine *transform,
                                   float meters_per_unit, placed_light *light) {
    vector3 scales =
        vector(length(affine_column(transform, 0)), length(affine_column(transform, 1)),
               length(affine_column(transform, 2)));
    float radius = set->radius * kernel_sqrt(dot(scales, vector(scales.y, scales.z, scales.x)) / 3);
    light->radius = set->is_point ? 0 : radius;
    return set->normalizes ? 1 / (4 * LIGHT_PI * meters_per_unit * meters_per_unit)
                           : radius * radius;
}

KERNEL_FUNCTION float place_flat(const light_settings *set, const affine *transform,
                                 float meters_per_unit, placed_light *light) {
    bool is_rect = set->kind == LIGHT_RECT;
    vector3 x = affine_column(transform, 0), y = affine_column(transform, 1);
    vector3 normal = normalize(cross(x, y));
    light->axis = dot(normal, affine_column(transform, 2)) < 0 ? normal : negate(normal);
    light->across = scale(x, is_rect ? set->width / 2 : set->radius);
    light->along = scale(y, is_rect ? set->height / 2 : set->radius);
    float square = length(cross(light->across, light->along)) * (is_rect ? 4 / LIGHT_PI : 1);
    light->radius = kernel_sqrt(square);
    if (!(square > TINY_DIVISOR)) { /* a line would have no radiance to divide by */
        light->across = light->along = splat(0);
        light->radius = 0;
    }
    return set->normalizes ? 1 / (LIGHT_PI * meters_per_unit * meters_per_unit) : square;
}

KERNEL_FUNCTION void shape_light(const light_settings *set, placed_light *light) {
    const float hard_edge = 1e-6F; /* radians */
    bool has_cone = set->cone_angle < 180;
    light->cone_angle = has_cone ? kernel_max(set->cone_angle, 0) * (LIGHT_PI / 180) : 2 * LIGHT_PI;
    float fade = has_cone ? light->cone_angle * clamp(set->cone_softness, 0, 1) : 0;
    light->cone_rate = 1 / kernel_max(fade, hard_edge);
    light->focus = set->focus;
    light->focus_tint = set->focus_tint;
    light->is_shaped = has_cone || set->focus > 0;
}

KERNEL_FUNCTION placed_light place_light(const light_settings *set, const affine *transform,
                                         float meters_per_unit) {
    const placed_light dark = {{0, 0, 1},  set->kind, {0, 0, 0}, 0, 0,         1, 1,         0,
                               {0, 0, -1}, 0,         {1, 0, 0}, 0, {0, 1, 0}, 0, {0, 0, 0}, 0};
    placed_light light = dark;
    light.axis = negate(normalize(affine_column(transform, 2)));
    float factor;
    if (set->kind == LIGHT_DOME) {
        factor = place_dome(set, transform, &light);
    } else if (set->kind == LIGHT_DISTANT) {
        factor = place_distant(set, &light);
    } else {
        light.place = affine_translation(transform);
        factor = set->kind == LIGHT_SPHERE ? place_sphere(set, transform, meters_per_unit, &light)
                                           : place_flat(set, transform, meters_per_unit, &light);
        shape_light(set, &light);
    }
    light.color = minimum(scale(emitted_color(set), factor), splat(BRIGHTEST_COLOR));
    light.casts_shadows = set->casts_shadows && largest(light.color) > 0;
    light.diffuse = set->diffuse;
    light.specular = set->specular;
    bool is_placed = is_bounded(light.place) && is_bounded(light.axis) &&
                     is_bounded(light.across) && is_bounded(light.along) &&
                     light.radius < HUGE_LENGTH;
    return is_placed ? light : dark;
}

KERNEL_DECLARE(place_lights);

#endif
