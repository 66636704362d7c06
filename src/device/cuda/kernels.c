/* Modules, launches and graphs of launches on a GPU. */
#include "device/cuda/cuda.h"

#include <stdlib.h>

enum { LOG_CAPACITY = 512 };

struct device_graph {
    void *graph; /* kept because patches name its nodes */
    void *instance;
    void *nodes[];
};

static heddle_status module_load(device *target, blob binary, device_module **module) {
    char log[LOG_CAPACITY] = "";
    cuda_device *gpu = cuda_enter(target);
    cuda_result result = gpu->driver->module_load((void **)module, binary.data);
    if (result == DRIVER_ERROR_INVALID_PTX) { /* again, to hear why */
        int options[] = {DRIVER_JIT_ERROR_LOG, DRIVER_JIT_ERROR_LOG_BYTES};
        void *values[] = {log, (void *)(sizeof log - 1)};
        result = gpu->driver->module_load_with((void **)module, binary.data, 2, options, values);
    }
    heddle_status status = cuda_leave(gpu, result, "loading a compiled kernel");
    return status != HEDDLE_OK && log[0] ? FAIL(status, "%s (%s)", error_message(), log) : status;
}

static void module_unload(device *target, device_module *module) {
    cuda_device *gpu = cuda_enter(target);
    gpu->driver->context_wait();
    gpu->driver->module_unload(module);
    cuda_leave_quietly(gpu);
}

static heddle_status module_kernel(device *target, device_module *module, const char *name,
                                   device_kernel *kernel) {
    cuda_device *gpu = cuda_enter(target);
    return cuda_leave(gpu, gpu->driver->module_function(&kernel->cuda, module, name), name);
}

static heddle_status module_variable(device *target, device_module *module, const char *name,
                                     void **address) {
    cuda_device *gpu = cuda_enter(target);
    return cuda_leave(gpu, gpu->driver->module_variable(address, NULL, module, name), name);
}

static heddle_status reserve_shared(device *target, device_kernel kernel, uint32_t bytes) {
    cuda_device *gpu = cuda_enter(target);
    int fixed = 0;
    cuda_result result =
        gpu->driver->function_get(&fixed, DRIVER_FUNCTION_STATIC_SHARED, kernel.cuda);
    uint32_t room = target->facts.max_shared_bytes - (uint32_t)fixed;
    if (result == DRIVER_SUCCESS && bytes <= room) {
        result =
            gpu->driver->function_set(kernel.cuda, DRIVER_FUNCTION_MAX_DYNAMIC_SHARED, (int)bytes);
    }
    TRY(cuda_leave(gpu, result, "reserving shared memory"));
    if (bytes > room) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "sharedMemSize is %u bytes, but %s has room for %u; ask for less", bytes,
                    target->facts.name, room);
    }
    return HEDDLE_OK;
}

static heddle_status check_grid(device *target, device_kernel kernel, const launch_shape *shape) {
    int threads = (int)(shape->block[0] * shape->block[1] * shape->block[2]);
    int each = 0;
    cuda_device *gpu = cuda_enter(target);
    TRY(cuda_leave(gpu,
                   gpu->driver->resident_blocks(&each, kernel.cuda, threads, shape->shared_bytes),
                   "counting the blocks that fit"));
    unsigned long long room = (unsigned long long)each * (unsigned)target->facts.processors;
    unsigned long long blocks =
        (unsigned long long)shape->grid[0] * shape->grid[1] * shape->grid[2];
    if (blocks > room) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "the kernel's blocks wait for each other, so all %llu must run at once, but %s "
                    "holds %llu; use a smaller grid, and loop in the kernel",
                    blocks, target->facts.name, room);
    }
    return HEDDLE_OK;
}

/* The driver takes the address of each parameter, and copies them at once. */
static void **list_parameters(const device_launch *launch, void *addresses[LAUNCH_MAX_SLOTS]) {
    addresses[0] = (void *)launch->parameters;
    for (size_t slot = 1; slot < launch->kernel.slot_count; slot++) {
        addresses[slot] = (char *)launch->parameters + (slot * LAUNCH_SLOT_BYTES);
    }
    return addresses;
}

