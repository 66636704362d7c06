/* The metadata that OpenUSD registers, and how text spells each. */
#ifndef USD_USDA_FIELDS_H
#define USD_USDA_FIELDS_H

#include "usd/layer.h"

enum { NESTING_LIMIT = 256 }; /* of prims, dictionaries and lists together */

typedef enum field_form {
    FORM_VALUE,
    FORM_DICTIONARY,
    FORM_WORD,          /* a bare identifier */
    FORM_SUBSTITUTIONS, /* { "a": "b" } */
    FORM_RELOCATES,     /* { </A>: </B> } */
    FORM_SELECTIONS,    /* a dictionary of variant names */
    /* The rest are lists. */
    FORM_STRINGS,
    FORM_VARIANT_SETS,
    FORM_INTEGERS,
    FORM_TARGETS,    /* paths of prims or properties */
    FORM_PRIM_PATHS, /* inherits and specializes */
    FORM_REFERENCES, /* payloads too */
    FORM_SUBLAYERS,
    FORM_RAW /* of unknown metadata: each operation has one item, the text after its "=" */
} field_form;

typedef struct field_rule {
    const char *name;
    unsigned owners; /* a bit for each kind of spec that it is registered for */
    field_form form;
    const char *type_name; /* of a value */
    bool is_keyword;       /* then no other kind of spec may have it */
} field_rule;

/* The type_name of a field whose list is FORM_RAW. */
#define RAW_LIST_TYPE "raw"

/* NULL for an unknown name. */
const field_rule *field_rule_find(const char *name);
bool field_rule_applies(const field_rule *rule, const spec *owner);
/* Whether a field holds what a statement says, rather than metadata. */
bool field_is_statement(const char *name);

/* "prepend" and so on; "" for LIST_EXPLICIT. */
const char *list_operation_keyword(list_operation operation);
/* Letters, digits, '_', '-' and '|', perhaps after a '.'. */
bool is_variant_name(const char *name);
bool has_control_character(const char *string);

/* Keywords, by the enumerators that they stand for. "" has no spelling. */
extern const char *const specifier_words[3];
extern const char *const interpolation_words[4];
extern const char *const extrapolation_words[7];
extern const char *const tangent_words[3];
extern const char *const array_operation_words[6];

#endif
