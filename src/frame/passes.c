/* Choosing the passes of a step, and collecting their launches. */
#include "frame/state.h"

#include <stdlib.h>
#include <string.h>

static void note_writes(const pass_desc *desc) {
    for (size_t index = 0; index < desc->write_count; index++) {
        desc->writes[index]->writing_stages |= 1U << desc->stage;
    }
}

frame_pass *frame_add_pass(frame *owner, const pass_desc *desc) {
    frame_pass *added =
        heap_allocate(sizeof *added + (desc->read_count + desc->write_count) * sizeof(tensor *));
    added->desc = *desc;
    added->desc.reads = added->lists;
    added->desc.writes = added->lists + desc->read_count;
    for (size_t index = 0; index < desc->read_count + desc->write_count; index++) {
        added->lists[index] =
            index < desc->read_count ? desc->reads[index] : desc->writes[index - desc->read_count];
    }
    ARRAY_PUSH(&owner->memory, &owner->passes, added);
    frame_pass **slot = &owner->passes.items[owner->passes.count - 1];
    for (; slot > owner->passes.items && slot[-1]->desc.stage > desc->stage; slot--) {
        slot[0] = slot[-1];
    }
    *slot = added;
    note_writes(desc);
    for (size_t index = 0; !desc->takes_loans && index < desc->read_count; index++) {
        tensor_stop_lending(desc->reads[index]);
    }
    return added;
}

void frame_remove_pass(frame *owner, frame_pass *removed) {
    for (size_t index = 0; removed && index < removed->desc.write_count; index++) {
        removed->desc.writes[index]->writing_stages = 0;
    }
    size_t kept = 0;
    for (size_t index = 0; index < owner->passes.count; index++) {
        if (owner->passes.items[index] != removed) {
            note_writes(&owner->passes.items[index]->desc);
            owner->passes.items[kept++] = owner->passes.items[index];
        }
    }
    owner->passes.count = kept;
    free(removed);
    /* Recordings are told apart by their kernels' handles, which a later module may reuse. */
    recordings_free(&owner->recorded, owner->desc.device);
}

static bool writes(const pass_desc *desc, const tensor *written) {
    for (size_t index = 0; index < desc->write_count; index++) {
        if (desc->writes[index] == written) {
            return true;
        }
    }
    return false;
}

void frame_defer_writer(frame *owner, const tensor *written) {
    for (size_t index = 1; index < owner->passes.count; index++) {
        frame_pass **slot = &owner->passes.items[index];
        frame_pass *before = slot[-1];
        if (before->desc.stage == slot[0]->desc.stage && writes(&before->desc, written)) {
            slot[-1] = slot[0];
            slot[0] = before;
        }
    }
}

void passes_release(frame *owner) {
    for (size_t index = 0; index < owner->passes.count; index++) {
        free(owner->passes.items[index]);
    }
}

const pass_desc *find_user(const frame *owner, const tensor *used) {
    for (size_t index = 0; index < owner->passes.count; index++) {
        const frame_pass *next = owner->passes.items[index];
        for (size_t slot = 0; slot < next->desc.read_count + next->desc.write_count; slot++) {
            if (next->lists[slot] == used) {
                return &next->desc;
            }
        }
    }
    return NULL;
}

void frame_emit(frame *owner, const device_launch *launch) {
    device_launch labelled = *launch;
    labelled.label = launch->label ? launch->label : owner->planning_pass;
    launch_list_append(&owner->planned, &labelled);
}

void frame_sink(void *owner, const device_launch *launch) {
    frame_emit(owner, launch);
}

const char *frame_name_launches(frame *owner, const char *name) {
    const char *before = owner->planning_pass;
    owner->planning_pass = name;
    return before;
}

heddle_status frame_emit_items(frame *owner, device_kernel kernel, uint64_t item_count,
                               const void *parameters, size_t parameter_bytes) {
    device_launch launch = {
        .kernel = kernel, .parameters = parameters, .parameter_bytes = parameter_bytes};
    TRY_AT(owner->planning_pass, shape_for_items(item_count, &launch.shape));
    if (item_count) {
        frame_emit(owner, &launch);
    }
    return HEDDLE_OK;
}

