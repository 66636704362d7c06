#include "usd/time/animation.h"

#include "usd/stage.h"
#include "usd/time/curve.h"

static time_sample on_stage(const animation *source, time_sample sample, arena *memory) {
    return (time_sample){time_to_outer(source->time, sample.time),
                         value_retime(memory, source->samples.traits, sample.value, source->time)};
}

const usd_value *animation_value(const animation *source, double time, arena *memory) {
    value_traits traits = source->samples.traits;
    double inner = time_to_inner(source->time, time);
    if (source->curve) {
        double number;
        return curve_value(source->curve, traits, inner, SIDE_AFTER, &number)
                   ? value_retime(memory, traits, value_from_number(memory, traits, number),
                                  source->time)
                   : NULL;
    }
    sample_pair pair = source->clips ? clip_track_pair(source->clips, inner, memory)
                                     : track_pair(&source->samples, inner);
    pair =
        (sample_pair){on_stage(source, pair.earlier, memory), on_stage(source, pair.later, memory)};
    return pair_value(pair, traits, time, memory);
}

/* In the layer's time, and in the stage's order. */
static usd_time_list inner_times(const animation *source, arena *memory) {
    usd_time_list times = {0};
    for (size_t index = 0; index < source->samples.count; index++) {
        ARRAY_PUSH(memory, &times, source->samples.items[index].time);
    }
    double time = source->clips ? clip_track_next(source->clips, -INFINITY) : INFINITY;
    while (time < INFINITY) {
        ARRAY_PUSH(memory, &times, time);
        time = clip_track_next(source->clips, time);
    }
    for (size_t index = 0; source->time.scale < 0 && index < times.count / 2; index++) {
        time = times.items[index];
        times.items[index] = times.items[times.count - 1 - index];
        times.items[times.count - 1 - index] = time;
    }
    return times;
}

sample_track animation_samples(const animation *source, arena *memory) {
    usd_time_list times = inner_times(source, memory);
    time_sample *samples = ARENA_NEW(memory, time_sample, times.count);
    for (size_t index = 0; index < times.count; index++) {
        sample_pair pair = source->clips
                               ? clip_track_pair(source->clips, times.items[index], memory)
                               : track_pair(&source->samples, times.items[index]);
        samples[index] = on_stage(source, pair.earlier, memory);
    }
    return (sample_track){samples, times.count, source->samples.traits};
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
    return source && (source->clips || (source->curve && source->curve->knots.count));
}

usd_time_list usd_property_sample_times(const usd_property *property, arena *memory) {
    const animation *source = property ? property->value.animation : NULL;
    usd_time_list times = source ? inner_times(source, memory) : (usd_time_list){0};
    for (size_t index = 0; index < times.count; index++) {
        times.items[index] = time_to_outer(source->time, times.items[index]);
    }
    return times;
}
