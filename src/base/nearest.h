/* Suggestions for a name that was not found. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include "base/text.h"

/* "a, b, c": the few candidates that the fewest edits turn `wanted` into. */
const char *list_nearest(arena *memory, const char *wanted, const char *const *candidates,
                         size_t count);
/* The first candidate that differs from `wanted` by no more than a slip of the fingers, or NULL. */
const char *find_misspelt(const char *wanted, const char *const *candidates, size_t count);

#endif
