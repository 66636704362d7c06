#include "nodes/wiring/watch.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { RECENT_SECONDS = 2, MAX_DIGESTED_BYTES = 8 * 1024 * 1024 };

static int64_t nanoseconds_of(struct timespec moment) {
    return (int64_t)((uint64_t)moment.tv_sec * 1000000000U + (uint64_t)moment.tv_nsec);
}

static watched_file stamp_file(const char *path) {
    watched_file file = {.path = path};
    struct stat facts;
    if (stat(path, &facts) == 0) {
        file.stamp = (file_stamp){facts.st_ino, (uint64_t)facts.st_size,
                                  nanoseconds_of(facts.st_mtim), nanoseconds_of(facts.st_ctim)};
        file.is_recent = facts.st_ctim.tv_sec >= time(NULL) - RECENT_SECONDS;
    }
    return file;
}

/* The stamp stands in for a file that is large or cannot be read. */
static void digest_file(watched_file *file) {
    arena scratch = {0};
    blob contents;
    bool is_read = file->stamp.size <= MAX_DIGESTED_BYTES &&
                   file_read(&scratch, file->path, &contents) == HEDDLE_OK;
    file->digest = is_read ? hash_bytes(contents.data, contents.size)
                           : hash_bytes(&file->stamp, sizeof file->stamp);
    arena_free(&scratch);
}

void watch_add(file_watch *watch, const char *path) {
    for (size_t index = 0; index < watch->files.count; index++) {
        if (string_equal(watch->files.items[index].path, path)) {
            return;
        }
    }
    watched_file added = stamp_file(string_copy(&watch->memory, path));
    digest_file(&added);
    ARRAY_PUSH(&watch->memory, &watch->files, added);
}

bool watch_has_changed(file_watch *watch) {
    for (size_t index = 0; index < watch->files.count; index++) {
        watched_file *noted = &watch->files.items[index];
        watched_file now = stamp_file(noted->path);
        if (!noted->is_recent && memcmp(&now.stamp, &noted->stamp, sizeof now.stamp) == 0) {
            continue;
        }
        digest_file(&now);
        if (now.digest != noted->digest) {
            return true;
        }
        *noted = now;
    }
    return false;
}
