/* PTX as a row of words and marks. */
#ifndef COMPILE_BINARY_PTX_TOKENS_H
#define COMPILE_BINARY_PTX_TOKENS_H

#include "base/base.h"

/* A word keeps its dots, as in "ld.param.u32" and "%tid.x". Any other mark stands alone. */
typedef struct ptx_token {
    const char *text;
    int line;
} ptx_token;

/* Without comments. The last is empty. */
const ptx_token *ptx_tokenise(arena *memory, const char *ptx);

static inline bool token_is(const ptx_token *token, const char *wanted) {
    return string_equal(token->text, wanted);
}

static inline bool token_is_last(const ptx_token *token) {
    return !token->text[0];
}

/* The first that is one of the `marks`, from `token` on; or the last. */
const ptx_token *token_find(const ptx_token *token, const char *marks);
/* The "}" that closes this "{"; or the last. */
const ptx_token *token_closing(const ptx_token *opening);

#endif
