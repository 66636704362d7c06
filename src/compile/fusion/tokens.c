#include "compile/fusion/tokens.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static bool is_name_letter(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' ||
           (unsigned char)letter > SCHAR_MAX;
}

static const char *skip_blanks(const char *next) {
    for (;;) {
        if (*next != '\n' && isspace((unsigned char)*next)) {
            next++;
        } else if (next[0] == '\\' && next[1] == '\n') {
            next += 2;
        } else if (next[0] == '/' && next[1] == '/') {
            while (*next && (*next != '\n' || next[-1] == '\\')) {
                next++;
            }
        } else if (next[0] == '/' && next[1] == '*') {
            const char *end = strstr(next + 2, "*/");
            next = end ? end + 2 : next + strlen(next);
        } else {
            return next;
        }
    }
}

static size_t measure_quoted(const char *start) {
    size_t length = 1;
    while (start[length] && start[length] != start[0] && start[length] != '\n') {
        length += start[length] == '\\' && start[length + 1] ? 2 : 1;
    }
    return length + (start[length] == start[0]);
}

token token_after(token previous) {
    const char *start = skip_blanks(previous.start + previous.length);
    if (!*start || *start == '\n') {
        return (token){*start ? TOKEN_LINE_END : TOKEN_END, start, *start != '\0'};
    }
    if (*start == '"' || *start == '\'') {
        return (token){TOKEN_LITERAL, start, measure_quoted(start)};
    }
    if (!is_name_letter(*start)) {
        return (token){TOKEN_SYMBOL, start, start[0] == ':' && start[1] == ':' ? 2 : 1};
    }
    bool is_number = isdigit((unsigned char)*start);
    size_t length = 1;
    while (is_name_letter(start[length]) ||
           (is_number && (start[length] == '.' || start[length] == '\''))) {
        length++;
    }
    return (token){is_number ? TOKEN_LITERAL : TOKEN_NAME, start, length};
}

bool token_is(token given, const char *word) {
    return strlen(word) == given.length && memcmp(given.start, word, given.length) == 0;
}

bool token_is_among(token given, const char *words) {
    for (const char *word = words + 1; *word; word = strchr(word, ' ') + 1) {
        size_t length = strcspn(word, " *");
        bool fits = word[length] == '*' ? given.length >= length : given.length == length;
        if (fits && memcmp(given.start, word, length) == 0) {
            return true;
        }
    }
    return false;
}
