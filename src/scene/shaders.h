/* The shaders that are understood: tables of their inputs. */
#ifndef SCENE_SHADERS_H
#define SCENE_SHADERS_H

#include "scene/loader.h"

typedef enum shader_family { FAMILY_PREVIEW, FAMILY_MATERIALX, FAMILY_MDL } shader_family;

typedef struct shader_input {
    const char *name; /* NULL if the shader has none like it */
    float fallback[3];
} shader_input;

/* A surface shader. */
typedef struct shader_model {
    const char *identifier; /* a part of the shader's id or MDL name */
    shader_input inputs[MATERIAL_INPUT_COUNT];
    shader_family family;
    float emission_unit;
    const char *texture; /* an input that replaces the colour, if it names a file */
    const char *opacity;
    const char *emission_maps[2]; /* unread, so with either the surface does not glow at all */
} shader_model;

/* A node that reads a texture, or an MDL shader that does so itself. Any name may be NULL. */
typedef struct texture_model {
    const char *identifier;
    const char *file, *fallback, *coordinates, *wraps[2];
    const char *scale, *bias, *stretch, *rotation, *shift;
    map_convention convention;
    map_wrap wrap; /* unless one is authored */
} texture_model;

/* Its info:id, or its name in MDL. Empty if it has neither. */
const char *shader_identifier(const usd_prim *shader);
/* Both give NULL if nothing is known about the shader. */
const shader_model *find_shader_model(const usd_prim *shader);
const texture_model *find_texture_model(const usd_prim *shader);
const texture_model *mdl_texture_model(void);

#endif
