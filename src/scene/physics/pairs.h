/* The list of colliders that are kept apart. */
#ifndef SCENE_PHYSICS_PAIRS_H
#define SCENE_PHYSICS_PAIRS_H

#include "scene/physics/reader.h"

/* Adds each of `first` with each of `second`, on behalf of the prim. */
void keep_colliders_apart(physics_reader *reader, const physics_prim *at, const index_list *first,
                          const index_list *second);

#endif