heddle_status shape_for_items(uint64_t item_count, launch_shape *shape) {
    uint64_t blocks = divide_up(item_count, KERNEL_BLOCK_THREADS);
    if (blocks > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%llu items are more than one launch can hold; use fewer environments",
                    (unsigned long long)item_count);
    }
    *shape = (launch_shape){{(uint32_t)blocks, 1, 1}, {KERNEL_BLOCK_THREADS, 1, 1}, 0};
    return HEDDLE_OK;
}

static bool writes_something_wanted(const pass_desc *desc) {
    for (size_t index = 0; index < desc->write_count; index++) {
        if (tensor_is_wanted(desc->writes[index])) {
            return true;
        }
    }
    return false;
}

static void mark_needed(tensor *const *tensors, size_t count) {
    for (size_t index = 0; index < count; index++) {
        tensors[index]->needed = true;
    }
}

/* Passes are in running order, so one walk from the last finds all that `wanted` depends on. An
 * early pass may read what a later one left in the frame before, so those reads come first. */
void frame_choose_passes(frame *owner, const tensor_list *wanted) {
    for (size_t index = 0; index < owner->tensors.count; index++) {
        owner->tensors.items[index]->needed = false;
    }
    mark_needed(wanted->items, wanted->count);
    for (size_t index = 0; index < owner->passes.count; index++) {
        const pass_desc *desc = &owner->passes.items[index]->desc;
        mark_needed(desc->reads, desc->always ? desc->read_count : 0);
    }
    for (size_t remaining = owner->passes.count; remaining > 0; remaining--) {
        frame_pass *next = owner->passes.items[remaining - 1];
        next->is_planned = false;
        next->is_chosen = next->desc.always || writes_something_wanted(&next->desc);
        mark_needed(next->desc.reads, next->is_chosen ? next->desc.read_count : 0);
    }
}

void frame_begin(frame *owner, const char *name) {
    launch_list_clear(&owner->planned);
    owner->planning_pass = name;
    owner->sensor_mask = NULL;
    owner->is_refresh = false;
    owner->simulation_launches = 0;
    owner->step_stream = owner->desc.stream;
    owner->is_planning = true;
    frame_note_physics(owner);
}

bool frame_is_planning(const frame *owner) {
    return owner->is_planning;
}

heddle_status frame_plan_stage(frame *owner, frame_stage stage) {
    const char *step_name = owner->planning_pass;
    if (stage == STAGE_SENSORS) {
        place_links_if(owner, LINKS_MOVED_BY_MIRROR);
        owner->simulation_launches = owner->planned.launches.count;
    }
    for (size_t index = 0; index < owner->passes.count; index++) {
        frame_pass *next = owner->passes.items[index];
        if (next->desc.stage == stage && next->is_chosen) {
            next->is_planned = next->is_unsettled = true;
            owner->planning_pass = next->desc.name;
            TRY(plan_pass(owner, &next->desc));
        }
    }
    owner->planning_pass = step_name;
    return HEDDLE_OK;
}

bool frame_has_passes(const frame *owner, frame_stage stage) {
    for (size_t index = 0; index < owner->passes.count; index++) {
        if (owner->passes.items[index]->desc.stage == stage) {
            return true;
        }
    }
    return false;
}

static void settle_passes(frame *owner, frame_stage last, bool is_queued) {
    for (size_t index = 0; index < owner->passes.count; index++) {
        frame_pass *next = owner->passes.items[index];
        if (next->desc.stage > last) {
            return;
        }
        if (next->is_unsettled && next->desc.settle) {
            next->desc.settle(next->desc.state, is_queued);
        }
        next->is_unsettled = false;
    }
}

static heddle_status play(frame *owner, const launch_list *list, device_stream stream) {
    return owner->times ? play_timed(owner, list, stream)
                        : recordings_play(&owner->recorded, owner->desc.device, list, stream);
}

