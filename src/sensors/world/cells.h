/* Building a mesh's tree on the host. */
#ifndef SENSORS_WORLD_CELLS_H
#define SENSORS_WORLD_CELLS_H

#include "scene/scene.h"
#include "sensors/world/cells.kernel.h"

/* A mesh takes at most two cells for each. */
enum { MAX_TRIANGLES = MAX_CELLS / 2 };

static inline vector3 mesh_corner(const scene_mesh *mesh, size_t face, uint32_t corner) {
    const float *point = &mesh->points[(size_t)mesh->triangles[face * 3 + corner] * 3];
    return vector(point[0], point[1], point[2]);
}

/* What becomes a leaf. */
typedef struct triangle_pair {
    vector3 corners[4]; /* as in the cell */
    uint32_t faces[2];  /* the second may be BVH_NONE */
} triangle_pair;

/* Puts each triangle in one pair. `pairs` has room for as many as there are triangles. */
uint32_t pair_triangles(arena *scratch, const scene_mesh *mesh, triangle_pair *pairs);

/* The trees of all meshes. */
typedef struct cell_forest {
    ARRAY(cell) cells;
    uint32_t triangle_count;
} cell_forest;

/* Adds the tree of a mesh that has triangles, and returns its root. `order` gets the mesh's
 * triangles in the order in which the leaves count them. */
uint32_t cells_build(arena *memory, cell_forest *forest, const scene_mesh *mesh, uint32_t *order);

#endif
