/* What later steps ask about joints. */
#ifndef SCENE_PHYSICS_JOINTS_H
#define SCENE_PHYSICS_JOINTS_H

#include "scene/physics/reader.h"

/* Whether it has one of the joint types that are read. */
bool is_joint_prim(const physics_prim *at);
/* The prim that physics:body0 or physics:body1 names, or NULL. */
physics_prim *joint_target(physics_reader *reader, physics_prim *joint, int side);
uint32_t count_moving_axes(const scene_joint *joint);

#endif
