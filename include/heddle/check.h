/* Finding all that is wrong with a scene, without running it. */
#ifndef HEDDLE_CHECK_H
#define HEDDLE_CHECK_H

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_problem {
    size_t struct_size;
    heddle_status status; /* what a runtime would fail with; HEDDLE_OK for a warning */
    const char *message;
} heddle_problem;

/* The problem is valid only during the call. */
typedef void (*heddle_problem_callback)(void *user, const heddle_problem *problem);

/* Loads the scene, runs its launch scripts once and compiles its kernels, and goes on past errors.
 * It needs no GPU, and neither loads nor runs a kernel. The device only chooses the compilers:
 * NVRTC for "cuda", the host's for "cpu", and for "auto" whichever are installed.
 *
 * `report`, which may be NULL, gets each error and then each warning; `desc->log` gets neither.
 * The result is that of the first error; or with `strict`, HEDDLE_ERROR_STRICT for a warning. */
HEDDLE_API heddle_status heddle_check(const heddle_runtime_desc *desc,
                                      heddle_problem_callback report, void *user);

#ifdef __cplusplus
}
#endif
#endif
