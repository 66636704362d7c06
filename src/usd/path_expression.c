#include "usd/path_expression.h"

#include <string.h>

#include "usd/scene_path.h"

enum { DEPTH_LIMIT = 64, LENGTH_LIMIT = 1U << 20U };

/* From the one that binds most tightly. */
typedef enum set_operation {
    SET_PATTERN,
    SET_COMPLEMENT,
    SET_IMPLIED_UNION,
    SET_UNION,
    SET_INTERSECTION,
    SET_DIFFERENCE
} set_operation;

typedef struct path_set {
    text spelling; /* "" for no path, and "//" for all */
    set_operation outermost;
    const struct path_set *opposite; /* of a complement */
} path_set;

typedef struct set_reader {
    path_rewrite *how;
    const char *next;
    int depth;
    bool has_failed;
} set_reader;

static const char blanks[] = " \t\r\n";

static path_set set_of(arena *memory, const char *spelling, set_operation outermost) {
    path_set set = {.spelling.memory = memory, .outermost = outermost};
    text_append(&set.spelling, "%s", spelling);
    return set;
}

static bool is_all_or_nothing(const path_set *set) {
    return !set->spelling.length || string_equal(set->spelling.data, "//");
}

static const char *spell(const path_set *set, bool is_enclosed) {
    return is_enclosed ? string_format(set->spelling.memory, "(%s)", set->spelling.data)
                       : set->spelling.data;
}

static path_set complement(path_set set) {
    arena *memory = set.spelling.memory;
    if (is_all_or_nothing(&set)) {
        return set_of(memory, set.spelling.length ? "" : "//", SET_PATTERN);
    }
    if (set.outermost == SET_COMPLEMENT) {
        return *set.opposite;
    }
    const char *inner = spell(&set, set.outermost != SET_PATTERN);
    path_set result = set_of(memory, string_format(memory, "~%s", inner), SET_COMPLEMENT);
    result.opposite = arena_copy(memory, &set, sizeof set);
    return result;
}

static path_set combine(path_set left, set_operation operation, path_set right) {
    static const char *const signs[] = {[SET_IMPLIED_UNION] = " ", " + ", " & ", " - "};
    if (is_all_or_nothing(&left) || is_all_or_nothing(&right)) {
        right = operation == SET_DIFFERENCE ? complement(right) : right;
        bool is_left_plain = is_all_or_nothing(&left);
        bool is_empty = !(is_left_plain ? left : right).spelling.length;
        bool plain_one_wins = is_empty == (operation >= SET_INTERSECTION);
        return plain_one_wins == is_left_plain ? left : right;
    }
    if (left.outermost > operation) {
        left = set_of(left.spelling.memory, spell(&left, true), operation);
    }
    text_append(&left.spelling, "%s%s", signs[operation],
                spell(&right, right.outermost >= operation));
    left.outermost = operation;
    return left;
}

