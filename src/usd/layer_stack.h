/* A layer with its sublayers. */
#ifndef USD_LAYER_STACK_H
#define USD_LAYER_STACK_H

#include "usd/composer.h"

/* There is one for each root layer, so stacks compare by address. */
typedef struct layer_stack {
    const layer *root;
    ARRAY(const spec *) pseudo_roots; /* one for each layer, strongest first */
} layer_stack;

MUST_CHECK heddle_status layer_stack_open(composer *state, const char *file,
                                          bool needs_default_prim, const layer_stack **result);

#endif
