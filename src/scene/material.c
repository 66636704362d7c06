/* Materials: which of their surface shaders is drawn, and its inputs. */
#include "scene/material.h"

#include "scene/binding.h"
#include "scene/primvar.h"

#define FALLBACK_GRAY 0.5F
#define MDL_REASON                                                                                 \
    "MDL is not run; a material without a UsdPreviewSurface is opaque, and has at most its base "  \
    "colour and texture, and its constant emission, roughness and metallic"

/* For an input that a shader lacks. */
static const float neutral_inputs[MATERIAL_INPUT_COUNT] = {
    [MATERIAL_COLOR] = 1,           [MATERIAL_OCCLUSION] = 1, [MATERIAL_ROUGHNESS] = 1,
    [MATERIAL_IOR] = 1.5F,          [MATERIAL_TINT] = 1,      [MATERIAL_WEIGHT] = 1,
    [MATERIAL_EMISSION_WEIGHT] = 1, [MATERIAL_EMITS] = 1,     [MATERIAL_EMISSION_STRENGTH] = 1};

static scene_material neutral_material(void) {
    scene_material made = {0};
    for (int input = 0; input < MATERIAL_INPUT_COUNT; input++) {
        float level = neutral_inputs[input];
        made.settings[input] = plain_setting(level, level, level);
    }
    return made;
}

/* Matte, in the prim's display colour. */
static scene_material plain_material(void) {
    scene_material made = neutral_material();
    made.settings[MATERIAL_IOR] = plain_setting(1, 1, 1);
    made.links[MATERIAL_COLOR] =
        (scene_link){.kind = LINKED_TO_PRIMVAR,
                     .primvar = DISPLAY_COLOR,
                     .fallback = {FALLBACK_GRAY, FALLBACK_GRAY, FALLBACK_GRAY},
                     .has_fallback = true};
    return made;
}

static heddle_status read_input(loader *load, const shader_slot *slot, scene_material *read) {
    material_input input = slot->input;
    const shader_input *described = &slot->model->inputs[input];
    scene_port own = {slot->shader, described->name};
    scene_setting *setting = &read->settings[input];
    bool is_vector =
        input <= MATERIAL_SPECULAR_COLOR || input == MATERIAL_NORMAL || input == MATERIAL_TINT;
    if (own.name) {
        *setting =
            plain_setting(described->fallback[0], described->fallback[1], described->fallback[2]);
    }
    if (input >= MATERIAL_LINK_COUNT && slot->model->family != FAMILY_MDL) {
        return read_constant_input(load, own, is_vector ? 3 : 1, setting);
    }
    TRY(read_shader_setting(load, own, is_vector ? 3 : 1, setting));
    if (input >= MATERIAL_LINK_COUNT) {
        return HEDDLE_OK;
    }
    static const float unknown[3] = {0};
    bool is_unknown = input == MATERIAL_COLOR && !port_value(own);
    TRY(read_shader_link(load, slot, is_unknown ? unknown : setting->value, &read->links[input]));
    if (read->links[input].kind != LINKED_TO_NOTHING) {
        *setting = plain_setting(1, 1, 1);
    } else if (input == MATERIAL_NORMAL && (setting->value[0] != 0 || setting->value[1] != 0)) {
        omit(load, slot->shader, "a constant inputs:normal is ignored; connect it to a texture");
    }
    return HEDDLE_OK;
}

static bool is_input(const shader_model *model, const char *name) {
    for (int input = 0; input < MATERIAL_INPUT_COUNT; input++) {
        if (model->inputs[input].name && string_equal(name, model->inputs[input].name)) {
            return true;
        }
    }
    return false;
}

