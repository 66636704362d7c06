/* A layer with its sublayers. */
#ifndef USD_LAYER_STACK_H
#define USD_LAYER_STACK_H

#include "usd/compose/composer.h"
#include "usd/time/mapping.h"

typedef struct stacked_layer {
    const layer *source;
    time_mapping time; /* to the stack's root layer, with their timeCodesPerSecond allowed for */
} stacked_layer;

/* There is one for each root layer, so stacks compare by address. */
typedef struct layer_stack {
    const layer *root;
    ARRAY(stacked_layer) layers; /* strongest first */
    name_table variables;        /* of field: the expressionVariables in force */
} layer_stack;

MUST_CHECK heddle_status layer_stack_of_stage(composer *state, const layer_stack **result);
MUST_CHECK heddle_status layer_stack_open(composer *state, const char *file,
                                          bool needs_default_prim, const layer_stack **result);

#endif
