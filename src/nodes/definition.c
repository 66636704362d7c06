#include "nodes/definition.h"

#include <string.h>

static const char source_attribute[] = "info:spg:sourceAsset";
static const char function_attribute[] = "info:spg:sourceAsset:subIdentifier";
static const char legacy_value_prefix[] = "params:";

/* Here, a failure can name the line that names the asset. */
static heddle_status check_readable(const node_definition *definition, const char *kind,
                                    const char *asset, const char *cure) {
    arena scratch = {0};
    blob contents;
    heddle_status status = usd_asset_read_text(definition->document, &scratch, asset, &contents);
    arena_free(&scratch);
    if (status != HEDDLE_OK && string_ends_with(error_message(), "; check the path")) {
        usd_error_set(definition->prim, source_attribute, "the %s %s does not exist; %s", kind,
                      asset, cure);
    } else if (status != HEDDLE_OK) {
        usd_error_set(definition->prim, source_attribute, "cannot use the %s: %s", kind,
                      error_message());
    }
    return status;
}

static heddle_status read_source(arena *memory, node_definition *definition) {
    const usd_prim *prim = definition->prim;
    const usd_value *asset = usd_property_value(usd_prim_property(prim, source_attribute));
    if (!asset || asset->scalar != USD_SCALAR_ASSET || asset->is_array) {
        return USD_FAIL(prim, source_attribute,
                        "the node names no kernel%s; add uniform asset %s = @Kernel.cu@",
                        usd_prim_property(prim, "info:id") ? ", and built-in nodes (info:id) are "
                                                             "not supported"
                                                           : "",
                        source_attribute);
    }
    definition->source = *(const char *const *)asset->data;
    const char *name = usd_asset_name(memory, definition->source);
    if (!string_ends_with(string_lower(memory, name), ".cu")) {
        usd_error_set(prim, source_attribute, "'%s' is not CUDA source; name a .cu file",
                      definition->source);
        return HEDDLE_ERROR_UNSUPPORTED;
    }
    definition->script =
        usd_asset_beside(memory, definition->source, string_format(memory, "./%s.lua", name));
    TRY(check_readable(definition, "kernel", definition->source,
                       "give its path relative to this file"));
    return check_readable(definition, "launch script", definition->script,
                          "put it beside the kernel, under that name");
}

static heddle_status warn_at(diagnostics *report, const usd_prim *prim,
                             const usd_property *property, const char *problem) {
    usd_place place = usd_property_place(property);
    return diagnostics_warn(report, USD_PLACE_FORMAT ": %s: %s %s", USD_PLACE_ARGUMENTS(place),
                            usd_prim_path(prim), usd_property_name(property), problem);
}

static heddle_status read_value_input(arena *memory, const usd_property *property,
                                      diagnostics *report, node_definition *definition) {
    const char *name = strchr(usd_property_name(property), ':') + 1;
    if (usd_property_targets(property)->count) {
        TRY(warn_at(report, definition->prim, property,
                    "is a value, so its connection is ignored; declare it opaque, or remove that"));
    }
    const usd_value *value = usd_property_value(property);
    if (!value) {
        return warn_at(report, definition->prim, property,
                       "has no value, so the script does not get it; give it one");
    }
    ARRAY_PUSH(memory, &definition->values,
               (script_value_input){.name = name,
                                    .type = usd_property_type(property),
                                    .value = value,
                                    .property = property});
    return HEDDLE_OK;
}

static heddle_status read_property(arena *memory, const usd_property *property, diagnostics *report,
                                   node_definition *definition) {
    const char *name = usd_property_name(property);
    bool is_port = string_equal(usd_property_type(property), "opaque");
    bool is_input = string_starts_with(name, INPUT_PREFIX);
    if (string_starts_with(name, OUTPUT_PREFIX)) {
        if (!is_port) {
            return USD_FAIL(definition->prim, name, "%s is declared %s; declare outputs opaque",
                            name, usd_property_type(property));
        }
        ARRAY_PUSH(memory, &definition->outputs, name + strlen(OUTPUT_PREFIX));
    } else if (is_input && is_port) {
        if (!usd_property_targets(property)->count) {
            return warn_at(report, definition->prim, property,
                           "is not connected, so the script does not get it; connect it to a "
                           "RenderVar's omni:rtx:aov or to a node's output");
        }
        ARRAY_PUSH(memory, &definition->inputs, name + strlen(INPUT_PREFIX));
    } else if (is_input || string_starts_with(name, legacy_value_prefix)) {
        return read_value_input(memory, property, report, definition);
    }
    return HEDDLE_OK;
}

heddle_status node_definition_read(arena *memory, const usd_stage *stage, const usd_prim *prim,
                                   diagnostics *report, node_definition *definition) {
    *definition = (node_definition){
        .prim = prim, .document = usd_stage_document(stage), .function = usd_prim_name(prim)};
    TRY(read_source(memory, definition));
    TRY(usd_read_text(prim, function_attribute, &definition->function));
    if (!string_is_identifier(definition->function)) {
        return USD_FAIL(prim, function_attribute,
                        "'%s' is not a C identifier; set %s to the kernel's name",
                        definition->function, function_attribute);
    }
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        TRY(read_property(memory, usd_prim_property_at(prim, index), report, definition));
    }
    if (definition->inputs.count + definition->outputs.count > PLAN_MAX_PORTS) {
        return USD_FAIL(prim, NULL, "a node may have %d ports at most; split it in two",
                        PLAN_MAX_PORTS);
    }
    return HEDDLE_OK;
}
