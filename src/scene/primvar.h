/* Values that vary over a prim, such as normals, colours and texture coordinates. */
#ifndef SCENE_PRIMVAR_H
#define SCENE_PRIMVAR_H

#include "scene/loader.h"

#define DISPLAY_COLOR "primvars:displayColor"

/* What a primvar has one value for. */
typedef enum primvar_rate { PER_PRIM, PER_FACE, PER_POINT, PER_CORNER, RATE_COUNT } primvar_rate;

typedef struct primvar {
    const char *name;
    const usd_value *values;  /* NULL if there are none */
    const usd_value *indices; /* NULL unless it is indexed */
    primvar_rate rate;
} primvar;

bool primvar_is_constant(const usd_prim *prim, const char *name);
/* The prim if it has the primvar, or else the ancestor whose constant one it inherits, or NULL. */
const usd_prim *primvar_owner(const usd_prim *prim, const char *name);
/* An array of three components. `fallback` applies when no interpolation is authored. */
MUST_CHECK heddle_status primvar_read(loader *load, const usd_prim *prim, const char *name,
                                      primvar_rate fallback, primvar *read);
/* Of any number of components, and not necessarily an array. */
MUST_CHECK heddle_status primvar_read_any(loader *load, const usd_prim *prim, const char *name,
                                          primvar *read);
/* Checks the values and indices, given the number of elements at the primvar's rate. One of another
 * length loses its values, with a warning. */
MUST_CHECK heddle_status primvar_check(loader *load, const usd_prim *prim, primvar *checked,
                                       size_t count);
/* A single number stands for all components, and others that it lacks are 0. */
double primvar_number(const primvar *source, size_t element, int component);
scene_source primvar_source(const primvar *source, size_t element);

/* Like usd_read_array, for an array that must hold integers. */
MUST_CHECK heddle_status read_integers(const usd_prim *prim, const char *name,
                                       const usd_value **array);
/* Checks that each of `indices`, which may be NULL, picks one of `count` `things`. */
MUST_CHECK heddle_status check_indices(const usd_prim *prim, const char *name,
                                       const usd_value *indices, size_t count, const char *things);
MUST_CHECK heddle_status check_finite(const usd_prim *prim, const char *name,
                                      const usd_value *values);

#endif
