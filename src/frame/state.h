/* What the files of the frame layer share. */
#ifndef FRAME_STATE_H
#define FRAME_STATE_H

#include "frame/frame.h"
#include "frame/recording.h"

typedef struct pass {
    pass_desc desc;
    bool active; /* in the latest step */
} pass;

/* What a tensor was before the step being planned reshaped it. */
typedef struct reshaped_tensor {
    tensor *changed;
    tensor before;
} reshaped_tensor;

typedef struct requested_kernel {
    engine_kernel wanted;
    device_kernel *destination;
} requested_kernel;

struct frame {
    frame_desc desc;
    arena memory;

    tensor_list tensors;
    string_map tensors_by_name;
    ARRAY(reshaped_tensor) reshaped;
    ARRAY(device_buffer *) constants;

    builder compilers;
    ARRAY(requested_kernel) requested;
    ARRAY(device_module *) modules;
    string_map modules_by_source;
    device_kernel clear;
    device_kernel gather; /* loaded by the first strided copy */

    ARRAY(pass) passes; /* in running order */
    const char *planning_pass;
    launch_list planned;
    recordings recorded;
};

/* Also derives the shape and strides that users see. */
void tensor_set_layout(tensor *changed, int64_t envs, const layout *form);
/* Ends a step's reshaping: frees the old memory if `keep`, and else goes back to it. */
void tensors_settle(frame *owner, bool keep);
void tensors_release(frame *owner);
void modules_release(frame *owner);

/* The grid of an engine kernel. */
MUST_CHECK heddle_status shape_for_items(uint64_t item_count, launch_shape *shape);

#endif
