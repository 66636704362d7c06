/* Zeroing a tensor as part of the frame. */
#include "frame/clear.kernel.h"
#include "frame/state.h"

heddle_status frame_prepare_clearing(frame *owner) {
    engine_kernel wanted = {"clear_memory", clear_memory, "frame/clear.kernel.c",
                            frame_embedded_files, ""};
    return frame_request_kernel(owner, &wanted, &owner->clear);
}

heddle_status frame_emit_clear(frame *owner, const tensor *cleared) {
    uint64_t bytes = cleared->buffer->bytes;
    clear_parameters parameters = {divide_up(bytes, CLEAR_ITEM_BYTES), tensor_address(cleared),
                                   bytes};
    return frame_emit_items(owner, owner->clear, parameters.item_count, &parameters,
                            sizeof parameters);
}
