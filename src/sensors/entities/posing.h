/* Bindings of transform ops, which place a prim in its parent in each environment. */
#ifndef SENSORS_ENTITIES_POSING_H
#define SENSORS_ENTITIES_POSING_H

#include "sensors/entities/posing.kernel.h"
#include "sensors/tables.h"

MUST_CHECK heddle_status posing_find_knobs(sensors *shared, knob_query *query);

/* ---- What that needs of the entities ---- */

/* From now on the entity's local transform is that of these ops, which are on the device. */
MUST_CHECK heddle_status entities_pose(entities *self, uint32_t entity, const pose_op *ops,
                                       uint32_t count, device_stream stream);
/* Queues the writing of the rows that stand still beneath such entities. */
MUST_CHECK heddle_status entities_draw_posed(const entities *self, device_stream stream);
/* In its parent, with whatever was set. */
MUST_CHECK heddle_status entities_find_local(const entities *self, const usd_prim *prim,
                                             matrix4 *local);

#endif
