/* A prim's value clips, checked and opened. Times are those of the layer that says when each is
 * active, unless they say otherwise. */
#ifndef USD_TIME_CLIP_SETS_H
#define USD_TIME_CLIP_SETS_H

#include "usd/time/clip_metadata.h"
#include "usd/time/resolve.h"

/* A clip lasts until the next one starts. The first also covers all the time before it. */
typedef struct active_clip {
    double start;
    const layer *source; /* NULL if its file is missing */
} active_clip;

/* A corner of the mapping from that time to the clips'. Two with one `written` time make a
 * jump, and the `outer` time of the first of those is a little earlier. */
typedef struct clip_corner {
    double outer, written;
    double inner;
} clip_corner;

struct clip_sets {
    const clip_sets *weaker; /* the prim's next set, and then its ancestors' */
    usd_place place;
    /* The clips are just weaker than this layer, for the sites at and beneath `site_path`. */
    const layer_stack *stack;
    size_t layer;
    time_mapping time; /* to the stage */
    const char *site_path;
    const char *prim_path; /* what stands for `site_path` in the clips and the manifest */
    bool has_manifest, interpolates_missing;
    const layer *manifest;      /* NULL too if its file is missing */
    ARRAY(active_clip) clips;   /* ascending; at least one */
    ARRAY(clip_corner) corners; /* ascending; none if the two times are one */
};

/* Reads one set. What is wrong with its metadata goes into `problem`, which rules the set out. */
typedef struct clip_reader {
    composer *state;
    const char *prim_path; /* on the stage */
    const clip_definition *definition;
    clip_sets set;
    const char *problem;
    usd_place problem_place;
} clip_reader;

/* Sets the problem, at the place of `key`, and returns HEDDLE_OK. */
heddle_status clip_reader_reject(clip_reader *reader, clip_key key, const char *format, ...)
    PRINTF_LIKE(3);
/* A path as the layer that names the clips would mean it. */
const char *clip_reader_anchor(const clip_reader *reader, const char *written);
/* `asset` is anchored. `*result` is NULL if there is no such file. */
MUST_CHECK heddle_status clip_reader_open(const clip_reader *reader, const char *asset,
                                          const layer **result);
/* Adds the clips and the corners that the template stands for. */
MUST_CHECK heddle_status clip_template_expand(clip_reader *reader);

#endif
