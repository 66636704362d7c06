#include "compile/binary/ptx_tokens.h"

#include <string.h>

static const char word_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%.";

/* Of the space or comment that starts here; 0 if none does. */
static size_t gap_length(const char *next) {
    if (next[0] == '/' && next[1] == '/') {
        return strcspn(next, "\n");
    }
    if (next[0] == '/' && next[1] == '*') {
        const char *end = strstr(next + 2, "*/");
        return end ? (size_t)(end + 2 - next) : strlen(next);
    }
    return strspn(next, " \t\r\n\f\v");
}

static size_t token_length(const char *next) {
    if (*next == '"') {
        size_t length = 1 + strcspn(next + 1, "\"\n");
        return length + (next[length] == '"');
    }
    size_t length = strspn(next, word_letters);
    while (length && next[length] == ':' && next[length + 1] == ':') { /* "ld.shared::cta.u32" */
        length += 2 + strspn(next + length + 2, word_letters);
    }
    return length ? length : 1;
}

const ptx_token *ptx_tokenise(arena *memory, const char *ptx) {
    ARRAY(ptx_token) tokens = {0};
    char *texts = arena_allocate(memory, strlen(ptx) + 1, 2); /* each with its terminator */
    int line = 1;
    while (*ptx) {
        size_t gap = gap_length(ptx);
        size_t length = gap ? gap : token_length(ptx);
        for (size_t index = 0; index < gap; index++) {
            line += ptx[index] == '\n';
        }
        if (!gap) {
            ARRAY_PUSH(memory, &tokens, (ptx_token){memcpy(texts, ptx, length), line});
            texts += length + 1;
        }
        ptx += length;
    }
    ARRAY_PUSH(memory, &tokens, (ptx_token){"", line});
    return tokens.items;
}

const ptx_token *token_find(const ptx_token *token, const char *marks) {
    while (!strchr(marks, token->text[0])) {
        token++;
    }
    return token;
}

const ptx_token *token_closing(const ptx_token *opening) {
    const ptx_token *token = opening;
    for (size_t depth = 1; depth && !token_is_last(token);) {
        token = token_find(token + 1, "{}");
        depth += token_is(token, "{") ? 1 : SIZE_MAX;
    }
    return token;
}
