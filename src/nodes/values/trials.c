/* Which of a plan's numbers follow a value, found by calling a throwaway copy of the script.
 *
 * A script marks every number that it passes after reading a value as one that may change, and such
 * a number is never compiled in. That would be a loss for the widths and heights among them. */
#include <stdlib.h>
#include <string.h>

#include "nodes/values/internal.h"

enum { TRIAL_COUNT = 8, MOST_PERTURBED_NUMBERS = 4096, ASSET_STEP_BYTES = 96, MOST_LITERALS = 16 };

/* Near and far on both sides, so that a clamp or a threshold shows. */
static double perturb_number(double number, int trial) {
    const double others[TRIAL_COUNT] = {
        number + 1, number - 1, 0, 1, 2 * number + 3, number / 2, 16 * number + 1000, -number - 2};
    return others[trial - 1];
}

static void store(const usd_value *form, void *data, size_t index, double number) {
    double whole = fmax(INT32_MIN, fmin(INT32_MAX, isnan(number) ? 0 : number));
    if (form->scalar == USD_SCALAR_BOOL) {
        ((uint8_t *)data)[index] = !((const uint8_t *)form->data)[index];
    } else if (form->scalar == USD_SCALAR_INT) {
        ((int32_t *)data)[index] = (int32_t)whole;
    } else if (form->scalar == USD_SCALAR_FLOAT) {
        ((float *)data)[index] = (float)number;
    } else if (form->scalar == USD_SCALAR_DOUBLE) {
        ((double *)data)[index] = number;
    } else {
        ((int64_t *)data)[index] = (int64_t)whole;
    }
}

const usd_value *perturb(arena *memory, const usd_value *value, int trial) {
    static const char *const texts[] = {"", "?"};
    usd_value *changed = arena_copy(memory, value, sizeof *value);
    size_t count = value->count * (size_t)value->components;
    if (!usd_value_is_numeric(value)) {
        changed->data = (const void *)&texts[trial % 2];
        changed->keeps_spelling = false;
        return trial <= 2 ? changed : value;
    }
    if (value->is_array && trial <= 2) {
        changed->count = trial == 1 ? value->count + 1 : value->count - (value->count > 0);
        void *data = arena_allocate(memory, usd_value_bytes(changed) + usd_value_bytes(value), 1);
        changed->data = count ? memcpy(data, value->data, usd_value_bytes(value)) : data;
        return changed;
    }
    if (count > MOST_PERTURBED_NUMBERS) {
        return value;
    }
    void *data = arena_allocate(memory, usd_value_bytes(value), 1);
    for (size_t index = 0; index < count; index++) {
        store(value, data, index, perturb_number(usd_value_number(value, index), trial));
    }
    changed->data = data;
    return changed;
}

typedef struct trials {
    node_values *real;
    node_values copy;
    script *program;
    const layout *inputs;
    const launch_plan *plan;
    script_result result;
    string_list words, integers; /* what the script compares things with */
} trials;

/* False if the script refuses these values. */
static bool try_call(trials *state) {
    if (script_call(state->program, state->inputs, &state->result) != HEDDLE_OK) {
        return false;
    }
    const launch_plan *first = state->plan, *other = &state->result.plan;
    state->real->grid_is_steady =
        state->real->grid_is_steady &&
        memcmp(first->shape.grid, other->shape.grid, sizeof first->shape.grid) == 0;
    for (int index = 0; index < first->argument_count; index++) {
        state->real->is_steady[index] =
            state->real->is_steady[index] && index < other->argument_count &&
            other->arguments[index].kind == ARGUMENT_VALUE &&
            memcmp(first->arguments[index].value, other->arguments[index].value,
                   sizeof first->arguments[index].value) == 0;
    }
    return true;
}

/* The strings and whole numbers that follow == or ~=. */
static void find_literals(arena *memory, const char *source, trials *state) {
    for (const char *at = strchr(source, '='); at; at = strchr(at + 1, '=')) {
        if (at == source || (at[-1] != '=' && at[-1] != '~')) {
            continue;
        }
        const char *start = at + 1 + strspn(at + 1, " ");
        bool is_word = *start == '"' || *start == '\'';
        size_t length = is_word ? strcspn(start + 1, "\"'\n") : strspn(start, "-0123456789");
        string_list *found = is_word ? &state->words : &state->integers;
        if (length && found->count < MOST_LITERALS) {
            const char *literal = string_copy_length(memory, start + is_word, length);
            if (!string_list_contains(found, literal)) {
                ARRAY_PUSH(memory, found, literal);
            }
        }
    }
}

