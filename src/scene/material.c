/* Materials: the constant colours of their surface shaders. */
#include "scene/binding.h"
#include "scene/shaders.h"

/* Ends a cycle of connections. */
enum { MAX_CONNECTIONS = 32 };

/* A common average of a texture. The colour that stands in for one is no brighter. */
#define STAND_IN_LEVEL 0.25

typedef struct port {
    const usd_prim *prim; /* NULL for none */
    const char *name;
} port;

static bool is_shader_output(port at) {
    return at.prim && string_starts_with(at.name, "outputs:") &&
           string_equal(usd_prim_type(at.prim), "Shader");
}

static const char *identifier_of(const usd_prim *shader) {
    const char *identifier = "";
    return usd_read_text(shader, "info:id", &identifier) == HEDDLE_OK ? identifier : "";
}

/* Along a chain of connections: the shader's output that ends it, or else the last value. */
static port find_producer(const loader *load, port from) {
    port found = {0};
    for (int step = 0; step < MAX_CONNECTIONS && from.prim; step++) {
        if (is_shader_output(from)) {
            if (!string_starts_with(identifier_of(from.prim), "ND_constant_")) {
                return from;
            }
            from.name = "inputs:value";
        }
        found = has_value(from.prim, from.name) ? from : found;
        const string_list *sources = usd_property_targets(usd_prim_property(from.prim, from.name));
        from.prim =
            sources->count ? usd_stage_target(load->stage, sources->items[0], &from.name) : NULL;
    }
    return found;
}

/* One number stands for three, and a fourth is dropped. */
static heddle_status read_port(loader *load, port at, double *color) {
    const usd_value *value =
        at.prim ? usd_property_value(usd_prim_property(at.prim, at.name)) : NULL;
    if (!value) {
        return HEDDLE_OK;
    }
    int components = value->components == 1 || value->components == 4 ? value->components : 3;
    double numbers[4] = {0};
    TRY(read_finite(at.prim, at.name, components, numbers));
    omit_if_animated(load, at.prim, usd_prim_property(at.prim, at.name));
    for (int channel = 0; channel < 3; channel++) {
        color[channel] = numbers[components == 1 ? 0 : channel];
    }
    return HEDDLE_OK;
}

/* Empty if the port has none. */
static const char *text_at(port at) {
    const usd_value *value =
        at.prim ? usd_property_value(usd_prim_property(at.prim, at.name)) : NULL;
    return value && value->count && !usd_value_is_numeric(value) ? *(const char *const *)value->data
                                                                 : "";
}

static bool reads_display_color(const loader *load, const usd_prim *node) {
    return string_equal(text_at(find_producer(load, (port){node, "inputs:varname"})),
                        "displayColor") ||
           string_equal(text_at(find_producer(load, (port){node, "inputs:geomprop"})),
                        "displayColor");
}

static void dim_stand_in(double *color) {
    double brightest = fmax(fmax(color[0], color[1]), color[2]);
    for (int channel = 0; channel < 3; channel++) {
        color[channel] =
            brightest > 0 ? color[channel] * fmin(1, STAND_IN_LEVEL / brightest) : STAND_IN_LEVEL;
    }
}

/* For an input that `node` computes. `color` arrives with the input's own value, or black. */
static heddle_status read_stand_in(loader *load, const usd_prim *node, double *color) {
    double scale[3] = {1, 1, 1};
    if (color[0] == 0 && color[1] == 0 && color[2] == 0) {
        TRY(read_port(load, find_producer(load, (port){node, "inputs:fallback"}), color));
    }
    dim_stand_in(color);
    if (string_equal(identifier_of(node), "UsdUVTexture")) {
        TRY(read_port(load, find_producer(load, (port){node, "inputs:scale"}), scale));
    }
    for (int channel = 0; channel < 3; channel++) {
        color[channel] *= scale[channel];
    }
    return HEDDLE_OK;
}

/* What is being read of one shader. */
typedef struct surface {
    const usd_prim *shader;
    const shader_model *model;
    material colors;
    bool lacks_texture;
} surface;

/* The first factor of the colour. */
static heddle_status read_base_color(loader *load, surface *read) {
    const shader_factor *factor = &read->model->color[0];
    double *color = read->colors.color;
    port own = {read->shader, factor->name};
    port source = find_producer(load, own);
    if (is_shader_output(source)) {
        read->lacks_texture = !reads_display_color(load, source.prim);
        TRY(read_port(load, own, color));
        return read_stand_in(load, source.prim, color);
    }
    const char *texture = read->model->texture;
    read->lacks_texture = texture && *text_at(find_producer(load, (port){read->shader, texture}));
    read->colors.has_color = !read->lacks_texture;
    for (int channel = 0; read->colors.has_color && channel < 3; channel++) {
        color[channel] = factor->fallback[channel];
    }
    TRY(read_port(load, source, color));
    if (read->lacks_texture) {
        dim_stand_in(color);
    }
    return HEDDLE_OK;
}

