#include "sensors/images/images.h"

#include "sensors/images/calibration.kernel.h"

struct calibrator {
    const sensors *shared;
    const scene_product *product;
    const tensor *views;
    device_kernel kernel;
};

heddle_status calibration_create(sensors *shared, const scene_product *product, const tensor *views,
                                 calibrator **created) {
    calibrator *self = *created = ARENA_NEW(frame_memory(shared->owner), calibrator, 1);
    *self = (calibrator){.shared = shared, .product = product, .views = views};
    engine_kernel kernel = image_kernel("report_calibration", report_calibration,
                                        "sensors/images/calibration.kernel.c");
    return frame_request_kernel(shared->owner, &kernel, &self->kernel);
}

heddle_status calibration_emit(const calibrator *self, void *const *filled) {
    frame *owner = self->shared->owner;
    const scene_product *product = self->product;
    calibration_parameters parameters = {
        .item_count = (uint64_t)frame_describe(owner)->envs * product->tiles.count,
        .views = tensor_address(self->views),
        .mask = frame_sensor_mask(owner),
        .intrinsics = filled[OUTPUT_INTRINSICS],
        .view = filled[OUTPUT_VIEW],
        .projection = filled[OUTPUT_PROJECTION],
        .clipping = filled[OUTPUT_CLIPPING],
        .unit = filled[OUTPUT_UNIT],
        .curve = filled[OUTPUT_FISHEYE],
        .resolution = filled[OUTPUT_RESOLUTION],
        .lens = filled[OUTPUT_LENS],
        .tile_count = (uint32_t)product->tiles.count,
        .width = (uint32_t)product->tile_width,
        .height = (uint32_t)product->tile_height,
        .meters_per_unit = (float)self->shared->model->meters_per_unit};
    return frame_emit_items(owner, self->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}
