/* A scene's lights. */
#ifndef SCENE_LIGHTS_H
#define SCENE_LIGHTS_H

#include "scene/mounts.h"

#define LIGHT_SCALE "heddle:intensityScale"

typedef enum scene_light_kind {
    SCENE_DOME_LIGHT,
    SCENE_DISTANT_LIGHT,
    SCENE_SPHERE_LIGHT,
    SCENE_RECT_LIGHT,
    SCENE_DISK_LIGHT
} scene_light_kind;

/* The inputs of UsdLux, as they are authored. A light shines down its -Z axis. */
typedef struct scene_light {
    const usd_prim *prim;
    scene_light_kind kind;
    double color[3], intensity, exposure;
    double gain;        /* LIGHT_SCALE, or the guess that stands in for it */
    double temperature; /* kelvin */
    double diffuse, specular;
    double radius, width, height; /* before the transform's scale */
    double angle;                 /* in degrees, across a distant light */
    double cone_angle;            /* in degrees from the axis; 180 without a cone */
    double cone_softness, focus, focus_tint[3];
    uint32_t first_file, file_count; /* a dome's range of the scene's dome_files */
    uint32_t file;                   /* the one that it shows, within that range */
    bool lists_files;                /* they are its heddle:files */
    bool has_z_pole;                 /* the top of a dome's texture is its +Z, and not its +Y */
    bool uses_temperature, normalizes, casts_shadows, is_point;
    matrix4 transform;
    scene_mount mount;
} scene_light;

/* With the fallbacks of UsdLux, and no prim. */
scene_light default_light(scene_light_kind kind);

struct scene;
/* Roughly the intensity of a dome that would be as bright as all the scene's lights. */
double scene_brightness(const struct scene *model);

#endif
