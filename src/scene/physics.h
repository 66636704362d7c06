/* What UsdPhysics authors, as plain arrays.
 *
 * Lengths and masses are in stage units, times in seconds and angles in radians. No frame has a
 * scale: that is folded into sizes and offsets. What has no limit holds INFINITY. */
#ifndef SCENE_PHYSICS_H
#define SCENE_PHYSICS_H

#include "geometry/geometry.h"
#include "usd/usd.h"

/* In place of an index: the world, or nothing. */
#define SCENE_NONE UINT32_MAX

enum { SCENE_MAX_HULL_POINTS = HULL_MAX_POINTS };

/* Bodies are listed tree by tree, and within a tree depth first, so each follows its parent. */
typedef struct scene_body {
    const usd_prim *prim;
    pose placed;              /* world from body */
    vector3 linear_velocity;  /* of the centre of mass, in the world */
    vector3 angular_velocity; /* in the world */
    float mass;               /* above 0, like the inertia */
    pose mass_frame;          /* in the body: the centre of mass, and the principal axes */
    vector3 inertia;          /* about those axes */
    float linear_damping, angular_damping;           /* per second */
    float max_linear_velocity, max_angular_velocity; /* of a free root */
    float max_depenetration_velocity;
    bool is_kinematic; /* then it is the root of its tree */
    bool ignores_gravity;
    const struct scene_motion *motion; /* of its prim, or NULL; only a kinematic body follows it */
    uint32_t tree;
    uint32_t parent; /* SCENE_NONE for a root */
    uint32_t joint;  /* to the parent, or from a root to the world; SCENE_NONE if there is none */
} scene_body;

/* Bodies that joints connect, loops aside. A lone body is a tree of one. */
typedef struct scene_tree {
    uint32_t first_body, body_count;
    const usd_prim *articulation; /* has the PhysicsArticulationRootAPI; NULL if none does */
    bool collides_with_itself;
} scene_tree;

/* The axes of a joint's frame. */
enum { JOINT_SLIDE_X, JOINT_TURN_X = 3, JOINT_AXIS_COUNT = 6 };

/* Effort = stiffness * position error + damping * velocity error, per radian or stage unit. */
typedef enum scene_drive { DRIVE_NONE, DRIVE_FORCE, DRIVE_ACCELERATION } scene_drive;

typedef struct scene_joint_axis {
    bool moves; /* the rest is for axes that do */
    float limits[2];
    scene_drive drive;
    float stiffness, damping, target_position, target_velocity, max_force;
    float drive_model[3]; /* speed per effort (0), top speed (INFINITY), effort per speed (0) */
    float max_velocity, armature;
    float friction[3];               /* static and dynamic effort; effort per speed */
    bool has_position, has_velocity; /* if not, it follows from the bodies */
    float position, velocity;
    float spring_stiffness, spring_position; /* of a passive spring, beside the drive */
    float reference; /* the position that the frames, as authored, stand for */
} scene_joint_axis;

/* Frame 1 is frame 0, moved along the axes that slide and then turned about X, Y and Z in turn.
 * A ball instead turns by the rotation vector that its three angles make up. */
typedef struct scene_joint {
    const usd_prim *prim;
    uint32_t bodies[2]; /* as authored, so either may be the parent; SCENE_NONE for the world */
    pose frames[2];     /* in those bodies */
    scene_joint_axis axes[JOINT_AXIS_COUNT];
    bool is_ball;
    bool closes_loop; /* it is no body's `joint` */
    /* Of a ball: how far `cone_axis` may swing about the next axis, and about the one after. */
    uint32_t cone_axis;
    float cone_angles[2];
    /* A distance joint closes a loop, and all its axes move. */
    bool is_distance;
    float distance_limits[2];
    float distance_stiffness, distance_damping; /* beyond the limits; both 0 if they are hard */
} scene_joint;

/* A convex polyhedron. */
typedef struct scene_hull {
    uint32_t point_count, triangle_count; /* 4 to SCENE_MAX_HULL_POINTS points */
    const vector3 *points;
    const uint32_t *triangles; /* [triangle, 3] anticlockwise from outside */
} scene_hull;

typedef enum scene_solid {
    SOLID_SPHERE,
    SOLID_CAPSULE,
    SOLID_BOX,
    SOLID_CYLINDER,
    SOLID_CONE, /* its tip is at +z, and its origin half way up */
    SOLID_HULL,
    SOLID_PLANE,    /* without end, solid below z = 0; never on a dynamic body */
    SOLID_TRIANGLES /* never on a dynamic body */
} scene_solid;

/* In the order of precedence: of two materials' modes, the later one counts. */
typedef enum scene_mixing { MIX_AVERAGE, MIX_MINIMUM, MIX_MULTIPLY, MIX_MAXIMUM } scene_mixing;

