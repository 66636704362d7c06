/* What the files of the frame layer share. */
#ifndef FRAME_STATE_H
#define FRAME_STATE_H

#include "frame/frame.h"
#include "frame/recording.h"

struct frame_pass {
    pass_desc desc;
    bool is_chosen, is_planned; /* in the latest step */
    bool is_unsettled;
    tensor *lists[]; /* the reads, then the writes */
};

/* What a tensor was before the step being planned reshaped it. */
typedef struct reshaped_tensor {
    tensor *changed;
    tensor before;
} reshaped_tensor;

typedef struct requested_kernel {
    engine_kernel wanted;
    device_kernel *destination;
} requested_kernel;

typedef struct input_scratch {
    device_buffer *buffer;
    bool is_captured; /* a graph of the caller's holds its address */
} input_scratch;

/* At this point of the step being planned. */
typedef enum link_standing {
    LINKS_PLACED,
    LINKS_MOVED_BY_PASS, /* the end of the stage places them */
    LINKS_MOVED_BY_MIRROR
} link_standing;

struct frame {
    frame_desc desc;
    arena memory;

    tensor_list tensors, published;
    uint64_t tensors_made;
    string_map tensors_by_name;
    arena names_memory; /* of that map, which is made anew when a tensor goes */
    const tensor_entry *entries;
    size_t entry_count;
    string_map entries_by_name;
    string_list second_names; /* of entries that show a tensor of another name */
    arena entries_memory;
    ARRAY(reshaped_tensor) reshaped;
    ARRAY(device_buffer *) constants;

    builder compilers;
    ARRAY(requested_kernel) requested;
    ARRAY(device_module *) modules;
    string_map modules_by_source;
    device_kernel clear;
    device_kernel gather; /* loaded by the first strided copy */
    input_scratch scratch[INPUT_SLOT_COUNT];

    ARRAY(frame_pass *) passes; /* in running order */
    const char *planning_pass;
    bool is_planning;
    struct timeline *node_timeline;
    double seconds;
    motion_tables motion; /* zeroed until it is uploaded */
    const uint8_t *sensor_mask;
    bool is_refresh;
    device_stream step_stream;
    launch_list planned;
    size_t simulation_launches; /* the first of those, which come before STAGE_SENSORS */
    recordings recorded;
    pass_times *times; /* NULL unless steps are timed */
    write_watcher watcher;
    void *watcher_state;

    ARRAY(mirror *) mirrors; /* those that are bound */
    void (*place)(void *state);
    void *placer_state;
    write_guard guard;
    void *guard_state;
    link_standing links;
    bool has_started;
};

/* Also derives the shape and strides that users see. */
void tensor_set_layout(tensor *changed, int64_t envs, const layout *form);
/* Runs the launches, and adds to the frame's `times`. */
MUST_CHECK heddle_status play_timed(frame *owner, const launch_list *list, device_stream stream);
void tensors_release(frame *owner);
void passes_release(frame *owner);
void modules_release(frame *owner);
MUST_CHECK heddle_status tell_watcher(frame *owner, tensor *const *written, size_t count,
                                      device_stream stream);
/* The first pass that reads or writes the tensor, or NULL. */
const pass_desc *find_user(const frame *owner, const tensor *used);

/* Calls the pass's `plan`, between the launches that its mirrors need. */
MUST_CHECK heddle_status plan_pass(frame *owner, const pass_desc *desc);
void place_links_if(frame *owner, link_standing least);
/* Outside a step. */
MUST_CHECK heddle_status guard_copy(frame *owner, write_moment moment, tensor *written,
                                    device_stream stream);
MUST_CHECK heddle_status mirror_pack_now(mirror *self, device_stream stream);
MUST_CHECK heddle_status mirror_apply_now(mirror *self, device_stream stream);

/* Whether any byte that the source spans belongs to the buffer. */
bool input_overlaps(const DLTensor *source, const device_buffer *buffer);
/* Copies it, densely, to an address on the device. */
MUST_CHECK heddle_status input_copy(frame *owner, void *destination, const DLTensor *source,
                                    device_stream stream);

#endif
