#include "compile/host/lines.h"

#include <stdlib.h>
#include <string.h>

#include "compile/host.h"
#include "compile/host/process.h"

/* Each line is "file:line", perhaps with a remark after it, or has question marks. */
static void choose_line(char *listing, const char **file, int *line) {
    char *rest = NULL;
    for (char *next = strtok_r(listing, "\n", &rest); next; next = strtok_r(NULL, "\n", &rest)) {
        char *colon = strrchr(next, ':');
        long number = colon ? strtol(colon + 1, NULL, 10) : 0;
        if (number > 0 && !strstr(next, "compile/prelude/") && !strstr(next, "heddle-entry:")) {
            *colon = '\0';
            *file = next;
            *line = (int)number;
            return;
        }
    }
}

void lines_find(arena *memory, blob library, const unsigned long *callers, int caller_count,
                const char **file, int *line) {
    const char *program = host_program_find(memory, "addr2line");
    const char *folder = NULL;
    if (!program || caller_count == 0 || host_folder_make(memory, &folder) != HEDDLE_OK) {
        return;
    }
    const char *path = path_resolve(memory, folder, "kernel.so");
    string_list command = {0};
    ARRAY_PUSH(memory, &command, program);
    ARRAY_PUSH(memory, &command, "-ie");
    ARRAY_PUSH(memory, &command, path);
    for (int index = 0; index < caller_count; index++) {
        /* The byte before a return address belongs to the call. */
        ARRAY_PUSH(memory, &command, string_format(memory, "%lx", callers[index] - 1));
    }
    process_result result;
    if (file_write(path, library.data, library.size) == HEDDLE_OK &&
        process_run(memory, command, folder, &result) == HEDDLE_OK && !result.has_failed) {
        choose_line(string_copy(memory, result.log), file, line);
    }
    host_folder_remove(folder);
}
