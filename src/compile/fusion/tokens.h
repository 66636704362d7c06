/* The tokens of C++ text, before preprocessing. */
#ifndef COMPILE_FUSION_TOKENS_H
#define COMPILE_FUSION_TOKENS_H

#include "base/base.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_LINE_END,
    TOKEN_NAME,
    TOKEN_LITERAL,
    TOKEN_SYMBOL /* one character, or "::" */
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    size_t length;
} token;

/* The token after `previous`; start from (token){.start = text}. */
token token_after(token previous);
bool token_is(token given, const char *word);
/* `words` is a list like " asm __sync* ", in which a star stands for any ending. */
bool token_is_among(token given, const char *words);

#endif
