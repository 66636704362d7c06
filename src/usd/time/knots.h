/* A spline's knots as they are evaluated: with the copies that its inner loop makes, and with its
 * automatic tangents. Each is worked out when it is asked for, since a loop may make billions. */
#ifndef USD_TIME_KNOTS_H
#define USD_TIME_KNOTS_H

#include "usd/spline.h"
#include "usd/time/blend.h"

/* In order: the authored knots ahead of the loop, the loop's, and the authored ones behind it. */
typedef struct knot_series {
    const spline *curve;
    value_traits traits;
    size_t count;
    size_t ahead, looped;       /* how many there are of the first two kinds */
    size_t first_behind;        /* an index of an authored knot, like the next */
    size_t first_model, models; /* the knots that the loop repeats */
} knot_series;

knot_series knots_of(const spline *curve, value_traits traits);
spline_knot knot_at(const knot_series *knots, size_t index);
/* How many knots are before `time`, or also on it. */
size_t knots_before(const knot_series *knots, double time, bool or_on);

#endif
