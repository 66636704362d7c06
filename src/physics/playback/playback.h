/* Playing animation: each environment's clock, and the targets of animated kinematic bodies. */
#ifndef PHYSICS_PLAYBACK_PLAYBACK_H
#define PHYSICS_PLAYBACK_PLAYBACK_H

#include "physics/physics.h"

/* Declares CLOCK_TENSOR and adds the pass, unless the scene stands still. `world` is NULL for a
 * scene without bodies. */
MUST_CHECK heddle_status add_playback(frame *owner, const scene *model, const physics *world);

#endif
