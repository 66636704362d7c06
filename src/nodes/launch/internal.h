/* What the files of the launcher share. */
#ifndef NODES_LAUNCH_INTERNAL_H
#define NODES_LAUNCH_INTERNAL_H

#include "nodes/node.h"

/* Neighbours in the step that are one launch. */
typedef struct launch_group {
    size_t first, count;
    /* The rest is for a count above 1. */
    size_t code;
    const char *name;
    image_route routes[PLAN_MAX_ARGUMENTS];
} launch_group;

/* Memory that intermediates take turns in. */
typedef struct loan {
    size_t bytes;
    device_buffer *buffer; /* NULL until it is needed */
    size_t end_of_use;     /* while a step is arranged: one past the last node that needs it */
} loan;

struct launcher {
    frame *owner;
    arena memory;
    fuser *fusions;
    ARRAY(node *) planned;

    /* Of all that the next two follow from; 0 if they are not to be trusted. */
    uint64_t signature;
    ARRAY(launch_group) groups;
    ARRAY(loan) loans;
    arena names_memory;

    ARRAY(device_buffer *) first_images; /* of the step before, if it checked fused nodes */
    fused_plan fused;                    /* of the group in hand */
};

/* ---- groups.c ---- */

/* Divides the planned nodes into groups, and notes on each node how it is launched. */
MUST_CHECK heddle_status groups_find(launcher *self, bool loads);
/* Fills `self->fused` with the nodes' present values and addresses. */
void group_gather(launcher *self, const launch_group *group);

/* ---- loans.c ---- */

/* Gives memory to each intermediate that the groups store, and takes it from the others. */
MUST_CHECK heddle_status loans_arrange(launcher *self, bool allocates);
void loans_release(launcher *self);

#endif
