/* What no environment changes: the tables that kernels walk. Indices of bodies and trees are the
 * scene's. */
#ifndef PHYSICS_MODEL_KERNEL_H
#define PHYSICS_MODEL_KERNEL_H

#include "physics/collision/solid.kernel.h"

/* In place of an index: the world, or nothing. */
#define NO_INDEX 0xffffffffU
#define AXIS_BITS 4U

enum {
    FIRST_TURN = 3, /* a joint's axes 0 to 2 slide along x, y and z, and 3 to 5 turn about them */
    AXIS_COUNT = 6,
    QUAD = 4 /* the solver takes slots this many at a time */
};

/* A slot is one unknown velocity. A joint has one for each dof. A free root has six: the velocity
 * of its centre of mass, then its angular velocity, both in the world. */
typedef enum link_kind {
    LINK_FREE,
    LINK_FIXED, /* a root that stays where it is put */
    LINK_KINEMATIC,
    LINK_JOINTED /* to its parent or the world, by 0 to 6 dofs */
} link_kind;

/* Where a joint sits, and how its angles are measured. */
typedef struct joint_frames {
    pose frames[2];   /* in the two bodies */
    uint8_t order[3]; /* of the turns: each of 0, 1 and 2, with a locked one in the middle */
    uint8_t is_ball;
} joint_frames;

typedef struct KERNEL_ALIGNED link_model {
    uint32_t parent, first_child, next_sibling, kind;
    uint32_t first_slot, slot_count, first_dof, tree;
    uint32_t axes;        /* the joint's axis of each slot, AXIS_BITS apiece from the lowest */
    joint_frames joint;   /* frames[0] is the parent's, whichever way the joint was authored */
    float sign;           /* -1 if the parent is the joint's body 1; the dofs then run backwards */
    uint16_t spins_alone; /* it has no child, and turns freely about its centre or a fixed point */
    uint16_t is_animated; /* a kinematic root that has a target even when its flag is clear */
    float linear_damping, angular_damping;
    float max_linear_velocity, max_angular_velocity, max_depenetration_velocity;
    uint32_t weld; /* shared by links that cannot move apart; NO_INDEX if it has no slot above it */
} link_model;

enum { DRIVE_KIND_ACCELERATION = 2 };

typedef struct KERNEL_ALIGNED dof_model {
    uint32_t link, slot;
    uint32_t axis;  /* of the joint */
    uint32_t drive; /* a scene_drive */
} dof_model;

typedef struct KERNEL_ALIGNED tree_model {
    uint32_t first_quad, quad_count; /* its slots, padded */
    uint32_t first_link, link_count;
    uint32_t first_dof, dof_count;
    /* Of the whole tree as authored: the scale by which a constraint counts as having no effect. */
    float inverse_mass, inverse_inertia;
} tree_model;

/* Shapes are the scene's colliders in another order: those that no slot moves first, and in both
 * parts the large ones first, then by link. */
typedef struct KERNEL_ALIGNED shape_model {
    solid form;
    pose placed; /* in the link or the world */
    uint32_t link;
    uint32_t collider; /* its index in the scene and in the collider.* tensors */
    uint32_t group;
    uint8_t friction_mixing, restitution_mixing; /* each a scene_mixing */
    uint8_t collides_with_own_tree, is_large;
    uint32_t weld;
} shape_model;

typedef struct shape_pair {
    uint32_t high, low;
} shape_pair;

KERNEL_FUNCTION uint64_t pair_key(shape_pair pair) {
    return (uint64_t)pair.high << 32U | pair.low;
}

/* A joint that is held by constraints: one that closes a loop, or the cone of a ball. */
typedef struct loop_model {
    uint32_t links[2];
    joint_frames joint;
    uint32_t source; /* the scene's joint */
} loop_model;

/* A dof of a coupling or a fixed tendon. */
typedef struct term_model {
    uint32_t dof;
    float factor;
} term_model;

