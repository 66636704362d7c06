#include "device/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "device/device.h"

enum { PROBLEM_CAPACITY = 256, OLDEST_DRIVER = 12000, VERSIONS_PER_MAJOR = 1000 };

/* Written once, then only read. */
static cuda_driver functions;
static int driver_version;
static char problem[PROBLEM_CAPACITY];

static const char *describe(cuda_result result) {
    const char *reason = NULL;
    functions.error_text(result, &reason);
    return reason ? reason : "unknown CUDA error";
}

static bool find_functions(void *library) {
    bool complete = true;
#define FIND(member, symbol, parameters)                                                           \
    complete = complete && (*(void **)&functions.member = dlsym(library, #symbol)) != NULL;
    CUDA_DRIVER_FUNCTIONS(FIND)
#undef FIND
    *(void **)&functions.parameter_info = dlsym(library, "cuFuncGetParamInfo");
    return complete;
}

static void load_once(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(problem, sizeof problem, "the NVIDIA driver (libcuda.so.1) is not installed");
        return;
    }
    bool complete = find_functions(library);
    cuda_result result = complete ? functions.initialise(0) : DRIVER_SUCCESS;
    if (result != DRIVER_SUCCESS) {
        snprintf(problem, sizeof problem, "the NVIDIA driver says \"%s\"", describe(result));
    } else if (!complete || functions.version(&driver_version) != DRIVER_SUCCESS ||
               driver_version < OLDEST_DRIVER) {
        snprintf(problem, sizeof problem, "the NVIDIA driver is older than CUDA 12");
    }
}

heddle_status cuda_driver_load(const cuda_driver **driver) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (problem[0]) {
        return FAIL(
            HEDDLE_ERROR_UNAVAILABLE,
            "no GPU is usable: %s; install driver 525 or later and check that nvidia-smi and "
            "CUDA_VISIBLE_DEVICES show the GPU, or choose the device cpu",
            problem);
    }
    *driver = &functions;
    return HEDDLE_OK;
}

int device_cuda_major_version(void) {
    const cuda_driver *driver;
    return cuda_driver_load(&driver) == HEDDLE_OK ? driver_version / VERSIONS_PER_MAJOR : 0;
}

heddle_status cuda_check(cuda_result result, const char *action) {
    if (result == DRIVER_SUCCESS) {
        return HEDDLE_OK;
    }
    if (result >= DRIVER_ERROR_FIRST_CAPTURE && result <= DRIVER_ERROR_LAST_CAPTURE) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s failed: %s; while capturing a CUDA graph, pass the capturing stream and "
                    "make no call that waits",
                    action, describe(result));
    }
    return FAIL(result == DRIVER_ERROR_OUT_OF_MEMORY ? HEDDLE_ERROR_OUT_OF_MEMORY
                                                     : HEDDLE_ERROR_DEVICE,
                "%s failed: %s", action, describe(result));
}
