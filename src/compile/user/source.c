#include "compile/user/source.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Follows every #include, whatever #if it stands under: too many files only cost cache hits. */
typedef struct include_scan {
    arena *memory;
    const char *root_folder;
    string_list found; /* paths, in the order met */
    string_map seen;   /* by real path */
    bool complete;
} include_scan;

static const char *real_path(arena *memory, const char *path) {
    char real[PATH_MAX];
    return string_copy(memory, realpath(path, real) ? real : path);
}

static void note_if_present(include_scan *scan, const char *folder, const char *name) {
    const char *path = path_resolve(scan->memory, folder, name);
    if (!file_exists(path)) {
        return;
    }
    /* A linked file includes from beside the link, so only its folder is made real. */
    char *place = path_resolve(
        scan->memory, real_path(scan->memory, path_folder(scan->memory, path)), path_name(path));
    if (!string_map_get(&scan->seen, place)) {
        string_map_put(scan->memory, &scan->seen, place, place);
        ARRAY_PUSH(scan->memory, &scan->found, place);
    }
}

static const char *skip_blanks(const char *next) {
    return next + strspn(next, " \t");
}

static void scan_text(include_scan *scan, const char *source, const char *folder) {
    scan->complete = scan->complete && !strstr(source, "__has_include");
    for (const char *mark = strchr(source, '#'); mark; mark = strchr(mark + 1, '#')) {
        const char *next = skip_blanks(mark + 1);
        if (!string_starts_with(next, "include")) {
            continue;
        }
        next = skip_blanks(next + strlen("include"));
        if (*next != '"' && *next != '<') {
            scan->complete = false; /* a macro names the file */
            continue;
        }
        const char *name = string_copy_length(scan->memory, next + 1, strcspn(next + 1, "\">\n"));
        note_if_present(scan, folder, name);
        note_if_present(scan, scan->root_folder, name);
    }
}

static const char *read_included(arena *memory, const user_source *source, bool *complete) {
    include_scan scan = {.memory = memory, .root_folder = source->folder, .complete = true};
    text included = {.memory = memory};
    text_append(&included, "\n");
    scan_text(&scan, source->text, source->folder);
    for (size_t index = 0; index < scan.found.count; index++) {
        const char *path = scan.found.items[index];
        blob contents;
        if (file_read_text(memory, path, &contents) != HEDDLE_OK) {
            scan.complete = false; /* the compiler will complain if it needs the file */
            continue;
        }
        text_append(&included, "// %zu bytes of ", contents.size);
        text_append_quoted(&included, path);
        text_append(&included, "\n%s\n", contents.data);
        scan_text(&scan, contents.data, path_folder(memory, path));
    }
    *complete = scan.complete;
    return included.data;
}

heddle_status user_source_read(arena *memory, const char *path, const char *function,
                               user_source *source) {
    if (!string_is_identifier(function)) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "'%s' is not a C identifier; set info:spg:sourceAsset:subIdentifier to the "
                    "kernel's name",
                    function);
    }
    blob contents;
    TRY(file_read_text(memory, path, &contents));
    *source = (user_source){.path = string_copy(memory, path),
                            .function = string_copy(memory, function),
                            .folder = real_path(memory, path_folder(memory, path)),
                            .text = contents.data};
    source->included = read_included(memory, source, &source->includes_are_known);
    return HEDDLE_OK;
}

heddle_status user_source_check_unchanged(arena *memory, const user_source *source) {
    bool complete;
    if (!string_equal(read_included(memory, source, &complete), source->included)) {
        return FAIL(HEDDLE_ERROR_IO,
                    "a file that %s includes was edited between its loading and its compilation; "
                    "create the runtime again",
                    source->path);
    }
    return HEDDLE_OK;
}
