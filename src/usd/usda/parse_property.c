/* Attributes and relationships. Several statements may add to one property. */
#include "usd/scene_path.h"
#include "usd/usda/parser.h"

/* Reads the name, and finds or adds its spec. */
static heddle_status declare(parser *reader, spec *prim, const char *type_name, spec **property) {
    token start = reader->current;
    usd_place place = parser_place(reader);
    if (start.kind != TOKEN_NAME || start.starts_line ||
        skip_namespaced_name(start.start) != start.end) {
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

/* For a value that is not modelled, so that saving the layer keeps it. */
static void keep_raw(parser *reader, const token *first, spec *property, const char *name) {
    field_define(reader->memory, &property->fields, name, property->place)->raw =
        parser_text_since(reader, first);
}

static heddle_status parse_opinion(parser *reader, const declared_type *type,
                                   const usd_value **value) {
    if (type->element && reader->current.kind == TOKEN_PATH) {
        return PARSER_EXPECTED(reader, "a value (a path needs '.connect' or 'rel')");
    }
    return parser_at_word(reader, "edit") ? parse_array_edit(reader, type, value)
                                          : parse_value(reader, type, value);
}

static heddle_status parse_samples(parser *reader, const declared_type *type, spec *attribute) {
    token start = reader->current;
    TRY(parser_expect(reader, '{'));
    attribute->property.samples.count = 0;
    while (!parser_accept(reader, '}')) {
        time_sample sample;
        TRY(parse_number(reader, &sample.time));
        TRY(parser_expect(reader, ':'));
        TRY(parse_opinion(reader, type, &sample.value));
        TRY(parser_end_item(reader, '}'));
        ARRAY_PUSH(reader->memory, &attribute->property.samples, sample);
    }
    spec_sort_samples(reader->memory, attribute);
    if (!type->element) {
        keep_raw(reader, &start, attribute, "timeSamples");
    }
    return HEDDLE_OK;
}

static heddle_status parse_default(parser *reader, const declared_type *type, spec *attribute) {
    token start = reader->current;
    attribute->place = parser_place(reader);
    attribute->property.default_value = NULL;
    attribute->property.blocks_animation = parser_accept_word(reader, "AnimationBlock");
    attribute->property.has_default = !attribute->property.blocks_animation;
    if (attribute->property.has_default) {
        TRY(parse_opinion(reader, type, &attribute->property.default_value));
    }
    if (!type->element) {
        keep_raw(reader, &start, attribute, "default");
    }
    return HEDDLE_OK;
}

static heddle_status parse_targets(parser *reader, list_operation operation, const spec *prim,
                                   spec *property) {
    TRY(parser_expect(reader, '='));
    TRY(parse_list(reader, FORM_TARGETS, operation, prim->prim.path, &property->property.targets));
    return parse_metadata(reader, prim->prim.path, property);
}

static heddle_status parse_relationship(parser *reader, list_operation operation, const spec *prim,
                                        spec *relationship) {
    /* Two obsolete forms, which have no effect on the targets. */
    if (parser_at(reader, '[')) {
        return skip_value(reader);
    }
    if (parser_accept(reader, '.')) {
        if (!parser_accept_word(reader, "default") || !parser_accept(reader, '=') ||
            reader->current.kind != TOKEN_PATH) {
            return PARSER_EXPECTED(reader, "'default = <path>' (a relationship has no other part)");
        }
        token path = reader->current;
        parser_advance(reader);
        keep_raw(reader, &path, relationship, "default");
        return HEDDLE_OK;
    }
    return parser_at(reader, '=') ? parse_targets(reader, operation, prim, relationship)
                                  : parse_metadata(reader, prim->prim.path, relationship);
}

static heddle_status parse_attribute(parser *reader, list_operation operation,
                                     const declared_type *type, const spec *prim, spec *attribute) {
    bool has_facet = parser_accept(reader, '.');
    if (has_facet && parser_accept_word(reader, "connect")) {
        return parse_targets(reader, operation, prim, attribute);
    }
    if (operation != LIST_EXPLICIT) {
        return PARSER_EXPECTED(reader, "'.connect' (only connections can be list-edited)");
    }
    if (has_facet && parser_accept_word(reader, "timeSamples")) {
        TRY(parser_expect(reader, '='));
        return parse_samples(reader, type, attribute);
    }
    if (has_facet && parser_accept_word(reader, "spline")) {
        TRY(parser_expect(reader, '='));
        return parse_spline(reader, type, &attribute->property.spline);
    }
    if (has_facet) {
        return PARSER_EXPECTED(reader, "'connect', 'timeSamples' or 'spline'");
    }
    if (reader->current.kind == TOKEN_NUMBER) {
        return PARSER_EXPECTED(reader, "'=' before the value");
    }
    if (parser_accept(reader, '=')) {
        TRY(parse_default(reader, type, attribute));
    }
    return parse_metadata(reader, prim->prim.path, attribute);
}

heddle_status parse_property(parser *reader, list_operation operation, spec *prim) {
    bool is_custom = parser_accept_word(reader, "custom");
    bool is_uniform = parser_accept_word(reader, "uniform") || parser_accept_word(reader, "config");
    bool is_varying = !is_uniform && parser_accept_word(reader, "varying");
    declared_type type = {.name = "rel"};
    if (!parser_accept_word(reader, "rel")) {
        TRY(parse_type(reader, &type));
    }
    spec *property;
    TRY(declare(reader, prim, type.name, &property));
    property->property.is_custom |= is_custom;
    if (property->kind == SPEC_RELATIONSHIP) {
        property->property.is_uniform = property->property.is_uniform && !is_varying;
        return parse_relationship(reader, operation, prim, property);
    }
    property->property.is_uniform |= is_uniform;
    property->property.has_unknown_type = !type.element;
    return parse_attribute(reader, operation, &type, prim, property);
}
