/* What a joint authors for each axis: limits, drives, friction and state. */
#ifndef SCENE_PHYSICS_AXES_H
#define SCENE_PHYSICS_AXES_H

#include "scene/physics/section.h"

/* "transX" to "rotZ", then NULL. */
extern const char *const joint_axis_names[JOINT_AXIS_COUNT + 1];

/* The size of the authored unit, a degree or a stage unit, in ours. */
double joint_axis_unit(uint32_t axis);
/* An axis that moves without limit or drive. */
scene_joint_axis free_joint_axis(void);
/* All but `moves` and the limits. `instance` is the axis's name in the prim's schemas. */
void read_joint_axis(physics_reader *reader, physics_prim *at, const char *instance, double unit,
                     scene_joint_axis *axis);

#endif