/* A factor that another shader computes keeps its own value, or its fallback. */
static heddle_status multiply_by(loader *load, surface *read, const shader_factor *factor,
                                 double *product) {
    if (!factor->name) {
        return HEDDLE_OK;
    }
    double numbers[3] = {factor->fallback[0], factor->fallback[1], factor->fallback[2]};
    port own = {read->shader, factor->name};
    port source = find_producer(load, own);
    read->lacks_texture = read->lacks_texture || is_shader_output(source);
    TRY(read_port(load, is_shader_output(source) ? own : source, numbers));
    for (int channel = 0; channel < 3; channel++) {
        product[channel] *= numbers[channel];
        if (!is_in_range(product[channel])) {
            return USD_FAIL(read->shader, factor->name, "%s makes a colour of over 1e15; lower it",
                            factor->name);
        }
    }
    return HEDDLE_OK;
}

/* `read->model` is NULL unless the output leads to a known shader. */
static heddle_status read_surface(loader *load, port output, surface *read) {
    port source = find_producer(load, output);
    *read = (surface){.shader = source.prim};
    TRY(is_shader_output(source) ? find_shader_model(source.prim, &read->model) : HEDDLE_OK);
    if (!read->model) {
        return HEDDLE_OK;
    }
    TRY(read_base_color(load, read));
    for (int channel = 0; channel < 3; channel++) {
        read->colors.emission[channel] = read->model->emission_intensity;
    }
    for (int factor = 0; factor < MAX_FACTORS; factor++) {
        TRY(factor ? multiply_by(load, read, &read->model->color[factor], read->colors.color)
                   : HEDDLE_OK);
        TRY(multiply_by(load, read, &read->model->emission[factor], read->colors.emission));
    }
    return HEDDLE_OK;
}

static bool is_factor(const shader_model *model, const char *name) {
    bool found = model->texture && string_equal(name, model->texture);
    for (int index = 0; !found && index < MAX_FACTORS; index++) {
        found = (model->color[index].name && string_equal(name, model->color[index].name)) ||
                (model->emission[index].name && string_equal(name, model->emission[index].name));
    }
    return found;
}

static void omit_other_inputs(loader *load, const surface *read) {
    static const char *const finishes[] = {"inputs:roughness", "inputs:metallic", "inputs:ior",
                                           NULL};
    for (size_t index = 0; index < usd_prim_property_count(read->shader); index++) {
        const char *name = usd_property_name(usd_prim_property_at(read->shader, index));
        if (!string_starts_with(name, "inputs:") || is_factor(read->model, name)) {
            continue;
        }
        port source = find_producer(load, (port){read->shader, name});
        if (!source.prim) {
            continue;
        }
        const usd_value *value = usd_property_value(usd_prim_property(source.prim, source.name));
        if (is_listed(name, finishes)) {
            omit_minor(load, read->shader,
                       "roughness, metallic and ior are ignored; there are no highlights");
        } else if (!read->model->opacity || !string_equal(name, read->model->opacity)) {
            omit(load, read->shader, "surfaces are matte; inputs other than colours are ignored");
        } else if (!value || !is_neutral(value, 1)) {
            omit(load, read->shader, "opacity is ignored; surfaces are opaque");
        }
    }
}

/* Of several surfaces, the first that has a constant colour is drawn, or else the first. Beside
 * MaterialX, Blender may write a universal surface that is only a gray placeholder. */
static heddle_status read_surfaces(loader *load, const usd_prim *prim, material *read) {
    static const char *const outputs[] = {"outputs:mtlx:surface", "outputs:surface",
                                          "outputs:mdl:surface"};
    surface best = {0};
    for (size_t index = 0; index < COUNT_OF(outputs) && !best.colors.has_color; index++) {
        surface next;
        TRY(read_surface(load, (port){prim, outputs[index]}, &next));
        if (!best.model || (best.lacks_texture && next.colors.has_color)) {
            next.lacks_texture = next.lacks_texture || best.lacks_texture;
            best = next;
        }
    }
    if (best.lacks_texture) {
        omit(load, best.shader,
             "textures and computed inputs are not drawn; a plain colour stands in");
    }
    if (best.model) {
        *read = best.colors;
        omit_other_inputs(load, &best);
    } else if (usd_prim_child_count(prim) ||
               !string_list_contains(usd_prim_api_schemas(prim), "PhysicsMaterialAPI")) {
        omit(load, prim,
             "a material without a known surface shader is ignored; displayColor is used");
    }
    return HEDDLE_OK;
}

heddle_status read_material(loader *load, const struct binder *bindings, const usd_prim *prim,
                            const material **bound) {
    static const material plain = {.color = {FALLBACK_GRAY, FALLBACK_GRAY, FALLBACK_GRAY}};
    const usd_prim *target = bound_material(load, bindings, prim);
    *bound = target ? string_map_get(&load->materials_by_path, usd_prim_path(target)) : &plain;
    if (*bound) {
        return HEDDLE_OK;
    }
    material *added = arena_copy(&load->scratch, &plain, sizeof plain);
    string_map_put(&load->scratch, &load->materials_by_path, usd_prim_path(target), added);
    *bound = added;
    return read_surfaces(load, target, added);
}
