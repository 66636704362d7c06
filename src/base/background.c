#include "base/background.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* Compilers recurse deeply, and a thread's default stack can be far smaller than the first's. */
enum { STACK_BYTES = 32 * 1024 * 1024 };

static void *run_guarded(void *started) {
    background_task *task = started;
    jmp_buf guard;
    jmp_buf *outer = memory_guard_exchange(&guard);
    if (setjmp(guard) == 0) {
        task->status = task->work(task->context);
    } else {
        task->status = HEDDLE_ERROR_OUT_OF_MEMORY;
    }
    memory_guard_exchange(outer);
    task->message = task->status == HEDDLE_OK ? NULL : strdup(error_message());
    return NULL;
}

void background_start(background_task *task) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    task->is_running = pthread_create(&task->thread, &attributes, run_guarded, task) == 0;
    pthread_attr_destroy(&attributes);
    if (!task->is_running) {
        run_guarded(task);
    }
}

void background_wait(background_task *task) {
    if (task->is_running) {
        pthread_join(task->thread, NULL);
        task->is_running = false;
    }
}

heddle_status background_result(background_task *task) {
    background_wait(task);
    return task->status == HEDDLE_OK
               ? HEDDLE_OK
               : FAIL(task->status, "%s", task->message ? task->message : "out of memory");
}

void background_free(background_task *task) {
    background_wait(task);
    free(task->message);
    task->message = NULL;
}
