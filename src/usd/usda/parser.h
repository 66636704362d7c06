/* What the parts of the usda parser share. Each parse function starts at the current token, and
 * stops at the one after its construct. */
#ifndef USD_USDA_PARSER_H
#define USD_USDA_PARSER_H

#include <string.h>

#include "usd/usda/fields.h"
#include "usd/usda/lexer.h"
#include "usd/value_type.h"

typedef struct parser {
    arena *memory; /* the layer's */
    const char *file;
    const char *source;
    token current;
    const char *consumed; /* the end of the token before it */
    int depth;
    text components; /* the value being read, in scratch memory */
    text spellings;  /* the same for its asset paths as written */
} parser;

/* ---- Tokens: parser.c ---- */

static inline void parser_advance(parser *reader) {
    reader->consumed = reader->current.end;
    token_advance(&reader->current);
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

static inline bool parser_at_word(const parser *reader, const char *word) {
    const token *current = &reader->current;
    size_t length = (size_t)(current->end - current->start);
    return *current->start == *word && length == strlen(word) &&
           memcmp(current->start, word, length) == 0;
}

static inline bool parser_accept_word(parser *reader, const char *word) {
    bool found = parser_at_word(reader, word);
    if (found) {
        parser_advance(reader);
    }
    return found;
}

/* The index of the word that was there, or `count`. */
size_t parser_accept_any(parser *reader, const char *const *words, size_t count);
/* LIST_EXPLICIT if no keyword such as "prepend" is there. */
list_operation parser_accept_operation(parser *reader);
/* Returns the current token's text, and advances. */
const char *parser_take(parser *reader);
/* A copy of the source, from the start of an earlier token to the end of the last one read. */
const char *parser_text_since(const parser *reader, const token *first);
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

MUST_CHECK heddle_status parse_type(parser *reader, declared_type *type);
MUST_CHECK heddle_status parse_number(parser *reader, double *number);
MUST_CHECK heddle_status parse_int64(parser *reader, int64_t *number);
/* "None" gives NULL, and so does any value of an unknown type. */
MUST_CHECK heddle_status parse_value(parser *reader, const declared_type *type,
                                     const usd_value **value);
/* Takes a token of the kind given, and checks that its text can be an asset path. */
MUST_CHECK heddle_status parse_asset_path(parser *reader, token_kind kind, const char **spelling);

/* Appends one element to the value being read. */
MUST_CHECK heddle_status parse_element(parser *reader, const value_type *type);
/* The elements appended so far, which are then forgotten. */
const usd_value *parser_finish_value(parser *reader, const declared_type *type);

/* ---- Runs of numbers: parse_numbers.c ---- */

/* Appends the plainly written elements that come next in an array, each with its comma. It stops
 * at anything else, for parse_element to read or refuse. */
void parse_plain_elements(parser *reader, const value_type *type);

/* ---- What follows "edit": parse_edit.c; and ".spline =": parse_spline.c ---- */

MUST_CHECK heddle_status parse_array_edit(parser *reader, const declared_type *type,
                                          const usd_value **value);
MUST_CHECK heddle_status parse_spline(parser *reader, const declared_type *type,
                                      const spline **result);

/* ---- Lists: parse_list.c ---- */

/* None, one item or a bracketed list. `anchor` is the prim that paths are relative to. Creates
 * `*edit` if it is NULL. */
MUST_CHECK heddle_status parse_list(parser *reader, field_form form, list_operation operation,
                                    const char *anchor, list_edit **edit);
/* As an absolute path. */
MUST_CHECK heddle_status parse_prim_path(parser *reader, const char *anchor, const char **path);
/* Of a variant, or of a set. */
MUST_CHECK heddle_status parse_variant_name(parser *reader, const char **name);

/* ---- Metadata: parse_metadata.c ---- */

/* The parenthesised block, if one is there. */
MUST_CHECK heddle_status parse_metadata(parser *reader, const char *anchor, spec *owner);

/* ---- Dictionaries: parse_dictionary.c ---- */

MUST_CHECK heddle_status parse_dictionary(parser *reader, name_table *entries);
/* Passes over any value but a dictionary. */
MUST_CHECK heddle_status skip_value(parser *reader);
/* A dictionary that is allocated. */
MUST_CHECK heddle_status parse_custom_data(parser *reader, const name_table **entries);

/* ---- Properties: parse_property.c ---- */

MUST_CHECK heddle_status parse_property(parser *reader, list_operation operation, spec *prim);

#endif
