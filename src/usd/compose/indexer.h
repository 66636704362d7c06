/* What the files that follow each kind of arc share.
 *
 * Arcs depend on each other: a variant may be selected across a reference, and may itself add one.
 * So each node keeps a set of tasks, and the indexer always does the most urgent in the index. */
#ifndef USD_COMPOSE_INDEXER_H
#define USD_COMPOSE_INDEXER_H

#include "usd/compose/index.h"

/* Most urgent first. Variants wait for every arc that could bring a selection. */
typedef enum task_kind {
    TASK_RELOCATES,
    TASK_IMPLIED_RELOCATES,
    TASK_REFERENCES,
    TASK_PAYLOADS,
    TASK_INHERITS,
    TASK_SPECIALIZES,
    TASK_LIFT_SPECIALIZES,
    TASK_IMPLIED_CLASSES,
    TASK_FIND_ANCESTRAL_VARIANTS,
    TASK_CHOOSE_ANCESTRAL_VARIANT,
    TASK_FIND_VARIANTS,
    TASK_CHOOSE_VARIANT,
    TASK_KIND_COUNT
} task_kind;

typedef struct arc_request {
    arc via;
    const layer_stack *stack;
    const char *path;
    bool is_muted;        /* the node only marks a place, or leads on to others */
    bool with_ancestors;  /* arcs on the target's ancestors reach it too */
    bool skips_duplicate; /* it adds nothing if the index has the site already */
} arc_request;

/* The target of an arc with ancestors is indexed by an inner indexer, from its root prim down. */
typedef struct indexer {
    composer *state;
    prim_index *index;
    const struct indexer *outer; /* NULL for the prim on the stage */
    const arc_request *request;  /* of the outer one */
    size_t *arcs;                /* followed for the prim on the stage */
    unsigned tasks;              /* the kinds that some node may have */
} indexer;

void add_task(indexer *work, index_node *node, task_kind kind);
/* `*added` is NULL if the arc adds nothing. */
MUST_CHECK heddle_status add_arc(indexer *work, const arc_request *request, index_node **added);
/* An arc written on the node's own prim. */
arc written_arc(arc_kind kind, index_node *node, size_t order, usd_place place);
/* Takes `path` to the node's prim, and then follows the relocations beneath that. */
path_map map_to_node(composer *state, const char *path, const index_node *node);
/* Puts the place and the kind of the arc before the message. */
heddle_status fail_arc(heddle_status status, const arc *failed);

/* ---- references.c ---- */

MUST_CHECK heddle_status follow_references(indexer *work, index_node *node);
MUST_CHECK heddle_status follow_payloads(indexer *work, index_node *node);
/* Fails if a reference or payload of the prim itself has found nothing. */
MUST_CHECK heddle_status check_targets(const indexer *work);

/* ---- classes.c ---- */

MUST_CHECK heddle_status follow_inherits(indexer *work, index_node *node);
MUST_CHECK heddle_status follow_specializes(indexer *work, index_node *node);
MUST_CHECK heddle_status lift_specializes(indexer *work, index_node *node);
MUST_CHECK heddle_status imply_classes(indexer *work, index_node *node);
void add_class_tasks(indexer *work, index_node *added);

/* ---- variants.c ---- */

MUST_CHECK heddle_status find_variant_sets(indexer *work, index_node *node);
MUST_CHECK heddle_status find_ancestral_variant_sets(indexer *work, index_node *node);
MUST_CHECK heddle_status choose_variant(indexer *work, index_node *node);
MUST_CHECK heddle_status choose_ancestral_variant(indexer *work, index_node *node);

/* ---- relocates.c ---- */

MUST_CHECK heddle_status follow_relocates(indexer *work, index_node *node);
MUST_CHECK heddle_status imply_relocates(indexer *work, index_node *node);
/* Whether a relocation has moved the prim away, so that nothing may be found at its path. */
bool is_moved_away(const prim_index *index);

#endif
