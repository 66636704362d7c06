/* Preparing a scene's colliders for collide.kernel.h. */
#ifndef PHYSICS_COLLISION_SOLIDS_H
#define PHYSICS_COLLISION_SOLIDS_H

#include "frame/frame.h"
#include "physics/collision/solid.kernel.h"
#include "scene/scene.h"

typedef struct solid_set {
    solid *solids;    /* [collider] */
    vector3 *origins; /* [collider] of each solid, in its collider's frame */
    solid_tables tables;
} solid_set;

/* The arrays live in `memory`, and the tables are constants of the frame. */
MUST_CHECK heddle_status solids_build(arena *memory, frame *owner, const scene *model,
                                      solid_set *built);

/* The most contacts that `collide` gives for solids of these kinds. */
uint32_t solids_most_contacts(uint32_t first_kind, uint32_t second_kind);

#endif
