#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#ifndef __has_feature /* how clang tells of its sanitizers */
#define __has_feature(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { BLOCK_BYTES = 0 }; /* one block per allocation, so that ASan sees every bound */
#else
enum { BLOCK_BYTES = 32 * 1024 };
#endif

struct arena_block {
    struct arena_block *older;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

static _Thread_local jmp_buf *memory_guard;

jmp_buf *memory_guard_exchange(jmp_buf *guard) {
    jmp_buf *previous = memory_guard;
    memory_guard = guard;
    return previous;
}

static _Noreturn void out_of_memory(size_t bytes) {
    error_set("the host refused %zu bytes of memory; use a smaller scene or fewer environments",
              bytes);
    if (!memory_guard) {
        abort(); /* only outside the public interface, as in a unit test */
    }
    longjmp(*memory_guard, 1);
}

void *heap_allocate(size_t bytes) {
    void *data = calloc(1, bytes ? bytes : 1);
    if (!data) {
        out_of_memory(bytes);
    }
    return data;
}

static struct arena_block *add_block(arena *memory, size_t bytes) {
    size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    struct arena_block *block = heap_allocate(sizeof *block + capacity);
    block->capacity = capacity;
    /* A block made for one large allocation goes behind the one that still has room. */
    struct arena_block **link =
        bytes > BLOCK_BYTES && memory->newest ? &memory->newest->older : &memory->newest;
    block->older = *link;
    *link = block;
    return block;
}

void *arena_allocate(arena *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        out_of_memory(SIZE_MAX);
    }
    struct arena_block *block = memory->newest;
    if (!block || block->used + bytes > block->capacity) {
        block = add_block(memory, bytes);
    }
    void *data = block->bytes + block->used;
    block->used += (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return data;
}

void *arena_copy(arena *memory, const void *data, size_t bytes) {
    void *copy = arena_allocate(memory, bytes, 1);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

void arena_free(arena *memory) {
    while (memory->newest) {
        struct arena_block *block = memory->newest;
        memory->newest = block->older;
        free(block);
    }
}