/* A point of a spatial tendon. */
typedef struct attachment_model {
    uint32_t link;
    vector3 position; /* in the link */
    float factor;     /* on the distance from the attachment before */
} attachment_model;

/* A tie is a constraint on one number, other than a dof's own. The kind says what is measured. */
typedef enum tie_kind {
    TIE_COUPLING,     /* the sum of terms [first, first + count) */
    TIE_FIXED_TENDON, /* the same */
    TIE_PATH,         /* the length through attachments [first, first + count) */
    TIE_AXIS,         /* axis `count` of loop `first` */
    TIE_DISTANCE,     /* between the frames of loop `first` */
    TIE_CONE          /* the swing of axis `count` of loop `first`, less what its cone allows */
} tie_kind;

/* In radians. The kernel divides by a cone's angles. */
#define NARROWEST_CONE 1e-4F

typedef enum tie_role {
    ROLE_PLAIN,
    ROLE_LIMIT,      /* of a tendon's or a loop's ties, the one for its limits */
    ROLE_HARD_LIMIT, /* the same, but strict while it has no stiffness */
    ROLE_ACTUATOR,   /* `tendon` is the actuator, whose law replaces the numbers */
    ROLE_DRIVE       /* of a loop: it pulls towards its tie_target, and is idle with no gains */
} tie_role;

/* Keeps the number within `limits`: strictly if the gains are 0, and else by a spring. From
 * TIE_PATH on, each environment has its own tie_settings, which start from these. */
typedef struct tie_model {
    uint32_t kind, first, count;
    uint32_t trees[2];
    uint32_t tendon; /* whose row of the tendon tensor replaces the numbers below */
    uint32_t role;
    float limits[2]; /* for a cone, its two angles */
    float stiffness, damping, target_velocity, max_force;
    uint32_t drives_acceleration;
} tie_model;

enum { FOLLOWS_AT_ONCE, FOLLOWS_BY_FILTER, FOLLOWS_BY_EXACT_FILTER, FOLLOWS_BY_INTEGRAL };

/* See scene_actuator. */
typedef struct actuator_model {
    vector3 gain, bias;
    float gear; /* 0 if it does nothing */
    float force_limits[2];
    float per_position, per_velocity; /* a servo's control for a unit of its dofs' targets */
    uint32_t tie;                     /* NO_INDEX for the motor of a dof_aid */
    uint32_t dynamics;                /* a scene_dynamics */
    float time_constant, activation_limits[2];
} actuator_model;

/* A passive spring, and an actuator whose force depends on its control alone. */
typedef struct dof_aid {
    float stiffness, rest;
    uint32_t motor; /* or NO_INDEX */
} dof_aid;

typedef struct model_tables {
    const link_model *links;
    const dof_model *dofs;
    const tree_model *trees;
    const shape_model *shapes;
    const loop_model *loops;
    const term_model *terms;
    const attachment_model *attachments;
    const tie_model *ties;
    const uint32_t *level_starts;  /* [level + 1] into `level_links` */
    const uint32_t *level_links;   /* the links, by their depth in their trees */
    const shape_pair *candidates;  /* in a small world, all that may collide; sorted */
    const shape_pair *filtered;    /* sorted */
    const uint8_t *groups_collide; /* [group, group] */
    solid_tables solids;
    const actuator_model *actuators;
    const dof_aid *aids; /* [dof] */
} model_tables;

typedef struct model_counts {
    uint32_t links, dofs, trees, shapes, ties, fixed_tendons, spatial_tendons;
    uint32_t levels, quads, candidates, filtered, groups;
    uint32_t contacts; /* the capacity of one environment */
    uint32_t kinematic_links, loops, terms, attachments;
    uint32_t actuators, aids; /* all dofs have aids, or none */
    uint32_t tie_settings;    /* all ties have them, or none */
    uint32_t spare_ties;      /* the last ties: drives and limits that loops may be given later */
} model_counts;

#endif
