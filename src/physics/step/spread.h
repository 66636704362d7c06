/* Spreading a batch of environments over a device. None of this changes a result. */
#ifndef PHYSICS_STEP_SPREAD_H
#define PHYSICS_STEP_SPREAD_H

#include "physics/step/layout.h"

/* Given `parameters->envs`, chooses the launch, the teams, and how their memory is shared out. */
MUST_CHECK heddle_status spread_step(const step_layout *chosen, const device_facts *facts,
                                     step_parameters *parameters, launch_shape *shape);

#endif
