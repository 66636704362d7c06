/* Array edits, such as `edit [write 5 to [0]; append [1]; maxsize 8]`. */
#include "usd/usda/parser.h"

typedef struct edit_reader {
    parser *reader;
    const value_type *element;
    int64_t literal_count;
} edit_reader;

static heddle_status parse_position(parser *reader, int64_t *position) {
    TRY(parser_expect(reader, '['));
    TRY(parse_int64(reader, position));
    return parser_expect(reader, ']');
}

static heddle_status parse_literal(edit_reader *edit, array_step *step) {
    step->source = ARRAY_FROM_LITERAL;
    step->from = edit->literal_count++;
    return parse_element(edit->reader, edit->element);
}

static heddle_status parse_source(edit_reader *edit, array_step *step) {
    if (!parser_at(edit->reader, '[')) {
        return parse_literal(edit, step);
    }
    step->source = ARRAY_FROM_ELEMENT;
    return parse_position(edit->reader, &step->from);
}

static heddle_status parse_sizing(edit_reader *edit, array_step *step) {
    parser *reader = edit->reader;
    if (*reader->current.start == '-') {
        return PARSER_EXPECTED(reader, "a size that is not negative");
    }
    TRY(parse_int64(reader, &step->at));
    if (step->operation != ARRAY_MAX_SIZE && parser_accept_word(reader, "fill")) {
        return parse_literal(edit, step);
    }
    return HEDDLE_OK;
}

static heddle_status parse_step(edit_reader *edit, array_step *step) {
    parser *reader = edit->reader;
    bool appends = parser_accept_word(reader, "append");
    if (appends || parser_accept_word(reader, "prepend")) {
        *step = (array_step){.operation = ARRAY_INSERT, .at = appends ? ARRAY_END : 0};
        return parse_source(edit, step);
    }
    size_t found =
        parser_accept_any(reader, array_operation_words, COUNT_OF(array_operation_words));
    if (found == COUNT_OF(array_operation_words)) {
        return PARSER_EXPECTED(
            reader, "write, insert, append, prepend, erase, minsize, resize, maxsize or ']'");
    }
    *step = (array_step){.operation = (array_operation)found};
    if (step->operation >= ARRAY_MIN_SIZE) {
        return parse_sizing(edit, step);
    }
    if (step->operation != ARRAY_ERASE) {
        const char *preposition = step->operation == ARRAY_WRITE ? "to" : "at";
        TRY(parse_source(edit, step));
        if (!parser_accept_word(reader, preposition)) {
            return PARSER_EXPECTED(reader, "'%s'", preposition);
        }
    }
    return parse_position(reader, &step->at);
}

heddle_status parse_array_edit(parser *reader, const declared_type *type, const usd_value **value) {
    if (!type->element || !type->is_array) {
        return PARSER_FAIL(reader, &reader->current,
                           "only an array of a known type can be edited; assign a value to this %s",
                           type->name);
    }
    parser_advance(reader);
    TRY(parser_expect(reader, '['));
    edit_reader edit = {reader, type->element, 0};
    array_edit parsed = {0};
    while (!parser_accept(reader, ']')) {
        array_step step;
        TRY(parse_step(&edit, &step));
        TRY(parser_end_statement(reader, ']'));
        ARRAY_PUSH(reader->memory, &parsed.steps, step);
    }
    array_edit *result = array_edit_create(reader->memory, parser_finish_value(reader, type));
    result->steps = parsed.steps;
    *value = &result->value;
    return HEDDLE_OK;
}
