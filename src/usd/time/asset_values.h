/* Evaluates the variable expressions among an attribute's asset paths. */
#ifndef USD_TIME_ASSET_VALUES_H
#define USD_TIME_ASSET_VALUES_H

#include "usd/compose/layer_stack.h"
#include "usd/time/samples.h"

/* Where values are written. */
typedef struct value_origin {
    composer *state;
    const char *prim_path; /* on the stage */
    const layer_stack *stack;
    const layer *source;
    usd_place place;
} value_origin;

/* Anchors a path as the reader of `file` would have. */
const char *asset_named_by(composer *state, arena *memory, const char *file, const char *written);

/* Each replaces its last argument with a copy, if that holds an expression. One that cannot be
 * evaluated gives a warning and an empty path. */
MUST_CHECK heddle_status assets_evaluate(const value_origin *origin, const usd_value **value);
MUST_CHECK heddle_status assets_evaluate_track(const value_origin *origin, sample_track *track);

#endif
