/* What each environment shows: which prims are visible, and which of its meshes each has. */
#ifndef SENSORS_KNOBS_SHOWING_KERNEL_H
#define SENSORS_KNOBS_SHOWING_KERNEL_H

#include "sensors/tables.kernel.h"

#define SHOWING_NONE 0xffffffffU

/* Zeroed, everything is visible. */
typedef struct visibility_rows {
    table_rows shown;         /* uint32 [entity]: the prim's own visibility */
    const uint32_t *above;    /* [entity] its parent, or SHOWING_NONE */
    const uint32_t *entities; /* of each instance, or of each light */
} visibility_rows;

KERNEL_FUNCTION bool is_visible(const visibility_rows *rows, uint64_t env, uint32_t row) {
    uint32_t entity = rows->entities ? rows->entities[row] : SHOWING_NONE;
    KERNEL_ROLLED
    while (entity != SHOWING_NONE && *TABLE_ROW(uint32_t, rows->shown, env, entity)) {
        entity = rows->above[entity];
    }
    return entity == SHOWING_NONE;
}

/* Zeroed, each instance shows itself. */
typedef struct choice_rows {
    table_rows chosen;       /* uint32 [choice] */
    const uint32_t *choices; /* [instance] 1 + its choice, or 0 */
    const uint32_t *firsts;  /* [choice] of its options */
    const uint32_t *options; /* each an alternative, or SHOWING_NONE for the instance itself */
} choice_rows;

/* SHOWING_NONE if the instance shows itself. */
KERNEL_FUNCTION uint32_t chosen_alternative(const choice_rows *rows, uint64_t env,
                                            uint32_t instance) {
    uint32_t choice = rows->choices ? rows->choices[instance] : 0;
    return choice ? rows->options[rows->firsts[choice - 1] +
                                  *TABLE_ROW(uint32_t, rows->chosen, env, choice - 1)]
                  : SHOWING_NONE;
}

#endif
