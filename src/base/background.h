/* One piece of work that may fail, done on a thread of its own while the caller goes on. */
#ifndef BASE_BACKGROUND_H
#define BASE_BACKGROUND_H

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

/* Set `work` and `context`, and zero the rest. It must stay put while it runs. */
typedef struct background_task {
    heddle_status (*work)(void *context); /* may allocate, from arenas that are its alone */
    void *context;
    bool is_running;
    pthread_t thread;
    heddle_status status;
    char *message;
} background_task;

/* Does the work at once if the system refuses a thread. */
void background_start(background_task *task);
/* These three accept a task that is over, or that never started. */
void background_wait(background_task *task);
/* Waits, and gives the work's status and message. */
MUST_CHECK heddle_status background_result(background_task *task);
/* Waits, and frees the message. */
void background_free(background_task *task);

#endif
