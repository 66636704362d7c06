#include "usd/time/curve.h"

#include "usd/time/knots.h"

enum { BISECTIONS = 60 };

/* The Bezier cubic from 0 to `end`. */
static double cubic(double first, double second, double end, double parameter) {
    double rest = 1 - parameter;
    return parameter *
           (3 * rest * (rest * first + parameter * second) + parameter * parameter * end);
}

/* Tangents so long that the curve would turn back in time are shortened in proportion, until it is
 * just short of vertical. The widths are fractions of the segment; the margins are OpenUSD's. */
static void prevent_regression(double *start, double *end) {
    const double tested_margin = 1e-6;
    const double kept_margin = 1e-5;
    double left = *start + tested_margin;
    double right = *end + tested_margin;
    bool is_contained = *start <= 1 && *end <= 1;
    if (is_contained || left * left + right * right + left * right - 2 * (left + right) + 1 <= 0) {
        return;
    }
    double scale = 1 / (*start + *end - sqrt(*start * *end));
    *start = *start < tested_margin ? *start : *start * scale - kept_margin;
    *end = *end < tested_margin ? *end : *end * scale - kept_margin;
}

static double curved_value(const spline *curve, const spline_knot *earlier,
                           const spline_knot *later, double fraction) {
    double span = later->time - earlier->time;
    double start = 1.0 / 3;
    double end = 1.0 / 3;
    double parameter = fraction;
    if (!curve->is_hermite) {
        start = earlier->post.width / span;
        end = later->pre.width / span;
        prevent_regression(&start, &end);
        double bounds[2] = {0, 1};
        for (int step = 0; step < BISECTIONS; step++) {
            parameter = (bounds[0] + bounds[1]) / 2;
            bounds[cubic(start, 1 - end, 1, parameter) >= fraction] = parameter;
        }
    }
    double rise = later->pre_value - earlier->value;
    return earlier->value + cubic(start * span * earlier->post.slope,
                                  rise - end * span * later->pre.slope, rise, parameter);
}

/* The segment that starts at knot `index`, at a time that may be either of its ends. */
static bool interpolate(const knot_series *knots, size_t index, double time, double *number) {
    spline_knot earlier = knot_at(knots, index);
    spline_knot later = knot_at(knots, index + 1);
    double span = later.time - earlier.time;
    if (earlier.interpolation == SPLINE_INTERPOLATE_HELD || time == earlier.time) {
        *number = earlier.value;
    } else if (time == later.time) {
        *number = later.pre_value;
    } else if (earlier.interpolation == SPLINE_INTERPOLATE_CURVE) {
        *number = curved_value(knots->curve, &earlier, &later, (time - earlier.time) / span);
    } else {
        *number = earlier.value + (later.pre_value - earlier.value) / span * (time - earlier.time);
    }
    return earlier.interpolation != SPLINE_INTERPOLATE_NONE;
}

/* Where linear extrapolation leads on from the first or the last segment. */
static double end_slope(const knot_series *knots, bool is_ahead) {
    if (knots->count < 2) {
        return 0;
    }
    spline_knot earlier = knot_at(knots, is_ahead ? 0 : knots->count - 2);
    spline_knot later = knot_at(knots, is_ahead ? 1 : knots->count - 1);
    if (is_ahead ? earlier.is_dual : later.is_dual) {
        return 0;
    }
    switch (earlier.interpolation) {
    case SPLINE_INTERPOLATE_LINEAR:
        return (later.pre_value - earlier.value) / (later.time - earlier.time);
    case SPLINE_INTERPOLATE_CURVE:
        return is_ahead ? earlier.post.slope : later.pre.slope;
    default:
        return 0;
    }
}

/* The value without the loops of extrapolation, which are held instead. */
static bool unlooped_value(const knot_series *knots, double time, curve_side side, double *number) {
    size_t before = knots_before(knots, time, side == SIDE_AFTER);
    if (before && before < knots->count) {
        return interpolate(knots, before - 1, time, number);
    }
    bool is_ahead = !before;
    const spline_extrapolation *rule = is_ahead ? &knots->curve->pre : &knots->curve->post;
    spline_knot end = knot_at(knots, is_ahead ? 0 : knots->count - 1);
    double slope = rule->mode == SPLINE_EXTRAPOLATE_SLOPED   ? rule->slope
                   : rule->mode == SPLINE_EXTRAPOLATE_LINEAR ? end_slope(knots, is_ahead)
                                                             : 0;
    *number = (is_ahead ? end.pre_value : end.value) + (slope == 0 ? 0 : slope * (time - end.time));
    return rule->mode != SPLINE_EXTRAPOLATE_NONE;
}

/* Repeats the curve between two knots, for a time outside them. */
static bool looped_value(const knot_series *knots, spline_extrapolation_mode mode,
                         const spline_knot ends[2], double time, curve_side side, double *number) {
    double span = ends[1].time - ends[0].time;
    double turns = (time - ends[0].time) / span;
    turns = side == SIDE_AFTER ? floor(turns) : ceil(turns) - 1;
    time = fmax(ends[0].time, fmin(ends[1].time, time - turns * span));
    if (mode == SPLINE_EXTRAPOLATE_OSCILLATE && fmod(turns, 2) != 0) {
        time = ends[0].time + (ends[1].time - time);
        side = side == SIDE_AFTER ? SIDE_BEFORE : SIDE_AFTER;
    }
    bool has_value = unlooped_value(knots, time, side, number);
    if (mode == SPLINE_EXTRAPOLATE_REPEAT) {
        *number += turns * (turns < 0 ? ends[1].pre_value - ends[0].pre_value
                                      : ends[1].value - ends[0].value);
    }
    return has_value;
}

bool curve_value(const spline *curve, value_traits traits, double time, curve_side side,
                 double *number) {
    knot_series knots = knots_of(curve, traits);
    if (!knots.count) {
        return false;
    }
    size_t before = knots_before(&knots, time, side == SIDE_AFTER);
    const spline_extrapolation *rule = before ? &curve->post : &curve->pre;
    if (knots.count == 1 || (before && before < knots.count) ||
        rule->mode < SPLINE_EXTRAPOLATE_REPEAT) {
        return unlooped_value(&knots, time, side, number);
    }
    spline_knot ends[2] = {knot_at(&knots, 0), knot_at(&knots, knots.count - 1)};
    if (rule->has_loop_boundary) {
        size_t index = knots_before(&knots, rule->loop_boundary, false);
        if (index == knots.count || knot_at(&knots, index).time != rule->loop_boundary) {
            return false;
        }
        ends[!before] = knot_at(&knots, index);
    }
    return ends[0].time < ends[1].time ? looped_value(&knots, rule->mode, ends, time, side, number)
                                       : unlooped_value(&knots, time, side, number);
}
