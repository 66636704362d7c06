/* What indexing finds for a prim, and value resolution reads: where its opinions are. */
#ifndef USD_COMPOSE_SITE_H
#define USD_COMPOSE_SITE_H

#include "usd/compose/layer_stack.h"

typedef struct site_spec {
    const spec *source;
    size_t layer; /* its position in the stack */
} site_spec;

/* A path in a layer stack. */
typedef struct site {
    const layer_stack *stack;
    const char *path; /* a variant selection is an element of its own: "/Car/{paint=red}/Door" */
    const char *prim_path;  /* the same without selections: "/Car/Door" */
    const site_spec *specs; /* [spec_count], strongest first */
    size_t spec_count;      /* may be 0, where a clip of an ancestor can still give values */
    time_mapping time;      /* from the stack's root layer to the stage */
} site;

/* Strongest first. It lives in the composer's working memory. */
typedef ARRAY(const site *) site_list;

static inline time_mapping site_layer_time(const site *owner, size_t position) {
    return time_mapping_chain(owner->time, owner->stack->layers.items[position].time);
}

#endif
