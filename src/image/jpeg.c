/* Decodes with libjpeg-turbo, whose error handler must not return. */
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "image/formats.h"

/* Each scan of a progressive file visits every pixel, and may take only a few bytes. */
enum { MOST_SCANS = 500 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
} jpeg_reader;

static void stop_reading(j_common_ptr decoder) {
    char reason[JMSG_LENGTH_MAX];
    decoder->err->format_message(decoder, reason);
    longjmp(((jpeg_reader *)decoder)->escape, (int)image_fail_damaged("JPEG", reason));
}

/* The library only warns of lost pixels, and makes some up. These warnings lose none. */
static void judge_message(j_common_ptr decoder, int level) {
    int code = decoder->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL) {
        stop_reading(decoder);
    }
}

static void count_scans(j_common_ptr decoder) {
    jpeg_reader *reader = (jpeg_reader *)decoder;
    if (reader->decoder.input_scan_number > MOST_SCANS) {
        longjmp(reader->escape, (int)image_fail_damaged("JPEG", "it has too many scans"));
    }
}

/* Files hold what each ink leaves of the light. */
static void convert_inks(uint8_t *row, size_t width) {
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int channel = 0; channel < 3; channel++) {
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
        }
        pixel[3] = UINT8_MAX;
    }
}

static heddle_status read_pixels(jpeg_reader *reader, arena *memory, blob file,
                                 decoded_image *image) {
    j_decompress_ptr decoder = &reader->decoder;
    jpeg_create_decompress(decoder);
    decoder->progress = &reader->progress;
    jpeg_mem_src(decoder, (const unsigned char *)file.data, file.size);
    jpeg_read_header(decoder, TRUE);
    TRY(image_allocate(memory, decoder->image_width, decoder->image_height, PIXELS_UINT8, image));
    image->seems_srgb = decoder->num_components >= 3;
    bool has_inks = decoder->out_color_space == JCS_CMYK;
    decoder->out_color_space = has_inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    for (size_t index = 0; index < image->height; index++) {
        JSAMPROW row = (JSAMPROW)image->pixels + index * image_row_bytes(image);
        jpeg_read_scanlines(decoder, &row, 1);
        if (has_inks) {
            convert_inks(row, image->width);
        }
    }
    return HEDDLE_OK;
}

static heddle_status read_guarded(jpeg_reader *reader, arena *memory, blob file,
                                  decoded_image *image) {
    if (setjmp(reader->escape)) {
        return HEDDLE_ERROR_SCENE;
    }
    return read_pixels(reader, memory, file, image);
}

heddle_status decode_jpeg(arena *memory, blob file, decoded_image *image) {
    jpeg_reader reader = {.progress = {.progress_monitor = count_scans}};
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = stop_reading;
    reader.errors.emit_message = judge_message;
    heddle_status status = read_guarded(&reader, memory, file, image);
    jpeg_destroy_decompress(&reader.decoder);
    return status;
}
