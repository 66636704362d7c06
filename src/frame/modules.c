/* Compiling and loading the engine's kernels. */
#include "frame/state.h"

builder *frame_builder(frame *owner) {
    return &owner->compilers;
}

static build_request request_for(frame *owner, const engine_kernel *wanted) {
    return engine_request(&owner->memory, wanted,
                          device_describe(owner->desc.device)->architecture);
}

static heddle_status load_module(frame *owner, const build_request *request,
                                 device_module **module) {
    arena scratch = {0};
    build_output output;
    heddle_status status = build(&scratch, &owner->compilers, request, &output);
    if (status == HEDDLE_OK) {
        status = device_module_load(owner->desc.device, output.code, module);
    }
    arena_free(&scratch);
    return status;
}

heddle_status frame_load_kernel(frame *owner, const engine_kernel *wanted, device_kernel *kernel) {
    if (device_describe(owner->desc.device)->kind == DEVICE_CPU) {
        *kernel = (device_kernel){.host = wanted->host};
        return HEDDLE_OK;
    }
    build_request request = request_for(owner, wanted);
    device_module *module = string_map_get(&owner->modules_by_source, request.source);
    if (!module) {
        TRY(load_module(owner, &request, &module));
        ARRAY_PUSH(&owner->memory, &owner->modules, module);
        string_map_put(&owner->memory, &owner->modules_by_source, request.source, module);
    }
    return device_module_kernel(owner->desc.device, module, wanted->name, kernel);
}

heddle_status frame_request_kernel(frame *owner, const engine_kernel *wanted,
                                   device_kernel *kernel) {
    ARRAY_PUSH(&owner->memory, &owner->requested, (requested_kernel){*wanted, kernel});
    if (device_describe(owner->desc.device)->kind == DEVICE_CPU) {
        return HEDDLE_OK;
    }
    build_request request = request_for(owner, wanted);
    return build_ahead(&owner->compilers, &request);
}

heddle_status frame_finish_compiling(frame *owner) {
    for (size_t index = 0; index < owner->requested.count; index++) {
        const requested_kernel *next = &owner->requested.items[index];
        TRY(frame_load_kernel(owner, &next->wanted, next->destination));
    }
    owner->requested.count = 0;
    builder_clear(&owner->compilers);
    return HEDDLE_OK;
}

void modules_release(frame *owner) {
    builder_clear(&owner->compilers);
    for (size_t index = 0; index < owner->modules.count; index++) {
        device_module_unload(owner->desc.device, owner->modules.items[index]);
    }
}
