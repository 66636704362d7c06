/* Copies between the places where settings are kept and the rows of a user's array. */
#ifndef SENSORS_KNOBS_TURN_KERNEL_H
#define SENSORS_KNOBS_TURN_KERNEL_H

#include "sensors/tables.kernel.h"

/* See `knob`. */
typedef struct knob_limits {
    uint32_t choices, rule;
    float least, most;
} knob_limits;

typedef struct knob_place {
    uint32_t *first;    /* in the first environment */
    uint32_t stride;    /* words from one environment to the next */
    uint32_t column;    /* which of the binding's targets feeds it */
    knob_limits limits; /* those of all the column's places at once */
    uint32_t notes_writes;
} knob_place;

enum {
    TURN_READ,  /* an item is a row */
    TURN_CHECK, /* an item is one place of one env; with indices, one of `widest` for each */
    TURN_WRITE,
    TURN_FORGET /* an item is one place of one env, whose note it clears */
};

/* Words that tell the host of a refusal. */
enum { ALARM_INDEX, ALARM_ROW /* 1 + the row */, ALARM_WAS_WHOLE, ALARM_COUNT };

typedef struct turn_parameters {
    uint64_t item_count;
    const knob_place *places; /* [place_count], by column */
    const uint32_t *firsts;   /* [column_count + 1] where each column's places begin */
    void *array;              /* [env, column_count, count] */
    const uint8_t *mask;      /* [env, column_count], or NULL */
    const void *indices;      /* of the array's rows, or NULL */
    uint32_t *verdict;        /* non-zero if the check failed; NULL if there is none */
    volatile uint32_t *alarms;
    uint64_t envs;
    uint32_t place_count, column_count, widest, count;
    uint32_t work, value_bytes, index_bytes;
    uint32_t unused;
} turn_parameters;

enum { FILL_MAX_WORDS = 16 };

/* Gives environments the same words. An item is one word of one env. */
typedef struct fill_parameters {
    uint64_t item_count;
    uint32_t *first;
    const uint32_t *source; /* or NULL for `words` */
    const uint8_t *mask;    /* [env], or NULL */
    uint64_t stride, count;
    uint32_t words[FILL_MAX_WORDS];
} fill_parameters;

/* `numbers` are finite. */
KERNEL_FUNCTION bool rule_allows(uint32_t rule, const float *numbers) {
    switch (rule) {
    case KNOB_ASCENDING:
        return numbers[0] < numbers[1];
    case KNOB_QUATERNION:
        return fabsf(numbers[0]) + fabsf(numbers[1]) + fabsf(numbers[2]) + fabsf(numbers[3]) >
               1e-15F;
    case KNOB_AFFINE:
        return 1 + numbers[3] == 1 && 1 + numbers[7] == 1 && 1 + numbers[11] == 1 &&
               1 + numbers[15] == 2;
    default:
        return true;
    }
}

KERNEL_FUNCTION bool limits_allow(const knob_limits *limits, const float *numbers, uint32_t count) {
    KERNEL_ROLLED
    for (uint32_t index = 0; index < count; index++) {
        float number = numbers[index];
        if (!(number >= limits->least && number <= limits->most && fabsf(number) < INFINITY)) {
            return false;
        }
    }
    return rule_allows(limits->rule, numbers);
}

KERNEL_DECLARE(turn_knobs);
KERNEL_DECLARE(fill_knobs);

#endif
