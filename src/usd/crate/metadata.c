/* Metadata, under the names and in the forms that the text format gives it. */
#include "usd/crate/reader.h"
#include "usd/scene_path.h"

#define TYPE_BIT(type) (1ULL << (unsigned)(type))

/* The fields that composition reads, so their contents are checked. */
static const struct {
    const char *stored_name, *name;
    uint64_t types;
} structured_fields[] = {
    {"references", "references", TYPE_BIT(CRATE_REFERENCE_EDIT)},
    {"payload", "payload", TYPE_BIT(CRATE_PAYLOAD_EDIT) | TYPE_BIT(CRATE_PAYLOAD)},
    {"inheritPaths", "inherits", TYPE_BIT(CRATE_PATH_EDIT)},
    {"specializes", "specializes", TYPE_BIT(CRATE_PATH_EDIT)},
    {"variantSetNames", "variantSets", TYPE_BIT(CRATE_STRING_EDIT)},
    {"variantSelection", "variants", TYPE_BIT(CRATE_SELECTIONS)},
    {"layerRelocates", "relocates", TYPE_BIT(CRATE_RELOCATES)},
    {"apiSchemas", "apiSchemas", TYPE_BIT(CRATE_TOKEN_EDIT) | TYPE_BIT(CRATE_STRING_EDIT)},
    {"primOrder", "primOrder", TYPE_BIT(CRATE_TOKEN_VECTOR)},
    {"propertyOrder", "propertyOrder", TYPE_BIT(CRATE_TOKEN_VECTOR)},
};

static const struct {
    const char *name, *type;
} value_fields[] = {
    {"active", "bool"},       {"instanceable", "bool"},
    {"defaultPrim", "token"}, {"metersPerUnit", "double"},
    {"upAxis", "token"},      {"interpolation", "token"},
    {"elementSize", "int"},   {"kilogramsPerUnit", "double"},
};

static void refuse_type(crate_reader *reader, const char *name) {
    crate_fail(reader, HEDDLE_ERROR_SCENE,
               "the metadata '%s' holds a value of the wrong type; set it again", name);
}

static void check_prim_paths(crate_reader *reader, const field *arcs) {
    for (list_operation operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
        const name_table *items = &arcs->list->items[operation];
        for (size_t index = 0; index < items->count; index++) {
            const list_item *item = items->items[index];
            if (!scene_path_is_prim(item->text)) {
                crate_fail(reader, HEDDLE_ERROR_SCENE,
                           "'%s' names <%.200s>; give it the path of a prim", arcs->name,
                           item->text);
            }
        }
    }
}

static void read_structured(crate_reader *reader, crate_handle handle, field *result) {
    crate_type type = handle_type(handle);
    if (type == CRATE_SELECTIONS) {
        result->entries = crate_selections(reader, handle);
    } else if (type == CRATE_RELOCATES) {
        result->entries = crate_relocates(reader, handle);
    } else if (type == CRATE_TOKEN_VECTOR) {
        result->list = crate_order(reader, handle);
    } else {
        result->list = crate_list_edit(reader, handle);
    }
    if (type == CRATE_PATH_EDIT) {
        check_prim_paths(reader, result);
    }
}

/* False for a type that a layer does not hold. */
static bool read_other(crate_reader *reader, crate_handle handle, field *result) {
    if (handle_type(handle) == CRATE_UNREGISTERED) {
        cursor input = crate_open(reader, handle, CRATE_UNREGISTERED);
        take_jump(&input);
        handle = take_unsigned(&input, 8);
        if (handle_type(handle) != CRATE_DICTIONARY) {
            return false;
        }
    }
    result->value = crate_value(reader, handle);
    for (size_t index = 0; index < COUNT_OF(value_fields); index++) {
        if (string_equal(result->name, value_fields[index].name)) {
            const value_type *type = value_type_find(value_fields[index].type);
            result->value = crate_convert(reader, result->value, type, false);
            if (!result->value) {
                refuse_type(reader, result->name);
            }
        }
    }
    if (handle_type(handle) == CRATE_DICTIONARY) {
        result->entries = crate_dictionary(reader, handle);
        return true;
    }
    result->list = crate_list_edit(reader, handle);
    return result->value || result->list;
}

static bool read_field(crate_reader *reader, crate_handle handle, field *result) {
    crate_type type = handle_type(handle);
    for (size_t index = 0; index < COUNT_OF(structured_fields); index++) {
        if (string_equal(result->name, structured_fields[index].stored_name)) {
            result->name = structured_fields[index].name;
            if (type < 64 && (structured_fields[index].types & TYPE_BIT(type))) {
                read_structured(reader, handle, result);
                return true;
            }
            if (type != CRATE_BLOCK) {
                refuse_type(reader, result->name);
            }
            return false;
        }
        /* Stored under its name in text, it means nothing to OpenUSD. */
        if (string_equal(result->name, structured_fields[index].name)) {
            return false;
        }
    }
    if (string_equal(result->name, "documentation")) {
        result->name = "doc";
    }
    return type != CRATE_BLOCK && read_other(reader, handle, result);
}

void crate_add_metadata(crate_reader *reader, crate_field *source, name_table *fields) {
    const char *name = crate_name(reader, source->name);
    if (source->is_read) {
        crate_count_walk(reader, source->walk_cost);
    } else if (crate_spend(reader, 1, sizeof(field))) {
        uint64_t before = reader->walk_cost;
        crate_count_walk(reader, WALK_ITEM);
        field result = {.name = name, .place = reader->place};
        if (read_field(reader, crate_unwrap(reader, source->handle), &result)) {
            source->metadata = arena_copy(reader->memory, &result, sizeof result);
        }
        source->is_read = true;
        source->walk_cost = reader->walk_cost - before;
    }
    if (source->metadata && crate_spend(reader, 1, TABLE_ITEM_BYTES) &&
        !name_table_find(fields, source->metadata->name)) {
        name_table_add(reader->memory, fields, source->metadata);
    }
}
