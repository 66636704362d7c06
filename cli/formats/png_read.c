/* Reading a PNG's stored levels, with no gamma or colour profile applied. */
#include <png.h>
#include <stdio.h>

#include "formats/array_file.h"

typedef struct png_source {
    const file_bytes *file;
    size_t position;
    char complaint[200];
} png_source;

static void note_error(png_structp reader, png_const_charp message) {
    png_source *source = png_get_error_ptr(reader);
    snprintf(source->complaint, sizeof source->complaint, "%s", message);
    png_longjmp(reader, 1);
}

/* They are about chunks that hold no pixels. */
static void ignore_warning(png_structp reader, png_const_charp message) {
    (void)reader;
    (void)message;
}

static void take_bytes(png_structp reader, png_bytep destination, size_t count) {
    png_source *source = png_get_io_ptr(reader);
    if (count > source->file->size - source->position) {
        png_error(reader, "it ends early");
    }
    memcpy(destination, source->file->data + source->position, count);
    source->position += count;
}

static bool read_pixels(png_structp reader, png_infop header, bool wants_indices,
                        array_file *array) {
    png_read_info(reader, header);
    array->is_indexed = png_get_color_type(reader, header) == PNG_COLOR_TYPE_PALETTE ||
                        png_get_bit_depth(reader, header) < 8;
    if (array->is_indexed && wants_indices) {
        png_set_packing(reader);
    } else {
        png_set_expand(reader);
    }
    png_set_swap(reader); /* 16-bit levels are stored with the high byte first */
    int passes = png_set_interlace_handling(reader);
    png_read_update_info(reader, header);
    array->type = (DLDataType){kDLUInt, png_get_bit_depth(reader, header), 1};
    int64_t height = png_get_image_height(reader, header);
    if (!array_file_allocate_picture(array, png_get_image_width(reader, header), height,
                                     png_get_channels(reader, header))) {
        return false;
    }
    for (int pass = 0; pass < passes; pass++) {
        for (int64_t row = 0; row < height; row++) {
            png_read_row(reader, array->storage + row * png_get_rowbytes(reader, header), NULL);
        }
    }
    png_read_end(reader, NULL);
    return true;
}

static bool read_guarded(png_structp reader, png_infop header, bool wants_indices,
                         array_file *array) {
    if (setjmp(png_jmpbuf(reader))) {
        return array_file_refuse_damage(array,
                                        ((png_source *)png_get_error_ptr(reader))->complaint);
    }
    return read_pixels(reader, header, wants_indices, array);
}

bool png_decode(const file_bytes *file, bool wants_indices, array_file *array) {
    png_source source = {.file = file};
    png_structp reader =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, note_error, ignore_warning);
    png_infop header = png_create_info_struct(reader);
    png_set_read_fn(reader, &source, take_bytes);
    bool is_read = header ? read_guarded(reader, header, wants_indices, array)
                          : FAIL("the host has no memory for %s; free some", array->path);
    png_destroy_read_struct(&reader, &header, NULL);
    return is_read;
}
