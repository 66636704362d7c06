/* The camera kernel's parameters. An item is a pixel, and each warp covers one tile. */
#ifndef SENSORS_CAMERA_KERNEL_H
#define SENSORS_CAMERA_KERNEL_H

#include "sensors/lighting.kernel.h"

enum { TILE_WIDTH = 8, TILE_HEIGHT = 4, TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT };

enum { IMAGE_COLOR, IMAGE_HDR, IMAGE_DISTANCE, IMAGE_DEPTH, IMAGE_INSTANCE, IMAGE_KIND_COUNT };

/* In an instance image, 0 is the background and 1 is reserved. */
enum { FIRST_INSTANCE_ID = 2 };

typedef struct camera_parameters {
    uint64_t item_count; /* envs * tiles * TILE_PIXELS, with fewer than 2^32 tiles in all */
    world view;
    lighting lights;
    const affine *transforms;       /* [env, camera_count] */
    const uint8_t *mask;            /* [env] zero where the images are to stay; or NULL */
    void *images[IMAGE_KIND_COUNT]; /* each [env, image_height, image_width], or NULL if it is not
                                       wanted */
    uint32_t camera, camera_count;
    uint32_t width, height; /* of this camera's picture */
    uint32_t image_width, image_height;
    uint32_t first_pixel; /* of the picture, within the image */
    uint32_t has_float_hdr;
    float center_x, center_y;        /* of the window; see scene_camera */
    float pixel_width, pixel_height; /* in the window's units */
    float near, far;
    float exposure;
    uint32_t is_orthographic;
} camera_parameters;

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

KERNEL_DECLARE(camera_render);

#endif
