/* The entity.* keys: a world pose for each of the scene's entities, which users may write. */
#ifndef SENSORS_ENTITIES_ENTITIES_H
#define SENSORS_ENTITIES_ENTITIES_H

#include "frame/frame.h"
#include "scene/scene.h"

struct sensors;

/* Lives in the frame's memory. The functions that take one accept NULL. */
typedef struct entities entities;

/* The prim's transform in its ancestor `base`, or in the world for NULL, with whatever was set. */
typedef heddle_status (*placement_source)(void *context, const usd_prim *prim, const usd_prim *base,
                                          matrix4 *placement);

/* Only lists the keys. Gives NULL for a scene without entities. */
entities *entities_declare(frame *owner, const scene *model, placement_source locate,
                           void *context);

/* Once the sensors exist: from then on they draw the entities where they have been put. */
MUST_CHECK heddle_status entities_attach(entities *self, struct sensors *drawing);

/* After the prim's transform has been set, and the sensors have followed. Undoes writes to it,
 * in the environments of `mask`, which is on the device, or NULL for all. */
MUST_CHECK heddle_status entities_follow_model(entities *self, const usd_prim *prim,
                                               const uint8_t *mask, device_stream stream);

/* After the launch that carries the riders. */
MUST_CHECK heddle_status entities_emit_riders(const entities *self);

#endif
