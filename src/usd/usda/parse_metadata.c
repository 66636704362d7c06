/* Metadata blocks and dictionaries. */
#include "usd/usda/parser.h"

/* The fields that composition and its users read, so their contents are checked. */
static const struct {
    const char *name;
    list_kind kind;
} list_fields[] = {
    {"references", LIST_OF_REFERENCES}, {"payload", LIST_OF_REFERENCES},
    {"inherits", LIST_OF_PRIM_PATHS},   {"specializes", LIST_OF_PRIM_PATHS},
    {"subLayers", LIST_OF_SUBLAYERS},   {"apiSchemas", LIST_OF_STRINGS},
    {"variantSets", LIST_OF_STRINGS},
};

static const struct {
    const char *name, *type;
} value_fields[] = {
    {"active", "bool"},       {"instanceable", "bool"},
    {"defaultPrim", "token"}, {"metersPerUnit", "double"},
    {"upAxis", "token"},      {"interpolation", "token"},
    {"elementSize", "int"},   {"kilogramsPerUnit", "double"},
};

static heddle_status parse_scalar(parser *reader, const char *type_name, field *result) {
    declared_type type = {.name = type_name, .element = value_type_find(type_name)};
    return parse_value(reader, &type, &result->value);
}

/* Relocates and substitutions: `{ </Old>: </New>, ... }`, kept as written. */
static heddle_status parse_pairs(parser *reader, name_table *entries) {
    token_kind kind = reader->current.kind;
    const char *what = kind == TOKEN_PATH ? "a path" : "a quoted string";
    while (!parser_at(reader, '}')) {
        usd_place place = parser_place(reader);
        const char *key;
        const char **string = ARENA_NEW(reader->memory, const char *, 1);
        TRY(parser_expect_text(reader, kind, what, &key));
        TRY(parser_expect(reader, ':'));
        TRY(parser_expect_text(reader, kind, what, string));
        TRY(parser_end_item(reader, '}'));
        usd_value value = {.scalar = USD_SCALAR_TEXT, .components = 1, .count = 1, .data = string};
        field_define(reader->memory, entries, key, place)->value =
            arena_copy(reader->memory, &value, sizeof value);
    }
    return HEDDLE_OK;
}

static heddle_status parse_entry(parser *reader, name_table *entries) {
    usd_place place = parser_place(reader);
    declared_type type;
    TRY(parse_type(reader, &type));
    if (reader->current.kind != TOKEN_NAME && reader->current.kind != TOKEN_STRING) {
        return PARSER_EXPECTED(reader, "a key after the type '%s'", type.name);
    }
    field *entry = field_define(reader->memory, entries, parser_take(reader), place);
    TRY(parser_expect(reader, '='));
    *entry = (field){.name = entry->name, .place = place, .type_name = type.name};
    TRY(string_equal(type.name, "dictionary") ? parse_dictionary(reader, &entry->entries)
                                              : parse_value(reader, &type, &entry->value));
    return parser_end_statement(reader, '}');
}

heddle_status parse_dictionary(parser *reader, name_table *entries) {
    TRY(parser_enter(reader, '{'));
    if (reader->current.kind == TOKEN_PATH || reader->current.kind == TOKEN_STRING) {
        TRY(parse_pairs(reader, entries));
    }
    while (!parser_accept(reader, '}')) {
        TRY(parse_entry(reader, entries));
    }
    reader->depth--;
    return HEDDLE_OK;
}

/* Metadata of any other name takes the type that its value looks like. */
static heddle_status parse_unregistered(parser *reader, list_operation operation, field *result) {
    token_kind kind = reader->current.kind;
    if (operation == LIST_EXPLICIT) {
        if (parser_at(reader, '{')) {
            return parse_dictionary(reader, &result->entries);
        }
        if (kind == TOKEN_STRING || kind == TOKEN_ASSET) {
            return parse_scalar(reader, kind == TOKEN_STRING ? "string" : "asset", result);
        }
        if (kind == TOKEN_NUMBER) {
            return parse_scalar(reader, "double", result);
        }
        if (parser_at_word(reader, "true") || parser_at_word(reader, "false")) {
            return parse_scalar(reader, "bool", result);
        }
    }
    return parse_list(reader, LIST_OF_ANYTHING, operation, "/", &result->list);
}

static heddle_status parse_field(parser *reader, const char *anchor, name_table *fields) {
    token start = reader->current;
    usd_place place = parser_place(reader);
    if (start.kind == TOKEN_STRING) {
        return parse_scalar(reader, "string",
                            field_define(reader->memory, fields, "comment", place));
    }
    list_operation operation = parser_accept_operation(reader);
    const char *name;
    TRY(parser_expect_text(reader, TOKEN_NAME, "the name of some metadata, or ')'", &name));
    TRY(parser_expect(reader, '='));
    field *result = field_define(reader->memory, fields, name, place);
    for (size_t index = 0; index < COUNT_OF(list_fields); index++) {
        if (string_equal(name, list_fields[index].name)) {
            if (list_fields[index].kind == LIST_OF_SUBLAYERS && operation != LIST_EXPLICIT) {
                return PARSER_FAIL(reader, &start, "subLayers cannot be list-edited; assign it");
            }
            return parse_list(reader, list_fields[index].kind, operation, anchor, &result->list);
        }
    }
    for (size_t index = 0; index < COUNT_OF(value_fields); index++) {
        if (string_equal(name, value_fields[index].name)) {
            return parse_scalar(reader, value_fields[index].type, result);
        }
    }
    /* The grammar lets this one field have nothing after the "=". */
    if (string_equal(name, "symmetryFunction") &&
        (reader->current.starts_line || reader->current.kind != TOKEN_NAME)) {
        return HEDDLE_OK;
    }
    return parse_unregistered(reader, operation, result);
}

heddle_status parse_metadata(parser *reader, const char *anchor, name_table *fields) {
    if (!parser_accept(reader, '(')) {
        return HEDDLE_OK;
    }
    while (!parser_accept(reader, ')')) {
        TRY(parse_field(reader, anchor, fields));
        TRY(parser_end_statement(reader, ')'));
    }
    return HEDDLE_OK;
}
