/* The first thread of a block to wait stays on the pool thread's own stack, and runs the others
 * as fibers for as long as it waits. */
#include "device/cpu/worker.h"

#include <stdio.h>
#include <stdlib.h>

#include "device/cpu/fiber.h"
#include "device/cpu/schedule.h"

#define SAME_OFFSET(member)                                                                        \
    (offsetof(cpu_blocks, member) == offsetof(struct cpu_blocks_layout, member))
_Static_assert(sizeof(cpu_blocks) == sizeof(struct cpu_blocks_layout) && SAME_OFFSET(shape.block) &&
                   SAME_OFFSET(shape.shared_bytes) && SAME_OFFSET(first) && SAME_OFFSET(last) &&
                   SAME_OFFSET(worker),
               "cpu_blocks_layout must follow cpu_blocks");

enum { REASON_CAPACITY = 1024 };

struct worker {
    struct cpu_worker services; /* first: kernels hand its address back */
    worker_job *job;
    cpu_blocks blocks;
    jmp_buf escape;       /* to worker_run, from the pool thread's own stack */
    bool is_scheduling;   /* a thread of this block has waited */
    unsigned host_thread; /* the first that did */
    schedule block;
    fiber_stack stack;
    fiber fibers[CPU_MAX_BLOCK_THREADS];
};

/* Leaves a job that has faulted. A fiber goes by way of run_others, as longjmp cannot change
 * stacks in a hardened or sanitized process. */
static void abandon(worker *self) {
    if (self->services.is_on_fiber) {
        fiber_suspend(&self->stack);
    } else {
        longjmp(self->escape, 1);
    }
}

static void fault(struct cpu_worker *services, const struct cpu_call *call, const char *reason) {
    worker *self = (worker *)services;
    if (!atomic_exchange(&self->job->has_faulted, true)) {
        const uint32_t *extent = self->job->launch->shape.block;
        char place[REASON_CAPACITY / 2] = "";
        if (call->file) {
            snprintf(place, sizeof place, "%s:%d: ", call->file, call->line);
        }
        snprintf(self->job->fault, FAULT_MESSAGE_CAPACITY,
                 "%s%s (environment %u, block [%u, %u, %u], thread [%u, %u, %u])", place, reason,
                 services->batch_index, services->block[0], services->block[1], services->block[2],
                 call->thread % extent[0], call->thread / extent[0] % extent[1],
                 call->thread / extent[0] / extent[1]);
    }
    abandon(self);
}

static void fault_stuck(worker *self) {
    const schedule_wait *stuck = NULL;
    const schedule_wait *absent = NULL;
    schedule_explain(&self->block, &stuck, &absent);
    char reason[REASON_CAPACITY];
    snprintf(reason, sizeof reason,
             "%s with mask 0x%08x can never finish: lane %u waits in %s at %s:%d. Every lane in a "
             "mask must make the same call with the same mask",
             stuck->call.name, stuck->mask, absent->call.thread % CPU_WARP_LANES, absent->call.name,
             absent->call.file, absent->call.line);
    fault(&self->services, &stuck->call, reason);
}

static void call_kernel(void *context) {
    worker *self = context;
    self->job->launch->kernel.host(self->job->launch->parameters, &self->blocks);
}

/* Returns when it is the host thread's turn, or every thread has returned. */
static void run_others(worker *self) {
    for (;;) {
        if (atomic_load_explicit(&self->job->has_faulted, memory_order_relaxed)) {
            abandon(self);
        }
        int next = schedule_next(&self->block);
        if (next == SCHEDULE_STUCK) {
            fault_stuck(self);
        }
        if (next < 0 || (unsigned)next == self->host_thread) {
            return;
        }
        self->services.is_on_fiber = true;
        self->services.fiber_thread = (unsigned)next;
        fiber_outcome outcome = fiber_run(&self->stack, &self->fibers[next], call_kernel, self);
        self->services.is_on_fiber = false;
        if (outcome == FIBER_RETURNED) {
            schedule_retire(&self->block, (unsigned)next);
        } else if (outcome == FIBER_NO_MEMORY) {
            fault(&self->services, &(struct cpu_call){.thread = (unsigned)next},
                  "out of memory for the local variables of waiting threads");
        }
    }
}

