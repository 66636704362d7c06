/* List-edited fields: each layer changes the list that the weaker layers made. */
#ifndef USD_LIST_EDIT_H
#define USD_LIST_EDIT_H

#include "usd/name_table.h"
#include "usd/usd.h"

/* In the order they are applied. */
typedef enum list_operation {
    LIST_EXPLICIT,
    LIST_DELETE,
    LIST_ADD,
    LIST_PREPEND,
    LIST_APPEND,
    LIST_REORDER,
    LIST_OPERATION_COUNT
} list_operation;

typedef struct list_item {
    const char *text;  /* a token or a path; for an arc, a key that is equal for equal arcs */
    const char *asset; /* of a sublayer or an arc, anchored; NULL for an arc inside the stack */
    const char *prim;  /* the target of an arc; NULL for the default prim */
    double time_offset, time_scale;
    const char *spelling;          /* `asset` before it was anchored; may be NULL */
    const name_table *custom_data; /* of a reference, of field; NULL if there is none */
    usd_place place;
} list_item;

typedef struct list_edit {
    bool is_explicit;                       /* then it replaces the weaker list */
    name_table items[LIST_OPERATION_COUNT]; /* of list_item */
} list_edit;

/* Empties one operation's items and returns them. An edit is either explicit or not, so a change
 * of kind drops what it held. */
name_table *list_edit_begin(list_edit *edit, list_operation operation);
/* `list` holds list_item. */
void list_edit_apply(arena *memory, const list_edit *edit, name_table *list);
/* Copies of the items' texts. */
string_list list_texts(arena *memory, const name_table *list);

#endif
