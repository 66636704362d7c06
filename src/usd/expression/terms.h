/* What the parts of the evaluator share: an expression's tree, and its results. */
#ifndef USD_EXPRESSION_TERMS_H
#define USD_EXPRESSION_TERMS_H

#include "usd/expression.h"

/* Variables that each name the next twice would take exponential time, so work is limited too. */
enum { EXPRESSION_DEPTH_LIMIT = 128, EXPRESSION_WORK_LIMIT = 1U << 22U };

typedef enum datum_kind { DATUM_NONE, DATUM_BOOL, DATUM_INTEGER, DATUM_STRING } datum_kind;

typedef struct datum {
    datum_kind kind; /* of a list's items; DATUM_NONE for "[]" */
    bool is_list;
    int64_t integer; /* a boolean too */
    const char *string;
    ARRAY(struct datum) items;
} datum;

typedef enum term_kind {
    TERM_CONSTANT,
    TERM_VARIABLE,
    TERM_STRING, /* its parts are constants and variables */
    TERM_LIST,
    TERM_CALL
} term_kind;

typedef struct term {
    term_kind kind;
    datum constant;
    const char *name; /* of a variable or a function */
    const struct function *called;
    ARRAY(const struct term *) parts;
} term;

typedef struct evaluation {
    arena *memory;
    const name_table *variables;
    int depth;
    size_t work; /* about the bytes handled so far */
} evaluation;

typedef struct function {
    const char *name;
    size_t fewest, most; /* arguments */
    heddle_status (*apply)(evaluation *state, const term *call, datum *result);
} function;

MUST_CHECK heddle_status term_parse(arena *memory, const char *expression, const term **result);
MUST_CHECK heddle_status term_evaluate(evaluation *state, const term *source, datum *result);
/* Such as "a string", for messages. */
const char *datum_describe(const datum *value);
/* NULL for an unknown name. */
const function *function_find(const char *name);
/* Whether a POSIX extended regular expression matches a part of `string`. */
MUST_CHECK heddle_status pattern_matches(const char *pattern, const char *string, bool *found);

#endif
