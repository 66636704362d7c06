/* Resets, refreshes and snapshots. */
#include "runtime/runtime.h"

static heddle_status borrow_mask(heddle_runtime *runtime, const DLTensor *data,
                                 device_stream stream, const uint8_t **mask) {
    return frame_borrow_mask(runtime->frame, runtime->desc.envs, data, stream, mask);
}

static heddle_status call_with_mask(heddle_runtime *runtime, const heddle_source_desc *mask,
                                    source_work work, const void *subject) {
    const heddle_source_desc all = {.struct_size = sizeof all};
    return call_with_source(runtime, mask ? mask : &all, work, subject);
}

static heddle_status reset(heddle_runtime *runtime, const void *unused, const DLTensor *data,
                           device_stream stream) {
    (void)unused;
    const uint8_t *mask;
    TRY(borrow_mask(runtime, data, stream, &mask));
    live_scene_note_jump(runtime->nodes.shared.live);
    TRY(episodes_reset(runtime->episodes, mask, stream));
    statuses_restore(runtime->frame, (blob){0}, !mask);
    return HEDDLE_OK;
}

heddle_status heddle_reset(heddle_runtime *runtime, const heddle_source_desc *mask) {
    return call_with_mask(runtime, mask, reset, NULL);
}

static heddle_status set_reset_state(heddle_runtime *runtime, const void *unused,
                                     const DLTensor *data, device_stream stream) {
    (void)unused;
    const uint8_t *mask;
    TRY(borrow_mask(runtime, data, stream, &mask));
    return episodes_set_reset_state(runtime->episodes, mask, stream);
}

heddle_status heddle_set_reset_state(heddle_runtime *runtime, const heddle_source_desc *mask) {
    return call_with_mask(runtime, mask, set_reset_state, NULL);
}

static heddle_status refresh(heddle_runtime *runtime, const void *unused, const DLTensor *data,
                             device_stream stream) {
    (void)unused;
    const uint8_t *mask;
    TRY(borrow_mask(runtime, data, stream, &mask));
    return queue_refresh(runtime, mask, stream);
}

heddle_status heddle_refresh(heddle_runtime *runtime, const heddle_source_desc *mask) {
    return call_with_mask(runtime, mask, refresh, NULL);
}

static heddle_status take_snapshot(heddle_runtime *runtime, heddle_stream requested,
                                   heddle_snapshot **taken) {
    TRY(check_pointer((const void *)taken, "snapshot"));
    *taken = NULL;
    TRY(check_runtime(runtime));
    device_stream stream;
    TRY(stream_enter(runtime, requested, &stream));
    TRY(snapshot_take(runtime->episodes, stream, taken));
    host_stamp stamp = live_scene_stamp(runtime->nodes.shared.live);
    stamp.bound_attributes = knobs_count_bound(runtime->sensors);
    snapshot_set_stamp(*taken, stamp);
    heddle_status status = stream_leave(runtime, stream);
    if (status != HEDDLE_OK) {
        snapshot_destroy(*taken);
        *taken = NULL;
    }
    return status;
}

heddle_status heddle_snapshot_create(heddle_runtime *runtime, heddle_stream stream,
                                     heddle_snapshot **snapshot) {
    RETURN_GUARDED(runtime, take_snapshot(runtime, stream, snapshot));
}

static heddle_status restore(heddle_runtime *runtime, const void *saved, const DLTensor *data,
                             device_stream stream) {
    TRY(check_pointer(saved, "snapshot"));
    const uint8_t *mask;
    TRY(borrow_mask(runtime, data, stream, &mask));
    TRY(snapshot_check(runtime->episodes, saved));
    live_snapshot held = {snapshot_stamp(saved), saved, snapshot_holds};
    TRY(live_scene_prepare_restore(runtime->nodes.shared.live, &held, mask, stream));
    TRY(snapshot_restore(runtime->episodes, saved, mask, stream));
    statuses_restore(runtime->frame, held.stamp.statuses, !mask);
    const knob_snapshot knobs = {saved, snapshot_holds, held.stamp.bound_attributes};
    TRY(knobs_follow_restore(runtime->sensors, &knobs, mask, stream));
    return move_again(runtime, held.stamp.edits, mask, stream);
}

heddle_status heddle_snapshot_restore(heddle_runtime *runtime, const heddle_snapshot *snapshot,
                                      const heddle_source_desc *mask) {
    return call_with_mask(runtime, mask, restore, snapshot);
}

void heddle_snapshot_destroy(heddle_snapshot *snapshot) {
    snapshot_destroy(snapshot);
}
