/* Physics materials. */
#ifndef SCENE_PHYSICS_MATERIALS_H
#define SCENE_PHYSICS_MATERIALS_H

#include "scene/physics/reader.h"

typedef struct physics_material {
    float static_friction, dynamic_friction, restitution;
    scene_mixing friction_mixing, restitution_mixing;
    double density; /* 0 if it is unset */
} physics_material;

/* What the prim itself defines, or NULL. */
const physics_material *material_defined_by(physics_reader *reader, physics_prim *at);
/* The bound one, or else the collider's own, or else the default. */
const physics_material *material_of_collider(physics_reader *reader, physics_prim *at);

#endif
