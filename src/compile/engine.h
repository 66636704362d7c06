/* Engine kernels: built into the library for the CPU, and compiled by NVRTC for a GPU. */
#ifndef COMPILE_ENGINE_H
#define COMPILE_ENGINE_H

#include "device/device.h"

typedef struct engine_kernel {
    const char *name;           /* as given to KERNEL */
    cpu_kernel host;            /* the function of that name */
    const char *file;           /* such as "sensors/camera.kernel.c" */
    const embedded_file *files; /* holds `file` and the headers it includes */
    const char *definitions;    /* #define lines that specialise it on a GPU; may be NULL */
} engine_kernel;

/* A binary for GPUs of `architecture` (90 for sm_90). Needs NVRTC, but no GPU. */
MUST_CHECK heddle_status engine_compile(arena *memory, const engine_kernel *kernel,
                                        int architecture, diagnostics *report, blob *binary);

#endif
