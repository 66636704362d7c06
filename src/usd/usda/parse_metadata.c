/* Metadata blocks. */
#include "usd/expression.h"
#include "usd/usda/parser.h"

static heddle_status parse_typed(parser *reader, const char *type_name, field *result) {
    declared_type type = declared_type_named(type_name);
    if (parser_at_word(reader, "None")) {
        return PARSER_EXPECTED(reader, "a value for %s, whose type is %s", result->name, type_name);
    }
    return parse_value(reader, &type, &result->value);
}

static heddle_status parse_word(parser *reader, field *result) {
    const char *word = "";
    if (string_equal(result->name, "permission") && !parser_at_word(reader, "public") &&
        !parser_at_word(reader, "private")) {
        return PARSER_EXPECTED(reader, "public or private");
    }
    /* The grammar lets this one field have nothing after the "=". */
    if (!string_equal(result->name, "symmetryFunction") ||
        (reader->current.kind == TOKEN_NAME && !reader->current.starts_line)) {
        TRY(parser_expect_text(reader, TOKEN_NAME, "a word without quotes", &word));
    }
    result->value = value_from_text(reader->memory, word);
    return HEDDLE_OK;
}

static heddle_status parse_substitution(parser *reader, const char **key, const char **string) {
    TRY(parser_expect_text(reader, TOKEN_STRING, "a quoted string", key));
    TRY(parser_expect(reader, ':'));
    return parser_expect_text(reader, TOKEN_STRING, "a quoted string", string);
}

static heddle_status parse_relocation(parser *reader, const char *anchor, const name_table *earlier,
                                      const char **source, const char **target) {
    token start = reader->current;
    TRY(parse_prim_path(reader, anchor, source));
    TRY(parser_expect(reader, ':'));
    if (reader->current.kind == TOKEN_PATH && reader->current.start[1] == '>') {
        *target = parser_take(reader);
    } else {
        TRY(parse_prim_path(reader, anchor, target));
    }
    const field *repeat = name_table_find(earlier, *source);
    if (repeat && !string_equal(value_text(repeat->value), *target)) {
        return PARSER_FAIL(reader, &start, "<%s> is relocated to two places; remove one", *source);
    }
    return HEDDLE_OK;
}

static heddle_status parse_pairs(parser *reader, field_form form, const char *anchor,
                                 name_table *entries) {
    TRY(parser_expect(reader, '{'));
    while (!parser_accept(reader, '}')) {
        usd_place place = parser_place(reader);
        const char *key, *string;
        TRY(form == FORM_RELOCATES ? parse_relocation(reader, anchor, entries, &key, &string)
                                   : parse_substitution(reader, &key, &string));
        TRY(parser_end_item(reader, '}'));
        field_define(reader->memory, entries, key, place)->value =
            value_from_text(reader->memory, string);
    }
    return HEDDLE_OK;
}

/* Adds to the selections of an earlier statement. */
static heddle_status parse_selections(parser *reader, name_table *selections) {
    name_table entries = {0};
    TRY(parse_dictionary(reader, &entries));
    for (size_t index = 0; index < entries.count; index++) {
        const field *entry = entries.items[index];
        const char *name = value_text(entry->value);
        if (!name || !string_equal(entry->type_name, "string") ||
            !(is_variant_name(name) || expression_is(name))) {
            return FAIL_AT(HEDDLE_ERROR_SCENE, entry->place,
                           "the selection for %s is not a variant's name; write it as in "
                           "string %s = \"name\", with letters, digits, '_', '-' and '|'",
                           entry->name, entry->name);
        }
        *field_define(reader->memory, selections, entry->name, entry->place) = *entry;
    }
    return HEDDLE_OK;
}

static heddle_status parse_registered(parser *reader, const field_rule *rule,
                                      list_operation operation, const char *anchor, field *result) {
    switch (rule->form) {
    case FORM_VALUE:
        return parse_typed(reader, rule->type_name, result);
    case FORM_DICTIONARY:
        result->entries = (name_table){0};
        return parse_dictionary(reader, &result->entries);
    case FORM_WORD:
        return parse_word(reader, result);
    case FORM_SUBSTITUTIONS:
    case FORM_RELOCATES:
        result->entries = (name_table){0};
        return parse_pairs(reader, rule->form, anchor, &result->entries);
    case FORM_SELECTIONS:
        return parse_selections(reader, &result->entries);
    default:
        return parse_list(reader, rule->form, operation, anchor, &result->list);
    }
}

/* Metadata of any other name keeps its text, and a simple value takes the type that it looks like.
 */
static heddle_status parse_unregistered(parser *reader, list_operation operation, field *result) {
    token start = reader->current;
    if (operation != LIST_EXPLICIT) {
        bool is_assigned = result->raw || result->entries.count;
        result->type_name = is_assigned ? NULL : RAW_LIST_TYPE;
        return parse_list(reader, FORM_RAW, operation, "/",
                          is_assigned ? &(list_edit *){NULL} : &result->list);
    }
    *result = (field){.name = result->name, .place = result->place};
    if (parser_at(reader, '{')) {
        return parse_dictionary(reader, &result->entries);
    }
    if (start.kind == TOKEN_STRING || start.kind == TOKEN_NUMBER) {
        TRY(parse_typed(reader, start.kind == TOKEN_STRING ? "string" : "double", result));
    } else if (parser_at_word(reader, "true") || parser_at_word(reader, "false")) {
        TRY(parse_typed(reader, "bool", result));
    } else {
        TRY(skip_value(reader));
    }
    result->raw = parser_text_since(reader, &start);
    return HEDDLE_OK;
}

static heddle_status parse_field(parser *reader, const char *anchor, spec *owner) {
    token start = reader->current;
    usd_place place = parser_place(reader);
    if (start.kind == TOKEN_STRING) {
        return parse_typed(reader, "string",
                           field_define(reader->memory, &owner->fields, "comment", place));
    }
    list_operation operation = parser_accept_operation(reader);
    const char *name;
    TRY(parser_expect_text(reader, TOKEN_NAME, "the name of some metadata, or ')'", &name));
    TRY(parser_expect(reader, '='));
    if (string_equal(name, "typeName") && owner->kind == SPEC_PRIM && owner->name[0]) {
        return parser_expect_text(reader, TOKEN_STRING, "a quoted type", &owner->type_name);
    }
    name = string_equal(name, "documentation") ? "doc" : name;
    const field_rule *rule = field_rule_find(name);
    bool applies = rule && field_rule_applies(rule, owner);
    bool is_reserved = !rule && (field_is_statement(name) || string_equal(name, "comment"));
    if (is_reserved || (!applies && rule && rule->is_keyword)) {
        return PARSER_FAIL(reader, &start, "%s cannot be set between these parentheses; %s it",
                           name, rule ? "move" : "remove");
    }
    if (applies && operation != LIST_EXPLICIT &&
        (rule->form < FORM_STRINGS || rule->form == FORM_SUBLAYERS)) {
        return PARSER_FAIL(reader, &start, "%s cannot be list-edited; assign it", name);
    }
    field *result = field_define(reader->memory, &owner->fields, name, place);
    return applies ? parse_registered(reader, rule, operation, anchor, result)
                   : parse_unregistered(reader, operation, result);
}

heddle_status parse_metadata(parser *reader, const char *anchor, spec *owner) {
    if (!parser_accept(reader, '(')) {
        return HEDDLE_OK;
    }
    while (!parser_accept(reader, ')')) {
        TRY(parse_field(reader, anchor, owner));
        TRY(parser_end_statement(reader, ')'));
    }
    return HEDDLE_OK;
}
