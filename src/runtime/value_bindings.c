/* Bindings of value-inputs: a row for each environment and each matching prim. */
#include "runtime/bindings.h"

typedef struct value_binding {
    binding_facts facts;
    const char *attribute;
    ARRAY(setting *) values;
    layout form; /* of each, when it was bound */
} value_binding;

typedef struct matching {
    heddle_runtime *runtime;
    arena *memory;
    value_binding *made;
    heddle_status status;
    const usd_prim *unfit; /* a match of the latest pattern that lacks the attribute */
    bool has_matched;
} matching;

static heddle_status add_value(matching *state, const usd_prim *prim) {
    value_binding *made = state->made;
    const char *path = string_copy(state->memory, usd_prim_path(prim));
    setting *value;
    TRY_AT(string_format(state->memory, "%s.%s", path, made->attribute),
           per_env_find(state->runtime->nodes.shared.live, prim, made->attribute, &value));
    layout form = per_env_form(value);
    if (made->values.count && !layout_equal(&form, &made->form)) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "%s has another type or length on %s than on %s; bind them separately",
                    made->attribute, path, made->facts.paths.items[0]);
    }
    if (!string_list_contains(&made->facts.paths, path)) {
        made->form = form;
        ARRAY_PUSH(state->memory, &made->values, value);
        ARRAY_PUSH(state->memory, &made->facts.paths, path);
    }
    return HEDDLE_OK;
}

static bool choose_prim(void *context, const usd_prim *prim) {
    matching *state = context;
    if (!live_scene_follows(state->runtime->nodes.shared.live, prim, state->made->attribute)) {
        bool is_better = !state->unfit || usd_prim_property(prim, state->made->attribute);
        state->unfit = is_better ? prim : state->unfit;
        return false;
    }
    state->has_matched = true;
    state->status = state->status == HEDDLE_OK ? add_value(state, prim) : state->status;
    return true;
}

static heddle_status choose(matching *state, const char *pattern, bool may_miss) {
    state->unfit = NULL;
    state->has_matched = false;
    TRY(visit_matches(runtime_wired_stage(state->runtime), pattern, choose_prim, state));
    TRY(state->status);
    if (state->has_matched || may_miss) {
        return HEDDLE_OK;
    }
    if (state->unfit) { /* this says why not, unless it is a node that does not run yet */
        return explain_unfollowed(state->runtime, state->unfit, state->made->attribute,
                                  add_value(state, state->unfit));
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "'%s' matches no prim; name one that has %s", pattern,
                state->made->attribute);
}

static void describe_rows(const heddle_runtime *runtime, value_binding *made) {
    layout form = {.element = {kDLFloat, 32, 1}, .rank = 1};
    made->facts.rows = form.shape[0] = runtime->desc.envs * (int64_t)made->values.count;
    if (made->values.count) {
        form.element = (element_type){made->form.element.code, made->form.element.bits, 1};
    }
    for (int axis = 0; axis < made->form.rank; axis++) {
        form.shape[form.rank++] = made->form.shape[axis];
    }
    if (made->form.element.lanes > 1) {
        form.shape[form.rank++] = made->form.element.lanes;
    }
    made->facts.arrays[0] = (binding_array){"values", form};
}

heddle_status value_binding_create(heddle_binding *bound, const binding_request *request,
                                   const char *attribute) {
    heddle_runtime *runtime = bound->runtime;
    value_binding *made = bound->values = ARENA_NEW(&bound->memory, value_binding, 1);
    made->attribute = string_copy(&bound->memory, attribute);
    made->facts =
        (binding_facts){.type = made->attribute,
                        .label = string_format(&bound->memory, "the binding of %s", attribute),
                        .array_count = 1,
                        .readable = true,
                        .writable = true};
    if (!request->pattern && !request->path_count && !request->allow_empty) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the list of paths is empty; name a prim, or set allow_empty");
    }
    matching state = {.runtime = runtime, .memory = &bound->memory, .made = made};
    TRY(request->pattern ? choose(&state, request->pattern, request->allow_empty) : HEDDLE_OK);
    for (size_t index = 0; index < request->path_count; index++) {
        TRY(choose(&state, request->paths[index], false));
    }
    for (size_t index = 0; index < made->values.count; index++) {
        TRY(per_env_prepare(runtime->nodes.shared.live, made->values.items[index]));
    }
    describe_rows(runtime, made);
    bound->facts = &made->facts;
    return HEDDLE_OK;
}

/* Setting an array may have changed its length. */
static heddle_status describe(const heddle_binding *bound, const void *address,
                              per_env_rows *rows) {
    const value_binding *own = bound->values;
    for (size_t index = 0; index < own->values.count; index++) {
        layout form = per_env_form(own->values.items[index]);
        if (!layout_equal(&form, &own->form)) {
            return FAIL(HEDDLE_ERROR_BINDING,
                        "its length or type on %s has changed since it was bound; bind it again",
                        own->facts.paths.items[index]);
        }
    }
    *rows = (per_env_rows){
        .values = own->values.items, .value_count = own->values.count, .address = (void *)address};
    return HEDDLE_OK;
}

heddle_status value_binding_read(const heddle_binding *bound, void *array, device_stream stream) {
    per_env_rows rows;
    TRY(describe(bound, array, &rows));
    return per_env_read(bound->runtime->nodes.shared.live, &rows, stream);
}

heddle_status value_binding_write(const heddle_binding *bound, const binding_input *input,
                                  bool is_from_host, device_stream stream) {
    per_env_rows rows;
    TRY(describe(bound, input->values, &rows));
    rows.mask = input->mask;
    rows.indices = input->indices;
    rows.index_count = input->index_count;
    rows.has_wide_indices = input->has_wide_indices;
    rows.is_from_host = is_from_host;
    return per_env_write(bound->runtime->nodes.shared.live, &rows, stream);
}
