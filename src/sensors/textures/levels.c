#include "sensors/textures/levels.h"

#include <string.h>

#define LARGEST_TEXEL 65504.0F

static uint32_t side_at(uint32_t side, uint32_t level) {
    return side >> level ? side >> level : 1;
}

level_place find_level(const texture_image *image, uint32_t level) {
    level_place place = {.end = image->levels * (sizeof(texture_level) / sizeof(uint64_t))};
    for (uint32_t index = 0; index <= level; index++) {
        place.width = side_at(image->width, index);
        place.height = side_at(image->height, index);
        place.first = place.end;
        place.end += (size_t)(place.width + 2) * (place.height + 2);
    }
    return place;
}

/* The nearest finite half; 0 for NaN. */
static uint64_t half_bits(float value) {
    float size = fabsf(value) > 0 ? kernel_min(fabsf(value), LARGEST_TEXEL) : 0;
    /* Adding 2^13 times its power of two leaves the ten bits of a half, rounded, at the end. */
    uint32_t power = kernel_bits_of(kernel_max(size, 0x1p-14F)) >> 23U;
    uint32_t addend = (power + 13) << 23U;
    uint32_t steps = kernel_bits_of(size + kernel_float_of(addend)) - addend;
    return (((power - 113) << 10U) + steps) | (value < 0 ? 0x8000U : 0);
}

static uint64_t pack_texel(const float channels[4]) {
    return half_bits(channels[0]) | half_bits(channels[1]) << 16U | half_bits(channels[2]) << 32U |
           half_bits(channels[3]) << 48U;
}

/* ---- The finest level ---- */

/* The half for each number that a file of whole numbers can hold. */
static const uint16_t *make_table(arena *memory, pixel_depth depth, bool is_srgb) {
    uint32_t most = depth == PIXELS_UINT8 ? UINT8_MAX : UINT16_MAX;
    uint16_t *table = ARENA_NEW(memory, uint16_t, most + 1);
    for (uint32_t number = 0; number <= most; number++) {
        double value = (double)number / most;
        if (is_srgb) {
            value = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
        }
        table[number] = (uint16_t)half_bits((float)value);
    }
    return table;
}

static uint64_t number_at(const decoded_image *source, const uint16_t *table, size_t index) {
    return table[source->depth == PIXELS_UINT8 ? ((const uint8_t *)source->pixels)[index]
                                               : ((const uint16_t *)source->pixels)[index]];
}

static void convert_whole_numbers(arena *memory, const decoded_image *source, bool is_srgb,
                                  const level_place *place, uint64_t *texels) {
    const uint16_t *colors = make_table(memory, source->depth, is_srgb);
    const uint16_t *alphas = make_table(memory, source->depth, false);
    for (size_t row = 0, at = 0; row < place->height; row++) {
        uint64_t *out = texels + place->first + level_offset(place, 0, place->height - 1 - row);
        for (size_t column = 0; column < place->width; column++, at += 4) {
            out[column] = number_at(source, colors, at) | number_at(source, colors, at + 1) << 16U |
                          number_at(source, colors, at + 2) << 32U |
                          number_at(source, alphas, at + 3) << 48U;
        }
    }
}

/* Returns whether any was too large. */
static bool convert_floats(const float *pixel, const level_place *place, uint64_t *texels) {
    bool is_clipped = false;
    for (size_t row = 0; row < place->height; row++) {
        uint64_t *out = texels + place->first + level_offset(place, 0, place->height - 1 - row);
        for (size_t column = 0; column < place->width; column++, pixel += 4) {
            out[column] = pack_texel(pixel);
            is_clipped = is_clipped || pixel[0] > LARGEST_TEXEL || pixel[1] > LARGEST_TEXEL ||
                         pixel[2] > LARGEST_TEXEL;
        }
    }
    return is_clipped;
}

/* ---- The coarser levels ---- */

/* Along one axis, the finer texels that a coarser one covers, from twice its own position on. */
typedef struct coverage {
    uint32_t count;
    float shares[3];
} coverage;

/* An odd side does not halve, so its texels are shared out by area, which keeps the mean. */
static coverage cover(uint32_t fine_side, uint32_t position) {
    if (fine_side == 1) {
        return (coverage){1, {1}};
    }
    if (fine_side % 2 == 0) {
        return (coverage){2, {0.5F, 0.5F}};
    }
    uint32_t coarse_side = fine_side / 2;
    float part = 1 / (float)fine_side;
    return (coverage){3,
                      {(float)(coarse_side - position) * part, (float)coarse_side * part,
                       (float)(position + 1) * part}};
}

static uint64_t average(const uint64_t *corner, size_t pitch, coverage across, coverage up) {
    texel mean = {{0, 0, 0}, 0};
    for (size_t row = 0; row < up.count; row++) {
        for (size_t column = 0; column < across.count; column++) {
            mean = texel_add(mean, corner[row * pitch + column],
                             up.shares[row] * across.shares[column]);
        }
    }
    return pack_texel((float[]){mean.color.x, mean.color.y, mean.color.z, mean.alpha});
}

static void shrink(const level_place *fine, const level_place *coarse, uint64_t *texels) {
    for (size_t row = 0; row < coarse->height; row++) {
        coverage up = cover(fine->height, (uint32_t)row);
        for (size_t column = 0; column < coarse->width; column++) {
            texels[coarse->first + level_offset(coarse, column, row)] =
                average(texels + fine->first + level_offset(fine, 2 * column, 2 * row),
                        fine->width + 2, cover(fine->width, (uint32_t)column), up);
        }
    }
}

/* Fills the border from the opposite sides, and describes the level. */
static void finish_level(const level_place *place, uint32_t level, uint64_t *texels) {
    uint32_t pitch = place->width + 2;
    uint64_t *start = texels + place->first;
    for (size_t row = 1; row <= place->height; row++) {
        start[row * pitch] = start[row * pitch + place->width];
        start[row * pitch + place->width + 1] = start[row * pitch + 1];
    }
    memcpy(start, start + (size_t)place->height * pitch, pitch * sizeof *start);
    memcpy(start + (size_t)(place->height + 1) * pitch, start + pitch, pitch * sizeof *start);
    texture_level described = {.width = (float)place->width,
                               .height = (float)place->height,
                               .pitch = pitch,
                               .origin = (uint32_t)place->first -
                                         kernel_bits_of(TEXTURE_ROUNDER) * (pitch + 1)};
    memcpy((texture_level *)texels + level, &described, sizeof described);
}

texture_image build_levels(arena *memory, const decoded_image *source, bool is_srgb,
                           bool *is_clipped) {
    texture_image image = {.width = (uint16_t)source->width, .height = (uint16_t)source->height};
    while ((source->width | source->height) >> image.levels) {
        image.levels++;
    }
    uint64_t *texels = ARENA_NEW(memory, uint64_t, find_level(&image, image.levels - 1).end);
    level_place place = find_level(&image, 0);
    *is_clipped = false;
    if (source->depth == PIXELS_FLOAT) {
        *is_clipped = convert_floats(source->pixels, &place, texels);
    } else {
        convert_whole_numbers(memory, source, is_srgb, &place, texels);
    }
    finish_level(&place, 0, texels);
    for (uint32_t level = 1; level < image.levels; level++) {
        level_place coarse = find_level(&image, level);
        shrink(&place, &coarse, texels);
        finish_level(&coarse, level, texels);
        place = coarse;
    }
    image.texels = texels;
    return image;
}
