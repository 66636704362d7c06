/* Dictionaries, and values of no known type. */
#include "usd/usda/parser.h"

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
    if (string_equal(type.name, "dictionary")) {
        TRY(parse_dictionary(reader, &entry->entries));
    } else {
        token start = reader->current;
        TRY(start.kind == TOKEN_PATH ? skip_value(reader)
                                     : parse_value(reader, &type, &entry->value));
        entry->raw = entry->value ? NULL : parser_text_since(reader, &start);
    }
    return parser_end_statement(reader, '}');
}

heddle_status parse_dictionary(parser *reader, name_table *entries) {
    TRY(parser_enter(reader, '{'));
    while (!parser_accept(reader, '}')) {
        TRY(parse_entry(reader, entries));
    }
    reader->depth--;
    return HEDDLE_OK;
}

heddle_status parse_custom_data(parser *reader, const name_table **entries) {
    name_table parsed = {0};
    TRY(parse_dictionary(reader, &parsed));
    *entries = parsed.count ? arena_copy(reader->memory, &parsed, sizeof parsed) : NULL;
    return HEDDLE_OK;
}

heddle_status skip_value(parser *reader) {
    token_kind kind = reader->current.kind;
    if (parser_at(reader, '[') || parser_at(reader, '(')) {
        char close = parser_at(reader, '[') ? ']' : ')';
        TRY(parser_enter(reader, *reader->current.start));
        while (!parser_accept(reader, close)) {
            TRY(skip_value(reader));
            TRY(parser_end_item(reader, close));
        }
        reader->depth--;
        return HEDDLE_OK;
    }
    if (kind == TOKEN_END || kind == TOKEN_SYMBOL || kind == TOKEN_UNCLOSED) {
        return PARSER_EXPECTED(reader, "a value");
    }
    parser_advance(reader);
    return HEDDLE_OK;
}
