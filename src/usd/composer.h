/* The state of one stage's composition. */
#ifndef USD_COMPOSER_H
#define USD_COMPOSER_H

#include "usd/layer.h"

#define FLATTEN_CURE "flatten the scene with `usdcat --flatten SCENE -o flat.usda`"

typedef struct composer {
    arena *memory; /* the stage's */
    arena scratch; /* emptied after each file is read */
    diagnostics *report;
    string_map layers; /* by file, so that each is parsed once */
    string_map stacks; /* by the root layer's file */
    string_map warned;
    size_t arcs_in_prim; /* followed for the prim being indexed */
    size_t prims;
    size_t opinions; /* index nodes and specs used so far */
} composer;

/* Warns "file:line: path: problem", once for a place and problem however many prims share it. */
MUST_CHECK heddle_status composer_warn(composer *state, usd_place place, const char *path,
                                       const char *format, ...) PRINTF_LIKE(4);

#endif
