#include "physics/step/stepper.h"

#include "physics/step/spread.h"

enum { DEFAULT_ITERATIONS = 32 };

/* In metres per second: a contact that slips more slowly has its static friction. */
#define RESTING_SPEED 0.005

typedef struct stepper {
    step_parameters parameters; /* the addresses are filled in once they exist */
    device_launch launch;
    tensor *scratch;
    uint32_t warned_contacts;
    bool has_warned_of_divergence;
} stepper;

static tensor *add_scratch(frame *owner, const step_parameters *parameters) {
    int64_t quads = CACHE_LINE_QUADS + parameters->teams * (int64_t)parameters->scratch_quads;
    return frame_add_tensor(
        owner,
        &(tensor_desc){.name = "the solver's memory, which grows with max_contacts",
                       .form = {.element = {kDLFloat, 32, QUAD}, .rank = 1, .shape = {quads}},
                       .is_shared = true});
}

heddle_status stepper_create(physics *world, uint32_t iterations) {
    const frame_desc *desc = frame_describe(world->owner);
    const device_facts *facts = device_describe(desc->device);
    arena *memory = frame_memory(world->owner);
    stepper *own = world->stepper = ARENA_NEW(memory, stepper, 1);
    step_layout chosen = choose_layout(world);
    step_parameters *parameters = &own->parameters;
    *parameters =
        (step_parameters){.tables = world->tables,
                          .envs = (uint64_t)desc->envs,

                          .iterations = iterations ? iterations : DEFAULT_ITERATIONS,
                          .bounce_threshold = world->model->physics.bounce_threshold,
                          .resting_speed = (float)(RESTING_SPEED / world->model->meters_per_unit),
                          .ordinary_radius = world->ordinary_radius,
                          .sizes = chosen.sizes};
    TRY(device_allocate_flag(desc->device, &parameters->alarms.overflow));
    TRY(device_allocate_flag(desc->device, &parameters->alarms.diverged));
    TRY(spread_step(&chosen, facts, parameters, &own->launch.shape));
    own->scratch = add_scratch(world->owner, parameters);
    const launch_shape *shape = &own->launch.shape;
    diagnostics_log(desc->report, HEDDLE_LOG_VERBOSE,
                    "physics: %u bodies, %u dofs and room for %u contacts, in a %s world; %u teams "
                    "in %u blocks of %u threads, with %u bytes of shared memory each",
                    world->counts.links, world->counts.dofs, world->counts.contacts,
                    parameters->sizes.is_wide ? "wide" : "small", parameters->teams, shape->grid[0],
                    shape->block[0], shape->shared_bytes);
    engine_kernel wanted = step_kernel(memory, world, &chosen);
    return frame_request_kernel(world->owner, &wanted, &own->launch.kernel);
}

static heddle_status use_kernel(const physics *world, device_kernel kernel) {
    device *target = frame_describe(world->owner)->device;
    device_launch *launch = &world->stepper->launch;
    kernel.is_cooperative = world->stepper->parameters.team_blocks > 1;
    TRY_AT("physics", device_kernel_reserve_shared(target, kernel, launch->shape.shared_bytes));
    TRY_AT("physics", device_kernel_check_grid(target, kernel, &launch->shape));
    launch->kernel = kernel;
    return HEDDLE_OK;
}

heddle_status stepper_allow_arcs(physics *world) {
    world->takes_arcs = true;
    step_layout chosen = choose_layout(world);
    engine_kernel wanted = step_kernel(frame_memory(world->owner), world, &chosen);
    device_kernel kernel;
    TRY(frame_load_kernel(world->owner, &wanted, &kernel));
    return use_kernel(world, kernel);
}

heddle_status physics_start(physics *world) {
    const frame_desc *desc = frame_describe(world->owner);
    stepper *own = world->stepper;
    own->parameters.state = physics_addresses(world);
    own->parameters.scratch = tensor_address(own->scratch);
    own->launch.parameter_bytes = sizeof own->parameters;
    own->launch.label = "physics";
    TRY(use_kernel(world, own->launch.kernel));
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
    edits_emit_noting(world);
    frame_note_physics(world->owner);
}

heddle_status physics_place_links(const physics *world, device_stream stream) {
    step_parameters parameters;
    device_launch launch = launch_of(world->stepper, &(physics_span){0}, &parameters);
    TRY(device_run(frame_describe(world->owner)->device, &launch, stream));
    return edits_note(world, stream);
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
    return edits_report(world);
}
