/* A user's CUDA kernel, written for one environment and launched for all of them. */
#ifndef COMPILE_USER_KERNEL_H
#define COMPILE_USER_KERNEL_H

#include "compile/plan.h"

typedef struct user_kernel user_kernel;

typedef struct user_kernel_desc {
    device *device; /* borrowed, like `name`, `script` and `report` */
    const char *path;
    const char *function;
    const char *name;   /* of the node, for warnings */
    const char *script; /* where the launch arguments come from, for errors */
    int64_t envs;
    device_stream stream;
    diagnostics *report;
} user_kernel_desc;

/* Reads the source and checks that it compiles. */
MUST_CHECK heddle_status user_kernel_open(const user_kernel_desc *desc, user_kernel **opened);
void user_kernel_close(user_kernel *kernel);

/* Checks the plan against the kernel's signature, and compiles code for it if none fits. The
 * resources' addresses are not used. */
MUST_CHECK heddle_status user_kernel_prepare(user_kernel *kernel, const launch_plan *plan,
                                             const plan_resource *resources, size_t resource_count);

typedef void (*launch_sink)(void *context, const device_launch *launch);

/* Gives the launches that run the prepared plan in every environment. */
void user_kernel_emit(const user_kernel *kernel, const launch_plan *plan,
                      const plan_resource *resources, launch_sink sink, void *context);

/* Warns if finished launches misused a texture or surface. Never waits for the device. */
MUST_CHECK heddle_status user_kernel_report_misuse(user_kernel *kernel);

#endif
