#include "compile/search.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *search_under(arena *memory, const char *folder, const char *pattern) {
    if (!folder) {
        return NULL;
    }
    text whole = {.memory = memory};
    for (const char *next = folder; *next; next++) {
        text_append(&whole, strchr("*?[\\", *next) ? "\\%c" : "%c", *next);
    }
    text_append(&whole, "/%s", pattern);
    glob_t matches;
    bool matched = glob(whole.data, GLOB_BRACE, NULL, &matches) == 0;
    const char *path = matched ? string_copy(memory, matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    return path;
}

const char *search_object_path(arena *memory, const void *address) {
    Dl_info object;
    char real[PATH_MAX];
    bool known = dladdr(address, &object) && realpath(object.dli_fname, real);
    return string_copy(memory, known ? real : ".");
}

const char *search_own_program(arena *memory, const char *name) {
    static const char own_address;
    const char *folder = path_folder(memory, search_object_path(memory, &own_address));
    const char *program = search_under(memory, folder, name);
    /* The second place is for a program that has this layer linked into it. */
    return program ? program
                   : search_under(memory, folder, string_format(memory, "../lib/%s", name));
}
