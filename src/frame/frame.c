/* The frame's lifetime, and the constants and modules that share it. */
#include "frame/state.h"

#include <stdlib.h>

frame *frame_create(const frame_desc *desc) {
    frame *owner = heap_allocate(sizeof *owner);
    owner->desc = *desc;
    return owner;
}

void frame_destroy(frame *owner) {
    if (!owner) {
        return;
    }
    recordings_free(&owner->recorded, owner->desc.device);
    launch_list_free(&owner->planned);
    for (size_t index = 0; index < owner->modules.count; index++) {
        device_module_unload(owner->desc.device, owner->modules.items[index]);
    }
    for (size_t index = 0; index < owner->constants.count; index++) {
        device_buffer_release(owner->constants.items[index]);
    }
    tensors_release(owner);
    arena_free(&owner->memory);
    free(owner);
}

const frame_desc *frame_describe(const frame *owner) {
    return &owner->desc;
}

arena *frame_memory(frame *owner) {
    return &owner->memory;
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

static heddle_status load_module(frame *owner, const engine_kernel *wanted,
                                 device_module **module) {
    arena scratch = {0};
    blob binary;
    heddle_status status =
        engine_compile(&scratch, wanted, device_describe(owner->desc.device)->architecture,
                       owner->desc.report, &binary);
    if (status == HEDDLE_OK) {
        status = device_module_load(owner->desc.device, binary, module);
    }
    arena_free(&scratch);
    return status;
}

heddle_status frame_load_kernel(frame *owner, const engine_kernel *wanted, device_kernel *kernel) {
    if (device_describe(owner->desc.device)->kind == DEVICE_CPU) {
        *kernel = (device_kernel){.host = wanted->host};
        return HEDDLE_OK;
    }
    const char *source = string_format(&owner->memory, "%s\n%s", wanted->file,
                                       wanted->definitions ? wanted->definitions : "");
    device_module *module = string_map_get(&owner->modules_by_source, source);
    if (!module) {
        TRY(load_module(owner, wanted, &module));
        ARRAY_PUSH(&owner->memory, &owner->modules, module);
        string_map_put(&owner->memory, &owner->modules_by_source, source, module);
    }
    return device_module_kernel(owner->desc.device, module, wanted->name, kernel);
}
