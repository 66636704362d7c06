/* Prepares the scratch memory of a rehearsal, and finds out what the user's kernel did to it. */
#ifndef NODES_CHECKS_REHEARSAL_KERNEL_H
#define NODES_CHECKS_REHEARSAL_KERNEL_H

#include "device/kernel.h"

enum { REHEARSAL_ITEM_BYTES = 32 };

typedef enum rehearsal_job {
    REHEARSAL_COPY,           /* `first` to `target` */
    REHEARSAL_FILL,           /* `target` with lanes that hold `fill` */
    REHEARSAL_FIND_UNWRITTEN, /* `first` was filled with 0, and `second` with 1 */
    REHEARSAL_FIND_CHANGED,   /* `second` was a copy of `first` */
    REHEARSAL_PUBLISH         /* merges the tallies into `flags` */
} rehearsal_job;

/* Counts come first, and add up. The rest merge by their maximum, so zero means none: an end is one
 * past the last, and a start is kept as its complement. */
typedef enum tally_word {
    TALLY_FOUND,   /* elements that are unwritten, or changed */
    TALLY_OVERRUN, /* elements written past the end */
    TALLY_FOUND_START,
    TALLY_FOUND_END,
    TALLY_FOUND_COLUMN_START,
    TALLY_FOUND_COLUMN_END,
    TALLY_OTHER_START, /* of the elements that are not found */
    TALLY_OTHER_END,
    TALLY_OTHER_COLUMN_START,
    TALLY_OTHER_COLUMN_END,
    TALLY_WORDS
} tally_word;

typedef struct rehearsal_parameters {
    uint64_t item_count;
    uint8_t *target;
    const uint8_t *first, *second;
    uint32_t *tallies; /* [parts][TALLY_WORDS] */
    volatile uint32_t *flags[TALLY_WORDS];
    uint32_t job, fill;
    uint32_t bytes; /* of `target`; or, to search, of the elements and the guard after them */
    uint32_t lane_bytes, element_bytes; /* the first is a power of two */
    uint32_t elements, columns, parts;
} rehearsal_parameters;

KERNEL_DECLARE(rehearse);

#endif
