/* Typed values: scalars, tuples, matrices and arrays of them. */
#include <math.h>

#include "usd/asset/path.h"
#include "usd/usda/number.h"
#include "usd/usda/parser.h"

typedef union component {
    uint8_t boolean;
    int32_t integer;
    uint64_t wide; /* int64_t too, in two's complement */
    float single;
    double real;
    const char *string;
} component;

heddle_status parse_type(parser *reader, declared_type *type) {
    const token *name = &reader->current;
    const value_type *element = type->element =
        value_type_find_length(name->start, (size_t)(name->end - name->start));
    if (element) {
        type->name = element->name;
        parser_advance(reader);
    } else {
        TRY(parser_expect_text(reader, TOKEN_NAME, "a type such as 'float'", &type->name));
    }
    type->is_array = parser_accept(reader, '[');
    if (type->is_array) {
        type->name =
            element ? element->array_name : string_format(reader->memory, "%s[]", type->name);
        return parser_expect(reader, ']');
    }
    return HEDDLE_OK;
}

/* Bare or quoted. */
static bool at_special_number(const parser *reader, const char *name) {
    return parser_at_word(reader, name) ||
           (reader->current.kind == TOKEN_STRING &&
            string_equal(token_text(reader->memory, &reader->current), name));
}

heddle_status parse_number(parser *reader, double *number) {
    if (reader->current.kind == TOKEN_NUMBER) {
        *number = number_to_double(reader->current.start, reader->current.end);
    } else if (at_special_number(reader, "inf")) {
        *number = INFINITY;
    } else if (at_special_number(reader, "-inf")) {
        *number = -INFINITY;
    } else if (at_special_number(reader, "nan")) {
        *number = NAN;
    } else {
        return PARSER_EXPECTED(reader, "a number");
    }
    parser_advance(reader);
    return HEDDLE_OK;
}

static heddle_status parse_bool(parser *reader, uint8_t *result) {
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    const token *current = &reader->current;
    if (current->kind == TOKEN_NUMBER || parser_at_word(reader, "inf") ||
        parser_at_word(reader, "nan")) {
        double number;
        TRY(parse_number(reader, &number));
        *result = number != 0;
        return HEDDLE_OK;
    }
    if (current->kind == TOKEN_NAME || current->kind == TOKEN_STRING) {
        const char *word = token_text(reader->memory, current);
        for (size_t index = 0; index < COUNT_OF(words); index++) {
            if (string_equal_in_any_case(word, words[index])) {
                *result = index % 2;
                parser_advance(reader);
                return HEDDLE_OK;
            }
        }
    }
    return PARSER_EXPECTED(reader, "true or false");
}

/* Like OpenUSD, this drops a fraction. */
static bool read_magnitude(const token *number, uint64_t *magnitude) {
    if (number->kind != TOKEN_NUMBER) {
        return false;
    }
    if (number_to_magnitude(number->start, number->end, magnitude)) {
        return true;
    }
    double real = fabs(number_to_double(number->start, number->end));
    *magnitude = real < 0x1p64 ? (uint64_t)real : 0;
    return real < 0x1p64;
}

static heddle_status parse_integer(parser *reader, value_kind kind, component *result) {
    static const struct {
        uint64_t below, above; /* how far the range reaches on each side of zero */
    } ranges[] = {
        [VALUE_UCHAR] = {0, UINT8_MAX},   [VALUE_INT] = {1ULL << 31U, INT32_MAX},
        [VALUE_UINT] = {0, UINT32_MAX},   [VALUE_INT64] = {1ULL << 63U, INT64_MAX},
        [VALUE_UINT64] = {0, UINT64_MAX},
    };
    bool is_negative = *reader->current.start == '-';
    uint64_t magnitude;
    if (!read_magnitude(&reader->current, &magnitude) ||
        magnitude > (is_negative ? ranges[kind].below : ranges[kind].above)) {
        return PARSER_EXPECTED(
            reader, "an integer from %s%llu to %llu", ranges[kind].below ? "-" : "",
            (unsigned long long)ranges[kind].below, (unsigned long long)ranges[kind].above);
    }
    uint64_t bits = is_negative ? 0 - magnitude : magnitude;
    if (value_kind_scalar(kind) == USD_SCALAR_INT) {
        result->integer = (int32_t)bits;
    } else {
        result->wide = bits;
    }
    parser_advance(reader);
    return HEDDLE_OK;
}

heddle_status parse_int64(parser *reader, int64_t *number) {
    component parsed;
    TRY(parse_integer(reader, VALUE_INT64, &parsed));
    *number = (int64_t)parsed.wide;
    return HEDDLE_OK;
}

