/* Noticing that files have changed, without reading them each time. */
#ifndef NODES_WIRING_WATCH_H
#define NODES_WIRING_WATCH_H

#include "base/base.h"

/* All zeros for a file that is missing. */
typedef struct file_stamp {
    uint64_t inode, size;
    int64_t modified, changed; /* nanoseconds */
} file_stamp;

typedef struct watched_file {
    const char *path;
    file_stamp stamp;
    uint64_t digest;
    /* The clock of a file system is coarse, so a write soon after the last may leave no mark. */
    bool is_recent;
} watched_file;

/* Zeroed is empty. */
typedef struct file_watch {
    arena memory;
    ARRAY(watched_file) files;
} file_watch;

/* Notes a file as it is now, if it is not watched yet. It need not exist. */
void watch_add(file_watch *watch, const char *path);
/* The same for one that was read earlier, and may have changed since. */
void watch_add_read(file_watch *watch, const char *path, blob contents);
void watch_clear(file_watch *watch);
/* Whether any file's contents differ from what was noted. It notes them anew. */
bool watch_has_changed(file_watch *watch);

#endif