static heddle_status run(device *target, const device_launch *launch, device_stream stream) {
    const uint32_t *grid = launch->shape.grid;
    const uint32_t *block = launch->shape.block;
    uint32_t shared = launch->shape.shared_bytes;
    void *function = launch->kernel.cuda;
    void *addresses[LAUNCH_MAX_SLOTS];
    void **parameters = list_parameters(launch, addresses);
    cuda_device *gpu = cuda_enter(target);
    cuda_result result =
        launch->kernel.is_cooperative
            ? gpu->driver->launch_cooperative(function, grid[0], grid[1], grid[2], block[0],
                                              block[1], block[2], shared, stream, parameters)
            : gpu->driver->launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                  shared, stream, parameters, NULL);
    return cuda_leave(gpu, result, "work on the GPU");
}

static cuda_kernel_node describe_node(const device_launch *launch,
                                      void *addresses[LAUNCH_MAX_SLOTS]) {
    const launch_shape *shape = &launch->shape;
    return (cuda_kernel_node){
        .function = launch->kernel.cuda,
        .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
        .block = {shape->block[0], shape->block[1], shape->block[2]},
        .shared_bytes = shape->shared_bytes,
        .parameters = list_parameters(launch, addresses),
    };
}

static void graph_destroy(device *target, device_graph *graph) {
    cuda_device *gpu = cuda_enter(target);
    if (graph->instance) {
        gpu->driver->graph_instance_destroy(graph->instance); /* runs in flight still finish */
    }
    if (graph->graph) {
        gpu->driver->graph_destroy(graph->graph);
    }
    cuda_leave_quietly(gpu);
    free(graph);
}

cuda_result cuda_add_launch(const cuda_driver *driver, void *graph, void *before,
                            const device_launch *launch, void **added) {
    void *addresses[LAUNCH_MAX_SLOTS];
    cuda_kernel_node node = describe_node(launch, addresses);
    cuda_result result =
        driver->graph_add_kernel(added, graph, before ? &before : NULL, before ? 1 : 0, &node);
    if (result != DRIVER_SUCCESS || !launch->kernel.is_cooperative) {
        return result;
    }
    return driver->graph_node_set(*added, DRIVER_NODE_COOPERATIVE, &(cuda_node_value){.number = 1});
}

static heddle_status graph_create(device *target, const device_launch *launches, size_t count,
                                  device_graph **created) {
    device_graph *graph = heap_allocate(sizeof *graph + count * sizeof(void *));
    cuda_device *gpu = cuda_enter(target);
    cuda_result result = gpu->driver->graph_create(&graph->graph, 0);
    for (size_t index = 0; index < count && result == DRIVER_SUCCESS; index++) {
        result = cuda_add_launch(gpu->driver, graph->graph, index ? graph->nodes[index - 1] : NULL,
                                 &launches[index], &graph->nodes[index]);
    }
    if (result == DRIVER_SUCCESS) {
        result = gpu->driver->graph_instantiate(&graph->instance, graph->graph, 0);
    }
    if (result != DRIVER_SUCCESS) {
        graph_destroy(target, graph);
        graph = NULL;
    }
    *created = graph;
    return cuda_leave(gpu, result, "recording the frame");
}

static heddle_status graph_patch(device *target, device_graph *graph, size_t index,
                                 const device_launch *launch) {
    void *addresses[LAUNCH_MAX_SLOTS];
    cuda_kernel_node node = describe_node(launch, addresses);
    cuda_device *gpu = cuda_enter(target);
    return cuda_leave(gpu, gpu->driver->graph_patch(graph->instance, graph->nodes[index], &node),
                      "updating the recorded frame");
}

static heddle_status graph_run(device *target, device_graph *graph, device_stream stream) {
    cuda_device *gpu = cuda_enter(target);
    return cuda_leave(gpu, gpu->driver->graph_launch(graph->instance, stream), "work on the GPU");
}

void cuda_add_kernel_operations(device_backend *backend) {
    backend->module_load = module_load;
    backend->module_unload = module_unload;
    backend->module_kernel = module_kernel;
    backend->module_variable = module_variable;
    backend->reserve_shared = reserve_shared;
    backend->check_grid = check_grid;
    backend->run = run;
    backend->run_timed = cuda_run_timed;
    backend->graph_create = graph_create;
    backend->graph_patch = graph_patch;
    backend->graph_run = graph_run;
    backend->graph_destroy = graph_destroy;
}
