#include <stdio.h>
#include <string.h>

#include "image/formats.h"

/* Stands for stderr in the private copies of the decoders' archives: see cmake/Image.cmake. Only
 * their default error handlers name it, and those are replaced. */
FILE *image_stderr;

size_t image_row_bytes(const decoded_image *image) {
    static const size_t channel_bytes[] = {
        [PIXELS_UINT8] = 1, [PIXELS_UINT16] = 2, [PIXELS_FLOAT] = 4};
    return channel_bytes[image->depth] * 4 * image->width;
}

heddle_status image_allocate(arena *memory, int64_t width, int64_t height, pixel_depth depth,
                             decoded_image *image) {
    if (!image_size_is_allowed(width, height)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "it has %lld x %lld pixels, and the limits are %d along a side and 2^27 in "
                    "all; scale it down",
                    (long long)width, (long long)height, IMAGE_MAX_SIDE);
    }
    *image = (decoded_image){.width = (uint32_t)width, .height = (uint32_t)height, .depth = depth};
    image->pixels = arena_allocate(memory, image->height, image_row_bytes(image));
    return HEDDLE_OK;
}

heddle_status image_fail_damaged(const char *format, const char *reason) {
    return FAIL(HEDDLE_ERROR_SCENE, "it is a damaged %s file (%s); save it anew", format, reason);
}

heddle_status image_decode(arena *memory, blob file, decoded_image *image) {
    static const struct {
        const char *signature;
        heddle_status (*decode)(arena *memory, blob file, decoded_image *image);
    } formats[] = {
        {"\x89PNG", decode_png}, {"\xFF\xD8\xFF", decode_jpeg}, {"\x76\x2F\x31\x01", decode_exr}};
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        size_t length = strlen(formats[index].signature);
        if (file.size >= length && memcmp(file.data, formats[index].signature, length) == 0) {
            return formats[index].decode(memory, file, image);
        }
    }
    if (seems_targa(file)) {
        return decode_targa(memory, file, image);
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "it is not a PNG, JPEG or EXR file, or a TGA without a "
                                          "palette; convert it to one of those");
}
