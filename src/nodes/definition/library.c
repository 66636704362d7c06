/* The nodes that info:id names: the files of src/nodes/library, which are compiled in as text. */
#include "nodes/definition/reader.h"

#include <string.h>

#define LIBRARY_FOLDER "nodes/library/"

extern const embedded_file nodes_embedded_files[];

static const char own_prefix[] = "heddle:";

/* These may lack their "spg:". */
static const char *const standard_ids[] = {"spg:rtx.spg.stdlib/Add", "spg:rtx.spg.stdlib/Multiply",
                                           "spg:rtx.spg.stdlib/Scale", "spg:rtx.spg.stdlib/Swizzle",
                                           "spg:rtx.spg.core/NoOp"};

static string_list list_ids(arena *memory) {
    string_list ids = {0};
    for (const embedded_file *file = nodes_embedded_files; file->name; file++) {
        if (string_starts_with(file->name, LIBRARY_FOLDER) &&
            string_ends_with(file->name, ".usda")) {
            const char *name = path_name(file->name);
            ARRAY_PUSH(memory, &ids,
                       string_format(memory, "%s%.*s", own_prefix, (int)strcspn(name, "."), name));
        }
    }
    for (size_t index = 0; index < COUNT_OF(standard_ids); index++) {
        ARRAY_PUSH(memory, &ids, standard_ids[index]);
    }
    return ids;
}

heddle_status definition_declare_library(definition_reader *reader) {
    arena *memory = reader->memory;
    const char *id = reader->library_id;
    const char *whole = strchr(id, ':') ? id : string_format(memory, "spg:%s", id);
    string_list ids = list_ids(memory);
    if (!string_list_contains(&ids, whole)) {
        return USD_FAIL(reader->prim, "info:id",
                        "there is no built-in node \"%s\"; the nearest: %s", id,
                        list_nearest(memory, id, ids.items, ids.count));
    }
    const char *name = string_starts_with(id, own_prefix) ? id + strlen(own_prefix) : path_name(id);
    usd_document *document = reader->result->document;
    usd_document_embed(document, nodes_embedded_files);
    return usd_declare_default_prim(
        document, string_format(memory, USD_EMBEDDED_PREFIX LIBRARY_FOLDER "%s.usda", name), memory,
        &reader->declared);
}

const char *node_library_type(arena *memory, const usd_prim *prim, const char *attribute) {
    const usd_value *id = usd_property_value(usd_prim_property(prim, "info:id"));
    if (!id || id->scalar != USD_SCALAR_TEXT || id->is_array) {
        return NULL;
    }
    node_definition definition = {.document = usd_stage_document(usd_prim_stage(prim))};
    definition_reader reader = {.memory = memory,
                                .prim = prim,
                                .result = &definition,
                                .library_id = *(const char *const *)id->data};
    const usd_declaration *declared = definition_declare_library(&reader) == HEDDLE_OK
                                          ? usd_declaration_find(&reader.declared, attribute)
                                          : NULL;
    return declared ? declared->type_name : NULL;
}

/* What must agree between a scene's attribute and the node's. */
static const char *kind_of(const char *type) {
    if (string_equal(type, "opaque")) {
        return "a port";
    }
    return string_equal(type, "token") || string_equal(type, "string") ? "text" : "numbers";
}

static heddle_status refuse_unknown(const definition_reader *reader, const char *attribute,
                                    const char *prefix) {
    string_list names = {0};
    for (size_t index = 0; index < reader->declared.count; index++) {
        if (string_starts_with(reader->declared.items[index].name, prefix)) {
            ARRAY_PUSH(reader->memory, &names, reader->declared.items[index].name);
        }
    }
    const char *nearest = list_nearest(reader->memory, attribute, names.items, names.count);
    if (!string_starts_with(reader->library_id, own_prefix)) {
        /* ovrtx runs a scene that gives its built-in nodes more than they have. */
        return definition_warn(reader, attribute, "is ignored, since %s lacks it; the nearest: %s",
                               reader->library_id, nearest);
    }
    return USD_FAIL(reader->prim, attribute, "%s has no %s; the nearest: %s", reader->library_id,
                    attribute, nearest);
}

static heddle_status check_property(const definition_reader *reader, const usd_property *property) {
    const char *attribute = usd_property_name(property);
    bool is_output = string_starts_with(attribute, OUTPUT_PREFIX);
    if (!is_output && !string_starts_with(attribute, INPUT_PREFIX) &&
        !string_starts_with(attribute, "params:")) {
        return HEDDLE_OK;
    }
    const char *prefix = is_output ? OUTPUT_PREFIX : INPUT_PREFIX;
    const usd_declaration *declared =
        usd_declaration_find(&reader->declared, string_format(reader->memory, "%s%s", prefix,
                                                              strchr(attribute, ':') + 1));
    if (!declared) {
        return refuse_unknown(reader, attribute, prefix);
    }
    const char *type = usd_property_type(property);
    if (!string_equal(kind_of(type), kind_of(declared->type_name))) {
        return USD_FAIL(reader->prim, attribute,
                        "%s is declared %s, but %s takes %s; declare it %s", attribute, type,
                        reader->library_id, kind_of(declared->type_name), declared->type_name);
    }
    return HEDDLE_OK;
}

heddle_status definition_check_library(const definition_reader *reader) {
    for (size_t index = 0; index < usd_prim_property_count(reader->prim); index++) {
        TRY(check_property(reader, usd_prim_property_at(reader->prim, index)));
    }
    return HEDDLE_OK;
}
