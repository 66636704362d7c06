/* The composed stage: the structures behind the front header, and how they are filled. */
#ifndef USD_STAGE_H
#define USD_STAGE_H

#include "usd/compose/index.h"
#include "usd/time/resolve.h"

typedef struct opinion {
    const spec *source;
    const struct opinion *weaker;
} opinion;

struct usd_property {
    const char *name;
    opinion strongest;
    resolved_value value;
    size_t link;                /* 0, or 1 + its position among the linked properties */
    const string_list *targets; /* NULL if there are none */
};

/* What follows from a prim's specs alone, so that all prims with those specs share it. */
typedef struct prim_contents {
    const char *type_name;
    string_list api_schemas;
    ARRAY(const spec *) specs; /* strongest first */
    name_table properties;     /* of usd_property */
    /* Those with targets or path expressions, which depend on where the prim is. Each prim has its
     * own copies. */
    ARRAY(const usd_property *) linked;
} prim_contents;

typedef ARRAY(usd_variant_set) variant_set_list;

/* The prims beneath an instance repeat those beneath an earlier one with the same arcs. */
typedef struct mirror {
    arena *memory; /* the stage's */
    const char *from, *to;
} mirror;

struct usd_prim {
    const char *name;
    const char *path;
    const usd_prim *parent;
    const prim_contents *contents;
    usd_property *linked;                 /* [contents->linked.count] */
    const variant_set_list *variant_sets; /* NULL if there are none */
    const clip_sets *clips;
    usd_place place;
    name_table children; /* of usd_prim; ask prim_children() */
    /* Until the children are asked for: the prim whose children they repeat, and how. */
    const usd_prim *original;
    const mirror *mirror;
    bool is_def, is_concrete, is_instanceable, is_instance;
};

struct usd_stage {
    arena memory;
    composer state; /* here so that closing frees it, however opening ended */
    usd_prim root;
    double meters_per_unit, kilograms_per_unit, time_codes_per_second;
    char up_axis;
};

/* ---- compose/prims.c ---- */

/* Composes every prim beneath the pseudo-root. */
MUST_CHECK heddle_status compose_prims(composer *state, const layer_stack *stack, usd_prim *root);

/* ---- compose/children.c ---- */

typedef struct child_name {
    const char *name;
    usd_place place;
} child_name;

/* A table of child_name, in order. With `only`, it may leave out all other names. */
name_table compose_child_names(composer *state, const prim_index *index, const char *only);

/* ---- compose/contents.c ---- */

/* Sets `contents` and `linked`. */
MUST_CHECK heddle_status compose_contents(composer *state, const site_list *sites, usd_prim *prim);

/* ---- compose/targets.c ---- */

MUST_CHECK heddle_status compose_targets(composer *state, const site_list *sites,
                                         const char *prim_path, usd_property *property);

/* ---- compose/path_values.c ---- */

bool holds_path_expressions(const usd_property *property);
/* These two replace the values of a prim's own copy of a property, if it holds path expressions. */
MUST_CHECK heddle_status compose_path_expressions(composer *state, const site_list *sites,
                                                  const char *prim_path, usd_property *property);
void mirror_path_expressions(const mirror *how, usd_property *property);

/* ---- compose/variant_sets.c ---- */

MUST_CHECK heddle_status compose_variant_sets(composer *state, const prim_index *index,
                                              usd_prim *prim);

/* ---- compose/instances.c ---- */

/* Whether it has children, and its own arcs bring all that is written beneath it. */
bool has_only_shared_children(const prim_index *index);
/* Equal for two such prims if the prims beneath them are, but for their paths. With
 * `with_outside`, also if some of their targets lie outside the instance. */
const char *instance_key(composer *state, const prim_index *index, const usd_prim *prim,
                         bool with_outside);
/* Makes the children repeat those of another instance. */
void mirror_children(arena *memory, usd_prim *prim, const usd_prim *original);
/* The prim whose `children` are, or stand for, those of this one. */
const usd_prim *prim_original(const usd_prim *prim);
/* Makes the children of a mirror, if that has not been done. */
const name_table *prim_children(const usd_prim *prim);

#endif
