#include "usd/time/samples.h"

sample_track track_of(const spec *attribute) {
    return (sample_track){attribute->property.samples.items, attribute->property.samples.count,
                          value_traits_of(attribute->type_name)};
}

size_t track_find(const sample_track *track, double time) {
    size_t low = 0;
    for (size_t high = track->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(track->items[middle].time <= time ? &low : &high) = middle;
    }
    return low;
}

double fraction_between(double earlier, double later, double time) {
    return later - earlier < 1e-6 || time <= earlier ? 0 : (time - earlier) / (later - earlier);
}

const usd_value *track_value(const sample_track *track, double time, arena *memory) {
    size_t index = track_find(track, time);
    const time_sample *earlier = &track->items[index];
    double fraction =
        index + 1 < track->count ? fraction_between(earlier->time, earlier[1].time, time) : 0;
    return fraction > 0
               ? value_blend(memory, track->traits, earlier->value, earlier[1].value, fraction)
               : earlier->value;
}
