/* Launching the nodes of a step, once all their scripts have run: fused where that is safe, and
 * with intermediates that share memory. */
#ifndef NODES_LAUNCH_LAUNCHER_H
#define NODES_LAUNCH_LAUNCHER_H

#include "frame/frame.h"

struct node;
typedef struct launcher launcher;

launcher *launcher_create(frame *owner);
void launcher_destroy(launcher *self);

/* Does for compiled nodes, in running order, all that is slow about their first step. Unless it
 * `loads`, they need only be checked, and it neither loads code nor allocates. */
MUST_CHECK heddle_status launcher_prepare(launcher *self, struct node *const *nodes, size_t count,
                                          bool loads);
/* Unloads the fused kernels, once nodes have gone and the recordings with them. The next step
 * finds those that it still needs in the cache. */
void launcher_forget(launcher *self);
/* From now on it fuses only what is in the cache, so that edits take effect sooner. */
void launcher_hurry(launcher *self);
/* What the intermediates take, as last arranged. */
uint64_t launcher_memory_bytes(const launcher *self);

void launcher_begin(launcher *self);
/* For a node whose script has run, and whose kernel is prepared. */
void launcher_add(launcher *self, struct node *planned);
MUST_CHECK heddle_status launcher_emit(launcher *self);

/* Warns of misuse that finished fused kernels have flagged. Never waits for the device. */
MUST_CHECK heddle_status launcher_report_misuse(launcher *self);

#endif
