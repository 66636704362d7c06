/* Where to sample a property, to play it without the stage. */
#include "usd/document.h"
#include "usd/stage.h"
#include "usd/time/animation.h"
#include "usd/time/knots.h"

enum {
    MAX_KNOTS = 1U << 22U,     /* a loop may make billions */
    MAX_GRID_TIMES = 1U << 16U /* on each side of the knots */
};

/* Each time code from `first` up to `last`, but not that one; or fewer, if they are very many. */
static void add_grid(arena *memory, usd_time_list *times, double first, double last) {
    size_t count = (size_t)fmin(fmax(ceil(last - first), 0), MAX_GRID_TIMES);
    for (size_t index = 0; index < count; index++) {
        ARRAY_PUSH(memory, times, first + (last - first) * (double)index / (double)count);
    }
}

static double end_time(const usd_stage *stage) {
    const usd_value *end = spec_value(usd_stage_document(stage)->top->root, "endTimeCode");
    return end && usd_value_is_numeric(end) && isfinite(usd_value_number(end, 0))
               ? usd_value_number(end, 0)
               : -INFINITY;
}

static double knot_time(const animation *source, const knot_series *knots, size_t position) {
    size_t index = source->time.scale < 0 ? knots->count - 1 - position : position;
    return time_to_outer(source->time, knot_at(knots, index).time);
}

/* Splines in clips: each time code from the stage's start until the clips have played. */
static usd_time_list clip_grid(const usd_stage *stage, const animation *source, arena *memory,
                               bool *goes_on) {
    const clip_sets *set = source->clips->set;
    const spline *curve = source->clips->opinions[set->clips.count - 1].curve;
    double last = set->clips.items[set->clips.count - 1].start;
    if (set->corners.count) {
        last = fmax(last, set->corners.items[set->corners.count - 1].outer);
    } else if (curve && curve->knots.count) {
        knot_series knots = knots_of(curve, source->samples.traits);
        last = fmax(last, knot_at(&knots, knots.count - 1).time);
        *goes_on = curve->post.mode > SPLINE_EXTRAPOLATE_HELD;
    }
    double first = usd_stage_start_time(stage);
    last = fmax(fmax(time_to_outer(source->time, last), end_time(stage)), first);
    usd_time_list times = {0};
    add_grid(memory, &times, first, last);
    ARRAY_PUSH(memory, &times, last);
    return times;
}

usd_time_list usd_property_key_times(const usd_stage *stage, const usd_property *property,
                                     arena *memory, bool *goes_on) {
    const animation *source = property ? property->value.animation : NULL;
    *goes_on = false;
    if (source && source->clips && source->clips->is_spline) {
        return clip_grid(stage, source, memory, goes_on);
    }
    if (!source || !source->curve || !source->curve->knots.count) {
        return usd_property_sample_times(property, memory);
    }
    const spline *curve = source->curve;
    knot_series knots = knots_of(curve, source->samples.traits);
    spline_extrapolation_mode before = (source->time.scale < 0 ? curve->post : curve->pre).mode;
    spline_extrapolation_mode after = (source->time.scale < 0 ? curve->pre : curve->post).mode;
    usd_time_list times = {0};
    if (before != SPLINE_EXTRAPOLATE_HELD) {
        add_grid(memory, &times, usd_stage_start_time(stage), knot_time(source, &knots, 0));
    }
    size_t count = knots.count < MAX_KNOTS ? knots.count : MAX_KNOTS;
    for (size_t position = 0; position < count; position++) {
        ARRAY_PUSH(memory, &times, knot_time(source, &knots, position));
    }
    double last = knot_time(source, &knots, count - 1);
    double end = after == SPLINE_EXTRAPOLATE_NONE ? last + 1 : end_time(stage);
    if (after != SPLINE_EXTRAPOLATE_HELD && end > last) {
        times.count--;
        add_grid(memory, &times, last, end);
        ARRAY_PUSH(memory, &times, end);
    }
    *goes_on = after > SPLINE_EXTRAPOLATE_HELD || knots.count > MAX_KNOTS;
    return times;
}
