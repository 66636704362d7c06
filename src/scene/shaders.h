/* The surface shaders whose colours are known: a table of their inputs. */
#ifndef SCENE_SHADERS_H
#define SCENE_SHADERS_H

#include "scene/loader.h"

enum { MAX_FACTORS = 3 };

/* An input of one or three numbers. */
typedef struct shader_factor {
    const char *name; /* NULL past the last */
    double fallback[3];
} shader_factor;

typedef struct shader_model {
    const char *identifier; /* a part of the shader's id or MDL name */
    /* Each is a product. The first factor is the colour itself. */
    shader_factor color[MAX_FACTORS], emission[MAX_FACTORS];
    double emission_intensity; /* of a dome that is as bright as a product of 1 */
    const char *texture;       /* an asset input that replaces the first factor of `color` */
    const char *opacity;
} shader_model;

/* `*found` is NULL if nothing is known about the shader. */
MUST_CHECK heddle_status find_shader_model(const usd_prim *shader, const shader_model **found);

#endif
