/* Compiling engine kernels in tests. This needs NVRTC, but no GPU. */
#ifndef TESTS_SUPPORT_KERNELS_H
#define TESTS_SUPPORT_KERNELS_H

#include <stdio.h>
#include <stdlib.h>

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

/* The main function of a tool that takes SCENE ARCHITECTURE. */
static inline int test_compile_command(int count, char **arguments,
                                       heddle_status (*compile)(const char *, int)) {
    heddle_status status = count == 3
                               ? compile(arguments[1], (int)strtol(arguments[2], NULL, 10))
                               : FAIL(HEDDLE_ERROR_ARGUMENT, "give a scene and an architecture");
    if (status != HEDDLE_OK) {
        fprintf(stderr, "%s\n", error_message());
    }
    return status == HEDDLE_ERROR_UNAVAILABLE ? EXIT_SKIPPED : status != HEDDLE_OK;
}

#endif
