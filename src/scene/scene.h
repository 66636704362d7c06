/* Front header of the scene layer: a stage flattened into the arrays that sensors read. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "usd/usd.h"

typedef struct scene_product {
    const usd_prim *prim;
    int width, height; /* pixels */
    size_t camera;     /* an index into the scene's cameras */
    ARRAY(const usd_prim *) variables; /* the RenderVars of orderedVars; at least one, distinct */
} scene_product;

typedef struct scene {
    ARRAY(scene_product) products;
    arena memory;
} scene;

/* The scene borrows from the stage, which must outlive it. */
MUST_CHECK heddle_status scene_load(const usd_stage *stage, diagnostics *report, scene **loaded);
void scene_destroy(scene *model);

#endif
