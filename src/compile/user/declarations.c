/* Finding kernels and their parameters in the text of CUDA source. */
#include "compile/user/source.h"

#include <ctype.h>
#include <string.h>

static const char kernel_keyword[] = "__global__";

/* The length of the comment or string literal that starts here, or 0. */
static size_t measure_non_code(const char *start) {
    if (string_starts_with(start, "//")) {
        return strcspn(start, "\n");
    }
    if (string_starts_with(start, "/*")) {
        const char *end = strstr(start + 2, "*/");
        return end ? (size_t)(end - start) + 2 : strlen(start);
    }
    if (*start != '"') {
        return 0;
    }
    size_t length = 1;
    while (start[length] && start[length] != '"' && start[length] != '\n') {
        length += start[length] == '\\' && start[length + 1] ? 2 : 1;
    }
    return length + (start[length] == '"');
}

/* In place: drops comments and strings, and makes each run of white space one blank. A #define
 * gains a semicolon, so that its body is not taken for part of the next declaration. */
static void keep_only_code(char *source) {
    char *kept = source;
    bool is_in_macro = false;
    for (const char *next = source; *next;) {
        is_in_macro = is_in_macro || string_starts_with(next, "#define");
        if (is_in_macro && *next == '\n' && !(kept > source && kept[-1] == '\\')) {
            is_in_macro = false;
            *kept++ = ';';
            next++;
            continue;
        }
        size_t skipped = isspace((unsigned char)*next) ? 1 : measure_non_code(next);
        if (skipped == 0) {
            *kept++ = *next++;
            continue;
        }
        next += skipped;
        if (kept > source && kept[-1] != ' ') {
            *kept++ = ' ';
        }
    }
    *kept = '\0';
}

static const char *trimmed(arena *memory, const char *start, const char *end) {
    start += start < end && *start == ' ';
    end -= start < end && end[-1] == ' ';
    return string_copy_length(memory, start, (size_t)(end - start));
}

/* Splits the list that opens at `open`, and returns where it ends. */
static const char *split_list(arena *memory, const char *open, string_list *items) {
    const char *start = open + 1;
    int depth = 0;
    const char *next = open;
    for (; *next; next++) {
        depth += (strchr("([", *next) != NULL) - (strchr(")]", *next) != NULL);
        if (depth == 0 || (depth == 1 && *next == ',')) {
            ARRAY_PUSH(memory, items, trimmed(memory, start, next));
            start = next + 1;
        }
        if (depth == 0) {
            break;
        }
    }
    return next;
}

static const char *identifier_before(arena *memory, const char *limit, const char *end) {
    end -= end > limit && end[-1] == ' ';
    const char *start = end;
    while (start > limit && (isalnum((unsigned char)start[-1]) || start[-1] == '_')) {
        start--;
    }
    return string_copy_length(memory, start, (size_t)(end - start));
}

const char *declared_name(arena *memory, const char *parameter) {
    const char *end = parameter + strcspn(parameter, "=[");
    while (end > parameter && strchr(" )", end[-1])) {
        end--;
    }
    return identifier_before(memory, parameter, end);
}

/* Declarations that differ may be branches of an #if, so then none is trusted. */
static void note_parameters(declarations *found, const string_list *items) {
    bool agrees = found->parameters.count == items->count;
    for (size_t index = 0; agrees && index < items->count; index++) {
        agrees = string_equal(found->parameters.items[index], items->items[index]);
    }
    found->parameters = agrees || found->namesakes == 0 ? *items : (string_list){0};
    found->namesakes++;
}

/* `rest` starts at the end of a kernel's parameters. */
static void note_body(arena *memory, const char *code, const char *rest, declarations *found) {
    const char *open = rest + strcspn(rest, "{;");
    const char *end = open;
    for (int depth = 0; *end && (depth += (*end == '{') - (*end == '}')) > 0;) {
        end++;
    }
    const char *body = found->body = string_copy_length(memory, open, (size_t)(end - open));
    found->needs_dynamic_shared = strstr(body, "extern __shared__") && !strstr(body, "#if");
    found->is_only_read = ARENA_NEW(memory, bool, found->parameters.count);
    for (size_t index = 0; found->namesakes == 1 && index < found->parameters.count; index++) {
        found->is_only_read[index] =
            body_only_reads(code, body, declared_name(memory, found->parameters.items[index]));
    }
}

