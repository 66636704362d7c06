/* Steps that measure each pass. */
#include "frame/state.h"

void frame_time_steps(frame *owner, pass_times *times) {
    owner->times = times;
}

bool frame_is_timed(const frame *owner) {
    return owner->times != NULL;
}

static pass_time *find_time(pass_times *times, const char *name) {
    for (size_t index = 0; index < times->passes.count; index++) {
        if (string_equal(times->passes.items[index].name, name)) {
            return &times->passes.items[index];
        }
    }
    ARRAY_PUSH(&times->memory, &times->passes,
               (pass_time){.name = string_copy(&times->memory, name)});
    return &times->passes.items[times->passes.count - 1];
}

heddle_status play_timed(frame *owner, const launch_list *list, device_stream stream) {
    if (device_is_capturing(owner->desc.device, stream)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "a profile waits for the GPU, so it cannot be captured; take it beforehand");
    }
    pass_times *times = owner->times;
    const device_launch *launches = list->launches.items;
    size_t count = list->launches.count;
    timed_span *spans = ARENA_NEW(&times->memory, timed_span, count);
    size_t span_count = 0;
    for (size_t index = 0; index < count; index++) {
        if (index == 0 || !string_equal(launches[index].label, launches[index - 1].label)) {
            spans[span_count++].launches = &launches[index];
        }
        spans[span_count - 1].count++;
    }
    TRY(device_run_timed(owner->desc.device, spans, span_count, stream));
    for (const timed_span *span = spans; span < spans + span_count; span++) {
        pass_time *total = find_time(times, span->launches[0].label);
        total->seconds += span->seconds;
        total->launches += span->count;
    }
    return HEDDLE_OK;
}
