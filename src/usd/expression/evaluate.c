/* The results of variables, strings and lists. */
#include <string.h>

#include "usd/expression/terms.h"
#include "usd/value_type.h"

const char *datum_describe(const datum *value) {
    static const char *const kinds[][2] = {
        [DATUM_NONE] = {"None", "an empty list"},
        [DATUM_BOOL] = {"a boolean", "a list of booleans"},
        [DATUM_INTEGER] = {"an integer", "a list of integers"},
        [DATUM_STRING] = {"a string", "a list of strings"},
    };
    return kinds[value->kind][value->is_list];
}

static datum element_of(evaluation *state, const usd_value *value, datum_kind kind, size_t index) {
    datum element = {.kind = kind};
    if (kind == DATUM_STRING) {
        element.string = ((const char *const *)value->data)[index];
        state->work += strlen(element.string);
    } else {
        element.integer = scalar_bytes(value->scalar) == sizeof(int64_t)
                              ? ((const int64_t *)value->data)[index]
                              : (int64_t)usd_value_number(value, index);
    }
    state->work += sizeof element;
    return element;
}

/* DATUM_NONE for a type that a variable cannot have. */
static datum_kind kind_of(const field *variable) {
    static const struct {
        const char *name;
        datum_kind kind;
    } types[] = {{"string", DATUM_STRING}, {"string[]", DATUM_STRING}, {"token", DATUM_STRING},
                 {"bool", DATUM_BOOL},     {"bool[]", DATUM_BOOL},     {"int", DATUM_INTEGER},
                 {"int[]", DATUM_INTEGER}, {"int64", DATUM_INTEGER},   {"int64[]", DATUM_INTEGER},
                 {"uint", DATUM_INTEGER},  {"uchar", DATUM_INTEGER},   {"uint64", DATUM_INTEGER}};
    for (size_t index = 0; variable->value && index < COUNT_OF(types); index++) {
        if (string_equal(variable->type_name, types[index].name)) {
            return types[index].kind;
        }
    }
    return DATUM_NONE;
}

static const field *find_variable(const evaluation *state, const char *name) {
    return name_table_find(state->variables, name);
}

static heddle_status evaluate_variable(evaluation *state, const char *name, datum *result) {
    const field *variable = find_variable(state, name);
    if (!variable) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s has no value; add it to the root layer's expressionVariables", name);
    }
    const usd_value *value = variable->value;
    datum_kind kind = variable->type_name ? kind_of(variable) : DATUM_NONE;
    if (kind == DATUM_NONE) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s must be declared as string, bool, int or int64, or an array of one", name);
    }
    if (value->is_array) {
        *result = (datum){.kind = kind, .is_list = true};
        for (size_t index = 0; index < value->count && state->work <= EXPRESSION_WORK_LIMIT;
             index++) {
            ARRAY_PUSH(state->memory, &result->items, element_of(state, value, kind, index));
        }
        return HEDDLE_OK;
    }
    *result = element_of(state, value, kind, 0);
    if (kind != DATUM_STRING || !expression_is(result->string)) {
        return HEDDLE_OK;
    }
    const term *inner;
    TRY(term_parse(state->memory, result->string, &inner));
    return term_evaluate(state, inner, result);
}

static heddle_status evaluate_string(evaluation *state, const term *source, datum *result) {
    text joined = {.memory = state->memory};
    for (size_t index = 0; index < source->parts.count; index++) {
        const term *part = source->parts.items[index];
        if (part->kind == TERM_VARIABLE && !find_variable(state, part->name)) {
            text_append(&joined, "${%s}", part->name); /* as OpenUSD leaves it */
            continue;
        }
        datum piece;
        TRY(term_evaluate(state, part, &piece));
        if (piece.is_list || (piece.kind != DATUM_STRING && piece.kind != DATUM_NONE)) {
            return FAIL(HEDDLE_ERROR_SCENE, "%s is %s, and only a string can be put in a string",
                        part->name, datum_describe(&piece));
        }
        text_append(&joined, "%s", piece.kind == DATUM_STRING ? piece.string : "");
    }
    state->work += joined.length;
    *result = (datum){.kind = DATUM_STRING, .string = joined.data ? joined.data : ""};
    return HEDDLE_OK;
}

static heddle_status evaluate_list(evaluation *state, const term *source, datum *result) {
    *result = (datum){.is_list = true};
    for (size_t index = 0; index < source->parts.count; index++) {
        datum item;
        TRY(term_evaluate(state, source->parts.items[index], &item));
        if (item.is_list || item.kind == DATUM_NONE || (index && item.kind != result->kind)) {
            return FAIL(
                HEDDLE_ERROR_SCENE,
                "item %zu of a list is %s; use only strings, only integers or only booleans", index,
                datum_describe(&item));
        }
        result->kind = item.kind;
        ARRAY_PUSH(state->memory, &result->items, item);
    }
    return HEDDLE_OK;
}

static heddle_status evaluate_by_kind(evaluation *state, const term *source, datum *result) {
    switch (source->kind) {
    case TERM_CONSTANT:
        *result = source->constant;
        return HEDDLE_OK;
    case TERM_VARIABLE:
        return evaluate_variable(state, source->name, result);
    case TERM_STRING:
        return evaluate_string(state, source, result);
    case TERM_LIST:
        return evaluate_list(state, source, result);
    default:
        return source->called->apply(state, source, result);
    }
}

heddle_status term_evaluate(evaluation *state, const term *source, datum *result) {
    if (state->depth >= EXPRESSION_DEPTH_LIMIT) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "it is nested beyond the limit of %d levels; does a variable name itself?",
                    EXPRESSION_DEPTH_LIMIT);
    }
    heddle_status status = HEDDLE_OK;
    state->work += sizeof *source;
    if (state->work <= EXPRESSION_WORK_LIMIT) {
        state->depth++;
        status = evaluate_by_kind(state, source, result);
        state->depth--;
    }
    if (state->work > EXPRESSION_WORK_LIMIT) {
        return FAIL(HEDDLE_ERROR_SCENE, "it expands beyond the limit of 4 MiB; simplify it");
    }
    return status;
}

static heddle_status evaluate_to_string(evaluation *state, const char *expression, datum *result) {
    const term *root;
    TRY(term_parse(state->memory, expression, &root));
    TRY(term_evaluate(state, root, result));
    if (result->is_list || (result->kind != DATUM_STRING && result->kind != DATUM_NONE)) {
        return FAIL(HEDDLE_ERROR_SCENE, "it gives %s, where a string or None is needed",
                    datum_describe(result));
    }
    return HEDDLE_OK;
}

heddle_status expression_evaluate(arena *memory, const char *expression,
                                  const name_table *variables, const char **result) {
    evaluation state = {.memory = memory, .variables = variables ? variables : &(name_table){0}};
    datum value;
    heddle_status status = evaluate_to_string(&state, expression, &value);
    if (status != HEDDLE_OK) {
        return FAIL(status, "the expression %.200s fails: %s", expression, error_message());
    }
    *result = value.kind == DATUM_STRING ? value.string : NULL;
    return HEDDLE_OK;
}
