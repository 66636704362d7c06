#include "compile/cache.h"

#include <inttypes.h>
#include <string.h>

/* Followed by the key and then the value. */
typedef struct entry_header {
    uint64_t key_bytes;
    uint64_t value_bytes;
    uint64_t value_hash;
} entry_header;

const char *cache_folder(arena *memory) {
    const char *chosen = environment_setting("HEDDLE_CACHE_DIR");
    const char *caches = environment_setting("XDG_CACHE_HOME");
    const char *home = environment_setting("HOME");
    if (chosen) {
        return chosen;
    }
    if (caches) {
        return path_resolve(memory, caches, "heddle");
    }
    return home ? path_resolve(memory, home, ".cache/heddle") : NULL;
}

static const char *entry_path(arena *memory, blob key) {
    const char *folder = cache_folder(memory);
    return folder ? string_format(memory, "%s/%016" PRIx64 ".kernel", folder,
                                  hash_bytes(key.data, key.size))
                  : NULL;
}

bool cache_load(arena *memory, blob key, blob *value) {
    const char *path = entry_path(memory, key);
    entry_header header;
    blob entry;
    if (!path || file_read(memory, path, &entry) != HEDDLE_OK ||
        entry.size < sizeof header + key.size) {
        return false;
    }
    memcpy(&header, entry.data, sizeof header);
    size_t bytes = entry.size - sizeof header - key.size;
    const char *stored = entry.data + sizeof header + key.size;
    if (header.key_bytes != key.size || header.value_bytes != bytes ||
        memcmp(entry.data + sizeof header, key.data, key.size) != 0 ||
        header.value_hash != hash_bytes(stored, bytes)) {
        return false;
    }
    /* Copied, since loaders expect an aligned image. */
    *value = (blob){string_copy_length(memory, stored, bytes), bytes};
    return true;
}

void cache_store(blob key, blob value, diagnostics *report) {
    arena scratch = {0};
    const char *path = entry_path(&scratch, key);
    entry_header header = {key.size, value.size, hash_bytes(value.data, value.size)};
    text entry = {.memory = &scratch};
    text_append_bytes(&entry, &header, sizeof header);
    text_append_bytes(&entry, key.data, key.size);
    text_append_bytes(&entry, value.data, value.size);
    if (!path || file_write(path, entry.data, entry.length) != HEDDLE_OK) {
        diagnostics_log(report, HEDDLE_LOG_INFO,
                        "a result was not cached (%s); set HEDDLE_CACHE_DIR to a "
                        "writable folder to start faster",
                        path ? error_message() : "HOME is not set");
    }
    arena_free(&scratch);
}
