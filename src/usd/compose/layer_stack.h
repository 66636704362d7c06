/* A layer with its sublayers. */
#ifndef USD_COMPOSE_LAYER_STACK_H
#define USD_COMPOSE_LAYER_STACK_H

#include "usd/compose/relocations.h"

typedef struct stacked_layer {
    const layer *source;
    time_mapping time; /* to the stack's root layer, with their timeCodesPerSecond allowed for */
} stacked_layer;

/* There is one for each root layer and set of variables, so stacks compare by address. */
typedef struct layer_stack {
    const layer *root;
    ARRAY(stacked_layer) layers; /* strongest first */
    name_table variables;        /* of field: the expressionVariables in force */
    /* The nearest stack, on the way from the stage to this one, that adds a variable. */
    const struct layer_stack *variables_owner;
    relocation_table relocations;
} layer_stack;

MUST_CHECK heddle_status layer_stack_of_stage(composer *state, const layer_stack **result);
/* The stack that an arc from `referrer` leads to. */
MUST_CHECK heddle_status layer_stack_open(composer *state, const layer_stack *referrer,
                                          const char *file, bool needs_default_prim,
                                          const layer_stack **result);

/* The asset of a sublayer or an arc that `owner` writes, with an expression evaluated. NULL if it
 * has none, or its expression gives none. */
MUST_CHECK heddle_status layer_stack_asset(composer *state, const layer_stack *stack,
                                           const layer *owner, const list_item *item,
                                           const char **asset);
/* From the time of `target` to that of `owner`, which names it in `item`. */
MUST_CHECK heddle_status layer_time_mapping(const layer *owner, const list_item *item,
                                            const layer *target, time_mapping *time);
double layer_time_codes_per_second(const layer *source);

#endif
