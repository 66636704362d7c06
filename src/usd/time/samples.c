#include "usd/time/samples.h"

/* OpenUSD does not interpolate between samples that are closer than this. */
static const double closest_samples = 1e-6;

sample_track track_of(const spec *attribute) {
    return (sample_track){attribute->property.samples.items, attribute->property.samples.count,
                          value_traits_of(attribute->type_name)};
}

bool track_has_edits(const sample_track *track) {
    for (size_t index = 0; index < track->count; index++) {
        const usd_value *value = track->items[index].value;
        if (value && (value->is_edit || !value->is_array)) {
            return value->is_edit;
        }
    }
    return false;
}

size_t track_find(const sample_track *track, double time) {
    size_t low = 0;
    for (size_t high = track->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(track->items[middle].time <= time ? &low : &high) = middle;
    }
    return low;
}

sample_pair track_pair(const sample_track *track, double time) {
    size_t index = track_find(track, time);
    const time_sample *earlier = &track->items[index];
    return (sample_pair){*earlier, earlier[index + 1 < track->count && time > earlier->time]};
}

const usd_value *pair_value(sample_pair pair, value_traits traits, double time, arena *memory) {
    double span = pair.later.time - pair.earlier.time;
    if (!isfinite(span) || fabs(span) < closest_samples) {
        return pair.earlier.value;
    }
    return value_blend(memory, traits, pair.earlier.value, pair.later.value,
                       (time - pair.earlier.time) / span);
}
