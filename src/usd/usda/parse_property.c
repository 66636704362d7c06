/* Attributes and relationships. Several statements may add to one property. */
#include "usd/usda/parser.h"

/* Reads the name, and finds or adds its spec. */
static heddle_status declare(parser *reader, spec *prim, const char *type_name, spec **property) {
    token start = reader->current;
    usd_place place = parser_place(reader);
    if (start.kind != TOKEN_NAME || start.starts_line) {
        return PARSER_EXPECTED(reader, "a property's name after the type '%s'", type_name);
    }
    const char *name = parser_take(reader);
    *property = name_table_find(&prim->prim.properties, name);
    if (!*property) {
        spec_kind kind = string_equal(type_name, "rel") ? SPEC_RELATIONSHIP : SPEC_ATTRIBUTE;
        *property = spec_create(reader->memory, kind, name, place);
        (*property)->type_name = type_name;
        name_table_add(reader->memory, &prim->prim.properties, *property);
    } else if (!string_equal((*property)->type_name, type_name)) {
        return PARSER_FAIL(reader, &start, "%s.%s is %s here but %s on line %d; give it one type",
                           prim->prim.path, name, type_name, (*property)->type_name,
                           (*property)->place.line);
    }
    return HEDDLE_OK;
}

static heddle_status parse_samples(parser *reader, const declared_type *type, spec *attribute) {
    TRY(parser_expect(reader, '{'));
    attribute->property.samples.count = 0;
    while (!parser_accept(reader, '}')) {
        time_sample sample;
        TRY(parse_number(reader, &sample.time));
        TRY(parser_expect(reader, ':'));
        TRY(parse_value(reader, type, &sample.value));
        TRY(parser_end_item(reader, '}'));
        ARRAY_PUSH(reader->memory, &attribute->property.samples, sample);
    }
    spec_sort_samples(reader->memory, attribute);
    return HEDDLE_OK;
}

/* Only the spline's presence is recorded. */
static heddle_status skip_spline(parser *reader, spec *attribute) {
    field_define(reader->memory, &attribute->fields, "spline", parser_place(reader));
    TRY(parser_expect(reader, '{'));
    for (size_t open = 1; open; parser_advance(reader)) {
        if (reader->current.kind == TOKEN_END || reader->current.kind == TOKEN_UNCLOSED) {
            return PARSER_EXPECTED(reader, "'}' to close the spline");
        }
        open += parser_at(reader, '{');
        open -= parser_at(reader, '}');
    }
    return HEDDLE_OK;
}

static heddle_status parse_targets(parser *reader, list_operation operation, const spec *prim,
                                   spec *property) {
    TRY(parse_list(reader, LIST_OF_TARGETS, operation, prim->prim.path,
                   &property->property.targets));
    return parse_metadata(reader, prim->prim.path, &property->fields);
}

static heddle_status parse_relationship(parser *reader, list_operation operation, spec *prim) {
    spec *relationship;
    TRY(declare(reader, prim, "rel", &relationship));
    /* Two obsolete forms, which have no effect on the targets. */
    if (parser_at(reader, '[')) {
        return parse_list(reader, LIST_OF_TARGETS, operation, prim->prim.path,
                          &(list_edit *){NULL});
    }
    if (parser_accept(reader, '.')) {
        if (!parser_accept_word(reader, "default") || !parser_accept(reader, '=')) {
            return PARSER_EXPECTED(reader, "'=' straight after the relationship's name");
        }
        return parse_list(reader, LIST_OF_TARGETS, operation, prim->prim.path,
                          &(list_edit *){NULL});
    }
    if (parser_accept(reader, '=')) {
        return parse_targets(reader, operation, prim, relationship);
    }
    return parse_metadata(reader, prim->prim.path, &relationship->fields);
}

/* What follows the dot in "float size.timeSamples = ...". */
static heddle_status parse_facet(parser *reader, const declared_type *type, const spec *prim,
                                 spec *attribute) {
    if (parser_accept_word(reader, "connect")) {
        TRY(parser_expect(reader, '='));
        return parse_targets(reader, LIST_EXPLICIT, prim, attribute);
    }
    if (parser_accept_word(reader, "timeSamples")) {
        TRY(parser_expect(reader, '='));
        return parse_samples(reader, type, attribute);
    }
    if (parser_accept_word(reader, "spline")) {
        TRY(parser_expect(reader, '='));
        return skip_spline(reader, attribute);
    }
    return PARSER_EXPECTED(reader, "'connect', 'timeSamples' or 'spline'");
}

static heddle_status parse_attribute(parser *reader, list_operation operation, spec *prim) {
    declared_type type;
    spec *attribute;
    TRY(parse_type(reader, &type));
    TRY(declare(reader, prim, type.name, &attribute));
    attribute->property.has_unknown_type = !type.element;
    if (operation != LIST_EXPLICIT) {
        if (!parser_accept(reader, '.') || !parser_accept_word(reader, "connect")) {
            return PARSER_EXPECTED(reader, "'.connect' (only connections can be list-edited)");
        }
        TRY(parser_expect(reader, '='));
        return parse_targets(reader, operation, prim, attribute);
    }
    if (parser_accept(reader, '.')) {
        return parse_facet(reader, &type, prim, attribute);
    }
    if (reader->current.kind == TOKEN_NUMBER) {
        return PARSER_EXPECTED(reader, "'=' before the value");
    }
    /* An animation block hides weaker time samples and leaves the default alone. */
    if (parser_accept(reader, '=') && !parser_accept_word(reader, "AnimationBlock")) {
        attribute->place = parser_place(reader);
        attribute->property.has_default = true;
        TRY(parse_value(reader, &type, &attribute->property.default_value));
    }
    return parse_metadata(reader, prim->prim.path, &attribute->fields);
}

heddle_status parse_property(parser *reader, list_operation operation, spec *prim) {
    parser_accept_word(reader, "custom");
    if (!parser_accept_word(reader, "uniform") && !parser_accept_word(reader, "varying")) {
        parser_accept_word(reader, "config");
    }
    return parser_accept_word(reader, "rel") ? parse_relationship(reader, operation, prim)
                                             : parse_attribute(reader, operation, prim);
}
