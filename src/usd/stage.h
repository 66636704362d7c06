/* The composed stage: the structures behind the front header, and how they are filled. */
#ifndef USD_STAGE_H
#define USD_STAGE_H

#include "usd/compose/prim_index.h"
#include "usd/time/resolve.h"

/* A spec, and the node that says how its paths reach the stage. */
typedef struct opinion {
    const spec *source;
    const index_node *node; /* valid only while its prim is being composed */
    const struct opinion *weaker;
} opinion;

struct usd_property {
    const char *name;
    opinion strongest;
    resolved_value value;
    const string_list *targets; /* NULL if there are none */
};

struct usd_prim {
    const char *name;
    const char *path;
    const char *type_name;
    usd_place place;
    bool is_concrete, is_instanceable, is_instance;
    const clip_sets *clips;
    ARRAY(usd_variant_set) variant_sets;
    string_list api_schemas;
    const usd_prim *parent;
    name_table children;   /* of usd_prim */
    name_table properties; /* of usd_property */
};

struct usd_stage {
    arena memory;
    composer state; /* here so that closing frees it, however opening ended */
    usd_prim root;
    double meters_per_unit, kilograms_per_unit, time_codes_per_second;
    char up_axis;
};

/* A prim's opinions, weakest first: the order in which lists and names build up. */
typedef ARRAY(opinion) opinion_list;

/* Composes every prim beneath the pseudo-root. */
MUST_CHECK heddle_status compose_prims(composer *state, const layer_stack *stack, usd_prim *root);
MUST_CHECK heddle_status compose_properties(composer *state, const opinion_list *opinions,
                                            const site_list *sites, usd_prim *prim);

#endif
