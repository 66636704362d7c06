/* Turning a batch of images of any type into one 8-bit picture. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "batch.h"

/* No gray looks like it. */
static const unsigned char non_finite_color[3] = {32, 64, 160};

typedef struct painter painter;
typedef void (*paint_pixel)(const painter *source, const unsigned char *pixel, unsigned char *out);

struct painter {
    DLDataType type;
    size_t height, width, channels, lane_bytes; /* of one environment's image */
    double least, most; /* the finite range, for a float image with one channel */
    paint_pixel paint;
    int painted_channels;
};

static double half_to_double(uint16_t half) {
    unsigned exponent = half / 1024U % 32, fraction = half % 1024U;
    double size = exponent ? ldexp(1024 + fraction, (int)exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) {
        size = fraction ? NAN : INFINITY;
    }
    return half >= 0x8000 ? -size : size;
}

static double read_real(const painter *source, const unsigned char *lane) {
    union {
        uint16_t half;
        float single;
        double real;
    } stored;
    memcpy(&stored, lane, source->lane_bytes);
    if (source->type.bits == 16) {
        return half_to_double(stored.half);
    }
    return source->type.bits == 32 ? stored.single : stored.real;
}

/* Clamps to [0, 1]; NaN gives 0. */
static unsigned char to_byte(double level) {
    return level > 0 ? (unsigned char)lrint(fmin(level, 1) * 255) : 0;
}

static void paint_bytes(const painter *source, const unsigned char *pixel, unsigned char *out) {
    memcpy(out, pixel, source->channels);
}

static void paint_scaled(const painter *source, const unsigned char *pixel, unsigned char *out) {
    double value = read_real(source, pixel);
    if (!isfinite(value)) {
        memcpy(out, non_finite_color, sizeof non_finite_color);
        return;
    }
    /* Halving keeps the widest range of doubles finite. */
    double span = source->most / 2 - source->least / 2;
    memset(out, to_byte(span > 0 ? (value / 2 - source->least / 2) / span : value != 0), 3);
}

static void paint_clamped(const painter *source, const unsigned char *pixel, unsigned char *out) {
    for (size_t channel = 0; channel < source->channels; channel++) {
        out[channel] = to_byte(read_real(source, pixel + channel * source->lane_bytes));
    }
}

/* Each step multiplies by an odd number, which permutes the 2^24 colours. So ids below 2^24 all
 * differ, higher bytes and further channels are mixed in, and zero stays black. */
static void paint_id(const painter *source, const unsigned char *pixel, unsigned char *out) {
    size_t bytes = source->channels * source->lane_bytes;
    uint32_t color = 0;
    for (size_t group = (bytes + 2) / 3; group-- > 0;) {
        uint32_t part = 0;
        memcpy(&part, pixel + 3 * group, bytes - 3 * group < 3 ? bytes - 3 * group : 3);
        color = (color + part) * 0x9E3779U;
    }
    out[0] = (unsigned char)(color >> 16U);
    out[1] = (unsigned char)(color >> 8U);
    out[2] = (unsigned char)color;
}

static void find_finite_range(painter *source, const unsigned char *data, size_t count) {
    source->least = INFINITY;
    source->most = -INFINITY;
    for (size_t index = 0; index < count; index++) {
        double value = read_real(source, data + index * source->lane_bytes);
        if (isfinite(value)) {
            source->least = fmin(source->least, value);
            source->most = fmax(source->most, value);
        }
    }
}

static painter choose_painter(const DLTensor *view) {
    painter source = {.type = view->dtype,
                      .height = view->shape[1],
                      .width = view->shape[2],
                      .channels = view->shape[3],
                      .lane_bytes = view->dtype.bits / 8,
                      .paint = paint_id,
                      .painted_channels = 3};
    if (source.type.code == kDLUInt && source.type.bits == 8) {
        source.paint = paint_bytes;
        source.painted_channels = (int)source.channels;
    } else if (source.type.code == kDLFloat) {
        source.paint = source.channels == 1 ? paint_scaled : paint_clamped;
        source.painted_channels = source.channels == 4 ? 4 : 3;
    }
    return source;
}

bool picture_is_possible(const batch *values) {
    const DLTensor *view = &values->info.view;
    return values->info.is_image && values->info.bytes > 0 && view->ndim == 4 &&
           view->shape[3] <= 4 && view->dtype.code != kDLBfloat;
}

bool picture_make(const batch *values, picture *made) {
    painter source = choose_painter(&values->info.view);
    size_t tile_pixels = source.height * source.width;
    size_t room = tile_pixels < PICTURE_MAX_PIXELS ? PICTURE_MAX_PIXELS / tile_pixels : 1;
    room = room < PICTURE_MAX_TILES ? room : PICTURE_MAX_TILES;
    size_t envs = values->info.view.shape[0], tiles = envs < room ? envs : room;
    size_t columns = (size_t)ceil(sqrt((double)tiles));
    *made = (picture){.width = columns * source.width,
                      .height = (tiles + columns - 1) / columns * source.height,
                      .tiles = tiles,
                      .channels = source.painted_channels};
    made->pixels = calloc(made->width * made->height, made->channels);
    if (!made->pixels) {
        return FAIL("%s: the host has no memory for a picture of %zu x %zu; use --format npy",
                    values->info.name, made->width, made->height);
    }
    if (source.paint == paint_scaled) {
        find_finite_range(&source, values->data, tiles * tile_pixels);
    }
    const unsigned char *pixel = values->data;
    for (size_t tile = 0; tile < tiles; tile++) {
        for (size_t y = 0; y < source.height; y++) {
            size_t row = tile / columns * source.height + y, left = tile % columns * source.width;
            unsigned char *out = made->pixels + (row * made->width + left) * made->channels;
            for (size_t x = 0; x < source.width; x++) {
                source.paint(&source, pixel, out + x * made->channels);
                pixel += source.channels * source.lane_bytes;
            }
        }
    }
    made->has_no_finite_pixel = source.least > source.most;
    return true;
}
