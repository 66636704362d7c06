/* Where instances, cameras and lights stand, and what moves them. */
#ifndef SENSORS_POSES_POSES_H
#define SENSORS_POSES_POSES_H

#include "sensors/shared.h"

void add_transform_tensors(sensors *shared);
affine affine_from_matrix(const matrix4 *matrix);
/* Adds `light_transforms`, if the lights have none yet, and starts a new revision. */
MUST_CHECK heddle_status separate_light_transforms(sensors *shared);
/* Whether a light is at or beneath the prim. */
bool holds_light(const scene *model, const usd_prim *prim);
/* Why the prim cannot be moved or hidden, if an instancer above or beside it copies it; or else
 * `otherwise`. */
const char *find_prototype_obstacle(const scene *model, const usd_prim *prim, arena *memory,
                                    const char *otherwise);
/* Its index in the scene's entities, or SCENE_NONE. */
uint32_t find_entity(sensors *shared, const usd_prim *prim);

/* Adds the pass that moves instances, cameras and lights with their bodies and animation, if any
 * has either. */
MUST_CHECK heddle_status add_riders(sensors *shared);
/* sensors_follow_model, for one of those. */
MUST_CHECK heddle_status reseat_rider(sensors *shared, scene_list list, size_t row,
                                      device_stream stream);
/* Queues a write of at most 12 floats to an uploaded constant. */
MUST_CHECK heddle_status write_constant(sensors *shared, const void *address, const void *floats,
                                        size_t bytes, device_stream stream);

#endif