heddle_status frame_queue_simulation(frame *owner) {
    launch_list early = owner->planned;
    size_t count = early.launches.count = owner->simulation_launches;
    if (!owner->is_planning || count == 0) {
        return HEDDLE_OK;
    }
    TRY(play(owner, &early, owner->step_stream));
    owner->simulation_launches = 0;
    owner->planned.launches.count -= count;
    memmove(early.launches.items, early.launches.items + count,
            owner->planned.launches.count * sizeof(device_launch));
    settle_passes(owner, STAGE_AFTER_PHYSICS, true);
    return HEDDLE_OK;
}

heddle_status frame_queue_sensors(frame *owner) {
    owner->simulation_launches = owner->planned.launches.count;
    TRY(frame_queue_simulation(owner));
    settle_passes(owner, STAGE_SENSORS, true);
    return HEDDLE_OK;
}

heddle_status frame_end(frame *owner, heddle_status planned, device_stream stream) {
    owner->is_planning = false;
    heddle_status status = planned;
    if (status == HEDDLE_OK) {
        place_links_if(owner, LINKS_MOVED_BY_MIRROR);
        status = play(owner, &owner->planned, stream);
    }
    /* Only now, since a reset early in the step clears tensors that nodes went on to reshape. */
    frame_settle_tensors(owner, status == HEDDLE_OK);
    settle_passes(owner, STAGE_AFTER_SENSORS, status == HEDDLE_OK);
    return status;
}

heddle_status frame_step(frame *owner, const tensor_list *wanted, device_stream stream) {
    frame_begin(owner, "the step");
    frame_choose_passes(owner, wanted);
    heddle_status status = HEDDLE_OK;
    for (frame_stage stage = 0; status == HEDDLE_OK && stage <= STAGE_AFTER_SENSORS; stage++) {
        status = frame_plan_stage(owner, stage);
    }
    return frame_end(owner, status, stream);
}

heddle_status frame_run_pass(frame *owner, const pass_desc *desc, device_stream stream) {
    frame_begin(owner, desc->name);
    mark_needed(desc->writes, desc->write_count);
    const write_list writes = writes_of_pass(desc);
    heddle_status status = frame_guard_writes(owner, WRITE_FOLLOWS_USER, &writes);
    TRY(frame_end(owner, status == HEDDLE_OK ? plan_pass(owner, desc) : status, stream));
    return tell_watcher(owner, desc->writes, desc->write_count, stream);
}

void frame_watch_writes(frame *owner, write_watcher watcher, void *state) {
    owner->watcher = watcher;
    owner->watcher_state = state;
}

heddle_status tell_watcher(frame *owner, tensor *const *written, size_t count,
                           device_stream stream) {
    for (size_t index = 0; index < count; index++) {
        written[index]->exposure = EXPOSURE_WRITES;
    }
    return owner->watcher ? owner->watcher(owner->watcher_state, written, count, stream)
                          : HEDDLE_OK;
}

void frame_set_sensor_mask(frame *owner, const uint8_t *mask) {
    owner->sensor_mask = mask;
}

const uint8_t *frame_sensor_mask(const frame *owner) {
    return owner->sensor_mask;
}

void frame_set_refresh(frame *owner) {
    owner->is_refresh = true;
}

bool frame_is_refresh(const frame *owner) {
    return owner->is_refresh;
}

void frame_set_stream(frame *owner, device_stream stream) {
    owner->step_stream = stream;
}

device_stream frame_stream(const frame *owner) {
    return owner->step_stream;
}

bool frame_is_captured(const frame *owner) {
    return device_call_is_captured(owner->desc.device);
}

void frame_set_seconds(frame *owner, double seconds) {
    owner->seconds = seconds;
}

double frame_seconds(const frame *owner) {
    return owner->seconds;
}

const char *frame_latest_passes(const frame *owner, arena *memory) {
    string_list names = {0};
    for (size_t index = 0; index < owner->passes.count; index++) {
        if (owner->passes.items[index]->is_planned) {
            ARRAY_PUSH(memory, &names, owner->passes.items[index]->desc.name);
        }
    }
    return string_join(memory, names.items, names.count);
}
