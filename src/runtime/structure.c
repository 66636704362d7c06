/* Telling structural edits from changes of a value, and completing them for the stage. */
#include <string.h>

#include "runtime/runtime.h"

static const char connect_suffix[] = ".connect";
static const char source_attribute[] = "info:spg:sourceAsset";
static const char function_attribute[] = "info:spg:sourceAsset:subIdentifier";

static bool is_input(const char *name) {
    return string_starts_with(name, "inputs:") || string_starts_with(name, "params:");
}

static bool is_variable(const usd_prim *prim) {
    return string_equal(usd_prim_type(prim), "RenderVar");
}

/* A name that the node lacks is more often misspelt than new, so a new one needs its type. */
static bool adds_input(const heddle_runtime *runtime, const usd_prim *prim, const char *name,
                       const heddle_value *value) {
    const usd_property *property = usd_prim_property(prim, name);
    if (!property) {
        return value->type && !live_scene_follows(runtime->nodes.shared.live, prim, name);
    }
    return !usd_property_value(property) && !usd_property_targets(property)->count &&
           !string_equal(usd_property_type(property), "opaque") &&
           !live_scene_follows(runtime->nodes.shared.live, prim, name);
}

bool is_structural(const heddle_runtime *runtime, const usd_prim *prim, const char *name,
                   const heddle_value *value) {
    if (string_ends_with(name, connect_suffix)) {
        return true;
    }
    if (!prim_is_node(prim)) {
        return is_variable(prim) && string_equal(name, "sourceName");
    }
    if (is_input(name)) {
        return value->scalar == HEDDLE_SCALAR_NONE || adds_input(runtime, prim, name, value);
    }
    return string_starts_with(name, "info:") ||
           (string_starts_with(name, "outputs:") && value->type);
}

static const char *only_text(const heddle_value *value) {
    bool has_one = value->scalar == HEDDLE_SCALAR_TEXT && value->data &&
                   (!value->is_array || value->count == 1);
    return has_one ? *(const char *const *)value->data : NULL;
}

static heddle_status check_name(const usd_prim *prim, const char *name) {
    static const char *const known[] = {source_attribute, function_attribute, "info:id",
                                        "info:implementationSource"};
    const string_list sources = {(const char **)known, COUNT_OF(known), COUNT_OF(known)};
    if (is_variable(prim)
            ? string_equal(name, "sourceName") || string_equal(name, "omni:rtx:aov")
            : prim_is_node(prim) && (is_input(name) || string_starts_with(name, "outputs:") ||
                                     string_list_contains(&sources, name))) {
        return HEDDLE_OK;
    }
    return FAIL(HEDDLE_ERROR_ARGUMENT,
                "that is no part of the wiring; set a node's %s, its subIdentifier, its info:id or "
                "an input, or a RenderVar's sourceName or omni:rtx:aov.connect",
                source_attribute);
}

/* A port that is new takes its type from what it is connected to. */
static const char *type_of_connection(const usd_prim *prim, const heddle_value *value) {
    const char *target = only_text(value);
    bool is_port =
        target && (string_ends_with(target, "omni:rtx:aov") || strstr(target, "outputs:"));
    return is_port || is_variable(prim) ? "opaque" : NULL;
}

/* As for an asset input: in the working folder, or else beside the layer that had the attribute. */
static const char *locate(arena *memory, const heddle_runtime *runtime, const usd_prim *prim,
                          const char *name, const char *asset) {
    const usd_prim *loaded = usd_stage_prim(runtime->stage, usd_prim_path(prim));
    const usd_property *property = usd_prim_property(loaded, name);
    usd_place place = property ? usd_property_place(property) : usd_prim_place(loaded);
    const char *beside = usd_asset_beside(memory, place.file, string_copy(memory, asset));
    bool is_beside = asset[0] && usd_asset_is_file(asset) && !file_exists(asset) &&
                     (!usd_asset_is_file(beside) || file_exists(beside));
    return is_beside ? beside : asset;
}

