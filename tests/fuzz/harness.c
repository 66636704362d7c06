/* Runs one input under the memory guard. The linker sends the library's calls of calloc and
 * fopen to the functions here. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Far below the stated limits, which take too long to reach under the sanitizers. */
enum { MOST_ALLOCATIONS = 200000, MOST_BYTES = 128 * 1024 * 1024 };

static struct {
    bool is_running;
    size_t count, bytes;
    void *blocks[MOST_ALLOCATIONS];
} allocations;

static arena memory;
static volatile uint64_t touched;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void __lsan_ignore_object(const void *block);
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);

void *__wrap_calloc(size_t count, size_t size) {
    if (!allocations.is_running) {
        return __real_calloc(count, size);
    }
    if (allocations.count == MOST_ALLOCATIONS || count * size > MOST_BYTES - allocations.bytes) {
        return NULL;
    }
    allocations.bytes += count * size;
    return allocations.blocks[allocations.count++] = __real_calloc(count, size);
}

/* A scene that comes from a resolver may not name local files, so an attempt is a finding. The
 * fuzzer itself only writes during a run. */
FILE *__wrap_fopen(const char *path, const char *mode) {
    if (allocations.is_running && mode[0] == 'r') {
        fprintf(stderr, "The input tried to open %s\n", path);
        abort();
    }
    return __real_fopen(path, mode);
}

void fuzz_touch(const void *data, size_t bytes) {
    touched ^= hash_bytes(data, bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    jmp_buf guard;
    jmp_buf *outer = memory_guard_exchange(&guard);
    allocations.is_running = true;
    if (!setjmp(guard)) {
        fuzz_one((blob){(const char *)data, size}, &memory);
    } else {
        /* A jump may lose a function's own scratch memory, and only then is that no finding. */
        for (size_t index = 0; index < allocations.count; index++) {
            __lsan_ignore_object(allocations.blocks[index]);
        }
    }
    memory_guard_exchange(outer);
    fuzz_scene_close();
    arena_free(&memory);
    memset((void *)allocations.blocks, 0, allocations.count * sizeof(void *));
    allocations.count = allocations.bytes = 0;
    allocations.is_running = false;
    return 0;
}
