/* What the readers of MuJoCo's tendons and actuators share. */
#ifndef SCENE_PHYSICS_MUJOCO_H
#define SCENE_PHYSICS_MUJOCO_H

#include "scene/physics/section.h"

/* Reads "`range`:min" and "`range`:max". False, with infinite limits, unless the token `flag` puts
 * them in force. */
bool read_mujoco_range(const section *from, const char *flag, const char *range, float *limits);
/* The tree that a term moves. */
uint32_t tree_of_term(const physics_reader *reader, scene_term term);

#endif
