/* Which material a prim is bound to, as UsdShade decides it. */
#ifndef SCENE_BINDING_H
#define SCENE_BINDING_H

#include "scene/loader.h"

/* The bindings of the prim, if it has any, and then those `above` it. */
MUST_CHECK heddle_status add_bindings(loader *load, const usd_prim *prim,
                                      const struct binder **above);
/* The same for all of the prim's ancestors, from nothing. */
MUST_CHECK heddle_status ancestors_bindings(loader *load, const usd_prim *prim,
                                            const struct binder **found);
/* The Material, or NULL. `nearest` has the bindings of the prim and its ancestors. */
const usd_prim *bound_material(loader *load, const struct binder *nearest, const usd_prim *prim);

/* The members of a collection such as "/World.collection:metal". NULL if there is no such prim. */
MUST_CHECK heddle_status read_collection(loader *load, const char *path,
                                         const string_map **members);
bool collection_includes(const string_map *members, const usd_prim *prim);

#endif
