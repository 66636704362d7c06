/* Warning of nodes that never run, and of outputs that are never published. */
#include "nodes/wiring/blueprint.h"

#include <string.h>

typedef ARRAY(const usd_prim *) prim_list;

typedef struct survey {
    blueprint *plan;
    string_map used;      /* by the path of a prim */
    string_map connected; /* the prims that an unused one is connected to */
    prim_list shaders;
} survey;

/* Gives whether the prim has a connection. */
static bool note_connections(survey *state, const usd_prim *prim) {
    bool has_any = false;
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const string_list *targets = usd_property_targets(usd_prim_property_at(prim, index));
        for (size_t target = 0; target < targets->count; target++) {
            const char *path = targets->items[target];
            string_map_put(&state->plan->memory, &state->connected,
                           string_copy_length(&state->plan->memory, path, strcspn(path, ".")),
                           state);
            has_any = true;
        }
    }
    return has_any;
}

static heddle_status warn_of_variable(const survey *state, const usd_prim *variable) {
    const scene_product *home = enclosing_product(state->plan, variable);
    usd_place place = usd_prim_place(variable);
    return diagnostics_warn(blueprint_report(state->plan),
                            USD_PLACE_FORMAT ": %s is not published; add it to the orderedVars of "
                                             "%s, or give it active = false",
                            USD_PLACE_ARGUMENTS(place), usd_prim_path(variable),
                            home ? usd_prim_path(home->prim) : "a RenderProduct");
}

static heddle_status warn_of_shader(const survey *state, const usd_prim *shader) {
    usd_place place = usd_prim_place(shader);
    return diagnostics_warn(
        blueprint_report(state->plan),
        USD_PLACE_FORMAT ": %s never runs, as nothing in a product's orderedVars depends on it; "
                         "connect a listed RenderVar's " IMAGE_ATTRIBUTE " to its output, or give "
                         "it active = false",
        USD_PLACE_ARGUMENTS(place), usd_prim_path(shader));
}

static heddle_status look_at(survey *state, const usd_prim *prim) {
    const char *type = usd_prim_type(prim);
    bool is_variable = string_equal(type, "RenderVar");
    if ((!is_variable && !string_equal(type, "Shader")) ||
        string_map_get(&state->used, usd_prim_path(prim))) {
        return HEDDLE_OK;
    }
    if (is_variable) {
        note_connections(state, prim);
        return connections_of(prim, IMAGE_ATTRIBUTE)->count ? warn_of_variable(state, prim)
                                                            : HEDDLE_OK;
    }
    if (prim_is_node(prim)) {
        ARRAY_PUSH(&state->plan->memory, &state->shaders, prim);
    }
    return HEDDLE_OK;
}

/* The scene has already warned of a product that it leaves out. */
static bool is_walked(const blueprint *plan, const usd_prim *prim) {
    return usd_prim_is_concrete(prim) &&
           (!string_equal(usd_prim_type(prim), "RenderProduct") ||
            string_map_get(&plan->products_by_path, usd_prim_path(prim)));
}

static heddle_status walk(survey *state) {
    blueprint *plan = state->plan;
    prim_list waiting = {0};
    ARRAY_PUSH(&plan->memory, &waiting, usd_stage_root(plan->stage));
    while (waiting.count) {
        const usd_prim *prim = waiting.items[--waiting.count];
        TRY(look_at(state, prim));
        for (size_t index = usd_prim_child_count(prim); index > 0; index--) {
            const usd_prim *child = usd_prim_child(prim, index - 1);
            if (is_walked(plan, child)) {
                ARRAY_PUSH(&plan->memory, &waiting, child);
            }
        }
    }
    return HEDDLE_OK;
}

static bool shares_kernel(const blueprint *plan, const usd_prim *shader) {
    const usd_value *asset = usd_property_value(usd_prim_property(shader, "info:spg:sourceAsset"));
    bool has_source = asset && asset->scalar == USD_SCALAR_ASSET && !asset->is_array;
    for (size_t index = 0; has_source && index < plan->vertices.count; index++) {
        const char *source = plan->vertices.items[index]->runner->definition.source;
        if (source && string_equal(source, *(const char *const *)asset->data)) {
            return true;
        }
    }
    return false;
}

heddle_status warn_of_unused_prims(blueprint *plan) {
    survey state = {.plan = plan};
    for (size_t index = 0; index < plan->vertices.count; index++) {
        const usd_prim *prim = plan->vertices.items[index]->prim;
        string_map_put(&plan->memory, &state.used, usd_prim_path(prim), &state);
    }
    for (size_t index = 0; index < plan->outlets.count; index++) {
        const usd_prim *prim = plan->outlets.items[index]->prim;
        string_map_put(&plan->memory, &state.used, usd_prim_path(prim), &state);
    }
    TRY(walk(&state));
    bool *is_wired = ARENA_NEW(&plan->memory, bool, state.shaders.count);
    for (size_t index = 0; index < state.shaders.count; index++) {
        is_wired[index] = note_connections(&state, state.shaders.items[index]);
    }
    for (size_t index = 0; index < state.shaders.count; index++) {
        const usd_prim *shader = state.shaders.items[index];
        /* A definition that running nodes reference is no mistake. */
        bool is_definition = !is_wired[index] && !enclosing_product(plan, shader) &&
                             !string_map_get(&state.connected, usd_prim_path(shader)) &&
                             shares_kernel(plan, shader);
        TRY(is_definition ? HEDDLE_OK : warn_of_shader(&state, shader));
    }
    return HEDDLE_OK;
}
