/* Files and paths. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/text.h"

/* `data[size]` is always a zero byte, so text can be used as a string. */
typedef struct blob {
    const char *data;
    size_t size;
} blob;

/* A file compiled into the library. Tables of them end with a NULL name. */
typedef struct embedded_file {
    const char *name; /* relative to src/, as in #include: "device/kernel.h" */
    const char *text;
} embedded_file;

/* Regular files only. These fail with HEDDLE_ERROR_NOT_FOUND or HEDDLE_ERROR_IO, and say so when
 * only the letter case of the path is wrong. */
MUST_CHECK heddle_status file_measure(const char *path, size_t *size);
/* The first `most` bytes, or all if there are fewer. */
MUST_CHECK heddle_status file_read_start(arena *memory, const char *path, size_t most,
                                         blob *contents);
MUST_CHECK heddle_status file_read(arena *memory, const char *path, blob *contents);
/* file_read, then blob_to_text. */
MUST_CHECK heddle_status file_read_text(arena *memory, const char *path, blob *contents);
/* Makes missing folders, and replaces the file in one step, so readers never see half of it. */
MUST_CHECK heddle_status file_write(const char *path, const void *data, size_t size);
/* Carries on after short and interrupted writes. False, with errno set, on failure. */
bool file_write_all(int descriptor, const char *data, size_t size);
bool file_exists(const char *path);

/* Refuses the pointer that Git LFS leaves in place of a file. `name` is for the message. */
MUST_CHECK heddle_status blob_check_fetched(const char *name, blob contents);
/* Drops a UTF-8 byte-order mark, and refuses UTF-16, binary data and a Git LFS pointer. */
MUST_CHECK heddle_status blob_to_text(const char *name, blob *contents);

/* "." for a bare file name. */
char *path_folder(arena *memory, const char *path);
/* The text after the last slash. */
const char *path_name(const char *path);
/* `path` if it is absolute, or else `path` inside `folder`; without needless "." elements. */
char *path_resolve(arena *memory, const char *folder, const char *path);
/* Absolute and without links, or `path` as it is if it does not exist. */
char *path_real(arena *memory, const char *path);
/* Turns each backslash into a slash. */
void path_forward_slashes(char *path);

#endif
