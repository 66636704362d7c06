/* Metadata, under the names and in the forms that the text format gives it. */
#include "usd/crate/reader.h"
#include "usd/scene_path.h"
#include "usd/usda/fields.h"

/* NULL for a field that is stored under a name that only text uses, and so means nothing. */
static const char *name_in_text(const char *stored, crate_type type) {
    static const struct {
        const char *stored, *written;
    } names[] = {
        {"documentation", "doc"},           {"inheritPaths", "inherits"},
        {"variantSetNames", "variantSets"}, {"variantSelection", "variants"},
        {"layerRelocates", "relocates"},
    };
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (string_equal(stored, names[index].stored)) {
            return names[index].written;
        }
        if (string_equal(stored, names[index].written) && type != CRATE_RELOCATES) {
            return NULL;
        }
    }
    return stored;
}

static bool fits_form(crate_type type, field_form form) {
    switch (form) {
    case FORM_DICTIONARY:
    case FORM_SUBSTITUTIONS:
        return type == CRATE_DICTIONARY;
    case FORM_RELOCATES:
        return type == CRATE_RELOCATES;
    case FORM_SELECTIONS:
        return type == CRATE_SELECTIONS;
    case FORM_STRINGS:
    case FORM_VARIANT_SETS:
        return type == CRATE_TOKEN_EDIT || type == CRATE_STRING_EDIT;
    case FORM_INTEGERS:
        return type == CRATE_INT_EDIT || type == CRATE_INT64_EDIT;
    case FORM_PRIM_PATHS:
        return type == CRATE_PATH_EDIT;
    case FORM_REFERENCES:
        return type == CRATE_REFERENCE_EDIT || type == CRATE_PAYLOAD_EDIT || type == CRATE_PAYLOAD;
    default:
        return true;
    }
}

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

/* False for a type that a layer does not hold. */
static bool read_as_stored(crate_reader *reader, crate_handle handle, field *result) {
    switch (handle_type(handle)) {
    case CRATE_DICTIONARY:
        result->entries = crate_dictionary(reader, handle);
        return true;
    case CRATE_SELECTIONS:
        result->entries = crate_selections(reader, handle);
        return true;
    case CRATE_RELOCATES:
        result->entries = crate_relocates(reader, handle);
        return true;
    case CRATE_PERMISSION:
        result->value =
            value_from_text(reader->memory, handle_content(handle) ? "private" : "public");
        return true;
    default:
        result->value = crate_value(reader, handle);
        result->list = crate_list_edit(reader, handle);
        return result->value || result->list;
    }
}

static bool read_typed(crate_reader *reader, crate_handle handle, const char *type_name,
                       field *result) {
    declared_type type = declared_type_named(type_name);
    result->value = crate_value_as(reader, handle, &type);
    /* The arrays are hints for editors, and older files store them in other ways. */
    if (!result->value && !type.is_array) {
        refuse_type(reader, result->name);
    }
    return result->value != NULL;
}

/* `rule` is NULL for a field that OpenUSD does not register. False if it is passed over. */
static bool read_field(crate_reader *reader, crate_handle handle, const field_rule *rule,
                       field *result) {
    crate_type type = handle_type(handle);
    if (type == CRATE_NOTHING || type == CRATE_BLOCK) {
        return false;
    }
    if (rule && rule->form == FORM_VALUE) {
        return read_typed(reader, handle, rule->type_name, result);
    }
    if (type == CRATE_UNREGISTERED) {
        handle = crate_inner(reader, handle);
        type = handle_type(handle);
        if (type != CRATE_DICTIONARY) {
            return false;
        }
    }
    if (rule && !fits_form(type, rule->form)) {
        refuse_type(reader, result->name);
        return false;
    }
    bool is_held = read_as_stored(reader, handle, result);
    if (rule && rule->form == FORM_PRIM_PATHS) {
        check_prim_paths(reader, result);
    }
    return is_held;
}

void crate_add_metadata(crate_reader *reader, crate_field *source, spec *owner) {
    crate_handle handle = crate_unwrap(reader, source->handle);
    const char *name = name_in_text(crate_name(reader, source->name), handle_type(handle));
    const field_rule *rule = name ? field_rule_find(name) : NULL;
    if (!name || (rule && !field_rule_applies(rule, owner))) {
        return;
    }
    if (source->is_read) {
        crate_count_walk(reader, source->walk_cost);
    } else if (crate_spend(reader, 1, sizeof(field))) {
        uint64_t before = reader->walk_cost;
        crate_count_walk(reader, WALK_ITEM + source->name->length);
        field result = {.name = name, .place = reader->place};
        if (read_field(reader, handle, rule, &result)) {
            source->metadata = arena_copy(reader->memory, &result, sizeof result);
        }
        source->is_read = true;
        source->walk_cost = reader->walk_cost - before;
    }
    if (source->metadata && crate_spend(reader, 1, TABLE_ITEM_BYTES) &&
        !name_table_find(&owner->fields, name)) {
        name_table_add(reader->memory, &owner->fields, source->metadata);
    }
}
