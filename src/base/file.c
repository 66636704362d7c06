#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/spelling.h"

static heddle_status explain_absence(arena *scratch, const char *path) {
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode)) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "%s is a symbolic link to a file that does not exist; mend the link", path);
    }
    const char *existing = path_respell(scratch, path);
    if (existing && !string_equal(existing, path)) {
        return fail_misspelt(path, existing);
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s does not exist; check the path%s", path,
                strchr(path, '\\') ? ", and separate folders with /" : "");
}

static heddle_status read_failure(const char *path) {
    if (errno != ENOENT && errno != ENOTDIR) {
        return FAIL(HEDDLE_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    }
    arena scratch = {0};
    heddle_status status = explain_absence(&scratch, path);
    arena_free(&scratch);
    return status;
}

heddle_status file_measure(const char *path, size_t *size) {
    struct stat facts;
    *size = 0;
    if (stat(path, &facts) != 0) {
        return read_failure(path);
    }
    if (!S_ISREG(facts.st_mode)) {
        return FAIL(HEDDLE_ERROR_IO, "%s is %s; name a regular file", path,
                    S_ISDIR(facts.st_mode) ? "a folder" : "a device or pipe");
    }
    *size = (size_t)facts.st_size;
    return HEDDLE_OK;
}

heddle_status file_read_start(arena *memory, const char *path, size_t most, blob *contents) {
    size_t size;
    TRY(file_measure(path, &size));
    size = size < most ? size : most;
    char *data = arena_allocate(memory, size + 1, 1);
    *contents = (blob){data, 0};
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return read_failure(path);
    }
    contents->size = fread(data, 1, size, stream);
    heddle_status status = ferror(stream) ? read_failure(path) : HEDDLE_OK;
    fclose(stream);
    return status;
}

heddle_status file_read(arena *memory, const char *path, blob *contents) {
    return file_read_start(memory, path, SIZE_MAX, contents);
}

heddle_status file_read_text(arena *memory, const char *path, blob *contents) {
    TRY(file_read(memory, path, contents));
    return blob_to_text(path, contents);
}

heddle_status blob_check_fetched(const char *name, blob contents) {
    if (string_starts_with(contents.data, "version https://git-lfs.")) {
        return FAIL(HEDDLE_ERROR_IO,
                    "%s is a Git LFS pointer, not the file itself; run `git lfs pull` in its "
                    "repository",
                    name);
    }
    return HEDDLE_OK;
}

heddle_status blob_to_text(const char *name, blob *contents) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (memchr(contents->data, 0, contents->size)) {
        return FAIL(HEDDLE_ERROR_IO, "%s holds binary or UTF-16 data; save it as UTF-8 text", name);
    }
    if (string_starts_with(contents->data, byte_order_mark)) {
        contents->data += strlen(byte_order_mark);
        contents->size -= strlen(byte_order_mark);
    }
    return blob_check_fetched(name, *contents);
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

char *path_real(arena *memory, const char *path) {
    char real[PATH_MAX];
    return string_copy(memory, realpath(path, real) ? real : path);
}

void path_forward_slashes(char *path) {
    for (char *slash = strchr(path, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
}
