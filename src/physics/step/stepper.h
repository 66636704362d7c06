/* Launching the step kernel. */
#ifndef PHYSICS_STEP_STEPPER_H
#define PHYSICS_STEP_STEPPER_H

#include "physics/world.h"

/* Requests the kernel and declares its scratch memory. Zero iterations takes the default. */
MUST_CHECK heddle_status stepper_create(physics *world, uint32_t iterations);

/* After physics_start: changes to a kernel that heeds `takes_arc`, which others are spared. */
MUST_CHECK heddle_status stepper_allow_arcs(physics *world);

#endif
