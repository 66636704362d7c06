/* Materials and texture nodes as they are authored, and what follows from that. The host derives it
 * once; a kernel does so itself only after a binding has been given a setting. */
#ifndef SENSORS_LOOKS_MATERIAL_KERNEL_H
#define SENSORS_LOOKS_MATERIAL_KERNEL_H

#include "geometry/vector.kernel.h"

#define BRIGHTEST_MATERIAL 1e15F

typedef struct KERNEL_ALIGNED material_settings {
    vector3 color;
    float roughness;
    vector3 tint;
    float weight;
    vector3 specular_color;
    int32_t uses_specular_color;
    float metallic, ior, clearcoat, clearcoat_roughness;
    vector3 emission;
    float occlusion;
    float emission_strength, emission_weight;
    int32_t emits;
    float emission_unit;
} material_settings;

/* An input that has a link holds what that is multiplied by. */
typedef struct KERNEL_ALIGNED material_values {
    vector3 color;
    float roughness;
    vector3 reflectance; /* at normal incidence, of the share that is not metal */
    float metallic;
    vector3 emission; /* in the units of a light's intensity */
    float occlusion;
    float clearcoat, clearcoat_roughness;
    uint32_t uses_specular_color, unused;
} material_values;

typedef struct KERNEL_ALIGNED map_levels {
    vector3 scale;
    float alpha_scale;
    vector3 bias;
    float alpha_bias;
} map_levels;

enum { CONVENTION_USD, CONVENTION_MDL, CONVENTION_MATERIALX };

typedef struct KERNEL_ALIGNED map_placing {
    float stretch[2], shift[2];
    float rotation; /* degrees */
    uint32_t convention;
    uint32_t file, last_file; /* among the map's own */
} map_placing;

typedef struct KERNEL_ALIGNED map_settings {
    map_levels levels;
    map_placing placing;
} map_settings;

/* s = ss * u + st * v + s0, and t = ts * u + tt * v + t0. */
typedef struct map_transform {
    float ss, st, ts, tt, s0, t0;
} map_transform;

KERNEL_FUNCTION vector3 clamp_color(vector3 color, float most) {
    return vector(clamp(color.x, 0, most), clamp(color.y, 0, most), clamp(color.z, 0, most));
}

KERNEL_FUNCTION float reflectance_of(float ior) {
    float index = clamp(ior, 0, 1000);
    float ratio = (index - 1) * kernel_reciprocal(index + 1);
    return kernel_multiply(ratio, ratio);
}

KERNEL_FUNCTION material_values derive_material(const material_settings *given) {
    float strength = given->emission_strength * given->emission_weight * given->emission_unit;
    material_values made;
    made.color =
        clamp_color(scale(multiply(given->color, given->tint), given->weight), BRIGHTEST_MATERIAL);
    made.roughness = clamp(given->roughness, 0, 1);
    made.uses_specular_color = given->uses_specular_color != 0;
    made.reflectance = made.uses_specular_color ? clamp_color(given->specular_color, 1)
                                                : splat(reflectance_of(given->ior));
    made.metallic = made.uses_specular_color ? 0 : clamp(given->metallic, 0, 1);
    made.emission =
        clamp_color(scale(given->emission, given->emits ? strength : 0), BRIGHTEST_MATERIAL);
    made.occlusion = clamp(given->occlusion, 0, 1);
    made.clearcoat = clamp(given->clearcoat, 0, 1);
    made.clearcoat_roughness = clamp(given->clearcoat_roughness, 0, 1);
    made.unused = 0;
    return made;
}

KERNEL_FUNCTION map_transform derive_transform(const map_placing *given) {
    bool is_mdl = given->convention == CONVENTION_MDL;
    float sine = 0;
    float cosine = 1;
    if (given->rotation != 0) {
        kernel_sine_cosine(given->rotation * (is_mdl ? -0.0174532925F : 0.0174532925F), &sine,
                           &cosine);
    }
    float sign = given->convention == CONVENTION_MATERIALX ? -1.0F : 1.0F;
    map_transform made = {cosine * given->stretch[0], -sine * given->stretch[1],
                          sine * given->stretch[0],   cosine * given->stretch[1],
                          sign * given->shift[0],     sign * given->shift[1]};
    if (is_mdl) { /* it shifts first, and then turns about the picture's centre */
        float s = made.s0 - 0.5F;
        float t = made.t0 - 0.5F;
        made.s0 = cosine * s - sine * t + 0.5F;
        made.t0 = sine * s + cosine * t + 0.5F;
    }
    return made;
}

/* The same transform for a plane's own x and y, from -1 to 1. A turned one has u along y. */
KERNEL_FUNCTION map_transform transform_for_plane(map_transform given, bool is_turned) {
    map_transform made = {
        0.5F * (is_turned ? -given.st : given.ss), 0.5F * (is_turned ? given.ss : given.st),
        0.5F * (is_turned ? -given.tt : given.ts), 0.5F * (is_turned ? given.ts : given.tt),
        given.s0 + 0.5F * (given.ss + given.st),   given.t0 + 0.5F * (given.ts + given.tt)};
    return made;
}

#endif
