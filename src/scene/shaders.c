#include "scene/shaders.h"

#include <string.h>

#define GRAY(input, name, level) [MATERIAL_##input] = {"inputs:" name, {(level), (level), (level)}}

static const shader_model models[] = {
    {.identifier = "UsdPreviewSurface",
     .family = FAMILY_PREVIEW,
     .inputs = {GRAY(COLOR, "diffuseColor", 0.18F), GRAY(EMISSION, "emissiveColor", 0),
                GRAY(SPECULAR_COLOR, "specularColor", 0), GRAY(OCCLUSION, "occlusion", 1),
                GRAY(ROUGHNESS, "roughness", 0.5F), GRAY(METALLIC, "metallic", 0),
                GRAY(IOR, "ior", 1.5F), GRAY(CLEARCOAT, "clearcoat", 0),
                GRAY(CLEARCOAT_ROUGHNESS, "clearcoatRoughness", 0.01F),
                GRAY(USES_SPECULAR_COLOR, "useSpecularWorkflow", 0),
                [MATERIAL_NORMAL] = {"inputs:normal", {0, 0, 1}}},
     .emission_unit = 1000,
     .opacity = "inputs:opacity"},
    {.identifier = "standard_surface",
     .family = FAMILY_MATERIALX,
     .inputs = {GRAY(COLOR, "base_color", 0.8F), GRAY(WEIGHT, "base", 1),
                GRAY(EMISSION, "emission_color", 1), GRAY(EMISSION_STRENGTH, "emission", 0),
                GRAY(ROUGHNESS, "specular_roughness", 0.2F), GRAY(METALLIC, "metalness", 0),
                GRAY(IOR, "specular_IOR", 1.5F), GRAY(CLEARCOAT, "coat", 0),
                GRAY(CLEARCOAT_ROUGHNESS, "coat_roughness", 0.1F)},
     .emission_unit = 1000,
     .opacity = "inputs:opacity"},
    {.identifier = "open_pbr_surface",
     .family = FAMILY_MATERIALX,
     .inputs = {GRAY(COLOR, "base_color", 0.8F), GRAY(WEIGHT, "base_weight", 1),
                GRAY(EMISSION, "emission_color", 1),
                GRAY(EMISSION_STRENGTH, "emission_luminance", 0),
                GRAY(ROUGHNESS, "specular_roughness", 0.3F), GRAY(METALLIC, "base_metalness", 0),
                GRAY(IOR, "specular_ior", 1.5F), GRAY(CLEARCOAT, "coat_weight", 0),
                GRAY(CLEARCOAT_ROUGHNESS, "coat_roughness", 0)},
     .emission_unit = 1,
     .opacity = "inputs:geometry_opacity"},
    {.identifier = "gltf_pbr",
     .family = FAMILY_MATERIALX,
     .inputs = {GRAY(COLOR, "base_color", 1), GRAY(EMISSION, "emissive", 0),
                GRAY(EMISSION_STRENGTH, "emissive_strength", 1), GRAY(OCCLUSION, "occlusion", 1),
                GRAY(ROUGHNESS, "roughness", 1), GRAY(METALLIC, "metallic", 1),
                GRAY(IOR, "ior", 1.5F), GRAY(CLEARCOAT, "clearcoat", 0),
                GRAY(CLEARCOAT_ROUGHNESS, "clearcoat_roughness", 0)},
     .emission_unit = 1000,
     .opacity = "inputs:alpha"},
    {.identifier = "OmniPBR",
     .family = FAMILY_MDL,
     .inputs = {GRAY(COLOR, "diffuse_color_constant", 0.2F), GRAY(TINT, "diffuse_tint", 1),
                GRAY(EMISSION_STRENGTH, "emissive_intensity", 40),
                GRAY(EMITS, "enable_emission", 0),
                GRAY(ROUGHNESS, "reflection_roughness_constant", 0.5F),
                GRAY(METALLIC, "metallic_constant", 0),
                [MATERIAL_EMISSION] = {"inputs:emissive_color", {1, 0.1F, 0.1F}}},
     .emission_unit = 1,
     .texture = "inputs:diffuse_texture",
     .emission_maps = {"inputs:emissive_mask_texture", "inputs:emissive_color_texture"}},
    {.identifier = "OmniSurface",
     .family = FAMILY_MDL,
     .inputs = {GRAY(COLOR, "diffuse_reflection_color", 1),
                GRAY(WEIGHT, "diffuse_reflection_weight", 0.8F),
                GRAY(EMISSION, "emission_color", 1),
                GRAY(EMISSION_STRENGTH, "emission_intensity", 1),
                GRAY(EMISSION_WEIGHT, "emission_weight", 0),
                GRAY(ROUGHNESS, "specular_reflection_roughness", 0.2F),
                GRAY(METALLIC, "metalness", 0), GRAY(IOR, "specular_reflection_ior", 1.5F)},
     .emission_unit = 1,
     .texture = "inputs:diffuse_reflection_color_image",
     .emission_maps = {"inputs:emission_color_image", "inputs:emission_weight_image"}},
    {.identifier = "OmniGlass",
     .family = FAMILY_MDL,
     .inputs = {GRAY(COLOR, "glass_color", 1), GRAY(ROUGHNESS, "frosting_roughness", 0),
                GRAY(IOR, "glass_ior", 1.491F)}},
    /* Its metallic is 1 unless a texture lowers it, so only an authored one is believed. */
    {.identifier = "gltf_material",
     .family = FAMILY_MDL,
     .inputs = {GRAY(TINT, "base_color_factor", 1), GRAY(ROUGHNESS, "roughness_factor", 1),
                GRAY(METALLIC, "metallic_factor", 0)},
     .texture = "inputs:base_color_texture"},
};

