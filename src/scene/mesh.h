/* What a mesh is made from, and what varies over it. */
#ifndef SCENE_MESH_H
#define SCENE_MESH_H

#include "scene/primvar.h"

typedef struct mesh_source {
    const usd_value *points, *counts, *indices, *holes;
    primvar normals;
    mesh_smoothing smoothing;
    /* The result. */
    size_t mesh;             /* its index, or SIZE_MAX if it has no triangles */
    const uint32_t *faces;   /* [triangle] that each was cut from */
    const uint32_t *corners; /* [triangle, corner] positions in `indices` */
} mesh_source;

static inline size_t length_of(const usd_value *array) {
    return array ? array->count : 0;
}

/* Like read_mesh. `*found` is NULL if the mesh has no faces. */
MUST_CHECK heddle_status find_mesh(loader *load, const usd_prim *prim, const mesh_source **found);
/* Checks the source, cuts it into triangles, and fills in its result. */
MUST_CHECK heddle_status build_mesh(loader *load, const usd_prim *prim, mesh_source *source);

/* How many values a primvar of the mesh needs. */
size_t mesh_element_count(const mesh_source *source, primvar_rate rate);
/* A checked primvar, as [triangle, corner, components]. */
float *spread_primvar(arena *memory, const mesh_source *source, size_t triangle_count,
                      const primvar *values, int components);

/* ---- Channels. Equal ones are stored once. ---- */

/* `index` becomes SCENE_NONE, with a warning, if the primvar has the wrong length. */
MUST_CHECK heddle_status add_primvar_channel(loader *load, const usd_prim *prim,
                                             const mesh_source *source, primvar *values,
                                             channel_kind kind, uint32_t *index);
/* Part 0 is the faces in no subset. A later subset wins. */
uint32_t add_subset_channel(loader *load, const mesh_source *source, const subset_list *subsets);
/* The coordinates that a mesh has because it stands for a shape. */
uint32_t add_shape_channel(loader *load, size_t mesh);

#endif
