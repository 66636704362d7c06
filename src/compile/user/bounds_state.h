/* What the launch and the judging of a checked kernel share. */
#ifndef COMPILE_USER_BOUNDS_STATE_H
#define COMPILE_USER_BOUNDS_STATE_H

#include "compile/prelude/host/bounds_abi.h"
#include "compile/user/bounds.h"

enum { BOUNDS_KNOWN_PAGES = 64 };

/* The parameter of a checked launch. The regions follow it, and then the kernel's own words. */
typedef struct checked_launch {
    bounds_checker *checker;
    cpu_kernel kernel;
    launch_shape shape; /* of one environment */
    int64_t envs;
    size_t region_count, word_count;
    bounds_region regions[];
} checked_launch;

/* A range of addresses that holds the copy of one region, and nothing else. */
typedef struct bounds_slot {
    const bounds_region *region;
    char *start; /* of the copy */
    bool is_writable;
} bounds_slot;

struct bounds_checker {
    struct bounds_watcher watcher; /* first: kernels hand its address back */
    arena memory;
    blob code;
    const user_source *source;
    const kernel_probe *probe;

    /* The launch that is running, or that faulted. */
    const checked_launch *launch;
    char *mapping; /* [slot_count] of slot_bytes */
    size_t slot_count, slot_bytes;
    bounds_slot slots[LAUNCH_PARAMETER_CAPACITY / sizeof(uint64_t)];
    uint64_t words[LAUNCH_PARAMETER_CAPACITY / sizeof(uint64_t)]; /* pointing to the copies */
    uintptr_t known_pages[BOUNDS_KNOWN_PAGES]; /* outside the slots, and mapped */
};

extern const struct bounds_watcher bounds_judge;

#endif
