/* What the files of the physics layer share. */
#ifndef PHYSICS_WORLD_H
#define PHYSICS_WORLD_H

#include "physics/physics.h"

struct physics {
    frame *owner;
    const scene *model;
    model_counts counts;
    model_tables host, tables;     /* the same, on the host and on the device */
    const char *const *dof_names;  /* [dof] the joint's path, and ":rotX" if it has more */
    const char *const *path_names; /* of the spatial tendons' paths that have ties */
    tensor *tensors[PHYSICS_FIELD_COUNT];
    float ordinary_radius; /* of the largest shape that is not large */
    bool is_crowded;       /* too many pairs may collide to list them as candidates */
    bool takes_arcs;       /* see stepper_allow_arcs */
    struct stepper *stepper;
    struct edits *edits; /* NULL until users may write the rigid.* rows */
};

/* The tensors' addresses, once they are allocated. */
physics_state physics_addresses(const physics *world);

/* ---- Building the model, in this order. The tables live in the frame's memory. ---- */

/* Links, dofs and trees. */
MUST_CHECK heddle_status build_links(physics *world);

MUST_CHECK heddle_status build_shapes(physics *world, arena *scratch);
/* Also the dofs' aids. An actuator that needs a tie is left with a `tie` of 0. */
actuator_model *build_actuators(physics *world);
MUST_CHECK heddle_status build_ties(physics *world, actuator_model *actuators);
/* Declares the tensors, and fills in the rest lengths that follow from the authored state. */
MUST_CHECK heddle_status add_state(physics *world);

const scene_joint_axis *axis_of_dof(const physics *world, uint32_t dof);
uint32_t dof_of_term(const physics *world, const scene_term *term);
/* For the scene's joint, with its frames in the order authored. */
joint_frames frames_of_joint(const scene_joint *joint);
/* The joints that users' passes can drive: on one axis, or on all three turns and nothing else. */
typedef enum joint_motion { MOTION_HINGE, MOTION_SLIDER, MOTION_BALL, MOTION_OTHER } joint_motion;
joint_motion motion_of_joint(const scene_joint *joint);
/* The contacts that an environment has room for by default. */
uint64_t default_contact_capacity(const physics *world);

#endif
