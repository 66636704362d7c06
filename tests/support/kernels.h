/* Compiling engine kernels in tests. This needs NVRTC, but no GPU. */
#ifndef TESTS_SUPPORT_KERNELS_H
#define TESTS_SUPPORT_KERNELS_H

#include "compile/compile.h"
#include "support/support.h"

/* HEDDLE_ERROR_UNAVAILABLE if there is no NVRTC. */
static inline heddle_status test_compile_kernel(const engine_kernel *kernel, int architecture,
                                                build_output *output) {
    diagnostics report = {.strict = true};
    build_request request = engine_request(test_memory(), kernel, architecture);
    *output = (build_output){0};
    heddle_status status = build(test_memory(), &(builder){.report = &report}, &request, output);
    diagnostics_free(&report);
    return status;
}

#endif
