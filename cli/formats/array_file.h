/* The numbers in a PNG, EXR or NPY file. Failures print the command's error. */
#ifndef CLI_FORMATS_ARRAY_FILE_H
#define CLI_FORMATS_ARRAY_FILE_H

#include "console.h"

enum {
    ARRAY_MAX_AXES = 4,
    /* A picture's header alone can ask for any amount of memory. */
    ARRAY_MAX_PICTURE_PIXELS = 16384 * 16384
};

typedef enum array_format { ARRAY_NPY, ARRAY_PNG, ARRAY_EXR } array_format;

typedef struct array_file {
    const char *path;
    array_format format;
    DLDataType type;
    int rank; /* a picture is [height, width, channels] */
    int64_t shape[ARRAY_MAX_AXES];
    bool is_fortran_order;     /* the first axis varies fastest */
    bool is_indexed;           /* a PNG with a palette, or with fewer than 8 bits */
    const unsigned char *data; /* in the host's byte order, inside `storage` */
    unsigned char *storage;
} array_file;

/* Tells the format by the contents. `wants_indices` takes an indexed PNG's stored numbers in place
 * of their colours. Free the array even if this fails. */
bool array_file_read(const char *path, bool wants_indices, array_file *array);
void array_file_free(array_file *array);

/* ---- For the readers of each format ---- */

typedef struct file_bytes {
    unsigned char *data; /* followed by a zero */
    size_t size;
} file_bytes;

/* This one takes the bytes over. */
bool npy_decode(file_bytes *file, array_file *array);
bool png_decode(const file_bytes *file, bool wants_indices, array_file *array);
bool exr_decode(const file_bytes *file, array_file *array);

/* Needs `path` and `type`. The pixels are zeros. */
bool array_file_allocate_picture(array_file *array, int64_t width, int64_t height, int channels);
bool array_file_refuse_damage(const array_file *array, const char *detail);

#endif
