/* Textures: chains of ever smaller levels of linear texels, in plain memory. */
#ifndef SENSORS_TEXTURES_TEXTURE_KERNEL_H
#define SENSORS_TEXTURES_TEXTURE_KERNEL_H

#include "geometry/vector.kernel.h"

enum { WRAP_REPEAT, WRAP_MIRROR, WRAP_CLAMP, WRAP_BLACK };

typedef struct KERNEL_ALIGNED texture_image {
    /* A texture_level for each level, and then their texels, of four halves each. NULL if the file
     * could not be read. */
    const uint64_t *texels;
    uint16_t width, height;
    uint32_t levels;
} texture_image;

typedef struct texel {
    vector3 color;
    float alpha;
} texel;

/* (0, 0) is the picture's bottom left corner, and (1, 1) its top right. */
typedef struct texture_lookup {
    float s, t;
    float s_width, t_width; /* of the area that it stands for; 0 takes the finest level */
    uint32_t wrap_s, wrap_t;
} texture_lookup;

/* Adding it rounds a number that is not negative, and leaves that in the sum's low bits. A GPU
 * adds much faster than it converts. */
#define TEXTURE_ROUNDER 8388608.0F

/* A level has a border of texels from its opposite sides, so that no index has to wrap. */
typedef struct KERNEL_ALIGNED texture_level {
    float width, height;
    uint32_t pitch;
    uint32_t origin; /* its first texel's index, less what TEXTURE_ROUNDER's bits add to one */
} texture_level;

/* Along one axis, the first of the two texels around a point, and the weights of both. */
typedef struct texel_pair {
    uint32_t first; /* with the bits of TEXTURE_ROUNDER */
    float lower, upper;
} texel_pair;

KERNEL_FUNCTION texel texel_add(texel total, uint64_t halves, float weight) {
    uint32_t low = (uint32_t)halves, high = (uint32_t)(halves >> 32U);
    vector3 color = vector(kernel_low_half(low), kernel_high_half(low), kernel_low_half(high));
    texel added = {add_scaled(total.color, color, weight),
                   kernel_multiply_add(kernel_high_half(high), weight, total.alpha)};
    return added;
}

/* Within [0, 1] if the texture repeats or mirrors. */
KERNEL_FUNCTION float wrap_coordinate(float coordinate, uint32_t wrap) {
    if (wrap == WRAP_MIRROR) {
        float periods = kernel_multiply(coordinate, 0.5F);
        return kernel_saturate(kernel_multiply(fabsf(periods - rintf(periods)), 2));
    }
    return wrap == WRAP_REPEAT ? kernel_saturate(coordinate - floorf(coordinate)) : coordinate;
}

KERNEL_FUNCTION texel_pair find_texel_pair(float wrapped, float side, uint32_t wrap, float weight) {
    float place = kernel_multiply(wrapped, side);
    if (wrap == WRAP_BLACK) {
        weight = kernel_multiply(weight, kernel_saturate(kernel_min(place, side - place) + 0.5F));
    }
    if (wrap != WRAP_REPEAT) {
        place = clamp(place, 0.5F, side - 0.5F);
    }
    float rounded = place + TEXTURE_ROUNDER;
    float upper = kernel_multiply_add(place - (rounded - TEXTURE_ROUNDER), weight,
                                      kernel_multiply(weight, 0.5F));
    texel_pair pair = {kernel_bits_of(rounded), weight - upper, upper};
    return pair;
}

/* `at` is wrapped. */
KERNEL_FUNCTION texel add_texture_level(texel total, const uint64_t *texels, uint32_t index,
                                        const texture_lookup *at, float weight) {
    const texture_level level = kernel_load((const texture_level *)texels + index);
    texel_pair across = find_texel_pair(at->s, level.width, at->wrap_s, 1);
    texel_pair up = find_texel_pair(at->t, level.height, at->wrap_t, weight);
    uint32_t first = up.first * level.pitch + across.first + level.origin;
    const uint64_t *below = texels + first, *above = texels + (first + level.pitch);
    total = texel_add(total, kernel_load_word(below), kernel_multiply(across.lower, up.lower));
    total = texel_add(total, kernel_load_word(below + 1), kernel_multiply(across.upper, up.lower));
    total = texel_add(total, kernel_load_word(above), kernel_multiply(across.lower, up.upper));
    return texel_add(total, kernel_load_word(above + 1), kernel_multiply(across.upper, up.upper));
}

KERNEL_FUNCTION float texture_side(uint32_t texels) {
    return kernel_float_of(kernel_bits_of(TEXTURE_ROUNDER) | texels) - TEXTURE_ROUNDER;
}

/* Filtered within and between levels. The image has texels; the lookup may hold anything. */
KERNEL_FUNCTION texel texture_sample(const texture_image *image, texture_lookup at) {
    const uint32_t one = kernel_bits_of(1), fraction_bits = 23;
    float texels = kernel_max(kernel_multiply(fabsf(at.s_width), texture_side(image->width)),
                              kernel_multiply(fabsf(at.t_width), texture_side(image->height)));
    /* The exponent of the width in texels is the level, and its fraction the next level's share. */
    uint32_t depth = kernel_bits_of(kernel_max(texels, 1)) - one;
    uint32_t deepest = (image->levels - 1) << fraction_bits;
    depth = depth < deepest ? depth : deepest;
    uint32_t level = depth >> fraction_bits, fraction = depth & ((1U << fraction_bits) - 1);
    float share = kernel_float_of(one | fraction) - 1;
    at.s = wrap_coordinate(at.s, at.wrap_s);
    at.t = wrap_coordinate(at.t, at.wrap_t);
    texel total = {{0, 0, 0}, 0};
    total = add_texture_level(total, image->texels, level, &at, 1 - share);
    return fraction ? add_texture_level(total, image->texels, level + 1, &at, share) : total;
}

#endif
