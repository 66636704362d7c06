/* One spec's time samples, in its layer's time. */
#ifndef USD_TIME_SAMPLES_H
#define USD_TIME_SAMPLES_H

#include "usd/layer.h"
#include "usd/time/blend.h"

typedef struct sample_track {
    const time_sample *items; /* [count], with ascending and distinct times */
    size_t count;
    value_traits traits;
} sample_track;

sample_track track_of(const spec *attribute);

/* The last sample that is not after `time`, or else the first. The track must have samples. */
size_t track_find(const sample_track *track, double time);

/* How far `time` is from `earlier` to `later`: 0 if they are too close to tell apart. */
double fraction_between(double earlier, double later, double time);

/* The ends are held. NULL where the value is blocked. The track must have samples. */
const usd_value *track_value(const sample_track *track, double time, arena *memory);

#endif
