/* What the readers of lights share. */
#ifndef SCENE_LIGHT_READER_H
#define SCENE_LIGHT_READER_H

#include <math.h>
#include <string.h>

#include "scene/loader.h"

#define COLLAPSED_LIGHT_REASON "a light with a scale of 0 gives no light"

/* Older files spell a light's inputs without their prefix. */
static inline const char *spelling(const usd_prim *prim, const char *input) {
    return has_value(prim, input) ? input : input + strlen("inputs:");
}

static inline double axis_length(const matrix4 *transform, int axis) {
    const double *row = transform->at[axis];
    return sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2]);
}

/* Its textures and their orientation. */
MUST_CHECK heddle_status read_dome(loader *load, scene_light *light);

#endif
