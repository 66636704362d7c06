/* The opinion that gives an attribute its values in time. */
#ifndef USD_TIME_ANIMATION_H
#define USD_TIME_ANIMATION_H

#include "usd/time/resolve.h"
#include "usd/time/samples.h"

struct animation {
    time_mapping time; /* from the layer to the stage */
    sample_track samples;
};

/* At a time of the stage. NULL where the value is blocked. */
const usd_value *animation_value(const animation *source, double time, arena *memory);

#endif
