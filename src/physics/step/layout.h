/* How a model's step is laid out on a device. */
#ifndef PHYSICS_STEP_LAYOUT_H
#define PHYSICS_STEP_LAYOUT_H

#include "physics/step/work.kernel.h"
#include "physics/world.h"

/* All that is compiled in. It follows from the model and the kind of device, never from the number
 * of environments, so that an environment gives the same bits in any batch. */
typedef struct step_layout {
    step_sizes sizes;
    uint32_t team_lanes, crew_lanes; /* as in device/team.h */
    uint32_t block_threads;          /* at most, in a wide world */
    uint32_t resident_blocks;        /* on one multiprocessor */
} step_layout;

MUST_CHECK heddle_status choose_layout(const physics *world, const device_facts *facts,
                                       step_layout *chosen);

/* The kernel, specialised to the layout. Its strings live in `memory`. */
engine_kernel step_kernel(arena *memory, const physics *world, const step_layout *chosen);

#endif
