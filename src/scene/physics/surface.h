/* A mesh as the boundary of a solid. */
#ifndef SCENE_PHYSICS_SURFACE_H
#define SCENE_PHYSICS_SURFACE_H

#include "scene/physics/mass.h"

/* Equal points are one, and no triangle has a point twice. */
typedef struct welded_surface {
    size_t point_count, triangle_count;
    vector3d *points;
    int *triangles; /* [triangle, 3] anticlockwise from outside, if it is closed */
    bool is_closed;
    mass_sum mass; /* of what it encloses, if it is closed */
} welded_surface;

welded_surface surface_weld(arena *memory, const scene_mesh *mesh);
/* Whether it is closed, and has no dent that would matter to a contact. */
bool surface_is_convex(const welded_surface *surface);

#endif