/* A mode's other values are likely among them. False if the script accepts none. */
static bool try_literals(trials *state, script_value_input *input, const usd_value *real) {
    bool is_text = real->scalar == USD_SCALAR_TEXT, has_run = false;
    if (real->is_array || real->components > 1 || real->scalar == USD_SCALAR_ASSET ||
        real->scalar == USD_SCALAR_BOOL) {
        return false;
    }
    const string_list *literals = is_text ? &state->words : &state->integers;
    for (size_t index = 0; index < literals->count; index++) {
        union {
            const char *word;
            int32_t narrow;
            int64_t wide;
            float single;
            double number;
        } stored = {.word = literals->items[index]};
        if (!is_text) {
            store(real, &stored, 0, (double)strtoll(literals->items[index], NULL, 10));
        }
        usd_value value = {.scalar = real->scalar, .components = 1, .count = 1, .data = &stored};
        bool is_other = is_text ? !string_equal(stored.word, *(const char *const *)real->data)
                                : usd_value_number(&value, 0) != usd_value_number(real, 0);
        input->value = &value;
        input->version = ++state->real->live->versions;
        has_run = (is_other && try_call(state)) || has_run;
        input->value = real;
    }
    return has_run;
}

/* False if the script accepts no other value, so that nothing is known. */
static bool try_input(trials *state, script_value_input *input) {
    const script_value_input real = *input;
    bool has_run = try_literals(state, input, real.value);
    for (int trial = 1; trial <= TRIAL_COUNT; trial++) {
        arena memory = {0};
        input->value = perturb(&memory, real.value, trial);
        input->contents.size =
            real.contents.size - (real.contents.size > ASSET_STEP_BYTES ? ASSET_STEP_BYTES : 0);
        input->version = ++state->real->live->versions;
        if (input->value != real.value && try_call(state)) {
            has_run = real.contents.size == 0 || input->contents.size != real.contents.size;
        }
        arena_free(&memory);
    }
    *input = real;
    return has_run;
}

static bool try_all(trials *state) {
    bool is_known = true;
    for (size_t index = 0; is_known && index < state->copy.count; index++) {
        is_known = try_input(state, &state->copy.inputs[index]);
    }
    for (size_t index = 0; is_known && index < state->real->field_count; index++) {
        is_known = !state->real->fields[index].is_read ||
                   try_input(state, &state->copy.inputs[state->copy.count + index]);
    }
    bool has_run = !state->real->has_read_scene;
    for (int trial = 1; is_known && state->real->has_read_scene && trial <= TRIAL_COUNT; trial++) {
        state->copy.trial = trial;
        has_run = try_call(state) || has_run;
    }
    return is_known && has_run;
}

static bool has_doubtful_number(const launch_plan *plan) {
    bool is_found = plan->grid_may_change;
    for (int index = 0; index < plan->argument_count; index++) {
        const plan_argument *next = &plan->arguments[index];
        is_found = is_found ||
                   (next->kind == ARGUMENT_VALUE && next->may_change && next->type.code <= kDLUInt);
    }
    return is_found;
}

static void set_all(node_values *self, bool is_steady) {
    self->grid_is_steady = is_steady;
    for (int index = 0; index < PLAN_MAX_ARGUMENTS; index++) {
        self->is_steady[index] = is_steady;
    }
}

void find_steady_numbers(node_values *self, const script *program, const layout *inputs,
                         const launch_plan *plan) {
    if (!has_doubtful_number(plan)) {
        return;
    }
    arena memory = {0};
    trials *state = ARENA_NEW(&memory, trials, 1);
    state->real = self;
    state->inputs = inputs;
    state->plan = plan;
    state->copy = (node_values){
        .live = self->live,
        .prim = self->prim,
        .inputs = arena_copy(&memory, self->inputs,
                             (self->count + self->field_count) * sizeof *self->inputs),
        .count = self->count,
        .fields = self->fields,
        .composites = self->composites};
    for (size_t index = 0; index < self->count; index++) {
        state->copy.inputs[index].is_per_env = false;
    }
    find_literals(&memory, script_text(program), state);
    set_all(self, true);
    script_host host = {
        .context = &state->copy, .read_status = composite_read_status, .scene = &state->copy};
    if (script_load_copy(program, state->copy.inputs, host, true, &state->program) != HEDDLE_OK ||
        !try_all(state)) {
        set_all(self, false);
    }
    script_destroy(state->program);
    arena_free(&state->copy.reading);
    arena_free(&memory);
}
