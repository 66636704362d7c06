/* Launching the copies of environments' shares. */
#include "physics/episode/state.h"

/* On a GPU: enough lanes that none has much more than this to copy, and at least a sector's. */
enum { LANE_BYTES = 128, LEAST_LANE_BITS = 3 };

static const engine_kernel copy_kernel = {.name = "copy_shares",
                                          .host = copy_shares,
                                          .file = "physics/episode/copy.kernel.c",
                                          .files = physics_embedded_files};

heddle_status copier_prepare(episodes *shared) {
    return frame_request_kernel(shared->owner, &copy_kernel, &shared->copy);
}

heddle_status copier_add(copier *batch, void *destination, const tensor *form,
                         share_source source) {
    copy_parameters *parameters = &batch->parameters;
    if (parameters->copy_count == COPY_CAPACITY) {
        TRY(copier_finish(batch));
    }
    parameters->copies[parameters->copy_count++] =
        (share_copy){destination, layout_bytes(&form->desc.form), source};
    return HEDDLE_OK;
}

static uint32_t choose_lane_bits(const copy_parameters *parameters) {
    uint64_t bytes = 0;
    for (uint32_t index = 0; index < parameters->copy_count; index++) {
        bytes += parameters->copies[index].bytes;
    }
    uint32_t bits = LEAST_LANE_BITS;
    while (bytes >> bits > LANE_BYTES) {
        bits++;
    }
    return bits;
}

heddle_status copier_finish(copier *batch) {
    episodes *shared = batch->shared;
    copy_parameters *parameters = &batch->parameters;
    if (parameters->copy_count == 0 && parameters->bodies.link_count == 0) {
        return HEDDLE_OK;
    }
    if (!shared->copy.host && !shared->copy.cuda) {
        TRY(frame_load_kernel(shared->owner, &copy_kernel, &shared->copy));
    }
    const frame_desc *settings = frame_describe(shared->owner);
    bool is_cpu = device_describe(settings->device)->kind == DEVICE_CPU;
    parameters->lane_bits = is_cpu ? 0 : choose_lane_bits(parameters);
    parameters->item_count = (uint64_t)settings->envs << parameters->lane_bits;
    TRY(frame_emit_items(shared->owner, shared->copy, parameters->item_count, parameters,
                         sizeof *parameters));
    *parameters = (copy_parameters){.mask = parameters->mask};
    return HEDDLE_OK;
}
