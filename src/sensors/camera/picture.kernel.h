/* What a kernel needs to draw one camera's picture in every environment, in either mode. */
#ifndef SENSORS_CAMERA_PICTURE_KERNEL_H
#define SENSORS_CAMERA_PICTURE_KERNEL_H

#include "sensors/images/images.kernel.h"
#include "sensors/lights/lights.kernel.h"

typedef struct picture {
    world view;
    looks paint;
    lighting lights;
    camera_images images;
    const camera_view *views; /* [env, tile_count] */
    const uint8_t *mask;      /* [env] zero where the images are to stay; or NULL */
    uint32_t tile, tile_count;
    uint32_t width, height; /* of this camera's picture */
    uint32_t image_width, image_height;
    uint32_t first_pixel; /* of the picture, within the image */
    uint32_t lens;
} picture;

/* A kernel that is not specialised reads these from a `const picture *drawn`. */
#ifndef CAMERA_WIDTH
#define CAMERA_WIDTH (drawn->width)
#define CAMERA_HEIGHT (drawn->height)
#define CAMERA_IMAGE_WIDTH (drawn->image_width)
#define CAMERA_IMAGE_HEIGHT (drawn->image_height)
#define CAMERA_TILES (drawn->tile_count)
#define CAMERA_LENS (drawn->lens)
#endif

KERNEL_FUNCTION const camera_view *picture_view(const picture *drawn, uint32_t env) {
    return &drawn->views[(uint64_t)env * CAMERA_TILES + (CAMERA_TILES > 1 ? drawn->tile : 0)];
}

/* Its place in each image. */
KERNEL_FUNCTION uint64_t picture_pixel(const picture *drawn, uint32_t env, uint32_t column,
                                       uint32_t row) {
    uint32_t first = CAMERA_TILES > 1 ? drawn->first_pixel : 0;
    return (uint64_t)env * (CAMERA_IMAGE_WIDTH * CAMERA_IMAGE_HEIGHT) +
           (first + row * CAMERA_IMAGE_WIDTH + column);
}

/* The centre of a pixel, as view_sight takes it. */
KERNEL_FUNCTION float picture_x(const picture *drawn, uint32_t column) {
    return (float)column - 0.5F * (float)(CAMERA_WIDTH - 1);
}

KERNEL_FUNCTION float picture_y(const picture *drawn, uint32_t row) {
    return 0.5F * (float)(CAMERA_HEIGHT - 1) - (float)row;
}

#endif
