/* What later steps ask about joints. */
#ifndef SCENE_PHYSICS_JOINTS_H
#define SCENE_PHYSICS_JOINTS_H

#include "scene/physics/reader.h"

/* Whether it has one of the joint types that are read. */
bool is_joint_prim(const physics_prim *at);
/* The prim that physics:body0 or physics:body1 names, or NULL. */
physics_prim *joint_target(physics_reader *reader, physics_prim *joint, int side);
uint32_t count_moving_axes(const scene_joint *joint);
/* Sets the term's joint and axis: the only one that moves, or else `axis`, which may be SCENE_NONE.
 * False if that does not move, or if the joint is in no tree. */
bool find_joint_term(const physics_reader *reader, const physics_prim *at, uint32_t axis,
                     scene_term *term);

#endif
