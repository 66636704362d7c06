/* What the things of a scene are called, for segmentation and boxes. */
#ifndef SCENE_SEMANTICS_H
#define SCENE_SEMANTICS_H

#include "scene/mounts.h"

#define SELECTION_GROUP "omni:selectionOutlineGroup"

enum { SELECTION_GROUP_COUNT = 256 };

/* A prim with labels of its own, or a PointInstancer's copy of one. */
typedef struct scene_object {
    const usd_prim *prim;
    const char *path; /* as an instance's */
    /* Its labels and its ancestors', sorted: "class: car, wheel; state: worn". */
    const char *class_name;
    matrix4 transform;
    struct scene_object *parent; /* the nearest above it, or NULL */
    string_list labels;          /* its own, each a taxonomy, a tab and a label */
    struct scene_object *copy;   /* while loading: the latest that a PointInstancer made */
} scene_object;

/* What a prim inherits. Zeroed, it has no label and is not selected. */
typedef struct scene_meaning {
    scene_object *object;      /* the nearest at or above it, or NULL */
    const usd_prim *selection; /* likewise, that has a SELECTION_GROUP */
    uint32_t selection_group;
    bool is_inherited; /* false until the walk has passed a prim */
} scene_meaning;

#endif
