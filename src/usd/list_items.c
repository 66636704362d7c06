#include "usd/list_items.h"

const char *list_item_arc_key(arena *memory, const list_item *arc) {
    text key = {.memory = memory};
    text_append(&key, "@%s@<%s>", arc->asset ? arc->asset : "", arc->prim ? arc->prim : "");
    if (arc->time_offset != 0 || arc->time_scale != 1) {
        text_append(&key, "(%a %a)", arc->time_offset, arc->time_scale);
    }
    return key.data;
}

void list_item_append(arena *memory, name_table *items, list_item *item) {
    if (name_table_find(items, item->text)) {
        item->text = string_format(memory, "%s %zu", item->text, items->count);
    }
    name_table_add(memory, items, item);
}

bool list_item_add(arena *memory, name_table *items, list_item *item) {
    const list_item *earlier = name_table_find(items, item->text);
    if (earlier && !earlier->custom_data && !item->custom_data) {
        return false;
    }
    list_item_append(memory, items, item);
    return true;
}
