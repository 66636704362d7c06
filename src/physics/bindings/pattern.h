/* Finding prims by a pattern of their paths. */
#ifndef PHYSICS_BINDINGS_PATTERN_H
#define PHYSICS_BINDINGS_PATTERN_H

#include "usd/usd.h"

/* Says whether the prim is of the kind that is sought. */
typedef bool (*prim_visitor)(void *context, const usd_prim *prim);

bool has_wildcards(const char *pattern);

/* Visits the matches depth first. It looks at no prim twice, whatever the pattern. */
MUST_CHECK heddle_status visit_matches(const usd_stage *stage, const char *pattern,
                                       prim_visitor visit, void *context);

#endif
