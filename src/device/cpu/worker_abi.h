/* What a user's kernel, compiled for the CPU, may ask of the thread that runs it.
 *
 * The host prelude includes this file too, so it includes nothing and uses built-in types only.
 *
 * A kernel runs a block's threads as a plain loop. Once one of them waits, the loop must stop after
 * that thread and call `finish_block`: the worker runs each later thread on a fiber, by calling
 * the kernel again with `is_on_fiber` set. */
#ifndef DEVICE_CPU_WORKER_ABI_H
#define DEVICE_CPU_WORKER_ABI_H

enum { CPU_WARP_LANES = 32, CPU_MAX_BLOCK_THREADS = 1024, CPU_MAX_SHARED_BYTES = 227 * 1024 };

/* The layout of cpu_blocks, whose own header brings names that users' kernels may define. */
struct cpu_blocks_layout {
    struct {
        unsigned grid[3], block[3], shared_bytes;
    } shape;
    unsigned long long first, last;
    struct cpu_worker *worker;
};

/* Who calls, and from where. */
struct cpu_call {
    const char *name; /* of the intrinsic */
    const char *file; /* NULL when unknown */
    int line;
    unsigned thread; /* within the block, numbered with x fastest */
};

struct cpu_tally {
    unsigned arrived, agreed; /* threads; those of them whose predicate held */
};

struct cpu_exchange {
    unsigned lanes;                   /* that took part */
    const unsigned long long *values; /* [lane]; valid until the caller next waits */
};

/* Threads that have returned are never waited for. */
struct cpu_worker {
    unsigned block[3], batch_index; /* set by the kernel, as the user sees them */
    int is_on_fiber;                /* then run only this thread of that block: */
    unsigned fiber_thread;

    /* Waits for the whole block. */
    struct cpu_tally (*barrier)(struct cpu_worker *worker, const struct cpu_call *call,
                                int predicate);
    /* Waits until the lanes of `mask` make the same call with the same mask. */
    struct cpu_exchange (*exchange)(struct cpu_worker *worker, const struct cpu_call *call,
                                    unsigned mask, unsigned long long value);
    /* Waits until the rest of the warp waits too, and returns the lanes at the same place. */
    unsigned (*converge)(struct cpu_worker *worker, const struct cpu_call *call);
    /* Gives the block's other threads a turn. */
    void (*yield)(struct cpu_worker *worker, const struct cpu_call *call);
    void (*finish_block)(struct cpu_worker *worker);
    /* Fails the launch. Does not return. */
    void (*fault)(struct cpu_worker *worker, const struct cpu_call *call, const char *reason);
};

#endif
