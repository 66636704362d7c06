/* From addresses in a module for the CPU back to the user's source. */
#ifndef COMPILE_HOST_LINES_H
#define COMPILE_HOST_LINES_H

#include "base/base.h"

/* Finds the innermost of the calls that is in a file of the user's. `callers` are return addresses
 * within `library`, which has line tables. Without binutils' addr2line it changes nothing. */
void lines_find(arena *memory, blob library, const unsigned long *callers, int caller_count,
                const char **file, int *line);

#endif
