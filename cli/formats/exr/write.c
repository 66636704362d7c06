/* Saving a batch of images as one OpenEXR picture, with tinyexr. */
#include <stdlib.h>

#include <tinyexr.h>

#include "batch.h"
#include "files.h"
#include "formats/array_file.h"
#include "formats/numbers.h"

typedef struct exr_picture {
    tiling grid;
    int channels;
    DLDataType type;          /* half, float or uint32 */
    unsigned char *planes[4]; /* [height][width] each; the channels from the last to the first */
} exr_picture;

static bool is_color(const DLTensor *view) {
    return is_unsigned_of(view->dtype, 8) && view->shape[3] >= 3;
}

static DLDataType choose_type(const DLTensor *view) {
    if (is_color(view) || (view->dtype.code == kDLFloat && view->dtype.bits == 16)) {
        return (DLDataType){kDLFloat, 16, 1};
    }
    return (DLDataType){view->dtype.code == kDLUInt && view->dtype.bits <= 32 ? kDLUInt : kDLFloat,
                        32, 1};
}

static void fill_plane(const batch *values, const exr_picture *image, int channel) {
    const DLTensor *view = &values->info.view;
    double levels[256]; /* of an 8-bit colour, whose light is linear in an EXR */
    for (int level = 0; level < 256; level++) {
        levels[level] = channel < 3 ? srgb_decode(level / 255.0) : level / 255.0;
    }
    size_t lane_bytes = view->dtype.bits / 8, plane_bytes = image->type.bits / 8;
    const unsigned char *lane = values->data + channel * lane_bytes;
    for (size_t row = 0; row < image->grid.tiles * view->shape[1]; row++) {
        unsigned char *out = image->planes[image->channels - 1 - channel] +
                             tiling_find_row(&image->grid, row) * plane_bytes;
        for (int64_t x = 0; x < view->shape[2]; x++, lane += image->channels * lane_bytes) {
            number_write(image->type,
                         is_color(view) ? levels[*lane] : number_read(view->dtype, lane),
                         out + x * plane_bytes);
        }
    }
}

static bool write_bytes(FILE *stream, const void *contents) {
    const file_bytes *file = contents;
    return file->size > 0 && fwrite(file->data, file->size, 1, stream) == 1;
}

static bool encode(const char *path, exr_picture *image) {
    /* The format lists channels in alphabetical order. */
    static const char *const names[] = {"Y", "GR", "BGR", "ABGR"};
    EXRChannelInfo channels[4] = {0};
    int types[4];
    for (int index = 0; index < image->channels; index++) {
        channels[index].name[0] = names[image->channels - 1][index];
        types[index] = image->type.code == kDLUInt ? TINYEXR_PIXELTYPE_UINT
                       : image->type.bits == 16    ? TINYEXR_PIXELTYPE_HALF
                                                   : TINYEXR_PIXELTYPE_FLOAT;
    }
    const EXRHeader header = {.channels = channels,
                              .pixel_types = types,
                              .requested_pixel_types = types,
                              .num_channels = image->channels,
                              .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP};
    const EXRImage planar = {.images = image->planes,
                             .width = (int)image->grid.width,
                             .height = (int)image->grid.height,
                             .num_channels = image->channels};
    file_bytes file = {0};
    file.size = SaveEXRImageToMemory(&planar, &header, &file.data, NULL);
    bool is_written = file_write(path, write_bytes, &file);
    free(file.data);
    return is_written;
}

bool exr_write(const char *path, const batch *values) {
    const DLTensor *view = &values->info.view;
    exr_picture image = {
        .grid = tiling_of(values), .channels = (int)view->shape[3], .type = choose_type(view)};
    size_t plane_bytes = image.grid.width * image.grid.height * (image.type.bits / 8);
    unsigned char *planes = calloc(plane_bytes, image.channels);
    if (!planes) {
        return FAIL("%s: the host has no memory for a picture of %zu x %zu; use --format npy",
                    values->info.name, image.grid.width, image.grid.height);
    }
    for (int channel = 0; channel < image.channels; channel++) {
        image.planes[image.channels - 1 - channel] =
            planes + (image.channels - 1 - channel) * plane_bytes;
        fill_plane(values, &image, channel);
    }
    bool is_written = encode(path, &image);
    free(planes);
    return is_written;
}
