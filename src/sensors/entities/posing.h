/* Bindings of transform ops, which place a prim in its parent in each environment. */
#ifndef SENSORS_ENTITIES_POSING_H
#define SENSORS_ENTITIES_POSING_H

#include "sensors/entities/entities.kernel.h"
#include "sensors/tables.h"

MUST_CHECK heddle_status posing_find_knobs(sensors *shared, knob_query *query);

/* ---- What the sensors need of the entities ---- */

/* Uploads what chain.kernel.h reads, which takes no memory for each environment. */
MUST_CHECK heddle_status entities_prepare(entities *self);
/* After that, for a launch that is being planned. */
entity_parameters entities_view(const entities *self);

/* From now on the entity's local transform is that of these ops, which are on the device. */
MUST_CHECK heddle_status entities_pose(entities *self, uint32_t entity, const pose_op *ops,
                                       uint32_t count, device_stream stream);
/* Queues the writing of the rows that stand still beneath such entities: those that a binding is
 * writing, and those at or beneath `moved`, which may be NULL. */
MUST_CHECK heddle_status entities_draw_posed(const entities *self, const usd_prim *moved,
                                             device_stream stream);
/* In its parent, with whatever was set. */
MUST_CHECK heddle_status entities_find_local(const entities *self, const usd_prim *prim,
                                             matrix4 *local);

#endif
