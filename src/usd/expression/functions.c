/* The functions that an expression can call. */
#include <string.h>

#include "usd/expression/terms.h"

enum { PATTERN_WORK = 1U << 14U }; /* what one match is counted as */

static datum boolean(bool truth) {
    return (datum){.kind = DATUM_BOOL, .integer = truth};
}

static bool is_scalar(const datum *value, datum_kind kind) {
    return !value->is_list && value->kind == kind;
}

static heddle_status refuse(const term *call, size_t index, const datum *found) {
    return FAIL(HEDDLE_ERROR_SCENE, "argument %zu of %s cannot be %s", index + 1, call->name,
                datum_describe(found));
}

static heddle_status scalar_argument(evaluation *state, const term *call, size_t index,
                                     datum_kind kind, datum *result) {
    TRY(term_evaluate(state, call->parts.items[index], result));
    return is_scalar(result, kind) ? HEDDLE_OK : refuse(call, index, result);
}

/* The first argument, which is a list or a string. */
static heddle_status sequence_argument(evaluation *state, const term *call, datum *result) {
    TRY(term_evaluate(state, call->parts.items[0], result));
    return result->is_list || result->kind == DATUM_STRING ? HEDDLE_OK : refuse(call, 0, result);
}

static int64_t length_of(const datum *sequence) {
    return (int64_t)(sequence->is_list ? sequence->items.count : strlen(sequence->string));
}

/* Of two scalars of one kind. */
static int order_of(const datum *left, const datum *right) {
    if (left->kind == DATUM_STRING) {
        return strcmp(left->string, right->string);
    }
    return (left->integer > right->integer) - (left->integer < right->integer);
}

/* The branch not taken may fail, but if it has a value, that must be of the same type. */
static heddle_status apply_if(evaluation *state, const term *call, datum *result) {
    datum condition;
    TRY(scalar_argument(state, call, 0, DATUM_BOOL, &condition));
    size_t taken = condition.integer ? 1 : 2;
    *result = (datum){0};
    if (taken < call->parts.count) {
        TRY(term_evaluate(state, call->parts.items[taken], result));
    }
    datum other;
    if (call->parts.count < 3 || is_scalar(result, DATUM_NONE) ||
        term_evaluate(state, call->parts.items[3 - taken], &other) != HEDDLE_OK ||
        is_scalar(&other, DATUM_NONE) ||
        (other.kind == result->kind && other.is_list == result->is_list)) {
        return HEDDLE_OK;
    }
    return FAIL(HEDDLE_ERROR_SCENE, "the branches of if are %s and %s; give them one type",
                datum_describe(result), datum_describe(&other));
}

static heddle_status apply_logic(evaluation *state, const term *call, datum *result) {
    bool decisive = string_equal(call->name, "or");
    *result = boolean(!decisive);
    for (size_t index = 0; index < call->parts.count && result->integer != decisive; index++) {
        TRY(scalar_argument(state, call, index, DATUM_BOOL, result));
    }
    return HEDDLE_OK;
}

static heddle_status apply_not(evaluation *state, const term *call, datum *result) {
    TRY(scalar_argument(state, call, 0, DATUM_BOOL, result));
    *result = boolean(!result->integer);
    return HEDDLE_OK;
}

static heddle_status apply_comparison(evaluation *state, const term *call, datum *result) {
    bool is_unequal = string_equal(call->name, "neq");
    bool if_less = is_unequal || call->name[0] == 'l';
    bool if_greater = is_unequal || call->name[0] == 'g';
    bool if_equal = !is_unequal && string_ends_with(call->name, "eq");
    datum left, right;
    TRY(term_evaluate(state, call->parts.items[0], &left));
    if (left.is_list || (left.kind == DATUM_NONE && if_less != if_greater)) {
        return refuse(call, 0, &left);
    }
    TRY(scalar_argument(state, call, 1, left.kind, &right));
    int order = order_of(&left, &right);
    *result = boolean(order < 0 ? if_less : order > 0 ? if_greater : if_equal);
    return HEDDLE_OK;
}

