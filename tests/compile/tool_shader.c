/* compile_shader pass|node PATH ENTRY [FOLDER...]: prints the kernel that a shader is lowered to.
 */
#include <stdio.h>

#include "compile/shader/shader.h"

static void print_line(void *user, heddle_log_level level, const char *message) {
    (void)user, (void)level;
    fprintf(stderr, "%s\n", message);
}

static int print_progress(void *user, const char *message) {
    (void)user;
    fprintf(stderr, "%s\n", message);
    return 0;
}

int main(int count, char **arguments) {
    if (count < 4) {
        return 2;
    }
    arena memory = {0};
    diagnostics report = {.log = print_line, .progress = print_progress};
    shader_desc desc = {.path = arguments[2],
                        .entry = arguments[3],
                        .include_folders = (const char *const *)arguments + 4,
                        .include_folder_count = (size_t)count - 4,
                        .is_pass = string_equal(arguments[1], "pass"),
                        .report = &report};
    shader_language_of(desc.path, &desc.language);
    lowered_shader opened;
    heddle_status status = shader_open(&memory, &desc, &opened);
    puts(status == HEDDLE_OK ? opened.source.text : error_message());
    diagnostics_free(&report);
    arena_free(&memory);
    return status != HEDDLE_OK;
}
