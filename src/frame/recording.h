/* Launch lists, and the graphs that replay them. */
#ifndef FRAME_RECORDING_H
#define FRAME_RECORDING_H

#include "device/device.h"

/* Refilled on every step; it allocates only while it grows. */
typedef struct launch_list {
    ARRAY(device_launch) launches;
    char *parameters; /* of all the launches, back to back */
    size_t parameter_bytes, parameter_capacity;
    arena memory;
} launch_list;

void launch_list_clear(launch_list *list);
void launch_list_append(launch_list *list, const device_launch *launch);
void launch_list_free(launch_list *list);

/* Steps that alternate between sets of products each keep their own graph. */
enum { RECORDING_CAPACITY = 8 };

typedef struct recording {
    launch_list list;
    device_graph *graph; /* NULL while the slot is unused */
    uint64_t last_use;
} recording;

typedef struct recordings {
    recording slots[RECORDING_CAPACITY];
    uint64_t uses;
} recordings;

/* Queues the launches. On a GPU that is one graph launch: the graph with the same kernels is
 * patched where shapes or parameters differ, and a new one is recorded if there is none. */
MUST_CHECK heddle_status recordings_play(recordings *kept, device *target, const launch_list *list,
                                         device_stream stream);
void recordings_free(recordings *kept, device *target);

#endif
