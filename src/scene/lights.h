/* A scene's lights. */
#ifndef SCENE_LIGHTS_H
#define SCENE_LIGHTS_H

#include "scene/mounts.h"

typedef enum scene_light_kind { SCENE_DOME_LIGHT, SCENE_DISTANT_LIGHT } scene_light_kind;

typedef struct scene_light {
    const usd_prim *prim;
    scene_light_kind kind;
    double color[3];     /* times intensity and exposure */
    double direction[3]; /* of a distant light: the unit vector towards it */
    bool casts_shadows;
    matrix4 transform;
    scene_mount mount; /* it counts only where it is animated, which a dome never is */
} scene_light;

#endif
