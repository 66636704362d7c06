#include "device/cpu/fiber.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)0)
#endif

/* A GPU gives a thread at most 512 KiB. The guard is a whole page on every system. */
enum { GUARD_BYTES = 64 * 1024, MAPPING_BYTES = 8 * 1024 * 1024 };

/* Both push the registers that a call must preserve, and store the stack pointer in `*save`.
 * swapcontext would add a system call to each switch. */

/* Returns from the call that stored `pointer`. */
void heddle_stack_switch(void **save, void *pointer);
/* Calls `entry` on the stack below `top`, then returns from the latest call to store in `*save`. */
void heddle_stack_call(void *context, void (*entry)(void *), void *top, void **save);

#define FUNCTION(name)                                                                             \
    ".p2align 4\n.globl " name "\n.hidden " name "\n.type " name ",%function\n" name ":\n"

// clang-format off
#if defined(__x86_64__)
#define PUSH_REGISTERS "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
__asm__(".pushsection .text\n" // NOLINT(portability-no-assembler): C cannot change stacks
        FUNCTION("heddle_stack_call")
        PUSH_REGISTERS
        "mov %rsp, (%rcx)\n"
        "mov %rcx, %rbx\n"
        "mov %rdx, %rsp\n"
        "call *%rsi\n"
        "mov (%rbx), %rsi\n"
        "jmp 1f\n"
        FUNCTION("heddle_stack_switch")
        PUSH_REGISTERS
        "mov %rsp, (%rdi)\n"
        "1: mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "pop %rax; jmp *%rax\n" /* ret would always be mispredicted */
        ".popsection\n");
#elif defined(__aarch64__)
#define MOVE_REGISTERS(pair)                                                                       \
    pair " x19, x20, [sp, 0]\n"   pair " x21, x22, [sp, 16]\n"  pair " x23, x24, [sp, 32]\n"       \
    pair " x25, x26, [sp, 48]\n"  pair " x27, x28, [sp, 64]\n"  pair " x29, x30, [sp, 80]\n"       \
    pair " d8, d9, [sp, 96]\n"    pair " d10, d11, [sp, 112]\n" pair " d12, d13, [sp, 128]\n"      \
    pair " d14, d15, [sp, 144]\n"
#define PUSH_REGISTERS "sub sp, sp, 160\n" MOVE_REGISTERS("stp") "mov x9, sp\n"
__asm__(".pushsection .text\n" // NOLINT(portability-no-assembler): C cannot change stacks
        FUNCTION("heddle_stack_call")
        PUSH_REGISTERS
        "str x9, [x3]\n"
        "mov x19, x3\n"
        "mov sp, x2\n"
        "blr x1\n"
        "ldr x1, [x19]\n"
        "b 1f\n"
        FUNCTION("heddle_stack_switch")
        PUSH_REGISTERS
        "str x9, [x0]\n"
        "1: mov sp, x1\n"
        MOVE_REGISTERS("ldp")
        "add sp, sp, 160\n"
        "ret\n"
        ".popsection\n");
#else
#error "Heddle runs on x86-64 and AArch64"
#endif
// clang-format on

static bool map_stack(fiber_stack *stack) {
    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) {
        return false;
    }
    if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0) {
        munmap(mapping, MAPPING_BYTES);
        return false;
    }
    stack->mapping = mapping;
    return true;
}

static bool save(fiber *runner, const char *pointer, size_t bytes) {
    /* The next fiber's frames lie differently, and must not meet this one's red zones. */
    ASAN_UNPOISON_MEMORY_REGION(pointer, bytes);
    if (bytes > runner->capacity) {
        fiber_free(runner);
        runner->saved = malloc(bytes);
        if (!runner->saved) {
            return false;
        }
        runner->capacity = bytes;
    }
    memcpy(runner->saved, pointer, bytes);
    runner->saved_bytes = bytes;
    return true;
}

fiber_outcome fiber_run(fiber_stack *stack, fiber *runner, void (*entry)(void *), void *context) {
    if (!stack->mapping && !map_stack(stack)) {
        return FIBER_NO_MEMORY;
    }
    char *top = stack->mapping + MAPPING_BYTES;
    stack->fiber_pointer = NULL;
    if (runner->saved_bytes) {
        char *pointer = memcpy(top - runner->saved_bytes, runner->saved, runner->saved_bytes);
        runner->saved_bytes = 0;
        heddle_stack_switch(&stack->host_pointer, pointer);
    } else {
        heddle_stack_call(context, entry, top, &stack->host_pointer);
    }
    const char *pointer = stack->fiber_pointer;
    if (!pointer) {
        return FIBER_RETURNED;
    }
    return save(runner, pointer, (size_t)(top - pointer)) ? FIBER_SUSPENDED : FIBER_NO_MEMORY;
}

void fiber_suspend(fiber_stack *stack) {
    heddle_stack_switch(&stack->fiber_pointer, stack->host_pointer);
}

void fiber_free(fiber *runner) {
    free(runner->saved);
    *runner = (fiber){0};
}

void fiber_stack_free(fiber_stack *stack) {
    if (stack->mapping) {
        munmap(stack->mapping, MAPPING_BYTES);
    }
}
