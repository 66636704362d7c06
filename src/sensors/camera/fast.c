/* Launches the fast mode. */
#include "sensors/camera/fast.kernel.h"
#include "sensors/camera/picture.h"

struct fast_mode {
    picture_kernels kernels;
};

heddle_status fast_create(sensors *shared, const scene_product *product, fast_mode **created) {
    (void)product;
    fast_mode *mode = *created = ARENA_NEW(frame_memory(shared->owner), fast_mode, 1);
    mode->kernels = (picture_kernels){.shared = shared,
                                      .source = {.name = "draw_fast",
                                                 .host = draw_fast,
                                                 .file = "sensors/camera/fast.kernel.c",
                                                 .files = sensors_embedded_files}};
    return HEDDLE_OK;
}

heddle_status fast_request(fast_mode *mode, const picture *drawn, uint32_t kinds) {
    return picture_request_kernel(&mode->kernels, drawn, kinds);
}

heddle_status fast_emit(fast_mode *mode, const picture *drawn) {
    frame *owner = mode->kernels.shared->owner;
    uint32_t spacing = tile_spacing(drawn->lights.dome_sets);
    uint64_t tiles = (uint64_t)frame_describe(owner)->envs *
                     tiles_over(drawn->width, TILE_WIDTH, spacing) *
                     tiles_over(drawn->height, TILE_HEIGHT, spacing);
    /* Checked this late because a batch so large nearly always fails first for want of memory. */
    if (tiles > UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "a RenderProduct may have 2^37 pixels over all environments; use fewer "
                    "environments or a lower resolution");
    }
    device_kernel kernel;
    TRY(picture_find_kernel(&mode->kernels, drawn, &kernel));
    fast_parameters parameters = {tiles * TILE_PIXELS, *drawn};
    return frame_emit_items(owner, kernel, parameters.item_count, &parameters, sizeof parameters);
}
