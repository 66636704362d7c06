#include "device/cpu/module.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A device_module is the dynamic loader's handle. */

enum { INODE_BITS = 64, MODULE_PATH_CAPACITY = 32 + 2 * INODE_BITS };

/* The loader maps a truncated file without complaint, and the process dies when it is touched.
 * Linkers put the section table last. */
static bool is_whole_library(blob binary) {
    Elf64_Ehdr header;
    if (binary.size < sizeof header) {
        return false;
    }
    memcpy(&header, binary.data, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_shoff <= binary.size &&
           (size_t)header.e_shnum * header.e_shentsize <= binary.size - header.e_shoff;
}

/* The loader answers a path it has seen with the library it loaded then, and descriptor numbers
 * are reused. So the path also spells the file's inode number, which is unique while that library
 * is mapped, in elements that lead nowhere: "./" for a one and "/" for a zero. */
static void unique_path(int descriptor, uint64_t inode, char path[MODULE_PATH_CAPACITY]) {
    char *end = stpcpy(path, "/proc/self/fd/");
    for (; inode; inode /= 2) {
        end = stpcpy(end, inode % 2 ? "./" : "/");
    }
    snprintf(end, MODULE_PATH_CAPACITY - (size_t)(end - path), "%d", descriptor);
}

static heddle_status load_through(int descriptor, blob binary, device_module **module) {
    struct stat facts;
    if (descriptor < 0 || !file_write_all(descriptor, binary.data, binary.size) ||
        fstat(descriptor, &facts) != 0) {
        return FAIL(HEDDLE_ERROR_DEVICE, "cannot hold a CPU module in memory: %s", strerror(errno));
    }
    char path[MODULE_PATH_CAPACITY];
    unique_path(descriptor, facts.st_ino, path);
    *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!*module) {
        const char *reason = dlerror();
        reason += string_starts_with(reason, path) ? strlen(path) + strlen(": ") : 0;
        return FAIL(HEDDLE_ERROR_DEVICE, "cannot load a CPU module: %s", reason);
    }
    return HEDDLE_OK;
}

heddle_status cpu_module_load(device *target, blob binary, device_module **module) {
    (void)target;
    if (!is_whole_library(binary)) {
        return FAIL(HEDDLE_ERROR_DEVICE, "cannot load a CPU module: not a whole shared object");
    }
    int descriptor = memfd_create("heddle-module", MFD_CLOEXEC);
    heddle_status status = load_through(descriptor, binary, module);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return status;
}

void cpu_module_unload(device *target, device_module *module) {
    (void)target;
    dlclose(module);
}

static heddle_status find_symbol(device_module *module, const char *kind, const char *name,
                                 void **address) {
    *address = dlsym(module, name);
    return *address ? HEDDLE_OK
                    : FAIL(HEDDLE_ERROR_NOT_FOUND, "the module has no %s '%s'", kind, name);
}

heddle_status cpu_module_kernel(device *target, device_module *module, const char *name,
                                device_kernel *kernel) {
    (void)target;
    void *address = NULL;
    TRY(find_symbol(module, "kernel", name, &address));
    kernel->host = (cpu_kernel)address;
    return HEDDLE_OK;
}

heddle_status cpu_module_variable(device *target, device_module *module, const char *name,
                                  void **address) {
    (void)target;
    return find_symbol(module, "variable", name, address);
}
