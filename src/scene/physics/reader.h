/* What the readers of physics share. They run one after another, over a record of every prim. */
#ifndef SCENE_PHYSICS_READER_H
#define SCENE_PHYSICS_READER_H

#include "scene/loader.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

typedef struct physics_prim physics_prim;
typedef ARRAY(physics_prim *) physics_prim_list;
typedef ARRAY(uint32_t) index_list;

struct physics_prim {
    const usd_prim *prim;
    matrix4 transform;
    physics_prim *parent;       /* NULL at the top */
    const scene_motion *motion; /* NULL if nothing at or above it is animated */
    bool resets_transform;
    bool is_prototype;              /* below a PointInstancer */
    const usd_prim *binding_source; /* the one that binds its physics material, or NULL */
    /* For each property and then each API schema: NULL if nothing asked for it, "" if it was read,
     * or the schema that the prim lacks for it. NULL itself on a prim with no physics. */
    const char **readings;

    physics_prim *owner;        /* the enabled body at or above it, or NULL */
    physics_prim *articulation; /* the nearest articulation root at or above it, or NULL */
    /* Its own places in the scene's lists, or SCENE_NONE. */
    uint32_t body, joint, collider, entity;
    index_list pieces; /* of a decomposed mesh: the hulls of `collider` and those after it */
    /* The prim whose PhysicsCollisionAPI it has or takes, or NULL. */
    physics_prim *collision_source;
    bool has_collision_below, has_shape_below;
    uint32_t first_collider, end_collider; /* those at or below it */
    index_list moved_colliders;            /* of a body, or of the trees that it is the root of */
    const struct physics_material *material;
    struct collision_group *group;
    const physics_prim *spaces; /* of a link between two joints of a body: that body */
    scene_transmission tendon;  /* of an MjcTendon */
    bool is_actuated;
    /* The last collection that named it, and how. */
    const physics_prim *named_by;
    bool is_excluded;
};

typedef struct physics_reader {
    loader *load;
    scene_physics *physics;
    arena *memory, *scratch; /* the scene's, and the loader's */
    /* The first failure. Reading goes on with fallbacks until the end of the step in hand. */
    heddle_status status;
    double meter;               /* in stage units */
    physics_prim_list authored; /* the prims with any physics, in order */
    string_map prims_by_path;
    const physics_prim *scene_prim;              /* the first PhysicsScene, or NULL */
    bool has_radians, has_no_contacts;           /* as its mjc: attributes say */
    physics_prim_list bodies, joints, colliders; /* beside the scene's lists */
    struct mass_sum *masses;                     /* [body] of its colliders */
    ARRAY(scene_pair) pairs;                     /* filtered, in any order and with repeats */
    string_map checked_points, hulls_by_source, hulls_by_content, decompositions;
    text name; /* of the property in hand */
} physics_reader;

/* ---- The steps, in order ---- */

void read_physics_scenes(physics_reader *reader);
void read_rigid_bodies(physics_reader *reader);
void read_joint_prims(physics_reader *reader);
void chain_joints(physics_reader *reader);
/* Also puts the bodies in their final order. */
void form_joint_trees(physics_reader *reader);
void read_articulation_roots(physics_reader *reader);
void read_collider_prims(physics_reader *reader);
void read_body_masses(physics_reader *reader);
void weigh_spacers(physics_reader *reader);
void read_collision_groups(physics_reader *reader);
void read_filtered_pairs(physics_reader *reader);
void read_mimic_joints(physics_reader *reader);
void read_fixed_tendons(physics_reader *reader);
void read_spatial_tendons(physics_reader *reader);
void read_mujoco_tendons(physics_reader *reader);
void read_actuators(physics_reader *reader);
/* Says what instances, cameras and lights ride on, and what animation moves. */
void mount_on_bodies(physics_reader *reader);
void read_entities(physics_reader *reader);
void omit_unread_physics(physics_reader *reader);

/* ---- Prims ---- */

bool is_physics_property(const char *name);
bool has_type(const physics_prim *at, const char *type);
/* The body that it moves with, or SCENE_NONE. */
uint32_t owning_body(const physics_prim *at);
/* The end of the colliders that are its own, which start at `first_collider`. */
uint32_t end_of_own_colliders(const physics_prim *at);
/* False for SCENE_NONE and for a kinematic body. */
bool is_dynamic_body(const physics_reader *reader, uint32_t body);

/* ---- Failures ---- */

/* Keeps the first. True if there has been none. */
bool keep_status(physics_reader *reader, heddle_status status);
/* Like USD_FAIL. */
#define REFUSE(reader, at, property, ...)                                                          \
    ((void)((reader)->status == HEDDLE_OK &&                                                       \
            keep_status((reader), USD_FAIL((at)->prim, (property), __VA_ARGS__))))

#endif
