/* TGA: a header, and then rows of gray, BGR or BGRA bytes, which may come in runs. */
#include "image/formats.h"

enum { HEADER_BYTES = 18, TYPE_COLOR = 2, TYPE_GRAY = 3, MOST_IN_RUN = 128 };
enum {
    AT_NAME_BYTES,
    AT_HAS_PALETTE,
    AT_TYPE,
    AT_WIDTH = 12,
    AT_HEIGHT = 14,
    AT_BITS = 16,
    AT_FLAGS
};
/* A bit of the type, and the bits of the flags. */
#define TYPE_RUNS 0x08U
#define ALPHA_BITS 0x0fU
#define FROM_RIGHT 0x10U
#define FROM_TOP 0x20U

bool seems_targa(blob file) {
    const uint8_t *header = (const uint8_t *)file.data;
    if (file.size < HEADER_BYTES || header[AT_HAS_PALETTE]) {
        return false;
    }
    unsigned type = header[AT_TYPE] & ~TYPE_RUNS;
    return (type == TYPE_GRAY && header[AT_BITS] == 8) ||
           (type == TYPE_COLOR && (header[AT_BITS] == 24 || header[AT_BITS] == 32));
}

/* `index` counts pixels in the order of the file. */
static void put_pixel(const uint8_t *header, const uint8_t *given, size_t index,
                      const decoded_image *image) {
    size_t row = index / image->width;
    size_t column = index % image->width;
    row = header[AT_FLAGS] & FROM_TOP ? row : image->height - 1 - row;
    column = header[AT_FLAGS] & FROM_RIGHT ? image->width - 1 - column : column;
    uint8_t *pixel = (uint8_t *)image->pixels + (row * image->width + column) * 4;
    for (int channel = 0; channel < 3; channel++) {
        pixel[channel] = given[header[AT_BITS] == 8 ? 0 : 2 - channel];
    }
    pixel[3] = header[AT_BITS] == 32 && (header[AT_FLAGS] & ALPHA_BITS) ? given[3] : UINT8_MAX;
}

heddle_status decode_targa(arena *memory, blob file, decoded_image *image) {
    const uint8_t *bytes = (const uint8_t *)file.data;
    size_t width = bytes[AT_WIDTH] + 256U * bytes[AT_WIDTH + 1];
    size_t height = bytes[AT_HEIGHT] + 256U * bytes[AT_HEIGHT + 1];
    size_t size = bytes[AT_BITS] / 8U;
    size_t total = width * height;
    if (total / MOST_IN_RUN > file.size) {
        return image_fail_damaged("TGA", "it ends early");
    }
    TRY(image_allocate(memory, (int64_t)width, (int64_t)height, PIXELS_UINT8, image));
    image->seems_srgb = size > 1;
    size_t at = HEADER_BYTES + (size_t)bytes[AT_NAME_BYTES];
    for (size_t done = 0; done < total;) {
        bool has_runs = (bytes[AT_TYPE] & TYPE_RUNS) && at < file.size;
        bool repeats = has_runs && bytes[at] >= MOST_IN_RUN;
        size_t count = has_runs ? bytes[at++] % MOST_IN_RUN + 1U : total;
        size_t used = (repeats ? 1 : count) * size;
        if (at + used > file.size || count > total - done) {
            return image_fail_damaged("TGA", "its pixels do not match its size");
        }
        for (size_t index = 0; index < count; index++) {
            put_pixel(bytes, bytes + at + (repeats ? 0 : index * size), done++, image);
        }
        at += used;
    }
    return HEDDLE_OK;
}