/* Signs, blanks and parentheses end a pattern, unless they are in a predicate or a [class]. */
static const char *pattern_end(const char *at) {
    for (char closer = 0, quote = 0; *at && (closer || !strchr(" \t\r\n+&-()~", *at)); at++) {
        if (quote) {
            quote = (char)(*at == quote ? 0 : quote);
            at += at[0] == '\\' && at[1];
        } else if (closer == '}' && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else if (*at == closer) {
            closer = 0;
        } else if (!closer && (*at == '{' || *at == '[')) {
            closer = *at == '{' ? '}' : ']';
        }
    }
    return at;
}

/* The length of the plain path that starts a pattern, without a slash at its end. */
static size_t plain_length(const char *pattern) {
    const char *end = pattern + (pattern[0] == '.' && (!pattern[1] || pattern[1] == '/'));
    for (const char *name = pattern + (pattern[0] == '/');; name = end + 1) {
        const char *after = string_starts_with(name, "..") ? name + 2 : skip_identifier(name);
        if (after == name || !strchr("/.:", *after)) {
            break;
        }
        end = after;
        if (*end != '/') {
            break;
        }
    }
    return (size_t)(end - pattern);
}

/* Also for the part of a reference, "%/Prim:name", that follows its sign. */
static const char *move_pattern(set_reader *reader, const char *pattern) {
    path_rewrite *how = reader->how;
    size_t length = plain_length(pattern);
    if (!length && string_starts_with(pattern, "//")) {
        return pattern;
    }
    const char *plain = length              ? string_copy_length(how->memory, pattern, length)
                        : pattern[0] == '/' ? "/"
                                            : ".";
    const char *path = scene_path_absolute(how->memory, how->anchor, plain);
    reader->has_failed = reader->has_failed || !path;
    path = path ? how->move(how->memory, how->context, path) : NULL;
    if (!path) {
        how->dropped = pattern;
        return "";
    }
    const char *rest = pattern + length;
    bool needs_slash = !length && pattern[0] != '/';
    return string_format(how->memory, "%s%s%s", path[1] || !(*rest || needs_slash) ? path : "",
                         needs_slash ? "/" : "", rest);
}

static path_set read_set(set_reader *reader, set_operation loosest);

static const char *stay(arena *memory, const void *context, const char *path) {
    (void)memory;
    (void)context;
    return path;
}

static path_set read_whole(path_rewrite *how, const char *written, bool *has_failed) {
    if (!written[strspn(written, blanks)]) {
        return set_of(how->memory, "", SET_PATTERN);
    }
    set_reader reader = {.how = how, .next = written};
    path_set set = read_set(&reader, SET_DIFFERENCE);
    *has_failed = *has_failed || reader.has_failed || reader.next[strspn(reader.next, blanks)];
    return set;
}

static path_set read_pattern(set_reader *reader) {
    arena *memory = reader->how->memory;
    const char *start = reader->next;
    reader->next = pattern_end(start);
    const char *pattern = string_copy_length(memory, start, (size_t)(reader->next - start));
    reader->has_failed = reader->has_failed || !pattern[0];
    if (string_equal(pattern, "%_")) {
        path_rewrite unchanged = {.memory = memory, .anchor = "/", .weaker = "", .move = stay};
        return read_whole(&unchanged, reader->how->weaker, &reader->has_failed);
    }
    if (pattern[0] == '%' && pattern[1] != ':') {
        const char *moved = move_pattern(reader, pattern + 1);
        pattern = moved[0] ? string_format(memory, "%%%s", moved) : "";
    } else if (pattern[0] != '%') {
        pattern = move_pattern(reader, pattern);
    }
    return set_of(memory, pattern, SET_PATTERN);
}

static bool accept_sign(set_reader *reader, char sign) {
    reader->next += strspn(reader->next, blanks);
    bool is_there = *reader->next == sign;
    reader->next += is_there;
    return is_there;
}

static path_set read_operand(set_reader *reader) {
    bool is_inverted = accept_sign(reader, '~');
    path_set set;
    if (reader->depth < DEPTH_LIMIT && accept_sign(reader, '(')) {
        reader->depth++;
        set = read_set(reader, SET_DIFFERENCE);
        reader->depth--;
        reader->has_failed = reader->has_failed || !accept_sign(reader, ')');
    } else {
        set = read_pattern(reader);
    }
    return is_inverted ? complement(set) : set;
}

static bool accept_operation(set_reader *reader, set_operation operation) {
    static const char signs[] = {[SET_UNION] = '+', '&', '-'};
    return operation == SET_IMPLIED_UNION
               ? !strchr("+&-)", reader->next[strspn(reader->next, blanks)])
               : accept_sign(reader, signs[operation]);
}

static path_set read_set(set_reader *reader, set_operation loosest) {
    if (loosest == SET_COMPLEMENT) {
        return read_operand(reader);
    }
    path_set set = read_set(reader, loosest - 1);
    while (!reader->has_failed && accept_operation(reader, loosest)) {
        set = combine(set, loosest, read_set(reader, loosest - 1));
        reader->has_failed = reader->has_failed || set.spelling.length > LENGTH_LIMIT;
    }
    return set;
}

const char *path_expression_rewrite(path_rewrite *how, const char *written) {
    bool has_failed = false;
    path_set set = read_whole(how, written, &has_failed);
    return has_failed ? NULL : set.spelling.data;
}
