/* Choosing the passes of a step, and collecting their launches. */
#include "frame/state.h"

void frame_add_pass(frame *owner, const pass_desc *desc) {
    pass added = {.desc = *desc};
    added.desc.reads = arena_copy(&owner->memory, desc->reads, desc->read_count * sizeof(tensor *));
    added.desc.writes =
        arena_copy(&owner->memory, desc->writes, desc->write_count * sizeof(tensor *));
    ARRAY_PUSH(&owner->memory, &owner->passes, added);
    pass *slot = &owner->passes.items[owner->passes.count - 1];
    for (; slot > owner->passes.items && slot[-1].desc.stage > desc->stage; slot--) {
        slot[0] = slot[-1];
    }
    *slot = added;
}

void frame_emit(frame *owner, const device_launch *launch) {
    device_launch labelled = *launch;
    labelled.label = launch->label ? launch->label : owner->planning_pass;
    launch_list_append(&owner->planned, &labelled);
}

heddle_status frame_emit_items(frame *owner, device_kernel kernel, uint64_t item_count,
                               const void *parameters, size_t parameter_bytes) {
    device_launch launch = {
        .kernel = kernel, .parameters = parameters, .parameter_bytes = parameter_bytes};
    TRY_AT(owner->planning_pass, shape_for_items(item_count, &launch.shape));
    if (item_count) {
        frame_emit(owner, &launch);
    }
    return HEDDLE_OK;
}

heddle_status shape_for_items(uint64_t item_count, launch_shape *shape) {
    uint64_t blocks = (item_count + KERNEL_BLOCK_THREADS - 1) / KERNEL_BLOCK_THREADS;
    if (blocks > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%llu items are more than one launch can hold; use fewer environments",
                    (unsigned long long)item_count);
    }
    *shape = (launch_shape){{(uint32_t)blocks, 1, 1}, {KERNEL_BLOCK_THREADS, 1, 1}, 0};
    return HEDDLE_OK;
}

static bool writes_something_wanted(const pass_desc *desc) {
    for (size_t index = 0; index < desc->write_count; index++) {
        if (tensor_is_wanted(desc->writes[index])) {
            return true;
        }
    }
    return false;
}

/* Passes are in running order, so one walk from the last finds all that `wanted` depends on. */
static void choose_passes(frame *owner, const tensor_list *wanted) {
    for (size_t index = 0; index < owner->tensors.count; index++) {
        owner->tensors.items[index]->needed = false;
    }
    for (size_t index = 0; index < wanted->count; index++) {
        wanted->items[index]->needed = true;
    }
    for (size_t remaining = owner->passes.count; remaining > 0; remaining--) {
        pass *candidate = &owner->passes.items[remaining - 1];
        candidate->active = writes_something_wanted(&candidate->desc);
        for (size_t index = 0; candidate->active && index < candidate->desc.read_count; index++) {
            candidate->desc.reads[index]->needed = true;
        }
    }
}

static heddle_status plan_passes(frame *owner) {
    launch_list_clear(&owner->planned);
    for (size_t index = 0; index < owner->passes.count; index++) {
        const pass *next = &owner->passes.items[index];
        if (next->active) {
            owner->planning_pass = next->desc.name;
            TRY(next->desc.plan(next->desc.state, owner));
        }
    }
    return HEDDLE_OK;
}

heddle_status frame_step(frame *owner, const tensor_list *wanted, device_stream stream) {
    choose_passes(owner, wanted);
    heddle_status status = plan_passes(owner);
    tensors_settle(owner, status == HEDDLE_OK);
    TRY(status);
    return recordings_play(&owner->recorded, owner->desc.device, &owner->planned, stream);
}

const char *frame_latest_passes(const frame *owner, arena *memory) {
    string_list names = {0};
    for (size_t index = 0; index < owner->passes.count; index++) {
        if (owner->passes.items[index].active) {
            ARRAY_PUSH(memory, &names, owner->passes.items[index].desc.name);
        }
    }
    return string_join(memory, names.items, names.count);
}
