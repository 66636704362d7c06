/* Turning a batch of images of any type into one picture. */
#include <stdlib.h>
#include <string.h>

#include "pictures/painter.h"

/* No gray looks like it. */
static const unsigned char non_finite_color[3] = {32, 64, 160};

static void paint_as_is(const painter *source, const unsigned char *pixel, unsigned char *out) {
    memcpy(out, pixel, source->channels * source->lane_bytes);
}

/* Adds 32,768 to each 16-bit lane, by its high byte. */
static void paint_shifted(const painter *source, const unsigned char *pixel, unsigned char *out) {
    paint_as_is(source, pixel, out);
    for (size_t channel = 0; channel < source->channels; channel++) {
        out[2 * channel + 1] ^= 0x80U;
    }
}

static void paint_scaled(const painter *source, const unsigned char *pixel, unsigned char *out) {
    double value = number_read(source->type, pixel);
    if (!isfinite(value)) {
        memcpy(out, non_finite_color, sizeof non_finite_color);
        return;
    }
    /* Halving keeps the widest range of doubles finite. */
    double span = source->most[0] / 2 - source->least[0] / 2;
    memset(out, to_byte(span > 0 ? (value / 2 - source->least[0] / 2) / span : value != 0), 3);
}

static void paint_clamped(const painter *source, const unsigned char *pixel, unsigned char *out) {
    for (size_t channel = 0; channel < source->channels; channel++) {
        out[channel] = to_byte(lane_of(source, pixel, channel));
    }
}

/* Each step multiplies by an odd number, which permutes the 2^24 colours. So ids below 2^24 all
 * differ, higher bytes and further channels are mixed in, and zero stays black. */
void color_of_id(const unsigned char *id, size_t bytes, unsigned char out[3]) {
    uint32_t color = 0;
    for (size_t group = (bytes + 2) / 3; group-- > 0;) {
        uint32_t part = 0;
        memcpy(&part, id + 3 * group, bytes - 3 * group < 3 ? bytes - 3 * group : 3);
        color = (color + part) * 0x9E3779U;
    }
    out[0] = (unsigned char)(color >> 16U);
    out[1] = (unsigned char)(color >> 8U);
    out[2] = (unsigned char)color;
}

static void paint_id(const painter *source, const unsigned char *pixel, unsigned char *out) {
    color_of_id(pixel, source->channels * source->lane_bytes, out);
}

static void measure_level(painter *source, const unsigned char *pixel) {
    widen_range(source, 0, lane_of(source, pixel, 0));
}

static painter choose_painter(const batch *values) {
    const DLTensor *view = &values->info.view;
    painter source = {.type = view->dtype,
                      .channels = view->shape[3],
                      .lane_bytes = view->dtype.bits / 8,
                      .least = {INFINITY, INFINITY, INFINITY},
                      .most = {-INFINITY, -INFINITY, -INFINITY},
                      .paint = paint_id,
                      .painted_channels = 3,
                      .painted_lane_bytes = 1};
    if (painter_choose_by_meaning(values, &source)) {
        return source;
    }
    if (source.type.code == kDLFloat) {
        source.measure = source.channels == 1 ? measure_level : NULL;
        source.paint = source.channels == 1 ? paint_scaled : paint_clamped;
        source.painted_channels = source.channels == 4 ? 4 : 3;
    } else if (is_unsigned_of(source.type, 8) || source.type.bits == 16) {
        source.paint = source.type.code == kDLInt ? paint_shifted : paint_as_is;
        source.painted_channels = (int)source.channels;
        source.painted_lane_bytes = (int)source.lane_bytes;
    }
    return source;
}

bool picture_is_possible(const batch *values) {
    const DLTensor *view = &values->info.view;
    return values->info.is_image && values->info.bytes > 0 && view->ndim == 4 &&
           view->shape[3] <= 4 && view->dtype.code != kDLBfloat;
}

tiling tiling_of(const batch *values) {
    const int64_t *shape = values->info.view.shape;
    size_t envs = shape[0], height = shape[1], width = shape[2];
    size_t room = height * width < PICTURE_MAX_PIXELS ? PICTURE_MAX_PIXELS / (height * width) : 1;
    room = room < PICTURE_MAX_TILES ? room : PICTURE_MAX_TILES;
    size_t tiles = envs < room ? envs : room, columns = (size_t)ceil(sqrt((double)tiles));
    return (tiling){.tiles = tiles,
                    .columns = columns,
                    .tile_width = width,
                    .tile_height = height,
                    .width = columns * width,
                    .height = (tiles + columns - 1) / columns * height};
}

size_t tiling_find_row(const tiling *grid, size_t row) {
    size_t tile = row / grid->tile_height;
    size_t top = tile / grid->columns * grid->tile_height + row % grid->tile_height;
    return top * grid->width + tile % grid->columns * grid->tile_width;
}

bool picture_make(const batch *values, picture *made) {
    painter source = choose_painter(values);
    const tiling grid = tiling_of(values);
    size_t rows = grid.tiles * grid.tile_height;
    size_t pixel_bytes = (size_t)source.painted_channels * source.painted_lane_bytes;
    *made = (picture){.grid = grid,
                      .channels = source.painted_channels,
                      .lane_bytes = source.painted_lane_bytes,
                      .pixels = calloc(grid.width * grid.height, pixel_bytes)};
    if (!made->pixels) {
        return FAIL("%s: the host has no memory for a picture of %zu x %zu; use --format npy",
                    values->info.name, grid.width, grid.height);
    }
    for (size_t index = 0; source.measure && index < rows * grid.tile_width; index++) {
        source.measure(&source, values->data + index * source.channels * source.lane_bytes);
    }
    const unsigned char *pixel = values->data;
    for (size_t row = 0; row < rows; row++) {
        unsigned char *out = made->pixels + tiling_find_row(&grid, row) * pixel_bytes;
        for (size_t x = 0; x < grid.tile_width; x++) {
            source.paint(&source, pixel, out + x * pixel_bytes);
            pixel += source.channels * source.lane_bytes;
        }
    }
    made->has_no_finite_pixel = source.paint == paint_scaled && source.least[0] > source.most[0];
    return true;
}
