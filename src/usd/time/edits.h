/* Applies array edits to the weaker arrays that they change. */
#ifndef USD_TIME_EDITS_H
#define USD_TIME_EDITS_H

#include "usd/time/samples.h"

/* Strongest first, in the stage's time. A default is one sample, at minus infinity. */
typedef ARRAY(sample_track) track_list;

/* Samples with no edits: one at each time where an opinion that shows has one. It fails past a
 * limit on the work, with a message that names no place. */
MUST_CHECK heddle_status edits_compose(arena *memory, const track_list *opinions,
                                       sample_track *result);

#endif
