#include "formats/array_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* To the end of the stream, so that a pipe will do. */
static bool read_stream(FILE *stream, file_bytes *file) {
    for (size_t room = 65536;; room *= 2) {
        unsigned char *larger = realloc(file->data, room + 1);
        if (!larger) {
            return false;
        }
        file->data = larger;
        file->size += fread(file->data + file->size, 1, room - file->size, stream);
        file->data[file->size] = 0;
        if (file->size < room) {
            return !ferror(stream);
        }
    }
}

static bool read_bytes(const char *path, file_bytes *file) {
    FILE *stream = fopen(path, "rbe");
    bool is_read = stream && read_stream(stream, file);
    int reason = errno;
    if (stream) {
        fclose(stream);
    }
    return is_read ||
           FAIL("cannot read %s: %s; check the file given to --feed", path, strerror(reason));
}

static bool decode(file_bytes *file, bool wants_indices, array_file *array) {
    const char *start = (const char *)file->data;
    if (starts_with(start, "\x93NUMPY")) {
        array->format = ARRAY_NPY;
        return npy_decode(file, array);
    }
    if (starts_with(start, "\x89PNG")) {
        array->format = ARRAY_PNG;
        return png_decode(file, wants_indices, array);
    }
    if (starts_with(start, "\x76\x2F\x31\x01")) {
        array->format = ARRAY_EXR;
        return exr_decode(file, array);
    }
    if (starts_with(start, "PK\x03\x04")) {
        return FAIL("%s is an archive, such as .npz; save one array with numpy.save", array->path);
    }
    return FAIL("%s is %s; give a PNG, EXR or NPY file", array->path,
                file->size == 0                      ? "empty"
                : starts_with(start, "\xFF\xD8\xFF") ? "a JPEG, which --feed does not read"
                                                     : "in no format that --feed reads");
}

bool array_file_read(const char *path, bool wants_indices, array_file *array) {
    *array = (array_file){.path = path};
    file_bytes file = {0};
    bool is_read = read_bytes(path, &file) && decode(&file, wants_indices, array);
    free(file.data);
    return is_read;
}

void array_file_free(array_file *array) {
    free(array->storage);
    array->storage = NULL;
}

bool array_file_allocate_picture(array_file *array, int64_t width, int64_t height, int channels) {
    if (width < 1 || height < 1 || width > ARRAY_MAX_PICTURE_PIXELS / height) {
        return FAIL("%s claims %" PRId64 " x %" PRId64 " pixels; give a picture of 1 to %d",
                    array->path, width, height, ARRAY_MAX_PICTURE_PIXELS);
    }
    array->rank = 3;
    array->shape[0] = height;
    array->shape[1] = width;
    array->shape[2] = channels;
    array->data = array->storage = calloc(width * height * channels, array->type.bits / 8);
    return array->storage || FAIL("the host has no memory for %s; free some", array->path);
}

bool array_file_refuse_damage(const array_file *array, const char *detail) {
    return FAIL("%s is damaged (%.*s); save or copy it again", array->path,
                (int)strcspn(detail, "\n"), detail);
}
