/* What moves the things of a scene. */
#ifndef SCENE_MOUNTS_H
#define SCENE_MOUNTS_H

#include "scene/physics.h"

/* How animation moves a prim: a chain of the scene's steps, which ends in the world. */
typedef struct scene_motion {
    uint32_t step;     /* the innermost */
    uint32_t beyond;   /* the first that is not an op of the innermost animated prim */
    matrix4 offset;    /* the step's frame from the prim's */
    matrix4 start;     /* world from the step's frame, at the start time */
    bool changes_size; /* as time passes */
} scene_motion;

/* What moves and hides something that is drawn or that sees. */
typedef struct scene_mount {
    uint32_t body;              /* that it rides on, or SCENE_NONE */
    uint32_t visibility;        /* the innermost step that can hide it, or MOTION_NONE */
    const scene_motion *motion; /* NULL unless it moves in its body, or else in the world */
    uint32_t entity;            /* where it stands; SCENE_NONE for a light that nothing moves */
} scene_mount;

#endif
