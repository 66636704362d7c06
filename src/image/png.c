/* Decodes with libpng, which reports an error by a jump. */
#include <math.h>
#include <string.h>

#include <png.h>

#include "image/formats.h"

static void take_bytes(png_structp reader, png_bytep bytes, size_t count) {
    blob *rest = png_get_io_ptr(reader);
    if (count > rest->size) {
        png_error(reader, "it ends too soon");
    }
    memcpy(bytes, rest->data, count);
    *rest = (blob){rest->data + count, rest->size - count};
}

static void stop_reading(png_structp reader, png_const_charp reason) {
    png_longjmp(reader, (int)image_fail_damaged("PNG", reason));
}

static void ignore_warning(png_structp reader, png_const_charp reason) {
    (void)reader;
    (void)reason;
}

/* libpng also gives a gamma for a file that is marked as sRGB. */
static bool seems_srgb(png_structp reader, png_infop header) {
    double gamma = 0;
    png_get_gAMA(reader, header, &gamma);
    if (fabs(gamma - 1 / 2.2) < 0.1 || fabs(gamma - 1) < 0.1) {
        return gamma < 0.7;
    }
    return png_get_bit_depth(reader, header) <= 8 &&
           (png_get_color_type(reader, header) & (unsigned)PNG_COLOR_MASK_COLOR);
}

static heddle_status read_pixels(png_structp reader, png_infop header, arena *memory,
                                 decoded_image *image) {
    png_read_info(reader, header);
    TRY(image_allocate(
        memory, png_get_image_width(reader, header), png_get_image_height(reader, header),
        png_get_bit_depth(reader, header) > 8 ? PIXELS_UINT16 : PIXELS_UINT8, image));
    image->seems_srgb = seems_srgb(reader, header);
    png_set_expand(reader);
    png_set_gray_to_rgb(reader);
    png_set_add_alpha(reader, UINT16_MAX, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        png_set_swap(reader);
    }
    int passes = png_set_interlace_handling(reader);
    png_read_update_info(reader, header);
    size_t row_bytes = image_row_bytes(image);
    if (png_get_rowbytes(reader, header) != row_bytes) {
        return image_fail_damaged("PNG", "its kind of pixel is unknown");
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < image->height; row++) {
            png_read_row(reader, (png_bytep)image->pixels + row * row_bytes, NULL);
        }
    }
    return HEDDLE_OK;
}

static heddle_status read_guarded(png_structp reader, png_infop header, arena *memory,
                                  decoded_image *image) {
    if (setjmp(png_jmpbuf(reader))) {
        return HEDDLE_ERROR_SCENE;
    }
    return read_pixels(reader, header, memory, image);
}

heddle_status decode_png(arena *memory, blob file, decoded_image *image) {
    png_structp reader =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, stop_reading, ignore_warning);
    png_infop header = png_create_info_struct(reader);
    png_set_read_fn(reader, &file, take_bytes);
    /* Ours are checked once the header is read, in better words. */
    png_set_user_limits(reader, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    heddle_status status = header ? read_guarded(reader, header, memory, image)
                                  : FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "libpng could not start");
    png_destroy_read_struct(&reader, &header, NULL);
    return status;
}
