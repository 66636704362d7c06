/* Deciding what of a launch to bake into its code, and noticing when that no longer holds. */
#ifndef COMPILE_USER_SPECIALISE_H
#define COMPILE_USER_SPECIALISE_H

#include "compile/user/entry.h"

/* The launch that the current code was made for. Zeroed means none yet. */
typedef struct specialisation {
    bool is_set;
    launch_plan plan;
    layout forms[PLAN_MAX_ARGUMENTS]; /* of each argument that passes a resource */
    bool is_shared[PLAN_MAX_ARGUMENTS];
    bool baked[PLAN_MAX_ARGUMENTS];
    bool grid_is_baked;
} specialisation;

/* Whether code made for `current` also serves this launch. Quick enough for every frame. */
bool specialisation_fits(const specialisation *current, const launch_plan *plan,
                         const plan_resource *resources);

/* The first launch bakes its grid and the integers that equal a port's extent. Anything seen to
 * change goes back to being an argument for good, so it costs one more compilation at most. */
void specialisation_follow(const specialisation *current, const launch_plan *plan,
                           const plan_resource *resources, size_t resource_count,
                           specialisation *next);

/* For code that must not be compiled twice. */
void specialisation_bake_nothing(specialisation *next);

/* HEDDLE_NODE_TIER, which compares the ways of launching. Each tier allows those before it. */
typedef enum forced_tier {
    FORCED_NONE,
    FORCED_SERIAL,
    FORCED_BATCHED,
    FORCED_COARSENED,
    FORCED_FUSED
} forced_tier;

/* FORCED_NONE also for a value that forced_tier_check refuses. */
forced_tier forced_tier_read(void);
MUST_CHECK heddle_status forced_tier_check(void);

/* How many environments each thread should run; 1 unless the kernel can be coarsened. */
int choose_envs_per_thread(const kernel_probe *probe, const launch_shape *shape, int64_t envs,
                           int processors);

#endif
