/* The entity.* keys: the world poses of prims, and what users have changed of them.
 *
 * A prim's transform is its parent's times its own local one, which is authored, animated or, for a
 * body, simulated. A write is kept as an adjustment of the local transform, so it goes along with
 * whatever moves the parent. */
#ifndef SENSORS_ENTITIES_ENTITIES_KERNEL_H
#define SENSORS_ENTITIES_ENTITIES_KERNEL_H

#include "sensors/entities/posing.kernel.h"
#include "sensors/poses/riders.kernel.h"

enum { KEY_POSITION, KEY_ORIENTATION, KEY_SCALE, ENTITY_KEYS };

/* See scene_entity. */
#define ENTITY_HOLDS_SOLID 1U
#define ENTITY_HOLDS_FIXTURE 2U
#define ENTITY_IS_CARRIED 4U
#define ENTITY_IS_STEERED 8U /* a kinematic body that follows its animation */

enum { REFUSED_NUMBERS, REFUSED_COLLAPSE, REFUSED_STEERING, LEFT_FIXTURE, LEFT_SIZE };

/* What bindings put in place of an entity's local transform. */
typedef struct entity_posing {
    const pose_op *ops; /* NULL if none of them is bound */
    uint64_t op_count;
} entity_posing;

/* Which rows a launch draws: those beneath such an entity. */
typedef enum row_choice { DRAWS_CHANGED, DRAWS_PROPOSED, DRAWS_POSED } row_choice;

typedef struct KERNEL_ALIGNED entity_model {
    entity_posing posing;
    stance local;                  /* in the parent; for a body, its authored scale */
    uint32_t parent, body;         /* or MOTION_NONE */
    uint32_t first_step, end_step; /* of animation, which replaces `local`; or MOTION_NONE */
    uint32_t flags;
    uint32_t depth; /* how many are above it */
    uint32_t kind,
        row; /* its own row of a transform tensor, if that stands still; or MOTION_NONE */
} entity_model;

typedef struct KERNEL_ALIGNED adjustment {
    basis axes;         /* applied inside the local transform, and `scale` inside that */
    vector3 shift;      /* in the parent */
    vector3 scale;      /* kept apart, so that 0 loses no orientation */
    quaternion written; /* chooses the sign of the quaternion that is shown */
    uint32_t is_set;    /* else it changes nothing, whatever the rest holds */
} adjustment;

/* In a proposal's `is_set`. */
#define PROPOSES_REDRAWING 1U
#define PROPOSES_ADJUSTMENT 2U
#define PROPOSES_BODY_POSE 4U /* which is in `shift` and `written` */
#define PROPOSES_BODY_TURN 8U /* else its orientation keeps its bits, and so is no write */

/* A rider's row is written anew for each image. One of an instancer has no fixed offset. */
typedef enum row_motion { ROW_STANDS, ROW_RIDES, ROW_RIDES_IN_ENTITY } row_motion;

/* A row of a transform tensor. */
typedef struct KERNEL_ALIGNED entity_row {
    stance offset; /* in the entity */
    uint32_t entity, kind, row;
    uint32_t motion; /* a row_motion */
} entity_row;

typedef struct entity_parameters {
    uint64_t item_count;
    const entity_model *entities;
    const entity_row *rows; /* those that this launch draws */
    motion_tables motion;
    body_row *centers, *orientations; /* [env, body_count], like the mass frames */
    const pose *mass_frames;
    affine *transforms[RIDER_KIND_COUNT];               /* each [env, row_count], or NULL */
    body_row *keys[ENTITY_KEYS], *shadows[ENTITY_KEYS]; /* [env, entity_count], like the next two */
    adjustment *adjustments, *proposals;                /* NULL until the keys are bound */
    volatile uint32_t *alarm;
    const uint8_t *forgets; /* [env] where `forgotten` is forgotten, or NULL for all */
    uint32_t row_counts[RIDER_KIND_COUNT];
    uint32_t entity_count; /* in the keys */
    uint32_t body_count, drawn_count;
    uint32_t draws;                  /* a row_choice */
    uint32_t forgotten;              /* an entity */
    uint32_t first_moved, end_moved; /* the entities whose rows the host has just placed */
} entity_parameters;

/* An item is one entity of one environment, but in the last it is one of `rows`. */
#define ENTITY_KERNELS(ENTRY)                                                                      \
    ENTRY(show_entities)                                                                           \
    ENTRY(propose_entities)                                                                        \
    ENTRY(commit_entities)                                                                         \
    ENTRY(forget_entity)                                                                           \
    ENTRY(draw_entities)

#define DECLARE_ENTITY_KERNEL(name) KERNEL_DECLARE(name);
ENTITY_KERNELS(DECLARE_ENTITY_KERNEL)
#undef DECLARE_ENTITY_KERNEL

#endif
