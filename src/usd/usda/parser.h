/* What the parts of the usda parser share. Each parse function starts at the current token, and
 * stops at the one after its construct. */
#ifndef USD_USDA_PARSER_H
#define USD_USDA_PARSER_H

#include "usd/layer.h"
#include "usd/usda/lexer.h"
#include "usd/value_type.h"

typedef struct parser {
    arena *memory; /* the layer's */
    const char *file;
    const char *source;
    token current;
    int depth;
    text components; /* the value being read, in scratch memory */
} parser;

/* ---- Tokens: parser.c ---- */

static inline void parser_advance(parser *reader) {
    reader->current = token_next(&reader->current);
}

static inline bool parser_at(const parser *reader, char symbol) {
    return reader->current.kind == TOKEN_SYMBOL && *reader->current.start == symbol;
}

static inline bool parser_accept(parser *reader, char symbol) {
    bool found = parser_at(reader, symbol);
    if (found) {
        parser_advance(reader);
    }
    return found;
}

bool parser_at_word(const parser *reader, const char *word);
bool parser_accept_word(parser *reader, const char *word);
/* LIST_EXPLICIT if no keyword such as "prepend" is there. */
list_operation parser_accept_operation(parser *reader);
/* Returns the current token's text, and advances. */
const char *parser_take(parser *reader);
usd_place parser_place(const parser *reader);

MUST_CHECK heddle_status parser_expect(parser *reader, char symbol);
MUST_CHECK heddle_status parser_expect_text(parser *reader, token_kind kind, const char *what,
                                            const char **string);
/* After a statement in a block that `close` ends: a semicolon or a line break. */
MUST_CHECK heddle_status parser_end_statement(parser *reader, char close);
/* After an item in a list that `close` ends: a comma. */
MUST_CHECK heddle_status parser_end_item(parser *reader, char close);
/* Expects `open`, and counts one level of nesting; the caller then decrements `depth`. */
MUST_CHECK heddle_status parser_enter(parser *reader, char open);

/* Each sets the message "file:line:column: ..." and evaluates to HEDDLE_ERROR_SCENE. */
#define PARSER_FAIL(reader, at, ...)                                                               \
    (parser_error_set((reader), (at), __VA_ARGS__), HEDDLE_ERROR_SCENE)
#define PARSER_EXPECTED(reader, ...)                                                               \
    (parser_expected_set((reader), __VA_ARGS__), HEDDLE_ERROR_SCENE)
void parser_error_set(const parser *reader, const token *at, const char *format, ...)
    PRINTF_LIKE(3);
void parser_expected_set(const parser *reader, const char *format, ...) PRINTF_LIKE(2);

/* ---- Values: parse_value.c ---- */

typedef struct declared_type {
    const char *name;          /* with "[]" */
    const value_type *element; /* NULL if unknown */
    bool is_array;
} declared_type;

MUST_CHECK heddle_status parse_type(parser *reader, declared_type *type);
MUST_CHECK heddle_status parse_number(parser *reader, double *number);
/* "None" gives NULL, and so does any value of an unknown type. */
MUST_CHECK heddle_status parse_value(parser *reader, const declared_type *type,
                                     const usd_value **value);

/* ---- Lists: parse_list.c ---- */

typedef enum list_kind {
    LIST_OF_STRINGS,
    LIST_OF_TARGETS,    /* paths of prims or properties */
    LIST_OF_PRIM_PATHS, /* inherits and specializes */
    LIST_OF_REFERENCES, /* payloads too */
    LIST_OF_SUBLAYERS,
    LIST_OF_ANYTHING /* unregistered metadata: nesting is flattened, and items kept as text */
} list_kind;

/* None, one item or a bracketed list. `anchor` is the prim that paths are relative to. Creates
 * `*edit` if it is NULL. */
MUST_CHECK heddle_status parse_list(parser *reader, list_kind kind, list_operation operation,
                                    const char *anchor, list_edit **edit);

/* ---- Metadata: parse_metadata.c ---- */

/* The parenthesised block, if one is there. */
MUST_CHECK heddle_status parse_metadata(parser *reader, const char *anchor, name_table *fields);
MUST_CHECK heddle_status parse_dictionary(parser *reader, name_table *entries);

/* ---- Properties: parse_property.c ---- */

MUST_CHECK heddle_status parse_property(parser *reader, list_operation operation, spec *prim);

#endif
