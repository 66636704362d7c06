#include "usd/list_edit.h"

name_table *list_edit_begin(list_edit *edit, list_operation operation) {
    bool is_explicit = operation == LIST_EXPLICIT;
    if (edit->is_explicit != is_explicit) {
        *edit = (list_edit){.is_explicit = is_explicit};
    }
    edit->items[operation] = (name_table){0};
    return &edit->items[operation];
}

/* Adds the items that are in neither `list` nor the two exclusions, which may be NULL. */
static void add_missing(arena *memory, name_table *list, const name_table *items,
                        const name_table *excluded, const name_table *also_excluded) {
    for (size_t index = 0; index < items->count; index++) {
        list_item *item = items->items[index];
        if (!name_table_find(list, item->text) &&
            !(excluded && name_table_find(excluded, item->text)) &&
            !(also_excluded && name_table_find(also_excluded, item->text))) {
            name_table_add(memory, list, item);
        }
    }
}

void list_edit_apply(arena *memory, const list_edit *edit, name_table *list) {
    name_table result = {0};
    if (edit->is_explicit) {
        add_missing(memory, &result, &edit->items[LIST_EXPLICIT], NULL, NULL);
    } else {
        const name_table *appended = &edit->items[LIST_APPEND];
        add_missing(memory, &result, &edit->items[LIST_PREPEND], appended, NULL);
        add_missing(memory, &result, list, appended, &edit->items[LIST_DELETE]);
        add_missing(memory, &result, &edit->items[LIST_ADD], appended, NULL);
        add_missing(memory, &result, appended, NULL, NULL);
        name_table_reorder(memory, &result, &edit->items[LIST_REORDER]);
    }
    *list = result;
}

string_list list_texts(arena *memory, const name_table *list) {
    string_list texts = {0};
    for (size_t index = 0; index < list->count; index++) {
        const list_item *item = list->items[index];
        ARRAY_PUSH(memory, &texts, string_copy(memory, item->text));
    }
    return texts;
}
