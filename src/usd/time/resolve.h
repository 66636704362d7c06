/* Finds which opinions give an attribute its values. */
#ifndef USD_TIME_RESOLVE_H
#define USD_TIME_RESOLVE_H

#include "usd/compose/site.h"

/* The value clips of a prim and its ancestors. They live in the stage's memory. */
typedef struct clip_sets clip_sets;
/* Time samples, a spline or clips, with their way to the stage's time. */
typedef struct animation animation;

/* Holds nothing of the sites or the prim. So prims with the same specs and time mappings, and no
 * clips, can share it. */
typedef struct resolved_value {
    const usd_value *at_default; /* NULL if there is none, or it is blocked */
    const usd_value *at_start;   /* at the stage's start time */
    const animation *animation;  /* NULL if a default gives the value at every time */
    usd_place place;             /* of the opinion that gives `at_start` */
} resolved_value;

/* Adds the prim's own clips to those of its parent, which `*clips` holds. NULL means none. */
MUST_CHECK heddle_status resolve_clips(composer *state, const char *prim_path,
                                       const site_list *sites, const clip_sets **clips);

/* `result` arrives zeroed, but for the place of the strongest spec. The prim needs only its path,
 * type, schemas and clips. */
MUST_CHECK heddle_status resolve_value(composer *state, const usd_prim *prim,
                                       const site_list *sites, const char *name,
                                       resolved_value *result);

#endif
