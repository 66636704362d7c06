/* A scene's meshes and materials. */
#ifndef SCENE_SURFACES_H
#define SCENE_SURFACES_H

#include "scene/mounts.h"

typedef struct scene_mesh {
    size_t point_count, triangle_count;
    const float *points;       /* [point, 3] */
    const uint32_t *triangles; /* [triangle, corner] indices of points; either winding */
    const float *normals;      /* [triangle, corner, 3] as authored, or NULL */
    const float *colors;       /* [triangle, corner, 3], or NULL for the instance's colour */
    const float *emissions;    /* likewise */
} scene_mesh;

#endif
