/* What the readers of the formats share. */
#ifndef IMAGE_FORMATS_H
#define IMAGE_FORMATS_H

#include "image/image.h"

MUST_CHECK heddle_status decode_png(arena *memory, blob file, decoded_image *image);
MUST_CHECK heddle_status decode_jpeg(arena *memory, blob file, decoded_image *image);
MUST_CHECK heddle_status decode_exr(arena *memory, blob file, decoded_image *image);
/* TGA has no signature, so it is known by a header that makes sense. */
bool seems_targa(blob file);
MUST_CHECK heddle_status decode_targa(arena *memory, blob file, decoded_image *image);

static inline bool image_size_is_allowed(int64_t width, int64_t height) {
    return width >= 1 && height >= 1 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE &&
           width * height <= IMAGE_MAX_PIXELS;
}

/* Checks the size that a file claims, and then gives the image that size and its pixels. */
MUST_CHECK heddle_status image_allocate(arena *memory, int64_t width, int64_t height,
                                        pixel_depth depth, decoded_image *image);
size_t image_row_bytes(const decoded_image *image);
MUST_CHECK heddle_status image_fail_damaged(const char *format, const char *reason);

/* What exr.program.c writes. Floats [height, width, 4] follow if the size is allowed and there is
 * no problem. */
typedef struct exr_answer {
    int64_t width, height;
    char problem[128]; /* a whole message, or empty */
} exr_answer;

#endif
