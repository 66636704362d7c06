/* NVRTC, found and loaded at run time from a CUDA toolkit or from NVIDIA's Python wheels. */
#ifndef COMPILE_NVRTC_LIBRARY_H
#define COMPILE_NVRTC_LIBRARY_H

#include "base/base.h"

enum { NVRTC_MAX_ARCHITECTURES = 64 };

/* X(member, exported symbol, parameters); each returns 0 on success. */
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(version, nvrtcVersion, (int *, int *))                                                       \
    X(architecture_count, nvrtcGetNumSupportedArchs, (int *))                                      \
    X(list_architectures, nvrtcGetSupportedArchs, (int *))                                         \
    X(create, nvrtcCreateProgram,                                                                  \
      (void **, const char *, const char *, int, const char *const *, const char *const *))        \
    X(destroy, nvrtcDestroyProgram, (void **))                                                     \
    X(compile, nvrtcCompileProgram, (void *, int, const char *const *))                            \
    X(log_size, nvrtcGetProgramLogSize, (void *, size_t *))                                        \
    X(log, nvrtcGetProgramLog, (void *, char *))                                                   \
    X(ptx_size, nvrtcGetPTXSize, (void *, size_t *))                                               \
    X(ptx, nvrtcGetPTX, (void *, char *))                                                          \
    X(cubin_size, nvrtcGetCUBINSize, (void *, size_t *))                                           \
    X(cubin, nvrtcGetCUBIN, (void *, char *))

typedef struct nvrtc_library {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a name and a parameter list */
#define DECLARE_MEMBER(member, symbol, parameters) int(*member) parameters;
    NVRTC_FUNCTIONS(DECLARE_MEMBER)
#undef DECLARE_MEMBER
    const char *description;   /* version and path */
    const char *identity;      /* changes whenever the same source could give different output */
    const char *header_folder; /* holds cuda_fp16.h; NULL if none was found */
    int architectures[NVRTC_MAX_ARCHITECTURES]; /* ascending, and zero past the last */
} nvrtc_library;

/* Searches once per process. Fails with HEDDLE_ERROR_UNAVAILABLE and the cure. */
MUST_CHECK heddle_status nvrtc_library_load(const nvrtc_library **library);

#endif
