/* The tables of solid.kernel.h while the host fills them. */
#ifndef PHYSICS_COLLISION_TABLES_H
#define PHYSICS_COLLISION_TABLES_H

#include "physics/collision/solid.kernel.h"
#include "scene/scene.h"

/* Zeroed but for `memory`, it is empty. */
typedef struct host_tables {
    arena *memory;
    ARRAY(vector3) hull_points;
    ARRAY(hull_face) hull_faces;
    bvh_forest forest;
    ARRAY(mesh_triangle) triangles;
    ARRAY(mesh_vertex) vertices; /* each mesh's end with one that only ends its neighbours */
    ARRAY(uint32_t) neighbours;
} host_tables;

/* These fill in a solid's bounds and data, and return its origin in the frame of the points. */
vector3 tables_add_hull(host_tables *tables, const scene_hull *hull, solid *form);
/* The points are multiplied by `form->size`. Triangles without area are left out. */
vector3 tables_add_mesh(host_tables *tables, const scene_mesh *mesh, solid *form);

static inline void solid_enclose(solid *form, vector3 point) {
    form->half = maximum(form->half, absolute(point));
    form->radius = fmaxf(form->radius, length(point));
}

/* Also gives the unit normal that the corners run anticlockwise about, unless the area is 0. It is
 * worked out in doubles, which a sliver needs. */
static inline float triangle_area(vector3 a, vector3 b, vector3 c, vector3 *normal) {
    double u[3] = {(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z};
    double v[3] = {(double)c.x - a.x, (double)c.y - a.y, (double)c.z - a.z};
    double n[3] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
    double size = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    *normal = size > 0 ? vector_from_doubles((double[]){n[0] / size, n[1] / size, n[2] / size})
                       : splat(0);
    return (float)(size / 2);
}

#endif
