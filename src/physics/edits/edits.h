/* Users' writes to the rigid.* rows: a jointed link is projected onto its joint, and the w of a
 * position becomes a mass. A write shows as a difference from a copy, which is made before it, or
 * while there is a view, after each placing of the links. Until a write is expected there is no
 * copy, and these do nothing. All but the first accept a NULL `world`. */
#ifndef PHYSICS_EDITS_EDITS_H
#define PHYSICS_EDITS_EDITS_H

#include "frame/frame.h"

struct physics;

/* Puts launches around the passes, copies and mirrors that write the rows. */
void edits_guard_frame(struct physics *world);

/* Before a view of any tensor is handed out. */
MUST_CHECK heddle_status edits_expect_view(struct physics *world, const tensor *viewed);

/* Takes what was written through views. Any call that saves or changes the state begins so. */
void edits_emit_taking(const struct physics *world);
MUST_CHECK heddle_status edits_take(const struct physics *world, device_stream stream);

/* After the engine has written the rows, so that they do not pass for a user's. */
void edits_emit_noting(const struct physics *world);
MUST_CHECK heddle_status edits_note(const struct physics *world, device_stream stream);

/* Warns of writes that finished launches have refused. Never waits. */
MUST_CHECK heddle_status edits_report(const struct physics *world);

#endif
