/* Follows every #include, whatever #if it stands under: too many files only cost cache hits. */
#include "compile/user/includes.h"

#include <string.h>

/* A resolver may answer for ever new URIs. */
enum { INCLUDED_FILE_LIMIT = 4096 };

typedef struct included_file {
    const char *path, *text;
    const char *alias; /* the name under which it is carried, and so is none of the user's */
} included_file;

typedef struct include_scan {
    arena *memory;
    usd_document *document;
    const user_source *source;
    ARRAY(included_file *) files; /* in the order met */
    string_map seen;              /* of included_file, with no text if it could not be read */
    user_includes found;
    bool must_carry;
} include_scan;

/* The quotes or angle brackets of an #include or __has_include, and what is between them. */
typedef struct directive {
    const char *start, *end;
    const char *name;
    bool is_live; /* false where more than blanks precede the #, as in a string */
} directive;

char *with_plain_line_ends(arena *memory, const char *source) {
    char *copy = arena_allocate(memory, strlen(source) + 1, 1);
    for (char *output = copy; *source; source++) {
        if (source[0] != '\r' || source[1] != '\n') {
            *output++ = *source;
        }
    }
    return copy;
}

static const char *skip_blanks(const char *next) {
    return next + strspn(next, " \t");
}

static bool starts_line(const char *source, const char *mark) {
    while (mark > source && (mark[-1] == ' ' || mark[-1] == '\t')) {
        mark--;
    }
    return mark == source || mark[-1] == '\n' || mark[-1] == '/'; /* or a comment's end */
}

/* Moves `found` on to the next one after its `end`. */
static bool next_directive(include_scan *scan, const char *source, directive *found) {
    for (const char *mark = strpbrk(found->end, "#_"); mark; mark = strpbrk(mark + 1, "#_")) {
        bool is_query = string_starts_with(mark, "__has_include");
        const char *next = is_query ? mark + strlen("__has_") : skip_blanks(mark + 1);
        if ((*mark != '#' && !is_query) || !string_starts_with(next, "include")) {
            continue;
        }
        next += strlen("include");
        next += strspn(next, is_query ? " \t(" : " \t");
        bool is_by_macro = *next != '"' && *next != '<';
        scan->found.are_known = scan->found.are_known && !is_query && !is_by_macro;
        size_t length = is_by_macro ? 0 : strcspn(next + 1, "\">\n");
        if (length && next[1 + length] == (*next == '<' ? '>' : '"')) {
            *found = (directive){next, next + length + 2,
                                 string_copy_length(scan->memory, next + 1, length),
                                 is_query || starts_line(source, mark)};
            return true;
        }
    }
    return false;
}

static void note_failure(include_scan *scan, const char *name, bool is_absent) {
    ARRAY_PUSH(scan->memory, &scan->found.failures,
               (include_failure){name, string_copy(scan->memory, error_message()), is_absent});
}

/* A linked file includes from beside the link, so only its folder is made real. */
static const char *place_of(arena *memory, const char *path) {
    return path_resolve(memory, path_real(memory, path_folder(memory, path)), path_name(path));
}

/* Reads the file once. `*file` is NULL if it cannot be read. */
static heddle_status visit(include_scan *scan, const char *path, const char *name,
                           included_file **file) {
    bool is_file = usd_asset_is_file(path);
    *file = NULL;
    ARRAY_PUSH(scan->memory, &scan->found.sought, path);
    if (is_file && !file_exists(path)) {
        const char *existing = path_respell(scan->memory, path);
        if (existing && file_exists(existing) && fail_misspelt(path, existing) != HEDDLE_OK) {
            note_failure(scan, name, true);
        }
        return HEDDLE_OK;
    }
    path = is_file ? place_of(scan->memory, path) : path;
    included_file *known = string_map_get(&scan->seen, path);
    if (!known) {
        known = ARENA_NEW(scan->memory, included_file, 1);
        string_map_put(scan->memory, &scan->seen, path, known);
        blob contents;
        heddle_status status = usd_asset_read_text(scan->document, scan->memory, path, &contents);
        if (status != HEDDLE_OK) {
            /* It may be one of CUDA's, or under an #if. The compiler complains if it needs it. */
            scan->found.are_known = scan->found.are_known && !is_file;
            note_failure(scan, name, !is_file);
            return status == HEDDLE_ERROR_CANCELLED ? status : HEDDLE_OK;
        }
        /* NVRTC refuses a byte-order mark, which reading has dropped. */
        size_t size;
        scan->must_carry = scan->must_carry || (is_file && file_measure(path, &size) == HEDDLE_OK &&
                                                size > contents.size);
        *known =
            (included_file){path, with_plain_line_ends(scan->memory, contents.data),
                            string_format(scan->memory, INCLUDED_ALIAS "%zu", scan->files.count)};
        ARRAY_PUSH(scan->memory, &scan->files, known);
    }
    *file = known->text ? known : NULL;
    return HEDDLE_OK;
}

