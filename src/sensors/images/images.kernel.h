/* A camera's images, and what is written to each pixel of them. */
#ifndef SENSORS_IMAGES_IMAGES_KERNEL_H
#define SENSORS_IMAGES_IMAGES_KERNEL_H

#include "sensors/images/colors.kernel.h"
#include "sensors/lenses/view.kernel.h"
#include "sensors/looks/surface.kernel.h"

enum { IMAGE_COLOR, IMAGE_HDR, IMAGE_DISTANCE, IMAGE_DEPTH, IMAGE_INSTANCE, IMAGE_KIND_COUNT };

/* In an instance image, 0 is the background and 1 is reserved. */
enum { FIRST_INSTANCE_ID = 2 };

typedef struct camera_images {
    void *at[IMAGE_KIND_COUNT]; /* each [env, height, width], or NULL if it is not wanted */
    uint64_t has_float_hdr;
} camera_images;

/* A bit for each kind of image that a launch writes. */
#ifdef IMAGE_KINDS
#define IMAGE_IS_WANTED(images, kind) ((void)(images), (uint32_t)IMAGE_KINDS >> (kind) & 1U)
#else
#define IMAGE_IS_WANTED(images, kind) ((images)->at[kind] != NULL)
#endif

typedef struct KERNEL_ALIGNED float_pixel {
    float lanes[4];
} float_pixel;

/* What one pixel's ray found. */
typedef struct pixel_sample {
    uint64_t pixel; /* within each image */
    uint32_t env, tile;
    float x, y; /* as view_sight takes them */
    sight through;
    hit nearest;
} pixel_sample;

KERNEL_FUNCTION bool images_are_shaded(const camera_images *images) {
    return IMAGE_IS_WANTED(images, IMAGE_COLOR) || IMAGE_IS_WANTED(images, IMAGE_HDR);
}

KERNEL_FUNCTION bool images_need_surface(const camera_images *images) {
    return images_are_shaded(images);
}

/* The images that need no surface; and the others too, where nothing is hit. */
KERNEL_FUNCTION void write_measurements(const camera_images *images, const world *view,
                                        const camera_view *camera, const pixel_sample *sample) {
    (void)camera;
    bool missed = sample->nearest.slot == BVH_NONE;
    vector3 point = ray_at(sample->through.local, sample->nearest.t);
    if (IMAGE_IS_WANTED(images, IMAGE_DISTANCE)) {
        ((float *)images->at[IMAGE_DISTANCE])[sample->pixel] =
            missed ? INFINITY : length(point) * view->meters_per_unit;
    }
    if (IMAGE_IS_WANTED(images, IMAGE_DEPTH)) {
        ((float *)images->at[IMAGE_DEPTH])[sample->pixel] =
            missed ? INFINITY : point.z * view->meters_per_unit;
    }
    if (IMAGE_IS_WANTED(images, IMAGE_INSTANCE)) {
        ((uint32_t *)images->at[IMAGE_INSTANCE])[sample->pixel] =
            missed ? 0 : view->placements[sample->nearest.slot].solid.instance + FIRST_INSTANCE_ID;
    }
}

/* The images, other than colours, that need the surface that was hit. */
KERNEL_FUNCTION void write_surface(const camera_images *images, const pixel_sample *sample,
                                   const surface *seen) {
    (void)images;
    (void)sample;
    (void)seen;
}

KERNEL_FUNCTION void write_colors(const camera_images *images, uint64_t pixel, vector3 exposed) {
    if (IMAGE_IS_WANTED(images, IMAGE_COLOR)) {
        ((uint32_t *)images->at[IMAGE_COLOR])[pixel] = encode_color(exposed);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_HDR) && images->has_float_hdr) {
        const float_pixel whole = {{exposed.x, exposed.y, exposed.z, 1}};
        ((float_pixel *)images->at[IMAGE_HDR])[pixel] = whole;
    } else if (IMAGE_IS_WANTED(images, IMAGE_HDR)) {
        ((uint64_t *)images->at[IMAGE_HDR])[pixel] =
            encode_half(exposed.x) | encode_half(exposed.y) << 16U | encode_half(exposed.z) << 32U |
            encode_half(1) << 48U;
    }
}

#endif
