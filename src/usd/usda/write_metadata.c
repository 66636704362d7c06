/* Metadata, dictionaries and lists. */
#include "usd/usda/writer.h"
#include "usd/value_type.h"

static void write_contents(writer *out, const char *type_name, const field *source) {
    if (source->raw) {
        write_text(out, source->raw);
    } else if (source->value) {
        write_value(out, type_name, source->value);
    } else {
        write_dictionary(out, &source->entries);
    }
}

void write_dictionary(writer *out, const name_table *entries) {
    write_open(out, "{");
    for (size_t index = 0; index < entries->count; index++) {
        const field *entry = entries->items[index];
        const char *type_name = entry->type_name ? entry->type_name
                                : entry->value   ? "string"
                                                 : "dictionary";
        write_line_break(out);
        write_type(out, type_name);
        if (string_is_identifier(entry->name)) {
            write_text(out, entry->name);
        } else {
            write_quoted(out, entry->name);
        }
        write_text(out, " = ");
        write_contents(out, type_name, entry);
    }
    write_close(out, "}");
}

static void write_pairs(writer *out, field_form form, const name_table *entries) {
    void (*write_part)(writer *, const char *) =
        form == FORM_RELOCATES ? write_scene_path : write_quoted;
    write_open(out, "{");
    for (size_t index = 0; index < entries->count; index++) {
        const field *entry = entries->items[index];
        const char *string = value_text(entry->value);
        write_line_break(out);
        write_part(out, entry->name);
        write_text(out, ": ");
        write_part(out, string ? string : "");
        write_text(out, ",");
    }
    write_close(out, "}");
}

static void write_arc(writer *out, field_form form, const list_item *arc) {
    if (arc->asset || form == FORM_SUBLAYERS) {
        write_asset_path(out, arc->asset ? arc->asset : "", arc->spelling);
    }
    if (form != FORM_SUBLAYERS && (arc->prim || !arc->asset)) {
        write_scene_path(out, arc->prim ? arc->prim : "");
    }
    if (arc->time_offset == 0 && arc->time_scale == 1 && !arc->custom_data) {
        return;
    }
    write_text(out, " (offset = ");
    write_number(out, arc->time_offset, 64);
    write_text(out, "; scale = ");
    write_number(out, arc->time_scale, 64);
    if (arc->custom_data) {
        write_text(out, "; customData = ");
        write_dictionary(out, arc->custom_data);
    }
    write_text(out, ")");
}

static void write_item(writer *out, field_form form, const list_item *item) {
    if (form == FORM_REFERENCES || form == FORM_SUBLAYERS) {
        write_arc(out, form, item);
    } else if (form == FORM_TARGETS || form == FORM_PRIM_PATHS) {
        write_scene_path(out, item->text);
    } else if (form == FORM_RAW || form == FORM_INTEGERS) {
        write_text(out, item->text);
    } else {
        write_quoted(out, item->text);
    }
}

void write_items(writer *out, field_form form, const name_table *items) {
    bool needs_brackets = form == FORM_STRINGS || form == FORM_INTEGERS || form == FORM_SUBLAYERS;
    if (!items->count) {
        write_text(out, form == FORM_SUBLAYERS ? "[]" : "None");
    } else if (items->count == 1 && !needs_brackets) {
        write_item(out, form, items->items[0]);
    } else {
        for (size_t index = 0; index < items->count; index++) {
            write_text(out, index ? ", " : "[");
            write_item(out, form, items->items[index]);
        }
        write_text(out, "]");
    }
}

bool list_edit_says(const list_edit *edit, list_operation operation) {
    return edit && (operation == LIST_EXPLICIT ? edit->is_explicit : edit->items[operation].count);
}

void write_operation(writer *out, list_operation operation) {
    write_line_break(out);
    write_text(out, list_operation_keyword(operation));
    write_text(out, operation == LIST_EXPLICIT ? "" : " ");
}

static void write_list_field(writer *out, field_form form, const field *source) {
    for (list_operation operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
        const name_table *items = &source->list->items[operation];
        /* The grammar has no empty list of variant sets. */
        if (list_edit_says(source->list, operation) &&
            (items->count || form != FORM_VARIANT_SETS)) {
            write_operation(out, operation);
            write_name(out, source->name, ":");
            write_text(out, " = ");
            write_items(out, form, items);
        }
    }
}

static void write_field(writer *out, const spec *owner, const field *source) {
    const field_rule *rule = field_rule_find(source->name);
    rule = rule && field_rule_applies(rule, owner) ? rule : NULL;
    const char *string = value_text(source->value);
    if (source->list) {
        bool is_raw = source->type_name && string_equal(source->type_name, RAW_LIST_TYPE);
        bool is_known = rule && rule->form >= FORM_STRINGS;
        write_list_field(out, is_raw ? FORM_RAW : is_known ? rule->form : FORM_STRINGS, source);
        return;
    }
    write_line_break(out);
    if (string && string_equal(source->name, "comment")) {
        write_quoted(out, string);
        return;
    }
    write_name(out, source->name, ":");
    write_text(out, " = ");
    if (rule && rule->form == FORM_WORD && string) {
        if (string[0]) {
            write_name(out, string, ":");
        }
    } else if (rule && (rule->form == FORM_RELOCATES || rule->form == FORM_SUBSTITUTIONS)) {
        write_pairs(out, rule->form, &source->entries);
    } else {
        write_contents(out, rule ? rule->type_name : NULL, source);
    }
}

bool has_metadata(const spec *owner) {
    for (size_t index = 0; index < owner->fields.count; index++) {
        if (!field_is_statement(((const field *)owner->fields.items[index])->name)) {
            return true;
        }
    }
    return false;
}

void write_metadata(writer *out, const char *open, const spec *owner) {
    if (!has_metadata(owner)) {
        return;
    }
    write_open(out, open);
    for (size_t index = 0; index < owner->fields.count; index++) {
        const field *source = owner->fields.items[index];
        if (!field_is_statement(source->name)) {
            write_field(out, owner, source);
        }
    }
    write_close(out, ")");
}
