/* The scene as nodes see it while a runtime steps: what has been set, over what is authored. */
#ifndef NODES_VALUES_VALUES_H
#define NODES_VALUES_VALUES_H

#include "frame/frame.h"
#include "scene/scene.h"

/* Keeps by path what has been set, so that it outlasts the nodes that read it. */
typedef struct live_scene live_scene;

live_scene *live_scene_create(frame *owner, const scene *model);
/* After the nodes. Accepts NULL. */
void live_scene_destroy(live_scene *live);

/* Sets a value-input, or an attribute that one is connected to or that a script can read. `prim`
 * may be of any stage that the nodes were built from. A failure changes nothing. */
MUST_CHECK heddle_status live_scene_set(live_scene *live, const usd_prim *prim, const char *name,
                                        const heddle_value *value);
/* Goes back to what the stage says of the attribute. */
MUST_CHECK heddle_status live_scene_unset(live_scene *live, const usd_prim *prim, const char *name);
/* Whether a node that runs has the attribute as a value-input, or gets one's value through it. */
bool live_scene_follows(const live_scene *live, const usd_prim *prim, const char *name);
/* Whether the prim is a Shader that is meant as a node, unlike a material's. */
bool prim_is_node(const usd_prim *prim);

#endif
