#include "compile/shader/excerpt.h"

#include <string.h>

#define OPENERS " ( [ { "
#define CLOSERS " ) ] } "

static excerpt read_tokens(arena *memory, const char *source, bool *has_moved_lines) {
    excerpt found = {0};
    token next = {.kind = TOKEN_END, .start = source};
    ARRAY_PUSH(memory, &found.tokens, next);
    bool is_directive = false;
    do {
        next = token_after(next);
        if (token_is(next, "#") && !is_directive) {
            token name = token_after(next);
            *has_moved_lines =
                *has_moved_lines || token_is(name, "line") || name.kind == TOKEN_LITERAL;
        }
        is_directive = next.kind > TOKEN_LINE_END && (is_directive || token_is(next, "#"));
        if (!is_directive && next.kind != TOKEN_LINE_END) {
            ARRAY_PUSH(memory, &found.tokens, next);
        }
    } while (next.kind != TOKEN_END);
    return found;
}

excerpt excerpt_of_text(arena *memory, const char *source) {
    bool has_moved_lines = false;
    return read_tokens(memory, source, &has_moved_lines);
}

excerpt excerpt_of_file(arena *memory, const shader_file *file) {
    const char *source = shader_file_text(file).data;
    return excerpt_of_text(memory, source && !shader_is_module(file->path) ? source : "");
}

/* A column counts characters, not bytes. */
static const char *locate(const char *place, long line, long column) {
    enum { TOP_BITS = 0xC0, CONTINUATION = 0x80 };
    for (; line > 1 && strchr(place, '\n'); line--) {
        place = strchr(place, '\n') + 1;
    }
    while (*place && column > 1) {
        place++;
        column -= ((unsigned char)*place & (unsigned)TOP_BITS) != CONTINUATION;
    }
    return place;
}

excerpt excerpt_of_message(arena *memory, const slang_message *message) {
    const char *source = message->file ? shader_file_text(message->file).data : NULL;
    bool has_moved_lines = false;
    excerpt found = read_tokens(memory, source ? source : "", &has_moved_lines);
    const char *place = source ? locate(source, message->line, message->column) : NULL;
    for (size_t index = 1; !has_moved_lines && index + 1 < found.tokens.count; index++) {
        if (found.tokens.items[index].start == place) {
            found.place = &found.tokens.items[index];
        }
    }
    return found;
}

/* As in `vector<float, 3> f(`, and not in `a > f(`. */
static bool ends_type(const token *last) {
    if (!token_is(*last, ">")) {
        return last->kind == TOKEN_NAME && !token_is_among(*last, " return else ");
    }
    while (last->kind != TOKEN_END && !token_is_among(*last, " < ; ( ")) {
        last--;
    }
    return token_is(*last, "<") && token_is_among(last[-1], " vector matrix ");
}

int excerpt_declarations(const shader_files *files, token name) {
    const char *wanted = string_copy_length(files->memory, name.start, name.length);
    int count = 0;
    const shader_file *file;
    for (size_t index = 0; (file = shader_files_own(files, index)); index++) {
        const char *source = file->contents.data;
        arena scratch = {0};
        excerpt whole = excerpt_of_text(&scratch, source ? source : "");
        for (const token *next = whole.tokens.items + 1; next->kind != TOKEN_END; next++) {
            count += next->kind == TOKEN_NAME && token_is(*next, wanted) &&
                     token_is(next[1], "(") && ends_type(next - 1);
        }
        arena_free(&scratch);
    }
    return count;
}

static int nesting(const token *next) {
    return token_is_among(*next, OPENERS) - token_is_among(*next, CLOSERS);
}

const token *excerpt_partner(const token *bracket) {
    int step = nesting(bracket);
    for (int depth = step; depth && bracket->kind != TOKEN_END; depth += nesting(bracket)) {
        bracket += step;
    }
    return bracket;
}

const token *excerpt_opener(const token *inner) {
    while (inner->kind != TOKEN_END) {
        inner--;
        if (nesting(inner) > 0) {
            break;
        }
        inner = excerpt_partner(inner);
    }
    return inner;
}

const token *excerpt_statement(const token *inner) {
    while (inner->kind != TOKEN_END && inner[-1].kind != TOKEN_END &&
           !token_is_among(inner[-1], " ; { } ( [ ")) {
        inner = excerpt_partner(inner - 1);
    }
    return inner;
}

const token *excerpt_end(const token *inner) {
    while (inner->kind != TOKEN_END && !token_is_among(*inner, " , ;" CLOSERS)) {
        inner = excerpt_partner(inner);
        inner += inner->kind != TOKEN_END;
    }
    return inner;
}
