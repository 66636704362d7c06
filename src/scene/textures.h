/* The image files that a scene names. None is opened until a sensor needs it. */
#ifndef SCENE_TEXTURES_H
#define SCENE_TEXTURES_H

#include "scene/physics.h"

/* How the numbers of an 8- or 16-bit file become linear. */
typedef enum texture_space { SPACE_AUTO, SPACE_RAW, SPACE_SRGB } texture_space;

/* SPACE_AUTO for NULL, or a name that says neither. */
texture_space texture_space_named(const char *name);

typedef struct scene_texture {
    const usd_prim *prim; /* the first that names it, for messages */
    const char *attribute;
    const char *resolved; /* the asset's path */
    texture_space space;
} scene_texture;

#endif
