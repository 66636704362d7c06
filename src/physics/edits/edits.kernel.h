/* Finding what users have written to the rigid.* rows, by comparing them with a copy. */
#ifndef PHYSICS_EDITS_EDITS_KERNEL_H
#define PHYSICS_EDITS_EDITS_KERNEL_H

#include "physics/state.kernel.h"

/* A link's rows, in the order of their fields. */
enum { ROW_POSITION, ROW_ORIENTATION, ROW_LINEAR, ROW_ANGULAR, LINK_ROWS };

/* A bit for each row, and one more. */
#define POSE_ROWS 3U
#define VELOCITY_ROWS 12U
#define IS_WEIGHED 16U /* its mass has been set through its position's w */

/* Where a changed w of a position is a new inverse mass. */
typedef enum weighing { WEIGHS_NOTHING, WEIGHS_UNMOVED, WEIGHS_ALL } weighing;

typedef struct edit_parameters {
    uint64_t item_count;
    physics_state state;
    model_tables tables;
    model_counts counts;
    uint32_t weighs; /* a weighing */
    /* Makes each velocity's w -0 while a pass runs. That equals 0, and storing a velocity with a
     * plain 0 shows, even if the numbers are those that were there. */
    uint32_t marks_velocities;
    /* The write is of one tensor. The others' rows are then stale, and say nothing of the dofs. */
    uint32_t is_copy;

    padded_vector *copies;        /* [env, copied_vectors]: the arrays of an edited_env, in turn */
    const float *authored_masses; /* [link] */
    /* Each a link plus 1, or 0. */
    volatile uint32_t *unsound_link, *unweighed_link;
} edit_parameters;

KERNEL_FUNCTION uint64_t copied_vectors(const model_counts *counts) {
    uint64_t links = counts->links;
    return 2 * links * LINK_ROWS + (links + 2 * (uint64_t)counts->dofs + 3) / 4;
}

/* Before a write. An item is one link of one environment. */
KERNEL_DECLARE(remember_links);
/* After it. An item is one tree of one environment. */
KERNEL_DECLARE(adopt_links);

#endif
