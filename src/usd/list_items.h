/* Making the items of list edits. All formats do it alike, so one can delete what another adds. */
#ifndef USD_LIST_ITEMS_H
#define USD_LIST_ITEMS_H

#include "usd/list_edit.h"

/* The `text` of a sublayer, reference or payload whose other members are set. */
const char *list_item_arc_key(arena *memory, const list_item *arc);

/* Adds `item` itself, even as a repeat, as a sublayer may be. */
void list_item_append(arena *memory, name_table *items, list_item *item);
/* Adds `item` itself, or returns false for a repeat. References that have custom data are never
 * repeats. */
bool list_item_add(arena *memory, name_table *items, list_item *item);

#endif
