#include "physics/step/stepper.h"

#include <stdlib.h>

#include "physics/step/layout.h"

enum { DEFAULT_ITERATIONS = 32 };

/* In metres per second: a contact that slips more slowly has its static friction. */
#define RESTING_SPEED 0.005

typedef struct stepper {
    step_layout chosen;
    step_parameters parameters; /* the addresses are filled in once they exist */
    device_launch launch;
    tensor *scratch;
    uint32_t warned_contacts;
    bool has_warned_of_divergence;
} stepper;

static uint32_t divide_up(uint64_t total, uint64_t part) {
    return (uint32_t)((total + part - 1) / part);
}

/* The fewest teams that get through the environments in as few rounds as `most` would. */
static uint32_t count_teams(uint64_t envs, uint64_t most) {
    return divide_up(envs, divide_up(envs, most));
}

/* A wide world's results do not depend on its team's size, so that can suit the batch. */
static void spread_wide(stepper *own, const device_facts *facts) {
    step_parameters *parameters = &own->parameters;
    const model_counts *counts = &own->chosen.sizes.counts;
    uint64_t resident =
        (uint64_t)facts->processors * own->chosen.resident_blocks * own->chosen.block_threads;
    uint64_t useful = (uint64_t)(counts->shapes > counts->links ? counts->shapes : counts->links) *
                      own->chosen.crew_lanes;
    if (getenv("TUNE_USEFUL")) {
        useful = useful * atoi(getenv("TUNE_USEFUL")) / 100;
    }
    uint64_t threads = resident / parameters->envs < useful ? resident / parameters->envs : useful;
    uint32_t block = 2 * WARP_LANES;
    while (2ULL * block <= threads && block < own->chosen.block_threads) {
        block *= 2;
    }
    parameters->team_blocks = threads > block ? (uint32_t)(threads / block) : 1;
    parameters->teams = count_teams(parameters->envs, resident / block / parameters->team_blocks);
    own->launch.shape =
        (launch_shape){{parameters->teams * parameters->team_blocks, 1, 1}, {block, 1, 1}, 0};
}

static void spread_small(stepper *own, const device_facts *facts) {
    const step_layout *chosen = &own->chosen;
    uint32_t block_teams = chosen->block_threads / chosen->team_lanes;
    own->parameters.teams = count_teams(
        own->parameters.envs, (uint64_t)facts->processors * chosen->resident_blocks * block_teams);
    uint64_t shared = chosen->team_lanes > 1 ? block_teams * near_quads(&chosen->sizes) : 0;
    own->launch.shape = (launch_shape){{divide_up(own->parameters.teams, block_teams), 1, 1},
                                       {chosen->block_threads, 1, 1},
                                       (uint32_t)(shared * sizeof(quad))};
}

/* Several teams to a thread even out the load. */
static void spread_on_cpu(stepper *own, const device_facts *facts) {
    enum { TEAMS_PER_THREAD = 4 };
    own->parameters.teams =
        count_teams(own->parameters.envs, (uint64_t)facts->processors * TEAMS_PER_THREAD);
    own->launch.shape = (launch_shape){{own->parameters.teams, 1, 1}, {1, 1, 1}, 0};
}

static void add_scratch(stepper *own, frame *owner, bool holds_near_arrays) {
    enum { CACHE_LINE_QUADS = 8 };
    step_parameters *parameters = &own->parameters;
    uint64_t quads = far_quads(&parameters->sizes);
    if (holds_near_arrays) {
        quads += near_quads(&parameters->sizes) +
                 ARRAY_QUADS(uint32_t, team_meeting_words(parameters->team_blocks));
    }
    parameters->scratch_quads = (quads / CACHE_LINE_QUADS + 1) * CACHE_LINE_QUADS;
    layout form = {.element = {kDLFloat, 32, QUAD},
                   .rank = 2,
                   .shape = {parameters->teams, (int64_t)parameters->scratch_quads}};
    own->scratch = frame_add_tensor(
        owner, &(tensor_desc){.name = "the solver's memory, which grows with max_contacts",
                              .form = form,
                              .is_shared = true});
}

