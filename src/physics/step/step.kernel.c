/* The whole of a physics step, in one launch. Each team steps one environment after another. */
#include "physics/step/advance.kernel.h"
#include "physics/step/energy.kernel.h"
#include "physics/step/solver.kernel.h"

/* Either takes the substep, or prepares to try it again. */
KERNEL_FUNCTION void try_substep(stepping *step, uint32_t env) {
    move_freely(step);
    build_rows(step);
    build_contacts(step);
    if (step->rows + step->contacts > 0) {
        solve(step);
        apply_constraints(step);
    } else if (step->sizes->counts.contacts && step->members.member == 0) {
        *step->own.contact_count = 0;
    }
    if (step->sizes->counts.dofs && step->attempt != ATTEMPT_CERTAIN &&
        team_any(&step->members, mark_capped_drives(step))) {
        step->attempt++;
        return;
    }
    if (team_any(&step->members, !is_sound(step))) {
        flag_divergence(step, env);
    } else if (step->bias == BIAS_AT_START && has_joints(step) &&
               team_any(&step->members, sees_fast_link(step))) {
        step->bias = BIAS_PEEKING;
        return;
    } else {
        step->is_guarded = step->bias == BIAS_AT_MIDDLE;
        if (step->is_guarded) {
            allow_energies(step);
        }
        advance(step);
    }
    step->substep++;
    step->attempt = ATTEMPT_GUESSING;
    step->bias = BIAS_AT_START;
}

/* Says whether the links have to be placed once more before the next substep. */
KERNEL_FUNCTION bool needs_placing_again(stepping *step) {
    if (step->bias == BIAS_PEEKING) {
        step->bias = BIAS_AT_MIDDLE;
        return true;
    }
    bool was_guarded = step->is_guarded;
    step->is_guarded = false;
    return was_guarded && team_any(&step->members, restrain_trees(step));
}

/* All passes through the loop share one copy of the code that places the links, and the state goes
 * through the tensors between them. So the bits do not depend on how substeps are launched. */
KERNEL_FUNCTION void step_env(stepping *step, uint32_t env) {
    const step_parameters *given = step->given;
    step->own = state_of_env(&given->state, &step->sizes->counts, env);
    step->substep = given->first_substep;
    step->attempt = ATTEMPT_GUESSING;
    step->bias = BIAS_AT_START;
    step->is_guarded = false;
    KERNEL_ROLLED
    for (;; team_sync(&step->members)) {
        place_links(step);
        if (needs_placing_again(step)) {
            continue;
        }
        bool is_done = step->substep == given->end_substep;
        if (is_done || step->sizes->counts.ties) {
            publish_links(step);
        }
        if (is_done) {
            break;
        }
        try_substep(step, env);
    }
    if (given->end_substep > given->first_substep && given->end_substep == given->substeps) {
        spend_wrenches(step);
    }
}

#define CARVE_ARRAY(type, name, count)                                                             \
    step->work.name = (__typeof__(type) *)next;                                                    \
    next += ARRAY_QUADS(type, count);

KERNEL_FUNCTION void carve_near(stepping *step, quad *next) {
    const step_sizes *sizes = step->sizes;
    NEAR_ARRAYS(CARVE_ARRAY)
    (void)next;
}

/* Returns the rest of the team's scratch memory. */
KERNEL_FUNCTION quad *begin_stepping(stepping *step, const step_parameters *given,
                                     const step_sizes *sizes, uint32_t team_index) {
    step->given = given;
    step->sizes = sizes;
    step->tables = &given->tables;
    step->seconds = given->seconds;
    step->rate = 1 / given->seconds;
    quad *next = given->scratch + CACHE_LINE_QUADS + team_index * given->scratch_quads;
    step->work.far_constraints = next + given->far_shift;
    FAR_ARRAYS(CARVE_ARRAY)
    return next;
}

#ifdef __CUDACC_RTC__

#if TEAM_LANES == 1
static __device__ const KERNEL_ALIGNED uint32_t baked_links[] = STEP_LINKS;
static __device__ const KERNEL_ALIGNED uint32_t baked_dofs[] = STEP_DOFS;
static __device__ const KERNEL_ALIGNED uint32_t baked_trees[] = STEP_TREES;
#endif

/* STEP_SIZES holds the words of a step_sizes. A team of one lane also gets the links, dofs and
 * trees as constants, and works in its registers. */
extern "C" __global__ void __launch_bounds__(STEP_BLOCK_THREADS, STEP_RESIDENT_BLOCKS)
    physics_step(const __grid_constant__ step_parameters given) {
    const step_sizes sizes = STEP_SIZES;
    stepping step;
    uint32_t team_index;
    step.members = team_join(given.team_blocks, &team_index);
    quad *rest = begin_stepping(&step, &given, &sizes, team_index);
#if TEAM_LANES == 0
    carve_near(&step, rest);
    step.members.meeting = (uint32_t *)(rest + near_quads(&sizes));
#elif TEAM_LANES == 1
    model_tables tables = given.tables;
    tables.links = (const link_model *)baked_links;
    tables.dofs = (const dof_model *)baked_dofs;
    tables.trees = (const tree_model *)baked_trees;
    step.tables = &tables;
    link_work links[sizeof baked_links / sizeof(link_model)];
    link_message messages[sizeof links / sizeof(link_work)];
    joint_slot joints[LANE_QUADS * QUAD];
    slot_work slots[LANE_QUADS * QUAD];
    quad held[LANE_QUADS];
    quad settled[LANE_QUADS];
    quad previous[LANE_QUADS];
    step.work.links = links;
    step.work.messages = messages;
    step.work.joints = joints;
    step.work.slots = slots;
    step.work.held = held;
    step.work.settled = settled;
    step.work.previous = previous;
#else
    extern __shared__ quad shared_quads[];
    carve_near(&step, shared_quads + threadIdx.x / TEAM_LANES * given.near_quads);
#endif
    KERNEL_ROLLED
    for (uint32_t env = team_index; team_has_work(env, given.envs);
         env = team_next_work(env, given.envs, given.teams, (uint32_t *)given.scratch)) {
        if (env < given.envs) {
            step_env(&step, env);
        }
    }
}

#else

KERNEL_DECLARE(physics_step) {
    const step_parameters given = *(const step_parameters *)parameters;
    for (uint32_t team_index = (uint32_t)blocks->first; team_index < blocks->last; team_index++) {
        stepping step = {.members = {.size = 1}};
        carve_near(&step, begin_stepping(&step, &given, &given.sizes, team_index));
        for (uint32_t env = team_index; env < given.envs; env += given.teams) {
            step_env(&step, env);
        }
    }
}

#endif
