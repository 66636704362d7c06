/* Finds the host's C++ compiler without running it: a warm start spawns no process. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compile/build.h"
#include "compile/host.h"
#include "compile/host/options.h"

static bool is_program(const char *path) {
    return file_exists(path) && access(path, X_OK) == 0;
}

const char *host_program_find(arena *memory, const char *name) {
    if (strchr(name, '/')) {
        return is_program(name) ? string_copy(memory, name) : NULL;
    }
    const char *folders = getenv("PATH");
    char *rest = NULL;
    for (char *folder =
             strtok_r(string_copy(memory, folders ? folders : "/usr/bin:/bin"), ":", &rest);
         folder; folder = strtok_r(NULL, ":", &rest)) {
        const char *path = string_format(memory, "%s/%s", folder, name);
        if (is_program(path)) {
            return path;
        }
    }
    return NULL;
}

static heddle_status choose_program(arena *memory, const char **program) {
    const char *chosen = environment_setting("HEDDLE_CXX");
    if (chosen) {
        *program = host_program_find(memory, chosen);
        return *program ? HEDDLE_OK
                        : FAIL(HEDDLE_ERROR_UNAVAILABLE,
                               "HEDDLE_CXX is '%s', which is not a program; set it to the name or "
                               "path of g++ or clang++, without options",
                               chosen);
    }
    static const char *const names[] = {"c++", "g++", "clang++"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        *program = host_program_find(memory, names[index]);
        if (*program) {
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                "running CUDA kernels on the CPU needs a C++ compiler, and PATH has none; run "
                "`sudo apt-get install g++`, or set HEDDLE_CXX");
}

/* Covers the options for either kind of compiler, and the preludes. */
static uint64_t hash_recipe(arena *memory) {
    string_list parts = {0};
    options_add_compile(memory, &parts, false, false);
    options_add_compile(memory, &parts, true, true);
    options_add_link(memory, &parts);
    options_add_checks(memory, &parts, false);
    options_add_checks(memory, &parts, true);
    options_add_checked_link(memory, &parts);
    const embedded_file *tables[] = {compile_embedded_files, device_embedded_files};
    for (size_t index = 0; index < COUNT_OF(tables); index++) {
        for (const embedded_file *file = tables[index]; file->name; file++) {
            ARRAY_PUSH(memory, &parts, file->text);
        }
    }
    uint64_t hashes[2] = {0};
    for (size_t index = 0; index < parts.count; index++) {
        hashes[1] = hash_text(parts.items[index]);
        hashes[0] = hash_bytes(hashes, sizeof hashes);
    }
    return hashes[0];
}

heddle_status host_compiler_find(arena *memory, host_compiler *compiler) {
    const char *program = NULL;
    TRY(choose_program(memory, &program));
    char resolved[PATH_MAX];
    struct stat facts;
    if (!realpath(program, resolved) || stat(resolved, &facts) != 0) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE, "cannot read the C++ compiler %s", program);
    }
    compiler->program = program;
    /* Distributions put the version in the name that the links lead to. */
    compiler->description = string_equal(program, resolved)
                                ? program
                                : string_format(memory, "%s (%s)", program, resolved);
    compiler->identity =
        string_format(memory, "%s, %jd bytes, modified %jd.%09ld, recipe %016" PRIx64,
                      compiler->description, (intmax_t)facts.st_size,
                      (intmax_t)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, hash_recipe(memory));
    return HEDDLE_OK;
}
