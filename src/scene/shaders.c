#include "scene/shaders.h"

#include <string.h>

#define GRAY(name, level)                                                                          \
    {                                                                                              \
        "inputs:" name, {                                                                          \
            (level), (level), (level)                                                              \
        }                                                                                          \
    }

static const shader_model models[] = {
    {.identifier = "UsdPreviewSurface",
     .color = {GRAY("diffuseColor", 0.18)},
     .emission = {GRAY("emissiveColor", 0)},
     .emission_intensity = 1000,
     .opacity = "inputs:opacity"},
    {.identifier = "standard_surface",
     .color = {GRAY("base_color", 0.8), GRAY("base", 1)},
     .emission = {GRAY("emission_color", 1), GRAY("emission", 0)},
     .emission_intensity = 1000,
     .opacity = "inputs:opacity"},
    {.identifier = "open_pbr_surface",
     .color = {GRAY("base_color", 0.8), GRAY("base_weight", 1)},
     .emission = {GRAY("emission_color", 1), GRAY("emission_luminance", 0)},
     .emission_intensity = 1,
     .opacity = "inputs:geometry_opacity"},
    {.identifier = "gltf_pbr",
     .color = {GRAY("base_color", 1)},
     .emission = {GRAY("emissive", 0), GRAY("emissive_strength", 1)},
     .emission_intensity = 1000,
     .opacity = "inputs:alpha"},
    {.identifier = "OmniPBR",
     .color = {GRAY("diffuse_color_constant", 0.2), GRAY("diffuse_tint", 1)},
     .emission = {{"inputs:emissive_color", {1, 0.1, 0.1}},
                  GRAY("emissive_intensity", 40),
                  GRAY("enable_emission", 0)},
     .emission_intensity = 1,
     .texture = "inputs:diffuse_texture",
     .opacity = "inputs:opacity_constant"},
    {.identifier = "OmniSurface",
     .color = {GRAY("diffuse_reflection_color", 1), GRAY("diffuse_reflection_weight", 0.8)},
     .emission = {GRAY("emission_color", 1), GRAY("emission_intensity", 1),
                  GRAY("emission_weight", 0)},
     .emission_intensity = 1,
     .texture = "inputs:diffuse_reflection_color_image",
     .opacity = "inputs:geometry_opacity"},
    {.identifier = "OmniGlass", .color = {GRAY("glass_color", 1)}},
    {.identifier = "gltf_material",
     .color = {GRAY("base_color_factor", 1)},
     .texture = "inputs:base_color_texture",
     .opacity = "inputs:base_alpha"},
};

heddle_status find_shader_model(const usd_prim *shader, const shader_model **found) {
    /* Some exporters leave a stale info:id beside the MDL source that they mean. */
    const char *identifier = "";
    TRY(usd_read_text(shader, "info:id", &identifier));
    TRY(usd_read_text(shader, "info:mdl:sourceAsset:subIdentifier", &identifier));
    *found = NULL;
    for (size_t index = 0; !*found && index < COUNT_OF(models); index++) {
        *found = strstr(identifier, models[index].identifier) ? &models[index] : NULL;
    }
    /* Libraries of materials wrap these shaders under other names, and keep their inputs. */
    for (size_t index = 0; !*found && index < COUNT_OF(models); index++) {
        *found = usd_prim_property(shader, models[index].color[0].name) ? &models[index] : NULL;
    }
    return HEDDLE_OK;
}
