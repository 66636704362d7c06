/* Renders one camera's images in every environment. */
#include "sensors/camera.kernel.h"

#ifndef CAMERA_WIDTH
#define CAMERA_WIDTH (parameters->width)
#define CAMERA_HEIGHT (parameters->height)
#define CAMERA_IMAGE_WIDTH (parameters->image_width)
#define CAMERA_IMAGE_HEIGHT (parameters->image_height)
#define CAMERA_FIRST_PIXEL (parameters->first_pixel)
#define CAMERA_IS_ORTHOGRAPHIC (parameters->is_orthographic)
#define CAMERA_SHADES (parameters->images[IMAGE_COLOR] || parameters->images[IMAGE_HDR])
#define CAMERA_HAS_HDR true
#endif

#define LARGEST_HALF 65504.0F

typedef struct KERNEL_ALIGNED float_pixel {
    float lanes[4];
} float_pixel;

/* The ray through (x, y) of the window; t is the distance along the view axis. The camera's frame
 * is rebuilt from its z and y axes, which drops any scale. */
KERNEL_FUNCTION ray camera_ray(const camera_parameters *parameters, uint32_t env, float x,
                               float y) {
    const affine pose = kernel_load(
        &parameters->transforms[(uint64_t)env * parameters->camera_count + parameters->camera]);
    vector3 forward = negate(normalize(affine_column(&pose, 2)));
    vector3 right = normalize(cross(forward, affine_column(&pose, 1)));
    vector3 across = add_scaled(scale(right, x), cross(right, forward), y);
    ray path = {affine_translation(&pose), forward};
    if (CAMERA_IS_ORTHOGRAPHIC) {
        path.origin = add(path.origin, across);
    } else {
        path.direction = add(path.direction, across);
    }
    return path;
}

KERNEL_FUNCTION void write_measurements(const camera_parameters *parameters, const world *view,
                                        uint64_t pixel, float x, float y, hit nearest) {
    bool missed = nearest.slot == BVH_NONE;
    float *distances = (float *)parameters->images[IMAGE_DISTANCE];
    float *depths = (float *)parameters->images[IMAGE_DEPTH];
    uint32_t *instances = (uint32_t *)parameters->images[IMAGE_INSTANCE];
    if (distances) {
        vector3 point =
            CAMERA_IS_ORTHOGRAPHIC ? vector(x, y, nearest.t) : scale(vector(x, y, 1), nearest.t);
        distances[pixel] = missed ? INFINITY : length(point) * view->meters_per_unit;
    }
    if (depths) {
        depths[pixel] = missed ? INFINITY : nearest.t * view->meters_per_unit;
    }
    if (instances) {
        instances[pixel] =
            missed ? 0 : view->placements[nearest.slot].solid.instance + FIRST_INSTANCE_ID;
    }
}

/* The bits of the nearest half that is finite and not negative. */
KERNEL_FUNCTION uint64_t encode_half(float light) {
    const uint32_t dropped_bits = 13;
    const uint32_t rebias = 112U << 23U;
    union {
        float number;
        uint32_t bits;
    } value = {clamp(light, 0, LARGEST_HALF)};
    if (value.number < 1.0F / 16384) { /* subnormal, in steps of 2^-24 */
        return (uint32_t)rintf(value.number * 16777216.0F);
    }
    uint32_t is_odd = value.bits >> dropped_bits & 1U;
    return (value.bits - rebias + (1U << dropped_bits) / 2 - 1 + is_odd) >> dropped_bits;
}

KERNEL_FUNCTION void write_colors(const camera_parameters *parameters, uint64_t pixel,
                                  vector3 exposed) {
    uint32_t *colors = (uint32_t *)parameters->images[IMAGE_COLOR];
    void *hdr = CAMERA_HAS_HDR ? parameters->images[IMAGE_HDR] : NULL;
    if (!CAMERA_HAS_HDR || colors) {
        colors[pixel] = encode_color(exposed);
    }
    if (hdr && parameters->has_float_hdr) {
        const float_pixel whole = {{exposed.x, exposed.y, exposed.z, 1}};
        ((float_pixel *)hdr)[pixel] = whole;
    } else if (hdr) {
        ((uint64_t *)hdr)[pixel] = encode_half(exposed.x) | encode_half(exposed.y) << 16U |
                                   encode_half(exposed.z) << 32U | encode_half(1) << 48U;
    }
}

KERNEL_FUNCTION void camera_item(const camera_parameters *parameters, uint64_t item) {
    const lighting *lights = &parameters->lights;
    uint32_t spacing = tile_spacing(LIGHTING_DOME_SETS);
    uint32_t tiles_across = tiles_over(CAMERA_WIDTH, TILE_WIDTH, spacing);
    uint32_t tiles = tiles_across * tiles_over(CAMERA_HEIGHT, TILE_HEIGHT, spacing);
    uint32_t env = (uint32_t)(item / TILE_PIXELS) / tiles;
    uint32_t tile = (uint32_t)(item / TILE_PIXELS) % tiles;
    uint32_t lane = (uint32_t)item % TILE_PIXELS;
    uint32_t column = pixel_of_tile(tile % tiles_across, lane % TILE_WIDTH, TILE_WIDTH, spacing);
    uint32_t row = pixel_of_tile(tile / tiles_across, lane / TILE_WIDTH, TILE_HEIGHT, spacing);
    if (column >= CAMERA_WIDTH || row >= CAMERA_HEIGHT ||
        (parameters->mask && !parameters->mask[env])) {
        return;
    }
    float x = kernel_multiply_add((float)column - 0.5F * (float)(CAMERA_WIDTH - 1),
                                  parameters->pixel_width, parameters->center_x);
    float y = kernel_multiply_add(0.5F * (float)(CAMERA_HEIGHT - 1) - (float)row,
                                  parameters->pixel_height, parameters->center_y);

    const world view = world_of_environment(&parameters->view, env);
    ray path = camera_ray(parameters, env, x, y);
    hit nearest = {0, BVH_NONE, 0};
    if (is_bounded(path.origin) && is_bounded(path.direction)) {
        nearest = trace(&view, path, parameters->near, parameters->far, BVH_NONE, false);
    }
    uint64_t pixel = (uint64_t)env * (CAMERA_IMAGE_WIDTH * CAMERA_IMAGE_HEIGHT) +
                     (CAMERA_FIRST_PIXEL + row * CAMERA_IMAGE_WIDTH + column);
    write_measurements(parameters, &view, pixel, x, y, nearest);
    if (CAMERA_SHADES) {
        vector3 light = lights->dome;
        if (nearest.slot != BVH_NONE) {
            const surface seen = surface_at(&view, path, nearest);
            light = shade(&view, lights, &seen, env,
                          row % DITHER_SIDE * DITHER_SIDE + column % DITHER_SIDE);
        }
        write_colors(parameters, pixel, scale(light, parameters->exposure));
    }
}

KERNEL(camera_render, camera_parameters, camera_item)