static void wait_for(worker *self, wait_kind kind, const struct cpu_call *call, uint32_t mask,
                     unsigned long long value) {
    if (!self->is_scheduling) {
        const uint32_t *extent = self->job->launch->shape.block;
        schedule_begin(&self->block, extent[0] * extent[1] * extent[2], call->thread);
        self->is_scheduling = true;
        self->host_thread = call->thread;
    }
    schedule_add_wait(&self->block, kind, call, mask, value);
    if (self->services.is_on_fiber) {
        fiber_suspend(&self->stack);
    } else {
        run_others(self);
    }
}

static struct cpu_tally barrier(struct cpu_worker *services, const struct cpu_call *call,
                                int predicate) {
    worker *self = (worker *)services;
    wait_for(self, WAIT_BARRIER, call, 0, predicate != 0);
    return self->block.passed;
}

static struct cpu_exchange read_answer(const worker *self, unsigned thread) {
    const schedule_warp *warp = &self->block.warps[thread / CPU_WARP_LANES];
    return (struct cpu_exchange){warp->waits[thread % CPU_WARP_LANES].mask, warp->values};
}

/* Not inlined: its buffer would be copied with the stack of every thread that waits. */
__attribute__((noinline)) static void fault_mask(worker *self, const struct cpu_call *call,
                                                 unsigned mask) {
    char reason[REASON_CAPACITY];
    snprintf(reason, sizeof reason, "lane %u calls %s with mask 0x%08x, which must include it",
             call->thread % CPU_WARP_LANES, call->name, mask);
    fault(&self->services, call, reason);
}

static struct cpu_exchange exchange(struct cpu_worker *services, const struct cpu_call *call,
                                    unsigned mask, unsigned long long value) {
    worker *self = (worker *)services;
    if (!(mask >> call->thread % CPU_WARP_LANES & 1U)) {
        fault_mask(self, call, mask);
    }
    wait_for(self, WAIT_EXCHANGE, call, mask, value);
    return read_answer(self, call->thread);
}

static unsigned converge(struct cpu_worker *services, const struct cpu_call *call) {
    wait_for((worker *)services, WAIT_CONVERGE, call, 0, 0);
    return read_answer((worker *)services, call->thread).lanes;
}

static void yield(struct cpu_worker *services, const struct cpu_call *call) {
    wait_for((worker *)services, WAIT_YIELD, call, 0, 0);
}

static void finish_block(struct cpu_worker *services) {
    worker *self = (worker *)services;
    schedule_retire(&self->block, self->host_thread);
    run_others(self);
    self->is_scheduling = false;
}

static void free_fibers(worker *self) {
    for (size_t thread = 0; thread < COUNT_OF(self->fibers); thread++) {
        fiber_free(&self->fibers[thread]);
    }
}

worker *worker_create(void) {
    worker *self = heap_allocate(sizeof *self);
    self->services = (struct cpu_worker){.barrier = barrier,
                                         .exchange = exchange,
                                         .converge = converge,
                                         .yield = yield,
                                         .finish_block = finish_block,
                                         .fault = fault};
    return self;
}

void worker_destroy(worker *self) {
    free_fibers(self);
    fiber_stack_free(&self->stack);
    free(self);
}

void worker_run(worker *self, worker_job *job, uint64_t first, uint64_t last) {
    if (atomic_load(&job->has_faulted)) {
        return;
    }
    self->job = job;
    if (setjmp(self->escape)) {
        self->is_scheduling = false;
        free_fibers(self);
        return;
    }
    self->blocks = (cpu_blocks){job->launch->shape, first, last, &self->services};
    call_kernel(self);
}
