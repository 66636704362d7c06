#include "physics/step/spread.h"

/* Of shared memory: what the driver takes for each block, and the unit that it allots in. */
enum { BLOCK_OVERHEAD_BYTES = 1024, BLOCK_GRANULE_BYTES = 128 };

/* The fewest teams that get through the environments in as few rounds as `most` would. */
static uint64_t fewest_teams(uint64_t envs, uint64_t most) {
    return divide_up(envs, divide_up(envs, most));
}

static uint64_t constraint_quads(const step_sizes *sizes, uint64_t dofs, uint64_t contacts) {
    return (dofs + sizes->counts.ties) * row_stride(sizes) + contacts * contact_stride(sizes);
}

/* Several teams to a thread even out the load. */
static launch_shape spread_on_cpu(const device_facts *facts, step_parameters *parameters) {
    enum { TEAMS_PER_THREAD = 4 };
    parameters->teams =
        fewest_teams(parameters->envs, (uint64_t)facts->processors * TEAMS_PER_THREAD);
    return (launch_shape){{parameters->teams, 1, 1}, {1, 1, 1}, 0};
}

static launch_shape spread_wide(const step_layout *chosen, const device_facts *facts,
                                step_parameters *parameters) {
    enum { THREADS_PER_SHAPE = 4, FEWEST_THREADS = 2 * WARP_LANES, CROWDED_ROUNDS = 4 };
    const model_counts *counts = &chosen->sizes.counts;
    uint64_t one_block_each = (uint64_t)facts->processors * chosen->block_threads;
    uint64_t resident = one_block_each * chosen->resident_blocks;
    uint64_t useful = THREADS_PER_SHAPE * larger(counts->shapes, counts->links);
    /* Each block makes the team slower to meet, so a multiprocessor seldom gets two. */
    useful = useful < CROWDED_ROUNDS * one_block_each ? smaller(useful, one_block_each) : useful;
    uint64_t threads = smaller(resident / parameters->envs, useful);
    uint32_t block = FEWEST_THREADS;
    while (2ULL * block <= threads && block < chosen->block_threads) {
        block *= 2;
    }
    parameters->team_blocks = larger(threads / block, 1);
    parameters->teams = fewest_teams(parameters->envs, resident / block / parameters->team_blocks);
    return (launch_shape){{parameters->teams * parameters->team_blocks, 1, 1}, {block, 1, 1}, 0};
}

/* Runs as many teams as leave each the shared memory for a likely load of constraints. A batch that
 * needs fewer teams gives each more, and so needs less far memory too. */
static launch_shape spread_small(const step_layout *chosen, const device_facts *facts,
                                 step_parameters *parameters) {
    enum { LIKELY_TENTHS = 3, SHORT_BATCH_ROUNDS = 3 };
    const step_sizes *sizes = &chosen->sizes;
    const model_counts *counts = &sizes->counts;
    uint64_t block_teams = chosen->block_threads / chosen->team_lanes;
    uint64_t messages = ARRAY_QUADS(link_message, counts->links);
    uint64_t fixed = near_quads(sizes) - messages;
    uint64_t likely = constraint_quads(sizes, counts->dofs * LIKELY_TENTHS / 10,
                                       counts->contacts * LIKELY_TENTHS / 10);
    uint64_t memory = facts->max_shared_bytes + BLOCK_OVERHEAD_BYTES;
    uint64_t overhead = BLOCK_OVERHEAD_BYTES + 2 * BLOCK_GRANULE_BYTES;
    uint64_t fitting =
        memory / (block_teams * (fixed + larger(likely, messages)) * sizeof(quad) + overhead);
    fitting = chosen->team_lanes > 1 ? larger(fitting, 1) : chosen->resident_blocks;
    uint64_t wanted = divide_up(parameters->envs, block_teams);
    uint64_t blocks = facts->processors * smaller(fitting, chosen->resident_blocks);
    blocks = wanted < SHORT_BATCH_ROUNDS * blocks ? fewest_teams(wanted, blocks) : blocks;
    parameters->teams = blocks * block_teams;
    if (chosen->team_lanes > 1) {
        uint64_t share = memory / divide_up(blocks, facts->processors) - overhead;
        parameters->near_room = smaller(share / block_teams / sizeof(quad) - fixed,
                                        constraint_quads(sizes, counts->dofs, counts->contacts));
        parameters->near_quads = fixed + larger(parameters->near_room, messages);
    }
    return (launch_shape){{blocks, 1, 1},
                          {chosen->block_threads, 1, 1},
                          block_teams * parameters->near_quads * sizeof(quad)};
}

heddle_status spread_step(const step_layout *chosen, const device_facts *facts,
                          step_parameters *parameters, launch_shape *shape) {
    const step_sizes *sizes = &chosen->sizes;
    uint64_t constraints = constraint_quads(sizes, sizes->counts.dofs, sizes->counts.contacts);
    if (constraints > UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "one environment's joints and %u contacts need %llu GiB, over the limit of 64; "
                    "lower max_contacts, or spread the bodies over environments",
                    sizes->counts.contacts,
                    (unsigned long long)(constraints * sizeof(quad) >> 30U));
    }
    parameters->team_blocks = 1;
    *shape = facts->kind == DEVICE_CPU ? spread_on_cpu(facts, parameters)
             : sizes->is_wide          ? spread_wide(chosen, facts, parameters)
                                       : spread_small(chosen, facts, parameters);
    uint64_t arrays = far_quads(sizes);
    if (facts->kind == DEVICE_CPU || sizes->is_wide) {
        arrays +=
            near_quads(sizes) + ARRAY_QUADS(uint32_t, team_meeting_words(parameters->team_blocks));
    }
    /* The first far constraint may start up to a contact's length before the near ones end. */
    uint64_t room = parameters->near_room;
    uint64_t always_near = room == constraints ? room : room - smaller(room, contact_stride(sizes));
    parameters->far_shift = (int64_t)arrays - (int64_t)always_near;
    parameters->scratch_quads = round_up(arrays + constraints - always_near, CACHE_LINE_QUADS);
    return HEDDLE_OK;
}
