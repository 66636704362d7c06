/* What a mesh is made from. */
#ifndef SCENE_MESH_H
#define SCENE_MESH_H

#include "scene/primvar.h"

typedef struct mesh_source {
    const usd_value *points, *counts, *indices, *holes;
    primvar normals, colors;
    mesh_paint paint; /* zeroed unless it has subsets */
    size_t mesh;      /* the index of the result */
} mesh_source;

static inline size_t length_of(const usd_value *array) {
    return array ? array->count : 0;
}

/* Checks the source, and cuts it into triangles. `index` becomes SIZE_MAX if there are none. */
MUST_CHECK heddle_status build_mesh(loader *load, const usd_prim *prim, const mesh_source *given,
                                    size_t *index);

#endif
