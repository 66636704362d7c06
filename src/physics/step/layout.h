/* How a model's step is compiled. */
#ifndef PHYSICS_STEP_LAYOUT_H
#define PHYSICS_STEP_LAYOUT_H

#include "physics/step/work.kernel.h"
#include "physics/world.h"

/* All that is compiled in. It follows from the model alone, never from the number of environments,
 * so that an environment gives the same bits in any batch. The CPU uses only the sizes. */
typedef struct step_layout {
    step_sizes sizes;
    uint32_t team_lanes, crew_lanes; /* as in device/team.h */
    uint32_t block_threads;          /* at most, in a wide world */
    uint32_t resident_blocks;        /* that one multiprocessor's registers have room for */
} step_layout;

step_layout choose_layout(const physics *world);

static inline uint64_t smaller(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

static inline uint64_t larger(uint64_t one, uint64_t other) {
    return one > other ? one : other;
}

/* The kernel, specialised to the layout. Its strings live in `memory`. */
engine_kernel step_kernel(arena *memory, const physics *world, const step_layout *chosen);

#endif
