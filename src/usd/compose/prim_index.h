/* A prim's index: the tree of sites that hold opinions about it.
 *
 * A site is a path in a layer stack. The root is the prim's own path in the stage's stack, and
 * each other node is reached by an arc. A node is stronger than its children, and they are kept
 * strongest first, so a depth-first walk meets opinions in order of strength. Nodes live
 * in the composer's working memory. */
#ifndef USD_PRIM_INDEX_H
#define USD_PRIM_INDEX_H

#include "usd/compose/site.h"

/* Strongest first. */
typedef enum arc_kind { ARC_ROOT, ARC_REFERENCE, ARC_PAYLOAD } arc_kind;

/* Takes paths at or beneath `source` in a node's stack to `target` in its parent's. */
typedef struct path_mapping {
    const char *source, *target;
    bool keeps_others; /* an arc inside one stack leaves all other paths as they are */
} path_mapping;

typedef struct index_node {
    arc_kind arc;
    bool is_ancestral; /* the arc is written on an ancestor of the site that it leaves */
    const layer_stack *stack;
    const char *path;
    /* An arc to "/A/B/C" first indexes "/A", with "/B/C" pending; otherwise this is "". */
    const char *pending;
    path_mapping to_parent;
    site_spec *specs; /* [spec_count], strongest first */
    size_t spec_count;
    struct index_node *parent, *first_child, *next_sibling;
} index_node;

/* The index of the pseudo-root. */
index_node *index_create(composer *state, const layer_stack *stack);
/* The index of a child prim, holding only the arcs of its ancestors. */
index_node *index_descend(composer *state, const index_node *parent, const char *name);
/* Follows the arcs written on the prim itself. */
MUST_CHECK heddle_status index_add_arcs(composer *state, index_node *root);
/* Prepares an index for its prim's children. Beneath an instance, only what the instance's own
 * arcs bring in counts, so this drops its other opinions. */
MUST_CHECK heddle_status index_apply_instancing(composer *state, index_node *top);

/* The next weaker node, or NULL. */
index_node *index_next(const index_node *node);
/* The strongest opinion on a boolean field, in the node or beneath it. */
bool index_flag(const index_node *node, const char *name, bool fallback);
/* A path in the node's stack as a path on the stage; NULL if an arc does not reach it. */
const char *index_map_to_stage(arena *memory, const index_node *node, const char *path);

#endif
