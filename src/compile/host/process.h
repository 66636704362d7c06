/* Runs the host's compiler: no shell, no locale, and no demands on the host's signal handling. */
#ifndef COMPILE_HOST_PROCESS_H
#define COMPILE_HOST_PROCESS_H

#include "base/base.h"

typedef struct process_result {
    bool has_failed; /* false also when the host ignores SIGCHLD, which hides the exit status */
    const char *log; /* standard output and error */
} process_result;

/* `arguments` starts with the program's path. The program's temporary files go to `folder`. */
MUST_CHECK heddle_status process_run(arena *memory, string_list arguments, const char *folder,
                                     process_result *result);

#endif
