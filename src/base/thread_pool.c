#include "base/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"

/* Several chunks per thread even out uneven items at little cost in atomics. */
enum { MAX_THREADS = 1024, CHUNKS_PER_THREAD = 8 };

typedef struct helper {
    thread_pool *pool;
    pthread_t thread;
    int worker;
} helper;

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_finished;
    uint64_t round; /* raised for each run */
    int busy_helpers;
    bool stopping;
    pid_t process; /* a forked child inherits the pool without its threads */

    thread_task task;
    void *context;
    uint64_t count, chunk;
    atomic_uint_fast64_t next;

    int helper_count;
    helper helpers[];
};

int thread_default_count(void) {
    const char *setting = getenv("HEDDLE_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    cpu_set_t cores;
    if (wanted < 1) {
        wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    }
    return wanted > MAX_THREADS ? MAX_THREADS : (int)wanted;
}

static void take_chunks(thread_pool *pool, int worker) {
    for (;;) {
        uint64_t first = atomic_fetch_add(&pool->next, pool->chunk);
        if (first >= pool->count) {
            return;
        }
        uint64_t last = pool->count - first < pool->chunk ? pool->count : first + pool->chunk;
        pool->task(pool->context, worker, first, last);
    }
}

static void *helper_main(void *argument) {
    helper *self = argument;
    thread_pool *pool = self->pool;
    uint64_t finished_round = 0;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->round == finished_round) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
            continue;
        }
        finished_round = pool->round;
        pthread_mutex_unlock(&pool->lock);
        take_chunks(pool, self->worker);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy_helpers == 0) {
            pthread_cond_signal(&pool->work_finished);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

thread_pool *thread_pool_create(int threads) {
    thread_pool *pool = heap_allocate(sizeof *pool + (size_t)threads * sizeof(helper));
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_finished, NULL);
    pool->process = getpid();
    while (pool->helper_count + 1 < threads) {
        helper *added = &pool->helpers[pool->helper_count];
        *added = (helper){.pool = pool, .worker = pool->helper_count + 1};
        if (pthread_create(&added->thread, NULL, helper_main, added) != 0) {
            break;
        }
        pool->helper_count++;
    }
    return pool;
}

void thread_pool_destroy(thread_pool *pool) {
    if (pool && pool->process == getpid()) {
        pthread_mutex_lock(&pool->lock);
        pool->stopping = true;
        pthread_cond_broadcast(&pool->work_posted);
        pthread_mutex_unlock(&pool->lock);
        for (int index = 0; index < pool->helper_count; index++) {
            pthread_join(pool->helpers[index].thread, NULL);
        }
    }
    free(pool);
}

int thread_pool_size(const thread_pool *pool) {
    return pool->helper_count + 1;
}

void thread_pool_run(thread_pool *pool, thread_task task, void *context, uint64_t count) {
    if (count == 0) {
        return;
    }
    if (count == 1 || pool->helper_count == 0 || pool->process != getpid()) {
        task(context, 0, 0, count);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->chunk = 1 + count / ((uint64_t)thread_pool_size(pool) * CHUNKS_PER_THREAD);
    atomic_store(&pool->next, 0);
    pool->busy_helpers = pool->helper_count;
    pool->round++;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);

    take_chunks(pool, 0);

    pthread_mutex_lock(&pool->lock);
    while (pool->busy_helpers) {
        pthread_cond_wait(&pool->work_finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
