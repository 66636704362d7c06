/* Fibers that take turns on one guarded stack.
 *
 * A suspended fiber keeps a copy of the bytes it had on the stack, which for a kernel's thread are
 * few. A guarded stack for each would take 2,048 mappings a core, and Linux allows a process
 * 65,530. As on a GPU, one thread cannot reach another's local variables. */
#ifndef DEVICE_CPU_FIBER_H
#define DEVICE_CPU_FIBER_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed is ready. */
typedef struct fiber_stack {
    char *mapping;
    void *host_pointer;  /* the stack pointer of the code that called fiber_run */
    void *fiber_pointer; /* that of the fiber that has just suspended, or NULL */
} fiber_stack;

/* Zeroed is a fiber that has not started. */
typedef struct fiber {
    char *saved;
    size_t saved_bytes, capacity;
} fiber;

typedef enum fiber_outcome { FIBER_RETURNED, FIBER_SUSPENDED, FIBER_NO_MEMORY } fiber_outcome;

/* Resumes the fiber if it is suspended, and otherwise starts it at `entry`. */
fiber_outcome fiber_run(fiber_stack *stack, fiber *runner, void (*entry)(void *), void *context);
/* Called on a fiber: makes its fiber_run return. */
void fiber_suspend(fiber_stack *stack);
/* Abandons it if it is suspended, and leaves it zeroed. */
void fiber_free(fiber *runner);
void fiber_stack_free(fiber_stack *stack);

#endif
