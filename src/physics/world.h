/* What the files of the physics layer share. */
#ifndef PHYSICS_WORLD_H
#define PHYSICS_WORLD_H

#include "physics/physics.h"

struct physics {
    frame *owner;
    const scene *model;
    model_counts counts;
    model_tables host, tables;    /* the same, on the host and on the device */
    const char *const *dof_names; /* [dof] the joint's path, and ":rotX" if it has more */
    tensor *tensors[PHYSICS_FIELD_COUNT];
    struct stepper *stepper;
};

/* The tensors' addresses, once they are allocated. */
physics_state physics_addresses(const physics *world);

#endif
