#include "sensors/lenses/lenses.h"

#include "sensors/lenses/aim.kernel.h"

typedef struct aim_pass {
    const sensors *shared;
    const scene_product *product;
    const uint32_t *cameras; /* [tile], on the device */
    tensor *views;
    device_kernel kernel;
} aim_pass;

typedef struct lens_set {
    sensor_table settings; /* lens_settings [camera] */
    ARRAY(aim_pass *) passes;
} lens_set;

uint32_t lens_of_tile(const scene *model, const scene_product *product, size_t tile) {
    return lens_of_model(model->cameras.items[product->tiles.items[tile].camera].lens.model);
}

static heddle_status prepare(sensors *shared) {
    if (shared->lenses) {
        return HEDDLE_OK;
    }
    arena *memory = frame_memory(shared->owner);
    size_t count = shared->model->cameras.count;
    lens_settings *rows = ARENA_NEW(memory, lens_settings, count);
    for (size_t index = 0; index < count; index++) {
        rows[index] = shared->model->cameras.items[index].lens;
    }
    lens_set *set = ARENA_NEW(memory, lens_set, 1);
    TRY(table_create(shared, "camera.lenses", rows, count, sizeof *rows, &set->settings));
    shared->lenses = set;
    return HEDDLE_OK;
}

static heddle_status plan_aiming(void *state, frame *owner) {
    const aim_pass *pass = state;
    const scene_product *product = pass->product;
    size_t tile_count = product->tiles.count;
    aim_parameters parameters = {.item_count = (uint64_t)frame_describe(owner)->envs * tile_count,
                                 .cameras = pass->cameras,
                                 .lenses = table_view(&pass->shared->lenses->settings),
                                 .transforms = tensor_address(pass->shared->camera_transforms),
                                 .views = tensor_address(pass->views),
                                 .aspect = product->tile_aspect,
                                 .tile_count = (uint32_t)tile_count,
                                 .camera_count = (uint32_t)pass->shared->model->cameras.count,
                                 .width = (uint32_t)product->tile_width,
                                 .height = (uint32_t)product->tile_height,
                                 .policy = product->policy};
    return frame_emit_items(owner, pass->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}

static heddle_status add_pass(sensors *shared, aim_pass *pass) {
    frame *owner = shared->owner;
    size_t count = pass->product->tiles.count;
    uint32_t *cameras = ARENA_NEW(frame_memory(owner), uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        cameras[index] = (uint32_t)pass->product->tiles.items[index].camera;
    }
    const void *address;
    TRY(upload_array(owner, cameras, count, sizeof *cameras, &address));
    pass->cameras = address;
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
    TRY(prepare(shared));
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

static knob knob_of(lens_set *set, size_t row, const lens_settings *lens,
                    const lens_attribute *known) {
    knob made = {.table = &set->settings,
                 .row = (uint32_t)row,
                 .offset = known->offset,
                 .count = known->count,
                 .least = known->range == RANGE_POSITIVE ? 1 / KNOB_LARGEST : -KNOB_LARGEST,
                 .most = KNOB_LARGEST};
    if (known->range == RANGE_CLIPPING) {
        made.rule = KNOB_ASCENDING;
        made.least = lens->model == MODEL_ORTHOGRAPHIC ? made.least : 0;
        made.most = HUGE_LENGTH;
    }
    return made;
}

heddle_status lenses_find_knobs(sensors *shared, knob_query *query) {
    bool is_camera = string_equal(usd_prim_type(query->prim), "Camera");
    for (size_t row = 0; is_camera && row < shared->model->cameras.count; row++) {
        const scene_camera *camera = &shared->model->cameras.items[row];
        for (const lens_attribute *next = lens_attributes;
             camera->prim == query->prim && !camera->has_no_lens && next->name; next++) {
            if (lens_has(&camera->lens, next) && knob_is_asked(query, next->name)) {
                TRY(prepare(shared));
                ARRAY_PUSH(query->memory, &query->found,
                           knob_of(shared->lenses, row, &camera->lens, next));
            }
        }
    }
    return HEDDLE_OK;
}
