/* Distributions of mass: those of solids, and their sums over bodies. */
#ifndef SCENE_PHYSICS_MASS_H
#define SCENE_PHYSICS_MASS_H

#include "scene/physics/reader.h"

/* For a solid of unit density, `mass` is its volume. Zeroed is nothing. */
typedef struct mass_sum {
    double mass;
    vector3d center;
    double spread[3][3]; /* the mean of r r^T, for r from the centre */
} mass_sum;

/* Of a sphere, capsule, box, cylinder or cone, with the `size` of a scene_collider. */
mass_sum mass_of_solid(scene_solid solid, vector3d size);
/* The mass is negative if the three run clockwise, seen from the side away from the tip. */
mass_sum mass_of_tetrahedron(vector3d tip, vector3d first, vector3d second, vector3d third);
mass_sum mass_of_hull(const convex_hull *hull);
/* The image under an affine map, at the same density. */
mass_sum mass_transformed(const mass_sum *solid, const matrix4 *transform);
void mass_add(mass_sum *total, const mass_sum *part);
/* The axes, as a rotation, and the moments of inertia about them. */
vector3d mass_principal_axes(const mass_sum *body, matrix4 *frame);
/* The opposite: sets the spread from the moments about the axes of `frame`. */
void mass_set_inertia(mass_sum *body, vector3d moments, const matrix4 *frame);
vector3d mass_moments_about(const mass_sum *body, const matrix4 *frame);

/* Adds a collider to its body, given its shape there at unit density. */
void weigh_collider(physics_reader *reader, physics_prim *at, mass_sum shape,
                    double material_density);

#endif
