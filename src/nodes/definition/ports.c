/* A node's ports, and which attribute or default gives each of its value-inputs. */
#include "nodes/definition/reader.h"

#include <string.h>

enum { MAX_CONNECTIONS = 256 };

static const char legacy_prefix[] = "params:";

heddle_status definition_warn(const definition_reader *reader, const char *attribute,
                              const char *format, ...) {
    const usd_property *property = usd_prim_property(reader->prim, attribute);
    usd_place place = property ? usd_property_place(property) : usd_prim_place(reader->prim);
    va_list arguments;
    va_start(arguments, format);
    const char *problem = string_format_list(reader->memory, format, arguments);
    va_end(arguments);
    return diagnostics_warn(reader->report, USD_PLACE_FORMAT ": %s: %s %s",
                            USD_PLACE_ARGUMENTS(place), usd_prim_path(reader->prim), attribute,
                            problem);
}

/* NULL if the node has no such attribute. */
static const char *type_of(const definition_reader *reader, const char *attribute) {
    const usd_property *property = usd_prim_property(reader->prim, attribute);
    const usd_declaration *declared = usd_declaration_find(&reader->declared, attribute);
    return property ? usd_property_type(property) : declared ? declared->type_name : NULL;
}

static const usd_property *property_at(const usd_stage *stage, const char *path) {
    const char *name;
    const usd_prim *prim = usd_stage_target(stage, path, &name);
    return prim ? usd_prim_property(prim, name) : NULL;
}

/* The first attribute with a value, from `attribute` along its connections; or NULL. */
static heddle_status find_authored(const definition_reader *reader, const char *attribute,
                                   const usd_property **found) {
    const char *path = NULL;
    *found = usd_prim_property(reader->prim, attribute);
    for (int depth = 0; *found && !usd_property_value(*found); depth++) {
        const string_list *targets = usd_property_targets(*found);
        if (targets->count > 1 || depth == MAX_CONNECTIONS) {
            return USD_FAIL(reader->prim, attribute, "%s leads to %s; connect it to one value",
                            attribute,
                            targets->count > 1 ? "several connections" : "a loop of connections");
        }
        if (!targets->count) {
            bool is_port = string_equal(usd_property_type(*found), "opaque");
            *found = NULL;
            return is_port && path ? definition_warn(reader, attribute,
                                                     "is a value, so its connection to <%s> is "
                                                     "ignored; declare it opaque, or remove that",
                                                     path)
                                   : HEDDLE_OK;
        }
        path = targets->items[0];
        *found = property_at(reader->stage, path);
    }
    return *found || !path ? HEDDLE_OK
                           : definition_warn(reader, attribute,
                                             "is connected to <%s>, which is not authored, so the "
                                             "connection is ignored; correct the path",
                                             path);
}

/* `input->value` stays NULL if nothing gives one. */
static heddle_status choose_value(const definition_reader *reader, const char *const spellings[2],
                                  script_value_input *input) {
    for (int index = 0; index < 2; index++) {
        const usd_property *source;
        TRY(find_authored(reader, spellings[index], &source));
        if (source) {
            input->property = usd_prim_property(reader->prim, spellings[index]);
            input->type = usd_property_type(source);
            input->value = usd_property_value(source);
            return HEDDLE_OK;
        }
    }
    for (int index = 0; index < 2 && !input->value; index++) {
        const usd_declaration *declared = usd_declaration_find(&reader->declared, spellings[index]);
        input->type = declared ? declared->type_name : NULL;
        input->value = declared ? declared->fallback : NULL;
    }
    return HEDDLE_OK;
}

/* The input may be optional, so only a script that needs it hears of this. */
static heddle_status leave_out(definition_reader *reader, const char *attribute,
                               const char *problem) {
    script_absent_input input = {
        .name = strchr(attribute, ':') + 1,
        .explanation = string_format(reader->memory, "is nil, as %s %s", attribute, problem)};
    ARRAY_PUSH(reader->memory, &reader->result->absent, input);
    return HEDDLE_OK;
}

static bool is_readable(const char *type) {
    static const char *const others[] = {"rel",     "group",          "opaque",          "string[]",
                                         "asset[]", "pathExpression", "pathExpression[]"};
    for (size_t index = 0; index < COUNT_OF(others); index++) {
        if (string_equal(type, others[index])) {
            return false;
        }
    }
    return true;
}

