/* One launch for all environments, from a call of the script for each. Numbers and arrays that
 * differ become arrays with a row for each environment. */
#include <string.h>

#include "nodes/values/internal.h"

enum { LEAST_CAPACITY = 16 }; /* elements, so that every row is aligned for any type */

/* What one environment passes for one argument. An array is `pattern`, repeated. */
typedef struct passed {
    blob pattern;
    size_t bytes;
} passed;

typedef struct merger {
    node_values *self;
    size_t envs;
    int first_extra; /* as a resource */
    script_result first, next;
    passed *columns[PLAN_MAX_ARGUMENTS]; /* each [envs]; NULL while all pass what the first does */
} merger;

static const script_extra *extra_of(const merger *state, const script_result *result, int index) {
    const plan_argument *argument = &result->plan.arguments[index];
    bool is_extra = argument_has_resource(argument) && argument->resource >= state->first_extra;
    return is_extra ? &result->extras[argument->resource - state->first_extra] : NULL;
}

/* False for an argument that cannot differ. */
static bool find_passed(const merger *state, const script_result *result, int index,
                        passed *found) {
    const plan_argument *argument = &result->plan.arguments[index];
    const script_extra *extra = extra_of(state, result, index);
    if (extra && extra->kind == EXTRA_UPLOAD) {
        *found = (passed){{extra->bytes, extra->pattern_bytes}, layout_bytes(&extra->form)};
        return true;
    }
    size_t bytes = element_bytes(argument->type);
    *found = (passed){{(const char *)argument->value, bytes}, bytes};
    return argument->kind == ARGUMENT_VALUE;
}

static bool are_same(const passed *left, const passed *right) {
    return left->bytes == right->bytes && left->pattern.size == right->pattern.size &&
           (!left->pattern.size ||
            memcmp(left->pattern.data, right->pattern.data, left->pattern.size) == 0);
}

static bool is_same_use(const merger *state, int index) {
    const plan_argument *left = &state->first.plan.arguments[index];
    const plan_argument *right = &state->next.plan.arguments[index];
    const script_extra *own = extra_of(state, &state->first, index);
    const script_extra *other = extra_of(state, &state->next, index);
    if (left->kind != right->kind || !element_equal(left->type, right->type) || !own != !other) {
        return false;
    }
    if (!own) {
        return !argument_has_resource(left) || left->resource == right->resource;
    }
    return own->kind == other->kind &&
           (own->kind == EXTRA_UPLOAD ||
            (string_equal(own->name, other->name) && layout_equal(&own->form, &other->form)));
}

/* What the next result does not share with the first, and has to; or NULL. */
static const char *find_conflict(const merger *state) {
    const script_result *first = &state->first, *next = &state->next;
    for (size_t index = 0; index < state->self->output_count; index++) {
        if (!layout_equal(&first->outputs[index], &next->outputs[index]) ||
            first->is_stateful[index] != next->is_stateful[index] ||
            memcmp(&first->fills[index], &next->fills[index], sizeof first->fills[index]) != 0) {
            return "outputs";
        }
    }
    const launch_shape *own = &first->plan.shape, *other = &next->plan.shape;
    if (memcmp(own->grid, other->grid, sizeof own->grid) != 0 ||
        memcmp(own->block, other->block, sizeof own->block) != 0) {
        return "grids or blocks";
    }
    bool are_alike = first->plan.argument_count == next->plan.argument_count;
    for (int index = 0; are_alike && index < first->plan.argument_count; index++) {
        are_alike = is_same_use(state, index);
    }
    return are_alike ? NULL : "ports, memories or types of arguments";
}

static passed *open_column(merger *state, int index, const passed *first) {
    if (!state->columns[index]) {
        state->columns[index] = ARENA_NEW(&state->self->merging, passed, state->envs);
        for (size_t env = 0; env < state->envs; env++) {
            state->columns[index][env] = *first;
        }
    }
    return state->columns[index];
}

static heddle_status add_environment(merger *state, size_t env) {
    const char *conflict = find_conflict(state);
    if (conflict) {
        return FAIL(HEDDLE_ERROR_SCRIPT,
                    "%s differs between environments, and for 0 and %zu the script gives different "
                    "%s, which one launch has to share; size those for the largest value, and let "
                    "the kernel use less",
                    state->self->varying, env, conflict);
    }
    launch_shape *shape = &state->first.plan.shape;
    if (shape->shared_bytes < state->next.plan.shape.shared_bytes) {
        shape->shared_bytes = state->next.plan.shape.shared_bytes;
    }
    for (int index = 0; index < state->first.plan.argument_count; index++) {
        passed first, own;
        if (find_passed(state, &state->first, index, &first) &&
            find_passed(state, &state->next, index, &own) && !are_same(&first, &own)) {
            own.pattern.data =
                arena_copy(&state->self->merging, own.pattern.data, own.pattern.size);
            open_column(state, index, &first)[env] = own;
        }
    }
    return HEDDLE_OK;
}

