/* Telling structural edits from changes of a value, and completing them for the stage. */
#include <string.h>

#include "runtime/runtime.h"

static const char connect_suffix[] = ".connect";
static const char source_attribute[] = "info:spg:sourceAsset";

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
    static const char *const known[] = {source_attribute, "info:spg:sourceAsset:subIdentifier",
                                        "info:id", "info:implementationSource"};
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

static heddle_status edit(arena *memory, heddle_runtime *runtime, const char *path,
                          heddle_value value) {
    const char *given;
    const usd_prim *prim = usd_stage_target(runtime_wired_stage(runtime), path, &given);
    bool is_connection = string_ends_with(given, connect_suffix);
    const char *name = string_copy_length(
        memory, given, strlen(given) - (is_connection ? strlen(connect_suffix) : 0));
    TRY_AT(path, check_name(prim, name));
    if (runtime->desc.no_nodes && !is_variable(prim)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s: no node runs; create the runtime without no_nodes",
                    path);
    }
    const usd_property *property = usd_prim_property(prim, name);
    const char *type = property ? usd_property_type(property) : value.type ? value.type : "";
    const char *asset = only_text(&value);
    if (is_connection && !type[0]) {
        value.type = type_of_connection(prim, &value);
    } else if (!is_connection && asset &&
               (string_equal(type, "asset") || string_equal(name, source_attribute))) {
        asset = locate(memory, runtime, prim, name, asset);
        value.data = (const void *)&asset;
    }
    if (is_connection || !is_input(name)) {
        return runtime_rewire(runtime, path, &value);
    }
    bool is_removed = value.scalar == HEDDLE_SCALAR_NONE;
    if (is_removed && (string_equal(type, "opaque") || usd_property_targets(property)->count)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s: it takes its data from a connection; set %s%s to None", path, path,
                    connect_suffix);
    }
    /* A stage takes quaternions in another order, and what was set before must not come back. */
    TRY(runtime_rewire(runtime, path, &value));
    live_scene *live = runtime->nodes.shared.live;
    prim = usd_stage_target(runtime_wired_stage(runtime), path, &given);
    return is_removed || !live_scene_follows(live, prim, name)
               ? live_scene_unset(live, prim, name)
               : live_scene_set(live, prim, name, &value);
}

heddle_status set_structure(heddle_runtime *runtime, const char *path, const heddle_value *value) {
    arena scratch = {0};
    heddle_status status = edit(&scratch, runtime, path, *value);
    arena_free(&scratch);
    return status;
}
