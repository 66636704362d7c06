/* Reads a clip track. Its samples are those of each clip while it is active, with one more at each
 * clip's start and at each corner of the time mapping. They are found when they are needed, since a
 * mapping that loops may make very many. */
#include "usd/time/clip_track.h"
#include "usd/time/curve.h"

/* The nearest samples in [from, until): the last that is not after `time`, and the next. */
typedef struct bracket {
    double time, from, until;
    double earlier, later; /* infinite if there is none */
} bracket;

static size_t clip_at(const clip_sets *set, double time) {
    size_t low = 0;
    for (size_t high = set->clips.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(set->clips.items[middle].start <= time ? &low : &high) = middle;
    }
    return low;
}

static double clip_end(const clip_sets *set, size_t index) {
    return index + 1 < set->clips.count ? set->clips.items[index + 1].start : INFINITY;
}

/* How many corners are not after `time`. */
static size_t corners_until(const clip_sets *set, double time) {
    size_t low = 0;
    for (size_t high = set->corners.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (set->corners.items[middle].outer <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool jumps_after(const clip_corner *corner) {
    return corner->outer != corner->written;
}

/* A time of the set in the clips, and the way back for the time codes that they hold. */
typedef struct clip_moment {
    double inner;
    time_mapping back;
} clip_moment;

static clip_moment moment_at(const clip_sets *set, double time) {
    size_t count = set->corners.count;
    if (!count) {
        return (clip_moment){time, TIME_UNCHANGED};
    }
    const clip_corner *corners = set->corners.items;
    time = fmax(corners[0].outer, fmin(corners[count - 1].outer, time));
    size_t index = corners_until(set, time) - 1;
    const clip_corner *first = &corners[index];
    double inner = first->inner;
    /* A corner belongs to the line that ends there. */
    if (index && time == first->outer && !jumps_after(first - 1)) {
        first--;
    } else if (index + 1 == count || jumps_after(first)) {
        return (clip_moment){inner, {time, 0}};
    }
    double span = first[1].written - first->outer;
    double rise = first[1].inner - first->inner;
    if (rise == 0) {
        return (clip_moment){inner, {first->outer, 0}};
    }
    if (time != first[1].written) {
        inner = rise / span * (time - first->outer) + first->inner;
    }
    return (clip_moment){inner, {time - inner * (span / rise), span / rise}};
}

static void offer(bracket *around, double sample) {
    if (sample < around->from || sample >= around->until) {
        return;
    }
    if (sample <= around->time) {
        around->earlier = fmax(around->earlier, sample);
    } else {
        around->later = fmin(around->later, sample);
    }
}

/* `first` is NULL where there is no mapping. */
static double outer_time(const clip_corner *first, double inner) {
    if (!first) {
        return inner;
    }
    if (inner == first[1].inner) {
        return first[1].written;
    }
    return (first[1].written - first->outer) / (first[1].inner - first->inner) *
               (inner - first->inner) +
           first->outer;
}

/* Offers the two samples round the time, on the line that starts at the corner `first`. */
static void offer_samples(bracket *around, const sample_track *samples, const clip_corner *first) {
    bool runs_forward = !first || first[1].inner > first->inner;
    size_t low = 0;
    for (size_t high = samples->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((outer_time(first, samples->items[middle].time) <= around->time) == runs_forward) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (size_t index = low ? low - 1 : 0; index <= low && index < samples->count; index++) {
        double inner = samples->items[index].time;
        if (!first || (inner >= fmin(first->inner, first[1].inner) &&
                       inner <= fmax(first->inner, first[1].inner))) {
            offer(around, outer_time(first, inner));
        }
    }
}

static bracket bracket_in_clip(const clip_track *track, size_t index, double time) {
    const clip_sets *set = track->set;
    double start = set->clips.items[index].start;
    bracket around = {time, index ? start : -INFINITY, clip_end(set, index), -INFINITY, INFINITY};
    offer(&around, start);
    const sample_track *samples = &track->opinions[index].samples;
    if (!set->corners.count) {
        offer_samples(&around, samples, NULL);
        return around;
    }
    size_t passed = corners_until(set, time);
    const clip_corner *first = &set->corners.items[passed ? passed - 1 : 0];
    offer(&around, first->outer);
    if (passed && passed < set->corners.count) {
        offer(&around, first[1].outer);
        if (!jumps_after(first) && first->inner != first[1].inner) {
            offer_samples(&around, samples, first);
        }
    }
    return around;
}

/* The nearest clips on each side that are not skipped; SIZE_MAX if there is none. */
static size_t clip_before(const clip_track *track, size_t index) {
    while (index && track->opinions[index - 1].is_skipped) {
        index--;
    }
    return index ? index - 1 : SIZE_MAX;
}

static size_t clip_after(const clip_track *track, size_t index) {
    do {
        index++;
    } while (index < track->set->clips.count && track->opinions[index].is_skipped);
    return index < track->set->clips.count ? index : SIZE_MAX;
}

static bracket bracket_at(const clip_track *track, double time) {
    const clip_sets *set = track->set;
    size_t index = clip_at(set, time);
    bracket around = {time, -INFINITY, INFINITY, -INFINITY, INFINITY};
    if (!track->opinions[index].is_skipped) {
        around = bracket_in_clip(track, index, time);
    } else {
        size_t before = clip_before(track, index);
        if (before != SIZE_MAX) {
            double last_moment = nextafter(clip_end(set, before), -INFINITY);
            around.earlier = bracket_in_clip(track, before, last_moment).earlier;
        }
    }
    size_t after = isinf(around.later) ? clip_after(track, index) : SIZE_MAX;
    if (after != SIZE_MAX) {
        around.later = set->clips.items[after].start;
    }
    if (isinf(around.earlier) && isinf(around.later)) {
        offer(&around, set->clips.items[0].start);
    }
    return around;
}

double clip_track_next(const clip_track *track, double time) {
    return track->is_spline ? INFINITY : bracket_at(track, time).later;
}

/* Where the mapping runs backwards, so do the jumps of a spline. */
static curve_side inner_side(const clip_sets *set, double time, curve_side side) {
    size_t passed = corners_until(set, side == SIDE_AFTER ? time : nextafter(time, -INFINITY));
    const clip_corner *corners = set->corners.items;
    bool is_reversed =
        passed && passed < set->corners.count && corners[passed].inner < corners[passed - 1].inner;
    return is_reversed == (side == SIDE_AFTER) ? SIDE_BEFORE : SIDE_AFTER;
}

static const usd_value *value_in_clip(const clip_track *track, size_t index, double time,
                                      curve_side side, arena *memory) {
    const clip_opinion *said = &track->opinions[index];
    clip_moment moment = moment_at(track->set, time);
    const usd_value *value = NULL;
    double number;
    if (said->samples.count) {
        value = pair_value(track_pair(&said->samples, moment.inner), track->traits, moment.inner,
                           memory);
    } else if (!said->curve) {
        return track->filler;
    } else if (curve_value(said->curve, track->traits, moment.inner,
                           inner_side(track->set, time, side), &number)) {
        value = value_from_number(memory, track->traits, number);
    }
    return value_retime(memory, track->traits, value, moment.back);
}

static time_sample sample_at(const clip_track *track, double time, arena *memory) {
    return (time_sample){time,
                         value_in_clip(track, clip_at(track->set, time), time, SIDE_AFTER, memory)};
}

/* A straight line joins the splines on the two sides of a skipped clip. */
static sample_pair spline_pair(const clip_track *track, double time, arena *memory) {
    const clip_sets *set = track->set;
    size_t index = clip_at(set, time);
    if (!track->opinions[index].is_skipped) {
        time_sample sample = sample_at(track, time, memory);
        return (sample_pair){sample, sample};
    }
    size_t before = clip_before(track, index);
    size_t after = clip_after(track, index);
    sample_pair pair = {0};
    if (after != SIZE_MAX) {
        pair.earlier = pair.later = sample_at(track, set->clips.items[after].start, memory);
    }
    if (before != SIZE_MAX) {
        double end = clip_end(set, before);
        pair.earlier = (time_sample){end, value_in_clip(track, before, end, SIDE_BEFORE, memory)};
    }
    return pair;
}

sample_pair clip_track_pair(const clip_track *track, double time, arena *memory) {
    if (track->is_spline) {
        return spline_pair(track, time, memory);
    }
    bracket around = bracket_at(track, time);
    time_sample first =
        sample_at(track, isinf(around.earlier) ? around.later : around.earlier, memory);
    bool is_between = first.time < time && isfinite(around.later);
    return (sample_pair){first, is_between ? sample_at(track, around.later, memory) : first};
}
