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

#endif
