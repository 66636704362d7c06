#include "physics/edits/edits.h"

#include "physics/edits/edits.kernel.h"
#include "physics/world.h"

enum { REMEMBER, ADOPT, KERNEL_COUNT };

typedef struct edits {
    edit_parameters parameters;
    device_launch launches[KERNEL_COUNT];
    bool is_viewed;
    bool has_warned_of_rows, has_warned_of_mass;
} edits;

/* ---- Starting ---- */

static bool is_link_row(const physics *world, const tensor *written) {
    tensor *const *own = world->tensors;
    return world->counts.dofs &&
           (written == own[PHYSICS_positions] || written == own[PHYSICS_orientations] ||
            written == own[PHYSICS_linear_velocities] ||
            written == own[PHYSICS_angular_velocities]);
}

static bool is_edited(const physics *world, const tensor *written) {
    return written == world->tensors[PHYSICS_positions] || is_link_row(world, written);
}

static heddle_status load_kernels(const physics *world, edits *self) {
    static const char *const labels[] = {"remembering links", "taking written links"};
    engine_kernel wanted[] = {{.name = "remember_links", .host = remember_links},
                              {.name = "adopt_links", .host = adopt_links}};
    uint64_t envs = (uint64_t)frame_describe(world->owner)->envs;
    const uint64_t items[] = {envs * world->counts.links, envs * world->counts.trees};
    for (int index = 0; index < KERNEL_COUNT; index++) {
        device_launch *launch = &self->launches[index];
        *launch =
            (device_launch){.parameter_bytes = sizeof self->parameters, .label = labels[index]};
        wanted[index].file = "physics/edits/edits.kernel.c";
        wanted[index].files = physics_embedded_files;
        TRY(frame_load_kernel(world->owner, &wanted[index], &launch->kernel));
        TRY(shape_for_items(items[index], &launch->shape));
    }
    return HEDDLE_OK;
}

/* Snapshots hold it, since what a write does depends on those before it. */
static heddle_status allocate_copies(const physics *world, edit_parameters *parameters) {
    tensor_desc desc = {.name = "the copy of rigid.* that shows what was written",
                        .form = mirror_layout(kDLUInt, copied_vectors(&world->counts), 4),
                        .is_saved = true,
                        .starts_as_zeros = true};
    tensor *copies;
    TRY(frame_add_allocated(world->owner, &desc, &copies));
    parameters->copies = tensor_address(copies);
    return HEDDLE_OK;
}

static heddle_status start(physics *world) {
    if (world->edits) {
        return HEDDLE_OK;
    }
    device *target = frame_describe(world->owner)->device;
    edits made = {.parameters = {.state = physics_addresses(world),
                                 .tables = world->tables,
                                 .counts = world->counts}};
    edit_parameters *parameters = &made.parameters;
    TRY(load_kernels(world, &made));
    TRY(device_allocate_flag(target, &parameters->unsound_link));
    TRY(device_allocate_flag(target, &parameters->unweighed_link));
    TRY(upload_array(world->owner, world->tensors[PHYSICS_masses]->desc.initial,
                     world->counts.links, sizeof(float),
                     (const void **)&parameters->authored_masses));
    TRY(allocate_copies(world, parameters));
    world->edits = arena_copy(frame_memory(world->owner), &made, sizeof made);
    return HEDDLE_OK;
}

/* A capture allows no new memory. What it records then serves for roots, as most writes are. */
static heddle_status expect_writes(physics *world, const write_list *writes) {
    if (writes->writer != WRITER_COPY || !frame_is_captured(world->owner)) {
        return start(world);
    }
    if (!world->edits && world->counts.dofs) {
        diagnostics_log(frame_describe(world->owner)->report, HEDDLE_LOG_INFO,
                        "%s: this CUDA graph writes roots alone; to move jointed links, write or "
                        "view the tensor once before capturing",
                        writes->items[0]->desc.name);
    }
    return HEDDLE_OK;
}

/* ---- Launching ---- */

typedef struct edit_launch {
    int kernel;
    weighing weighs;
    bool marks_velocities, is_copy;
} edit_launch;

static device_launch launch_of(const physics *world, edit_launch wanted,
                               edit_parameters *parameters) {
    *parameters = world->edits->parameters;
    parameters->item_count = (uint64_t)frame_describe(world->owner)->envs *
                             (wanted.kernel == ADOPT ? world->counts.trees : world->counts.links);
    parameters->weighs = wanted.weighs;
    parameters->marks_velocities = wanted.marks_velocities;
    parameters->is_copy = wanted.is_copy;
    device_launch launch = world->edits->launches[wanted.kernel];
    launch.parameters = parameters;
    return launch;
}

static void emit(const physics *world, edit_launch wanted) {
    edit_parameters parameters;
    device_launch launch = launch_of(world, wanted, &parameters);
    frame_emit(world->owner, &launch);
}

static heddle_status run(const physics *world, edit_launch wanted, device_stream stream) {
    edit_parameters parameters;
    device_launch launch = launch_of(world, wanted, &parameters);
    return device_run(frame_describe(world->owner)->device, &launch, stream);
}