heddle_status parse_asset_path(parser *reader, token_kind kind, const char **spelling) {
    token start = reader->current;
    TRY(parser_expect_text(reader, kind, "an asset path such as @file.usda@", spelling));
    if (has_control_character(*spelling)) {
        return PARSER_FAIL(reader, &start,
                           "an asset path cannot hold a control character; remove it");
    }
    return HEDDLE_OK;
}

static heddle_status parse_asset(parser *reader, const char **anchored) {
    const char *spelling;
    TRY(parse_asset_path(reader, reader->current.kind == TOKEN_STRING ? TOKEN_STRING : TOKEN_ASSET,
                         &spelling));
    text_append_bytes(&reader->spellings, &spelling, sizeof spelling);
    *anchored = asset_path_anchor(reader->memory, reader->file, spelling);
    return HEDDLE_OK;
}

static heddle_status parse_component(parser *reader, value_kind kind, component *result) {
    switch (kind) {
    case VALUE_BOOL:
        return parse_bool(reader, &result->boolean);
    case VALUE_DOUBLE:
        return parse_number(reader, &result->real);
    case VALUE_FLOAT:
    case VALUE_HALF: {
        double real;
        TRY(parse_number(reader, &real));
        result->single = kind == VALUE_HALF ? number_round_to_half((float)real) : (float)real;
        return HEDDLE_OK;
    }
    case VALUE_TEXT:
        return parser_expect_text(reader, TOKEN_STRING, "a quoted string", &result->string);
    case VALUE_ASSET:
        return parse_asset(reader, &result->string);
    case VALUE_OPAQUE:
        return PARSER_FAIL(reader, &reader->current,
                           "an opaque attribute cannot have a value; remove it, or use .connect");
    default:
        return parse_integer(reader, kind, result);
    }
}

/* Appends one element's components. `rank` is 0 for a scalar, 1 for a tuple, 2 for a matrix. */
static heddle_status parse_tuple(parser *reader, const value_type *type, int rank) {
    if (rank == 0) {
        component parsed;
        TRY(parse_component(reader, type->kind, &parsed));
        text_append_bytes(&reader->components, &parsed,
                          scalar_bytes(value_kind_scalar(type->kind)));
        return HEDDLE_OK;
    }
    const char *parts = rank == 2 ? "rows" : "numbers";
    for (int index = 0; index < type->columns; index++) {
        char before = index ? ',' : '(';
        if (!parser_accept(reader, before)) {
            return PARSER_EXPECTED(reader, "'%c' (%s takes %d %s)", before, type->name,
                                   type->columns, parts);
        }
        TRY(parse_tuple(reader, type, rank - 1));
    }
    parser_accept(reader, ',');
    if (!parser_accept(reader, ')')) {
        return PARSER_EXPECTED(reader, "')' (%s takes %d %s)", type->name, type->columns, parts);
    }
    return HEDDLE_OK;
}

heddle_status parse_element(parser *reader, const value_type *type) {
    return parse_tuple(reader, type, (type->columns > 1) + (type->rows > 1));
}

/* As in OpenUSD, nested arrays are read as one. */
static heddle_status parse_array(parser *reader, const value_type *type) {
    TRY(parser_enter(reader, '['));
    for (parse_plain_elements(reader, type); !parser_accept(reader, ']');
         parse_plain_elements(reader, type)) {
        TRY(parser_at(reader, '[') ? parse_array(reader, type) : parse_element(reader, type));
        TRY(parser_end_item(reader, ']'));
    }
    reader->depth--;
    return HEDDLE_OK;
}

const usd_value *parser_finish_value(parser *reader, const declared_type *type) {
    usd_value *value = ARENA_NEW(reader->memory, usd_value, 1);
    value->scalar = value_kind_scalar(type->element->kind);
    value->is_array = type->is_array;
    value->keeps_spelling = value->scalar == USD_SCALAR_ASSET;
    value->components = type->element->columns * type->element->rows;
    text *components = &reader->components;
    value->count = components->length / (scalar_bytes(value->scalar) * (size_t)value->components);
    text_append_bytes(components, reader->spellings.data, reader->spellings.length);
    value->data = arena_copy(reader->memory, components->data, components->length);
    components->length = reader->spellings.length = 0;
    return value;
}

heddle_status parse_value(parser *reader, const declared_type *type, const usd_value **value) {
    *value = NULL;
    if (!type->element || parser_at_word(reader, "None")) {
        return skip_value(reader);
    }
    if (type->is_array && !parser_at(reader, '[')) {
        return PARSER_EXPECTED(reader, "'[' (%s is an array)", type->name);
    }
    if (!type->is_array && parser_at(reader, '[')) {
        return PARSER_EXPECTED(reader, "one %s (an array's type is %s[])", type->name, type->name);
    }
    TRY(type->is_array ? parse_array(reader, type->element) : parse_element(reader, type->element));
    *value = parser_finish_value(reader, type);
    return HEDDLE_OK;
}
