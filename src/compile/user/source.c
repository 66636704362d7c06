#include "compile/user/source.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Follows every #include, whatever #if it stands under: too many files only cost cache hits. */
typedef struct include_scan {
    arena *memory;
    const string_list *folders;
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
        for (size_t index = 0; index < scan->folders->count; index++) {
            note_if_present(scan, scan->folders->items[index], name);
        }
    }
}

static const char *read_included(arena *memory, const user_source *source, bool *complete) {
    include_scan scan = {.memory = memory, .folders = &source->folders, .complete = true};
    text included = {.memory = memory};
    text_append(&included, "\n");
    scan_text(&scan, source->text, source->folders.count ? source->folders.items[0] : "/");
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

static heddle_status read_file(arena *memory, const char *path, user_source *source) {
    blob contents;
    TRY(file_read_text(memory, path, &contents));
    source->path = string_copy(memory, path);
    source->text = contents.data;
    ARRAY_PUSH(memory, &source->folders, real_path(memory, path_folder(memory, path)));
    return HEDDLE_OK;
}

heddle_status user_source_read(arena *memory, const char *path, const char *function,
                               user_source *source) {
    if (!string_is_identifier(function)) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "'%s' is not a C identifier; set info:spg:sourceAsset:subIdentifier to the "
                    "kernel's name",
                    function);
    }
    *source = (user_source){.function = string_copy(memory, function)};
    TRY(read_file(memory, path, source));
    source->included = read_included(memory, source, &source->includes_are_known);
    return HEDDLE_OK;
}

static heddle_status add_folder(arena *memory, const char *folder, user_source *source) {
    struct stat facts;
    if (stat(folder, &facts) != 0 || !S_ISDIR(facts.st_mode)) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND, "'%s' is not a folder; correct include_dirs", folder);
    }
    ARRAY_PUSH(memory, &source->folders, real_path(memory, folder));
    return HEDDLE_OK;
}

static void fall_back_on_only_kernel(arena *memory, user_source *source) {
    string_list kernels = scan_declarations(memory, source).kernels;
    for (size_t index = 1; index < kernels.count; index++) {
        if (!string_equal(kernels.items[index], kernels.items[0])) {
            return;
        }
    }
    if (kernels.count && string_is_identifier(kernels.items[0])) {
        source->function = kernels.items[0];
    }
}

heddle_status user_source_for_pass(arena *memory, const pass_source_desc *desc,
                                   user_source *source) {
    if (!string_is_identifier(desc->function)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "'%s' is not a C identifier; set entry to the kernel's name", desc->function);
    }
    *source = (user_source){
        .path = "<source>", .function = string_copy(memory, desc->function), .is_pass = true};
    if (desc->path) {
        TRY(read_file(memory, desc->path, source));
    } else {
        source->text = string_copy(memory, desc->text);
    }
    for (size_t index = 0; index < desc->include_folder_count; index++) {
        TRY(add_folder(memory, desc->include_folders[index], source));
    }
    source->included = read_included(memory, source, &source->includes_are_known);
    if (string_equal(desc->function, "main")) {
        fall_back_on_only_kernel(memory, source);
    }
    return HEDDLE_OK;
}

heddle_status user_source_check_unchanged(arena *memory, const user_source *source) {
    bool complete;
    if (!string_equal(read_included(memory, source, &complete), source->included)) {
        return FAIL(HEDDLE_ERROR_IO,
                    "a file that %s includes was edited between its loading and its compilation; "
                    "%s again",
                    source->path, source->is_pass ? "add the pass" : "create the runtime");
    }
    return HEDDLE_OK;
}
