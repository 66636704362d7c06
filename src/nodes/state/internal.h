/* What the files of this folder share. */
#ifndef NODES_STATE_INTERNAL_H
#define NODES_STATE_INTERNAL_H

#include "nodes/node.h"
#include "nodes/state/state.h"
#include "nodes/state/state.kernel.h"

/* ---- timeline.c ---- */

typedef enum state_kernel {
    KERNEL_UPLOAD,
    KERNEL_MOVE,
    KERNEL_ADVANCE,
    STATE_KERNEL_COUNT
} state_kernel;

/* Of a tensor that has a history. */
typedef struct status_log {
    uint64_t serial;
    const tensor *source;                   /* may be gone, in a snapshot's copy */
    uint8_t latest[HISTORY_MAX_FRAMES + 1]; /* composite_status, from the latest frame back */
} status_log;

/* What all the nodes of a frame share. It lives in the frame's memory. */
typedef struct timeline {
    frame *owner;
    device_kernel kernels[STATE_KERNEL_COUNT];
    tensor *count; /* of rendered frames; NULL until a script asks for it */
    uint64_t first_count;
    /* The same for histories, which need one for each environment, since a snapshot may be restored
     * to some alone. NULL while there is no history. */
    tensor *frames;
    ARRAY(struct history *) histories;
    ARRAY(status_log) statuses;
    bool is_replayed; /* by a graph of the caller's, so the host has lost count of its frames */
    bool is_refresh;  /* the step being planned */
} timeline;

/* The first call makes it, and starts compiling its kernels. */
MUST_CHECK heddle_status timeline_find(frame *owner, timeline **found);
MUST_CHECK heddle_status timeline_emit(timeline *shared, state_kernel kernel, uint64_t item_count,
                                       const void *parameters, size_t parameter_bytes);
/* Fills in the number of items and lanes. */
MUST_CHECK heddle_status timeline_emit_move(timeline *shared, move_parameters parameters);
/* Zeroed when it is allocated and by a reset, and part of snapshots. */
tensor *declare_state(frame *owner, const char *name, const layout *form);

static inline share_place shares_of(const tensor *held) {
    return (share_place){tensor_address(held), layout_bytes(&held->desc.form), NULL, 0};
}

/* ---- buffers.c ---- */

typedef struct staging_block {
    void *address; /* pinned */
    size_t bytes;
    device_event *read; /* follows the last step that read it */
    bool is_taken;      /* by the step being planned */
    bool is_captured;   /* a graph of the caller's may read it at any time */
} staging_block;

/* Memory that only one node's launches use. Zeroed is ready, but for `shared`. */
typedef struct buffer_pool {
    timeline *shared;
    arena memory;
    ARRAY(staging_block) staging;
    ARRAY(device_buffer *) captured; /* replaced, but a graph of the caller's holds the address */
} buffer_pool;

typedef struct growing_buffer {
    device_buffer *buffer;
    bool is_captured;
} growing_buffer;

/* Gives it room for `bytes`, which may lose its contents. */
MUST_CHECK heddle_status pool_reserve(buffer_pool *pool, growing_buffer *grown, size_t bytes);
void pool_retire(buffer_pool *pool, growing_buffer *retired);
/* Copies bytes to where a launch of the step being planned can read them. */
MUST_CHECK heddle_status pool_stage(buffer_pool *pool, const void *bytes, size_t size,
                                    const void **staged);
void pool_settle(buffer_pool *pool, bool is_queued);
void pool_release(buffer_pool *pool);

/* ---- upload.c ---- */

/* One array of a launch. */
typedef struct upload {
    growing_buffer memory;
    size_t bytes; /* over all environments */
    void *pattern;
    size_t pattern_bytes, pattern_capacity;
    uint64_t serial;
    uint64_t version; /* counts its contents, from 1 */
    bool is_on_device;
    bool is_emitted; /* in the step being planned, outside a capture */
} upload;

/* Makes the array hold `wanted` once upload_emit has run. */
MUST_CHECK heddle_status upload_follow(buffer_pool *pool, upload *array, const char *node_name,
                                       const script_extra *wanted);
MUST_CHECK heddle_status upload_emit(buffer_pool *pool, upload *array, const char *node_name,
                                     const script_extra *wanted);
void upload_settle(upload *array, bool is_queued);
void upload_release(buffer_pool *pool, upload *array);
/* Fills memory whose size is a whole number of the fill's elements. */
MUST_CHECK heddle_status upload_emit_fill(timeline *shared, void *address, size_t bytes,
                                          const script_fill *fill);

/* ---- arrays.c ---- */

typedef struct node_array {
    upload sent;
    tensor *copies; /* for a kernel that may write it; or NULL, like the next */
    /* uint64 [envs]: the `digest` that each copy started from, or 0. It is on the device, so that
     * resets, snapshots, replays and failed steps keep it true. */
    tensor *origins;
    uint64_t digest, digested_version; /* of `sent` */
    bool is_reshaped;                  /* by the step being planned */
} node_array;

/* `ordinal` counts the extras that are uploads, and `extra_index` all of them. */
MUST_CHECK heddle_status array_declare(node *self, size_t ordinal, size_t extra_index);
MUST_CHECK heddle_status array_allocate(node *self, node_array *array, size_t extra_index);
MUST_CHECK heddle_status array_emit(node *self, node_array *array, size_t extra_index);
void array_settle(node *self, node_array *array, bool is_queued);
void array_release(node *self, node_array *array);

/* ---- state.c ---- */

enum { MAX_MEMORIES = 1024 };

typedef struct node_memory {
    const char *key;
    tensor *held;
} node_memory;

typedef struct node_state {
    buffer_pool pool; /* its arena also holds the lists and names below */
    ARRAY(node_memory) memories;
    size_t settled_memories;  /* the others are new in the step being planned */
    ARRAY(node_array) arrays; /* in the order of the launch's arguments */
    /* uint8 [envs]: whether a step has run the node since the environment's reset. NULL unless the
     * node has a stateful output, or reads an earlier frame of a composite. */
    tensor *has_run;
    growing_buffer backup; /* what a refresh puts back */
} node_state;

/* Allocates the tensor if it is new. */
MUST_CHECK heddle_status find_address(frame *owner, const tensor *held, void **address);

/* ---- refresh.c ---- */

MUST_CHECK heddle_status refresh_emit_saving(node *planned);
MUST_CHECK heddle_status refresh_emit_restoring(node *planned);

/* ---- statuses.c ---- */

void statuses_open(timeline *shared, const tensor *source);
void statuses_close(timeline *shared, const tensor *source);
composite_status status_before(timeline *shared, const tensor *source, int64_t frames_ago);

/* ---- history.c ---- */

/* Stores the frame that has just been rendered. */
MUST_CHECK heddle_status histories_emit_storing(timeline *shared);

#endif