/* Where a compiler looks, in order. */
static string_list list_candidates(const include_scan *scan, const char *includer,
                                   const directive *wanted) {
    arena *memory = scan->memory;
    const user_source *source = scan->source;
    string_list paths = {0};
    char *name = string_copy(memory, wanted->name);
    path_forward_slashes(name);
    if (*wanted->start == '"' || name[0] == '/') {
        ARRAY_PUSH(memory, &paths,
                   usd_asset_is_file(includer)
                       ? path_resolve(memory, path_folder(memory, includer), name)
                       : usd_asset_beside(memory, includer, name));
    }
    if (!usd_asset_is_file(source->path)) {
        ARRAY_PUSH(memory, &paths, usd_asset_beside(memory, source->path, name));
    }
    for (size_t index = 0; index < source->folders.count; index++) {
        ARRAY_PUSH(memory, &paths, path_resolve(memory, source->folders.items[index], name));
    }
    return paths;
}

/* Visits what `source` includes, and gives its text with their aliases for their names. */
static heddle_status scan_text(include_scan *scan, const char *includer, const char *source,
                               const char **rewritten) {
    text copy = {.memory = scan->memory};
    const char *copied = source;
    for (directive found = {.end = source}; next_directive(scan, source, &found);) {
        string_list paths = list_candidates(scan, includer, &found);
        included_file *file = NULL;
        for (size_t index = 0; index < paths.count && !file; index++) {
            TRY(visit(scan, paths.items[index], found.name, &file));
        }
        if (file && found.is_live) {
            scan->must_carry = scan->must_carry || strchr(found.name, '\\');
            text_append(&copy, "%.*s\"%s\"", (int)(found.start - copied), copied, file->alias);
            copied = found.end;
        }
        if (scan->seen.count > INCLUDED_FILE_LIMIT && !usd_asset_is_file(includer)) {
            return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                        "%s includes more than the limit of %d files; look for a cycle",
                        scan->source->path, INCLUDED_FILE_LIMIT);
        }
    }
    text_append(&copy, "%s", copied);
    *rewritten = copy.data;
    return HEDDLE_OK;
}

static embedded_file carry(arena *memory, const included_file *file, const char *rewritten) {
    text whole = {.memory = memory};
    text_append(&whole, "#line 1 ");
    text_append_quoted(&whole, file->path);
    text_append(&whole, "\n%s\n", rewritten);
    return (embedded_file){file->alias, whole.data};
}

heddle_status includes_read(arena *memory, usd_document *document, user_source *source) {
    include_scan scan = {
        .memory = memory, .document = document, .source = source, .found.are_known = true};
    bool is_file = usd_asset_is_file(source->path);
    const char *own_text;
    const char *folder = source->folders.count ? source->folders.items[0] : "/";
    const char *place = is_file ? path_resolve(memory, folder, "source") : source->path;
    TRY(scan_text(&scan, place, source->text, &own_text));
    text summary = {.memory = memory};
    text_append(&summary, "\n");
    ARRAY(embedded_file) carried = {0};
    for (size_t index = 0; index < scan.files.count; index++) {
        const included_file *file = scan.files.items[index];
        const char *rewritten;
        TRY(scan_text(&scan, file->path, file->text, &rewritten));
        ARRAY_PUSH(memory, &carried, carry(memory, file, rewritten));
        text_append(&summary, "// %zu bytes of ", strlen(rewritten));
        text_append_quoted(&summary, file->path);
        text_append(&summary, "\n%s\n", rewritten);
    }
    ARRAY_PUSH(memory, &carried, (embedded_file){0});
    source->includes = scan.found;
    source->includes.summary = summary.data;
    source->includes.copies = carried.items;
    source->includes.aliased_text = own_text;
    if (!is_file || scan.must_carry) {
        source->includes.carried = carried.items;
        source->text = own_text;
    }
    return HEDDLE_OK;
}

/* In the words of GCC, Clang and NVRTC. */
static bool says_absent(arena *memory, const char *errors, const char *name) {
    return strstr(errors, string_format(memory, "%s: No such file", name)) ||
           strstr(errors, string_format(memory, "%s' file not found", name)) ||
           strstr(errors, string_format(memory, "open source file \"%s", name));
}

const char *includes_explain(arena *memory, const user_source *source, const char *errors) {
    for (size_t index = 0; index < source->includes.failures.count; index++) {
        const include_failure *failure = &source->includes.failures.items[index];
        if (says_absent(memory, errors, failure->name) ||
            (!failure->is_absent && strstr(errors, path_name(failure->name)))) {
            return failure->message;
        }
    }
    return NULL;
}
