/* A fixed set of threads that share out a range of work. */
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

#include <stdint.h>

typedef struct thread_pool thread_pool;

/* Handles items [first, last). `worker` is below the pool's size and unique among running tasks.
 * A task must not allocate from arenas: pool threads have no memory guard. */
typedef void (*thread_task)(void *context, int worker, uint64_t first, uint64_t last);

/* HEDDLE_THREADS if that is set, or else the cores this process may use. */
int thread_default_count(void);

/* The calling thread counts as one. The pool is smaller if the system refuses threads. */
thread_pool *thread_pool_create(int threads);
void thread_pool_destroy(thread_pool *pool);
int thread_pool_size(const thread_pool *pool);

/* Runs `task` over [0, count) and returns when all of it is done. One caller at a time. */
void thread_pool_run(thread_pool *pool, thread_task task, void *context, uint64_t count);

#endif