heddle_status stepper_create(physics *world, uint32_t iterations) {
    const frame_desc *desc = frame_describe(world->owner);
    const device_facts *facts = device_describe(desc->device);
    arena *memory = frame_memory(world->owner);
    stepper *own = world->stepper = ARENA_NEW(memory, stepper, 1);
    TRY(choose_layout(world, facts, &own->chosen));
    step_parameters *parameters = &own->parameters;
    *parameters =
        (step_parameters){.tables = world->tables,
                          .envs = (uint64_t)desc->envs,
                          .team_blocks = 1,
                          .iterations = iterations ? iterations : DEFAULT_ITERATIONS,
                          .bounce_threshold = world->model->physics.bounce_threshold,
                          .resting_speed = (float)(RESTING_SPEED / world->model->meters_per_unit),
                          .ordinary_radius = world->ordinary_radius,
                          .sizes = own->chosen.sizes};
    TRY(device_allocate_flag(desc->device, &parameters->alarms.overflow));
    TRY(device_allocate_flag(desc->device, &parameters->alarms.diverged));
    if (facts->kind == DEVICE_CPU) {
        spread_on_cpu(own, facts);
    } else if (parameters->sizes.is_wide) {
        spread_wide(own, facts);
    } else {
        spread_small(own, facts);
    }
    add_scratch(own, world->owner, own->chosen.team_lanes == 0);
    const launch_shape *shape = &own->launch.shape;
    diagnostics_log(desc->report, HEDDLE_LOG_VERBOSE,
                    "physics: %u bodies, %u dofs and room for %u contacts, in a %s world; %u teams "
                    "in %u blocks of %u threads, with %u bytes of shared memory each",
                    world->counts.links, world->counts.dofs, world->counts.contacts,
                    parameters->sizes.is_wide ? "wide" : "small", parameters->teams, shape->grid[0],
                    shape->block[0], shape->shared_bytes);
    engine_kernel wanted = step_kernel(memory, world, &own->chosen);
    return frame_request_kernel(world->owner, &wanted, &own->launch.kernel);
}

heddle_status physics_start(physics *world) {
    const frame_desc *desc = frame_describe(world->owner);
    stepper *own = world->stepper;
    own->parameters.state = physics_addresses(world);
    own->parameters.scratch = tensor_address(own->scratch);
    own->launch.kernel.is_cooperative = own->parameters.team_blocks > 1;
    own->launch.parameter_bytes = sizeof own->parameters;
    own->launch.label = "physics";
    TRY_AT("physics", device_kernel_reserve_shared(desc->device, own->launch.kernel,
                                                   own->launch.shape.shared_bytes));
    TRY_AT("physics",
           device_kernel_check_grid(desc->device, own->launch.kernel, &own->launch.shape));
    return physics_place_links(world, desc->stream);
}

static device_launch launch_of(const stepper *own, const physics_span *span,
                               step_parameters *parameters) {
    *parameters = own->parameters;
    parameters->first_substep = span->first;
    parameters->end_substep = span->first + span->count;
    parameters->substeps = span->total;
    parameters->seconds = span->count ? (float)(span->step_seconds / span->total) : 1;
    device_launch launch = own->launch;
    launch.parameters = parameters;
    return launch;
}

void physics_emit(const physics *world, const physics_span *span) {
    step_parameters parameters;
    device_launch launch = launch_of(world->stepper, span, &parameters);
    frame_emit(world->owner, &launch);
}

heddle_status physics_place_links(const physics *world, device_stream stream) {
    step_parameters parameters;
    device_launch launch = launch_of(world->stepper, &(physics_span){0}, &parameters);
    return device_run(frame_describe(world->owner)->device, &launch, stream);
}

heddle_status physics_report(physics *world) {
    stepper *own = world->stepper;
    const step_alarms *alarms = &own->parameters.alarms;
    diagnostics *report = frame_describe(world->owner)->report;
    uint32_t needed = *alarms->overflow;
    uint32_t diverged = *alarms->diverged;
    if (needed) {
        *alarms->overflow = 0;
    }
    /* A growing pile would else warn in every step. */
    if (needed > own->warned_contacts || (needed && report->strict)) {
        own->warned_contacts = needed + needed / 4;
        TRY(diagnostics_warn(
            report,
            "physics: an environment needed room for %u contacts, and dropped those "
            "beyond %u; raise max_contacts. The tensor physics.overflow says which",
            needed, world->counts.contacts));
    }
    if (diverged) {
        *alarms->diverged = 0;
    }
    if (diverged && (!own->has_warned_of_divergence || report->strict)) {
        own->has_warned_of_divergence = true;
        TRY(diagnostics_warn(
            report,
            "physics: environment %u diverged, and stands still until it is reset; "
            "check what was written to it, or use more substeps. The tensor "
            "physics.diverged flags all that do",
            diverged - 1));
    }
    return HEDDLE_OK;
}