static void omit_other_inputs(loader *load, const usd_prim *shader, const shader_model *model) {
    static const char *const ones[] = {"inputs:specular", "inputs:specular_weight",
                                       "inputs:specular_color", NULL};
    for (size_t index = 0; index < usd_prim_property_count(shader); index++) {
        const char *name = usd_property_name(usd_prim_property_at(shader, index));
        if (!string_starts_with(name, "inputs:") || is_input(model, name)) {
            continue;
        }
        scene_port source = find_producer(load, (scene_port){shader, name});
        const usd_value *value = is_shader_output(source) ? NULL : port_value(source);
        bool is_opacity = string_equal(name, model->opacity);
        if (!source.prim || (value && is_neutral(value, is_opacity || is_listed(name, ones)))) {
            continue;
        }
        if (is_opacity) {
            omit(load, shader, "opacity is ignored; surfaces are opaque");
        } else if (string_equal(name, "inputs:displacement")) {
            omit(load, shader, "displacement is ignored");
        } else if (model->family == FAMILY_MATERIALX) {
            omit(load, shader,
                 "MaterialX inputs other than the base, emission, roughness, metalness, index of "
                 "refraction and coat are ignored");
        }
    }
}

/* `model` is NULL unless the output leads to a known shader. */
static shader_slot find_surface(const loader *load, const usd_prim *prim, const char *output) {
    scene_port source = find_producer(load, (scene_port){prim, output});
    return is_shader_output(source)
               ? (shader_slot){source.prim, find_shader_model(source.prim), MATERIAL_COLOR}
               : (shader_slot){0};
}

static bool has_textures(const loader *load, const shader_slot *surface) {
    for (int input = 0; surface->model && input < MATERIAL_LINK_COUNT; input++) {
        scene_port source =
            find_producer(load, (scene_port){surface->shader, surface->model->inputs[input].name});
        if (is_shader_output(source) && find_texture_model(source.prim)) {
            return true;
        }
    }
    return false;
}

/* The first whose colour is understood, or else the first. MaterialX comes before a universal
 * surface without textures, which Blender may write as a gray placeholder. */
static shader_slot choose_surface(const loader *load, const usd_prim *prim) {
    const shader_slot universal = find_surface(load, prim, "outputs:surface");
    const shader_slot surfaces[] = {has_textures(load, &universal) ? universal : (shader_slot){0},
                                    find_surface(load, prim, "outputs:mtlx:surface"), universal,
                                    find_surface(load, prim, "outputs:mdl:surface")};
    shader_slot first = {0};
    for (size_t index = 0; index < COUNT_OF(surfaces); index++) {
        if (surfaces[index].model && input_is_understood(load, &surfaces[index])) {
            return surfaces[index];
        }
        first = first.model ? first : surfaces[index];
    }
    return first;
}

static heddle_status read_surface(loader *load, const usd_prim *prim, scene_material *read) {
    shader_slot slot = choose_surface(load, prim);
    if (slot.model ? slot.model->family == FAMILY_MDL : slot.shader != NULL) {
        omit(load, prim, MDL_REASON);
    } else if (slot.model) {
        omit_other_inputs(load, slot.shader, slot.model);
    } else if (usd_prim_child_count(prim) ||
               !string_list_contains(usd_prim_api_schemas(prim), "PhysicsMaterialAPI")) {
        omit(load, prim,
             "a material without a known surface shader is ignored; displayColor is used");
    }
    if (!slot.model) {
        return HEDDLE_OK;
    }
    *read = neutral_material();
    read->emission_unit = slot.model->emission_unit;
    for (size_t index = 0; index < COUNT_OF(slot.model->emission_maps); index++) {
        if (*port_text(
                find_producer(load, (scene_port){slot.shader, slot.model->emission_maps[index]}))) {
            read->emission_unit = 0;
        }
    }
    for (slot.input = 0; slot.input < MATERIAL_INPUT_COUNT; slot.input++) {
        TRY(read_input(load, &slot, read));
    }
    return HEDDLE_OK;
}

heddle_status read_material(loader *load, const struct binder *bindings, const usd_prim *prim,
                            uint32_t *index) {
    const usd_prim *target = bound_material(load, bindings, prim);
    const char *path = target ? usd_prim_path(target) : "";
    uint32_t *known = string_map_get(&load->materials_by_path, path);
    if (!known) {
        scene_material read = plain_material();
        TRY(target ? read_surface(load, target, &read) : HEDDLE_OK);
        known = ARENA_NEW(&load->scratch, uint32_t, 1);
        *known = (uint32_t)load->model->materials.count;
        ARRAY_PUSH(&load->model->memory, &load->model->materials, read);
        string_map_put(&load->scratch, &load->materials_by_path, path, known);
    }
    *index = *known;
    return HEDDLE_OK;
}
