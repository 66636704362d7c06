/* What nodes keep on the device between frames: uploaded arrays, self.memory, stateful outputs,
 * the count of frames, and earlier frames of tensors. */
#ifndef NODES_STATE_STATE_H
#define NODES_STATE_STATE_H

#include "frame/frame.h"

/* ---- The frame ---- */

/* These enclose STAGE_NODES. In a refresh nothing that nodes remember may change, and nor may the
 * published outputs of environments outside frame_sensor_mask. */
MUST_CHECK heddle_status node_frame_begin(frame *owner, bool is_refresh);
MUST_CHECK heddle_status node_frame_end(frame *owner);
/* Of the step being planned. */
bool node_frame_is_refresh(frame *owner);

/* ---- One node ---- */

struct node;

/* Follows the script's latest result: declares its memories, and describes every extra but an
 * EXTRA_VALUE in the node's resources. */
MUST_CHECK heddle_status node_state_declare(struct node *planned);
/* Gives those resources their addresses, allocating whatever is new. */
MUST_CHECK heddle_status node_state_allocate(struct node *planned);
MUST_CHECK heddle_status node_state_emit_before(struct node *planned);
MUST_CHECK heddle_status node_state_emit_after(struct node *planned);
/* Ends each step in which the node was planned, and with `true` the node's start. */
void node_state_settle(struct node *planned, bool is_queued);
void node_state_release(struct node *finished);
/* Declares a tensor for each array, so that a runtime that is never started can count them. */
void node_state_outline(struct node *checked);

/* ---- Earlier frames ---- */

enum { HISTORY_MAX_FRAMES = 256 };

/* Declares a tensor that shows `source` as it was 1 to HISTORY_MAX_FRAMES frames ago, and adds the
 * pass that fills it. So call it after adding the pass that writes `source`, and before those that
 * read the result. `desc` gives the name, and says whether and where it is published. */
MUST_CHECK heddle_status history_open(frame *owner, tensor *source, int64_t frames_ago,
                                      const tensor_desc *desc, tensor **earlier);
/* Removes that tensor, which no other pass may still read. The frames go with their last reader. */
void history_close(frame *owner, tensor *earlier);

/* ---- The statuses of composites ---- */

/* In the step being planned. */
composite_status field_status(const tensor *field);
/* Once a new frame has been queued. */
void statuses_advance(frame *owner);
/* Those of the earlier frames, for a snapshot to copy. */
blob statuses_save(frame *owner);
/* Of all environments, or of some. A reset restores none. */
void statuses_restore(frame *owner, blob saved, bool is_whole);

#endif
