#include "usd/usda/lexer.h"

#include <string.h>

#include "usd/scene_path.h"

static int count_lines(const char *start, const char *end) {
    int lines = 0;
    for (; start < end; start++) {
        lines += *start == '\n' || (*start == '\r' && start[1] != '\n');
    }
    return lines;
}

/* Counts line breaks into `lines`. Stops at a comment that is never closed. */
static const char *skip_blanks(const char *at, int *lines) {
    for (;;) {
        if (*at == ' ' || *at == '\t') {
            at++;
        } else if (*at == '\n' || *at == '\r') {
            *lines += *at == '\n' || at[1] != '\n';
            at++;
        } else if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            at += strcspn(at, "\r\n");
        } else {
            const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
            if (!close) {
                return at;
            }
            *lines += count_lines(at, close);
            at = close + 2;
        }
    }
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at)) {
        at++;
    }
    return at;
}

/* Returns `start` if no number is there. "inf" and "nan" are names. */
static const char *skip_number(const char *start) {
    const char *at = start + (*start == '-');
    if (!is_digit(at[0]) && !(at[0] == '.' && is_digit(at[1]))) {
        return at > start && string_starts_with(at, "inf") ? at + strlen("inf") : start;
    }
    at = skip_digits(at);
    if (*at == '.') {
        at = skip_digits(at + 1);
    }
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        return is_digit(*exponent) ? skip_digits(exponent) : at;
    }
    return at;
}

static bool is_triple(const char *at, char delimiter) {
    return at[0] == delimiter && at[1] == delimiter && at[2] == delimiter;
}

/* The length of the escape at `at` that cannot close the token, or 0. */
static int escape_length(const token *item, const char *at) {
    if (*at != '\\') {
        return 0;
    }
    if (item->kind == TOKEN_STRING) {
        return at[1] ? 2 : 0;
    }
    return item->delimiter_length == 3 && is_triple(at + 1, '@') ? 4 : 0;
}

static void scan_delimited(token *item, token_kind kind, char close) {
    bool triple = is_triple(item->start, close);
    bool spans_lines = triple && kind == TOKEN_STRING;
    item->kind = kind;
    item->delimiter_length = triple ? 3 : 1;
    const char *at = item->start + item->delimiter_length;
    while (triple ? !is_triple(at, close) : *at != close) {
        if (!*at || (!spans_lines && (*at == '\n' || *at == '\r'))) {
            item->kind = TOKEN_UNCLOSED;
            item->end = at;
            return;
        }
        int escaped = escape_length(item, at);
        at += escaped ? escaped : 1;
    }
    /* A path between "@@@" may itself end in one or two "@". */
    for (int extra = 0; triple && kind == TOKEN_ASSET && extra < 2 && at[3] == '@'; extra++) {
        at++;
    }
    item->end = at + item->delimiter_length;
}

static void scan(token *item) {
    const char *start = item->start;
    item->end = skip_number(start);
    if (item->end > start) {
        item->kind = TOKEN_NUMBER;
    } else if (is_name_start(*start)) {
        item->kind = TOKEN_NAME;
        item->end = skip_namespaced_name(start);
        while (item->end[0] == ':' && item->end[1] == ':' && is_name_start(item->end[2])) {
            item->end = skip_namespaced_name(item->end + 2);
        }
    } else if (*start == '"' || *start == '\'') {
        scan_delimited(item, TOKEN_STRING, *start);
    } else if (*start == '@') {
        scan_delimited(item, TOKEN_ASSET, '@');
    } else if (*start == '<') {
        scan_delimited(item, TOKEN_PATH, '>');
    } else if (*start) {
        item->kind = start[0] == '/' && start[1] == '*' ? TOKEN_UNCLOSED : TOKEN_SYMBOL;
        item->end = start + 1;
    }
}

void token_advance(token *item) {
    int line = item->line + (item->kind == TOKEN_STRING ? count_lines(item->start, item->end) : 0);
    item->line = line;
    item->start = skip_blanks(item->end, &item->line);
    item->starts_line = item->line > line;
    item->kind = TOKEN_END;
    item->delimiter_length = 0;
    scan(item);
}

token token_first(const char *source) {
    token first = {.start = source, .end = source, .line = 1};
    token_advance(&first);
    return first;
}

static int digit_value(char character) {
    int lower = character >= 'A' && character <= 'F' ? character - 'A' + 'a' : character;
    if (lower >= 'a' && lower <= 'f') {
        return lower - 'a' + 10;
    }
    return is_digit(character) ? character - '0' : 16;
}

/* Reads what follows a backslash. The closing quote ends a short run of digits. */
static char read_escape(const char **cursor) {
    static const char letters[] = "abfnrtv";
    static const char controls[] = "\a\b\f\n\r\t\v";
    bool is_hexadecimal = **cursor == 'x';
    if (!is_hexadecimal && digit_value(**cursor) >= 8) {
        char escaped = *(*cursor)++;
        const char *letter = strchr(letters, escaped);
        return letter ? controls[letter - letters] : escaped;
    }
    int base = is_hexadecimal ? 16 : 8;
    int code = 0;
    *cursor += is_hexadecimal;
    for (int left = is_hexadecimal ? 2 : 3; left && digit_value(**cursor) < base; left--) {
        code = code * base + digit_value(*(*cursor)++);
    }
    return (char)code;
}

char *string_unescape(arena *memory, const char *start, const char *end) {
    char *result = ARENA_NEW(memory, char, (size_t)(end - start) + 1);
    for (char *output = result; start < end; output++) {
        *output = *start++;
        if (*output == '\\' && start < end) {
            *output = read_escape(&start);
        }
    }
    return result;
}

char *token_text(arena *memory, const token *item) {
    const char *at = item->start + item->delimiter_length;
    const char *end = item->end - item->delimiter_length;
    if (item->kind == TOKEN_STRING) {
        return string_unescape(memory, at, end);
    }
    char *result = ARENA_NEW(memory, char, (size_t)(end - at) + 1);
    for (char *output = result; at < end;) {
        at += escape_length(item, at) > 0;
        *output++ = *at++;
    }
    return result;
}
