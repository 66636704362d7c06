#include "usd/name_table.h"

#include <string.h>

/* Most tables hold a few names, and a map for each would double a stage's memory. */
enum { SCAN_LIMIT = 16 };

static const char *name_of(const void *item) {
    return *(const char *const *)item;
}

void *name_table_find(const name_table *table, const char *name) {
    if (table->count > SCAN_LIMIT) {
        return string_map_get(&table->by_name, name);
    }
    for (size_t index = 0; index < table->count; index++) {
        if (strcmp(name_of(table->items[index]), name) == 0) {
            return table->items[index];
        }
    }
    return NULL;
}

void name_table_add(arena *memory, name_table *table, void *item) {
    ARRAY_PUSH(memory, table, item);
    if (table->count > SCAN_LIMIT) {
        for (size_t index = table->by_name.count; index < table->count; index++) {
            void *unmapped = table->items[index];
            string_map_put(memory, &table->by_name, name_of(unmapped), unmapped);
        }
    }
}

/* Moves items up to the next one that `order` names, and returns the end of the output. */
static void **copy_unnamed(void **output, void **input, void **end, const name_table *order) {
    while (input < end && !name_table_find(order, name_of(*input))) {
        *output++ = *input++;
    }
    return output;
}

void name_table_reorder(arena *memory, name_table *table, const name_table *order) {
    if (!table->count || !order->count) {
        return;
    }
    void **old = arena_copy(memory, table->items, table->count * sizeof(void *));
    void **end = old + table->count;
    string_map positions = {0};
    for (void **position = old; position < end; position++) {
        string_map_put(memory, &positions, name_of(*position), position);
    }
    void **output = copy_unnamed(table->items, old, end, order);
    for (size_t index = 0; index < order->count; index++) {
        void **position = string_map_get(&positions, name_of(order->items[index]));
        if (position) {
            *output++ = *position;
            output = copy_unnamed(output, position + 1, end, order);
        }
    }
}
