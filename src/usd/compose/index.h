/* A prim's index: the tree of sites that hold opinions about it.
 *
 * The root is the prim's own path in the stage's stack, and each other node is reached by an arc. A
 * node is stronger than its children, and they are kept strongest first, so a depth-first walk
 * meets opinions in order of strength. An index lives in the composer's working memory. */
#ifndef USD_COMPOSE_INDEX_H
#define USD_COMPOSE_INDEX_H

#include "usd/compose/site.h"

/* Strongest first. */
typedef enum arc_kind {
    ARC_ROOT,
    ARC_INHERIT,
    ARC_VARIANT,
    ARC_RELOCATE,
    ARC_REFERENCE,
    ARC_PAYLOAD,
    ARC_SPECIALIZE
} arc_kind;

typedef struct index_node index_node;

typedef struct arc {
    arc_kind kind;
    index_node *parent;
    index_node *origin; /* the node that implies it; `parent` if it is written there */
    path_map map;       /* outwards, to the parent */
    int depth;          /* of the prim that it is written on: the parent's, or an ancestor */
    int order;          /* in the list that it is written in */
    usd_place place;
    bool names_prim; /* false for a reference to the default prim */
} arc;

struct index_node {
    site at; /* first, so that a site of an index leads back to its node */
    arc via;
    path_map to_root; /* set when the index is complete */
    int depth;        /* the names in the site's path */
    /* 0 if the site's opinions count. Else only those of its ancestors with shorter paths do. */
    int muted_from;
    bool is_ancestral; /* it is there because of an arc on an ancestor */
    bool is_culled;    /* neither it nor a node beneath it will ever hold an opinion */
    bool has_clips;    /* here or on an ancestor: they give values even where there is no spec */
    bool is_needed;    /* by the indexes of the prim's children */
    unsigned tasks;    /* a bit for each task_kind still to be done */
    struct variant_choice *choices;
    index_node *first_child, *next_sibling;
    index_node *copy; /* while the index is being copied */
};

/* Its nodes in the order they were added; the first is the root. */
typedef ARRAY(index_node *) prim_index;

/* ---- Building: indexer.c ---- */

/* The index of the pseudo-root. */
prim_index index_of_stage(composer *state, const layer_stack *stack);
/* The index of a child prim, holding only the arcs of its ancestors. */
prim_index index_of_child(composer *state, const prim_index *parent, const char *name);
/* Follows the arcs written on the prim itself, and all that they imply. */
MUST_CHECK heddle_status index_complete(composer *state, prim_index *index);

/* ---- Nodes: index.c ---- */

/* A node with no arc. */
index_node *node_create(composer *state, const layer_stack *stack, const char *path);
/* Moves the node to a child of its prim. */
void node_descend(composer *state, index_node *node, const char *name);
/* Sets aside the node's opinions here and beneath, if they count so far. */
void node_mute(index_node *node);
/* Sets aside all opinions of the node and those beneath it. */
void node_cull(index_node *node);
/* The next weaker node, or NULL. With `top`, only among those beneath it. */
index_node *node_next(const index_node *node, const index_node *top);
/* The same, passing over the node's own descendants. */
index_node *node_after(const index_node *node, const index_node *top);
/* How many levels the node has descended since its arc was written. */
int node_descent(const index_node *node);
/* Its path when its arc was written. */
const char *node_first_path(arena *memory, const index_node *node);
/* From the node's paths to those of the root of its tree. */
path_map node_map_to_root(arena *memory, const index_node *node);

/* "choice" if the path ends in "{set=choice}", and else NULL. */
const char *variant_selected(arena *memory, const char *path, const char *set);

/* The specs of a stack at a path, strongest first. */
size_t find_specs(composer *state, const layer_stack *stack, const char *path,
                  const site_spec **specs);
/* The items of a list-edited field, composed over one site's specs. */
name_table compose_list(composer *state, const site_spec *specs, size_t count, const char *name);
/* The strongest opinion on a boolean field. */
bool index_flag(const prim_index *index, const char *name, bool fallback);
/* The nodes whose opinions count. */
site_list index_sites(arena *memory, const prim_index *index);

static inline bool is_class_arc(arc_kind kind) {
    return kind == ARC_INHERIT || kind == ARC_SPECIALIZE;
}

static inline bool same_site(const index_node *node, const layer_stack *stack, const char *path) {
    return node->at.stack == stack && string_equal(node->at.path, path);
}

/* ---- Strength: strength.c ---- */

/* Negative if the first of two nodes of one index is the stronger. */
int compare_in_tree(composer *state, const index_node *first, const index_node *second);
/* Links a node among the children of its arc's parent. */
void node_attach(composer *state, index_node *node);
/* Specializes are weaker than all else, so each counts through a copy beneath the root. */
bool is_lifted(const index_node *node);
/* The nearest node above a chain of classes that inherit from each other. `first_class` becomes the
 * class that it inherits. */
index_node *heir_of(index_node *class_node, index_node **first_class);

/* ---- Instances: instances.c ---- */

/* Whether it is instanceable, and has an arc of its own. */
bool index_is_instance(const prim_index *index);
/* Mutes what the descendants of an instance may not see. */
MUST_CHECK heddle_status index_mute_unshared(composer *state, const prim_index *index);

#endif
