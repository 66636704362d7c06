#include "usd/time/animation.h"

#include "usd/stage.h"

const usd_value *animation_value(const animation *source, double time, arena *memory) {
    const usd_value *value =
        track_value(&source->samples, time_to_inner(source->time, time), memory);
    return value_retime(memory, source->samples.traits, value, source->time);
}

const usd_value *usd_property_value_at(const usd_property *property, double time, arena *memory) {
    if (!property) {
        return NULL;
    }
    const resolved_value *value = &property->value;
    return isnan(time)        ? value->at_default
           : value->animation ? animation_value(value->animation, time, memory)
                              : value->at_start;
}

bool usd_property_is_animated(const usd_property *property) {
    const animation *source = property ? property->value.animation : NULL;
    for (size_t index = 1; source && index < source->samples.count; index++) {
        if (!values_are_equal(source->samples.items[0].value, source->samples.items[index].value)) {
            return true;
        }
    }
    return false;
}

usd_time_list usd_property_sample_times(const usd_property *property, arena *memory) {
    const animation *source = property ? property->value.animation : NULL;
    usd_time_list times = {0};
    for (size_t step = 0; source && step < source->samples.count; step++) {
        size_t index = source->time.scale < 0 ? source->samples.count - 1 - step : step;
        ARRAY_PUSH(memory, &times, time_to_outer(source->time, source->samples.items[index].time));
    }
    return times;
}
