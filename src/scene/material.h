/* Reading a network of shaders. */
#ifndef SCENE_MATERIAL_H
#define SCENE_MATERIAL_H

#include "scene/shaders.h"

#define TEXTURE_CHOICES "heddle:files"

/* ---- Connections ---- */

bool is_shader_output(scene_port at);
/* Along a chain of connections: the shader's output that ends it, or else the last value. */
scene_port find_producer(const loader *load, scene_port from);
/* Warns if that chain leads nowhere. */
void omit_if_broken(loader *load, scene_port from);
/* NULL or empty if the port has none. */
const usd_value *port_value(scene_port at);
const char *port_text(scene_port at);

scene_setting plain_setting(float first, float second, float third);
/* Reads `count` numbers over the setting's fallback. An input that a shader computes keeps its own
 * value. `own.name` may be NULL. */
MUST_CHECK heddle_status read_shader_setting(loader *load, scene_port own, int count,
                                             scene_setting *setting);
/* The same, with a warning if a shader computes it. */
MUST_CHECK heddle_status read_constant_input(loader *load, scene_port own, int count,
                                             scene_setting *setting);
void omit_computed(loader *load, const usd_prim *shader);

/* ---- Nodes ---- */

/* One input of a surface shader. */
typedef struct shader_slot {
    const usd_prim *shader;
    const shader_model *model;
    material_input input;
} shader_slot;

/* Whether read_shader_link would understand what the input is connected to. */
bool input_is_understood(const loader *load, const shader_slot *slot);
/* Leaves the link alone for a constant. `own` is the input's own value. */
MUST_CHECK heddle_status read_shader_link(loader *load, const shader_slot *slot, const float *own,
                                          scene_link *read);

#endif
