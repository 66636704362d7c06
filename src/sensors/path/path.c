/* Launches the path-traced mode. */
#include "sensors/path/path.h"

#include "sensors/path/sources.h"
#include "sensors/world/world.h"

/* A launch takes at most this much of a frame, so that none runs for long, and the totals between
 * rounds do not grow with the batch. */
enum { ROUND_SAMPLES = 64, WINDOW_PIXELS = 1U << 20U };

struct path_mode {
    picture_kernels kernels;
    const scene_product *product;
    uint64_t item_count; /* of one camera, in all environments */
    tensor *totals;      /* NULL if there is only one round */
};

static void define_paths(const void *mode, const picture *drawn, text *definitions) {
    (void)drawn;
    const sensors *shared = ((const path_mode *)mode)->kernels.shared;
    text_append(definitions, "#define PATH_HAS_GLOWS %d\n", shared->sources->glows.count != 0);
}

static uint64_t window_of(uint64_t item_count) {
    return item_count < WINDOW_PIXELS ? item_count : WINDOW_PIXELS;
}

heddle_status path_create(sensors *shared, const scene_product *product, path_mode **created) {
    TRY(prepare_path_sources(shared));
    world_add_tree(shared);
    path_mode *mode = *created = ARENA_NEW(frame_memory(shared->owner), path_mode, 1);
    mode->kernels = (picture_kernels){.shared = shared,
                                      .source = {.name = "draw_paths",
                                                 .host = draw_paths,
                                                 .file = "sensors/path/path.kernel.c",
                                                 .files = sensors_embedded_files},
                                      .define = define_paths,
                                      .mode = mode};
    mode->product = product;
    mode->item_count = (uint64_t)frame_describe(shared->owner)->envs * PATCH_PIXELS *
                       patches_over((uint32_t)product->tile_width, PATCH_WIDTH) *
                       patches_over((uint32_t)product->tile_height, PATCH_HEIGHT);
    if (product->paths.samples > ROUND_SAMPLES) {
        layout form = {.element = {kDLFloat, 32, 1},
                       .rank = 2,
                       .shape = {(int64_t)window_of(mode->item_count), 3}};
        mode->totals = frame_add_tensor(
            shared->owner, &(tensor_desc){.name = "path.totals", .form = form, .is_shared = true});
    }
    return HEDDLE_OK;
}

heddle_status path_request(path_mode *mode, const picture *drawn, uint32_t kinds) {
    return picture_request_kernel(&mode->kernels, drawn, kinds);
}

static path_parameters describe_paths(const path_mode *mode, const picture *drawn) {
    const sensors *shared = mode->kernels.shared;
    const frame_desc *batch = frame_describe(shared->owner);
    const scene_paths *settings = &mode->product->paths;
    path_parameters made = {
        .drawn = *drawn,
        .albedos = shared->sources->albedos,
        .skies = shared->sources->skies,
        .glows = shared->sources->glows,
        .totals = mode->totals ? tensor_address(mode->totals) : NULL,
        .first_env = (uint64_t)batch->first_env,
        .key = stir_into(0, batch->seed),
        .samples = (uint32_t)settings->samples,
        .bounces = (uint32_t)settings->bounces,
        .firefly_limit = settings->firefly_limit > 0 ? (float)settings->firefly_limit : INFINITY};
    made.glows.transforms = made.glows.count ? tensor_address(shared->instance_transforms) : NULL;
    return made;
}

heddle_status path_emit(path_mode *mode, const picture *drawn) {
    device_kernel kernel;
    TRY(picture_find_kernel(&mode->kernels, drawn, &kernel));
    path_parameters launch = describe_paths(mode, drawn);
    for (; launch.first_item < mode->item_count; launch.first_item += WINDOW_PIXELS) {
        launch.item_count = window_of(mode->item_count - launch.first_item);
        for (launch.end_sample = 0; launch.end_sample < launch.samples;) {
            uint32_t left = launch.samples - launch.end_sample;
            launch.first_sample = launch.end_sample;
            launch.end_sample += left < ROUND_SAMPLES ? left : ROUND_SAMPLES;
            TRY(frame_emit_items(mode->kernels.shared->owner, kernel, launch.item_count, &launch,
                                 sizeof launch));
        }
    }
    return HEDDLE_OK;
}
