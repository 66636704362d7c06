/* Making what the sensors share. */
#include "sensors/knobs/showing.h"
#include "sensors/poses/poses.h"
#include "sensors/world/world.h"

tensor *add_private_tensor(frame *owner, const char *name, const void *initial, size_t count,
                           size_t size) {
    layout form = {.element = {kDLUInt, 32, 1},
                   .rank = 2,
                   .shape = {count ? (int64_t)count : 1, (int64_t)(size / sizeof(uint32_t))}};
    const void *kept = initial ? arena_copy(frame_memory(owner), initial, count * size) : NULL;
    return frame_add_tensor(owner, &(tensor_desc){.name = name, .form = form, .initial = kept});
}

void list_tensor(arena *memory, tensor_list *list, tensor *listed) {
    if (listed) {
        ARRAY_PUSH(memory, list, listed);
    }
}

heddle_status request_special_kernel(const sensors *shared, const engine_kernel *wanted,
                                     special_kernel *kernel) {
    TRY(frame_request_kernel(shared->owner, wanted, &kernel->loaded));
    kernel->revision = shared->revision;
    return HEDDLE_OK;
}

heddle_status load_special_kernel(const sensors *shared, const engine_kernel *wanted,
                                  special_kernel *kernel) {
    TRY(frame_load_kernel(shared->owner, wanted, &kernel->loaded));
    kernel->revision = shared->revision;
    return HEDDLE_OK;
}

heddle_status sensors_create_poses(frame *owner, const scene *model, sensors **created) {
    sensors *shared = ARENA_NEW(frame_memory(owner), sensors, 1);
    *shared = (sensors){.owner = owner, .model = model, .revision = 1};
    add_transform_tensors(shared);
    TRY(add_riders(shared));
    TRY(visibility_create(shared));
    TRY(choices_create(shared));
    *created = shared;
    return HEDDLE_OK;
}

heddle_status sensors_add_geometry(sensors *shared) {
    return world_create(shared);
}

bool sensors_have_geometry(const sensors *shared) {
    return shared->geometry != NULL;
}

heddle_status sensors_create(frame *owner, const scene *model, sensors **created) {
    TRY(sensors_create_poses(owner, model, created));
    return sensors_add_geometry(*created);
}
