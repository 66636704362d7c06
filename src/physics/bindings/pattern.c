#include "physics/bindings/pattern.h"

#include <string.h>

/* Bit i: the path so far may be followed by piece i. The bit after the last piece is a match. */
typedef uint64_t piece_set;

enum { MAX_PIECES = 62 };

static const char any_levels[] = "**";

typedef struct search {
    arena memory;
    const char *pieces[MAX_PIECES + 1];
    size_t count;
    bool seeks_deeper;       /* the last piece may lie at any depth */
    string_map names_around; /* of the matches that the walk is inside */
    prim_visitor visit;
    void *context;
} search;

bool has_wildcards(const char *pattern) {
    return strpbrk(pattern, "*?[|") != NULL;
}

/* The glob after its first item, if that matches `letter`, and else NULL. */
static const char *match_letter(const char *glob, char letter) {
    if (*glob != '[') {
        return *glob == '?' || *glob == letter ? glob + 1 : NULL;
    }
    bool is_negated = glob[1] == '!' || glob[1] == '^';
    bool is_listed = false;
    for (glob += is_negated ? 2 : 1; *glob != ']'; glob++) {
        char low = *glob;
        glob += glob[1] == '-' && glob[2] != ']' ? 2 : 0;
        is_listed = is_listed || (letter >= low && letter <= *glob);
    }
    return is_listed != is_negated ? glob + 1 : NULL;
}

/* Of the glob up to its first '|'. Only the latest '*' is ever tried again. */
static bool match_alternative(const char *glob, const char *name) {
    const char *after_star = NULL;
    const char *retried = NULL;
    while (*name) {
        const char *rest = *glob == '*' || *glob == '|' ? NULL : match_letter(glob, *name);
        if (*glob == '*') {
            after_star = ++glob;
            retried = name;
        } else if (rest) {
            glob = rest;
            name++;
        } else if (after_star) {
            glob = after_star;
            name = ++retried;
        } else {
            return false;
        }
    }
    glob += strspn(glob, "*");
    return *glob == '\0' || *glob == '|';
}

static bool match_piece(const char *piece, const char *name) {
    while (!match_alternative(piece, name)) {
        piece = strchr(piece, '|');
        if (!piece++) {
            return false;
        }
    }
    return true;
}

static heddle_status check_piece(const char *piece) {
    if (!*piece) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "a name in it is empty; remove the extra '/'");
    }
    for (const char *open = strchr(piece, '['); open; open = strchr(open + 1, '[')) {
        if (open[strcspn(open, "]|")] != ']') {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "a '[' in it has no ']'; write a set as in [0-9]");
        }
    }
    return HEDDLE_OK;
}

static heddle_status parse(search *sought, const char *pattern) {
    if (pattern[0] != '/') {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "it is not an absolute path; start it with '/'");
    }
    bool spans_levels = false;
    for (char *rest = string_copy(&sought->memory, pattern + 1); rest;) {
        const char *piece = strsep(&rest, "/");
        TRY(check_piece(piece));
        if (sought->count == MAX_PIECES) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "it has more than %d names; use ** for some",
                        MAX_PIECES);
        }
        piece = string_equal(piece, any_levels) ? any_levels : piece;
        spans_levels = spans_levels || piece == any_levels;
        sought->seeks_deeper = !rest && !spans_levels && !string_equal(piece, "*");
        if (sought->seeks_deeper) {
            sought->pieces[sought->count++] = any_levels;
        }
        sought->pieces[sought->count++] = piece;
    }
    return HEDDLE_OK;
}

/* "**" may also span no level. */
static piece_set skip_levels(const search *sought, piece_set pieces) {
    for (size_t index = 0; index < sought->count; index++) {
        if (pieces >> index & 1U && sought->pieces[index] == any_levels) {
            pieces |= (piece_set)2 << index;
        }
    }
    return pieces;
}

static piece_set advance(const search *sought, piece_set pieces, const char *name) {
    piece_set next = 0;
    for (size_t index = 0; index < sought->count; index++) {
        if (pieces >> index & 1U) {
            const char *piece = sought->pieces[index];
            next |= (piece_set)(piece == any_levels ? 1 : 2 * match_piece(piece, name)) << index;
        }
    }
    return skip_levels(sought, next);
}

static void walk(search *sought, const usd_prim *parent, piece_set pieces) {
    for (size_t index = 0; index < usd_prim_child_count(parent); index++) {
        const usd_prim *prim = usd_prim_child(parent, index);
        const char *name = usd_prim_name(prim);
        piece_set next = advance(sought, pieces, name);
        bool is_match = next >> sought->count && !string_map_get(&sought->names_around, name) &&
                        sought->visit(sought->context, prim);
        bool hides_name = is_match && sought->seeks_deeper;
        if (hides_name) {
            string_map_put(&sought->memory, &sought->names_around, name, sought);
        }
        if (next) {
            walk(sought, prim, next);
        }
        if (hides_name) {
            string_map_put(&sought->memory, &sought->names_around, name, NULL);
        }
    }
}

heddle_status visit_matches(const usd_stage *stage, const char *pattern, prim_visitor visit,
                            void *context) {
    const usd_prim *literal = pattern[0] == '/' ? usd_stage_prim(stage, pattern) : NULL;
    if (literal) {
        visit(context, literal);
        return HEDDLE_OK;
    }
    search sought = {.visit = visit, .context = context};
    heddle_status status = parse(&sought, pattern);
    if (status == HEDDLE_OK) {
        walk(&sought, usd_stage_root(stage), skip_levels(&sought, 1));
    } else {
        error_set("'%s' is not a pattern: %s", pattern, error_message());
    }
    arena_free(&sought.memory);
    return status;
}
