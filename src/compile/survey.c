#include "compile/survey.h"

#include <unistd.h>

#include "compile/cache.h"
#include "compile/host.h"
#include "compile/nvrtc_library.h"
#include "compile/shader/slang_library.h"

heddle_status survey_nvrtc(arena *memory, const char **description) {
    (void)memory;
    const nvrtc_library *library;
    TRY(nvrtc_library_load(&library));
    *description = library->description;
    return HEDDLE_OK;
}

heddle_status survey_cuda_headers(arena *memory, const char **description) {
    (void)memory;
    const nvrtc_library *library;
    if (nvrtc_library_load(&library) != HEDDLE_OK || !library->header_folder) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "only kernels that include cuda_fp16.h or the like on "
                    "a GPU need them; run pip install 'heddle-sim[cuda]'");
    }
    *description = library->header_folder;
    return HEDDLE_OK;
}

heddle_status survey_host_compiler(arena *memory, const char **description) {
    host_compiler compiler;
    TRY(host_compiler_find(memory, &compiler));
    *description = compiler.description;
    return HEDDLE_OK;
}

heddle_status survey_slang(arena *memory, const char **description) {
    return slang_describe(memory, description);
}

heddle_status survey_cache(arena *memory, const char **description) {
    const char *folder = cache_folder(memory);
    const char *trial = folder ? string_format(memory, "%s/trial-%d", folder, (int)getpid()) : NULL;
    if (!trial || file_write(trial, "", 0) != HEDDLE_OK) {
        return FAIL(HEDDLE_ERROR_IO,
                    "%s, so kernels compile on every start; set HEDDLE_CACHE_DIR to a writable "
                    "folder",
                    trial ? error_message() : "HOME is not set");
    }
    unlink(trial);
    *description = folder;
    return HEDDLE_OK;
}
