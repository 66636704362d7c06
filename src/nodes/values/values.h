/* The scene as nodes see it while a runtime steps: what has been set, over what is authored. */
#ifndef NODES_VALUES_VALUES_H
#define NODES_VALUES_VALUES_H

#include "frame/frame.h"
#include "scene/scene.h"

/* Keeps by path what has been set, so that it outlasts the nodes that read it. */
typedef struct live_scene live_scene;

/* Whether the stage has both a node and an animated attribute. */
bool nodes_need_clock(const usd_stage *stage);

/* After the physics, and before the nodes. */
live_scene *live_scene_create(frame *owner, const scene *model);
/* After the nodes. Accepts NULL. */
void live_scene_destroy(live_scene *live);

/* ---- Steps ---- */

/* `seconds` is by how much the step advances time. */
void live_scene_begin_step(live_scene *live, double seconds, bool is_refresh);
/* Returns `queued`. */
heddle_status live_scene_end_step(live_scene *live, heddle_status queued, bool is_new_frame);
/* Work that may move the clock is being queued, outside a step. */
void live_scene_note_jump(live_scene *live);

struct heddle_snapshot;

typedef struct live_snapshot {
    host_stamp stamp;
    const struct heddle_snapshot *saved;
    bool (*holds)(const struct heddle_snapshot *saved, const tensor *original);
} live_snapshot;

host_stamp live_scene_stamp(const live_scene *live);
/* Just before the snapshot's tensors are restored. */
MUST_CHECK heddle_status live_scene_prepare_restore(live_scene *live, const live_snapshot *held,
                                                    const uint8_t *mask, device_stream stream);

/* ---- Values. A `prim` may be of any of the runtime's stages. A failure changes nothing. ---- */

/* Sets a value-input, or an attribute that one is connected to or that a script can read. */
MUST_CHECK heddle_status live_scene_set(live_scene *live, const usd_prim *prim, const char *name,
                                        const heddle_value *value);
/* Goes back to what the stage says of the attribute. */
MUST_CHECK heddle_status live_scene_unset(live_scene *live, const usd_prim *prim, const char *name);
/* Whether a node that runs has the attribute as a value-input, or gets one's value through it. */
bool live_scene_follows(const live_scene *live, const usd_prim *prim, const char *name);
/* Whether the prim is a Shader that is meant as a node, unlike a material's. */
bool prim_is_node(const usd_prim *prim);

/* A numeric attribute that a value-input follows. It lasts as long as the live scene. */
typedef struct setting setting;

/* Fails with HEDDLE_ERROR_BINDING for an attribute that cannot differ between environments. */
MUST_CHECK heddle_status per_env_find(live_scene *live, const usd_prim *prim, const char *name,
                                      setting **found);
/* Of one environment's value, as it now is. */
layout per_env_form(const setting *value);
/* From [envs, ...]. Fails with HEDDLE_ERROR_BINDING if that has the wrong number of axes. */
MUST_CHECK heddle_status per_env_set(live_scene *live, setting *value, const DLTensor *data,
                                     device_stream stream);

/* A dense array on the device, with a row for each environment and each of some values. */
typedef struct per_env_rows {
    setting *const *values;
    size_t value_count;
    void *address;
    /* Of a write. With neither a mask nor indices, every row is written. */
    const uint8_t *mask;
    const void *indices;
    uint64_t index_count;
    bool has_wide_indices;
    bool is_from_host;
} per_env_rows;

/* Allocates and compiles what the next two need. */
MUST_CHECK heddle_status per_env_prepare(live_scene *live, setting *value);
MUST_CHECK heddle_status per_env_read(live_scene *live, const per_env_rows *rows,
                                      device_stream stream);
/* A bad index changes nothing, and live_scene_report tells of it. */
MUST_CHECK heddle_status per_env_write(live_scene *live, const per_env_rows *rows,
                                       device_stream stream);
/* Never waits. */
MUST_CHECK heddle_status live_scene_report(live_scene *live);

/* Converts a host's array of any numbers, whose shape has been checked, to dense lanes. */
MUST_CHECK heddle_status rows_from_host(arena *memory, element_type lane, const DLTensor *data,
                                        void **rows);

/* ---- Attributes that the sensors follow too ---- */

/* Like live_scene_set, and calls `draw` with the converted value. `type` is for an attribute that
 * the prim does not declare. */
MUST_CHECK heddle_status
live_scene_set_drawn(live_scene *live, const usd_prim *prim, const char *name, const char *type,
                     const heddle_value *value,
                     heddle_status (*draw)(void *context, const usd_value *value), void *context);
/* What has been set, or NULL. `live` is a live_scene. */
const usd_value *live_scene_set_value(const void *live, const usd_prim *prim, const char *name);

/* Floats, or one int32, in a tensor of the sensors'. */
typedef struct drawn_value {
    const tensor *rows;
    size_t offset; /* bytes, within an environment */
    uint32_t count;
    bool is_choice;
    const char *const *tokens; /* of the choices, or NULL */
    const bool *has_gpu_values;
} drawn_value;

/* From now on scripts read the attribute there. */
void live_scene_note_drawn(live_scene *live, const usd_prim *prim, const char *name,
                           const drawn_value *store);
/* Gives an op that xformOpOrder lacks its usual place. */
void live_scene_add_op(live_scene *live, const usd_prim *prim, const char *name);

/* ---- Transforms ---- */

bool is_transform_name(const char *name);

/* Sets omni:xform or an op, and calls `move`, which has to bring the rest of the runtime along. If
 * that fails, it puts the transform back. */
MUST_CHECK heddle_status live_scene_set_transform(live_scene *live, const usd_prim *prim,
                                                  const char *name, const heddle_value *value,
                                                  heddle_status (*move)(void *context),
                                                  void *context);
/* The prim in its ancestor `base`, or for NULL in the world, at the start time and with no
 * physics. With a NULL `live`, that is as authored. */
MUST_CHECK heddle_status live_scene_placement(const live_scene *live, const usd_prim *prim,
                                              const usd_prim *base, matrix4 *placement);
/* The next prim from `*position` on whose transform was set after that many edits, or NULL. */
const usd_prim *live_scene_next_moved(const live_scene *live, uint64_t edits, size_t *position);

#endif
