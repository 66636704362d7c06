#include "nodes/wiring/watch.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { RECENT_SECONDS = 2, MAX_RECHECKED_BYTES = 256 * 1024 };

static int64_t nanoseconds_of(struct timespec moment) {
    return (int64_t)((uint64_t)moment.tv_sec * 1000000000U + (uint64_t)moment.tv_nsec);
}

static watched_file stamp_file(const char *path) {
    watched_file file = {.path = path};
    struct stat facts;
    if (stat(path, &facts) == 0) {
        file.stamp = (file_stamp){facts.st_ino, (uint64_t)facts.st_size,
                                  nanoseconds_of(facts.st_mtim), nanoseconds_of(facts.st_ctim)};
        file.is_recent = facts.st_size <= MAX_RECHECKED_BYTES &&
                         facts.st_ctim.tv_sec >= time(NULL) - RECENT_SECONDS;
    }
    return file;
}

static void digest_file(watched_file *file) {
    arena scratch = {0};
    blob contents;
    bool is_read = file->stamp.inode && file_read(&scratch, file->path, &contents) == HEDDLE_OK;
    file->digest = is_read ? hash_bytes(contents.data, contents.size) : 0;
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

void watch_add_read(file_watch *watch, const char *path, blob contents) {
    ARRAY_PUSH(&watch->memory, &watch->files,
               (watched_file){.path = string_copy(&watch->memory, path),
                              .digest = hash_bytes(contents.data, contents.size),
                              .is_recent = true});
}

void watch_clear(file_watch *watch) {
    arena_free(&watch->memory);
    *watch = (file_watch){0};
}

bool watch_has_changed(file_watch *watch) {
    bool has_changed = false;
    for (size_t index = 0; index < watch->files.count; index++) {
        watched_file *noted = &watch->files.items[index];
        watched_file now = stamp_file(noted->path);
        if (!noted->is_recent && memcmp(&now.stamp, &noted->stamp, sizeof now.stamp) == 0) {
            continue;
        }
        digest_file(&now);
        has_changed = has_changed || now.digest != noted->digest;
        *noted = now;
    }
    return has_changed;
}
