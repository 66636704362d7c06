#include "compile/user/ptx.h"

#include <stdlib.h>
#include <string.h>

/* A statement's words: the opcode or directive first, without any label or predicate. */
typedef struct statement {
    string_list words;
} statement;

typedef ARRAY(statement) statement_list;

static const char word_separators[] = " \t\r\n,(){}[]+|";

static void blank_comments(char *ptx) {
    for (char *mark = strstr(ptx, "//"); mark; mark = strstr(mark, "//")) {
        memset(mark, ' ', strcspn(mark, "\n"));
    }
}

static statement split_words(arena *memory, const char *next) {
    statement split = {0};
    /* An initialiser can run to megabytes, and only the names in it matter. */
    const char *initialiser = strchr(next, '=');
    while (*next) {
        size_t length = strcspn(next, word_separators);
        bool is_prefix =
            length && split.words.count == 0 && (*next == '@' || next[length - 1] == ':');
        bool is_number = initialiser && next > initialiser && strchr("-0123456789", *next);
        if (length && !is_prefix && !is_number) {
            ARRAY_PUSH(memory, &split.words, string_copy_length(memory, next, length));
        }
        next += length + (next[length] != '\0');
    }
    return split;
}

/* Directives end at a line break, and inline assembly may put several statements on one line. */
static statement_list split_statements(arena *memory, const char *ptx) {
    statement_list statements = {0};
    char *copy = string_copy(memory, ptx);
    blank_comments(copy);
    char *rest = NULL;
    for (char *piece = strtok_r(copy, ";\n", &rest); piece; piece = strtok_r(NULL, ";\n", &rest)) {
        statement split = split_words(memory, piece);
        if (split.words.count) {
            ARRAY_PUSH(memory, &statements, split);
        }
    }
    return statements;
}

/* Whether the opcode is one of `names`, which is a list like " st atom ". */
static bool has_opcode(const statement *line, const char *names) {
    const char *opcode = line->words.items[0];
    size_t length = strcspn(opcode, ".");
    for (const char *name = names; length && name[1]; name = strchr(name + 1, ' ')) {
        if (strncmp(name + 1, opcode, length) == 0 && name[1 + length] == ' ') {
            return true;
        }
    }
    return false;
}

static bool has_word(const statement *line, const char *prefix) {
    for (size_t index = 0; index < line->words.count; index++) {
        if (string_starts_with(line->words.items[index], prefix)) {
            return true;
        }
    }
    return false;
}

/* The variable that a ".global" directive declares, or NULL. String literals and the prelude's
 * own variables do not count. */
static const char *declared_global(const statement *line) {
    if (line->words.items[0][0] != '.' || !has_word(line, ".global")) {
        return NULL;
    }
    for (size_t index = 0; index < line->words.count; index++) {
        const char *word = line->words.items[index];
        if (!strchr(".0123456789", word[0])) {
            bool is_ours =
                string_starts_with(word, "heddle_") || string_starts_with(word, "$str") ||
                string_starts_with(word, "__unnamed_") || string_starts_with(word, "__cudart_");
            return is_ours ? NULL : word;
        }
    }
    return NULL;
}

static bool mentions(const statement *line, size_t first, const string_map *names) {
    for (size_t index = first; index < line->words.count; index++) {
        if (string_map_get(names, line->words.items[index])) {
            return true;
        }
    }
    return false;
}

/* Adds each register that is computed from one of `addresses`, and says whether any was new. A
 * load gives what lies at an address, and a comparison a truth value, so neither spreads it. */
static bool spread_addresses(arena *memory, const statement_list *code, string_map *addresses) {
    size_t known = addresses->count;
    for (const statement *line = code->items; line < code->items + code->count; line++) {
        if (line->words.items[0][0] != '.' && mentions(line, 2, addresses) &&
            !has_opcode(line, " ld ldu setp st atom red ")) {
            string_map_put(memory, addresses, line->words.items[1], addresses);
        }
    }
    return addresses->count > known;
}

/* Errs on the side of yes: a store through a global's address counts, and so does any way for
 * the address to get out of sight, into memory, a call or another variable. */
static bool may_write_globals(arena *memory, const statement_list *code,
                              const string_list *constants) {
    string_map addresses = {0};
    for (const statement *line = code->items; line < code->items + code->count; line++) {
        const char *name = declared_global(line);
        if (has_word(line, "=") && mentions(line, 0, &addresses)) {
            return true;
        }
        if (name && !string_list_contains(constants, name)) {
            string_map_put(memory, &addresses, name, &addresses);
        }
    }
    while (addresses.count && spread_addresses(memory, code, &addresses)) {
    }
    for (const statement *line = code->items; line < code->items + code->count; line++) {
        if (has_opcode(line, " st atom red cp wmma ") && mentions(line, 1, &addresses)) {
            return true;
        }
    }
    return false;
}

static bool uses_word(const statement_list *code, const char *prefix) {
    for (const statement *line = code->items; line < code->items + code->count; line++) {
        if (has_word(line, prefix)) {
            return true;
        }
    }
    return false;
}

static bool uses_opcode(const statement_list *code, const char *names) {
    for (const statement *line = code->items; line < code->items + code->count; line++) {
        if (has_opcode(line, names)) {
            return true;
        }
    }
    return false;
}

ptx_facts ptx_examine(arena *memory, const char *ptx, const string_list *constants) {
    statement_list code = split_statements(memory, ptx);
    ptx_facts facts = {
        .cooperates = uses_word(&code, ".shared") || uses_word(&code, "%laneid") ||
                      uses_opcode(&code, " bar barrier mbarrier shfl vote match redux elect "
                                         "activemask mma wmma wgmma ldmatrix exit "),
        .reads_grid_depth = uses_word(&code, "%ctaid.z") || uses_word(&code, "%nctaid.z"),
        .writes_globals = may_write_globals(memory, &code, constants),
        .uses_real_handles = uses_opcode(&code, " tex tld4 txq suld sust sured suq "),
        .syncs_grid = uses_word(&code, "%envreg"), /* where the driver puts the barrier */
        .uses_clusters = uses_word(&code, "%cluster") || uses_word(&code, "barrier.cluster"),
    };
    for (const statement *line = code.items; line < code.items + code.count; line++) {
        facts.instructions += line->words.items[0][0] != '.';
    }
    return facts;
}

blob ptx_variable_bytes(arena *memory, const char *ptx, const char *name) {
    const char *next = strstr(ptx, string_format(memory, ".b8 %s[", name));
    if (!next) {
        return (blob){"", 0};
    }
    size_t size = strtoul(strchr(next, '[') + 1, NULL, 10);
    char *bytes = arena_allocate(memory, size + 1, 1); /* trailing zeros are left out */
    next = strpbrk(next, "{;");
    for (size_t index = 0; next && index < size && (*next == '{' || *next == ','); index++) {
        char *end;
        bytes[index] = (char)strtoul(next + 1, &end, 10);
        next = end;
    }
    return (blob){bytes, size};
}
