/* What a prim's specs say about the prim itself. */
#include "usd/stage.h"

bool usd_prim_is_def(const usd_prim *prim) {
    return prim->is_def;
}

string_list usd_prim_metadata_list(const usd_prim *prim, const char *key, arena *memory) {
    name_table items = {0};
    for (size_t position = prim->contents->specs.count; position--;) {
        const list_edit *edit = spec_list(prim->contents->specs.items[position], key);
        if (edit) {
            list_edit_apply(memory, edit, &items);
        }
    }
    return list_texts(memory, &items);
}

string_list usd_prim_property_order(const usd_prim *prim, arena *memory) {
    for (size_t position = 0; position < prim->contents->specs.count; position++) {
        const list_edit *order = spec_list(prim->contents->specs.items[position], "propertyOrder");
        if (order) {
            return list_texts(memory, &order->items[LIST_REORDER]);
        }
    }
    return (string_list){0};
}
