/* The types that an attribute can have. */
#ifndef USD_VALUE_TYPE_H
#define USD_VALUE_TYPE_H

#include "usd/usd.h"

typedef enum value_kind {
    VALUE_BOOL,
    VALUE_UCHAR,
    VALUE_INT,
    VALUE_UINT,
    VALUE_INT64,
    VALUE_UINT64,
    VALUE_HALF,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_TEXT,
    VALUE_ASSET,
    VALUE_OPAQUE /* never has a value */
} value_kind;

typedef struct value_type {
    const char *name, *array_name; /* without "[]", and with */
    value_kind kind;
    int columns; /* the length of a tuple; 1 for a scalar */
    int rows;    /* 1 unless a matrix */
} value_type;

/* NULL for an unknown name. */
const value_type *value_type_find(const char *name);
const value_type *value_type_find_length(const char *name, size_t length);

typedef struct declared_type {
    const char *name;          /* with "[]" */
    const value_type *element; /* NULL if unknown */
    bool is_array;
} declared_type;

/* From a name such as "float3[]". */
declared_type declared_type_named(const char *name);

usd_scalar value_kind_scalar(value_kind kind);
size_t scalar_bytes(usd_scalar scalar);

/* The string, token or asset path; NULL for a NULL value, an array or a number. */
const char *value_text(const usd_value *value);
/* The reverse, for a string or a token, which is not copied. */
const usd_value *value_from_text(arena *memory, const char *string);

#endif
