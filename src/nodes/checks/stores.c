/* Reading from a kernel's text how often and where it stores through a parameter. In any doubt, the
 * answer is that nothing is known. */
#include <ctype.h>
#include <string.h>

#include "nodes/checks/internal.h"

enum { WIDEST_SURFACE_STORE = 16 };

static bool is_word_part(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* `code` is a whole string, and the search starts at `from` within it. */
static const char *find_word(const char *code, const char *from, const char *word) {
    const char *found = strstr(from, word);
    while (found &&
           ((found > code && is_word_part(found[-1])) || is_word_part(found[strlen(word)]))) {
        found = strstr(found + 1, word);
    }
    return found;
}

/* The text from the end of the statement or brace before `end`. A for's head counts as one. */
static const char *statement_before(arena *memory, const char *body, const char *end) {
    const char *start = end;
    for (int depth = 0; start > body && !strchr("{}", start[-1]); start--) {
        depth += (start[-1] == ')') - (start[-1] == '(' && depth > 0);
        if (start[-1] == ';' && depth == 0) {
            break;
        }
    }
    return string_copy_length(memory, start, (size_t)(end - start));
}

/* Whether what follows the text runs at most once. Anything but a test may be a loop, a macro for
 * one, or a lambda. */
static bool is_plain_head(const char *head) {
    head += head[0] == ' ';
    bool is_test = find_word(head, head, "if") == head || find_word(head, head, "else") == head;
    return (is_test || !head[0]) && !find_word(head, head, "for") &&
           !find_word(head, head, "while") && !find_word(head, head, "do");
}

static bool has_plain_blocks(arena *memory, const char *body, const char *place) {
    int depth = 0;
    for (const char *next = place; next > body; next--) {
        if (*next == '{' && depth == 0 && !is_plain_head(statement_before(memory, body, next))) {
            return false;
        }
        depth += (*next == '}') - (*next == '{' && depth > 0);
    }
    return true;
}

static size_t measure_pointer_store(const char *before, const char *after, size_t pointee_bytes) {
    const char *end = after + (*after == ' ');
    if (*end != '[') {
        return 0;
    }
    for (int depth = 0; *end && (depth += (*end == '[') - (*end == ']')) > 0;) {
        end++;
    }
    bool is_assigned = string_starts_with(end, "] =") || string_starts_with(end, "]=");
    return is_assigned && is_plain_head(before) ? pointee_bytes : 0;
}

static size_t measure_surface_store(arena *memory, const char *before, element_type element) {
    const char *call = find_word(before, before, "surf2Dwrite");
    if (!call || !is_plain_head(string_copy_length(memory, before, (size_t)(call - before)))) {
        return 0;
    }
    element_name type = element_script_name(element);
    bool stores_element =
        string_starts_with(call, string_format(memory, "surf2Dwrite<%s>", type.text)) ||
        string_starts_with(call, string_format(memory, "surf2Dwrite(make_%s(", type.text));
    return stores_element || element_bytes(element) > WIDEST_SURFACE_STORE ? element_bytes(element)
                                                                           : WIDEST_SURFACE_STORE;
}

static size_t measure(arena *memory, const kernel_probe *probe, int index,
                      const plan_argument *argument) {
    const char *body = probe->declared.body;
    const char *name = declared_name(memory, probe->signature.declared[index]);
    const char *mention = name[0] ? find_word(body, body, name) : NULL;
    if (!mention || find_word(body, mention + 1, name) || find_word(body, body, "goto") ||
        !has_plain_blocks(memory, body, mention)) {
        return 0;
    }
    const char *before = statement_before(memory, body, mention);
    const char *after = mention + strlen(name);
    if (argument->kind == ARGUMENT_SURFACE) {
        return measure_surface_store(memory, before, argument->type);
    }
    size_t pointee_bytes = probe->signature.parameters[index].size;
    return measure_pointer_store(before, after, pointee_bytes < UINT16_MAX ? pointee_bytes : 0);
}

size_t bytes_stored_per_thread(const kernel_probe *probe, int index,
                               const plan_argument *argument) {
    if (!probe->declared.body || !probe->signature.declared || probe->declared.namesakes != 1) {
        return 0;
    }
    arena scratch = {0};
    size_t bytes = measure(&scratch, probe, index, argument);
    arena_free(&scratch);
    return bytes;
}

/* The one variable in the argument that follows the comma at `*comma`, which moves on to the next
 * comma. Empty if there are more, or any of the `unwanted` operators. */
static const char *take_coordinate(arena *memory, const char **comma, const char *unwanted) {
    const char *variable = "";
    const char *next = *comma + (**comma == ',');
    int count = **comma == ',' ? 0 : 2;
    for (int depth = 0; *next && (depth > 0 || !strchr(",)", *next));) {
        size_t length = 0;
        while (is_word_part(next[length]) || (length && next[length] == '.')) {
            length++;
        }
        const char *word = string_copy_length(memory, next, length);
        if (string_equal(word, "sizeof")) {
            length = strcspn(next, ")") + (strchr(next, ')') != NULL);
        } else if (length && !isdigit((unsigned char)*word) && !string_equal(word, "float") &&
                   !string_equal(word, "int")) {
            variable = word;
            count++;
        }
        count += strchr(unwanted, *next) ? 2 : 0;
        depth += (*next == '(') - (*next == ')');
        next += length ? length : 1;
    }
    *comma = next;
    return count == 1 ? variable : "";
}

/* "x y" of the first call that is given the handle and then two plain variables; or NULL. */
static const char *find_coordinates(arena *memory, const kernel_probe *probe, int handle,
                                    const char *unwanted) {
    const char *body = probe->declared.body;
    const char *name = declared_name(memory, probe->signature.declared[handle]);
    for (const char *mention = name[0] ? find_word(body, body, name) : NULL; mention;
         mention = find_word(body, mention + 1, name)) {
        const char *comma = mention + strlen(name);
        comma += *comma == ' ';
        const char *x = take_coordinate(memory, &comma, unwanted);
        const char *y = take_coordinate(memory, &comma, "*/-");
        if (x[0] && y[0]) {
            return string_format(memory, "%s %s", x, y);
        }
    }
    return NULL;
}

bool copies_in_place(const kernel_probe *probe, int texture, int surface) {
    if (!probe->declared.body || !probe->signature.declared || probe->declared.namesakes != 1) {
        return false;
    }
    arena scratch = {0};
    const char *read = find_coordinates(&scratch, probe, texture, "*/-");
    const char *written = find_coordinates(&scratch, probe, surface, "/-");
    bool is_same = read && written && string_equal(read, written);
    arena_free(&scratch);
    return is_same;
}
