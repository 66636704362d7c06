/* Timing launches on a GPU. The events are nodes of one graph with the launches, so that the GPU
 * never waits for the host between two of them. */
#include "device/cuda/cuda.h"

#include <stdlib.h>

typedef struct timed_graph {
    const cuda_driver *driver;
    void *graph, *instance;
    void *last_node; /* NULL while the graph is empty */
    size_t event_count;
    void *events[]; /* before the first span, and after each */
} timed_graph;

static cuda_result add_event(timed_graph *timed) {
    void *before = timed->last_node;
    void **event = &timed->events[timed->event_count];
    TRY_DRIVER(timed->driver->event_create(event, DRIVER_EVENT_WITH_TIMING));
    timed->event_count++;
    return timed->driver->graph_add_event(&timed->last_node, timed->graph, before ? &before : NULL,
                                          before ? 1 : 0, *event);
}

static cuda_result build(timed_graph *timed, const timed_span *spans, size_t count) {
    const cuda_driver *driver = timed->driver;
    TRY_DRIVER(driver->graph_create(&timed->graph, 0));
    TRY_DRIVER(add_event(timed));
    for (const timed_span *span = spans; span < spans + count; span++) {
        for (size_t index = 0; index < span->count; index++) {
            TRY_DRIVER(cuda_add_launch(driver, timed->graph, timed->last_node,
                                       &span->launches[index], &timed->last_node));
        }
        TRY_DRIVER(add_event(timed));
    }
    return driver->graph_instantiate(&timed->instance, timed->graph, 0);
}

static cuda_result measure(timed_graph *timed, timed_span *spans, size_t count,
                           device_stream stream) {
    const cuda_driver *driver = timed->driver;
    TRY_DRIVER(build(timed, spans, count));
    TRY_DRIVER(driver->graph_upload(timed->instance, stream));
    TRY_DRIVER(driver->graph_launch(timed->instance, stream));
    TRY_DRIVER(driver->stream_wait(stream));
    for (size_t index = 0; index < count; index++) {
        float milliseconds = 0;
        TRY_DRIVER(
            driver->event_elapsed(&milliseconds, timed->events[index], timed->events[index + 1]));
        spans[index].seconds = (double)milliseconds / 1000;
    }
    return DRIVER_SUCCESS;
}

heddle_status cuda_run_timed(device *target, timed_span *spans, size_t count,
                             device_stream stream) {
    timed_graph *timed = heap_allocate(sizeof *timed + (count + 1) * sizeof(void *));
    cuda_device *gpu = cuda_enter(target);
    timed->driver = gpu->driver;
    cuda_result result = measure(timed, spans, count, stream);
    if (timed->instance) {
        gpu->driver->graph_instance_destroy(timed->instance);
    }
    if (timed->graph) {
        gpu->driver->graph_destroy(timed->graph);
    }
    for (size_t index = 0; index < timed->event_count; index++) {
        gpu->driver->event_destroy(timed->events[index]);
    }
    free(timed);
    return cuda_leave(gpu, result, "work on the GPU");
}
