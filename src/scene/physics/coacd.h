/* CoACD, the library that splits a mesh into convex pieces. It is loaded at run time. */
#ifndef SCENE_PHYSICS_COACD_H
#define SCENE_PHYSICS_COACD_H

#include "scene/physics/surface.h"

/* [point, 3] doubles and [triangle, 3] ints follow it. The answer is a count of pieces, and then
 * each one's count and points; counts are uint64_t. */
typedef struct coacd_request {
    uint64_t point_count, triangle_count, most_pieces;
    double concavity;
} coacd_request;

typedef ARRAY(usd_value) point_sets;

/* Gives the corners of each piece, from the disk cache if it can. HEDDLE_ERROR_CANCELLED comes from
 * the host; after any other failure, the message is short enough to end a warning. */
MUST_CHECK heddle_status coacd_split(arena *memory, const welded_surface *surface, int most_pieces,
                                     diagnostics *report, const char *name, point_sets *pieces);

#endif
