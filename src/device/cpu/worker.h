/* One pool thread's runner of blocks: it provides the services of worker_abi.h. */
#ifndef DEVICE_CPU_WORKER_H
#define DEVICE_CPU_WORKER_H

#include "device/device.h"

enum { FAULT_MESSAGE_CAPACITY = 2048 };

/* One launch, shared by the workers. */
typedef struct worker_job {
    const device_launch *launch;
    atomic_bool has_faulted;
    char fault[FAULT_MESSAGE_CAPACITY]; /* the first worker to fault writes it */
} worker_job;

typedef struct worker worker;

worker *worker_create(void);
void worker_destroy(worker *self);
/* Runs blocks [first, last), unless the job has faulted. */
void worker_run(worker *self, worker_job *job, uint64_t first, uint64_t last);

#endif