/* Shorter arrays end in zeros. Rows only grow, and by doubling, since their size is compiled in. */
static script_extra join_rows(merger *state, int index, const plan_argument *argument) {
    const passed *column = state->columns[index];
    merged_argument *merged = &state->self->merged[index];
    size_t size = element_bytes(argument->type), capacity = 1;
    if (argument->kind == ARGUMENT_ARRAY) {
        capacity = merged->capacity ? merged->capacity : LEAST_CAPACITY;
        for (size_t env = 0; env < state->envs; env++) {
            while (capacity * size < column[env].bytes) {
                capacity *= 2;
            }
        }
        merged->capacity = capacity;
    }
    merged->is_per_env = true;
    char *rows = arena_allocate(&state->self->merging, state->envs, capacity * size);
    for (size_t env = 0; env < state->envs; env++) {
        const blob *pattern = &column[env].pattern;
        for (size_t done = 0; done < column[env].bytes; done += pattern->size) {
            memcpy(rows + env * capacity * size + done, pattern->data, pattern->size);
        }
    }
    return (script_extra){.kind = EXTRA_UPLOAD,
                          .name = "an argument that differs between environments",
                          .form = {argument->type, .rank = 1, .shape = {(int64_t)capacity}},
                          .bytes = rows,
                          .pattern_bytes = state->envs * capacity * size,
                          .is_per_env = true};
}

/* An argument that has once differed stays an array, so that the kernel need not change again. */
static void finish(merger *state, script_result *result) {
    int places[PLAN_MAX_ARGUMENTS] = {0}; /* of the first result's extras; 0 until one is used */
    *result = state->first;
    result->extra_count = 0;
    for (int index = 0; index < result->plan.argument_count; index++) {
        plan_argument *argument = &result->plan.arguments[index];
        const script_extra *extra = extra_of(state, &state->first, index);
        passed first;
        if (state->self->merged[index].is_per_env &&
            find_passed(state, &state->first, index, &first)) {
            open_column(state, index, &first);
        }
        if (state->columns[index]) {
            result->extras[result->extra_count] = join_rows(state, index, argument);
            *argument = (plan_argument){
                .kind = argument->kind == ARGUMENT_VALUE ? ARGUMENT_GATHERED : ARGUMENT_ARRAY,
                .type = argument->type,
                .resource = state->first_extra + (int)result->extra_count++};
        } else if (extra) {
            int *place = &places[extra - state->first.extras];
            if (!*place) {
                result->extras[result->extra_count++] = *extra;
                *place = (int)result->extra_count;
            }
            argument->resource = state->first_extra + *place - 1;
        }
    }
}

/* The script's next call takes back what its result points to. */
static void keep_first(merger *state, const script_result *result) {
    arena *memory = &state->self->merging;
    state->first = *result;
    for (size_t index = 0; index < result->extra_count; index++) {
        script_extra *extra = &state->first.extras[index];
        extra->name = string_copy(memory, extra->name);
        if (extra->kind == EXTRA_UPLOAD) {
            extra->bytes = arena_copy(memory, extra->bytes, extra->pattern_bytes);
        }
    }
}

/* A script that counts its calls would count environments, so this makes the first call again. */
static heddle_status check_repeatable(merger *state, script *program, const layout *inputs) {
    TRY(call_for_env(state->self, program, inputs, 0, &state->next));
    bool is_same = !find_conflict(state);
    for (int index = 0; is_same && index < state->first.plan.argument_count; index++) {
        passed first, again;
        is_same = !find_passed(state, &state->first, index, &first) ||
                  !find_passed(state, &state->next, index, &again) || are_same(&first, &again);
    }
    if (is_same) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(frame_describe(state->self->live->owner)->report,
                            "%s: the script is called for each environment, as %s differs between "
                            "them, but its result also depends on its earlier calls; count frames "
                            "with rtx.frameId, and draw random numbers with heddle.random",
                            usd_prim_path(state->self->prim), state->self->varying);
}

heddle_status merge_environments(node_values *self, script *program, const layout *inputs,
                                 script_result *result) {
    arena_free(&self->merging);
    merger *state = ARENA_NEW(&self->merging, merger, 1);
    state->self = self;
    state->envs = (size_t)frame_describe(self->live->owner)->envs;
    state->first_extra = (int)(self->input_count + self->output_count);
    keep_first(state, result);
    for (size_t env = 1; self->varying && env < state->envs; env++) {
        heddle_status status = call_for_env(self, program, inputs, (int64_t)env, &state->next);
        if (status != HEDDLE_OK) {
            return FAIL(status, "%s (in environment %zu)", error_message(), env);
        }
        TRY(add_environment(state, env));
    }
    TRY(self->has_merged ? HEDDLE_OK : check_repeatable(state, program, inputs));
    self->has_merged = true;
    finish(state, result);
    return HEDDLE_OK;
}
