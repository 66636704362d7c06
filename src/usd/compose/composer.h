/* The state of one stage's composition. */
#ifndef USD_COMPOSE_COMPOSER_H
#define USD_COMPOSE_COMPOSER_H

#include "usd/document.h"

#define FLATTEN_CURE "flatten the scene with `usdcat --flatten SCENE -o flat.usda`"

enum { PRIM_DEPTH_LIMIT = 256 };

/* Holds the indexes and lists of prims at one depth, each needed until its subtree is composed. */
typedef struct working_level {
    arena memory;
    size_t prims;
    bool is_instance; /* the prim, or the ancestor, that is being composed */
} working_level;

typedef struct composer {
    arena *memory; /* the stage's */
    usd_document *document;
    diagnostics *report;
    const usd_mask *mask; /* NULL for the whole stage */
    double start_time;

    working_level levels[PRIM_DEPTH_LIMIT + 1]; /* [depth] */
    arena *working;                             /* the level of the prim being composed */
    arena scratch;       /* emptied after each search for a variant selection */
    arena shared;        /* holds the next four, and their keys */
    string_map stacks;   /* of layer_stack */
    string_map contents; /* of prim_contents */
    string_map prototypes;
    string_map warned;

    size_t composed_prims;
    size_t prims; /* with those beneath instances */
    /* Steps so far whose outcome may depend on more than a prim's own arcs: implied classes,
     * variants of a target's ancestors, targets that lead nowhere, and path expressions. */
    size_t context_uses;
    size_t opinions; /* index nodes, specs and list items visited so far */
} composer;

/* Frees all that the stage does not refer to. */
void composer_free(composer *state);

/* Fails once the stage has too many prims or opinions, which stops arcs that multiply. */
MUST_CHECK heddle_status composer_check_size(const composer *state, usd_place place,
                                             const char *path);

/* Warns "file:line: path: problem", once for a place and problem however many prims share it. */
MUST_CHECK heddle_status composer_warn(composer *state, usd_place place, const char *path,
                                       const char *format, ...) PRINTF_LIKE(4);

/* Appends the bytes of a pointer or a number to the key of a string_map, with no zero among them.
 */
void key_append(text *key, const void *data, size_t bytes);
#define KEY_APPEND(key, value) key_append((key), (const void *)&(value), sizeof(__typeof__(value)))

#endif
