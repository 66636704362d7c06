/* The opinion that gives an attribute its values in time. */
#ifndef USD_TIME_ANIMATION_H
#define USD_TIME_ANIMATION_H

#include "usd/time/clip_track.h"

/* It has samples, a spline or clips. */
struct animation {
    time_mapping time;    /* from its layer to the stage */
    sample_track samples; /* its traits are those of all three */
    const spline *curve;
    const clip_track *clips;
};

/* At a time of the stage. NULL where there is no value. */
const usd_value *animation_value(const animation *source, double time, arena *memory);
/* Its samples as the stage sees them, which array edits need. */
sample_track animation_samples(const animation *source, arena *memory);

#endif
