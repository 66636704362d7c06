/* The camera kernel's parameters. An item is a pixel, and each warp covers one tile. */
#ifndef SENSORS_CAMERA_FAST_KERNEL_H
#define SENSORS_CAMERA_FAST_KERNEL_H

#include "sensors/camera/picture.kernel.h"

enum { TILE_WIDTH = 8, TILE_HEIGHT = 4, TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT };

typedef struct fast_parameters {
    uint64_t item_count; /* envs * tiles * TILE_PIXELS, with fewer than 2^32 tiles in all */
    picture drawn;
} fast_parameters;

/* The distance between a tile's pixels. In a dithered image tiles interleave, so that a warp's
 * pixels share their dome axes and its rays stay parallel. */
KERNEL_FUNCTION uint32_t tile_spacing(uint64_t dome_sets) {
    return dome_sets > 1 ? DITHER_SIDE : 1;
}

KERNEL_FUNCTION uint32_t tiles_over(uint32_t pixels, uint32_t tile_size, uint32_t spacing) {
    return (pixels + tile_size * spacing - 1) / (tile_size * spacing) * spacing;
}

/* Along one axis, where the pixel at `place` within a tile lies in the image. */
KERNEL_FUNCTION uint32_t pixel_of_tile(uint32_t tile, uint32_t place, uint32_t tile_size,
                                       uint32_t spacing) {
    return (tile / spacing * tile_size + place) * spacing + tile % spacing;
}

/* Of a sieve's strip, in pixels. It holds whole tiles, so that a warp's rays share one. */
KERNEL_FUNCTION uint32_t strip_size(uint32_t pixels, uint32_t tile_size) {
    return (pixels + tile_size * SIEVE_STRIPS - 1) / (tile_size * SIEVE_STRIPS) * tile_size;
}

KERNEL_DECLARE(draw_fast);
/* Fills `drawn.view.sieves`. An item is one sieve. */
KERNEL_DECLARE(fill_sieves);

#endif
