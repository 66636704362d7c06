#include "usd/time/knots.h"

static double slope_between(const spline_knot *earlier, const spline_knot *later) {
    return (later->pre_value - earlier->value) / (later->time - earlier->time);
}

/* Between the slopes to the two neighbours, and never so steep that the curve overshoots them. */
static double eased_slope(const spline *curve, size_t index) {
    const spline_knot *knot = &curve->knots.items[index];
    if (!index || index + 1 == curve->knots.count || knot->is_dual ||
        knot[-1].interpolation == SPLINE_INTERPOLATE_NONE ||
        knot->interpolation == SPLINE_INTERPOLATE_NONE) {
        return 0;
    }
    double before = slope_between(knot - 1, knot);
    double after = slope_between(knot, knot + 1);
    if (before * after <= 0) {
        return 0;
    }
    double lean = (knot->time - knot[-1].time) / (knot[1].time - knot[-1].time) - 0.5;
    double share = 0.5 + lean * (0.5 + 2 * lean * lean);
    double steepest = 3 * fmin(fabs(before), fabs(after));
    return copysign(fmin(fabs((1 - share) * before + share * after), steepest), after);
}

static spline_knot authored_knot(const knot_series *knots, size_t index) {
    const spline *curve = knots->curve;
    spline_knot knot = curve->knots.items[index];
    if (knot.pre.algorithm == SPLINE_TANGENT_AUTO_EASE && index) {
        knot.pre.slope = traits_round(knots->traits, eased_slope(curve, index));
        knot.pre.width = (knot.time - curve->knots.items[index - 1].time) / 3;
    }
    if (knot.post.algorithm == SPLINE_TANGENT_AUTO_EASE && index + 1 < curve->knots.count) {
        knot.post.slope = traits_round(knots->traits, eased_slope(curve, index));
        knot.post.width = (curve->knots.items[index + 1].time - knot.time) / 3;
    }
    return knot;
}

spline_knot knot_at(const knot_series *knots, size_t index) {
    if (index < knots->ahead) {
        return authored_knot(knots, index);
    }
    index -= knots->ahead;
    if (index >= knots->looped) {
        return authored_knot(knots, knots->first_behind + index - knots->looped);
    }
    const spline_inner_loop *loop = &knots->curve->inner_loop;
    size_t whole_turns = index / knots->models;
    double turns = (double)whole_turns - loop->loops_before;
    spline_knot knot = authored_knot(knots, knots->first_model + index % knots->models);
    knot.time += turns * (loop->end - loop->start);
    knot.value += turns * loop->value_offset;
    knot.pre_value += turns * loop->value_offset;
    return knot;
}

size_t knots_before(const knot_series *knots, double time, bool or_on) {
    size_t low = 0;
    for (size_t high = knots->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        double found = knot_at(knots, middle).time;
        if (found < time || (or_on && found == time)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A loop counts only if a knot is at its start. It hides the other knots in the time it covers, and
 * ends with one more copy of its first knot. */
knot_series knots_of(const spline *curve, value_traits traits) {
    size_t count = curve->knots.count;
    knot_series plain = {.curve = curve, .traits = traits, .count = count, .ahead = count};
    const spline_inner_loop *loop = &curve->inner_loop;
    double span = loop->end - loop->start;
    if (!(span > 0) || !isfinite(span) || loop->loops_before < 0 || loop->loops_after < 0 ||
        (!loop->loops_before && !loop->loops_after)) {
        return plain;
    }
    knot_series knots = plain;
    knots.first_model = knots_before(&plain, loop->start, false);
    if (knots.first_model == count || curve->knots.items[knots.first_model].time != loop->start) {
        return plain;
    }
    knots.models = knots_before(&plain, loop->end, false) - knots.first_model;
    knots.ahead = knots_before(&plain, loop->start - loop->loops_before * span, false);
    knots.first_behind = knots_before(&plain, loop->end + loop->loops_after * span, true);
    knots.looped = ((size_t)loop->loops_before + (size_t)loop->loops_after + 1) * knots.models + 1;
    knots.count = knots.ahead + knots.looped + count - knots.first_behind;
    return knots;
}
