/* Named items in the order they were added, with lookup by name. */
#ifndef USD_NAME_TABLE_H
#define USD_NAME_TABLE_H

#include "base/base.h"

/* Zeroed is empty. Each item is a struct whose first member is its `const char *` name. */
typedef struct name_table {
    void **items;
    size_t count, capacity;
    string_map by_name; /* filled only when the table is too long to scan */
} name_table;

/* NULL when the name is absent. */
void *name_table_find(const name_table *table, const char *name);
/* The item's name must be absent. */
void name_table_add(arena *memory, name_table *table, void *item);
/* USD's reordering: the items named in `order` take that order, and each keeps the unnamed items
 * that followed it. */
void name_table_reorder(arena *memory, name_table *table, const name_table *order);

#endif
