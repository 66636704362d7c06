/* What a build without tinyexr says of EXR files. */
#include "batch.h"
#include "formats/array_file.h"

static bool refuse(const char *path) {
    return FAIL("%s: this build of Heddle has no EXR; use NPY, or install tinyexr "
                "(libtinyexr-dev) and build again",
                path);
}

bool exr_decode(const file_bytes *file, array_file *array) {
    (void)file;
    return refuse(array->path);
}

bool exr_write(const char *path, const batch *values) {
    (void)values;
    return refuse(path);
}
