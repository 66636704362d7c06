#include "compile/binary/kernel.h"

#include <string.h>

_Static_assert((int)PLAN_MAX_VALUE_BYTES == (int)LAUNCH_SLOT_BYTES &&
                   (int)PLAN_MAX_ARGUMENTS <= (int)LAUNCH_MAX_SLOTS,
               "each argument has a slot");

heddle_status binary_kernel_open(arena *memory, const user_kernel_desc *desc,
                                 binary_kernel **opened) {
    binary_kernel *kernel = *opened = ARENA_NEW(memory, binary_kernel, 1);
    kernel->desc = desc;
    kernel->memory = memory;
    return binary_file_read(memory, desc->document, desc->path, desc->function, &kernel->file);
}

void binary_kernel_close(binary_kernel *kernel) {
    if (kernel) {
        images_release(&kernel->images, kernel->desc->device);
        device_module_unload(kernel->desc->device, kernel->module);
    }
}

/* The driver's refusal is the file's fault, and leaves the GPU working. */
static heddle_status load_module(binary_kernel *kernel) {
    const binary_file *file = &kernel->file;
    const device_facts *facts = device_describe(kernel->desc->device);
    device_module *module = NULL;
    heddle_status status = device_module_load(kernel->desc->device, file->code, &module);
    if (status == HEDDLE_ERROR_DEVICE) {
        return FAIL(HEDDLE_ERROR_COMPILE,
                    "%s: %s. It has code for %s, and %s is sm_%d; compile it with -arch=sm_%d and "
                    "a CUDA toolkit no newer than the driver",
                    file->path, error_message(),
                    string_join(kernel->memory, file->targets.items, file->targets.count),
                    facts->name, facts->architecture, facts->architecture);
    }
    TRY(status);
    kernel->module = module;
    status = device_module_kernel(kernel->desc->device, module, file->function, &kernel->function);
    if (status == HEDDLE_ERROR_DEVICE && !file->is_legible) {
        return binary_refuse_function(kernel->memory, file);
    }
    TRY_AT(file->path, status == HEDDLE_ERROR_DEVICE ? HEDDLE_ERROR_COMPILE : status);
    return HEDDLE_OK;
}

/* The driver reads as many parameters as the kernel has, so they must be known. */
static heddle_status learn_parameters(binary_kernel *kernel) {
    binary_file *file = &kernel->file;
    device_kernel_facts facts;
    TRY(device_kernel_describe(kernel->desc->device, kernel->function, &facts));
    kernel->most_threads = facts.most_threads;
    if (!file->has_parameters && !facts.has_parameters) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "%s is compressed, and this driver cannot list its kernel's parameters; make "
                    "it with nvcc --no-compress, or install a driver for CUDA 12.4 or later",
                    file->path);
    }
    for (size_t index = 0; !file->has_parameters && index < facts.parameter_count; index++) {
        ARRAY_PUSH(kernel->memory, &file->parameters,
                   (binary_parameter){.bytes = facts.parameter_bytes[index]});
    }
    file->has_parameters = true;
    kernel->function.slot_count = (uint32_t)file->parameters.count;
    return HEDDLE_OK;
}

heddle_status binary_kernel_start(binary_kernel *kernel) {
    if (device_describe(kernel->desc->device)->kind == DEVICE_CPU) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is code for a GPU, which the CPU cannot run; choose the device cuda, or "
                    "set info:spg:sourceAsset to the kernel's .cu source or its .ptx",
                    kernel->file.path);
    }
    TRY(load_module(kernel));
    return learn_parameters(kernel);
}

heddle_status binary_kernel_prepare(binary_kernel *kernel, const launch_plan *plan,
                                    const plan_resource *resources) {
    const launch_shape *shape = &plan->shape;
    uint32_t threads = shape->block[0] * shape->block[1] * shape->block[2];
    TRY(binary_check_arguments(&kernel->file, plan, resources));
    if (threads > kernel->most_threads) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "block has %u threads, but the kernel was compiled for %u at most; use fewer",
                    threads, kernel->most_threads);
    }
    if (shape->shared_bytes > kernel->reserved_shared_bytes) {
        TRY(device_kernel_reserve_shared(kernel->desc->device, kernel->function,
                                         shape->shared_bytes));
        kernel->reserved_shared_bytes = shape->shared_bytes;
    }
    return images_prepare(&kernel->images, kernel->desc, plan, resources);
}

static void fill_slot(const binary_kernel *kernel, const launch_plan *plan, int index,
                      const plan_resource *resources, int64_t env, uint64_t *slot) {
    const plan_argument *argument = &plan->arguments[index];
    const binary_parameter *parameter = &kernel->file.parameters.items[index];
    memset(slot, 0, LAUNCH_SLOT_BYTES);
    if (argument_is_handle(argument)) {
        const device_image *image = images_find(&kernel->images, argument->resource);
        bool wants_fractions = parameter->is_read_as_floats && !parameter->is_read_as_integers;
        *slot = argument->kind == ARGUMENT_SURFACE    ? image->surface
                : wants_fractions && image->fractions ? image->fractions
                                                      : image->texture;
    } else if (argument->kind == ARGUMENT_ARRAY) {
        *slot = (uintptr_t)resource_share(&resources[argument->resource], env);
    } else if (argument->kind == ARGUMENT_ENV) {
        *slot = argument->value[0] + (uint64_t)env;
    } else {
        memcpy(slot, argument->value, LAUNCH_SLOT_BYTES);
    }
}

void binary_kernel_emit(const binary_kernel *kernel, const launch_plan *plan,
                        const plan_resource *resources, launch_sink sink, void *context) {
    uint64_t slots[PLAN_MAX_ARGUMENTS][LAUNCH_SLOT_BYTES / sizeof(uint64_t)] = {{0}};
    size_t count = plan->argument_count ? (size_t)plan->argument_count : 1;
    device_launch launch = {.kernel = kernel->function,
                            .shape = plan->shape,
                            .parameters = slots,
                            .parameter_bytes = count * sizeof slots[0]};
    for (int64_t env = 0; env < kernel->desc->envs; env++) {
        for (int index = 0; index < plan->argument_count; index++) {
            fill_slot(kernel, plan, index, resources, env, slots[index]);
        }
        images_emit(&kernel->images, resources, env, true, sink, context);
        sink(context, &launch);
        images_emit(&kernel->images, resources, env, false, sink, context);
    }
}
