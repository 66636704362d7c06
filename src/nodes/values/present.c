/* The present state, as the host can know it: the count of frames, the time, and tensors. */
#include <stdlib.h>
#include <string.h>

#include "nodes/state/state.h"
#include "nodes/values/internal.h"

static const uint32_t simulation_stages = (1U << (uint32_t)STAGE_SENSORS) - 1;

static tensor *find_published(const frame *owner, const char *name) {
    tensor *next = frame_published_tensor(owner, 0);
    for (size_t index = 1; next && !string_equal(next->desc.name, name); index++) {
        next = frame_published_tensor(owner, index);
    }
    return next;
}

tensor *watched(const live_scene *live, watched_tensor which) {
    static const char *const names[WATCHED_COUNT] = {CLOCK_TENSOR,         "rigid.positions",
                                                     "rigid.orientations", "rigid.mass_frames",
                                                     "camera.transform",   "instance.transform"};
    return find_published(live->owner, names[which]);
}

static heddle_status refuse_capture(const live_scene *live, const char *what) {
    if (!frame_is_captured(live->owner)) {
        return HEDDLE_OK;
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                "%s is read on the host, which a captured CUDA graph would not do again; step "
                "without capturing, or give the kernel a tensor, such as a per-environment value "
                "or a RenderVar whose sourceName is " CLOCK_TENSOR " or rigid.positions",
                what);
}

heddle_status copy_to_host(live_scene *live, const tensor *source, const char *what,
                           host_copy *copy) {
    TRY(refuse_capture(live, what));
    size_t bytes = source->buffer->bytes;
    if (!copy->bytes || copy->capacity < bytes) {
        void *larger = heap_allocate(bytes);
        free(copy->bytes);
        *copy = (host_copy){.bytes = larger, .capacity = bytes};
    }
    const frame_desc *settings = frame_describe(live->owner);
    TRY(device_copy(settings->device, copy->bytes, tensor_address(source), bytes, COPY_TO_HOST,
                    live->step.is_open ? frame_stream(live->owner) : settings->stream));
    copy->moment = live->moment;
    return HEDDLE_OK;
}

static heddle_status run_simulation(live_scene *live, const char *what) {
    TRY(refuse_capture(live, what));
    if (live->step.seconds > 0) { /* the device's clock takes them, and the host's starts anew */
        live->step.seconds = 0;
        live->knows_seconds = false;
    }
    return frame_queue_simulation(live->owner);
}

heddle_status run_sensors(live_scene *live, const char *what) {
    TRY(run_simulation(live, what));
    return frame_queue_sensors(live->owner);
}

heddle_status read_watched(live_scene *live, watched_tensor which, const char *what,
                           const void **bytes) {
    host_copy *copy = &live->copies[which];
    if (copy->moment != live->moment) {
        const tensor *source = watched(live, which);
        bool is_simulated = which < WATCHED_CAMERAS || (source->writing_stages & simulation_stages);
        TRY(is_simulated ? run_simulation(live, what) : HEDDLE_OK);
        TRY(copy_to_host(live, source, what, copy));
    }
    *bytes = copy->bytes;
    return HEDDLE_OK;
}

/* ---- Time ---- */

/* Whether users' passes can write the clock, or ask for a reset, in the course of a step. */
static bool may_jump_in_step(const live_scene *live) {
    const tensor *requests = find_published(live->owner, "reset.requested");
    return (live->clock->writing_stages & ~(1U << (uint32_t)STAGE_PHYSICS)) ||
           (requests && (requests->writing_stages || requests->exposure == EXPOSURE_WRITES));
}

static heddle_status learn_seconds(live_scene *live, const char *what) {
    TRY(refuse_capture(live, what));
    if (live->knows_seconds) {
        return HEDDLE_OK;
    }
    TRY(may_jump_in_step(live) ? run_simulation(live, what) : HEDDLE_OK);
    TRY(copy_to_host(live, live->clock, what, &live->copies[WATCHED_CLOCK]));
    live->seconds = live->copies[WATCHED_CLOCK].bytes;
    live->knows_seconds = live->step.is_open;
    live->clocks_differ = false;
    for (int64_t env = 1; env < frame_describe(live->owner)->envs; env++) {
        live->clocks_differ = live->clocks_differ || live->seconds[env] != live->seconds[0];
    }
    return HEDDLE_OK;
}

heddle_status read_time(node_values *reader, const char *what, double *time) {
    live_scene *live = reader->live;
    if (!live->clock) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is animated, but the runtime was made without a clock; make a new one",
                    what);
    }
    double seconds = 0;
    if (live->clock->buffer) {
        TRY(learn_seconds(live, what));
        seconds = live->seconds[live->clocks_differ ? reader->env : 0] + live->step.seconds;
    }
    reader->may_vary = true;
    reader->varying = live->clocks_differ ? CLOCK_TENSOR : reader->varying;
    const usd_stage *stage = usd_prim_stage(reader->prim);
    *time = usd_stage_start_time(stage) + seconds * usd_stage_time_codes_per_second(stage);
    if (isnan(*time)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s is animated, but " CLOCK_TENSOR " is not a number; write or reset it",
                    what);
    }
    return HEDDLE_OK;
}

void live_scene_note_jump(live_scene *live) {
    live->knows_seconds = false;
    if (live->clock && frame_is_captured(live->owner)) {
        live->clock->exposure = EXPOSURE_WRITES; /* by replays that the runtime does not see */
    }
}

/* ---- Steps ---- */

void live_scene_begin_step(live_scene *live, double seconds, bool is_refresh) {
    live->step = (live_step){true, is_refresh, seconds};
    live->moment++;
    if (live->clock && (live->clock->exposure != EXPOSURE_NONE || frame_is_captured(live->owner) ||
                        may_jump_in_step(live))) {
        live_scene_note_jump(live);
    }
}

heddle_status live_scene_end_step(live_scene *live, heddle_status queued, bool is_new_frame) {
    live->knows_seconds = live->knows_seconds && queued == HEDDLE_OK && !may_jump_in_step(live);
    int64_t clocks = live->clocks_differ ? frame_describe(live->owner)->envs : 1;
    for (int64_t env = 0; live->knows_seconds && env < clocks; env++) {
        live->seconds[env] += live->step.seconds;
    }
    if (is_new_frame && queued == HEDDLE_OK) {
        live->frames++;
        statuses_advance(live->owner);
    }
    live->step = (live_step){0};
    live->moment++;
    return queued;
}

host_stamp live_scene_stamp(const live_scene *live) {
    return (host_stamp){
        .frames = live->frames, .edits = live->edits, .statuses = statuses_save(live->owner)};
}

heddle_status node_values_frame_id(node_values *self, uint64_t *id) {
    const live_scene *live = self->live;
    *id = live->frames - (live->step.is_refresh && live->frames > 0);
    *id += (uint64_t)self->trial * (uint64_t)self->trial * (uint64_t)self->trial;
    self->has_read_scene = true;
    if (!frame_is_captured(live->owner)) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(frame_describe(live->owner)->report,
                            "%s reads rtx.frameId, which stands still in the replays of a captured "
                            "CUDA graph; count frames in self.memory, or use heddle.random",
                            usd_prim_path(self->prim));
}
