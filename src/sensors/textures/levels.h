/* Making, on the host, the memory that texture.kernel.h reads. */
#ifndef SENSORS_TEXTURES_LEVELS_H
#define SENSORS_TEXTURES_LEVELS_H

#include "image/image.h"
#include "sensors/textures/texture.kernel.h"

/* Where one level lies, in texels. Its bottom row is first, and it has a border all round. */
typedef struct level_place {
    uint32_t width, height;
    size_t first, end;
} level_place;

level_place find_level(const texture_image *image, uint32_t level);

/* Within the level. (0, 0) is its bottom left texel, inside the border. */
static inline size_t level_offset(const level_place *place, size_t column, size_t row) {
    return (row + 1) * (place->width + 2) + column + 1;
}

/* Gives an image whose texels are in `memory`. `is_clipped` is set if a half could not hold one. */
texture_image build_levels(arena *memory, const decoded_image *source, bool is_srgb,
                           bool *is_clipped);

#endif
