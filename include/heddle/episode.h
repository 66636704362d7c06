/* Episodes: resetting environments, rendering them again, and saving and restoring them.
 *
 * A `mask` chooses environments: its data is bool or uint8 [envs], non-zero for the chosen ones. If
 * it or its data is NULL, all are chosen. The work goes on the mask's stream. */
#ifndef HEDDLE_EPISODE_H
#define HEDDLE_EPISODE_H

#include <heddle/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Restores the reset state, and clears forces, contacts, flags, the solver's memory, what nodes
 * remember and buffers that are per environment. Parameters, such as masses and gains, stay. Images
 * are not rendered. */
HEDDLE_API heddle_status heddle_reset(heddle_runtime *runtime, const heddle_source_desc *mask);

/* Makes the present poses, velocities and drive targets the reset state, which is at first the
 * authored one. The first call allocates memory for it, and waits. */
HEDDLE_API heddle_status heddle_set_reset_state(heddle_runtime *runtime,
                                                const heddle_source_desc *mask);

/* Renders the present state, and runs the nodes on that. No pass of yours runs, and what the
 * nodes remember stays as it was. */
HEDDLE_API heddle_status heddle_refresh(heddle_runtime *runtime, const heddle_source_desc *mask);

/* A copy, in the device's memory, of all that later frames depend on. It holds no images. */
typedef struct heddle_snapshot heddle_snapshot;

HEDDLE_API heddle_status heddle_snapshot_create(heddle_runtime *runtime, heddle_stream stream,
                                                heddle_snapshot **snapshot);
/* Only into the runtime that took it, as often as you like. */
HEDDLE_API heddle_status heddle_snapshot_restore(heddle_runtime *runtime,
                                                 const heddle_snapshot *snapshot,
                                                 const heddle_source_desc *mask);
/* Before or after the runtime is destroyed. Accepts NULL. */
HEDDLE_API void heddle_snapshot_destroy(heddle_snapshot *snapshot);

#ifdef __cplusplus
}
#endif
#endif
