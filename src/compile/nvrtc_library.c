#include "compile/nvrtc_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/stat.h>

#include "compile/search.h"
#include "device/device.h"

enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 12 };

/* Written once, then only read. */
static nvrtc_library loaded;
static arena memory;

static const char *find_header_folder(const char *library_folder) {
    const char *header = search_under(
        &memory, library_folder, "{..,../../cuda_runtime,../..,../targets/*}/include/cuda_fp16.h");
    return header ? path_folder(&memory, header) : NULL;
}

static void describe(nvrtc_library *library, int major, int minor) {
    const char *path = search_object_path(&memory, *(void **)&library->compile);
    const char *folder = path_folder(&memory, path);
    /* NVRTC opens its other half by bare name, which the loader would not find beside it. */
    const char *builtins = search_under(
        &memory, folder, string_format(&memory, "libnvrtc-builtins.so.%d.%d", major, minor));
    if (builtins) {
        dlopen(builtins, RTLD_NOW | RTLD_LOCAL);
    }
    struct stat facts = {0};
    stat(path, &facts);
    library->header_folder = find_header_folder(folder);
    library->description = string_format(&memory, "%d.%d at %s", major, minor, path);
    library->identity = string_format(&memory, "NVRTC %s, %lld bytes, headers %s",
                                      library->description, (long long)facts.st_size,
                                      library->header_folder ? library->header_folder : "none");
}

static bool try_library(const char *path) {
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user may choose the library */
    void *handle = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!handle) {
        return false;
    }
    nvrtc_library library = {0};
    bool usable = true;
#define FIND(member, symbol, parameters)                                                           \
    usable = usable && (*(void **)&library.member = dlsym(handle, #symbol)) != NULL;
    NVRTC_FUNCTIONS(FIND)
#undef FIND
    int major = 0;
    int minor = 0;
    int count = 0;
    usable = usable && library.version(&major, &minor) == 0 && major >= OLDEST_MAJOR &&
             library.architecture_count(&count) == 0 && count < NVRTC_MAX_ARCHITECTURES &&
             library.list_architectures(library.architectures) == 0;
    if (!usable) {
        dlclose(handle);
        return false;
    }
    describe(&library, major, minor);
    loaded = library;
    return true;
}

static bool try_folder(const char *folder, const char *subfolders, const char *name) {
    return try_library(
        search_under(&memory, folder, string_format(&memory, "%s/%s", subfolders, name)));
}

static bool try_major(int major) {
    const char *name = string_format(&memory, "libnvrtc.so.%d", major);
    const char *own_folder = path_folder(&memory, search_object_path(&memory, &loaded));
    const char *in_environment = "lib{/python3*/site-packages/nvidia/*/lib,}";
    return try_folder(own_folder, "../../nvidia/*/lib", name) ||
           try_folder(environment_setting("VIRTUAL_ENV"), in_environment, name) ||
           try_folder(environment_setting("CONDA_PREFIX"), in_environment, name) ||
           try_folder(environment_setting("CUDA_HOME"), "lib{64,}", name) ||
           try_folder(environment_setting("CUDA_PATH"), "lib{64,}", name) || try_library(name) ||
           try_folder("/usr/local", "cuda{,-*}/lib64", name);
}

/* A driver runs no code from a later major version. */
static int newest_usable_major(void) {
    int driver = device_cuda_major_version();
    return driver && driver < NEWEST_MAJOR ? driver : NEWEST_MAJOR;
}

static const char *chosen_path(void) {
    return environment_setting("HEDDLE_NVRTC");
}

static void load_once(void) {
    if (chosen_path()) {
        try_library(chosen_path());
        return;
    }
    int major = newest_usable_major();
    while (major >= OLDEST_MAJOR && !try_major(major)) {
        major--;
    }
}

heddle_status nvrtc_library_load(const nvrtc_library **library) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (loaded.identity) {
        *library = &loaded;
        return HEDDLE_OK;
    }
    if (chosen_path()) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "HEDDLE_NVRTC names %s, which is not NVRTC 12 or later; correct or unset it",
                    chosen_path());
    }
    return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                "NVRTC, which compiles kernels for the GPU, was not found; run "
                "pip install 'heddle-sim[%s]', or set CUDA_HOME to a CUDA %d toolkit",
                newest_usable_major() == NEWEST_MAJOR ? "cuda" : "cuda12", newest_usable_major());
}
