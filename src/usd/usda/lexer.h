/* Splits usda text into tokens. */
#ifndef USD_USDA_LEXER_H
#define USD_USDA_LEXER_H

#include "base/base.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_NAME, /* keywords too, and names joined by ":" or "::" */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_ASSET,
    TOKEN_PATH,
    TOKEN_SYMBOL,  /* any other single character */
    TOKEN_UNCLOSED /* a string, asset path, scene path or comment without its end */
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start, *end; /* with the delimiters */
    int delimiter_length;
    int line;
    bool starts_line;
} token;

/* Moves on to the token that follows `end`, in terminated text. */
void token_advance(token *item);
token token_first(const char *source);
/* The text between the delimiters, with escapes replaced. */
char *token_text(arena *memory, const token *item);
/* The same for a string's contents. What is at `end` must not be a digit. */
char *string_unescape(arena *memory, const char *start, const char *end);

#endif
