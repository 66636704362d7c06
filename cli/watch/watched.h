/* The files whose edits --watch looks for. They are polled by name, which also works for editors
 * that save by renaming, and on network file systems. */
#ifndef CLI_WATCH_WATCHED_H
#define CLI_WATCH_WATCHED_H

#include <time.h>

#include "options.h"
#include "text_list.h"

/* Hashes of what stat() says of each group. */
typedef struct file_stamps {
    uint64_t scene, nearby;
    size_t missing; /* of the files that are listed by name */
} file_stamps;

typedef struct watched_files {
    text_list scene;   /* layers, fed files, schemas and asset inputs: all need a new runtime */
    text_list sources; /* kernels, scripts, and files that an error names */
    text_list folders; /* of both; what looks like a source or a layer there is "nearby" too */
    file_stamps seen;
} watched_files;

typedef struct file_changes {
    bool scene, nearby;
} file_changes;

/* Adds the files of a load that began at `start` (CLOCK_REALTIME). `stage` is NULL if it did not
 * open, and `error` if it succeeded. */
bool watched_add(watched_files *files, const options *chosen, heddle_stage *stage,
                 const char *error, struct timespec start);
void watched_free(watched_files *files);

/* What has changed since the last call. It waits for a save that is under way. */
file_changes watched_poll(watched_files *files);

void pause_for(int milliseconds);

#endif
