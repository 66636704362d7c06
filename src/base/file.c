#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static heddle_status read_failure(const char *path) {
    if (errno == ENOENT || errno == ENOTDIR) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s does not exist; check the path%s", path,
                    strchr(path, '\\') ? ", and separate folders with /" : "");
    }
    return FAIL(HEDDLE_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
}

heddle_status file_read(arena *memory, const char *path, blob *contents) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return read_failure(path);
    }
    if (!S_ISREG(facts.st_mode)) {
        return FAIL(HEDDLE_ERROR_IO, "%s is %s; name a regular file", path,
                    S_ISDIR(facts.st_mode) ? "a folder" : "a device or pipe");
    }
    char *data = arena_allocate(memory, (size_t)facts.st_size + 1, 1);
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return read_failure(path);
    }
    *contents = (blob){data, fread(data, 1, (size_t)facts.st_size, stream)};
    heddle_status status = ferror(stream) ? read_failure(path) : HEDDLE_OK;
    fclose(stream);
    return status;
}

heddle_status file_read_text(arena *memory, const char *path, blob *contents) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    TRY(file_read(memory, path, contents));
    if (memchr(contents->data, 0, contents->size)) {
        return FAIL(HEDDLE_ERROR_IO, "%s holds binary or UTF-16 data; save it as UTF-8 text", path);
    }
    if (string_starts_with(contents->data, byte_order_mark)) {
        contents->data += strlen(byte_order_mark);
        contents->size -= strlen(byte_order_mark);
    }
    return HEDDLE_OK;
}

/* A folder that cannot be made shows up as an error when the file is created. */
static void make_parent_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

bool file_write_all(int descriptor, const char *data, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, data, size);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        data += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
    return true;
}

heddle_status file_write(const char *path, const void *data, size_t size) {
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary) {
        return FAIL(HEDDLE_ERROR_IO, "cannot write %s: the path is too long", path);
    }
    make_parent_folders(temporary);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        return FAIL(HEDDLE_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    }
    bool written = file_write_all(descriptor, data, size);
    written = close(descriptor) == 0 && written;
    if (!written || rename(temporary, path) != 0) {
        error_set("cannot write %s: %s", path, strerror(errno));
        unlink(temporary);
        return HEDDLE_ERROR_IO;
    }
    return HEDDLE_OK;
}

bool file_exists(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

char *path_folder(arena *memory, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return string_copy(memory, ".");
    }
    return string_copy_length(memory, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_resolve(arena *memory, const char *folder, const char *path) {
    while (string_starts_with(path, "./")) {
        path += 1 + strspn(path + 1, "/");
    }
    if (path[0] == '/' || string_equal(folder, ".")) {
        return string_copy(memory, path);
    }
    return string_format(memory, "%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", path);
}
