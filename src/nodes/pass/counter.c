/* The count of steps behind heddle_frame. */
#include "nodes/pass/counter.kernel.h"
#include "nodes/pass/internal.h"

static heddle_status plan_advance(void *state, frame *owner) {
    const frame_counter *counter = state;
    counter_parameters parameters = {counter->readers ? 1 : 0, tensor_address(counter->count)};
    return frame_emit_items(owner, counter->advance, parameters.item_count, &parameters,
                            sizeof parameters);
}

heddle_status counter_start(frame_counter *counter, frame *owner) {
    if (counter->count) {
        return HEDDLE_OK;
    }
    engine_kernel wanted = {"advance_counter", advance_counter, "nodes/pass/counter.kernel.c",
                            nodes_embedded_files, ""};
    TRY(frame_load_kernel(owner, &wanted, &counter->advance));
    tensor_desc desc = {.name = "heddle_frame",
                        .form = {.element = {kDLUInt, 64, 1}},
                        .is_shared = true,
                        .is_saved = true};
    TRY(frame_add_allocated(owner, &desc, &counter->count));
    /* Every reader is added after this, and so runs after it. */
    frame_add_pass(owner, &(pass_desc){.name = "the frame counter",
                                       .stage = STAGE_BEFORE_PHYSICS,
                                       .plan = plan_advance,
                                       .state = counter,
                                       .always = true});
    return HEDDLE_OK;
}
