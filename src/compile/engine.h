/* Engine kernels: built into the library for the CPU, and compiled by NVRTC for a GPU. */
#ifndef COMPILE_ENGINE_H
#define COMPILE_ENGINE_H

#include "compile/build.h"

typedef struct engine_kernel {
    const char *name;           /* as given to KERNEL */
    cpu_kernel host;            /* the function of that name */
    const char *file;           /* such as "sensors/camera/fast.kernel.c" */
    const embedded_file *files; /* holds `file` and the headers it includes */
    const char *definitions;    /* #define lines that specialise it on a GPU; may be NULL */
} engine_kernel;

/* For GPUs of `architecture` (90 for sm_90). Building it needs NVRTC, but no GPU. */
build_request engine_request(arena *memory, const engine_kernel *kernel, int architecture);

#endif
