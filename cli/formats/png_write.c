/* Saving a picture as PNG. */
#include <png.h>

#include "batch.h"
#include "files.h"

/* libpng's own handlers print, and the command has one message for a failure. */
static void stop_quietly(png_structp writer, png_const_charp message) {
    (void)message;
    png_longjmp(writer, 1);
}

static void ignore_warning(png_structp writer, png_const_charp message) {
    (void)writer;
    (void)message;
}

static bool encode(png_structp writer, png_infop header, FILE *stream, const picture *image) {
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                      PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(writer))) {
        return false;
    }
    png_init_io(writer, stream);
    png_set_user_limits(writer, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Encoding takes longer than rendering, so it is set for speed. */
    png_set_compression_level(writer, 2);
    png_set_filter(writer, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_IHDR(writer, header, image->grid.width, image->grid.height, 8 * image->lane_bytes,
                 color_types[image->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    png_write_info(writer, header);
    png_set_swap(writer); /* 16-bit levels are stored with the high byte first */
    for (size_t row = 0; row < image->grid.height; row++) {
        png_write_row(writer, image->pixels + row * png_get_rowbytes(writer, header));
    }
    png_write_end(writer, NULL);
    return true;
}

static bool write_png(FILE *stream, const void *contents) {
    png_structp writer =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, stop_quietly, ignore_warning);
    png_infop header = png_create_info_struct(writer);
    bool written = header && encode(writer, header, stream, contents);
    png_destroy_write_struct(&writer, &header);
    return written;
}

bool picture_write(const char *path, const picture *image) {
    return file_write(path, write_png, image);
}