static heddle_status apply_contains(evaluation *state, const term *call, datum *result) {
    datum sequence, wanted;
    TRY(sequence_argument(state, call, &sequence));
    TRY(sequence.kind == DATUM_NONE ? term_evaluate(state, call->parts.items[1], &wanted)
                                    : scalar_argument(state, call, 1, sequence.kind, &wanted));
    bool found = !sequence.is_list && strstr(sequence.string, wanted.string);
    for (size_t index = 0; index < sequence.items.count; index++) {
        found = found || order_of(&sequence.items.items[index], &wanted) == 0;
    }
    *result = boolean(found);
    return HEDDLE_OK;
}

static heddle_status apply_matches(evaluation *state, const term *call, datum *result) {
    datum sequence, pattern;
    TRY(sequence_argument(state, call, &sequence));
    if (sequence.kind == DATUM_NONE) {
        *result = boolean(false);
        return term_evaluate(state, call->parts.items[1], &pattern);
    }
    if (sequence.kind != DATUM_STRING) {
        return refuse(call, 0, &sequence);
    }
    TRY(scalar_argument(state, call, 1, DATUM_STRING, &pattern));
    const datum *strings = sequence.is_list ? sequence.items.items : &sequence;
    size_t count = sequence.is_list ? sequence.items.count : 1;
    bool found = false;
    if (!count) {
        state->work += PATTERN_WORK;
        TRY(pattern_matches(pattern.string, "", &(bool){0})); /* a bad pattern is still an error */
    }
    for (size_t index = 0; index < count && !found && state->work <= EXPRESSION_WORK_LIMIT;
         index++) {
        state->work += PATTERN_WORK;
        TRY(pattern_matches(pattern.string, strings[index].string, &found));
    }
    *result = boolean(found);
    return HEDDLE_OK;
}

static heddle_status apply_at(evaluation *state, const term *call, datum *result) {
    datum sequence, position;
    TRY(sequence_argument(state, call, &sequence));
    TRY(scalar_argument(state, call, 1, DATUM_INTEGER, &position));
    int64_t length = length_of(&sequence);
    int64_t index = position.integer + (position.integer < 0 ? length : 0);
    if (index < 0 || index >= length) {
        return FAIL(HEDDLE_ERROR_SCENE, "at asks for position %lld, and the length is %lld",
                    (long long)position.integer, (long long)length);
    }
    *result =
        sequence.is_list
            ? sequence.items.items[index]
            : (datum){.kind = DATUM_STRING,
                      .string = string_copy_length(state->memory, sequence.string + index, 1)};
    return HEDDLE_OK;
}

static heddle_status apply_length(evaluation *state, const term *call, datum *result) {
    datum sequence;
    TRY(sequence_argument(state, call, &sequence));
    *result = (datum){.kind = DATUM_INTEGER, .integer = length_of(&sequence)};
    return HEDDLE_OK;
}

static heddle_status apply_defined(evaluation *state, const term *call, datum *result) {
    *result = boolean(true);
    for (size_t index = 0; index < call->parts.count; index++) {
        datum name;
        TRY(scalar_argument(state, call, index, DATUM_STRING, &name));
        *result = boolean(result->integer && name_table_find(state->variables, name.string));
    }
    return HEDDLE_OK;
}

const function *function_find(const char *name) {
    static const function functions[] = {
        {"if", 2, 3, apply_if},
        {"and", 2, SIZE_MAX, apply_logic},
        {"or", 2, SIZE_MAX, apply_logic},
        {"not", 1, 1, apply_not},
        {"eq", 2, 2, apply_comparison},
        {"neq", 2, 2, apply_comparison},
        {"lt", 2, 2, apply_comparison},
        {"leq", 2, 2, apply_comparison},
        {"gt", 2, 2, apply_comparison},
        {"geq", 2, 2, apply_comparison},
        {"contains", 2, 2, apply_contains},
        {"matches_regex", 2, 2, apply_matches},
        {"at", 2, 2, apply_at},
        {"len", 1, 1, apply_length},
        {"defined", 1, SIZE_MAX, apply_defined},
    };
    for (size_t index = 0; index < COUNT_OF(functions); index++) {
        if (string_equal(functions[index].name, name)) {
            return &functions[index];
        }
    }
    return NULL;
}
