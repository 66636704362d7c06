/* Running a node's launch for its first environment, on scratch copies of all that it could write.
 *
 * It runs twice: once on outputs whose lanes hold 0, and once on 1. No value equals both, and a
 * kernel that wrongly takes an index from its own output stays near its bounds. */
#include <string.h>

#include "nodes/checks/internal.h"

enum {
    GUARD_BYTES = 4096, /* around each copy */
    MOST_SCRATCH_BYTES = 1024 * 1024 * 1024,
    MOST_PARTS = 2048,
    LEAST_PART_ELEMENTS = 16,
    TALLY_BYTES = MOST_PARTS * TALLY_WORDS * sizeof(uint32_t),
    RUNS = 2
};

typedef enum resource_role {
    LEFT_IN_PLACE, /* the kernel has no way to write it */
    COPIED,
    COMPARED, /* copied, and must stay the same */
    ZEROED,
    FILLED /* must be written whole */
} resource_role;

typedef struct rehearsal {
    node *planned;
    resource_role roles[PLAN_MAX_RESOURCES];
    size_t offsets[PLAN_MAX_RESOURCES][RUNS]; /* in the scratch memory */
    size_t scratch_bytes;
} rehearsal;

static bool is_wide_integer(element_type type) {
    return type.bits == 64 && type.code != kDLFloat;
}

/* What lies at a raw address cannot be copied. */
static bool may_carry_address(const node *planned, const plan_argument *argument) {
    if (argument->kind == ARGUMENT_VALUE) {
        const int address_bits = 57;
        return is_wide_integer(argument->type) && argument->value[0] > UINT32_MAX &&
               argument->value[0] >> (unsigned)address_bits == 0;
    }
    return (argument->kind == ARGUMENT_ARRAY || argument->kind == ARGUMENT_GATHERED) &&
           is_wide_integer(argument->type) && !planned->resources[argument->resource].is_output;
}

bool rehearsal_is_harmless(const node *planned) {
    const kernel_probe *probe = user_kernel_probe(planned->kernel);
    const launch_plan *plan = &planned->result.plan;
    bool is_harmless =
        probe && !user_kernel_writes_variables(planned->kernel) && !probe->declared.names_effects;
    for (int index = 0; is_harmless && index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        bool is_address = argument->kind == ARGUMENT_VALUE && argument->value[0] != 0 &&
                          probe->signature.parameters[index].is_pointer;
        is_harmless = !is_address && !may_carry_address(planned, argument);
    }
    return is_harmless;
}

static resource_role choose_role(const node *planned, size_t index) {
    const launch_plan *plan = &planned->result.plan;
    const plan_resource *resource = &planned->resources[index];
    bool has_pointer = count_arguments(plan, index, ARGUMENT_ARRAY) > 0;
    bool has_surface = count_arguments(plan, index, ARGUMENT_SURFACE) > 0;
    if (layout_bytes(&resource->form) == 0 || (!has_pointer && !has_surface)) {
        return LEFT_IN_PLACE;
    }
    if (!resource->is_output) {
        return COMPARED;
    }
    if (index >= node_port_count(planned) || node_output_is_set(planned, index)) {
        return COPIED;
    }
    bool may_be_summed = has_pointer && user_kernel_accumulates(planned->kernel);
    return must_be_filled(planned, index) && !may_be_summed ? FILLED : ZEROED;
}

/* False if there is nothing to learn, or too much to copy. */
static bool lay_out(rehearsal *self) {
    bool has_search = false;
    self->scratch_bytes = TALLY_BYTES + GUARD_BYTES;
    for (size_t index = 0; index < node_resource_count(self->planned); index++) {
        resource_role role = self->roles[index] = choose_role(self->planned, index);
        size_t bytes = layout_bytes(&self->planned->resources[index].form);
        size_t room = role == LEFT_IN_PLACE ? 0 : round_up(bytes + GUARD_BYTES, DEVICE_ALIGNMENT);
        self->offsets[index][0] = self->scratch_bytes;
        self->offsets[index][1] = self->scratch_bytes + (role == FILLED ? room : 0);
        self->scratch_bytes = self->offsets[index][1] + room;
        has_search = has_search || role == FILLED || role == COMPARED;
    }
    return has_search && self->scratch_bytes <= MOST_SCRATCH_BYTES;
}

static uint8_t *copy_of(const rehearsal *self, size_t resource, int run) {
    return (uint8_t *)self->planned->checks->scratch->address + self->offsets[resource][run];
}

static heddle_status emit_job(const node *planned, rehearsal_parameters work) {
    return frame_emit_items(planned->owner, *planned->checks->helper, work.item_count, &work,
                            sizeof work);
}

static heddle_status emit_writing(const node *planned, rehearsal_parameters work) {
    work.item_count = divide_up(work.bytes, REHEARSAL_ITEM_BYTES);
    return emit_job(planned, work);
}