/* ---- Views ---- */

static bool is_viewed(const physics *world) {
    return world && world->edits && world->edits->is_viewed;
}

heddle_status edits_expect_view(physics *world, const tensor *viewed) {
    if (!world || !is_link_row(world, viewed) || is_viewed(world)) {
        return HEDDLE_OK;
    }
    const frame_desc *settings = frame_describe(world->owner);
    /* Most views only read, so this is no mistake. */
    if (frame_is_captured(world->owner) ||
        device_is_capturing(settings->device, settings->stream)) {
        diagnostics_log(settings->report, HEDDLE_LOG_INFO,
                        "%s: a view that is first taken during a capture does not move jointed "
                        "links",
                        viewed->desc.name);
        return HEDDLE_OK;
    }
    TRY(start(world));
    TRY(run(world, (edit_launch){.kernel = REMEMBER}, settings->stream));
    world->edits->is_viewed = true;
    return device_wait(settings->device, settings->stream); /* it may be written on any stream */
}

void edits_emit_taking(const physics *world) {
    if (is_viewed(world)) {
        emit(world, (edit_launch){.kernel = ADOPT});
    }
}

heddle_status edits_take(const physics *world, device_stream stream) {
    return is_viewed(world) ? run(world, (edit_launch){.kernel = ADOPT}, stream) : HEDDLE_OK;
}

void edits_emit_noting(const physics *world) {
    if (is_viewed(world)) {
        emit(world, (edit_launch){.kernel = REMEMBER});
    }
}

heddle_status edits_note(const physics *world, device_stream stream) {
    return is_viewed(world) ? run(world, (edit_launch){.kernel = REMEMBER}, stream) : HEDDLE_OK;
}

/* ---- Passes, copies and mirrors ---- */

static weighing weighing_of(writer_kind writer) {
    return writer == WRITER_SHADER   ? WEIGHS_ALL
           : writer == WRITER_MIRROR ? WEIGHS_NOTHING
                                     : WEIGHS_UNMOVED;
}

static heddle_status guard_writes(void *state, write_moment moment, const write_list *writes) {
    physics *world = state;
    bool is_by_mirror = writes->writer == WRITER_MIRROR;
    bool is_by_pass = writes->writer == WRITER_PASS || writes->writer == WRITER_SHADER;
    bool moves_links = is_by_mirror, has_rows = false, has_velocities = false;
    bool is_copy = writes->writer == WRITER_COPY;
    for (size_t index = 0; index < writes->count; index++) {
        const tensor *written = writes->items[index];
        moves_links = moves_links || written->desc.moves_links;
        has_rows = has_rows || (is_by_mirror ? is_link_row : is_edited)(world, written);
        has_velocities = has_velocities || written == world->tensors[PHYSICS_linear_velocities] ||
                         written == world->tensors[PHYSICS_angular_velocities];
    }
    if (moment == WRITE_EXPECTED) {
        return has_rows ? expect_writes(world, writes) : HEDDLE_OK;
    }
    bool is_reposing = is_copy && writes->items[0] == world->tensors[PHYSICS_dof_positions];
    if (moment == WRITE_FOLLOWS_USER) {
        edits_emit_taking(moves_links ? world : NULL);
    } else if (world->edits && (has_rows || is_reposing)) {
        emit(world,
             (edit_launch){moment == WRITE_BEGINS ? REMEMBER : ADOPT, weighing_of(writes->writer),
                           has_velocities && is_by_pass, is_copy});
    }
    return HEDDLE_OK;
}

void edits_guard_frame(physics *world) {
    frame_set_write_guard(world->owner, guard_writes, world);
}

/* ---- Warnings ---- */

static heddle_status warn_of_link(const physics *world, volatile uint32_t *flag, bool *has_warned,
                                  const char *what, const char *cure) {
    diagnostics *report = frame_describe(world->owner)->report;
    uint32_t link = *flag;
    if (link == 0) {
        return HEDDLE_OK;
    }
    *flag = 0;
    if (*has_warned && !report->strict) {
        return HEDDLE_OK;
    }
    *has_warned = true;
    return diagnostics_warn(report, "%s: %s had no effect; %s",
                            world->tensors[PHYSICS_positions]->desc.labels[link - 1], what, cure);
}

heddle_status edits_report(const physics *world) {
    edits *self = world ? world->edits : NULL;
    if (!self) {
        return HEDDLE_OK;
    }
    TRY(warn_of_link(world, self->parameters.unsound_link, &self->has_warned_of_rows,
                     "a pose or velocity written to this link",
                     "write finite numbers to it and its parent, and a quaternion that is not 0"));
    return warn_of_link(
        world, self->parameters.unweighed_link, &self->has_warned_of_mass,
        "the inverse mass written to the w of rigid.positions",
        "keep the w that was there, or write rigid.masses. A w counts only if it is above 0, is "
        "not 1, and the mass has not been set in another way");
}