/* Colliders are listed in the order of the stage. A decomposed mesh has one for each piece. */
typedef struct scene_collider {
    const usd_prim *prim;
    uint32_t body; /* SCENE_NONE if it is static */
    pose placed;   /* in the body or the world; a round solid's axis is z */
    scene_solid solid;
    /* A box's half sizes; a round solid's radius, twice, and half its height without caps; for
     * triangles, the factors for their points, which may be negative. */
    vector3 size;
    uint32_t shape; /* an index into the hulls, or for triangles into the scene's meshes */
    float static_friction, dynamic_friction, restitution;
    scene_mixing friction_mixing, restitution_mixing;
    float contact_offset, rest_offset;
    uint32_t group; /* its row of `groups_collide` */
} scene_collider;

typedef struct scene_pair {
    uint32_t high, low;
} scene_pair;

/* A factor on one moving axis of a joint that closes no loop. */
typedef struct scene_term {
    uint32_t joint, axis;
    float factor;
} scene_term;

/* A mimic joint: the terms and the offset add up to zero. */
typedef struct scene_coupling {
    scene_term terms[2];
    float offset;
} scene_coupling;

/* A tendon pulls its length plus `offset` towards the rest length, and back within the limits. */
typedef struct scene_spring {
    float stiffness, damping, limit_stiffness, offset;
} scene_spring;

typedef struct scene_fixed_tendon {
    const char *name;
    uint32_t tree;
    scene_spring spring;
    float limits[2], rest_length;
    bool has_hard_limits;    /* while the spring's `limit_stiffness` is 0 */
    ARRAY(scene_term) terms; /* their sum is the length */
} scene_fixed_tendon;

typedef struct scene_attachment {
    uint32_t body;    /* SCENE_NONE for the world */
    vector3 position; /* in the body */
    float factor;     /* on the distance from the attachment before; unused for the first */
} scene_attachment;

/* From a spatial tendon's root to one of its leaves. */
typedef struct scene_tendon_path {
    const char *name; /* an MjcTendon's path; or the leaf's prim, a colon and its name */
    float limits[2];
    float rest_length; /* if negative: the length in the authored state */
    ARRAY(scene_attachment) attachments;
} scene_tendon_path;

typedef struct scene_spatial_tendon {
    const char *name;
    uint32_t tree; /* a path may also reach one other */
    scene_spring spring;
    bool has_hard_limits;
    ARRAY(scene_tendon_path) paths;
} scene_spatial_tendon;

/* What an actuator pulls on. */
typedef struct scene_transmission {
    enum {
        TRANSMISSION_NONE,
        TRANSMISSION_JOINT,
        TRANSMISSION_FIXED_TENDON,
        TRANSMISSION_SPATIAL_TENDON /* of one path */
    } kind;
    scene_term term;
    uint32_t tendon;
} scene_transmission;

typedef enum scene_dynamics {
    DYNAMICS_NONE,
    DYNAMICS_FILTER,
    DYNAMICS_EXACT_FILTER,
    DYNAMICS_INTEGRATOR
} scene_dynamics;

/* Its length is `gear` times the transmission's. Its force is the control times a gain, plus a
 * bias; each of those has a constant, a factor on the length and one on the length's rate. */
typedef struct scene_actuator {
    const usd_prim *prim;
    scene_transmission through;
    float gear, gain[3], bias[3];
    float control_limits[2], force_limits[2];
    /* Unless it is none, an activation follows the control, and takes its place in the force. */
    scene_dynamics dynamics;
    float time_constant, activation_limits[2];
} scene_actuator;

typedef struct scene_physics {
    vector3 gravity;
    double longest_substep; /* as authored, or 0 */
    float bounce_threshold; /* slower impacts do not bounce */
    ARRAY(scene_body) bodies;
    ARRAY(scene_tree) trees;
    ARRAY(scene_joint) joints; /* the enabled ones, in the order of the stage */
    ARRAY(scene_collider) colliders;
    ARRAY(scene_hull) hulls; /* distinct */
    /* Colliders that belong to the same collision groups share a row. */
    uint32_t group_count;
    const uint8_t *groups_collide; /* [group_count, group_count], symmetric */
    /* Colliders that filtered pairs or a joint keep apart; distinct, sorted by high, then low. */
    ARRAY(scene_pair) filtered_pairs;
    ARRAY(scene_coupling) couplings;
    ARRAY(scene_fixed_tendon) fixed_tendons;
    ARRAY(scene_spatial_tendon) spatial_tendons;
    ARRAY(scene_actuator) actuators; /* in the order of the stage, even those that cannot act */
} scene_physics;

/* Where the library for convex decomposition is, or as the error, how to get it. */
MUST_CHECK heddle_status scene_survey_decomposer(arena *memory, const char **description);

#endif
