/* The frame's lifetime, and the constants that share it. */
#include "frame/state.h"

#include <stdlib.h>

frame *frame_create(const frame_desc *desc) {
    frame *owner = heap_allocate(sizeof *owner);
    owner->desc = *desc;
    owner->compilers.report = desc->report;
    return owner;
}

void frame_destroy(frame *owner) {
    if (!owner) {
        return;
    }
    recordings_free(&owner->recorded, owner->desc.device);
    launch_list_free(&owner->planned);
    modules_release(owner);
    for (size_t index = 0; index < owner->constants.count; index++) {
        device_buffer_release(owner->constants.items[index]);
    }
    for (int slot = 0; slot < INPUT_SLOT_COUNT; slot++) {
        device_buffer_release(owner->scratch[slot].buffer);
    }
    passes_release(owner);
    tensors_release(owner);
    arena_free(&owner->names_memory);
    arena_free(&owner->entries_memory);
    arena_free(&owner->memory);
    free(owner);
}

const frame_desc *frame_describe(const frame *owner) {
    return &owner->desc;
}

arena *frame_memory(frame *owner) {
    return &owner->memory;
}

struct timeline **frame_node_timeline(frame *owner) {
    return &owner->node_timeline;
}

heddle_status frame_add_constant(frame *owner, const void *data, size_t bytes,
                                 const void **address) {
    device_buffer *buffer;
    TRY_AT("the scene's shared data", device_allocate(owner->desc.device, bytes, &buffer));
    ARRAY_PUSH(&owner->memory, &owner->constants, buffer);
    *address = buffer->address;
    return device_copy(owner->desc.device, buffer->address, data, bytes, COPY_TO_DEVICE,
                       owner->desc.stream);
}

heddle_status upload_array(frame *owner, const void *items, size_t count, size_t size,
                           const void **address) {
    *address = NULL;
    return count ? frame_add_constant(owner, items, count * size, address) : HEDDLE_OK;
}
