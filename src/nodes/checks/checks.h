/* Finding launches that leave part of an output unwritten, overrun one, or write to an input.
 *
 * A new launch shape is rehearsed once, for one environment and into scratch memory. Where that
 * could have effects of its own, the grid is judged from the text and the numbers alone. */
#ifndef NODES_CHECKS_CHECKS_H
#define NODES_CHECKS_CHECKS_H

#include "base/base.h"

struct node;
typedef struct node_checks node_checks;

/* Reads which outputs the prim declares sparse. */
MUST_CHECK heddle_status checks_open(struct node *wired);
/* Starts compiling what a rehearsal needs. Call it before frame_finish_compiling. */
MUST_CHECK heddle_status checks_prepare(struct node *started);
/* Whether the output is to be zeroed before this launch: it is declared sparse, or the kernel skips
 * its border, or may yet be found to. */
bool checks_wants_zeros(const struct node *planned, size_t port);

/* Call it in each step, once all that the launch reads has been emitted. If it will rehearse, each
 * resource must hold its first environment. */
MUST_CHECK heddle_status checks_rehearse(struct node *planned);
bool checks_will_rehearse(const struct node *planned);
/* In place of that: it emits nothing, and needs only a probed kernel. */
MUST_CHECK heddle_status checks_judge_grid(struct node *planned);

/* Ends a step in which the node was planned. */
void checks_settle(struct node *planned, bool is_queued);
/* Warns of what a finished rehearsal found, and frees its memory. */
MUST_CHECK heddle_status checks_report(struct node *started);
void checks_close(struct node *finished);

#endif
