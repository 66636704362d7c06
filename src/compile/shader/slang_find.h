/* Where the Slang compiler's library is. Finding it does not load it. */
#ifndef COMPILE_SHADER_SLANG_FIND_H
#define COMPILE_SHADER_SLANG_FIND_H

#include "base/base.h"

typedef struct slang_location {
    const char *path;
    const char *identity; /* changes whenever the same source could give different output */
} slang_location;

/* The first that a process finds is kept. Fails with HEDDLE_ERROR_UNAVAILABLE and the cure. */
MUST_CHECK heddle_status slang_find(arena *memory, slang_location *found);

#endif
