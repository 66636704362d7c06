#include "sensors/lenses/lenses.h"

#include "sensors/lenses/aim.kernel.h"

typedef struct aim_pass {
    const sensors *shared;
    const scene_product *product;
    const tile_lens *tiles; /* on the device */
    tensor *views;
    device_kernel kernel;
} aim_pass;

typedef struct lens_set {
    ARRAY(aim_pass *) passes;
} lens_set;

uint32_t lens_of_tile(const scene *model, const scene_product *product, size_t tile) {
    return model->cameras.items[product->tiles.items[tile].camera].is_orthographic
               ? LENS_ORTHOGRAPHIC
               : LENS_PERSPECTIVE;
}

static tile_lens describe_tile(const scene *model, const scene_product *product, size_t index) {
    const scene_tile *tile = &product->tiles.items[index];
    const scene_camera *camera = &model->cameras.items[tile->camera];
    camera_view view = {.near = (float)camera->clipping_range[0],
                        .far = (float)fmin(camera->clipping_range[1], HUGE_LENGTH),
                        .exposure = (float)camera->exposure,
                        .lens = lens_of_tile(model, product, index),
                        .center_x = (float)camera->window_center[0],
                        .center_y = (float)camera->window_center[1],
                        .pixel_width = (float)(tile->window_size[0] / product->tile_width),
                        .pixel_height = (float)(tile->window_size[1] / product->tile_height)};
    return (tile_lens){view, (uint32_t)tile->camera};
}

static heddle_status plan_aiming(void *state, frame *owner) {
    const aim_pass *pass = state;
    size_t tile_count = pass->product->tiles.count;
    aim_parameters parameters = {.item_count = (uint64_t)frame_describe(owner)->envs * tile_count,
                                 .tiles = pass->tiles,
                                 .transforms = tensor_address(pass->shared->camera_transforms),
                                 .views = tensor_address(pass->views),
                                 .tile_count = (uint32_t)tile_count,
                                 .camera_count = (uint32_t)pass->shared->model->cameras.count};
    return frame_emit_items(owner, pass->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}

static heddle_status add_pass(sensors *shared, aim_pass *pass) {
    frame *owner = shared->owner;
    size_t count = pass->product->tiles.count;
    tile_lens *tiles = ARENA_NEW(frame_memory(owner), tile_lens, count);
    for (size_t index = 0; index < count; index++) {
        tiles[index] = describe_tile(shared->model, pass->product, index);
    }
    const void *address;
    TRY(upload_array(owner, tiles, count, sizeof *tiles, &address));
    pass->tiles = address;
    engine_kernel kernel = {.name = "aim_cameras",
                            .host = aim_cameras,
                            .file = "sensors/lenses/aim.kernel.c",
                            .files = sensors_embedded_files};
    TRY(frame_request_kernel(owner, &kernel, &pass->kernel));
    pass->views = add_private_tensor(owner, "camera.views", NULL, count, sizeof(camera_view));
    frame_add_pass(owner, &(pass_desc){.name = "aiming cameras",
                                       .stage = STAGE_SENSORS,
                                       .reads = &shared->camera_transforms,
                                       .read_count = 1,
                                       .writes = &pass->views,
                                       .write_count = 1,
                                       .plan = plan_aiming,
                                       .state = pass});
    return HEDDLE_OK;
}

heddle_status lenses_find_views(sensors *shared, const scene_product *product, tensor **views) {
    arena *memory = frame_memory(shared->owner);
    shared->lenses = shared->lenses ? shared->lenses : ARENA_NEW(memory, lens_set, 1);
    for (size_t index = 0; index < shared->lenses->passes.count; index++) {
        if (shared->lenses->passes.items[index]->product == product) {
            *views = shared->lenses->passes.items[index]->views;
            return HEDDLE_OK;
        }
    }
    aim_pass *pass = ARENA_NEW(memory, aim_pass, 1);
    *pass = (aim_pass){.shared = shared, .product = product};
    TRY(add_pass(shared, pass));
    ARRAY_PUSH(memory, &shared->lenses->passes, pass);
    *views = pass->views;
    return HEDDLE_OK;
}
