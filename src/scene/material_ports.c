/* Following connections between shaders, through node graphs and interface inputs. */
#include "scene/material.h"

/* Ends a cycle of connections. */
enum { MAX_CONNECTIONS = 32 };

bool is_shader_output(scene_port at) {
    return at.prim && string_starts_with(at.name, "outputs:") &&
           string_equal(usd_prim_type(at.prim), "Shader");
}

/* The input that a MaterialX node hands on unchanged, or NULL. */
static const char *passed_input(const usd_prim *node) {
    const char *identifier = shader_identifier(node);
    if (string_starts_with(identifier, "ND_constant_")) {
        return "inputs:value";
    }
    return string_starts_with(identifier, "ND_convert_") ||
                   string_starts_with(identifier, "ND_dot_")
               ? "inputs:in"
               : NULL;
}

/* `passed` may be NULL. */
static scene_port follow(const loader *load, scene_port from, scene_setting *passed) {
    scene_port found = {0};
    for (int step = 0; step < MAX_CONNECTIONS && from.prim && from.name; step++) {
        if (is_shader_output(from)) {
            if (!passed_input(from.prim)) {
                return from;
            }
            from.name = passed_input(from.prim);
        }
        if (passed) {
            ARRAY_PUSH(&load->model->memory, &passed->ports, from);
        }
        found = has_value(from.prim, from.name) ? from : found;
        const string_list *sources = usd_property_targets(usd_prim_property(from.prim, from.name));
        from.prim =
            sources->count ? usd_stage_target(load->stage, sources->items[0], &from.name) : NULL;
    }
    return found;
}

scene_port find_producer(const loader *load, scene_port from) {
    return follow(load, from, NULL);
}

void omit_if_broken(loader *load, scene_port from) {
    for (int step = 0; step < MAX_CONNECTIONS && from.prim && from.name; step++) {
        const string_list *sources = usd_property_targets(usd_prim_property(from.prim, from.name));
        if (!sources->count) {
            return;
        }
        scene_port next;
        next.prim = usd_stage_target(load->stage, sources->items[0], &next.name);
        bool is_idle = next.prim && next.name && string_starts_with(next.name, "outputs:") &&
                       !is_shader_output(next) && !has_value(next.prim, next.name) &&
                       !usd_property_targets(usd_prim_property(next.prim, next.name))->count;
        if (!next.prim || !next.name || is_idle) {
            omit(load, from.prim,
                 "%s is connected to something that is missing, inactive or no Shader's output; "
                 "a plain value stands in",
                 from.name);
        }
        from = next;
    }
}

const usd_value *port_value(scene_port at) {
    return at.prim && at.name ? usd_property_value(usd_prim_property(at.prim, at.name)) : NULL;
}

const char *port_text(scene_port at) {
    const usd_value *value = port_value(at);
    return value && value->count && !usd_value_is_numeric(value) ? *(const char *const *)value->data
                                                                 : "";
}

scene_setting plain_setting(float first, float second, float third) {
    return (scene_setting){.value = {first, second, third, first}};
}

heddle_status read_shader_setting(loader *load, scene_port own, int count, scene_setting *setting) {
    omit_if_broken(load, own);
    scene_port source = follow(load, own, setting);
    source = is_shader_output(source) ? own : source;
    const usd_value *value = port_value(source);
    if (!value) {
        return HEDDLE_OK;
    }
    /* One number stands for several, and a colour may have an alpha or lack one. */
    bool fits = value->components == 1 ||
                (value->components <= 4 && value->components >= (count == 4 ? 3 : count));
    int given = fits ? value->components : count;
    double numbers[4] = {0};
    TRY(read_finite(source.prim, source.name, given, numbers));
    omit_if_animated(load, source.prim, usd_prim_property(source.prim, source.name));
    bool is_single = given == 1 || count == 1;
    for (int index = 0; index < (is_single ? 4 : given); index++) {
        setting->value[index] = (float)numbers[is_single ? 0 : index];
    }
    return HEDDLE_OK;
}

void omit_computed(loader *load, const usd_prim *shader) {
    omit(load, shader,
         "an input that is computed by a node other than a texture or a primvar reader is not "
         "drawn; a plain value stands in");
}

heddle_status read_constant_input(loader *load, scene_port own, int count, scene_setting *setting) {
    if (is_shader_output(find_producer(load, own))) {
        omit(load, own.prim, "%s must be a constant; its connection is ignored", own.name);
    }
    return read_shader_setting(load, own, count, setting);
}