static const texture_model textures[] = {
    {.identifier = "UsdUVTexture",
     .file = "inputs:file",
     .fallback = "inputs:fallback",
     .coordinates = "inputs:st",
     .wraps = {"inputs:wrapS", "inputs:wrapT"},
     .scale = "inputs:scale",
     .bias = "inputs:bias",
     .wrap = MAP_BLACK},
    {.identifier = "ND_image_",
     .file = "inputs:file",
     .fallback = "inputs:default",
     .coordinates = "inputs:texcoord",
     .wraps = {"inputs:uaddressmode", "inputs:vaddressmode"}},
    {.identifier = "ND_tiledimage_",
     .file = "inputs:file",
     .fallback = "inputs:default",
     .coordinates = "inputs:texcoord",
     .stretch = "inputs:uvtiling",
     .shift = "inputs:uvoffset",
     .convention = MAP_AS_MATERIALX},
    {.identifier = "ND_gltf_colorimage",
     .file = "inputs:file",
     .fallback = "inputs:default",
     .coordinates = "inputs:texcoord",
     .wraps = {"inputs:uaddressmode", "inputs:vaddressmode"},
     .scale = "inputs:color"},
    {.identifier = "gltf_texture_lookup", .file = "inputs:texture"},
};

const texture_model *mdl_texture_model(void) {
    static const texture_model own = {.scale = "inputs:albedo_brightness",
                                      .bias = "inputs:albedo_add",
                                      .stretch = "inputs:texture_scale",
                                      .rotation = "inputs:texture_rotate",
                                      .shift = "inputs:texture_translate",
                                      .convention = MAP_AS_MDL};
    return &own;
}

const char *shader_identifier(const usd_prim *shader) {
    /* Some exporters leave a stale info:id beside the MDL source that they mean. */
    static const char *const names[] = {"info:mdl:sourceAsset:subIdentifier", "info:id"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        const usd_value *value = usd_property_value(usd_prim_property(shader, names[index]));
        if (value && value->count && !usd_value_is_numeric(value)) {
            return *(const char *const *)value->data;
        }
    }
    return "";
}

const shader_model *find_shader_model(const usd_prim *shader) {
    for (size_t index = 0; index < COUNT_OF(models); index++) {
        if (strstr(shader_identifier(shader), models[index].identifier)) {
            return &models[index];
        }
    }
    /* Libraries of materials wrap these shaders under other names, and keep their inputs. */
    for (size_t index = 0; index < COUNT_OF(models); index++) {
        const shader_model *model = &models[index];
        const char *color = model->inputs[MATERIAL_COLOR].name;
        if (usd_prim_property(shader, color ? color : model->inputs[MATERIAL_TINT].name) ||
            (model->texture && usd_prim_property(shader, model->texture))) {
            return model;
        }
    }
    return NULL;
}

const texture_model *find_texture_model(const usd_prim *shader) {
    for (size_t index = 0; index < COUNT_OF(textures); index++) {
        if (strstr(shader_identifier(shader), textures[index].identifier)) {
            return &textures[index];
        }
    }
    return NULL;
}