static heddle_status emit_preparation(const rehearsal *self, size_t index, int run) {
    const plan_resource *resource = &self->planned->resources[index];
    resource_role role = self->roles[index];
    bool is_copy = role == COPIED || role == COMPARED;
    size_t bytes = layout_bytes(&resource->form) + (is_copy ? 0 : GUARD_BYTES);
    return emit_writing(self->planned,
                        (rehearsal_parameters){.job = is_copy ? REHEARSAL_COPY : REHEARSAL_FILL,
                                               .target = copy_of(self, index, run),
                                               .first = resource->address,
                                               .fill = role == FILLED ? (uint32_t)run : 0,
                                               .bytes = (uint32_t)bytes,
                                               .lane_bytes = resource->form.element.bits / 8U});
}

static heddle_status emit_run(const rehearsal *self, int run) {
    const node *planned = self->planned;
    plan_resource copies[PLAN_MAX_RESOURCES];
    for (size_t index = 0; index < node_resource_count(planned); index++) {
        copies[index] = planned->resources[index];
        if (self->roles[index] != LEFT_IN_PLACE) {
            TRY(emit_preparation(self, index, run));
            copies[index].address = copy_of(self, index, run);
        }
    }
    user_kernel_emit_first(planned->kernel, &planned->result.plan, copies, frame_sink,
                           planned->owner);
    return HEDDLE_OK;
}

static heddle_status watch(node *planned, const plan_resource *resource, watched_resource **added) {
    node_checks *checks = planned->checks;
    if (checks->watched_count == checks->watched.count) {
        watched_resource fresh = {0};
        for (int word = 0; word < TALLY_WORDS; word++) {
            TRY(device_allocate_flag(frame_describe(planned->owner)->device, &fresh.tally[word]));
        }
        ARRAY_PUSH(&planned->memory, &checks->watched, fresh);
    }
    *added = &checks->watched.items[checks->watched_count++];
    (*added)->name = string_copy(&checks->pending_memory, resource->name);
    (*added)->form = resource->form;
    (*added)->is_output = resource->is_output;
    return HEDDLE_OK;
}

static heddle_status emit_search(const rehearsal *self, size_t index) {
    const plan_resource *resource = &self->planned->resources[index];
    const layout *form = &resource->form;
    watched_resource *watched;
    TRY(watch(self->planned, resource, &watched));
    watched->resource = index;
    bool is_filled = self->roles[index] == FILLED;
    uint64_t parts = divide_up(element_count(form), LEAST_PART_ELEMENTS);
    parts = parts < MOST_PARTS ? parts : MOST_PARTS;
    rehearsal_parameters work = {
        .item_count = parts,
        .job = is_filled ? REHEARSAL_FIND_UNWRITTEN : REHEARSAL_FIND_CHANGED,
        .first = is_filled ? copy_of(self, index, 0) : resource->address,
        .second = copy_of(self, index, 1),
        .tallies = self->planned->checks->scratch->address,
        .bytes = (uint32_t)(layout_bytes(form) + (is_filled ? GUARD_BYTES : 0)),
        .lane_bytes = form->element.bits / 8U,
        .element_bytes = (uint32_t)element_bytes(form->element),
        .elements = (uint32_t)element_count(form),
        .columns =
            (uint32_t)(layout_is_picture(form) ? (uint64_t)form->shape[1] : element_count(form)),
        .parts = (uint32_t)parts};
    TRY(emit_job(self->planned, work));
    work.job = REHEARSAL_PUBLISH;
    work.item_count = TALLY_WORDS;
    memcpy((void *)work.flags, (const void *)watched->tally, sizeof work.flags);
    return emit_job(self->planned, work);
}

heddle_status rehearsal_emit(node *planned) {
    node_checks *checks = planned->checks;
    device *target = frame_describe(planned->owner)->device;
    rehearsal self = {.planned = planned};
    TRY(checks->is_done ? HEDDLE_OK : device_allocate_flag(target, &checks->is_done));
    if (!lay_out(&self)) {
        return HEDDLE_OK;
    }
    heddle_status status = device_allocate(target, self.scratch_bytes, &checks->scratch);
    if (status != HEDDLE_OK) {
        return status == HEDDLE_ERROR_OUT_OF_MEMORY ? HEDDLE_OK : status;
    }
    checks->is_pending = true;
    *checks->is_done = 0;
    checks->outline = outline_launch(planned, &checks->pending_memory);
    for (int run = 0; run < RUNS; run++) {
        TRY(emit_run(&self, run));
    }
    for (size_t index = 0; index < node_resource_count(planned); index++) {
        bool is_searched = self.roles[index] == FILLED || self.roles[index] == COMPARED;
        TRY(is_searched ? emit_search(&self, index) : HEDDLE_OK);
    }
    /* A launch of its own, so that the host sees the tallies before it. */
    return emit_writing(planned, (rehearsal_parameters){.job = REHEARSAL_FILL,
                                                        .target = (uint8_t *)checks->is_done,
                                                        .fill = 1,
                                                        .bytes = 1,
                                                        .lane_bytes = 1});
}

void rehearsal_end(node_checks *checks) {
    device_buffer_release(checks->scratch);
    arena_free(&checks->pending_memory);
    checks->scratch = NULL;
    checks->pending_memory = (arena){0};
    checks->watched_count = 0;
    checks->is_pending = checks->is_queued = false;
}
