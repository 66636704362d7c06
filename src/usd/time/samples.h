/* A series of time samples. */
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

bool track_has_edits(const sample_track *track);

/* The last sample that is not after `time`, or else the first. The track must have samples. */
size_t track_find(const sample_track *track, double time);

/* The samples on the two sides of a time. They are one and the same on a sample, and beyond the
 * ends, which are held. */
typedef struct sample_pair {
    time_sample earlier, later;
} sample_pair;

/* The track must have samples. */
sample_pair track_pair(const sample_track *track, double time);
/* NULL where the value is blocked. */
const usd_value *pair_value(sample_pair pair, value_traits traits, double time, arena *memory);

#endif
