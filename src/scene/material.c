/* Materials: the constant colours of a UsdPreviewSurface. */
#include "scene/loader.h"

/* Ends a cycle of connections. */
enum { MAX_CONNECTIONS = 32 };

#define FALLBACK_DIFFUSE 0.18
/* An emissiveColor of 1 is as bright as a dome of this intensity. */
#define EMISSION_INTENSITY 1000.0

typedef struct port {
    const usd_prim *prim; /* NULL if a connection leads nowhere */
    const char *name;
} port;

/* The end of a chain of connections. */
static port follow(loader *load, port from) {
    for (int step = 0; step < MAX_CONNECTIONS && from.prim; step++) {
        const string_list *sources = usd_property_targets(usd_prim_property(from.prim, from.name));
        if (!sources->count) {
            return from;
        }
        from.prim = usd_stage_target(load->stage, sources->items[0], &from.name);
    }
    return (port){0};
}

/* `is_constant` is false for an input that a texture or another shader computes. */
static heddle_status read_color(loader *load, const usd_prim *shader, const char *name,
                                double *color, bool *is_constant) {
    port source = follow(load, (port){shader, name});
    *is_constant = source.prim && string_starts_with(source.name, "inputs:");
    if (!*is_constant) {
        omit(load, shader, "%s is ignored, as it is not a constant", name);
        return HEDDLE_OK;
    }
    TRY(read_finite(shader, name, 3, color));
    return read_finite(source.prim, source.name, 3, color);
}

static bool has_other_inputs(const usd_prim *shader) {
    for (size_t index = 0; index < usd_prim_property_count(shader); index++) {
        const char *name = usd_property_name(usd_prim_property_at(shader, index));
        if (string_starts_with(name, "inputs:") && !string_equal(name, "inputs:diffuseColor") &&
            !string_equal(name, "inputs:emissiveColor")) {
            return true;
        }
    }
    return false;
}

static heddle_status read_surface(loader *load, const usd_prim *prim, material *read) {
    const usd_prim *shader = follow(load, (port){prim, "outputs:surface"}).prim;
    const char *identifier = "";
    if (shader) {
        TRY(usd_read_text(shader, "info:id", &identifier));
    }
    if (!string_equal(identifier, "UsdPreviewSurface")) {
        if (usd_prim_child_count(prim) ||
            !string_list_contains(usd_prim_api_schemas(prim), "PhysicsMaterialAPI")) {
            omit(load, prim,
                 "a material without a UsdPreviewSurface is ignored; displayColor is used");
        }
        return HEDDLE_OK;
    }
    *read = (material){.color = {FALLBACK_DIFFUSE, FALLBACK_DIFFUSE, FALLBACK_DIFFUSE}};
    bool has_emission;
    TRY(read_color(load, shader, "inputs:diffuseColor", read->color, &read->has_color));
    TRY(read_color(load, shader, "inputs:emissiveColor", read->emission, &has_emission));
    for (int channel = 0; channel < 3; channel++) {
        read->emission[channel] *= EMISSION_INTENSITY;
    }
    if (has_other_inputs(shader)) {
        omit(load, shader, "inputs other than diffuseColor and emissiveColor are ignored");
    }
    return HEDDLE_OK;
}

heddle_status read_material(loader *load, const usd_prim *binding_source, material *bound) {
    const usd_property *binding = usd_prim_property(binding_source, "material:binding");
    const char *path = usd_property_targets(binding)->items[0];
    const usd_prim *prim = usd_stage_prim(load->stage, path);
    if (!prim) {
        omit(load, binding_source, "material:binding names no prim; displayColor is used");
        return HEDDLE_OK;
    }
    material *known = string_map_get(&load->materials_by_path, path);
    if (!known) {
        known = ARENA_NEW(&load->scratch, material, 1);
        TRY(read_surface(load, prim, known));
        string_map_put(&load->scratch, &load->materials_by_path, path, known);
    }
    *bound = *known;
    return HEDDLE_OK;
}
