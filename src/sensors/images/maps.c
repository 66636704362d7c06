#include "sensors/images/images.h"

#include "sensors/images/maps.kernel.h"
#include "sensors/world/world.h"

struct map_maker {
    const sensors *shared;
    device_kernel kernel;
};

heddle_status maps_create(sensors *shared, map_maker **created) {
    TRY(labels_prepare(shared));
    map_maker *self = *created = ARENA_NEW(frame_memory(shared->owner), map_maker, 1);
    self->shared = shared;
    engine_kernel kernel = image_kernel("fill_map", fill_map, "sensors/images/maps.kernel.c");
    return frame_request_kernel(shared->owner, &kernel, &self->kernel);
}

heddle_status maps_emit(const map_maker *self, uint32_t kind, void *filled) {
    const sensors *shared = self->shared;
    const label_numbers *numbers = &shared->labels->numbers;
    size_t rows = kind == OUTPUT_CLASS_MAP    ? numbers->class_names.count
                  : kind == OUTPUT_OBJECT_MAP ? numbers->objects.count
                                              : shared->model->instances.count;
    map_parameters parameters = {.item_count = (uint64_t)frame_describe(shared->owner)->envs * rows,
                                 .names = labels_view(shared),
                                 .placements = world_view(shared).placements,
                                 .mask = frame_sensor_mask(shared->owner),
                                 .filled = filled,
                                 .kind = kind,
                                 .row_count = (uint32_t)rows};
    return frame_emit_items(shared->owner, self->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}
