/* Suggestions for a name that was not found. */
#ifndef PHYSICS_BINDINGS_NEAREST_H
#define PHYSICS_BINDINGS_NEAREST_H

#include "base/base.h"

/* "a, b, c": the few candidates that the fewest edits turn `wanted` into. */
const char *list_nearest(arena *memory, const char *wanted, const char *const *candidates,
                         size_t count);

#endif
