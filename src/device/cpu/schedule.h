/* Which thread of a block runs next: the rules of barriers and warp calls.
 *
 * Threads run in rounds. Every ready thread runs until it waits or returns, and only then are
 * waits answered. So the order is fixed, and an answer is read before the next one replaces it. */
#ifndef DEVICE_CPU_SCHEDULE_H
#define DEVICE_CPU_SCHEDULE_H

#include <stdint.h>

#include "device/cpu/worker_abi.h"

typedef enum wait_kind {
    WAIT_BARRIER,
    WAIT_EXCHANGE,
    WAIT_CONVERGE,
    WAIT_YIELD,
    WAIT_KIND_COUNT
} wait_kind;

typedef struct schedule_wait {
    struct cpu_call call;
    uint32_t mask;            /* the lanes asked for; once answered, those that took part */
    unsigned long long value; /* offered to the warp, or the barrier's predicate */
} schedule_wait;

typedef struct schedule_warp {
    uint32_t live, ready, waiting[WAIT_KIND_COUNT]; /* a bit for each lane */
    schedule_wait waits[CPU_WARP_LANES];
    unsigned long long values[CPU_WARP_LANES]; /* of each lane's latest answered exchange */
} schedule_warp;

typedef struct schedule {
    unsigned warp_count, cursor;
    struct cpu_tally arriving, passed; /* the barrier being filled, and the one before */
    schedule_warp warps[CPU_MAX_BLOCK_THREADS / CPU_WARP_LANES];
} schedule;

enum { SCHEDULE_FINISHED = -1, SCHEDULE_STUCK = -2 };

/* Threads before `running` have returned, and those after it have not started. */
void schedule_begin(schedule *block, unsigned thread_count, unsigned running);
void schedule_add_wait(schedule *block, wait_kind kind, const struct cpu_call *call, uint32_t mask,
                       unsigned long long value);
void schedule_retire(schedule *block, unsigned thread);
/* A thread, SCHEDULE_FINISHED or SCHEDULE_STUCK. */
int schedule_next(schedule *block);
/* When stuck: a wait that cannot end, and the wait of a lane that it lacks. */
void schedule_explain(const schedule *block, const schedule_wait **stuck,
                      const schedule_wait **absent);

#endif
