/* A precompiled kernel, behind a user_kernel. It is launched as it is, once for each environment,
 * with real textures and surfaces. Each call does what its namesake in user/kernel.h does. */
#ifndef COMPILE_BINARY_KERNEL_H
#define COMPILE_BINARY_KERNEL_H

#include "compile/binary/images.h"

typedef struct binary_kernel {
    const user_kernel_desc *desc;
    arena *memory;
    binary_file file;
    device_module *module; /* NULL until it is started */
    device_kernel function;
    uint32_t most_threads; /* in a block */
    uint32_t reserved_shared_bytes;
    image_set images;
} binary_kernel;

/* The kernel lies in `memory`. That and `desc` must outlive it. */
MUST_CHECK heddle_status binary_kernel_open(arena *memory, const user_kernel_desc *desc,
                                            binary_kernel **opened);
MUST_CHECK heddle_status binary_kernel_start(binary_kernel *kernel);
MUST_CHECK heddle_status binary_kernel_prepare(binary_kernel *kernel, const launch_plan *plan,
                                               const plan_resource *resources);
void binary_kernel_emit(const binary_kernel *kernel, const launch_plan *plan,
                        const plan_resource *resources, launch_sink sink, void *context);
/* Accepts NULL. */
void binary_kernel_close(binary_kernel *kernel);

#endif