/* The attribute may stand on either side of the keyword at `mark`, but comes before `end`. */
static void note_launch_bound(arena *memory, const char *code, const char *mark, const char *end,
                              declarations *found) {
    while (mark > code && !strchr(";{}", mark[-1])) {
        mark--;
    }
    const char *attribute =
        strstr(string_copy_length(memory, mark, (size_t)(end - mark)), "__launch_bounds__");
    if (attribute && strchr(attribute, '(')) {
        string_list items = {0};
        split_list(memory, strchr(attribute, '('), &items);
        found->launch_bound = items.count ? items.items[0] : NULL;
    }
}

/* The kernel's name comes before the first parenthesis that is not an attribute's. */
static void read_declaration(arena *memory, const char *code, const char *mark, const char *wanted,
                             declarations *found) {
    const char *next = mark;
    for (const char *open = strpbrk(next, "({;"); open && *open == '(';
         open = strpbrk(next, "({;")) {
        const char *name = identifier_before(memory, next, open);
        string_list items = {0};
        next = split_list(memory, open, &items);
        if (name[0] && !string_starts_with(name, "__")) {
            ARRAY_PUSH(memory, &found->kernels, name);
            if (string_equal(name, wanted)) {
                note_parameters(found, &items);
                note_launch_bound(memory, code, mark, open, found);
                note_body(memory, code, next, found);
            }
            return;
        }
    }
}

/* Finds `__device__ const float table[...] =`, with `const` on either side and no pointer. */
static void find_constants(arena *memory, const char *code, declarations *found) {
    for (const char *mark = strstr(code, "__device__ "); mark;
         mark = strstr(mark + 1, "__device__ ")) {
        const char *end = mark + strcspn(mark, "[=*&(<,;");
        const char *words = string_copy_length(memory, mark, (size_t)(end - mark));
        bool follows_const = string_equal(identifier_before(memory, code, mark), "const");
        if ((*end == '[' || *end == '=') &&
            (follows_const || strstr(words, " const ") || strstr(words, " constexpr "))) {
            ARRAY_PUSH(memory, &found->constants, identifier_before(memory, mark, end));
        }
    }
}

/* Finds `(float4 *)` and `<const float4 *>`. */
static size_t find_cast_alignment(arena *memory, const char *code) {
    static const struct {
        const char *names;
        size_t alignment;
    } vectors[] = {{" float4 int4 uint4 double2 double4 longlong2 ulonglong2 ", 16},
                   {" float2 int2 uint2 short4 ushort4 ", 8},
                   {" half2 __half2 short2 ushort2 char4 uchar4 ", 4}};
    size_t widest = 1;
    for (const char *star = strchr(code, '*'); star; star = strchr(star + 1, '*')) {
        char after = star[1 + (star[1] == ' ')];
        if (after != ')' && after != '>') {
            continue;
        }
        const char *name = string_format(memory, " %s ", identifier_before(memory, code, star));
        for (size_t index = 0; index < COUNT_OF(vectors); index++) {
            bool is_wider = strstr(vectors[index].names, name) && vectors[index].alignment > widest;
            widest = is_wider ? vectors[index].alignment : widest;
        }
    }
    return widest;
}

static bool names_new(const char *code) {
    for (const char *mark = strstr(code, "new "); mark; mark = strstr(mark + 1, "new ")) {
        if (mark == code || (!isalnum((unsigned char)mark[-1]) && mark[-1] != '_')) {
            return true;
        }
    }
    return false;
}

declarations scan_declarations(arena *memory, const user_source *source) {
    declarations found = {0};
    char *code = string_format(memory, "%s%s", source->includes.summary, source->text);
    keep_only_code(code);
    for (const char *mark = strstr(code, kernel_keyword); mark;
         mark = strstr(mark + 1, kernel_keyword)) {
        read_declaration(memory, code, mark, source->function, &found);
    }
    /* A macro may stand for the keyword. */
    const char *head = string_format(memory, "void %s", source->function);
    for (const char *mark = strstr(code, head); mark && found.namesakes == 0;
         mark = strstr(mark + 1, head)) {
        if (string_starts_with(mark + strlen(head), "(") ||
            string_starts_with(mark + strlen(head), " (")) {
            read_declaration(memory, code, mark, source->function, &found);
        }
    }
    find_constants(memory, code, &found);
    found.names_atomics = strstr(code, "atomic") != NULL;
    found.names_effects = strstr(code, "printf") || strstr(code, "malloc") || names_new(code);
    found.names_grid_extent = strstr(code, "gridDim") || strstr(code, "this_grid");
    found.cast_alignment = find_cast_alignment(memory, code);
    return found;
}
