/* The solid that a geometric prim collides as. */
#ifndef SCENE_PHYSICS_SOLIDS_H
#define SCENE_PHYSICS_SOLIDS_H

#include "scene/physics/mass.h"

/* Sets the collider's `placed`, `solid`, `size` and `shape`, and gives its mass in the body at unit
 * density. False, after a warning or a failure, if the prim cannot collide. */
bool read_collider_solid(physics_reader *reader, physics_prim *at, scene_shape kind,
                         scene_collider *collider, mass_sum *mass);

typedef struct shared_hull {
    uint32_t index; /* in the scene's hulls */
    mass_sum mass;
} shared_hull;

/* These find or add the hull of something under `stretch`, a lower triangular matrix. NULL if that
 * is a single point. */
const shared_hull *hull_of_points(physics_reader *reader, const usd_value *points,
                                  const matrix4 *stretch);
const shared_hull *hull_of_solid(physics_reader *reader, scene_solid solid, vector3d size,
                                 const matrix4 *stretch);
/* Sets the prim's pieces, unless its hull will do or has to. `mass` arrives as that hull's. */
void split_mesh(physics_reader *reader, physics_prim *at, const matrix4 *stretch, mass_sum *mass);
vector3d point_in_array(const usd_value *points, size_t index);

#endif
