/* Episodes: resets, snapshots, and keeping jointed links where their state says that they are.
 *
 * A `mask` is [envs] on the device, non-zero for the environments to change; NULL means all. It may
 * not lie in a tensor that the call changes. */
#ifndef PHYSICS_EPISODE_EPISODE_H
#define PHYSICS_EPISODE_EPISODE_H

#include "frame/frame.h"

struct physics;

/* Lives in the frame's memory. */
typedef struct episodes episodes;

/* Declares "reset.requested", marks the physics tensors as saved, and watches the frame's writes.
 * `world` is NULL for a scene without bodies, whose other tensors can still be cleared and saved.
 */
MUST_CHECK heddle_status episodes_create(frame *owner, struct physics *world, episodes **created);
/* Once the scene's tensors are declared: starts compiling what a reset of those needs. */
MUST_CHECK heddle_status episodes_prepare(episodes *self);

MUST_CHECK heddle_status episodes_reset(episodes *self, const uint8_t *mask, device_stream stream);
/* Makes the present state and drive targets what a reset restores. The first call allocates. */
MUST_CHECK heddle_status episodes_set_reset_state(episodes *self, const uint8_t *mask,
                                                  device_stream stream);

/* Emits what must follow the passes of a stage: after STAGE_AFTER_PHYSICS the requested resets, and
 * the placing of links. It emits nothing unless some pass can have made it necessary. */
MUST_CHECK heddle_status episodes_follow_stage(episodes *self, frame_stage stage);
/* Call it once a step, or a part of one, has been queued. */
void episodes_finish_step(episodes *self, bool ran_physics);

/* A copy of the saved tensors, on the device. It may outlive the frame. */
typedef struct heddle_snapshot heddle_snapshot;

MUST_CHECK heddle_status snapshot_take(episodes *self, device_stream stream,
                                       heddle_snapshot **taken);
/* What the host knew when it was taken. */
void snapshot_set_stamp(heddle_snapshot *saved, host_stamp stamp);
host_stamp snapshot_stamp(const heddle_snapshot *saved);
bool snapshot_holds(const heddle_snapshot *saved, const tensor *original);
/* That it is this runtime's, which snapshot_restore needs. */
MUST_CHECK heddle_status snapshot_check(const episodes *self, const heddle_snapshot *saved);
/* With a mask, tensors without an environment axis stay as they are. */
MUST_CHECK heddle_status snapshot_restore(episodes *self, const heddle_snapshot *saved,
                                          const uint8_t *mask, device_stream stream);
/* Accepts NULL. */
void snapshot_destroy(heddle_snapshot *saved);

#endif
