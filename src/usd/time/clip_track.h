/* One attribute's values in a clip set, in the time of the set's layer. */
#ifndef USD_TIME_CLIP_TRACK_H
#define USD_TIME_CLIP_TRACK_H

#include "usd/time/clip_sets.h"
#include "usd/time/samples.h"

/* What one clip says. */
typedef struct clip_opinion {
    sample_track samples; /* in the clip's time; may be empty */
    const spline *curve;  /* or NULL */
    bool is_skipped;      /* then the values of its neighbours are interpolated across it */
} clip_opinion;

typedef struct clip_track {
    const clip_sets *set;
    value_traits traits;
    bool is_spline; /* then the clips' samples do not count, and else their splines */
    bool has_edits;
    const usd_value *filler;      /* the manifest's default, for clips with no values; or NULL */
    const clip_opinion *opinions; /* [set->clips.count] */
} clip_track;

/* `*result` is NULL unless the set applies to the site and has the attribute in its manifest. */
MUST_CHECK heddle_status clip_track_find(composer *state, const char *prim_path,
                                         const clip_sets *set, const site *at, const char *name,
                                         const clip_track **result);

/* For a spline, both are its value at `time`, unless a gap is being bridged. */
sample_pair clip_track_pair(const clip_track *track, double time, arena *memory);
/* The time of the first sample after `time`; infinity if there is none. */
double clip_track_next(const clip_track *track, double time);

#endif
