#include "compile/shader/rewrite.h"

#include <string.h>

#include "compile/fusion/tokens.h"

static const char *after(const char *start, const char *mark) {
    const char *found = strstr(start, mark);
    return found ? found + strlen(mark) : NULL;
}

/* GetDimensions is `asm("txq..." : "=r"(w), "=r"(h) : "l"(texture));`, and then assignments. */
static const char *replace_queries(arena *memory, const char *rest) {
    static const char query[] = "asm(\"txq.";
    text code = {.memory = memory};
    for (const char *mark = strstr(rest, query); mark; mark = strstr(rest, query)) {
        const char *texture = after(mark, "\"l\"");
        if (!texture) {
            break;
        }
        const char *end = texture + strcspn(texture, ";");
        text_append(&code, "%.*sconst auto &heddle_measured = (%.*s; heddle_measured.measure(",
                    (int)(mark - rest), rest, (int)(end - texture), texture);
        const char *separator = "";
        for (const char *name = after(mark, "\"=r\""); name && name < texture;
             name = after(name, "\"=r\"")) {
            text_append(&code, "%s%.*s", separator, (int)strcspn(name, ")") + 1, name);
            separator = ", ";
        }
        text_append(&code, ")");
        rest = end;
    }
    text_append(&code, "%s", rest);
    return code.data;
}

/* What CUDA cannot ask is a comment, and then `*(address) = 0;`. */
static const char *fill_in_counts(arena *memory, const char *rest) {
    static const char comment[] = "/* txq.";
    text code = {.memory = memory};
    for (const char *mark = strstr(rest, comment); mark; mark = strstr(rest, comment)) {
        const char *end = strchr(mark, ';');
        bool is_layers = string_starts_with(mark + strlen(comment), "array_size");
        text_append(&code, "%.*s%s", (int)(end - 1 - rest), rest,
                    is_layers ? "heddle_measured.layers" : "1");
        rest = end;
    }
    text_append(&code, "%s", rest);
    return code.data;
}

/* The state of one pass over the tokens. */
typedef struct rewriter {
    text code;
    const char *copied; /* all before this is in `code` */
    int depth;          /* in round brackets */
    int surface_depth;  /* inside a surface call whose x is still to come; or 0 */
} rewriter;

static void replace(rewriter *pass, token first, token last, const char *replacement) {
    text_append(&pass->code, "%.*s%s", (int)(first.start - pass->copied), pass->copied,
                replacement);
    pass->copied = last.start + last.length;
}

static void rename_token(rewriter *pass, token next) {
    static const char *const names[][2] = {
        {"bool", "boolean"},          {"threadIdx", "heddle_thread"},
        {"blockIdx", "heddle_group"}, {"blockDim", "heddle_threads"},
        {"gridDim", "heddle_groups"}, {"__noinline__", ""}};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (token_is(next, names[index][0])) {
            replace(pass, next, next, names[index][1]);
        }
    }
}

/* Slang multiplies a surface's x by the bytes that it guesses for a texel. */
static void count_in_texels(rewriter *pass, token next) {
    pass->depth += token_is(next, "(") - token_is(next, ")");
    if (token_is_among(next, " surf1D* surf2D* surf3D* ") && token_is(token_after(next), "<")) {
        pass->surface_depth = pass->depth + 1;
    } else if (pass->surface_depth && pass->depth == pass->surface_depth && token_is(next, "*")) {
        replace(pass, next, token_after(next), "");
        pass->surface_depth = 0;
    }
}

/* In `T * name = texture[at];`, our texture gives a stand-in for the pointer. `first` starts a
 * line, and the result is the token to go on after. */
static token deduce_pointer(rewriter *pass, token first) {
    size_t length = strcspn(first.start, "\n");
    token star = first;
    while (star.kind > TOKEN_LINE_END && !strchr("*=(", *star.start)) {
        star = token_after(star);
    }
    if (first.kind != TOKEN_NAME || !token_is(star, "*") ||
        !token_is(token_after(token_after(star)), "=") ||
        strncmp(first.start + length - 2, "];", 2) != 0) {
        return first;
    }
    replace(pass, first, star, "auto");
    return star;
}

static token skip_line(token next) {
    while (next.kind > TOKEN_LINE_END) {
        next = token_after(next);
    }
    return next;
}

const char *shader_rewrite(arena *memory, const char *cuda) {
    const char *source = fill_in_counts(memory, replace_queries(memory, cuda));
    rewriter pass = {.code.memory = memory, .copied = source};
    bool starts_line = true;
    for (token next = token_after((token){.start = source}); next.kind != TOKEN_END;
         next = token_after(next)) {
        if (starts_line) {
            next = token_is(next, "#") ? skip_line(next) : deduce_pointer(&pass, next);
        }
        if (next.start >= pass.copied) {
            rename_token(&pass, next);
            count_in_texels(&pass, next);
        }
        starts_line = next.kind == TOKEN_LINE_END;
    }
    text_append(&pass.code, "%s", pass.copied);
    return pass.code.data;
}
