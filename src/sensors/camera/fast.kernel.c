/* Draws a picture with one ray through the centre of each pixel. */
#include "sensors/camera/fast.kernel.h"
#include "sensors/lights/shading.kernel.h"
#include "sensors/world/schedule.kernel.h"

KERNEL_FUNCTION hit trace_pixel(const picture *drawn, const world *view, const sight *through,
                                uint32_t column, uint32_t row) {
    if (!camera_is_sieved(&view->sieves)) {
        return trace(view, through->cast.path, through->near, through->far, no_departure(), false);
    }
    slot_set slots = slots_in_strips(&view->sieves, column / strip_size(CAMERA_WIDTH, TILE_WIDTH),
                                     row / strip_size(CAMERA_HEIGHT, TILE_HEIGHT));
    return trace_among(view, slots, through->cast.path, through->near, through->far, no_departure(),
                       false);
}

KERNEL_FUNCTION void draw_pixel(const picture *drawn, uint32_t env, uint32_t column, uint32_t row) {
    const world view = world_of_environment(&drawn->view, env);
    const camera_view camera = kernel_load(picture_view(drawn, env));
    pixel_sample sample;
    sample.pixel = picture_pixel(drawn, env, column, row);
    sample.env = env;
    sample.tile = drawn->tile;
    sample.x = picture_x(drawn, column);
    sample.y = picture_y(drawn, row);
    sample.through = view_sight(&camera, CAMERA_LENS, sample.x, sample.y);
    const beam cast = sample.through.cast;
    sample.nearest = trace_pixel(drawn, &view, &sample.through, column, row);
    write_measurements(&drawn->images, &view, &camera, &sample);
    if (!images_need_surface(&drawn->images)) {
        return;
    }
    bool shades = images_are_shaded(&drawn->images);
    vector3 light = splat(0);
    if (sample.nearest.slot != BVH_NONE) {
        const surface seen = surface_at(&view, &drawn->paint, env, cast, sample.nearest);
        write_surface(&drawn->images, &sample, &seen);
        uint32_t dither = row % DITHER_SIDE * DITHER_SIDE + column % DITHER_SIDE;
        light = shades ? shade(&view, &drawn->lights, &seen, cast.path, env, dither) : light;
    } else if (shades && !sight_is_dark(&sample.through, CAMERA_LENS)) {
        light = background(&drawn->lights, env, cast);
    }
    write_colors(&drawn->images, sample.pixel, scale(light, camera.exposure));
}

KERNEL_FUNCTION void fast_item(const fast_parameters *parameters, uint64_t item) {
    const picture *drawn = &parameters->drawn;
    const lighting *lights = &drawn->lights;
    uint32_t spacing = tile_spacing(LIGHTING_DOME_SETS);
    uint32_t tiles_across = tiles_over(CAMERA_WIDTH, TILE_WIDTH, spacing);
    uint32_t tiles = tiles_across * tiles_over(CAMERA_HEIGHT, TILE_HEIGHT, spacing);
    const ray_bundle bundle = bundle_at((uint32_t)(item / TILE_PIXELS),
                                        (uint32_t)(parameters->item_count / TILE_PIXELS), tiles);
    uint32_t env = bundle.env, tile = bundle.index;
    uint32_t lane = (uint32_t)item % TILE_PIXELS;
    uint32_t column = pixel_of_tile(tile % tiles_across, lane % TILE_WIDTH, TILE_WIDTH, spacing);
    uint32_t row = pixel_of_tile(tile / tiles_across, lane / TILE_WIDTH, TILE_HEIGHT, spacing);
    if (column < CAMERA_WIDTH && row < CAMERA_HEIGHT && (!drawn->mask || drawn->mask[env])) {
        draw_pixel(drawn, env, column, row);
    }
}

KERNEL_WITHIN(CASTING_REGISTERS, draw_fast, fast_parameters, fast_item)
