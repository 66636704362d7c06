#include "sensors/moving.h"

#include <string.h>

#include "sensors/noise.kernel.h"

heddle_status moving_find(const sensors *shared, moving_tensors *found) {
    static const char *const names[MOVING_TENSOR_COUNT] = {"rigid.positions", "rigid.orientations",
                                                           "rigid.linear_velocities",
                                                           "rigid.angular_velocities"};
    *found = (moving_tensors){0};
    for (int index = 0; shared->model->physics.bodies.count && index < MOVING_TENSOR_COUNT;
         index++) {
        TRY(frame_find_tensor(shared->owner, names[index], &found->at[index]));
    }
    return HEDDLE_OK;
}

void moving_list_reads(const moving_tensors *tensors, arena *memory, tensor_list *reads) {
    for (int index = 0; index < MOVING_TENSOR_COUNT; index++) {
        list_tensor(memory, reads, tensors->at[index]);
    }
}

moving_bodies moving_view(const sensors *shared, const moving_tensors *tensors) {
    if (!tensors->at[0]) {
        return (moving_bodies){0};
    }
    return (moving_bodies){tensor_address(tensors->at[0]), tensor_address(tensors->at[1]),
                           tensor_address(tensors->at[2]), tensor_address(tensors->at[3]),
                           shared->model->physics.bodies.count};
}

uint64_t sensor_noise_key(const sensors *shared, const scene_product *product) {
    const char *path = usd_prim_path(shared->model->cameras.items[product->sensor].prim);
    return noise_key(hash_text(path), frame_describe(shared->owner)->seed);
}

void offer_knob(knob_query *query, const char *name, sensor_table *table, uint32_t offset,
                uint32_t count, float least) {
    if (knob_is_asked(query, name)) {
        const knob found = {
            .table = table, .offset = offset, .count = count, .least = least, .most = KNOB_LARGEST};
        ARRAY_PUSH(query->memory, &query->found, found);
    }
}
