// The built-in indices, the loop over a launch's threads, and faults.
#pragma once

#include "compile/prelude/host/vectors.hpp"

namespace heddle::host {
#include "device/cpu/worker_abi.h"
}
typedef heddle::host::cpu_blocks_layout cpu_blocks;

// While nothing takes their addresses, the compiler keeps these in registers. The handlers that
// check bounds read them, in calls that the optimiser does not see.
#ifdef HEDDLE_CHECKS_BOUNDS
#define HEDDLE_KEPT_IN_MEMORY __attribute__((used))
#define HEDDLE_SHOW_THREAD() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#else
#define HEDDLE_KEPT_IN_MEMORY
#define HEDDLE_SHOW_THREAD() ((void)0)
#endif
HEDDLE_KEPT_IN_MEMORY static thread_local uint3 threadIdx, blockIdx;
HEDDLE_KEPT_IN_MEMORY static thread_local dim3 blockDim, gridDim;
static const int warpSize = 32;

// host_compile makes every `extern __shared__` array a name for this, and drops it if none is.
alignas(1024) __attribute__((
    used)) thread_local char heddle_dynamic_shared[heddle::host::CPU_MAX_SHARED_BYTES];

namespace heddle::host {

// The alignment keeps the module's thread-local block off an address that AddressSanitizer
// mistakes for one with a header.
alignas(64) HEDDLE_KEPT_IN_MEMORY static thread_local cpu_worker *worker;
// blockDim.x, or 0 once a thread of the block has waited. In a kernel that never waits it is
// constant, and the loop over threads is a plain one.
static thread_local unsigned row_end;

// As a default argument, the place of the call.
struct place {
    const char *file;
    int line;
    place(const char *file = __builtin_FILE(), int line = __builtin_LINE())
        : file(file), line(line) {}
};
#define HEDDLE_CALLER heddle::host::place caller = heddle::host::place()

inline unsigned thread_number() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

[[noreturn]] __attribute__((cold, noinline)) inline void fault(place where, const char *reason) {
    const cpu_call call = {"", where.file, where.line, thread_number()};
    worker->fault(worker, &call, reason);
    __builtin_unreachable();
}

template <class Number> inline uint3 unflatten(Number number, unsigned width, unsigned height) {
    return {unsigned(number % width), unsigned(number / width % height),
            unsigned(number / width / height)};
}

// Runs the block's threads from `first` on, up to and including the first that waits.
template <class Body>
__attribute__((always_inline)) inline void run_threads(uint3 first, unsigned batch_index,
                                                       Body &body) {
    for (unsigned z = first.z; z < blockDim.z; z++) {
        for (unsigned y = first.y; y < blockDim.y; y++) {
            unsigned x = first.x;
            do {
                threadIdx = {x, y, z};
                HEDDLE_SHOW_THREAD();
                body(batch_index);
                HEDDLE_SHOW_THREAD();
            } while (++x < row_end);
            if (!row_end) {
                return;
            }
        }
    }
}

inline void enter_first_block(const cpu_blocks *blocks, unsigned depth) {
    const auto &shape = blocks->shape;
    worker = blocks->worker;
    blockDim = {shape.block[0], shape.block[1], shape.block[2]};
    gridDim = {shape.grid[0], shape.grid[1], depth};
    const uint3 index = unflatten(blocks->first, gridDim.x, gridDim.y);
    worker->block[0] = index.x;
    worker->block[1] = index.y;
    worker->block[2] = index.z % depth;
    worker->batch_index = index.z / depth;
}

inline void enter_next_block() {
    const unsigned extent[] = {gridDim.x, gridDim.y, gridDim.z};
    for (int axis = 0; axis < 3; axis++) {
        if (++worker->block[axis] < extent[axis]) {
            return;
        }
        worker->block[axis] = 0;
    }
    worker->batch_index++;
}

} // namespace heddle::host

namespace heddle {

// Calls `body(batch_index)` for each thread of `blocks`. The launch's grid is the user's, which
// is `depth` deep, repeated along z for each batch index. The worker calls the entry point again
// for each fiber, so the entry point must do nothing else that has an effect.
template <class Body>
__attribute__((always_inline)) inline void run_blocks(const cpu_blocks *blocks, unsigned depth,
                                                      Body body) {
    using namespace host;
    const bool is_on_fiber = blocks->worker->is_on_fiber;
    uint3 first = {0, 0, 0};
    if (is_on_fiber) {
        first = unflatten(worker->fiber_thread, blockDim.x, blockDim.y);
    } else {
        enter_first_block(blocks, depth);
    }
    for (auto left = blocks->last - blocks->first; left; left--) {
        blockIdx = {worker->block[0], worker->block[1], worker->block[2]};
        row_end = is_on_fiber ? 0 : blockDim.x;
        run_threads(first, worker->batch_index, body);
        if (is_on_fiber) {
            return;
        }
        if (!row_end) {
            worker->finish_block(worker);
        }
        enter_next_block();
    }
}

} // namespace heddle

[[noreturn]] inline void __trap(HEDDLE_CALLER) {
    heddle::host::fault(caller, "the kernel called __trap()");
}

[[noreturn]] inline void __brkpt(HEDDLE_CALLER) {
    heddle::host::fault(caller, "the kernel called __brkpt()");
}

#define assert(...)                                                                                \
    ((__VA_ARGS__)                                                                                 \
         ? (void)0                                                                                 \
         : ::heddle::host::fault({__FILE__, __LINE__}, "assertion failed: " #__VA_ARGS__))

extern "C" __attribute__((used)) void __cxa_pure_virtual() {
    heddle::host::fault({nullptr, 0}, "the kernel called a pure virtual function");
}

// Two mistakes that a GPU survives would kill the process. host_compile has the compiler check for
// them, and it calls these with a record that starts with the place.
extern "C" __attribute__((used)) void __ubsan_handle_divrem_overflow_abort(void *where, void *,
                                                                           void *) {
    heddle::host::fault(*(heddle::host::place *)where, "integer division by zero");
}

extern "C" __attribute__((used)) void __ubsan_handle_missing_return(void *where) {
    heddle::host::fault(*(heddle::host::place *)where,
                        "a function ended without returning its value");
}
