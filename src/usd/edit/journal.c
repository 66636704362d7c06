/* Changes to the top layer, and the record that undoes them. */
#include <string.h>

#include "usd/edit/editor.h"
#include "usd/scene_path.h"
#include "usd/value_type.h"

static void record(usd_editor *editor, undo_step step) {
    editor_drop_stages(editor);
    ARRAY_PUSH(&editor->scratch, &editor->journal, step);
}

void journal_remember(usd_editor *editor, void *address, size_t size) {
    record(editor, (undo_step){address, arena_copy(&editor->scratch, address, size), size});
}

void journal_remember_layers(usd_editor *editor) {
    string_map layers = string_map_copy(&editor->scratch, &editor->document->layers);
    editor->layers_before = arena_copy(&editor->scratch, &layers, sizeof layers);
}

static void *add_item(usd_editor *editor, name_table *table, void *item) {
    record(editor, (undo_step){table, NULL, table->count});
    name_table_add(&editor->document->memory, table, item);
    return item;
}

static void undo(arena *memory, const undo_step *step) {
    if (step->bytes) {
        memcpy(step->address, step->bytes, step->size);
        return;
    }
    name_table *table = step->address;
    if (!table->by_name.count) {
        table->count = step->size;
        return;
    }
    void **items = table->items;
    *table = (name_table){0};
    for (size_t index = 0; index < step->size; index++) {
        name_table_add(memory, table, items[index]);
    }
}

void journal_undo(usd_editor *editor, size_t steps) {
    editor_drop_stages(editor);
    while (editor->journal.count > steps) {
        undo(&editor->document->memory, &editor->journal.items[--editor->journal.count]);
    }
}

heddle_status usd_editor_finish(usd_editor *editor, heddle_status status) {
    usd_document *document = editor->document;
    if (status != HEDDLE_OK && editor->journal.count) {
        journal_undo(editor, 0);
        if (editor->layers_before && editor->layers_before->count != document->layers.count) {
            document->layers = string_map_copy(&document->memory, editor->layers_before);
        }
    }
    editor->layers_before = NULL;
    memset(&editor->journal, 0, sizeof editor->journal);
    arena_free(&editor->scratch);
    return status;
}

spec *journal_prim(usd_editor *editor, const char *path) {
    arena *memory = &editor->document->memory;
    spec *prim = editor->document->top->root;
    for (char *rest = string_copy(&editor->scratch, path + 1); rest;) {
        const char *name = strsep(&rest, "/");
        spec *child = name_table_find(&prim->prim.children, name);
        if (!child) {
            child = spec_create(memory, SPEC_PRIM, string_copy(memory, name), EDIT_PLACE);
            child->prim.path = scene_path_child(memory, prim->prim.path, name);
            add_item(editor, &prim->prim.children, child);
        }
        prim = child;
    }
    return prim;
}

spec *journal_property(usd_editor *editor, spec *prim, const char *name, spec_kind kind) {
    arena *memory = &editor->document->memory;
    spec *property = name_table_find(&prim->prim.properties, name);
    if (!property) {
        return add_item(editor, &prim->prim.properties,
                        spec_create(memory, kind, string_copy(memory, name), EDIT_PLACE));
    }
    journal_remember(editor, &property->type_name, sizeof property->type_name);
    journal_remember(editor, &property->place, sizeof property->place);
    journal_remember(editor, &property->property, sizeof property->property);
    property->place = EDIT_PLACE;
    return property;
}

field *journal_field(usd_editor *editor, spec *owner, const char *name) {
    arena *memory = &editor->document->memory;
    field *found = name_table_find(&owner->fields, name);
    if (found) {
        journal_remember(editor, found, sizeof *found);
    } else {
        field fresh = {.name = string_copy(memory, name)};
        found = add_item(editor, &owner->fields, arena_copy(memory, &fresh, sizeof fresh));
    }
    found->place = EDIT_PLACE;
    return found;
}

void journal_list_item(usd_editor *editor, spec *owner, const char *name, list_item item) {
    arena *memory = &editor->document->memory;
    field *listed = journal_field(editor, owner, name);
    list_edit *edit = ARENA_NEW(memory, list_edit, 1);
    if (listed->list) {
        *edit = *listed->list;
    }
    name_table *items = &edit->items[edit->is_explicit ? LIST_EXPLICIT : LIST_PREPEND];
    name_table shared = *items;
    *items = (name_table){0};
    for (size_t index = 0; index < shared.count; index++) {
        name_table_add(memory, items, shared.items[index]);
    }
    if (!name_table_find(items, item.text)) {
        item.text = string_copy(memory, item.text);
        item.place = EDIT_PLACE;
        name_table_add(memory, items, arena_copy(memory, &item, sizeof item));
    }
    listed->list = edit;
}

const usd_value *document_text(usd_editor *editor, const char *string) {
    arena *memory = &editor->document->memory;
    return value_from_text(memory, string_copy(memory, string));
}

const usd_value *document_flag(bool flag) {
    static const uint8_t bytes[] = {0, 1};
    static const usd_value flags[] = {
        {.scalar = USD_SCALAR_BOOL, .components = 1, .count = 1, .data = &bytes[0]},
        {.scalar = USD_SCALAR_BOOL, .components = 1, .count = 1, .data = &bytes[1]}};
    return &flags[flag];
}
