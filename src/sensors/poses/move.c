/* Following a change of a transform in the model, between steps. */
#include <string.h>

#include "sensors/lights/lights.h"
#include "sensors/poses/move.kernel.h"
#include "sensors/poses/poses.h"

static heddle_status launch(sensors *shared, const move_parameters *parameters,
                            device_stream stream) {
    if (!shared->move.host && !shared->move.cuda) {
        engine_kernel wanted = {.name = "write_placement",
                                .host = write_placement,
                                .file = "sensors/poses/move.kernel.c",
                                .files = sensors_embedded_files};
        TRY(frame_load_kernel(shared->owner, &wanted, &shared->move));
    }
    device_launch work = {.kernel = shared->move,
                          .parameters = parameters,
                          .parameter_bytes = sizeof *parameters,
                          .label = "setting a transform"};
    TRY(shape_for_items(parameters->item_count, &work.shape));
    return device_run(frame_describe(shared->owner)->device, &work, stream);
}

heddle_status write_constant(sensors *shared, const void *address, const void *floats, size_t bytes,
                             device_stream stream) {
    move_parameters parameters = {1, (float *)address, .count = bytes / sizeof(float)};
    memcpy(parameters.numbers, floats, bytes);
    return launch(shared, &parameters, stream);
}

static heddle_status write_row(sensors *shared, const tensor *rows, size_t row,
                               const matrix4 *transform, device_stream stream) {
    const affine placed = affine_from_matrix(transform);
    move_parameters parameters = {.item_count = (uint64_t)frame_describe(shared->owner)->envs,
                                  .first = (float *)((affine *)tensor_address(rows) + row),
                                  .stride = layout_bytes(&rows->desc.form) / sizeof(float),
                                  .count = sizeof placed / sizeof(float)};
    memcpy(parameters.numbers, &placed, sizeof placed);
    return launch(shared, &parameters, stream);
}

heddle_status sensors_follow_model(sensors *shared, scene_list list, size_t row,
                                   device_stream stream) {
    const tensor *tensors[] = {[SCENE_INSTANCES] = shared->instance_transforms,
                               [SCENE_CAMERAS] = shared->camera_transforms,
                               [SCENE_LIGHTS] = shared->light_transforms};
    scene_item item = scene_item_at(shared->model, list, row);
    if (item.mount->body != SCENE_NONE || mount_is_animated(item.mount)) {
        return reseat_rider(shared, list, row, stream);
    }
    if (tensors[list]) {
        return write_row(shared, tensors[list], row, item.transform, stream);
    }
    return lights_follow_model(shared, row, stream);
}
