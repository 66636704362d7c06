/* What the files behind heddle_node share. A lone node runs in a runtime of its own, whose scene is
 * one product that has the Shader, and a fed RenderVar for each of its opaque inputs. */
#ifndef RUNTIME_LONE_H
#define RUNTIME_LONE_H

#include "runtime/stage.h"

#define LONE_PRODUCT "/Node"

typedef struct lone_field {
    output_field field;
    const DLTensor *data;
} lone_field;

typedef struct lone_composite {
    ARRAY(lone_field) fields;
    const char *name, *doc;
    composite_status status;
} lone_composite;

/* What one run gives an input of either kind. */
typedef struct lone_argument {
    bool is_named;
    bool is_in_scene; /* the runtime was built with this value */
    const DLTensor *data;
    lone_composite *composite; /* in place of that */
    layout form;               /* of an opaque input's data */
    heddle_value value;        /* HEDDLE_SCALAR_NONE if it is not given */
} lone_argument;

typedef struct lone_input {
    const char *name;
    const char *path;      /* of the attribute */
    const char *type;      /* USD's */
    heddle_value authored; /* HEDDLE_SCALAR_NONE if there is none */
    bool is_animated;
    lone_argument now;
    bool is_supplied;   /* the runtime's scene connects it, or gives it a value */
    uint64_t digest;    /* of the composite that it was built with; or zero */
    bool is_overridden; /* the runtime may have another value than `authored` */
} lone_input;

typedef ARRAY(lone_input) lone_input_list;

struct heddle_node {
    heddle_node_desc desc; /* with its own copies of the strings */
    arena memory;
    diagnostics report;  /* gathers the warnings of each runtime in turn */
    heddle_stage *stage; /* has the Shader as it is authored */
    const char *shader;  /* the prim's path */
    const char *scene;   /* text, without the inputs */
    lone_input_list ports, values;
    string_list port_names, value_names, value_types, outputs;

    heddle_runtime *runtime;
    bool has_node;     /* until the first run, the runtime only holds the device */
    arena run_memory;  /* of the latest run */
    DLTensor *results; /* [outputs]; NULL unless the latest run succeeded */
};

/* ---- lone_shader.c ---- */

/* Finds the Shader, and fills in `shader`, `scene` and the lists. */
MUST_CHECK heddle_status lone_read_shader(heddle_node *node);

/* ---- lone_scene.c ---- */

/* The public calls on a stage, in short. */
MUST_CHECK heddle_status lone_open_stage(heddle_node *node, const char *path,
                                         const char *scene_text, heddle_stage **stage);
MUST_CHECK heddle_status lone_define(heddle_stage *stage, const char *path, const char *type);
MUST_CHECK heddle_status lone_set(heddle_stage *stage, const char *path, const char *type,
                                  heddle_value value);
heddle_value lone_text(const char *const *string);

/* Replaces the runtime with one for the present arguments, or without `has_node` an empty one. */
MUST_CHECK heddle_status lone_build(heddle_node *node, bool has_node);
/* The tensors' names. */
const char *lone_input_tensor(arena *memory, size_t index);
const char *lone_output_tensor(arena *memory, size_t index);

/* ---- lone_composites.c ---- */

/* `key` is what follows the input's name and a dot. */
MUST_CHECK heddle_status lone_read_field(heddle_node *node, const heddle_node_input *given,
                                         const char *key, lone_argument *argument);
bool lone_has_channel(const lone_composite *whole);
output_form lone_describe_composite(arena *memory, const lone_composite *whole);
/* Of all that a running node cannot follow; zero for NULL. */
uint64_t lone_digest_composite(const lone_composite *whole);
/* `name` is its RenderVar's. */
MUST_CHECK heddle_status lone_feed_composite(heddle_node *node, const char *name,
                                             const lone_composite *whole);

/* ---- lone_inputs.c ---- */

MUST_CHECK heddle_status lone_choose_layout(const heddle_node *node, const heddle_node_input *given,
                                            layout *form);
MUST_CHECK heddle_status lone_feed(heddle_node *node, tensor *fed, const DLTensor *given,
                                   const layout *form);
/* Checks a run's inputs, and puts each in its `now`. */
MUST_CHECK heddle_status lone_read_inputs(heddle_node *node, const heddle_node_input *given,
                                          size_t count);
/* The width and height of the first image, for scripts that ask their product. */
void lone_measure_product(const heddle_node *node, int size[2]);
/* Copies the arrays in, and sets the values. */
MUST_CHECK heddle_status lone_supply_inputs(heddle_node *node);
/* A stage has a quaternion's real part first, and a runtime has it last. */
heddle_value lone_turn_quaternions(arena *memory, const char *type, heddle_value value,
                                   bool is_for_stage);

#endif
