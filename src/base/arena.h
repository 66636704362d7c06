/* Host memory: arenas, which free all their allocations at once.
 *
 * Allocation never returns NULL. When the host refuses memory, control jumps to the thread's
 * memory guard, which each public call sets, and that call fails with an out-of-memory status.
 * So check sizes that come from input before allocating, and do not allocate under a lock. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <setjmp.h>
#include <stddef.h>

/* A zeroed arena is empty and ready. Not thread-safe. */
typedef struct arena {
    struct arena_block *newest;
} arena;

/* Zeroed and aligned for any type. */
void *arena_allocate(arena *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(arena *memory, const void *data, size_t bytes) __attribute__((returns_nonnull));
void arena_free(arena *memory);

#define ARENA_NEW(memory, type, count) ((type *)arena_allocate((memory), (count), sizeof(type)))

/* Zeroed memory with a lifetime of its own; release it with free(). */
void *heap_allocate(size_t bytes) __attribute__((returns_nonnull));

/* Sets where this thread jumps when memory runs out, and returns the previous guard. */
jmp_buf *memory_guard_exchange(jmp_buf *guard);

#endif
