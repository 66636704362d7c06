/* Array edits, written `edit [...]`: a default or a time sample that changes the weaker array
 * rather than replace it. */
#ifndef USD_ARRAY_EDIT_H
#define USD_ARRAY_EDIT_H

#include "usd/usd.h"

typedef enum array_operation {
    ARRAY_WRITE,
    ARRAY_INSERT,
    ARRAY_ERASE,
    ARRAY_MIN_SIZE,
    ARRAY_RESIZE,
    ARRAY_MAX_SIZE
} array_operation;

typedef enum array_source {
    ARRAY_FROM_NOTHING, /* growing then fills with zeros or empty strings */
    ARRAY_FROM_LITERAL,
    ARRAY_FROM_ELEMENT
} array_source;

/* The position after the last element. Inserting there is "append", and at 0 "prepend". */
#define ARRAY_END INT64_MIN

/* Negative positions count from the end. A step with a position out of range does nothing. */
typedef struct array_step {
    array_operation operation;
    array_source source;
    int64_t from; /* a valid index into the literals, or the position of an element */
    int64_t at;   /* a position; for the last three operations, a size that is not negative */
} array_step;

typedef struct array_edit {
    usd_value value; /* what a spec points to: an empty array of the type, with `is_edit` set */
    usd_value literals;
    ARRAY(array_step) steps;
} array_edit;

/* An edit with no steps. `literals` is an array of the attribute's type, and may be empty. */
array_edit *array_edit_create(arena *memory, const usd_value *literals);

/* NULL for a NULL value, and for one that is not an edit. */
static inline const array_edit *value_as_edit(const usd_value *value) {
    return value && value->is_edit ? (const array_edit *)value : NULL;
}

#endif
