#include "compile/shader/slang_find.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "compile/search.h"

#define LIBRARY "libslang-compiler.so*"
#define IN_PACKAGES "slangpy/" LIBRARY
#define IN_PREFIX "lib{,64}/python3*/{site,dist}-packages/" IN_PACKAGES

/* A process loads one compiler, so it must not find another later. */
static _Atomic(char *) kept_path;

/* Under each folder of a setting such as PATH. */
static const char *search_list(arena *memory, const char *setting, const char *pattern) {
    const char *folders = environment_setting(setting);
    char *rest = string_copy(memory, folders ? folders : "");
    const char *path = NULL;
    while (rest && !path) {
        const char *folder = strsep(&rest, ":");
        path = folder[0] == '/' ? search_under(memory, folder, pattern) : NULL;
    }
    return path;
}

/* As it was started: a virtual environment's Python is a link that leads out of it. */
static const char *program_folder(arena *memory) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
    const char *program = (const char *)getauxval(AT_EXECFN);
    return program ? path_folder(memory, program) : NULL;
}

static const char *search_wheels(arena *memory) {
    const char *own_folder = path_folder(memory, search_object_path(memory, (void *)&kept_path));
    const char *places[] = {
        search_under(memory, own_folder, "../../" IN_PACKAGES),
        search_list(memory, "PYTHONPATH", IN_PACKAGES),
        search_under(memory, program_folder(memory), "../" IN_PREFIX),
        search_under(memory, environment_setting("VIRTUAL_ENV"), IN_PREFIX),
        search_under(memory, environment_setting("CONDA_PREFIX"), IN_PREFIX),
        search_under(memory, own_folder, "../../.venv/" IN_PREFIX), /* of a checkout */
        search_under(memory, environment_setting("HOME"), ".local/" IN_PREFIX),
        search_list(memory, "PATH", "../" IN_PREFIX)};
    for (size_t index = 0; index < COUNT_OF(places); index++) {
        if (places[index]) {
            return places[index];
        }
    }
    return NULL;
}

static const char *search_system(arena *memory) {
    const char *path = search_list(memory, "LD_LIBRARY_PATH", LIBRARY);
    return path ? path : search_list(memory, "PATH", "../lib{,64,/*-linux-gnu}/" LIBRARY);
}

static heddle_status search(arena *memory, const char **path) {
    *path = environment_setting("HEDDLE_SLANG");
    if (*path) {
        return file_exists(*path)
                   ? HEDDLE_OK
                   : FAIL(HEDDLE_ERROR_UNAVAILABLE,
                          "HEDDLE_SLANG names %s, which is not a file; set it to the path of "
                          "libslang-compiler.so, or unset it and run "
                          "pip install 'heddle-sim[slang]'",
                          *path);
    }
    *path = search_wheels(memory);
    *path = *path ? *path : search_system(memory);
    return *path ? HEDDLE_OK
                 : FAIL(HEDDLE_ERROR_UNAVAILABLE,
                        "Slang, which compiles Slang and HLSL, was not found; run "
                        "pip install 'heddle-sim[slang]', or set HEDDLE_SLANG to the path of "
                        "libslang-compiler.so");
}

static const char *keep(const char *path) {
    size_t bytes = strlen(path) + 1;
    char *copy = memcpy(heap_allocate(bytes), path, bytes);
    char *earlier = NULL;
    if (atomic_compare_exchange_strong(&kept_path, &earlier, copy)) {
        return copy;
    }
    free(copy);
    return earlier;
}

heddle_status slang_find(arena *memory, slang_location *found) {
    const char *path = kept_path;
    if (!path) {
        TRY(search(memory, &path));
        path = keep(path_real(memory, path));
    }
    struct stat facts = {0};
    stat(path, &facts);
    *found =
        (slang_location){path, string_format(memory, "%s, %lld bytes, written at %lld", path,
                                             (long long)facts.st_size, (long long)facts.st_mtime)};
    return HEDDLE_OK;
}
