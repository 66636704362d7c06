#include "device/cpu/schedule.h"

#include <stdbool.h>
#include <string.h>

static unsigned first_lane(uint32_t lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

/* The lanes of warp `index` whose threads are numbered below `thread`. */
static uint32_t lanes_before(unsigned thread, unsigned index) {
    unsigned count = thread > index * CPU_WARP_LANES ? thread - index * CPU_WARP_LANES : 0;
    return count >= CPU_WARP_LANES ? UINT32_MAX : (1U << count) - 1;
}

void schedule_begin(schedule *block, unsigned thread_count, unsigned running) {
    block->warp_count = (thread_count + CPU_WARP_LANES - 1) / CPU_WARP_LANES;
    block->cursor = 0;
    block->arriving = (struct cpu_tally){0};
    for (unsigned index = 0; index < block->warp_count; index++) {
        schedule_warp *warp = &block->warps[index];
        warp->live = lanes_before(thread_count, index) & ~lanes_before(running, index);
        warp->ready = warp->live & ~lanes_before(running + 1, index);
        memset(warp->waiting, 0, sizeof warp->waiting);
    }
}

void schedule_add_wait(schedule *block, wait_kind kind, const struct cpu_call *call, uint32_t mask,
                       unsigned long long value) {
    schedule_warp *warp = &block->warps[call->thread / CPU_WARP_LANES];
    unsigned lane = call->thread % CPU_WARP_LANES;
    warp->waiting[kind] |= 1U << lane;
    warp->waits[lane] = (schedule_wait){*call, mask, value};
    if (kind == WAIT_BARRIER) {
        block->arriving.arrived++;
        block->arriving.agreed += value != 0;
    }
}

void schedule_retire(schedule *block, unsigned thread) {
    block->warps[thread / CPU_WARP_LANES].live &= ~(1U << thread % CPU_WARP_LANES);
}

static void wake(schedule_warp *warp, wait_kind kind, uint32_t lanes) {
    warp->waiting[kind] &= ~lanes;
    warp->ready |= lanes;
}

static void answer(schedule_warp *warp, wait_kind kind, uint32_t lanes) {
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        unsigned lane = first_lane(rest);
        warp->values[lane] = warp->waits[lane].value;
        warp->waits[lane].mask = lanes;
    }
    wake(warp, kind, lanes);
}

/* The lanes that are making the same exchange as `wait`, from whatever line. */
static uint32_t partners(const schedule_warp *warp, const schedule_wait *wait) {
    uint32_t lanes = 0;
    for (uint32_t rest = warp->waiting[WAIT_EXCHANGE] & wait->mask; rest; rest &= rest - 1) {
        const schedule_wait *other = &warp->waits[first_lane(rest)];
        if (other->mask == wait->mask && (other->call.name == wait->call.name ||
                                          strcmp(other->call.name, wait->call.name) == 0)) {
            lanes |= 1U << first_lane(rest);
        }
    }
    return lanes;
}

static void answer_exchanges(schedule_warp *warp) {
    for (uint32_t rest = warp->waiting[WAIT_EXCHANGE]; rest;) {
        const schedule_wait *wait = &warp->waits[first_lane(rest)];
        uint32_t lanes = partners(warp, wait);
        if (lanes == (wait->mask & warp->live)) {
            answer(warp, WAIT_EXCHANGE, lanes);
        }
        rest &= ~lanes;
    }
}

/* The earliest line goes first, so that lanes in a branch catch up with those past it. */
static void answer_convergence(schedule_warp *warp) {
    const struct cpu_call *earliest = NULL;
    uint32_t lanes = 0;
    for (uint32_t rest = warp->waiting[WAIT_CONVERGE]; rest; rest &= rest - 1) {
        const struct cpu_call *call = &warp->waits[first_lane(rest)].call;
        if (!earliest || call->line < earliest->line) {
            earliest = call;
            lanes = 0;
        }
        if (call->line == earliest->line && call->file == earliest->file) {
            lanes |= 1U << first_lane(rest);
        }
    }
    answer(warp, WAIT_CONVERGE, lanes);
}

/* False if no wait can end. */
static bool start_round(schedule *block) {
    uint32_t ready = 0;
    uint32_t not_at_barrier = 0;
    for (unsigned index = 0; index < block->warp_count; index++) {
        schedule_warp *warp = &block->warps[index];
        answer_exchanges(warp);
        if (!warp->ready) {
            answer_convergence(warp);
        }
        wake(warp, WAIT_YIELD, warp->waiting[WAIT_YIELD]);
        ready |= warp->ready;
        not_at_barrier |= warp->live & ~warp->waiting[WAIT_BARRIER];
    }
    if (not_at_barrier || !block->arriving.arrived) {
        return ready != 0;
    }
    block->passed = block->arriving;
    block->arriving = (struct cpu_tally){0};
    for (unsigned index = 0; index < block->warp_count; index++) {
        wake(&block->warps[index], WAIT_BARRIER, block->warps[index].live);
    }
    return true;
}

static const schedule_warp *first_exchanging_warp(const schedule *block) {
    for (unsigned index = 0; index < block->warp_count; index++) {
        if (block->warps[index].waiting[WAIT_EXCHANGE]) {
            return &block->warps[index];
        }
    }
    return NULL;
}

int schedule_next(schedule *block) {
    while (!block->warps[block->cursor].ready) {
        if (++block->cursor < block->warp_count) {
            continue;
        }
        block->cursor = 0;
        if (!start_round(block)) {
            /* Only an exchange can hold up a barrier for good. */
            return first_exchanging_warp(block) ? SCHEDULE_STUCK : SCHEDULE_FINISHED;
        }
    }
    schedule_warp *warp = &block->warps[block->cursor];
    unsigned lane = first_lane(warp->ready);
    warp->ready &= warp->ready - 1;
    return (int)(block->cursor * CPU_WARP_LANES + lane);
}

void schedule_explain(const schedule *block, const schedule_wait **stuck,
                      const schedule_wait **absent) {
    const schedule_warp *warp = first_exchanging_warp(block);
    *stuck = &warp->waits[first_lane(warp->waiting[WAIT_EXCHANGE])];
    *absent = &warp->waits[first_lane((*stuck)->mask & warp->live & ~partners(warp, *stuck))];
}
