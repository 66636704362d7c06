/* What all nodes share: the kernels that move their state, and the counts of frames. */
#include "nodes/pass/pass.h"
#include "nodes/state/internal.h"

/* On a GPU: enough lanes that none has much more than this to move, or else that fill the GPU.
 * Many moves change few environments, and should not start millions of idle threads. */
enum { LANE_BYTES = 64, BLOCK_LANE_BITS = 7, ENOUGH_THREADS = 1U << 19U };

static engine_kernel describe_kernel(state_kernel kernel) {
    static const engine_kernel kernels[STATE_KERNEL_COUNT] = {
        [KERNEL_UPLOAD] = {.name = "state_upload", .host = state_upload},
        [KERNEL_MOVE] = {.name = "state_move", .host = state_move},
        [KERNEL_ADVANCE] = {.name = "state_advance", .host = state_advance}};
    engine_kernel wanted = kernels[kernel];
    wanted.file = "nodes/state/state.kernel.c";
    wanted.files = nodes_embedded_files;
    return wanted;
}

heddle_status timeline_find(frame *owner, timeline **found) {
    *found = *frame_node_timeline(owner);
    if (*found) {
        return HEDDLE_OK;
    }
    *found = *frame_node_timeline(owner) = ARENA_NEW(frame_memory(owner), timeline, 1);
    **found = (timeline){.owner = owner};
    for (state_kernel kernel = 0; kernel < STATE_KERNEL_COUNT; kernel++) {
        engine_kernel wanted = describe_kernel(kernel);
        TRY(frame_request_kernel(owner, &wanted, &(*found)->kernels[kernel]));
    }
    return HEDDLE_OK;
}

heddle_status timeline_emit(timeline *shared, state_kernel kernel, uint64_t item_count,
                            const void *parameters, size_t parameter_bytes) {
    device_kernel *loaded = &shared->kernels[kernel];
    if (!loaded->host && !loaded->cuda) {
        engine_kernel wanted = describe_kernel(kernel);
        TRY(frame_load_kernel(shared->owner, &wanted, loaded));
    }
    return frame_emit_items(shared->owner, *loaded, item_count, parameters, parameter_bytes);
}

heddle_status timeline_emit_move(timeline *shared, move_parameters parameters) {
    const frame_desc *settings = frame_describe(shared->owner);
    uint64_t envs = (uint64_t)settings->envs;
    bool is_cpu = device_describe(settings->device)->kind == DEVICE_CPU;
    uint32_t bits = 0;
    while (!is_cpu && parameters.bytes >> bits > LANE_BYTES &&
           (bits < BLOCK_LANE_BITS || envs << bits < ENOUGH_THREADS)) {
        bits++;
    }
    parameters.lane_bits = bits;
    parameters.item_count = envs << bits;
    return timeline_emit(shared, KERNEL_MOVE, parameters.item_count, &parameters,
                         sizeof parameters);
}

tensor *declare_state(frame *owner, const char *name, const layout *form) {
    return frame_add_tensor(owner, &(tensor_desc){.name = name,
                                                  .form = *form,
                                                  .is_cleared_by_reset = true,
                                                  .is_saved = true,
                                                  .starts_as_zeros = true});
}

static void *address_or_null(const tensor *optional) {
    return optional && optional->buffer ? tensor_address(optional) : NULL;
}

heddle_status node_frame_begin(frame *owner, bool is_refresh) {
    timeline *shared = *frame_node_timeline(owner);
    if (!shared) {
        return HEDDLE_OK;
    }
    shared->is_refresh = is_refresh;
    advance_parameters parameters = {.count = address_or_null(shared->count),
                                     .frames = address_or_null(shared->frames)};
    if (is_refresh || (!parameters.count && !parameters.frames)) {
        return HEDDLE_OK;
    }
    parameters.item_count = parameters.frames ? (uint64_t)frame_describe(owner)->envs : 1;
    return timeline_emit(shared, KERNEL_ADVANCE, parameters.item_count, &parameters,
                         sizeof parameters);
}

heddle_status node_frame_end(frame *owner) {
    timeline *shared = *frame_node_timeline(owner);
    return shared && !shared->is_refresh ? histories_emit_storing(shared) : HEDDLE_OK;
}

bool node_frame_is_refresh(frame *owner) {
    const timeline *shared = *frame_node_timeline(owner);
    return shared && shared->is_refresh && frame_is_planning(owner);
}
