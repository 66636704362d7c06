/* Telling from a kernel's text that it only reads through a pointer that is not const. */
#include <ctype.h>
#include <string.h>

#include "compile/user/source.h"

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *skip_blank(const char *next) {
    return next + (*next == ' ');
}

static const char *skip_word(const char *next) {
    while (is_in_word(*next)) {
        next++;
    }
    return next;
}

/* Finds `T &name` before a comma, a parenthesis or an initialiser, and also some bitwise ands. */
static bool declares_references(const char *code) {
    for (const char *mark = strchr(code, '&'); mark; mark = strchr(mark + 1, '&')) {
        const char *name = skip_blank(mark + 1);
        const char *after = skip_blank(skip_word(name));
        bool is_single = mark == code || mark[-1] != '&';
        if (is_single && isalpha((unsigned char)*name) && *after && strchr(",)=", *after)) {
            return true;
        }
    }
    return false;
}

/* Past the subscripts and members that start at `next`. */
static const char *skip_element(const char *next) {
    while (*next == '[' || *next == '.') {
        if (*next == '.') {
            next = skip_word(next + 1);
        }
        for (int depth = 0; *next && (*next == '[' || depth > 0); next++) {
            depth += (*next == '[') - (*next == ']');
        }
        next = skip_blank(next);
    }
    return next;
}

static bool is_changing(const char *operation) {
    static const char *const changes[] = {
        "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "("};
    for (size_t index = 0; index < COUNT_OF(changes); index++) {
        if (string_starts_with(operation, changes[index])) {
            return true;
        }
    }
    return operation[0] == '=' && operation[1] != '=';
}

/* The name lies from `start` to `end`, at least two letters into `body`. */
static bool is_read(const char *body, const char *start, const char *end) {
    const char *before = start - 1;
    while (before > body + 1 && strchr(" (", *before)) {
        before--;
    }
    bool is_doubled = before[-1] == *before;
    if (*before == '&' ? !is_doubled : strchr("+-", *before) && is_doubled) {
        return false;
    }
    const char *next = skip_blank(end);
    if (*next != '[') {
        return false;
    }
    next = skip_element(next);
    bool is_called = *next == '(';
    next += strspn(next, " )");
    return !is_called && (*next == '(' || !is_changing(next));
}

bool body_only_reads(const char *code, const char *body, const char *name) {
    size_t length = strlen(name);
    if (length == 0 || declares_references(code)) {
        return false;
    }
    size_t uses = 0;
    for (const char *mark = strstr(body, name); mark; mark = strstr(mark + 1, name)) {
        if (is_in_word(mark[-1]) || is_in_word(mark[length])) {
            continue;
        }
        if (mark < body + 2 || !is_read(body, mark, mark + length)) {
            return false;
        }
        uses++;
    }
    /* A macro may use the name, or assign to its own arguments. */
    for (const char *mark = strstr(code, "#define "); mark; mark = strstr(mark + 1, "#define ")) {
        size_t extent = strcspn(mark, ";");
        const char *named = strstr(mark, name);
        if (*skip_word(mark + strlen("#define ")) == '(' || (named && named < mark + extent)) {
            return false;
        }
    }
    return uses > 0;
}