/* NULL unless the file is CUDA source with one kernel, which the node does not name already. */
static const char *find_only_kernel(arena *memory, const usd_prim *prim, const char *asset) {
    const char *function = usd_prim_name(prim);
    user_source source;
    if (usd_read_text(prim, function_attribute, &function) != HEDDLE_OK ||
        user_source_read(memory, usd_stage_document(usd_prim_stage(prim)), asset, function,
                         &source) != HEDDLE_OK) {
        return NULL;
    }
    string_list kernels = scan_declarations(memory, &source).kernels;
    return kernels.count == 1 && !string_equal(kernels.items[0], function) ? kernels.items[0]
                                                                           : NULL;
}

/* Another file seldom has the same function, and neither edit could succeed alone. */
static heddle_status set_source(arena *memory, heddle_runtime *runtime, const usd_prim *prim,
                                stage_edit given) {
    const heddle_value *value = &given.value;
    const char *const *texts = value->scalar == HEDDLE_SCALAR_TEXT ? value->data : NULL;
    bool is_pair = texts && value->is_array && value->count == 2 && texts[0] && texts[1];
    if (!is_pair && !only_text(value)) {
        return runtime_rewire(runtime, &given, 1);
    }
    const char *asset = locate(memory, runtime, prim, source_attribute, texts[0]);
    const char *function = is_pair ? texts[1] : find_only_kernel(memory, prim, asset);
    const stage_edit edits[] = {
        {given.path, {.scalar = HEDDLE_SCALAR_TEXT, .data = (const void *)&asset}},
        {string_format(memory, "%s.%s", usd_prim_path(prim), function_attribute),
         {.scalar = HEDDLE_SCALAR_TEXT, .data = (const void *)&function}}};
    return runtime_rewire(runtime, edits, function ? 2 : 1);
}

static heddle_status add_or_remove_input(arena *memory, heddle_runtime *runtime,
                                         const usd_prim *prim, const char *name, stage_edit given) {
    const usd_property *property = usd_prim_property(prim, name);
    const char *type = property ? usd_property_type(property) : given.value.type;
    bool is_removed = given.value.scalar == HEDDLE_SCALAR_NONE;
    if (is_removed && !property) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "%s: the scene has no such input to remove; correct the name", given.path);
    }
    if (string_equal(type, "opaque") || usd_property_targets(property)->count) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s: it takes its data from a connection; set %s%s%s",
                    given.path, given.path, connect_suffix, is_removed ? " to None" : "");
    }
    const char *asset = string_equal(type, "asset") ? only_text(&given.value) : NULL;
    if (asset) {
        asset = locate(memory, runtime, prim, name, asset);
        given.value.data = (const void *)&asset;
    }
    TRY(runtime_rewire(runtime, &given, 1));
    /* A stage takes quaternions in another order, and what was set before must not come back. */
    live_scene *live = runtime->nodes.shared.live;
    prim = usd_stage_target(runtime_wired_stage(runtime), given.path, &name);
    return is_removed || !live_scene_follows(live, prim, name)
               ? live_scene_unset(live, prim, name)
               : live_scene_set(live, prim, name, &given.value);
}

static heddle_status edit(arena *memory, heddle_runtime *runtime, stage_edit given) {
    const char *whole;
    const usd_prim *prim = usd_stage_target(runtime_wired_stage(runtime), given.path, &whole);
    bool is_connection = string_ends_with(whole, connect_suffix);
    const char *name = string_copy_length(
        memory, whole, strlen(whole) - (is_connection ? strlen(connect_suffix) : 0));
    TRY_AT(given.path, check_name(prim, name));
    if (runtime->desc.no_nodes && !is_variable(prim)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s: no node runs; create the runtime without no_nodes",
                    given.path);
    }
    if (!is_connection && string_equal(name, source_attribute)) {
        return set_source(memory, runtime, prim, given);
    }
    if (!is_connection && is_input(name)) {
        return add_or_remove_input(memory, runtime, prim, name, given);
    }
    if (is_connection && !given.value.type && !usd_prim_property(prim, name)) {
        given.value.type = type_of_connection(prim, &given.value);
    }
    return runtime_rewire(runtime, &given, 1);
}

heddle_status set_structure(heddle_runtime *runtime, const char *path, const heddle_value *value) {
    arena scratch = {0};
    heddle_status status = edit(&scratch, runtime, (stage_edit){path, *value});
    arena_free(&scratch);
    return status;
}