static heddle_status read_value_input(definition_reader *reader, const char *attribute,
                                      const char *type) {
    const char *name = strchr(attribute, ':') + 1;
    const char *spellings[2] = {string_format(reader->memory, INPUT_PREFIX "%s", name),
                                string_format(reader->memory, "%s%s", legacy_prefix, name)};
    const char *newer_type = type_of(reader, spellings[0]);
    if (string_equal(type, "token[]")) {
        return USD_FAIL(reader->prim, attribute,
                        "%s is a token[], which a node cannot read; use one token, or numbers",
                        attribute);
    }
    if (!is_readable(type)) {
        return definition_warn(reader, attribute,
                               "is declared %s, so the script does not get it; use numbers, a "
                               "token or an asset",
                               type);
    }
    if (newer_type && !string_equal(attribute, spellings[0])) {
        return is_readable(newer_type)
                   ? HEDDLE_OK
                   : definition_warn(reader, attribute, "is hidden by %s; rename one of them",
                                     spellings[0]);
    }
    script_value_input input = {.name = name};
    TRY(choose_value(reader, spellings, &input));
    if (!input.value) {
        return leave_out(reader, attribute, "has no value; give it one");
    }
    ARRAY_PUSH(reader->memory, &reader->result->values, input);
    return HEDDLE_OK;
}

static heddle_status read_resource_input(definition_reader *reader, const char *attribute) {
    static const char cure[] = "connect it to a RenderVar's omni:rtx:aov or to a node's output";
    if (usd_property_targets(usd_prim_property(reader->prim, attribute))->count) {
        ARRAY_PUSH(reader->memory, &reader->result->inputs, attribute + strlen(INPUT_PREFIX));
        return HEDDLE_OK;
    }
    if (reader->library_id) {
        return USD_FAIL(reader->prim, attribute, "%s needs %s; %s", reader->library_id, attribute,
                        cure);
    }
    return leave_out(reader, attribute,
                     string_format(reader->memory, "is not connected; %s", cure));
}

static heddle_status read_attribute(definition_reader *reader, const char *attribute) {
    const char *type = type_of(reader, attribute);
    bool is_port = string_equal(type, "opaque");
    bool is_input = string_starts_with(attribute, INPUT_PREFIX);
    if (string_starts_with(attribute, OUTPUT_PREFIX)) {
        if (!is_port) {
            return USD_FAIL(reader->prim, attribute, "%s is declared %s; declare outputs opaque",
                            attribute, type);
        }
        ARRAY_PUSH(reader->memory, &reader->result->outputs, attribute + strlen(OUTPUT_PREFIX));
    } else if (is_input && is_port) {
        return read_resource_input(reader, attribute);
    } else if (is_input || string_starts_with(attribute, legacy_prefix)) {
        return read_value_input(reader, attribute, type);
    }
    return HEDDLE_OK;
}

heddle_status node_definition_read(arena *memory, const usd_stage *stage, const usd_prim *prim,
                                   diagnostics *report, node_definition *definition) {
    *definition = (node_definition){.prim = prim, .document = usd_stage_document(stage)};
    definition_reader reader = {
        .memory = memory, .stage = stage, .prim = prim, .report = report, .result = definition};
    TRY(definition_read_source(&reader));
    for (size_t index = 0; index < reader.declared.count; index++) {
        TRY(read_attribute(&reader, reader.declared.items[index].name));
    }
    /* A shipped node has no other attributes, though a scene may write them. */
    for (size_t index = 0; !reader.library_id && index < usd_prim_property_count(prim); index++) {
        const char *name = usd_property_name(usd_prim_property_at(prim, index));
        TRY(usd_declaration_find(&reader.declared, name) ? HEDDLE_OK
                                                         : read_attribute(&reader, name));
    }
    if (definition->inputs.count + definition->outputs.count > PLAN_MAX_PORTS) {
        return USD_FAIL(prim, NULL, "a node may have %d ports at most; split it in two",
                        PLAN_MAX_PORTS);
    }
    return HEDDLE_OK;
}

script_desc node_definition_script(const node_definition *definition, diagnostics *report) {
    return (script_desc){.document = definition->document,
                         .path = definition->script,
                         .function = definition->function,
                         .node = usd_prim_path(definition->prim),
                         .input_names = definition->inputs.items,
                         .input_count = definition->inputs.count,
                         .output_names = definition->outputs.items,
                         .output_count = definition->outputs.count,
                         .values = definition->values.items,
                         .value_count = definition->values.count,
                         .absent = definition->absent.items,
                         .absent_count = definition->absent.count,
                         .shader = definition->shader ? &definition->shader->takes : NULL,
                         .report = report};
}
