/* The status that each earlier frame of a composite had. Scripts ask for it, so the host keeps it.
 * Where the host cannot know that all environments lack a frame, it counts as being there. */
#include <string.h>

#include "nodes/state/internal.h"

composite_status field_status(const tensor *field) {
    bool replaces_sensor = field->fed && tensor_is_written_in(field, STAGE_SENSORS);
    return replaces_sensor ? COMPOSITE_COMPLETE : field->status;
}

static status_log *find_log(const timeline *shared, uint64_t serial) {
    for (size_t index = 0; index < shared->statuses.count; index++) {
        if (shared->statuses.items[index].serial == serial) {
            return &shared->statuses.items[index];
        }
    }
    return NULL;
}

void statuses_open(timeline *shared, const tensor *source) {
    ARRAY_PUSH(frame_memory(shared->owner), &shared->statuses,
               (status_log){.serial = source->serial, .source = source});
}

void statuses_close(timeline *shared, const tensor *source) {
    status_log *closed = find_log(shared, source->serial);
    *closed = shared->statuses.items[--shared->statuses.count];
}

composite_status status_before(timeline *shared, const tensor *source, int64_t frames_ago) {
    shared->is_replayed = shared->is_replayed || frame_is_captured(shared->owner);
    return shared->is_replayed
               ? COMPOSITE_COMPLETE
               : find_log(shared, source->serial)->latest[frames_ago - !shared->is_refresh];
}

void statuses_advance(frame *owner) {
    const timeline *shared = *frame_node_timeline(owner);
    for (size_t index = 0; shared && index < shared->statuses.count; index++) {
        status_log *log = &shared->statuses.items[index];
        memmove(log->latest + 1, log->latest, sizeof log->latest - 1);
        log->latest[0] = log->source->needed ? field_status(log->source) : COMPOSITE_EMPTY;
    }
}

blob statuses_save(frame *owner) {
    const timeline *shared = *frame_node_timeline(owner);
    return shared ? (blob){(const char *)shared->statuses.items,
                           shared->statuses.count * sizeof(status_log)}
                  : (blob){0};
}

void statuses_restore(frame *owner, blob saved, bool is_whole) {
    timeline *shared = *frame_node_timeline(owner);
    if (!shared) {
        return;
    }
    shared->is_replayed = shared->is_replayed || frame_is_captured(owner);
    for (size_t index = 0; is_whole && index < shared->statuses.count; index++) {
        status_log *log = &shared->statuses.items[index];
        memset(log->latest, COMPOSITE_EMPTY, sizeof log->latest);
    }
    const status_log *logs = (const status_log *)saved.data;
    for (size_t index = 0; index < saved.size / sizeof *logs; index++) {
        status_log *log = find_log(shared, logs[index].serial);
        for (size_t age = 0; log && age < sizeof log->latest; age++) {
            uint8_t other = logs[index].latest[age];
            log->latest[age] = other > log->latest[age] ? other : log->latest[age];
        }
    }
}
