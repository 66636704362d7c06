/* Passes that users add: one launch of their kernel over whole tensors. */
#ifndef NODES_PASS_PASS_H
#define NODES_PASS_PASS_H

#include <heddle/pass.h>

#include "frame/frame.h"

typedef struct user_pass user_pass;

/* Counts steps on the device, so that it advances in a caller's captured graph too. */
typedef struct frame_counter {
    tensor *count; /* NULL until a pass first takes it */
    device_kernel advance;
    size_t readers;
} frame_counter;

/* Of the step being planned, or else of the latest. */
typedef struct step_time {
    double seconds;
    uint32_t substeps;
    uint32_t substep; /* the one about to run; 0 outside STAGE_SUBSTEP */
} step_time;

/* A runtime's passes and buffers. */
typedef struct pass_set {
    frame *owner;
    uint64_t seed;
    int64_t first_env;
    step_time now;
    tensor_list buffers;
    user_pass *newest;
    frame_counter counter;
    device_kernel upload, convert_flags; /* loaded when a shader first needs them */
} pass_set;

pass_set pass_set_start(frame *owner, uint64_t seed, int64_t first_env);

/* Descriptors are whole, and have no NULL where a string or an array is due. */
MUST_CHECK heddle_status user_buffer_open(pass_set *set, const heddle_buffer_desc *desc);
MUST_CHECK heddle_status user_buffer_close(pass_set *set, const char *name);

MUST_CHECK heddle_status user_pass_open(pass_set *set, const heddle_pass_desc *desc,
                                        user_pass **opened);
void user_pass_close(user_pass *closed);
/* For running it by hand. */
const pass_desc *user_pass_describe(const user_pass *self);
MUST_CHECK heddle_status user_pass_set_constants(user_pass *self,
                                                 const heddle_constants_desc *constants);

/* The name of a pass that is bound to the tensor, or NULL. */
const char *pass_set_find_user(const pass_set *set, const tensor *used);

/* Warns of misuse that finished kernels have flagged. Never waits for the device. */
MUST_CHECK heddle_status pass_set_report_misuse(pass_set *set);
/* Closes every pass. Call it before the frame is destroyed. */
void pass_set_close(pass_set *set);

extern const embedded_file nodes_embedded_files[];

#endif
