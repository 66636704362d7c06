/* Evaluates splines, in their layer's time. */
#ifndef USD_TIME_CURVE_H
#define USD_TIME_CURVE_H

#include "usd/spline.h"
#include "usd/time/blend.h"

/* Where a curve jumps, its value is the one after the jump. */
typedef enum curve_side { SIDE_AFTER, SIDE_BEFORE } curve_side;

/* False where the spline has no value. */
bool curve_value(const spline *curve, value_traits traits, double time, curve_side side,
                 double *number);

#endif
