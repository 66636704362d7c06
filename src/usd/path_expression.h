/* Path expressions, such as "/World//Lamp* - Spare": patterns of paths, joined by set operations.
 */
#ifndef USD_PATH_EXPRESSION_H
#define USD_PATH_EXPRESSION_H

#include "base/base.h"

typedef struct path_rewrite {
    arena *memory;
    const char *anchor; /* the prim that relative patterns start from */
    const char *weaker; /* what "%_" stands for, already rewritten; "" is the empty set */
    /* Where the absolute path that starts a pattern leads; NULL drops the pattern. */
    const char *(*move)(arena *memory, const void *context, const char *path);
    const void *context;
    const char *dropped; /* set to a pattern that was dropped, if any was */
} path_rewrite;

/* Spelt and simplified as in OpenUSD, but with predicates as written. NULL if it is malformed, or
 * past the limits of 1 MiB and 64 levels. */
const char *path_expression_rewrite(path_rewrite *how, const char *written);

#endif
